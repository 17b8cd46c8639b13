#include "linalg/matrix_sum.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "arith/error_bounds.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"

namespace verikern::fast::linalg {

void MatrixSum::add_term(Call& call, Matrix term) {
  VERIKERN_ASSERT(term.rows == rows_ && term.cols == cols_);
  const double magnitude = find_max_magnitude(call, term);
  VERIKERN_ASSERT(std::isfinite(magnitude));
  if (magnitude == 0) return;
  magnitude_sum_ += magnitude;
  terms_.push_back(std::move(term));
}

arith::UpperBound MatrixSum::bound_entries() const {
  return arith::UpperBound(arith::bound_sum(magnitude_sum_, terms_.size()));
}

arith::UpperBound MatrixSum::bound_frobenius_norm(Call& call) const {
  double sum = 0;
  for (const Matrix& term : terms_) sum += linalg::bound_frobenius_norm(call, term);
  return arith::UpperBound(arith::bound_sum(sum, terms_.size()));
}

Matrix MatrixSum::round(Call& call) const {
  Matrix sum(call, rows_, cols_);
  round(call, sum);
  return sum;
}

void MatrixSum::round(Call& call, Block sum) const {
  for (std::size_t i = 0; i < rows_; ++i) {
    std::fill_n(sum.row(i), cols_, 0.0);
    for (const Matrix& term : terms_) axpy(call, 1, term.row(i), sum.row(i), cols_);
    if (i * cols_ > kEntriesPerPoll) call.poll();
  }
}

MatrixSum MatrixSum::transpose(Call& call) const {
  MatrixSum transposed(cols_, rows_);
  transposed.magnitude_sum_ = magnitude_sum_;
  for (const Matrix& term : terms_) {
    transposed.terms_.push_back(copy_matrix(call, term.view().transposed()));
  }
  return transposed;
}

MatrixSum MatrixSum::gather(Call& call, IndexSpan row_indices, IndexSpan col_indices,
                            std::span<const double> scales) const {
  MatrixSum gathered(row_indices.size(), col_indices.size());
  for (const Matrix& term : terms_) {
    Matrix part(call, gathered.rows_, gathered.cols_);
    linalg::gather(call, part, term, row_indices, col_indices, scales);
    gathered.add_term(call, std::move(part));
  }
  return gathered;
}

}  // namespace verikern::fast::linalg
