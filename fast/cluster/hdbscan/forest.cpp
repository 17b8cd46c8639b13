#include "cluster/hdbscan/forest.hpp"

#include <algorithm>

#include "cluster/hdbscan/distance.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/forest.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cluster/hdbscan/packet-inl.hpp"

namespace verikern::fast::cluster::hdbscan {
/// Whether no edge from `source` to a point of `node` is lighter than the best of its component, by
/// exact comparisons. `estimate` is to the node's box, and `scratch` has room for one point.
bool is_node_excluded(Call& call, const Forest& forest, Index source, Index node, double estimate,
                      double* scratch);
}  // namespace verikern::fast::cluster::hdbscan

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

// A visitor for its own Packet. Every point is either visited or in a pruned node, so the minimum
// of those weight estimates is a new value for unlisted_bounds.
class EdgeSearch {
 public:
  EdgeSearch(Call& call, Forest& forest)
      : call_(call), forest_(forest), packet_(call, forest.tree) {}

  void search_range(std::size_t begin, std::size_t end) {
    packet_.for_each_packet(
        begin, end,
        [&](std::size_t i) {
          return forest_.neighbours.unlisted_bounds[i] < forest_.get_estimate_limit(i);
        },
        [&] { search_packet(); });
  }

  HWY_INLINE bool should_enter(Index node, Vector first, Vector second) {
    const Index component = forest_.node_components[node];
    const double core_estimate =
        forest_.weight_model.get_lower_threshold(forest_.node_min_core_distances[node]);
    const Vector first_weights = estimate_weights(0, component, core_estimate, first);
    const Vector second_weights = estimate_weights(1, component, core_estimate, second);
    if (const unsigned lanes = find_lanes_below(first_weights, second_weights, limits_);
        lanes != 0) {
      if (find_lanes_below(first_weights, second_weights, tie_limits_) != 0) return true;
      HWY_ALIGN double estimates[kPacketSize];
      store_packet(first, second, estimates);
      if (!is_excluded_for_lanes(node, lanes, estimates)) return true;
    }
    lower_unlisted_bounds(first_weights, second_weights);
    return false;
  }

  HWY_INLINE void visit_point(Index position, Vector first, Vector second) {
    const Index component = forest_.components[position];
    const double core_estimate = forest_.core_estimates[position];
    const Vector first_weights = estimate_weights(0, component, core_estimate, first);
    const Vector second_weights = estimate_weights(1, component, core_estimate, second);
    lower_unlisted_bounds(first_weights, second_weights);
    const unsigned lanes = find_lanes_below(first_weights, second_weights, limits_);
    if (lanes == 0) return;
    HWY_ALIGN double estimates[kPacketSize];
    store_packet(first, second, estimates);
    try_edges(position, lanes, estimates);
  }

 private:
  void update_limits() {
    for (std::size_t lane = 0; lane < kPacketSize; ++lane) {
      limits_[lane] = forest_.get_estimate_limit(packet_.get_query(lane));
    }
    const Vector tie_factor = broadcast(forest_.tree.model.get_band_bottom(1));
    store_packet(hn::Load(kTag, limits_) * tie_factor,
                 hn::Load(kTag, limits_ + kLanes) * tie_factor, tie_limits_);
  }

  HWY_NOINLINE void search_packet() {
    for (std::size_t lane = 0; lane < kPacketSize; ++lane) {
      components_[lane] = forest_.components[packet_.get_query(lane)];
      unlisted_bounds_[lane] = kInfinity;
    }
    update_limits();
    packet_.traverse_tree(*this);
    for (std::size_t lane = 0; lane < packet_.size(); ++lane) {
      double& bound = forest_.neighbours.unlisted_bounds[packet_.get_query(lane)];
      bound = std::max(bound, unlisted_bounds_[lane]);
    }
  }

  HWY_NOINLINE void try_edges(Index target, unsigned lanes, const double* estimates) {
    bool has_improved = false;
    for (; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(lanes));
      has_improved |= try_edge(call_, forest_, packet_.get_query(lane), target, estimates[lane]);
    }
    if (has_improved) update_limits();
  }

  // From a distant query, all points of a node can tie with the best weight. Estimates cannot
  // prune a tie, so without this test each such pair would need its exact distance.
  HWY_NOINLINE bool is_excluded_for_lanes(Index node, unsigned lanes, const double* estimates) {
    scratch_point_.resize(forest_.tree.dimension);
    for (; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(lanes));
      if (!is_node_excluded(call_, forest_, packet_.get_query(lane), node, estimates[lane],
                            scratch_point_.data())) {
        return false;
      }
    }
    return true;
  }

  // Infinite in the lanes whose query is in `target_component`.
  HWY_INLINE Vector estimate_weights(std::size_t half, Index target_component, double core_estimate,
                                     Vector estimates) const {
    const Mask is_same_component =
        hn::Load(kTag, components_ + half * kLanes) == broadcast(target_component);
    return hn::IfThenElse(is_same_component, broadcast(kInfinity),
                          hn::Max(estimates, broadcast(core_estimate)));
  }
  HWY_INLINE void lower_unlisted_bounds(Vector first, Vector second) {
    store_packet(hn::Min(first, hn::Load(kTag, unlisted_bounds_)),
                 hn::Min(second, hn::Load(kTag, unlisted_bounds_ + kLanes)), unlisted_bounds_);
  }

  HWY_ALIGN double components_[kPacketSize] = {};
  HWY_ALIGN double limits_[kPacketSize] = {};
  // A weight estimate from here up to limits_ may be a tie. This value affects only speed.
  HWY_ALIGN double tie_limits_[kPacketSize] = {};
  HWY_ALIGN double unlisted_bounds_[kPacketSize] = {};
  Call& call_;
  Forest& forest_;
  Packet packet_;
  std::vector<double> scratch_point_;
};

void search_unlisted_edges(Call& call, Forest& forest, std::size_t begin, std::size_t end) {
  EdgeSearch(call, forest).search_range(begin, end);
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(search_unlisted_edges);

bool try_edge(Call& call, Forest& forest, Index source, Index target, double estimate) {
  VERIKERN_ASSERT(forest.components[source] != forest.components[target]);
  const KdTree& tree = forest.tree;
  const Buffer<double>& core_distances = forest.neighbours.core_distances;
  const double best_weight = forest.get_best_weight(source);
  const EstimateModel model = forest.get_model(source);
  double weight = std::max(core_distances[source], core_distances[target]);
  if (weight >= best_weight || estimate >= model.get_upper_threshold(best_weight)) {
    return false;
  }
  if (estimate > model.get_lower_threshold(weight)) {
    weight = std::max(weight, compute_distance(call, tree, tree.get_exact_point(source),
                                               tree.get_exact_point(target)) /
                                  forest.alpha);
    if (weight >= best_weight) return false;
  }
  forest.outgoing_edges[source] = {weight, target};
  forest.lower_best_weight(source, weight);
  return true;
}

bool is_node_excluded(Call& call, const Forest& forest, Index source, Index node, double estimate,
                      double* scratch) {
  const KdTree& tree = forest.tree;
  const double best_weight = forest.get_best_weight(source);
  if (forest.node_min_core_distances[node] >= best_weight) return true;
  // A box of rounded unit vectors has no exact distance.
  if (tree.metric.is_cosine()) return false;
  // Beyond this threshold the distance is also large enough for Lemma (distance-enclosure).
  if (estimate <= forest.weight_model.get_lower_threshold(best_weight)) return false;
  call.record_tier("cluster.exact_box_distance");
  const double *point = tree.get_point(source), *box = tree.get_box(node);
  for (std::size_t axis = 0; axis < tree.dimension; ++axis) {
    scratch[axis] = std::clamp(point[axis], box[2 * axis], box[2 * axis + 1]);
  }
  return compute_distance(call, tree, point, scratch, DistanceUse::lower_bound) / forest.alpha >=
         best_weight;
}

void search_listed_edges(Call& call, Forest& forest, std::size_t begin, std::size_t end) {
  Neighbours& neighbours = forest.neighbours;
  const EstimateModel model = forest.tree.model;
  for (auto source = static_cast<Index>(begin); source < end; ++source) {
    const auto can_improve = [&] {
      return neighbours.core_distances[source] < forest.get_best_weight(source);
    };
    if (neighbours.list_sizes[source] == 0 || !can_improve()) continue;
    double* list = neighbours.get_list(source);
    const Index own_component = forest.components[source];
    std::size_t kept_count = 0;
    for (std::size_t slot = 0; slot < neighbours.list_sizes[source]; ++slot) {
      list[kept_count] = list[slot];
      kept_count += forest.components[model.get_position(list[slot])] != own_component ? 1 : 0;
    }
    neighbours.list_sizes[source] = static_cast<std::uint8_t>(kept_count);
    for (std::size_t slot = 0; slot < kept_count && can_improve(); ++slot) {
      try_edge(call, forest, source, model.get_position(list[slot]),
               model.get_estimate(list[slot]));
    }
  }
}

void search_unlisted_edges(Call& call, Forest& forest, std::size_t begin, std::size_t end) {
  VERIKERN_DISPATCH(call, search_unlisted_edges)(call, forest, begin, end);
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
