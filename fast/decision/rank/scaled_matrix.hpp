// The scaled matrix Z whose singular values are bounded. It is read in blocks of rows, and is not
// stored. See Lemma (scaled-gram) in docs/theory/decision.md.
#pragma once

#include <span>
#include <vector>

#include "arith/bound.hpp"
#include "core/call.hpp"
#include "core/function_ref.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::decision {

enum class Scaling {
  /// One power of two for the whole matrix.
  uniform,
  unit_columns,
  /// For a symmetric matrix, which is read from its lower triangle.
  unit_diagonal,
};

/// Z = diag(row weights) X diag(column weights), transposed if X is wide. The weights are doubles,
/// and Z is their exact product with X.
class ScaledMatrix {
 public:
  /// x must not be empty, and must outlive this object. Rejects NaN and infinity. If there are
  /// `column_scales`, they divide the columns, and also the rows of a symmetric x, in place of the
  /// norms. They are positive and finite, and must outlive this object too.
  ScaledMatrix(Call& call, MatrixView<double> x, Scaling scaling,
               std::span<const double> column_scales = {});

  /// X, and its name in error messages.
  MatrixView<double> input() const { return input_; }
  const char* input_name() const { return is_symmetric_ ? "g" : "x"; }
  std::span<const double> column_scales() const { return column_scales_; }
  /// For unit columns: log2 of the norm of each column of X, to within 2 weight_error() + 2^-40.
  std::vector<double> compute_log2_column_norms() const;

  std::size_t rows() const { return tall_.rows; }
  std::size_t cols() const { return tall_.cols; }
  bool is_symmetric() const { return is_symmetric_; }
  bool is_transposed() const { return is_transposed_; }
  /// The relative change in each singular value that the rounding of the weights causes.
  arith::UpperBound weight_error() const { return weight_error_; }
  /// An upper bound on the rank.
  std::size_t nonzero_column_count() const { return nonzero_column_count_; }
  /// With uniform scaling, Z is X / 2^exponent.
  int exponent() const { return exponent_; }
  /// Whether every column of Z has a norm below 2^100, as the floating-point tiers require. Only
  /// tiny column scales, or a symmetric matrix with entries far above its diagonal, fail this.
  bool is_in_safe_range() const { return is_in_safe_range_; }

  /// Writes out.rows rows of Z from `first_row` on, each entry rounded twice.
  void copy_rows(linalg::Block out, std::size_t first_row) const;
  /// Returns the columns of the scaled X at `indices`, each as a row.
  linalg::Matrix copy_columns(linalg::IndexSpan indices) const;

  /// Sets `image` to the product of image.rows rows of Z, from `first_row` on, with v', where v' is
  /// v with each entry rounded once. Returns the Frobenius norm of the error, apart from two
  /// roundings of each entry. `scratch` has the shape of those rows.
  arith::UpperBound multiply_rows_accurately(linalg::Block image, linalg::Block scratch,
                                             std::size_t first_row, linalg::Block v) const;

  /// Adds to `sum` the term of the block of rows that starts at `first_row`. `scratch` has the
  /// shape of that block.
  using BlockTerm =
      FunctionRef<void(linalg::Block sum, linalg::Block scratch, std::size_t first_row)>;
  /// Returns the sum of the terms of all blocks. It does not depend on the number of threads.
  linalg::Matrix sum_over_blocks(std::size_t sum_rows, std::size_t sum_cols, BlockTerm term) const;

  std::size_t rows_per_block() const;
  std::size_t block_count() const { return (rows() + rows_per_block() - 1) / rows_per_block(); }
  /// The longest chain of roundings in a sum over blocks that has one product for each row.
  std::size_t count_sum_roundings() const;

 private:
  void compute_diagonal_weights();
  void compute_column_weights(Scaling scaling);
  void compute_given_weights();
  void prescale_columns(Scaling scaling);
  void allocate_prescaled();
  void divide_by_powers_of_two();
  std::vector<double> compute_squared_column_norms() const;
  void copy_scaled_rows(linalg::Block out, std::size_t first_row, const double* row_factors,
                        const double* col_factors) const;

  Call& call_;
  MatrixView<double> input_;
  std::span<const double> column_scales_;
  bool is_symmetric_, is_transposed_;
  /// X or `prescaled_`, transposed if it is wide.
  MatrixView<double> tall_;
  /// X times powers of two, only if a weight would otherwise be out of range.
  linalg::Matrix prescaled_;
  MemoryReservation prescaled_memory_;
  /// For each column of X, the exponent of the power that divides it there. Empty for zeros.
  std::vector<int> prescaling_exponents_;
  /// Empty for weights of 1.
  std::vector<double> row_weights_, col_weights_;
  arith::UpperBound weight_error_{0};
  std::size_t nonzero_column_count_;
  int exponent_ = 0;
  bool is_in_safe_range_ = true;
};

}  // namespace verikern::fast::decision
