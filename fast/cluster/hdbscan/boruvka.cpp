// Boruvka's algorithm with a k-d tree: W. March, P. Ram and A. Gray, Fast Euclidean minimum
// spanning tree: algorithm, analysis, and applications, KDD 2010; for mutual reachability,
// L. McInnes and J. Healy, Accelerated hierarchical density based clustering, ICDMW 2017.
// Lemma (boruvka-round) covers ties and the skipped component.
#include "cluster/hdbscan/boruvka.hpp"

#include <algorithm>
#include <memory>

#include "cluster/approx/largest_component.hpp"
#include "cluster/hdbscan/forest.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/tie_search.hpp"
#include "cluster/hdbscan/wide/wide_search.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
// The number of rounds is unknown, so each takes this fraction of the remaining progress.
constexpr double kProgressPerRound = 0.25;

// A component is identified by its first position. The union-find is lock-free: whichever write
// lands last, a parent is an earlier position of the same component.
class SpanningTreeBuilder {
 public:
  SpanningTreeBuilder(Call& call, const KdTree& tree, Neighbours& neighbours, double alpha)
      : call_(call),
        tree_(tree),
        forest_{.tree = tree,
                .neighbours = neighbours,
                .components = Buffer<Index>(tree.count),
                .outgoing_edges = Buffer<Forest::OutgoingEdge>(tree.count),
                .node_components = Buffer<Index>(tree.nodes.size()),
                .node_min_core_distances = Buffer<double>(tree.nodes.size()),
                .best_weights = Buffer<std::atomic<double>>(tree.count),
                .is_concurrent = call.threads() > 1,
                .alpha = alpha,
                .weight_model = tree.model,
                .core_estimates = Buffer<double>(tree.count)},
        parents_(tree.count),
        edges_(tree.count - 1) {
    VERIKERN_ASSERT(alpha == 1 || !tree.model.is_exact());
    forest_.weight_model.distance_factor *= alpha;
    for_each_position([&](Index position) {
      forest_.components[position] = position;
      forest_.core_estimates[position] =
          forest_.weight_model.get_lower_threshold(neighbours.core_distances[position]);
      forest_.outgoing_edges[position] = {kInfinity, 0};
      std::construct_at(&forest_.best_weights[position], kInfinity);
      std::construct_at(&parents_[position], position);
    });
    reduce_over_nodes(
        forest_.node_min_core_distances,
        [&](Index position) { return neighbours.core_distances[position]; },
        [](double a, double b) { return std::min(a, b); });
  }

  Buffer<Edge> build(EdgeTies ties, ProgressRange progress) && {
    for (const KdTree::DuplicateRange& range : tree_.duplicate_ranges) {
      for_each_polled_index(call_, range.end - range.begin - 1, [&](std::size_t offset) {
        add_edge({range.begin, static_cast<Index>(range.begin + 1 + offset), 0});
      });
    }
    while (update_components()) {
      reuse_outgoing_edges();
      // Any one component may skip a round. A best weight of 0 stops its searches.
      const Index candidate = approx::estimate_largest_component(forest_.components).position;
      std::atomic<double>& skipped_weight =
          forest_.best_weights[forest_.components[candidate < tree_.count ? candidate : 0]];
      skipped_weight.store(0, kRelaxed);
      run_search(search_listed_edges, {});
      const ProgressRange round_progress = progress.get_subrange(0, kProgressPerRound);
      if (const LeafTable* table = forest_.neighbours.leaf_table.get()) {
        search_wide_edges(call_, forest_, *table, round_progress);
      } else {
        run_search(search_unlisted_edges, round_progress);
      }
      skipped_weight.store(kInfinity, kRelaxed);
      if (ties == EdgeTies::canonical) {
        add_canonical_edges();
      } else {
        for_each_position([&](Index position) { add_edge_if_best(position); });
      }
      progress = progress.get_subrange(kProgressPerRound, 1);
    }
    return std::move(edges_);
  }

 private:
  template <class Visit>
  void for_each_position(Visit visit) const {
    for_each_chunk(call_, tree_.count, [&](std::size_t begin, std::size_t end) {
      for (auto position = static_cast<Index>(begin); position < end; ++position) visit(position);
    });
  }

  void run_search(void (*search)(Call&, Forest&, std::size_t, std::size_t),
                  ProgressRange progress) {
    for_each_search_chunk(
        call_, tree_.count, tree_.dimension, progress,
        [&](std::size_t begin, std::size_t end) { search(call_, forest_, begin, end); });
  }

  // Sets results[node] to the reduction of get_value(position) over the node's positions.
  template <class T, class GetValue, class Combine>
  void reduce_over_nodes(Buffer<T>& results, GetValue get_value, Combine combine) const {
    for_each_chunk(call_, tree_.nodes.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        const KdTree::Node& node = tree_.nodes[index];
        if (!node.is_leaf()) continue;
        T result = get_value(node.begin);
        for (Index position = node.begin + 1; position < node.end; ++position) {
          result = combine(result, get_value(position));
        }
        results[index] = result;
      }
    });
    for (std::size_t index = tree_.nodes.size(); index-- > 0;) {
      const KdTree::Node& node = tree_.nodes[index];
      if (node.is_leaf()) continue;
      results[index] = combine(results[node.left_child], results[node.left_child + 1]);
    }
  }

  // Returns whether there are still several components.
  bool update_components() {
    Buffer<Index>& components = forest_.components;
    for_each_position(
        [&](Index position) { components[position] = find_root(components[position]); });
    reduce_over_nodes(
        forest_.node_components, [&](Index position) { return components[position]; },
        [](Index a, Index b) { return a == b ? a : Forest::kMixedComponents; });
    return forest_.node_components[0] == Forest::kMixedComponents;
  }

  // Edges from earlier rounds that still leave their component give it an initial best weight.
  void reuse_outgoing_edges() {
    for_each_position([&](Index position) {
      Forest::OutgoingEdge& edge = forest_.outgoing_edges[position];
      if (edge.weight == kInfinity) return;
      const bool is_internal = forest_.components[edge.target] == forest_.components[position];
      edge.weight = is_internal ? kInfinity : edge.weight;
      forest_.lower_best_weight(position, edge.weight);
    });
  }

  // Of a component's lightest edges, only the one that resets its best weight is added.
  void add_edge_if_best(Index position) {
    const auto [weight, target] = forest_.outgoing_edges[position];
    if (weight == kInfinity) return;
    std::atomic<double>& best_weight = forest_.best_weights[forest_.components[position]];
    if (weight == best_weight.load(kRelaxed) &&
        forest_.compare_and_swap(best_weight, weight, kInfinity)) {
      add_edge({position, target, weight});
    }
  }

  void add_canonical_edges() {
    const std::vector<Edge> edges = select_canonical_edges(call_, forest_);
    for_each_polled_index(call_, edges.size(), [&](std::size_t i) {
      forest_.best_weights[forest_.components[edges[i].from]].store(kInfinity, kRelaxed);
      add_edge(edges[i]);
    });
  }

  // Ignores an edge that closes a cycle. Each position but the first stops being a root exactly
  // once, which gives the edge its slot.
  void add_edge(Edge edge) {
    for (Index a = forest_.components[edge.from], b = forest_.components[edge.to];;) {
      a = find_root(a);
      b = find_root(b);
      if (a == b) return;
      const Index child = std::max(a, b);
      if (!forest_.compare_and_swap(parents_[child], child, std::min(a, b))) continue;
      edges_[child - 1] = edge;
      return;
    }
  }

  // With path splitting.
  Index find_root(Index position) {
    for (Index parent = parents_[position].load(kRelaxed);;) {
      const Index grandparent = parents_[parent].load(kRelaxed);
      if (grandparent == parent) return parent;
      parents_[position].store(grandparent, kRelaxed);
      position = std::exchange(parent, grandparent);
    }
  }

  Call& call_;
  const KdTree& tree_;
  Forest forest_;
  Buffer<std::atomic<Index>> parents_;
  Buffer<Edge> edges_;
};

}  // namespace

Buffer<Edge> find_spanning_tree(Call& call, const KdTree& tree, Neighbours& neighbours,
                                double alpha, EdgeTies ties, ProgressRange progress) {
  return SpanningTreeBuilder(call, tree, neighbours, alpha).build(ties, progress);
}

}  // namespace verikern::fast::cluster::hdbscan
