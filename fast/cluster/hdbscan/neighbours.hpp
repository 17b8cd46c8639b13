#pragma once

#include "cluster/hdbscan/kd_tree.hpp"
#include "cluster/hdbscan/wide/leaf_table.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The result of a nearest-neighbour search from each position of a k-d tree.
struct Neighbours {
  static constexpr std::size_t kListCapacity = 8;

  /// The exact distance to the min_samples-th nearest point, rounded once.
  Buffer<double> core_distances;
  /// kListCapacity slots for each position. The first list_sizes[position] are keys of near points.
  Buffer<double> lists;
  Buffer<std::uint8_t> list_sizes;
  /// A lower bound on the estimate to each point outside the list. It is infinite for a surplus
  /// duplicate, from which nothing is searched.
  Buffer<double> unlisted_bounds;
  /// Null unless the search compared whole leaves.
  std::unique_ptr<LeafTable> leaf_table;

  double* get_list(std::size_t position) const { return lists.data() + position * kListCapacity; }
};

/// Points outside a tree, in its units.
struct ExternalQueries {
  /// Row-major.
  const double* coordinates;
  /// For each query, EstimateModel::absolute_error, and the position of any nearby point.
  const double* absolute_errors;
  const Index* home_positions;
  /// Receives every key below the top of the band of `kth_estimate`, the k-th smallest estimate,
  /// and maybe others. It may overwrite them, and may be called again for the same query.
  FunctionRef<void(Index query, std::span<double> keys, double kth_estimate)> visit_keys;
};

/// Searches for the k nearest points from the queries in [begin, end).
void search_external_queries(Call& call, const KdTree& tree, std::size_t k,
                             const ExternalQueries& queries, std::size_t begin, std::size_t end);

/// Returns the distance from `query` to its k-th nearest point. `keys` has every key below the top
/// of the band of `kth_estimate`, the k-th smallest estimate, and is overwritten.
double compute_core_distance(Call& call, const KdTree& tree, Index query, std::span<double> keys,
                             std::size_t k, double kth_estimate);

/// `used_bytes` is the other memory of the call.
Neighbours find_neighbours(Call& call, const KdTree& tree, std::size_t min_samples,
                           double used_bytes, ProgressRange progress);

}  // namespace verikern::fast::cluster::hdbscan
