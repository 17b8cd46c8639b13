// Matrices of any precision, as unevaluated sums of matrices of doubles. See Lemma (digit-product)
// in docs/theory/linalg.md.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "arith/bound.hpp"
#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

/// The exact sum of its terms, which are finite.
class MatrixSum {
 public:
  MatrixSum(std::size_t row_count, std::size_t col_count) : rows_(row_count), cols_(col_count) {}

  /// Omits a term that is zero.
  void add_term(Call& call, Matrix term);

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::span<const Matrix> terms() const { return terms_; }
  /// At least the sum of the magnitudes of the terms of any entry.
  arith::UpperBound bound_entries() const;
  arith::UpperBound bound_frobenius_norm(Call& call) const;

  /// Adds the terms in doubles, which takes one rounding for each term but the first.
  Matrix round(Call& call) const;
  /// As round, into a block of the same shape.
  void round(Call& call, Block sum) const;
  MatrixSum transpose(Call& call) const;
  /// As linalg::gather, for each term.
  MatrixSum gather(Call& call, IndexSpan row_indices, IndexSpan col_indices,
                   std::span<const double> scales) const;

 private:
  std::size_t rows_, cols_;
  std::vector<Matrix> terms_;
  /// The computed sum of the largest magnitude in each term.
  double magnitude_sum_ = 0;
};

}  // namespace verikern::fast::linalg
