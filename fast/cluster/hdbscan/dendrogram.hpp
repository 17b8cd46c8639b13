#pragma once

#include <algorithm>
#include <compare>
#include <span>

#include "cluster/hdbscan/common.hpp"

namespace verikern::fast::cluster::hdbscan {

/// Every finite nonzero level of a Dendrogram is in this range, so lambdas and their sums cannot
/// overflow or underflow.
constexpr double kMinLevel = 0x1p-910, kMaxLevel = 0x1p910;

/// The single-linkage hierarchy of mutual reachability, as an order of its leaves. Cutting that
/// sequence at every level of at least w leaves the components of the edges lighter than w.
struct Dendrogram {
  explicit Dendrogram(std::size_t row_count) : rows(row_count), levels(row_count, 0) {}

  Buffer<Index> rows;
  /// levels[p] is the weight at which positions p - 1 and p merge. It is infinite if they are not
  /// connected. levels[0] is unused.
  Buffer<double> levels;
  /// The levels are the true weights times 2^exponent.
  int exponent = 0;
  /// By row, in the units of the levels. Selection does not need them.
  Buffer<double> core_distances;
};

struct Edge {
  Index from, to;
  double weight;
};

/// The choice among edges of equal weight. An arbitrary one may vary from run to run. The canonical
/// one is the least TieKey, which makes the minimum spanning tree unique.
enum class EdgeTies { arbitrary, canonical };

struct TieKey {
  double distance = kInfinity;
  Index low_row = 0, high_row = 0;

  static TieKey make(double distance, Index a, Index b) {
    return {distance, std::min(a, b), std::max(a, b)};
  }
  auto operator<=>(const TieKey&) const = default;
};

/// Returns the hierarchy of a spanning tree. Its `rows` are the tree's vertex numbers.
Dendrogram build_dendrogram(Call& call, std::span<const Edge> spanning_tree);

}  // namespace verikern::fast::cluster::hdbscan
