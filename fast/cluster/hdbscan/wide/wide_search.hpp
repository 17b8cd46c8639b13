// The searches of neighbours.hpp and forest.hpp, by pairs of leaves.
#pragma once

#include "cluster/hdbscan/forest.hpp"
#include "cluster/hdbscan/wide/leaf_table.hpp"

namespace verikern::fast::cluster::hdbscan {

/// Fills `neighbours` for the positions in the leaves, and sets every bound of `table`. Returns
/// false, with `neighbours` unchanged, if too many distances are too close for single precision.
bool search_wide_neighbours(Call& call, const KdTree& tree, const LeafTable& table,
                            std::size_t min_samples, Neighbours& neighbours,
                            ProgressRange progress);

/// As search_unlisted_edges, from all positions.
void search_wide_edges(Call& call, Forest& forest, const LeafTable& table, ProgressRange progress);

}  // namespace verikern::fast::cluster::hdbscan
