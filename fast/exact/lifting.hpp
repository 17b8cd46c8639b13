// Decides whether the rows of a matrix are combinations of its pivot rows. See Lemma
// (dixon-lifting) in docs/theory/exact.md.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::exact {

/// The name of the job in an over_budget message.
constexpr const char* kRankJob = "the exact rank";

enum class Dependence { proved, refuted, undecided };
enum class Orientation { rows, columns };

/// Solves (other rows) = C (pivot rows) for one p-adic digit of C in each step, with x scaled to
/// integers. A row of long integers is stored as consecutive padded rows of base-p digits, least
/// significant first.
class DixonLifting {
 public:
  /// x is `matrix` for Orientation::rows, and otherwise its transpose. `matrix` must be finite, and
  /// must not change while this object exists. The indices refer to x, and are not empty. If x is
  /// singular on them modulo the prime, every result is `refuted`.
  DixonLifting(Call& call, linalg::Block matrix, Orientation orientation,
               std::vector<std::size_t> pivot_rows, std::vector<std::size_t> pivot_columns,
               std::int64_t prime);

  /// Takes a few steps, which decide if the coefficients are fractions with few digits.
  Dependence try_small_coefficients();
  /// Decides if the coefficients have a common denominator, with which they take about half of
  /// `step_count` digits. A later call, with more steps, continues the search.
  Dependence try_common_denominator(std::size_t step_count);
  /// Continues after try_small_coefficients, and always decides.
  Dependence lift_to_hadamard_bound();
  /// At least the memory of this object.
  double bytes() const { return bytes_; }
  std::size_t max_steps() const { return max_steps_; }

 private:
  /// The bit length of the largest scaled entry in each row and in each column.
  struct BitLengths {
    std::vector<int> rows, cols;
  };
  BitLengths choose_unit_exponents(linalg::Block matrix, Orientation orientation);
  std::size_t compute_max_steps(const BitLengths& bit_lengths) const;
  void poll_if_large() const;
  void convert_row(std::size_t i, double* digits) const;
  void propagate_carries(double* digits, std::size_t digit_count) const;
  void reset_residual(const std::vector<double>& multipliers);
  linalg::Matrix combine_other_rows() const;
  Dependence verify_denominator(std::span<const std::int64_t> digits, std::size_t step_count) const;
  /// Writes the next digit of C to `coefficients`, and divides the residual by the prime.
  Dependence lift_once(linalg::Block residual, linalg::Block coefficients) const;
  Dependence lift_to(std::size_t step_count);

  Call& call_;
  MatrixView<double> x_;
  std::vector<std::size_t> pivot_rows_, pivot_columns_, other_rows_;
  std::int64_t prime_;
  double bytes_ = 0;
  /// floor(log2 prime_).
  int prime_bits_;
  /// The integer at (i, j) is x_ij / 2^(row_unit_exponents_[i] + col_unit_exponents_[j]). Both are
  /// empty if x consists of integers that are single digits.
  std::vector<int> row_unit_exponents_, col_unit_exponents_;
  /// The distance between consecutive digits of an entry.
  std::size_t digit_stride_;
  std::size_t digit_count_ = 1, max_steps_ = 0, completed_steps_ = 0;
  linalg::Matrix pivot_row_digits_, residual_;
  /// The digit of C from the last step.
  linalg::Matrix coefficients_;
  /// The residual of a few random combinations of the other rows, and their digits of C so far.
  linalg::Matrix sample_residual_;
  std::vector<linalg::Matrix> sample_digits_;
  /// The inverse of the pivot submatrix modulo the prime, if there is one.
  std::optional<linalg::Matrix> inverse_;
};

}  // namespace verikern::fast::exact
