#pragma once

#include <vector>

#include "reference/cluster/hdbscan/graph.hpp"

namespace verikern::reference {

/// The rounded reciprocal, which maps 0 and get_infinity() to each other.
Rational to_lambda(const Rational& level);

/// A level is a value of mutual reachability.
struct ClusterTree {
  static constexpr std::size_t kRoot = 0;

  struct Cluster {
    std::size_t parent;
    /// At birth, ascending.
    std::vector<std::size_t> rows;
    Rational birth_level, death_level;
    std::vector<std::size_t> children;
  };
  /// In the order of their public numbers.
  std::vector<Cluster> clusters;
  /// For each row, the deepest cluster that contains it, and the level at which it leaves that one.
  std::vector<std::size_t> last_clusters;
  std::vector<Rational> exit_levels;
};

/// Removes the edges of a minimum spanning tree from the heaviest down: one at a time with
/// `uses_prim_ties`, and otherwise all of equal weight at once.
ClusterTree build_cluster_tree(const ReachabilityGraph& graph, std::size_t min_cluster_size,
                               bool uses_prim_ties);

}  // namespace verikern::reference
