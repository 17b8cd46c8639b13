// R. Prim, Shortest connection networks and some generalizations, Bell System Technical Journal
// 36(6), 1957.
#pragma once

#include "cluster/hdbscan/dendrogram.hpp"

namespace verikern::fast::cluster::hdbscan {

/// An entry for each vertex, padded to whole vectors. A vertex that is in the tree, excluded or
/// padding has an infinite core distance.
struct PrimState {
  explicit PrimState(std::size_t vertex_count)
      : count(vertex_count),
        core_distances(simd::pad_count(vertex_count), kInfinity),
        min_weights(simd::pad_count(vertex_count), kInfinity) {}

  std::size_t count;
  Buffer<double> core_distances;
  /// The weight of the lightest edge from the tree.
  Buffer<double> min_weights;
};

/// Returns the distances from `vertex` to all vertices, aligned and padded. None is NaN. An entry
/// may be any value at all where the mutual reachability could not lower min_weights, provided
/// that this value could not either.
using DistanceRowSource = FunctionRef<const double*(std::size_t vertex, double core_distance)>;

/// Links all vertices, or if `included_count` is less, those that have a finite core distance,
/// which must then be connected. It starts from the one of least rank, and breaks every tie by
/// least rank. `ranks` is a permutation of the padded vertex numbers, and the result's `rows` are
/// ranks. See Lemma (prim-order).
Dendrogram link_by_prim(Call& call, PrimState& state, std::size_t included_count,
                        const double* ranks, DistanceRowSource get_distances,
                        ProgressRange progress);

}  // namespace verikern::fast::cluster::hdbscan
