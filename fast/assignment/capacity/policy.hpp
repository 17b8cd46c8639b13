// Tuning thresholds. No answer depends on them, other than the choice among valid duals and among
// equal optima.
#pragma once

#include <algorithm>
#include <cmath>

#include "assignment/assignment.hpp"

namespace verikern::fast::assignment::capacity::policy {

/// A sample has one of every this many rows.
constexpr Index kSampleStride = 4;
/// The number of moves that a new arc keeps.
constexpr Index kFirstKeptCount = 4;
/// The number of edges that the first expansion of a long row activates.
constexpr Index kFirstExpansionSize = 8;
/// Each further expansion in the same node activates this many times more.
constexpr Index kExpansionGrowthFactor = 2;

/// Activating an edge costs little more than selecting one, but every search then relaxes its arc.
inline bool should_activate_all(Index edge_count, Index expansion_size) {
  return edge_count <= 128 || edge_count / 2 <= expansion_size;
}

/// After a sample, about sqrt(row_count) rows leave a node.
inline Index get_next_kept_count(Index kept_count, std::size_t row_count) {
  const auto count = static_cast<double>(row_count);
  return static_cast<Index>(std::clamp(4.0 * kept_count, std::sqrt(count), count + 1));
}

/// Fewer rows are solved without a sample.
constexpr std::size_t kMinSampledRows = 64;

/// A sample's prices send paths through the hub, which has an arc to every column.
inline bool should_sample(double col_count, double entry_count) {
  return col_count * col_count <= 4 * entry_count;
}

/// With few rows for each column, a sample costs as much as the rest of the search.
inline bool is_sample_expensive(double row_count, double col_count) {
  return row_count < 32 * col_count;
}

/// About the number of rows by which the columns exceed their capacities under a sample's prices.
inline double estimate_excess_after_sample(double row_count, double col_count) {
  return 0.6 * std::sqrt(row_count * col_count);
}

}  // namespace verikern::fast::assignment::capacity::policy
