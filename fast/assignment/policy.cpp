#include "assignment/policy.hpp"

#include <cmath>

#include "arith/double_bits.hpp"
#include "assignment/approx/monge_order.hpp"
#include "assignment/approx/sampling.hpp"
#include "assignment/units.hpp"

namespace verikern::fast::assignment::policy {
namespace {

// The sizes from which each method is faster than the lane search, setup included.
constexpr Index kMinRowsForFloats = 18, kMinRowsForFloatsIfEasy = 24;
constexpr Index kMinRowsForMongeOrder = 24;
constexpr Index kMinRowsForAuction = 160;
constexpr Index kMinColsForShortLists = 400;

// The lane search. In a tiny problem, an overflow in one double is a large part of the time.
constexpr Index kMaxRowsForTwoDoubleStart = 8;
constexpr ScanLimit kLaneScanLimit{.base = 64, .per_row = 2.5};
constexpr double kRowScanBaseNs = 30, kRowScanPerColNs = 0.15;

// Fractions of contested rows. Independent costs in a square matrix have 1 / e.
constexpr double kMaxContestedForShortPaths = 0.24, kMaxContestedIfLarge = 0.3;
constexpr double kMaxContestedIfWide = 0.35, kMaxContestedIfTied = 0.03;
constexpr double kMinContestedForFullBids = 0.25, kMinContestedForColReduction = 0.5;
constexpr double kIndependentContested = 0.368, kIndependentMargin = 0.025;
constexpr Index kMinRowsForListsAlone = 1800;
constexpr Index kMinRowsForColReduction = 40;
constexpr Index kMinColsIfLarge = 400;
constexpr double kMinWideRatio = 1.5;
constexpr ScanLimit kWideScanLimit{.base = 32, .per_row = 2};
constexpr ScanLimit kShortPathScanLimit{.base = 16, .per_row = 0.15};
constexpr double kScansPerContestedRow = 6;

// Epsilon scaling costs about as much as this many steps. It needs a dummy row for each extra
// column.
constexpr double kScalingBaseSteps = 1000, kScalingStepsPerCol = 8;
constexpr double kMaxScalingColsPerRow = 4;

// Signs of several optima, before any search.
constexpr int kMaxBitsOfTiedCosts = 20;
constexpr int kMinTiedMinors = 2;
constexpr Index kMinTiedRows = 2, kRowsPerTiedRow = 8;
// Sums that include a sentinel are equal only by rounding, so a tie must be among the small sums.
constexpr double kMaxTiedSumRatio = 0x1p10;
constexpr Index kMinRowsForDuplicateTest = 32;

// Short lists are used if their tight edges take less time than a row scan plus this margin.
constexpr double kTightEdgeNs = 100, kShortListMarginNs = 200;
constexpr double kShortListRowScansPerStep = 0.5;

// Work limits, in passes over the costs.
constexpr double kShortListBasePasses = 3;
constexpr double kSparseListsPasses = 1.5;
constexpr double kSparseAuctionPasses = 150;
constexpr double kMaxRefinedPasses = 64;
constexpr double kMaxDummyRowPasses = 0.5;

// A candidate uses at most this fraction of the remaining memory budget at each step.
constexpr double kMaxBudgetFraction = 0.25;
constexpr double kBytesPerTightEdge = 32, kBytesPerRefinedEntry = 48;

constexpr AuctionSchedule kAuctionSchedule{
    .initial_epsilon_fraction = 0.25,
    .epsilon_divisor = 6,
    .max_phases = 20,
    // Below 1, so that the column stays strictly the row's best.
    .bid_fraction = 0.99,
    // The last rows of a phase take many of its bids, so they are left to the exact search.
    .rows_per_unmatched_row = 20'000,
    .max_violating_fraction = 0.01};

// A task of a batch is long enough to amortize its scheduling.
constexpr double kEntriesPerTask = 16384, kMaxProblemsPerTask = 256;

double estimate_row_scan_ns(const Problem& problem) {
  return kRowScanBaseNs + kRowScanPerColNs * problem.col_count;
}

double estimate_sparse_pass_ns(const Problem& problem) {
  double pass_ns = 0;
  for (Index row = 0; row < problem.row_count; ++row)
    pass_ns += estimate_list_scan_ns(problem.sparse[row].count, 1);
  return pass_ns;
}

double count_entries(const Problem& problem) {
  return static_cast<double>(problem.row_count) * problem.col_count;
}

double get_available_bytes(const Call& call, const Arena& scratch) {
  return std::max(0.0, kMaxBudgetFraction * (call.max_bytes() - scratch.get_heap_bytes()));
}

double get_contested_fraction(const Problem& problem) {
  return static_cast<double>(problem.row_minima.contested_count) / problem.row_count;
}

bool has_tied_minima(const Problem& problem) {
  return problem.row_minima.tied_count > kMinTiedRows + problem.row_count / kRowsPerTiedRow;
}

// Whole rows of a matrix beyond the cache are slow to scan. If its costs look independent, the
// exact search on short lists needs no prices from a heuristic.
bool suits_lists_alone(const Problem& problem) {
  return problem.row_count >= kMinRowsForListsAlone && !problem.has_dummy_cols &&
         problem.row_minima.cols != nullptr && is_normal_unit(problem.unit_exponent) &&
         std::fabs(get_contested_fraction(problem) - kIndependentContested) < kIndependentMargin;
}

// Whether the lane search has short paths, and numbers that fit two doubles.
bool is_easy_for_lanes(const Problem& problem) {
  constexpr int kMinEasyUnitExponent = -80;
  return !problem.has_dummy_cols && problem.unit_exponent >= kMinEasyUnitExponent &&
         get_contested_fraction(problem) <= kMinContestedForColReduction;
}

// Tied minima, few distinct values, rows that can swap columns at no cost, or duplicate lines.
bool is_probably_tied(const Problem& problem) {
  if (has_tied_minima(problem)) return true;
  const CandidateMinorStatistics minors = sample_minors(problem);
  const int top_exponent = arith::decode_double(minors.max_sum).exponent + arith::kFractionBits;
  if (top_exponent < problem.unit_exponent + kMaxBitsOfTiedCosts) return true;
  if (minors.tied_count >= kMinTiedMinors &&
      minors.min_tied_sum <= kMaxTiedSumRatio * minors.min_sum)
    return true;
  return problem.row_count >= kMinRowsForDuplicateTest && sample_duplicate_lines(problem);
}

}  // namespace

std::optional<ScanLimit> plan_short_paths(const Problem& problem, bool use_scipy_ties) {
  if (problem.row_minima.cols == nullptr) return std::nullopt;
  const double fraction = get_contested_fraction(problem);
  if (problem.col_count > kMinWideRatio * problem.row_count)
    return fraction <= kMaxContestedIfWide ? std::optional(kWideScanLimit) : std::nullopt;
  // SciPy's order makes paths through tied columns long.
  const double max_fraction = !use_scipy_ties && has_tied_minima(problem) ? kMaxContestedIfTied
                              : problem.col_count >= kMinColsIfLarge ? kMaxContestedIfLarge
                                                                     : kMaxContestedForShortPaths;
  if (fraction > max_fraction) return std::nullopt;
  return ScanLimit{
      kShortPathScanLimit.base + kScansPerContestedRow * problem.row_minima.contested_count,
      kShortPathScanLimit.per_row};
}

bool suits_monge_order(const Problem& problem) {
  return problem.row_count >= kMinRowsForMongeOrder && sample_monge_property(problem);
}

bool suits_float32(const Call& call, const Problem& problem, bool use_scipy_ties) {
  if (suits_lists_alone(problem)) return false;
  if (problem.row_count < kMinRowsForFloatsIfEasy && is_easy_for_lanes(problem)) return false;
  return problem.row_count >= kMinRowsForFloats &&
         count_entries(problem) * sizeof(float) <= kMaxBudgetFraction * call.max_bytes() &&
         !(use_scipy_ties && is_probably_tied(problem));
}

Float32Schedule get_float32_schedule(const Problem& problem) {
  const double fraction = get_contested_fraction(problem);
  const bool suits_scaling = problem.col_count <= kMaxScalingColsPerRow * problem.row_count;
  return {
      .compares_reductions = problem.is_square() && problem.row_count >= kMinRowsForColReduction &&
                             fraction > kMinContestedForColReduction,
      .first_bid_fraction =
          fraction > kMinContestedForFullBids && is_normal_unit(problem.unit_exponent) ? 1 : 0.5F,
      .max_steps_without_scaling =
          suits_scaling ? kScalingBaseSteps + kScalingStepsPerCol * problem.col_count : kInfinity};
}

bool fits_budget(const Call& call, const Arena& scratch, std::size_t count,
                 std::size_t element_size) {
  return static_cast<double>(count) * static_cast<double>(element_size) <=
         get_available_bytes(call, scratch);
}

Index get_max_tight_edges(const Call& call, const Arena& scratch, const Problem& problem) {
  return static_cast<Index>(std::min(
      {count_entries(problem), get_available_bytes(call, scratch) / kBytesPerTightEdge, 0x1p29}));
}

double get_max_refined_entries(const Call& call, const Arena& scratch, Index row_count,
                               Index col_count) {
  return std::min(kMaxRefinedPasses * row_count * col_count,
                  get_available_bytes(call, scratch) / kBytesPerRefinedEntry);
}

bool needs_two_doubles(const Problem& problem) {
  // If the unit is below one ulp of the first cost, that cost does not fit one double.
  return problem.row_count <= kMaxRowsForTwoDoubleStart &&
         arith::decode_double(problem.get_cost(0, 0)).exponent > problem.unit_exponent;
}

ScanLimit get_scan_limit(const Problem& problem) {
  // Most rows reach an unmatched column at once, and then a scan is faster than building a list.
  return problem.col_count < kMinColsForShortLists ? ScanLimit{} : kLaneScanLimit;
}

std::optional<WorkLimit> plan_short_lists(Arena& scratch, const Problem& problem,
                                          const SearchState& state) {
  const double row_scan_ns = estimate_row_scan_ns(problem);
  if (!(kTightEdgeNs * sample_tight_edges_per_row(scratch, problem, state) <
        row_scan_ns + kShortListMarginNs))
    return std::nullopt;
  return WorkLimit{.base_ns = kShortListBasePasses * row_scan_ns * problem.row_count,
                   .per_step_ns = kShortListRowScansPerStep * row_scan_ns};
}

bool suits_plain_form(const Problem& problem, const SearchState& state) {
  if (problem.sparse == nullptr) {
    if (!problem.is_gated()) return true;
    // The search in floats handles gates, so the plain form must have a much faster tier.
    if (problem.row_minima.cols == nullptr) return false;
    return get_contested_fraction(problem) <= kMaxContestedIfTied || suits_monge_order(problem);
  }
  const auto is_unmatched = [&](Index col) { return col >= problem.col_count; };
  // Each dummy row has an edge to every column.
  const double dummy_row_ns = estimate_list_scan_ns(problem.col_count, 1);
  return suits_auction(problem) &&
         std::none_of(state.col_of_row, state.col_of_row + state.row_count, is_unmatched) &&
         (problem.col_count - problem.row_count) * dummy_row_ns <=
             kMaxDummyRowPasses * estimate_sparse_pass_ns(problem);
}

bool suits_auction(const Problem& problem) { return problem.row_count >= kMinRowsForAuction; }

WorkLimit get_list_limit(const Problem& problem) {
  return {.max_ns = kSparseListsPasses * estimate_sparse_pass_ns(problem)};
}

double get_max_auction_ns(const Problem& problem) {
  return kSparseAuctionPasses * estimate_sparse_pass_ns(problem);
}

AuctionSchedule get_auction_schedule() { return kAuctionSchedule; }

std::size_t get_problems_per_task(double problem_count, double entry_count) {
  const double problems_per_task = kEntriesPerTask * problem_count / (entry_count + 1);
  return static_cast<std::size_t>(std::clamp(problems_per_task, 1.0, kMaxProblemsPerTask));
}

}  // namespace verikern::fast::assignment::policy
