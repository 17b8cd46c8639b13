#pragma once

#include "cluster/hdbscan/dendrogram.hpp"
#include "cluster/hdbscan/neighbours.hpp"

namespace verikern::fast::cluster::hdbscan {

/// Returns a minimum spanning tree of mutual reachability, on the positions of `tree`. The
/// components at each weight do not depend on `ties`. Of `neighbours`, only the core distances
/// remain valid.
Buffer<Edge> find_spanning_tree(Call& call, const KdTree& tree, Neighbours& neighbours,
                                double alpha, EdgeTies ties, ProgressRange progress);

}  // namespace verikern::fast::cluster::hdbscan
