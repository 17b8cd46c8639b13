// Which tiers run, and for how long. No answer depends on this file or on policy.cpp, other than
// the choice among valid duals and, where ties are unspecified, among equal optima.
#pragma once

#include <optional>

#include "assignment/search.hpp"

namespace verikern::fast::assignment {

/// Limits the rows that a lane search scans to base + per_row * (the rows matched so far).
struct ScanLimit {
  double base = kInfinity, per_row = 0;

  bool allows(std::int64_t scan_count, Index matched_rows) const {
    return static_cast<double>(scan_count) <= base + per_row * matched_rows;
  }
};

/// Limits the estimated cost of a list search to base_ns + per_step_ns * steps, and to max_ns.
struct WorkLimit {
  double base_ns = kInfinity, per_step_ns = 0, max_ns = kInfinity;

  bool allows(double cost_ns, std::int64_t step_count) const {
    return cost_ns <= std::min(base_ns + per_step_ns * static_cast<double>(step_count), max_ns);
  }
};

/// The search in floats. A gap is the typical difference between a row's two least costs.
struct Float32Schedule {
  /// Whether to try reducing the columns before the rows.
  bool compares_reductions;
  /// A bid for an unmatched column lowers its price by this fraction of the row's gap. Below 1, the
  /// row has no second tight edge, which keeps the tight graph small; at 1, ties stay ties.
  float first_bid_fraction;
  /// Epsilon scaling starts if the remaining paths would take more steps than this.
  double max_steps_without_scaling;

  /// Keeps a row with one cheap column from giving it a price as large as a sentinel.
  float max_increment_in_gaps = 16;
  float first_bids_per_row = 1, last_bids_per_row = 3;

  float first_epsilon_in_gaps = 1, epsilon_growth = 4, epsilon_divisor = 5;
  int max_growth_phases = 10, max_phases = 16;
  float min_forced_bids_per_row = 1;

  /// The candidate's tolerance, in multiples of the largest cost or price, of the keys' error,
  /// and of the last epsilon.
  double relative_tolerance = 0x1p-18, key_tolerance = 4, epsilon_tolerance = 8;
  /// Above this, the prices are rounded to the unit.
  double min_unit_in_tolerances = 16;
};

struct ScalingSchedule {
  /// Multiplies max_steps_without_scaling.
  double min_step_factor;
  float growth_bids_per_row, phase_bids_per_row;
  /// The fractions of unmatched rows at which epsilon stops growing, and at which a phase ends.
  float growth_target_fraction, target_fraction;
};

/// The epsilon scaling of the auction on a sparse problem.
struct AuctionSchedule {
  /// The first epsilon, as a fraction of a row's typical cost range.
  double initial_epsilon_fraction;
  double epsilon_divisor;
  int max_phases;
  /// A bid raises the price by this fraction of the gap to the row's second-best column.
  double bid_fraction;
  /// A phase ends when at most one row in this many is unmatched.
  Index rows_per_unmatched_row;
  /// The auction ends when at most this fraction of the rows violates complementary slackness.
  double max_violating_fraction;
};

namespace policy {

/// Returns the limit of an exact search that runs before any candidate, if most paths are short.
std::optional<ScanLimit> plan_short_paths(const Problem& problem, bool use_scipy_ties);
bool suits_monge_order(const Problem& problem);
bool suits_float32(const Call& call, const Problem& problem, bool use_scipy_ties);
Float32Schedule get_float32_schedule(const Problem& problem);

/// Limits that keep a candidate's certification within the memory budget.
bool fits_budget(const Call& call, const Arena& scratch, std::size_t count,
                 std::size_t element_size);
Index get_max_tight_edges(const Call& call, const Arena& scratch, const Problem& problem);
double get_max_refined_entries(const Call& call, const Arena& scratch, Index row_count,
                               Index col_count);

/// Whether a search in one double would overflow at once.
bool needs_two_doubles(const Problem& problem);
ScanLimit get_scan_limit(const Problem& problem);
/// `state` is that of a lane search which has exceeded its scan limit.
std::optional<WorkLimit> plan_short_lists(Arena& scratch, const Problem& problem,
                                          const SearchState& state);

/// `state` is that of the exact search so far.
bool suits_plain_form(const Problem& problem, const SearchState& state);
/// These four are for a sparse problem. The list limit is that of the search before the auction.
bool suits_auction(const Problem& problem);
WorkLimit get_list_limit(const Problem& problem);
double get_max_auction_ns(const Problem& problem);
AuctionSchedule get_auction_schedule();

std::size_t get_problems_per_task(double problem_count, double entry_count);

// The inner loops need the rest at compile time.

/// The last rows of a phase take most of its bids, so phases first end early. That fails where
/// prices must travel along a long chain of rows.
constexpr ScalingSchedule kScalingSchedules[] = {{1, 2, 6, 0.2F, 0.05F},
                                                 {5, 8, 40, 0.002F, 0.002F}};

/// The search for tight edges starts again, with more memory, whenever it exceeds its limit.
constexpr int kTightEdgeLimitGrowth = 16;
constexpr std::int64_t get_initial_tight_edge_limit(std::int64_t row_count) {
  return row_count * (4 + std::min<std::int64_t>(row_count / 32, 28));
}
constexpr int kMaxCertificationAttempts = 3;
constexpr double kToleranceGrowth = 32;
/// Each level resolves about 17 of the 2,098 binades of a double.
constexpr int kMaxRefinementDepth = 150;
/// Bellman-Ford stops after this many edges.
constexpr double get_max_repair_edges(std::size_t edge_count) {
  return 2000 + 50 * static_cast<double>(edge_count);
}

/// Up to this many tied columns, the tie rule uses a scalar loop.
constexpr int kMaxTiesForScalarLoop = 12;
/// Skipping blocks that lack the minimum costs a mispredicted branch, so short rows do not.
constexpr std::size_t kMaxBlocksWithoutSkipping = 3;
/// A list that is longer than this doubles its range when it is extended.
constexpr Index kMaxShortListSize = 64;

constexpr double kEdgeScanNs = 2;
constexpr double estimate_list_scan_ns(Index edge_count, std::size_t limb_count) {
  return (20 + kEdgeScanNs * edge_count) * static_cast<double>(limb_count + 1) / 2;
}
constexpr double estimate_list_build_ns(Index col_count) { return 150 + 0.25 * col_count; }
constexpr double estimate_bid_ns(Index edge_count) { return 10 + edge_count; }

}  // namespace policy
}  // namespace verikern::fast::assignment
