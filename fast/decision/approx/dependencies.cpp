// Least squares by the normal equations with iterative refinement, or else by QR: A. Bjorck,
// "Numerical Methods for Least Squares Problems", SIAM, 1996.
#include "decision/approx/dependencies.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/complement.hpp"
#include "core/corruption.hpp"
#include "decision/approx/column_basis.hpp"
#include "decision/rank/gram.hpp"
#include "linalg/approx/cholesky.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/gram_schmidt.hpp"
#include "linalg/product.hpp"
#include "linalg/transpose.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::decision::approx {
namespace {

constexpr const char* kJob = "finding dependencies";
constexpr std::size_t kBatchColumns = 192;

/// Returns the distance of each regressor from the span of the others. u'u is their normal matrix.
std::vector<double> compute_distances(Call& call, linalg::Block u, NormalMatrix normal_matrix) {
  const linalg::Matrix inverse = linalg::invert_upper(call, u);
  if (normal_matrix == NormalMatrix::direct) {
    // The regressors are then the columns of u'u, and not those of u.
    linalg::mirror_upper_triangle(call, inverse);
    for (std::size_t k = 0; k < u.rows; ++k)
      std::fill_n(inverse.row(k) + k + 1, u.rows - k - 1, 0.0);
    linalg::solve_upper(call, u, inverse);
  }
  std::vector<double> distances(u.rows);
  for (std::size_t k = 0; k < u.rows; ++k) {
    distances[k] = 1 / std::sqrt(linalg::dot(call, inverse.row(k), inverse.row(k), u.rows));
  }
  return distances;
}

struct Regressors {
  Regressors(linalg::Block columns, std::vector<double> column_distances, std::size_t dropped_count)
      : r(columns), distances(std::move(column_distances)) {
    // All second fits together then cost no more than a few factorizations.
    const double max_size = std::max(static_cast<double>(r.rows), 256.0);
    max_refit_size = static_cast<std::size_t>(max_size / std::sqrt(dropped_count));
  }

  /// A square matrix whose columns have the inner products of the regressors.
  linalg::Block r;
  /// The distance of each from the span of the others. Leaving one out of a fit adds its
  /// coefficient times this to the residual.
  std::vector<double> distances;
  /// The index of each in the input, and its norm.
  std::vector<std::size_t> indices;
  std::vector<double> norms;
  std::size_t max_refit_size;
};

/// Returns the distance of a fit from the span of the regressors at `positions`.
double compute_refit_error(Call& call, linalg::Block r, VectorView<double> coefficients,
                           linalg::IndexSpan positions) {
  const linalg::Matrix vectors(call, positions.size() + 2, r.rows);
  double *const fit = vectors.row(positions.size()), *const padded = fit + vectors.stride;
  for (std::size_t k = 0; k < r.rows; ++k) padded[k] = coefficients[k];
  for (const std::size_t k : positions) padded[k] = 0;
  for (std::size_t i = 0; i < r.rows; ++i) {
    fit[i] = linalg::dot(call, r.row(i), padded, r.rows);
    for (std::size_t k = 0; k < positions.size(); ++k) vectors(k, i) = r(i, positions[k]);
  }
  double norm = 0;
  for (std::size_t k = 0; k <= positions.size(); ++k) {
    double* const vector = vectors.row(k);
    for (int pass = 0; pass < 2; ++pass) linalg::orthogonalize(call, vectors.top_rows(k), vector);
    norm = std::sqrt(linalg::dot(call, vector, vector, r.rows));
    std::transform(vector, vector + r.rows, vector, [norm](double x) { return x / norm; });
    call.poll();
  }
  return norm;
}

/// Appends the dependencies of a column of the given norm.
void append_dependencies(Call& call, const Regressors& regressors, VectorView<double> coefficients,
                         double norm, double tol, CandidateDependencies& result) {
  constexpr double kMinLargeTerm = 1.0 / 16;
  double squared_coefficients = 1, squared_terms = norm * norm;
  for (std::size_t k = 0; k < coefficients.size; ++k) {
    const double term = coefficients[k] * regressors.norms[k];
    squared_coefficients += coefficients[k] * coefficients[k];
    squared_terms += term * term;
  }
  const double noise = kCombinationNoise * std::sqrt(squared_terms);
  const double max_residual = std::max(tol * std::sqrt(squared_coefficients), 16 * noise);
  std::vector<std::size_t> needed, large_or_needed;
  for (std::size_t k = 0; k < coefficients.size && norm > tol; ++k) {
    const double magnitude = std::fabs(coefficients[k]);
    const bool is_needed = magnitude * regressors.distances[k] > max_residual;
    if (is_needed) needed.push_back(k);
    if (is_needed || magnitude * regressors.norms[k] > kMinLargeTerm * norm) {
      large_or_needed.push_back(k);
    }
  }
  // Nearly collinear regressors can stand in for each other, so that none is needed by itself. They
  // also turn rounding errors into large terms. A fit without them tells the two cases apart.
  const bool are_needed_sufficient =
      needed.size() < large_or_needed.size() && needed.size() <= regressors.max_refit_size &&
      compute_refit_error(call, regressors.r, coefficients, needed) < 4 * noise;
  for (const std::size_t k : are_needed_sufficient ? needed : large_or_needed) {
    result.columns.push_back(regressors.indices[k]);
  }
  result.starts.push_back(result.columns.size());
}

/// `normal` is the normal matrix, with both triangles if that is Z. Reads a tall Z in blocks.
/// Returns nothing if the kept columns are too ill conditioned.
std::optional<CandidateDependencies> regress_by_cholesky(Call& call, const ScaledMatrix& z,
                                                         linalg::IndexSpan dropped, double tol,
                                                         linalg::Block normal,
                                                         NormalMatrix normal_matrix) {
  const bool is_direct = normal_matrix == NormalMatrix::direct;
  const std::size_t order = z.cols();
  const linalg::Matrix u(call, order, order);
  if (!linalg::approx::approx_cholesky(call, u, {.entries = normal, .skipped = dropped}, 0)) {
    return std::nullopt;
  }
  // The dropped columns are listed too, and get coefficients of zero.
  Regressors regressors(is_direct ? normal : linalg::Block{u},
                        compute_distances(call, u, normal_matrix), dropped.size());
  regressors.indices.resize(order);
  regressors.norms.resize(order);
  std::iota(regressors.indices.begin(), regressors.indices.end(), 0);
  double condition = 1;
  for (std::size_t j = 0; j < order; ++j) {
    regressors.norms[j] = std::sqrt(
        is_direct ? linalg::dot(call, normal.row(j), normal.row(j), order) : normal(j, j));
    if (std::ranges::binary_search(dropped, j)) continue;
    const double ratio = regressors.norms[j] / regressors.distances[j];
    if (!(ratio < (is_direct ? 0x1p48 : 0x1p20))) return std::nullopt;
    condition = std::max(condition, ratio);
  }
  // With Z'Z, each step multiplies the error by about 2^-53 condition^2.
  const int refinement_count = is_direct || condition < 4 ? 0 : condition < 0x1p13 ? 1 : 3;

  CandidateDependencies result;
  for (std::size_t first = 0; first < dropped.size(); first += kBatchColumns) {
    const auto batch = dropped.subspan(first, std::min(kBatchColumns, dropped.size() - first));
    const linalg::Matrix null_vectors(call, order, batch.size());
    linalg::Matrix residual(call, order, batch.size());
    for (std::size_t k = 0; k < batch.size(); ++k) {
      null_vectors(batch[k], k) = 1;
      for (std::size_t j = 0; j < order; ++j) {
        residual(j, k) = normal(std::min(j, batch[k]), std::max(j, batch[k]));
      }
    }
    for (int step = 0; step <= refinement_count; ++step) {
      if (step > 0) residual = bound_image_norm(call, z, null_vectors, normal_matrix).residual;
      for (const std::size_t j : dropped) std::fill_n(residual.row(j), residual.cols, 0.0);
      linalg::solve_upper_transposed(call, u, residual);
      linalg::solve_upper(call, u, residual);
      linalg::axpy(call, -1, residual.data, null_vectors.data, order * residual.stride);
    }
    for (const std::size_t j : dropped) std::fill_n(null_vectors.row(j), batch.size(), 0.0);
    for (std::size_t k = 0; k < batch.size(); ++k) {
      append_dependencies(call, regressors, null_vectors.view().col(k), regressors.norms[batch[k]],
                          tol, result);
    }
  }
  return result;
}

CandidateDependencies regress_by_qr(Call& call, const ScaledMatrix& z, linalg::IndexSpan kept,
                                    linalg::IndexSpan dropped, double tol) {
  ColumnBasis basis(call, z, kept.size());
  basis.scan_columns(kept, [](const ColumnSeparation& column) {
    return column.is_rounding_noise ? ColumnChoice::skip : ColumnChoice::select;
  });
  CandidateDependencies result;
  if (basis.selected().empty()) {
    result.starts.resize(dropped.size() + 1);
    return result;
  }
  Regressors regressors(basis.r(), compute_distances(call, basis.r(), NormalMatrix::gram),
                        dropped.size());
  regressors.indices = basis.selected();
  regressors.norms = basis.selected_norms();
  const linalg::Block q_transposed = basis.q_transposed();
  for (std::size_t first = 0; first < dropped.size(); first += kBatchColumns) {
    const linalg::Matrix batch =
        z.copy_columns(dropped.subspan(first, std::min(kBatchColumns, dropped.size() - first)));
    const linalg::Matrix coefficients(call, q_transposed.rows, batch.rows);
    linalg::add_product(call, coefficients, q_transposed.view(),
                        linalg::copy_matrix(call, batch.view().transposed()));
    linalg::solve_upper(call, basis.r(), coefficients);
    for (std::size_t k = 0; k < batch.rows; ++k) {
      const double norm = std::sqrt(linalg::dot(call, batch.row(k), batch.row(k), batch.cols));
      append_dependencies(call, regressors, coefficients.view().col(k), norm, tol, result);
    }
  }
  return result;
}

/// Whether each of these columns has a norm of at most `tol`, and so depends on no other.
bool are_all_negligible(Call& call, const ScaledMatrix& z, linalg::IndexSpan columns, double tol,
                        const std::optional<linalg::Matrix>& gram) {
  return std::ranges::all_of(columns, [&](std::size_t j) {
    if (!z.is_symmetric()) return gram && (*gram)(j, j) <= tol * tol;
    const linalg::Matrix column = z.copy_columns({&j, 1});
    return linalg::dot(call, column.data, column.data, column.cols) <= tol * tol;
  });
}

}  // namespace

CandidateDependencies estimate_dependencies(Call& call, const ScaledMatrix& z,
                                            const std::vector<std::size_t>& dropped, double tol,
                                            std::optional<linalg::Matrix>& gram) {
  const MatrixView<double> x = z.input();
  const auto rows = static_cast<double>(x.rows), cols = static_cast<double>(x.cols);
  const auto dropped_count = static_cast<double>(dropped.size()), kept_count = cols - dropped_count;
  const double batch_count = std::min<double>(dropped_count, kBatchColumns) + 2 * simd::kMaxLanes;
  // The lists, in a growing vector and in the output.
  const double list_bytes = 24 * kept_count * dropped_count + 64 * cols;
  std::optional<CandidateDependencies> result;
  if (!z.is_transposed()) {
    // Three square matrices, and up to 8 partial sums of a residual with their blocks of rows.
    const double block_rows = std::min<double>(rows, static_cast<double>(z.rows_per_block()));
    const double block_count = std::min(static_cast<double>(call.threads()), 8.0);
    call.check_budget(list_bytes + 8 * (cols + 16) * (3 * cols + 10 * batch_count) +
                          8 * block_count * block_rows * (cols + 16 + 2 * batch_count),
                      0, kJob);
    if (are_all_negligible(call, z, dropped, tol, gram))
      return {std::vector<std::size_t>(dropped.size() + 1), {}};
    if (z.is_symmetric()) {
      gram.reset();
      const linalg::Matrix entries = linalg::Matrix::make_uninitialized(call, x.rows, x.cols);
      z.copy_rows(entries, 0);
      result = regress_by_cholesky(call, z, dropped, tol, entries, NormalMatrix::direct);
    } else {
      if (!gram) gram = enclose_gram(call, z).entries;
      result = regress_by_cholesky(call, z, dropped, tol, *gram, NormalMatrix::gram);
    }
  }
  if (!result) {
    gram.reset();
    call.check_budget(list_bytes + 8 * (rows + 16) * (kept_count + 2 * batch_count + 96) +
                          8 * (kept_count + 16) * (2 * kept_count + batch_count),
                      0, kJob);
    result = regress_by_qr(call, z, complement(dropped, x.cols), dropped, tol);
  }
  corrupt_candidate(std::span(result->columns));
  return *std::move(result);
}

}  // namespace verikern::fast::decision::approx
