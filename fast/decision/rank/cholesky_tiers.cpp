// S. M. Rump, "Verified bounds for singular values, in particular for the spectral norm of a matrix
// and its inverse", BIT Numerical Mathematics 51, 2011.
#include "decision/rank/cholesky_tiers.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "decision/approx/factors.hpp"
#include "decision/rank/gram.hpp"
#include "decision/rank/null_space.hpp"
#include "decision/symmetric/matrix_ball.hpp"
#include "linalg/approx/cholesky.hpp"
#include "linalg/definite.hpp"
#include "linalg/norms.hpp"

namespace verikern::fast::decision {
namespace {

bool is_ascending_index_list(linalg::IndexSpan indices, std::size_t size) {
  return std::ranges::adjacent_find(indices, std::greater_equal{}) == indices.end() &&
         (indices.empty() || indices.back() < size);
}

/// Lemma (independent-columns), for a bound on the singular values of the unskipped columns of Z.
void add_column_bound(const RankProblem& problem, linalg::IndexSpan skipped,
                      arith::LowerBound min_singular_value, RankBounds& bounds) {
  const std::size_t column_count = problem.z.cols() - skipped.size();
  bounds.spectrum.add_lower_bound(column_count, min_singular_value);
  // Only this bound, which is about these very columns, shows that they are independent.
  if (column_count > 0 && !problem.band.is_kept(min_singular_value)) return;
  if (!problem.z.is_transposed()) bounds.removable_columns.emplace(skipped.begin(), skipped.end());
}

/// `gram` is that of Z V, where V has a norm of at most `v_norm` and its `skipped` rows are zero. u
/// is an approximate factor of it, and is overwritten.
void bound_unskipped_columns(const RankProblem& problem, const GramEnclosure& gram,
                             arith::UpperBound v_norm, linalg::IndexSpan skipped, linalg::Block u,
                             RankBounds& bounds) {
  const arith::LowerBound min_eigenvalue =
      linalg::bound_min_eigenvalue(problem.call, u, {gram.entries, gram.relative_error, skipped});
  const double min_image = arith::deflate_lower_bound(std::sqrt(min_eigenvalue));
  add_column_bound(
      problem, skipped,
      arith::LowerBound(arith::deflate_lower_bound((min_image - gram.absolute_error) / v_norm)),
      bounds);
}

/// Returns whether it proved that a value is dropped for each dependent column of `split`.
bool bound_skipped_columns(const RankProblem& problem, const approx::CandidateColumnSplit& split,
                           RankBounds& bounds) {
  const ScaledMatrix& z = problem.z;
  // Low enough to remain below the edge after add_upper_bound has inflated it.
  const double target = arith::deflate_lower_bound(
      arith::deflate_lower_bound(problem.band.bound_low_edge()) * (1 - 2 * z.weight_error()));
  const std::optional<arith::UpperBound> max_dropped =
      bound_smallest_singular_values(problem.call, z, split, target);
  if (!max_dropped) return false;
  bounds.spectrum.add_upper_bound(z.cols() - split.dependent_columns.size(), *max_dropped);
  return true;
}

}  // namespace

std::optional<RankBounds> bound_by_direct_cholesky(const RankProblem& problem, const RankBounds&) {
  VERIKERN_ASSERT(problem.z.is_symmetric() && problem.z.is_in_safe_range());
  Call& call = problem.call;
  call.record_tier("decision.cholesky");
  const std::size_t order = problem.z.cols();
  const MatrixBall workspace(call, order, arith::UpperBound(0));
  const linalg::Block z = workspace.midpoint(), u = workspace.factor();
  problem.z.copy_rows(z, 0);
  const std::optional<approx::CandidateColumnSplit> split = approx::propose_column_split(
      call, u, z, approx::NormalMatrix::direct, problem.band.bound_high_edge());
  if (!split || !is_ascending_index_list(split->dependent_columns, order)) return std::nullopt;
  problem.hints.is_graded = approx::detect_grading(u).is_graded;

  const linalg::IndexSpan skipped = split->dependent_columns;
  RankBounds bounds = problem.make_trivial_bounds();
  if (!skipped.empty()) {
    // The workspace, the null vectors with their residual and Gram matrix, and blocks of rows.
    const auto size = static_cast<double>(order), count = static_cast<double>(skipped.size());
    const double bytes =
        8 * (size + 2 * simd::kMaxLanes) * (3 * size + 3 * count + 4 * simd::kMaxLanes);
    if (problem.is_band_below_rounding() || bytes > call.max_bytes() - call.reserved_bytes() ||
        !bound_skipped_columns(problem, *split, bounds)) {
      return std::nullopt;
    }
  }
  // Each entry was rounded twice. If the proof succeeds, no entry exceeds twice the geometric mean
  // of its two diagonal entries.
  const arith::UpperBound relative_error(arith::bound_relative_error(4));
  const double min_eigenvalue = linalg::bound_min_eigenvalue(call, u, {z, relative_error, skipped});
  // The unskipped columns contain that principal submatrix, so they are no closer to dependent.
  add_column_bound(
      problem, skipped,
      arith::LowerBound(arith::deflate_lower_bound(min_eigenvalue - arith::kUnderflowBound)),
      bounds);
  return bounds;
}

std::optional<RankBounds> bound_by_gram_cholesky(const RankProblem& problem, const RankBounds&) {
  Call& call = problem.call;
  const ScaledMatrix& z = problem.z;
  VERIKERN_ASSERT(z.is_in_safe_range());
  call.record_tier("decision.cholesky");
  std::optional<GramEnclosure> gram = enclose_gram(call, z);
  const linalg::Matrix u(call, z.cols(), z.cols());
  std::optional<approx::CandidateColumnSplit> split = approx::propose_column_split(
      call, u, gram->entries, approx::NormalMatrix::gram, problem.band.tol);
  if (!split || !is_ascending_index_list(split->dependent_columns, z.cols())) return std::nullopt;

  RankBounds bounds = problem.make_trivial_bounds();
  const std::size_t kept_count = z.cols() - split->dependent_columns.size();
  const std::size_t max_rank = std::min(z.cols(), z.nonzero_column_count());
  if (kept_count < max_rank && !problem.is_band_below_rounding()) {
    if (kept_count < z.cols() / 2) gram.reset();  // frees memory for the many null vectors
    if (!bound_skipped_columns(problem, *split, bounds)) {
      if (gram) problem.hints.gram = std::move(gram->entries);
      return std::nullopt;
    }
  }
  if (!gram) gram = enclose_gram(call, z);
  bound_unskipped_columns(problem, *gram, arith::UpperBound(1), split->dependent_columns,
                          split->factor, bounds);
  problem.hints.gram = std::move(gram->entries);
  problem.hints.dependent_columns = std::move(split->dependent_columns);
  return bounds;
}

std::optional<RankBounds> bound_by_preconditioned_cholesky(const RankProblem& problem,
                                                           const RankBounds&) {
  // With this limit, no product overflows.
  constexpr double kMaxPreconditionerNorm = 0x1p100;
  Call& call = problem.call;
  const ScaledMatrix& z = problem.z;
  VERIKERN_ASSERT(z.is_in_safe_range());
  const linalg::IndexSpan skipped = problem.hints.dependent_columns;
  if (!is_ascending_index_list(skipped, z.cols())) return std::nullopt;
  call.record_tier("decision.preconditioned_cholesky");
  const auto size = static_cast<double>(z.cols());
  call.consume_work(4 * static_cast<double>(z.rows()) * size * size, "the preconditioned rank");

  std::optional<linalg::Matrix> gram = std::exchange(problem.hints.gram, std::nullopt);
  if (!gram) gram = enclose_gram(call, z).entries;
  const linalg::Matrix u(call, z.cols(), z.cols());
  std::optional<approx::CandidatePreconditioner> preconditioner =
      approx::propose_preconditioner(call, *std::move(gram), skipped, u);
  if (!preconditioner) return std::nullopt;
  const linalg::Block v = preconditioner->columns;
  for (const std::size_t j : skipped) std::fill_n(v.row(j), v.cols, 0.0);
  // The inflation covers the rounding of each entry of v in enclose_image_gram.
  const arith::UpperBound v_norm(arith::inflate_upper_bound(linalg::bound_frobenius_norm(call, v)));
  if (!(v_norm < kMaxPreconditionerNorm)) return std::nullopt;
  const GramEnclosure image = enclose_image_gram(call, z, v);
  preconditioner.reset();  // lowers the peak memory

  if (!linalg::approx::approx_cholesky(call, u, {.entries = image.entries, .skipped = skipped},
                                       0)) {
    return std::nullopt;
  }
  RankBounds bounds = problem.make_trivial_bounds();
  bound_unskipped_columns(problem, image, v_norm, skipped, u, bounds);
  return bounds;
}

}  // namespace verikern::fast::decision
