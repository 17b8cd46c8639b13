#pragma once

#include <cstddef>
#include <cstdint>

#include "cluster/hdbscan/metric.hpp"
#include "verikern/types.hpp"

namespace verikern::fast::cluster::hdbscan {

constexpr std::size_t kMaxRows = std::size_t{1} << 30;
/// Lemma (distance-enclosure) needs this limit.
constexpr std::size_t kMaxColumns = std::size_t{1} << 24;

/// verikern_hdbscan_options, validated and with the defaults filled in.
struct Parameters {
  std::size_t min_cluster_size = 5;
  std::size_t min_samples = 5;
  std::size_t max_cluster_size = SIZE_MAX;
  double epsilon = 0;
  Metric metric;
  bool selects_leaves = false;
  bool allow_single_cluster = false;
  /// VERIKERN_TIES_PRIM, which reproduces scikit-learn.
  bool uses_prim_ties = false;
  double alpha = 1;
  /// For an edge list.
  std::size_t graph_row_count = 0;
  double max_distance = 0;
  bool with_spanning_tree = false;
  /// Memory that the caller of a stage holds, or will need for its results.
  double reserved_bytes = 0;
};

Parameters validate_options(const verikern_hdbscan_options& options);

/// Returns the number of rows that `x` describes.
std::size_t validate_shape(MatrixView<double> x, const Parameters& parameters);

}  // namespace verikern::fast::cluster::hdbscan
