// From the condensed tree to a flat clustering.
#pragma once

#include "arith/exact_accumulator.hpp"
#include "cluster/hdbscan/condensed_tree.hpp"

namespace verikern::fast::cluster::hdbscan {

struct Selection {
  /// For each label, the index of its cluster in the tree.
  std::vector<Index> clusters;
  /// For each row; -1 for noise.
  Buffer<std::int64_t> labels;
  /// A selected root labels only the rows that remain in the tree down to this level.
  double root_level = 0;
};

/// `level_exponent` is Dendrogram::exponent.
Selection select_clusters(Call& call, const CondensedTree& tree, int level_exponent,
                          const Parameters& parameters);

/// Adds `sign` times a cluster's stability to `sum`: the total, over its rows, of the lambda at
/// which each leaves minus the lambda of its birth. Each lambda is first limited to `max_lambda`,
/// and must then be finite.
void add_stability(Call& call, arith::ExactAccumulator& sum, const CondensedTree& tree,
                   Index cluster_index, double sign, double max_lambda = kInfinity);

}  // namespace verikern::fast::cluster::hdbscan
