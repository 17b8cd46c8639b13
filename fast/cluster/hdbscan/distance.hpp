// Exact distances, rounded once. All coordinates are in the range of a Points.
#pragma once

#include "cluster/hdbscan/kd_tree.hpp"
#include "cluster/hdbscan/norms.hpp"
#include "cluster/hdbscan/prim.hpp"

namespace verikern::fast::cluster::hdbscan {

/// In the metric of `tree`, between points in the form of KdTree::get_exact_point.
double compute_distance(Call& call, const KdTree& tree, const double* a, const double* b,
                        DistanceUse use = DistanceUse::value);

/// Replaces each key by the distance from the exact point `source` to the key's position.
void convert_keys_to_distances(Call& call, const KdTree& tree, const double* source,
                               std::span<double> keys);

/// Writes the Euclidean distance from point `source` to each point j below `count` in distances[j],
/// which is aligned and padded.
void compute_distance_row(Call& call, const Points& points, std::size_t source, std::size_t count,
                          double* distances);

/// As compute_distance_row to all points, but distances[j] may be infinite wherever the mutual
/// reachability would not lower state.min_weights[j].
void compute_improving_distances(Call& call, const Points& points, const EstimateModel& model,
                                 std::size_t source, double core_distance, const PrimState& state,
                                 double* distances);

}  // namespace verikern::fast::cluster::hdbscan
