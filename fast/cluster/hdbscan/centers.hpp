// The results of verikern_cluster_centroids and verikern_cluster_medoids.
#pragma once

#include "cluster/hdbscan/common.hpp"
#include "cluster/hdbscan/metric.hpp"

namespace verikern::fast::cluster::hdbscan {

Buffer<double> compute_centroids(Call& call, MatrixView<double> x, VectorView<std::int64_t> labels,
                                 VectorView<double> weights, std::size_t cluster_count);

Buffer<std::int64_t> find_medoids(Call& call, MatrixView<double> x, VectorView<std::int64_t> labels,
                                  VectorView<double> weights, std::size_t cluster_count,
                                  const Metric& metric);

}  // namespace verikern::fast::cluster::hdbscan
