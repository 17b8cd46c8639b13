// A QR factorization of columns of a scaled input, which selects them in their order.
#pragma once

#include <cmath>
#include <vector>

#include "decision/rank/scaled_matrix.hpp"

namespace verikern::fast::decision::approx {

/// The typical rounding error of a combination of columns, relative to the norm of its terms.
constexpr double kCombinationNoise = 0x1p-52;

/// How far a column is from depending on the selected ones.
struct ColumnSeparation {
  /// From their span.
  double distance;
  /// The distance over the norm of the coefficients, the column's own 1 included. This estimates
  /// the smallest singular value that selecting the column adds.
  double score;
  bool is_rounding_noise;
};

enum class ColumnChoice { select, skip, stop };

class ColumnBasis {
 public:
  /// Room for `capacity` columns. Requires z.is_in_safe_range().
  ColumnBasis(Call& call, const ScaledMatrix& z, std::size_t capacity);

  /// Offers each of `candidates` to `choose`, in order, until that stops. It must not select beyond
  /// the capacity, nor at a distance of zero.
  void scan_columns(linalg::IndexSpan candidates,
                    FunctionRef<ColumnChoice(const ColumnSeparation&)> choose);

  const std::vector<std::size_t>& selected() const { return selected_; }
  const std::vector<double>& selected_norms() const { return selected_norms_; }
  /// The selected columns are Q R. The orthonormal columns of Q are stored as rows.
  linalg::Block q_transposed() const { return q_transposed_.top_rows(selected_.size()); }
  linalg::Block r() const { return r_.submatrix(0, 0, selected_.size(), selected_.size()); }

 private:
  linalg::Matrix project_batch(linalg::Block batch) const;
  double project_column(std::size_t first, double* column, double* coordinates) const;
  ColumnSeparation measure_separation(double norm, double distance, double* coordinates) const;

  Call& call_;
  const ScaledMatrix& z_;
  linalg::Matrix q_transposed_, r_;
  /// Scratch space for project_column.
  Buffer<double> corrections_;
  std::vector<std::size_t> selected_;
  std::vector<double> selected_norms_;
};

}  // namespace verikern::fast::decision::approx
