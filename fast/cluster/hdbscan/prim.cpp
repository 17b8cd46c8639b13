#include "cluster/hdbscan/prim.hpp"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/prim.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// Lowers each min_weights[j] to the mutual reachability from the newest vertex, and returns their
// minimum.
HWY_INLINE double relax_edges(double core_distance, const double* distances,
                              const double* core_distances, double* min_weights, std::size_t size) {
  Vector minimum = broadcast(kInfinity);
  for (std::size_t j = 0; j < size; j += kLanes) {
    const Vector max_core = hn::Max(broadcast(core_distance), hn::Load(kTag, core_distances + j));
    const Vector reachability = hn::Max(max_core, hn::Load(kTag, distances + j));
    const Vector weight = hn::Min(reachability, hn::Load(kTag, min_weights + j));
    hn::Store(weight, kTag, min_weights + j);
    minimum = hn::Min(minimum, weight);
  }
  return reduce_min(minimum);
}

HWY_INLINE Index find_min_rank(double weight, const double* min_weights, const double* ranks,
                               std::size_t size) {
  const Vector infinity = broadcast(kInfinity);
  Vector min_rank = infinity;
  for (std::size_t j = 0; j < size; j += kLanes) {
    const Mask has_weight = hn::Load(kTag, min_weights + j) == broadcast(weight);
    min_rank = hn::Min(min_rank, hn::IfThenElse(has_weight, hn::Load(kTag, ranks + j), infinity));
  }
  return static_cast<Index>(reduce_min(min_rank));
}

void grow_spanning_tree(Call& call, PrimState& state, const double* ranks,
                        const Index* vertex_of_rank, DistanceRowSource get_distances,
                        ProgressRange progress, Dendrogram& dendrogram) {
  constexpr std::size_t kMinSizeForProgress = 1000, kStepsPerReport = 16;
  double *core_distances = state.core_distances.data(), *min_weights = state.min_weights.data();
  const std::size_t size = state.min_weights.size(), step_count = dendrogram.rows.size();
  std::vector<bool> is_linked;
  Index marked_count = 0, unlinked_rank = 0;
  for (std::size_t step = 1; step < step_count; ++step) {
    if (size > kMinSizeForProgress && step % kStepsPerReport == 0) {
      progress.report(call, step, step_count);
    }
    const Index vertex = vertex_of_rank[dendrogram.rows[step - 1]];
    const double core_distance = std::exchange(core_distances[vertex], kInfinity);
    min_weights[vertex] = kInfinity;
    const double weight = relax_edges(core_distance, get_distances(vertex, core_distance),
                                      core_distances, min_weights, size);
    dendrogram.levels[step] = weight;
    if (weight < kInfinity) {
      dendrogram.rows[step] = find_min_rank(weight, min_weights, ranks, size);
      continue;
    }
    // The next component starts from the least rank that is not linked yet.
    VERIKERN_ASSERT(step_count == state.count);
    is_linked.resize(step_count);
    for (; marked_count < step; ++marked_count) is_linked[dendrogram.rows[marked_count]] = true;
    while (is_linked[unlinked_rank]) ++unlinked_rank;
    dendrogram.rows[step] = unlinked_rank;
  }
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(grow_spanning_tree);

Dendrogram link_by_prim(Call& call, PrimState& state, std::size_t included_count,
                        const double* ranks, DistanceRowSource get_distances,
                        ProgressRange progress) {
  const Buffer<Index> vertex_of_rank(state.min_weights.size());
  for (Index vertex = 0; vertex < vertex_of_rank.size(); ++vertex) {
    vertex_of_rank[static_cast<Index>(ranks[vertex])] = vertex;
  }
  Index first_rank = 0;
  while (included_count < state.count &&
         state.core_distances[vertex_of_rank[first_rank]] == kInfinity)
    ++first_rank;
  Dendrogram dendrogram(included_count);
  dendrogram.rows[0] = first_rank;
  VERIKERN_DISPATCH(call, grow_spanning_tree)(call, state, ranks, vertex_of_rank.data(),
                                              get_distances, progress, dendrogram);
  return dendrogram;
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
