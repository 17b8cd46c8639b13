// Single linkage from a minimum spanning tree: J. Gower and G. Ross, Minimum spanning trees and
// single linkage cluster analysis, Applied Statistics, 1969.
#include "cluster/hdbscan/dendrogram.hpp"

#include <algorithm>
#include <array>

#include "cluster/approx/weight_quantile.hpp"
#include "cluster/hdbscan/policy.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// Writes the edges with low <= weight < high at their final indices in `sorted`.
void sort_weight_range(Call& call, std::span<const Edge> edges, double low, double high,
                       Edge* sorted) {
  const Buffer<double> weights(edges.size());
  const Buffer<Index> edge_indices(edges.size());
  std::size_t lighter_count = 0, count = 0;
  for_each_polled_index(call, edges.size(), [&](std::size_t index) {
    const double weight = weights[count] = edges[index].weight;
    edge_indices[count] = static_cast<Index>(index);
    const std::size_t is_lighter = weight < low ? 1 : 0;
    lighter_count += is_lighter;
    count += (weight < high ? 1 : 0) - is_lighter;
  });
  const Buffer<Index> order(count);
  sort_indices(call, {weights.data(), count}, order.data());
  for_each_polled_index(call, count, [&](std::size_t rank) {
    sorted[lighter_count + rank] = edges[edge_indices[order[rank]]];
  });
}

// Each thread sorts one range of weights. Any ascending boundaries give a sorted result.
Buffer<Edge> sort_edges(Call& call, std::span<const Edge> edges) {
  const std::size_t range_count =
      edges.size() > policy::kChunkSize ? std::min(call.threads(), policy::kMaxSortThreads) : 1;
  std::array<double, policy::kMaxSortThreads + 1> boundaries{};
  boundaries[range_count] = kInfinity;
  for (std::size_t range = 1; range < range_count; ++range) {
    call.record_tier("cluster.parallel_sort");
    const double candidate = approx::estimate_weight_quantile(edges, range, range_count).weight;
    boundaries[range] = candidate > boundaries[range - 1] ? candidate : boundaries[range - 1];
  }
  Buffer<Edge> sorted(edges.size());
  call.parallel_for(range_count, [&](std::size_t range, std::size_t /*worker*/) {
    sort_weight_range(call, edges, boundaries[range], boundaries[range + 1], sorted.data());
  });
  return sorted;
}

// Union-find with one word a vertex: its parent, or minus the size of the set for a root.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t vertex_count) : words_(vertex_count, -1) {}

  Index find_root(Index vertex) const {
    while (words_[vertex] >= 0) vertex = static_cast<Index>(words_[vertex]);
    return vertex;
  }
  Index get_size(Index root) const { return static_cast<Index>(-words_[root]); }
  void attach_root(Index child, Index parent) {
    words_[parent] += std::exchange(words_[child], static_cast<std::int32_t>(parent));
  }

 private:
  Buffer<std::int32_t> words_;
};

}  // namespace

// Merges in ascending order of weight, and appends the smaller set to the larger one.
Dendrogram build_dendrogram(Call& call, std::span<const Edge> spanning_tree) {
  const Buffer<Edge> merges = sort_edges(call, spanning_tree);
  const std::size_t vertex_count = spanning_tree.size() + 1;
  DisjointSets sets(vertex_count);
  // The first pass stores each vertex's position relative to its parent, and the second adds the
  // parent's position.
  const auto positions = allocate_zeros<Index>(call, vertex_count);
  for_each_polled_index(call, merges.size(), [&](std::size_t index) {
    Edge& merge = merges[index];
    const Index a = sets.find_root(merge.from), b = sets.find_root(merge.to);
    VERIKERN_ASSERT(a != b);
    const Index parent = sets.get_size(a) < sets.get_size(b) ? b : a;
    const Index child = a ^ b ^ parent;
    positions[child] = sets.get_size(parent);
    sets.attach_root(child, parent);
    merge.from = child;
    merge.to = parent;
  });
  Dendrogram dendrogram(vertex_count);
  dendrogram.rows[0] = sets.find_root(0);
  for_each_polled_index(call, merges.size(), [&](std::size_t index_from_end) {
    const auto [child, parent, weight] = merges[merges.size() - 1 - index_from_end];
    const Index position = positions[child] += positions[parent];
    dendrogram.rows[position] = child;
    dendrogram.levels[position] = weight;
  });
  return dendrogram;
}

}  // namespace verikern::fast::cluster::hdbscan
