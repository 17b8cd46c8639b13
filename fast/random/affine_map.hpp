// See Lemma (affine-draw) in docs/theory/random.md.
#pragma once

#include <variant>

#include "core/buffer.hpp"
#include "core/call.hpp"
#include "linalg/reproducible/lower_triangle.hpp"

namespace verikern::fast::random {

/// The map z -> mean + L z from the standard Gaussian to another, with the same bits on every
/// processor. It holds validated copies of its arguments. `mean` has an entry for each row of L, or
/// is empty for zero.
class AffineMap {
 public:
  /// L is the Cholesky factor of `cov`. Requires a successful check_covariance_budget.
  static AffineMap from_covariance(Call& call, VectorView<double> mean, MatrixView<double> cov);
  /// Checks the budget, with `point_count` outputs, and takes L = factor.
  static AffineMap from_factor(Call& call, VectorView<double> mean, MatrixView<double> factor,
                               std::size_t point_count);

  std::size_t get_input_size() const { return input_size_; }
  std::size_t get_output_size() const { return output_size_; }
  bool can_map_in_place() const { return factor_.index() == 0; }

  /// Maps `row_count` contiguous rows. Rejects a result that overflows.
  void map_rows(Call& call, const double* inputs, double* outputs, std::size_t row_count) const;

 private:
  using Factor =
      std::variant<linalg::reproducible::LowerTriangle, linalg::reproducible::PanelMatrix>;

  AffineMap(Buffer<double> padded_mean, Factor factor, std::size_t output_size,
            std::size_t input_size)
      : padded_mean_(std::move(padded_mean)),
        factor_(std::move(factor)),
        output_size_(output_size),
        input_size_(input_size) {}

  Buffer<double> padded_mean_;
  Factor factor_;
  std::size_t output_size_, input_size_;
};

}  // namespace verikern::fast::random
