#pragma once

#include <vector>

#include "cluster/hdbscan/dendrogram.hpp"
#include "cluster/hdbscan/forest.hpp"

namespace verikern::fast::cluster::hdbscan {

/// For each component with a finite best weight, which must be that of its lightest outgoing edges,
/// returns the one of those with the least TieKey.
std::vector<Edge> select_canonical_edges(Call& call, const Forest& forest);

}  // namespace verikern::fast::cluster::hdbscan
