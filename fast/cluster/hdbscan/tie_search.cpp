// Lemma (canonical-tree).
#include "cluster/hdbscan/tie_search.hpp"

#include "arith/outward.hpp"
#include "cluster/hdbscan/distance.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/tie_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cluster/hdbscan/packet-inl.hpp"

#ifndef VERIKERN_HDBSCAN_TIE_SEARCH_TYPES
#define VERIKERN_HDBSCAN_TIE_SEARCH_TYPES
namespace verikern::fast::cluster::hdbscan {
struct TiedEdge {
  TieKey key;
  Index source = 0, target = 0;
};
}  // namespace verikern::fast::cluster::hdbscan
#endif

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

// A visitor for its own Packet. It finds each position's least edge of its component's best weight.
class TieSearch {
 public:
  TieSearch(Call& call, const Forest& forest, TiedEdge* edges)
      : call_(call),
        forest_(forest),
        tree_(forest.tree),
        edges_(edges),
        packet_(call, forest.tree) {}

  void search_range(std::size_t begin, std::size_t end) {
    const Neighbours& neighbours = forest_.neighbours;
    for (auto source = static_cast<Index>(begin); source < end; ++source) {
      edges_[source] = {};
      const double limit = get_limit(source);
      for (const double key :
           std::span(neighbours.get_list(source), neighbours.list_sizes[source])) {
        if (tree_.model.get_estimate(key) < limit) try_edge(source, tree_.model.get_position(key));
      }
    }
    packet_.for_each_packet(
        begin, end, [&](std::size_t i) { return neighbours.unlisted_bounds[i] < get_limit(i); },
        [&] { search_packet(); });
  }

  HWY_INLINE bool should_enter(Index node, Vector first, Vector second) const {
    for (unsigned lanes = find_lanes_below(first, second, limits_); lanes != 0;
         lanes &= lanes - 1) {
      const Index source = packet_.get_query(std::countr_zero(lanes));
      if (forest_.node_components[node] != forest_.components[source] &&
          forest_.node_min_core_distances[node] <= forest_.get_best_weight(source)) {
        return true;
      }
    }
    return false;
  }
  HWY_INLINE void visit_point(Index position, Vector first, Vector second) {
    for (unsigned lanes = find_lanes_below(first, second, limits_); lanes != 0;
         lanes &= lanes - 1) {
      try_edge(packet_.get_query(std::countr_zero(lanes)), position);
    }
  }

 private:
  // An edge from `position` whose weight estimate is at least this is heavier than the best.
  double get_limit(std::size_t position) const {
    const double weight = forest_.get_best_weight(position);
    if (weight == kInfinity || forest_.neighbours.core_distances[position] > weight) return 0;
    return arith::next_up(forest_.get_model(position).get_upper_threshold(weight));
  }

  HWY_NOINLINE void search_packet() {
    for (std::size_t lane = 0; lane < kPacketSize; ++lane) {
      limits_[lane] = lane < packet_.size() ? get_limit(packet_.get_query(lane)) : 0;
    }
    packet_.traverse_tree(*this);
  }

  HWY_NOINLINE void try_edge(Index source, Index target) {
    const double weight = forest_.get_best_weight(source);
    if (forest_.components[target] == forest_.components[source] ||
        forest_.neighbours.core_distances[target] > weight) {
      return;
    }
    const double distance = compute_distance(call_, tree_, tree_.get_exact_point(source),
                                             tree_.get_exact_point(target));
    const TieKey key = TieKey::make(distance, tree_.rows[source], tree_.rows[target]);
    if (distance / forest_.alpha <= weight && key < edges_[source].key)
      edges_[source] = {key, source, target};
  }

  HWY_ALIGN double limits_[kPacketSize] = {};
  Call& call_;
  const Forest& forest_;
  const KdTree& tree_;
  TiedEdge* edges_;
  Packet packet_;
};

void search_ties(Call& call, const Forest& forest, TiedEdge* edges, std::size_t begin,
                 std::size_t end) {
  TieSearch(call, forest, edges).search_range(begin, end);
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(search_ties);

std::vector<Edge> select_canonical_edges(Call& call, const Forest& forest) {
  const std::size_t count = forest.tree.count;
  const Buffer<TiedEdge> edges(count);
  for_each_search_chunk(
      call, count, forest.tree.dimension, {}, [&](std::size_t begin, std::size_t end) {
        VERIKERN_DISPATCH(call, search_ties)(call, forest, edges.data(), begin, end);
      });
  // A component is identified by one of its positions, whose entry collects the least edge.
  for_each_polled_index(call, count, [&](std::size_t position) {
    TiedEdge& least = edges[forest.components[position]];
    if (edges[position].key < least.key) least = edges[position];
  });
  std::vector<Edge> selected;
  for_each_polled_index(call, count, [&](std::size_t position) {
    const double weight = forest.get_best_weight(position);
    if (forest.components[position] != position || weight == kInfinity) return;
    VERIKERN_ASSERT(edges[position].key.distance < kInfinity);
    selected.push_back({edges[position].source, edges[position].target, weight});
  });
  return selected;
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
