// The order of the tiers, and the result that their bounds give. See Lemma (rank-report) in
// docs/theory/decision.md.
#include "decision/rank/matrix_rank.hpp"

#include <algorithm>
#include <numeric>

#include "core/arguments.hpp"
#include "core/polling.hpp"
#include "decision/elimination.hpp"
#include "decision/rank/cholesky_tiers.hpp"
#include "decision/rank/counting_tiers.hpp"
#include "decision/rank/droppable.hpp"
#include "decision/rank/gershgorin.hpp"
#include "decision/rank/negligible.hpp"
#include "decision/rank/over_budget.hpp"
#include "decision/snapshot.hpp"
#include "decision/tiers.hpp"
#include "exact/rank.hpp"

namespace verikern::fast::decision {
namespace {

bool is_symmetric(const RankProblem& problem, const RankBounds&) {
  return problem.z.is_symmetric();
}

bool is_graded(const RankProblem& problem, const RankBounds&) {
  return problem.z.is_symmetric() && problem.hints.is_graded;
}

/// Whether fewer values are known to be kept than there are apparently independent columns.
bool has_unresolved_columns(const RankProblem& problem, const RankBounds& known) {
  return known.compute_counts(problem.band).floor.min + problem.hints.dependent_columns.size() !=
         problem.z.cols();
}

bool is_ungraded_and_unresolved(const RankProblem& problem, const RankBounds& known) {
  return problem.z.is_symmetric() && !problem.hints.is_graded &&
         has_unresolved_columns(problem, known);
}

/// These read the caller's array, and require z.is_in_safe_range().
constexpr Tier<RankProblem, RankBounds> kDirectTiers[] = {
    {bound_by_direct_cholesky, is_symmetric},
    {bound_by_cholesky_lr, is_graded},
    {bound_by_gram_cholesky},
    {bound_by_cholesky_lr, is_ungraded_and_unresolved},
    {bound_by_preconditioned_cholesky, has_unresolved_columns},
};

/// z is the scaled snapshot.
struct SnapshotProblem : RankProblem {
  const Snapshot& snapshot;
};

std::optional<RankBounds> bound_by_gershgorin(const SnapshotProblem& problem,
                                              const RankBounds& known) {
  if (!problem.z.is_in_safe_range()) return std::nullopt;
  return bound_by_singular_vectors(problem, known);
}

std::optional<RankBounds> bound_by_exact_rank(const SnapshotProblem& problem, const RankBounds&) {
  const std::size_t rank = exact::compute_rank(problem.call, problem.snapshot.view());
  RankBounds bounds = problem.make_trivial_bounds();
  bounds.spectrum.add_rank_bound(rank);
  if (problem.band.tol == 0) bounds.exact_floor = rank;
  return bounds;
}

template <BandEdge kEdge>
std::optional<RankBounds> bound_by_elimination(const SnapshotProblem& problem, const RankBounds&) {
  if (problem.band.tol == 0) return std::nullopt;
  const auto count_exactly =
      problem.z.is_symmetric() ? count_gram_values_exactly : count_design_values_exactly;
  const EdgeCounts counts =
      count_exactly(problem.call, problem.snapshot, problem.z.column_scales(), problem.band, kEdge);
  RankBounds bounds = problem.make_trivial_bounds();
  if (kEdge == BandEdge::high) {
    bounds.exact_floor = counts.above + counts.equal;
  } else {
    bounds.exact_ceil = counts.above;
  }
  return bounds;
}

bool has_tiny_edge(const SnapshotProblem& problem, const RankBounds&) {
  return problem.is_band_below_rounding();
}

bool has_ordinary_edge(const SnapshotProblem& problem, const RankBounds&) {
  return !problem.is_band_below_rounding();
}

bool is_floor_open(const SnapshotProblem& problem, const RankBounds& known) {
  return !known.compute_counts(problem.band).floor.is_decided();
}

constexpr Tier<SnapshotProblem, RankBounds> kSnapshotRankTiers[] = {
    {bound_by_exact_rank, has_tiny_edge},     {bound_by_gershgorin},
    {bound_by_exact_rank, has_ordinary_edge}, {bound_by_elimination<BandEdge::high>, is_floor_open},
    {bound_by_elimination<BandEdge::low>},
};

Snapshot copy_input(Call& call, const ScaledMatrix& z) {
  const auto rows = static_cast<double>(z.rows()), cols = static_cast<double>(z.cols());
  const double tier_bytes = z.is_in_safe_range() ? OrthogonalImage::compute_bytes(rows, cols) : 0;
  call.check_budget(8 * rows * cols + tier_bytes, 0, "bounding singular values");
  return z.is_symmetric() ? Snapshot::copy_symmetric(call, z.input(), z.input_name())
                          : Snapshot::copy_general(call, z.input(), z.input_name());
}

/// Lemma (rank-report): these fields are true whether or not the counts are decided.
void report_bounds(const RankBounds& bounds, const Band& band, RankDecision& decision) {
  const auto [floor, ceil] = bounds.compute_counts(band);
  const auto intervals = bounds.spectrum.intervals();
  decision.floor = floor.min;
  decision.ceil = ceil.max;
  if (floor.max > 0) {
    decision.sigma_r =
        arith::LowerBound(std::max<double>(intervals[floor.max - 1].lower, band.bound_high_edge()));
  }
  if (ceil.min < intervals.size()) {
    decision.sigma_next =
        arith::UpperBound(std::min<double>(intervals[ceil.min].upper, band.bound_low_edge()));
  }
}

/// Returns the estimate, moved into both the band and the interval of the value.
double report_value_in_band(arith::Enclosure<double> interval, const Band& band,
                            std::optional<double> estimate) {
  const double low = band.bound_low_edge(), high = band.bound_high_edge();
  const double lower = std::clamp(interval.lower, low, high);
  const double upper = std::clamp(interval.upper, lower, high);
  if (!estimate || std::isnan(*estimate)) return std::midpoint(lower, upper);
  return std::clamp(*estimate, lower, upper);
}

/// Returns a validated copy, with 1 for the scale 0 of a zero column.
std::vector<double> copy_column_scales(Call& call, MatrixView<double> x, Scaling scaling,
                                       VectorView<double> scales) {
  if (scales.size != 0 && scales.size != x.cols) {
    fail(Status::invalid_argument, "column_scales has %zu entries, but there are %zu columns",
         scales.size, x.cols);
  }
  std::vector<double> copy(scales.size);
  for (std::size_t j = 0; j < copy.size(); ++j) copy[j] = scales[j];
  require_finite(copy, "column_scales");
  const auto is_zero_column = [&](std::size_t j) {
    if (scaling == Scaling::unit_diagonal) return x(j, j) == 0;
    bool is_zero = true;
    for_each_polled_index(call, x.rows, [&](std::size_t i) { is_zero = is_zero && x(i, j) == 0; });
    return is_zero;
  };
  for (std::size_t j = 0; j < copy.size(); ++j) {
    if (copy[j] > 0) continue;
    if (copy[j] < 0 || !is_zero_column(j)) {
      fail(Status::invalid_argument,
           "column_scales is %g at index %zu; it must be positive, or 0 for a zero column", copy[j],
           j);
    }
    copy[j] = 1;
    call.poll();
  }
  return copy;
}

/// x must not be empty.
RankDecision run_rank_tiers(Call& call, MatrixView<double> x, Scaling scaling,
                            std::span<const double> column_scales, const Band& band,
                            const RankRequest& request) {
  std::optional<Snapshot> snapshot;
  std::optional<ScaledMatrix> z(std::in_place, call, x, scaling, column_scales);
  RankHints hints;
  RankBounds bounds{SpectrumBounds(z->cols(), z->weight_error())};
  bounds.spectrum.add_rank_bound(z->nonzero_column_count());
  const auto is_decided = [&](const RankBounds& known) {
    return known.compute_counts(band).is_decided();
  };

  RankDecision decision;
  const std::optional<std::string> budget_error = catch_over_budget([&] {
    if (request.needs_negligible_columns) {
      decision.negligible_columns = find_negligible_columns(call, *z, band.tol);
    }
    const bool is_decided_directly =
        z->is_in_safe_range() &&
        run_tiers(kDirectTiers, RankProblem{call, *z, band, hints}, bounds, is_decided);
    if (!is_decided_directly) {
      hints.gram.reset();
      snapshot = copy_input(call, *z);
      z.emplace(call, snapshot->view(), scaling, column_scales);
      run_tiers(kSnapshotRankTiers, SnapshotProblem{{call, *z, band, hints}, *snapshot}, bounds,
                is_decided);
    }
    const RankCounts counts = bounds.compute_counts(band);
    VERIKERN_ASSERT(counts.is_decided());
    if (!counts.is_consistent()) reject_modified_input(z->input_name());
    // A value that is not dropped is nonzero, so the rank is at least this count.
    find_droppable_columns({call, *z, band, hints}, bounds, counts.ceil.min,
                           request.needs_dependencies, decision);
  });

  report_bounds(bounds, band, decision);
  if (budget_error) {
    decision.unfinished = *budget_error;
  } else if (decision.floor < decision.ceil) {
    decision.sigma_in_band = report_value_in_band(bounds.spectrum.intervals()[decision.floor], band,
                                                  hints.sigma_in_band);
  }
  return decision;
}

RankDecision decide_rank(Call& call, MatrixView<double> x, Scaling scaling, const Band& band,
                         const RankRequest& request, const char* job) {
  const auto rows = static_cast<double>(x.rows), cols = static_cast<double>(x.cols);
  const double short_side = std::min(rows, cols), long_side = std::max(rows, cols);
  // The direct tiers read a tall matrix in blocks. The others check the budget when they start.
  call.check_budget(
      32 * short_side * (std::min(long_side, 4 * short_side + 1024) + simd::kMaxLanes) + 32 * cols,
      rows * cols * short_side, job);
  const std::vector<double> scales = copy_column_scales(call, x, scaling, request.column_scales);
  if (short_side > 0) return run_rank_tiers(call, x, scaling, scales, band, request);
  RankDecision decision;
  decision.droppable.resize(x.cols);
  std::iota(decision.droppable.begin(), decision.droppable.end(), 0);
  if (request.needs_dependencies) decision.dependencies.emplace().starts.resize(x.cols + 1);
  return decision;
}

}  // namespace

RankDecision decide_matrix_rank(Call& call, MatrixView<double> x, const Band& band,
                                const RankRequest& request) {
  return decide_rank(call, x, Scaling::unit_columns, band, request, "matrix_rank");
}

RankDecision decide_gram_rank(Call& call, MatrixView<double> g, const Band& band,
                              const RankRequest& request) {
  require_square(g, "g");
  return decide_rank(call, g, Scaling::unit_diagonal, band, request, "gram_rank");
}

std::size_t compute_exact_rank(Call& call, MatrixView<double> x) {
  const auto rows = static_cast<double>(x.rows), cols = static_cast<double>(x.cols);
  const double short_side = std::min(rows, cols);
  call.check_budget(16 * short_side * short_side, rows * cols * short_side, "exact_rank");
  require_finite_entries(call, x, "x");
  return exact::compute_rank(call, x);
}

}  // namespace verikern::fast::decision
