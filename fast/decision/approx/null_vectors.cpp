// Refinement by the corrected seminormal equations: A. Bjorck, "Stability analysis of the method of
// seminormal equations for linear least squares problems", Linear Algebra and its Applications
// 88/89, 1987.
#include "decision/approx/null_vectors.hpp"

#include <algorithm>

#include "core/corruption.hpp"
#include "linalg/blas1.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/copy.hpp"
#include "linalg/product.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::decision::approx {
namespace {

/// Orthonormalizes the columns of v with matrix products, which is faster than Gram-Schmidt.
/// Returns false if they are dependent to working precision.
bool orthonormalize_by_cholesky_qr(Call& call, linalg::Block v) {
  // Solving for a block of rows at a time saves a copy of v.
  constexpr std::size_t kRowsPerBlock = 96;
  const linalg::Matrix r(call, v.cols, v.cols);
  linalg::add_product(call, r, v.view().transposed(), v, {.upper_result = true});
  if (linalg::factor_cholesky(call, r, linalg::SmallPivotPolicy::fail).empty()) return false;
  for (std::size_t first = 0; first < v.rows; first += kRowsPerBlock) {
    const linalg::Block rows =
        v.submatrix(first, 0, std::min(kRowsPerBlock, v.rows - first), v.cols);
    const linalg::Matrix columns = linalg::copy_matrix(call, rows.view().transposed());
    linalg::solve_upper_transposed(call, r, columns);
    linalg::copy_scaled(call, rows, columns.view().transposed());
  }
  return true;
}

}  // namespace

std::optional<CandidateNullVectors> propose_null_vectors(Call& call,
                                                         const CandidateColumnSplit& split,
                                                         std::size_t count) {
  linalg::Matrix v(call, split.factor.rows, count);
  for (std::size_t k = 0; k < count; ++k) v(split.dependent_columns[k], k) = 1;
  linalg::solve_upper(call, split.factor, v);
  if (!orthonormalize_by_cholesky_qr(call, v)) return std::nullopt;
  corrupt_candidate(v.data, v.rows, v.cols, v.stride);
  return CandidateNullVectors{std::move(v)};
}

void refine_null_vectors(Call& call, const CandidateColumnSplit& split, linalg::Block residual,
                         CandidateNullVectors& vectors) {
  const linalg::Block v = vectors.columns;
  if (split.normal_matrix == NormalMatrix::direct) {
    // No correction can remove the part of the residual that is outside the range of Z.
    const linalg::Matrix coordinates(call, v.cols, v.cols);
    linalg::add_product(call, coordinates, v.view().transposed(), residual);
    linalg::add_product(call, residual, v.view(), coordinates, {.subtract = true});
  }
  linalg::solve_upper_transposed(call, split.factor, residual);
  for (const std::size_t j : split.dependent_columns) {
    std::fill_n(residual.row(j), residual.cols, 0.0);
  }
  linalg::solve_upper(call, split.factor, residual);
  linalg::axpy(call, -1, residual.data, v.data, v.rows * v.stride);
  corrupt_candidate(v.data, v.rows, v.cols, v.stride);
}

}  // namespace verikern::fast::decision::approx
