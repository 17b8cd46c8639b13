// Estimates from a packet of queries, for any metric of points. Searches inline their own sums of
// squares, and call these kernels for the other metrics.
#pragma once

#include "cluster/hdbscan/common.hpp"
#include "cluster/hdbscan/metric.hpp"

namespace verikern::fast::cluster::hdbscan {

/// Coordinate j of the query in lane i is coordinates[j * stride + i], for two aligned vectors of
/// lanes.
struct PacketView {
  const double* coordinates;
  std::size_t stride, dimension;
};

/// Each writes two aligned vectors of estimates for each target.
struct EstimateKernels {
  /// The targets are KdTree::kBlockSize consecutive row-major points.
  void (*estimate_block)(const PacketView& packet, double p, const double* block,
                         double* estimates);
  /// The target is the nearest point of a box, which has a minimum and a maximum for each axis.
  void (*estimate_box)(const PacketView& packet, double p, const double* box, double* estimates);
  /// Returns one estimate, with the lanes along the axes.
  double (*estimate_pair)(const double* a, const double* b, std::size_t dimension, double p);
  /// The number of lanes in two vectors.
  std::size_t packet_size;
};

EstimateKernels get_estimate_kernels(Call& call, const Metric& metric);

}  // namespace verikern::fast::cluster::hdbscan
