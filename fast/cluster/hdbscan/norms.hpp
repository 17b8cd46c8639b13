// The Manhattan, Chebyshev and Minkowski distances. All coordinates are in the range of a Points.
#pragma once

#include "cluster/hdbscan/common.hpp"
#include "cluster/hdbscan/metric.hpp"

namespace verikern::fast::cluster::hdbscan {

/// A fractional Minkowski distance is not always rounded correctly, and so is not monotonic in the
/// exact one. `lower_bound` gives at most the result of any pair that is at least as far apart.
enum class DistanceUse { value, lower_bound };

/// The exact distance, rounded once.
double compute_norm_distance(Call& call, const Metric& metric, const double* a, const double* b,
                             std::size_t dimension, DistanceUse use);

}  // namespace verikern::fast::cluster::hdbscan
