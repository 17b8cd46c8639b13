// One round of Boruvka's algorithm: the search for the lightest edge out of each component.
#pragma once

#include <atomic>

#include "cluster/hdbscan/neighbours.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The weight of an edge is its mutual reachability. Its weight estimate is the maximum of its
/// distance estimate and the lower threshold of its target's core distance. A weight estimate of at
/// least the upper threshold of w implies a weight of at least w: Lemma (boruvka-pruning).
struct Forest {
  static constexpr Index kMixedComponents = UINT32_MAX;

  struct OutgoingEdge {
    /// Exact; infinite if there is no edge.
    double weight;
    Index target;
  };

  const KdTree& tree;
  /// Each round removes a component's own points from its lists, and raises unlisted_bounds, which
  /// then bound the weight estimates to the unlisted points of other components.
  Neighbours& neighbours;
  /// For each position, its component, and the lightest edge found from it to another component.
  Buffer<Index> components;
  Buffer<OutgoingEdge> outgoing_edges;
  /// For each node, the component of all its points or kMixedComponents, and their least core
  /// distance.
  Buffer<Index> node_components;
  Buffer<double> node_min_core_distances;
  /// For each component, the weight of its lightest outgoing edge so far.
  Buffer<std::atomic<double>> best_weights;
  /// False if only one thread runs, which then needs no locked instructions.
  bool is_concurrent;
  /// What a distance is divided by in a weight.
  double alpha;
  /// The tree's model, with thresholds that take a weight in place of a distance.
  EstimateModel weight_model;
  /// For each position, the lower threshold of its core distance.
  Buffer<double> core_estimates;

  /// The weight model of the estimates from `position`.
  EstimateModel get_model(std::size_t position) const {
    EstimateModel model = weight_model;
    if (!tree.absolute_errors.empty()) model.absolute_error = tree.absolute_errors[position];
    return model;
  }

  /// Stores `desired` unless another thread has changed `word` since `expected` was read from it.
  template <class T>
  bool compare_and_swap(std::atomic<T>& word, T expected, T desired) const {
    if (is_concurrent) {
      return word.compare_exchange_strong(expected, desired, std::memory_order_relaxed);
    }
    word.store(desired, std::memory_order_relaxed);
    return true;
  }
  /// Of the component that contains `position`.
  double get_best_weight(std::size_t position) const {
    return best_weights[components[position]].load(std::memory_order_relaxed);
  }
  /// Only an edge whose weight estimate is below this can improve the component of `position`.
  double get_estimate_limit(std::size_t position) const {
    const double best_weight = get_best_weight(position);
    if (neighbours.core_distances[position] >= best_weight) return 0;
    return get_model(position).get_upper_threshold(best_weight);
  }
  void lower_best_weight(std::size_t position, double weight) {
    double current = get_best_weight(position);
    while (weight < current &&
           !compare_and_swap(best_weights[components[position]], current, weight)) {
      current = get_best_weight(position);
    }
  }
};

/// Records the edge if it is lighter than the best of its component, and returns whether it was.
bool try_edge(Call& call, Forest& forest, Index source, Index target, double estimate);

/// Tests the edges in the neighbour lists of the positions in [begin, end).
void search_listed_edges(Call& call, Forest& forest, std::size_t begin, std::size_t end);

/// Searches the k-d tree from those positions whose unlisted edges may be below the best weight.
void search_unlisted_edges(Call& call, Forest& forest, std::size_t begin, std::size_t end);

}  // namespace verikern::fast::cluster::hdbscan
