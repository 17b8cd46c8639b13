// Tuning thresholds. No answer depends on them, other than the choice among valid certificates and
// among equal optima.
#pragma once

#include <cstddef>

namespace verikern::fast::assignment::bottleneck::policy {

/// The first pass over dense costs aims at this many edges a row. A random graph has a perfect
/// matching from about ln(rows) edges a row.
constexpr std::size_t kFirstEdgesPerRow = 16;
/// Each later pass aims at this many times more.
constexpr std::size_t kEdgeGrowthFactor = 4;

/// Whether the least total is found on a dense copy of the admitted costs, or else a sparse one.
inline bool should_copy_densely(double edge_count, double entry_count) {
  return 8 * edge_count > entry_count;
}

}  // namespace verikern::fast::assignment::bottleneck::policy
