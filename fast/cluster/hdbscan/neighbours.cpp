// A k-nearest-neighbour search on estimates, and from it the exact k-th distance by
// Lemma (core-distance).
#include "cluster/hdbscan/neighbours.hpp"

#include <algorithm>

#include "cluster/hdbscan/distance.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "cluster/hdbscan/wide/wide_search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/neighbours.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cluster/hdbscan/nearest-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

class NeighbourSearch {
 public:
  // Either the tree's own points fill `neighbours`, or `external` is given.
  NeighbourSearch(Call& call, const KdTree& tree, std::size_t k, Neighbours* neighbours,
                  const ExternalQueries* external)
      : bands_{.factor = tree.model.get_band_factor()},
        buffers_(tree.model, bands_, k),
        call_(call),
        tree_(tree),
        k_(k),
        // A slot beyond the k-th usually shows that its band contains no unlisted point.
        list_length_(std::max(k + 1, Neighbours::kListCapacity)),
        neighbours_(neighbours),
        external_(external),
        packet_(call, tree, external != nullptr ? external->coordinates : nullptr) {}

  void search_range(std::size_t begin, std::size_t end) {
    packet_.for_each_packet(
        begin, end,
        [&](std::size_t i) {
          return external_ != nullptr || neighbours_->unlisted_bounds[i] != kInfinity;
        },
        [&] { search_packet(); });
  }

 private:
  // Logging is slower, so it starts with the first packet that overflows its lists.
  void search_packet() {
    const double* errors =
        external_ != nullptr ? external_->absolute_errors : tree_.absolute_errors.data();
    for (std::size_t lane = 0; errors != nullptr && lane < kPacketSize; ++lane) {
      bands_.offsets[lane] = 3 * errors[packet_.get_query(lane)];
    }
    if (list_length_ > policy::kMaxSortedListLength) return search_with_quickselect();
    has_overflowed_ = has_overflowed_ || !search_with_sorted_lists<false>();
    if (has_overflowed_) search_with_sorted_lists<true>();
  }

  // At least k positions around the packet. Scanning them first gives every lane a finite limit.
  std::pair<Index, Index> get_initial_window() const {
    const std::size_t width = std::min(tree_.count, std::max(2 * kPacketSize, k_ + kPacketSize));
    const Index query = packet_.get_query(packet_.size() / 2);
    const std::size_t middle = external_ != nullptr ? external_->home_positions[query] : query;
    const std::size_t begin = std::min(middle - std::min(middle, width / 2), tree_.count - width);
    return {static_cast<Index>(begin), static_cast<Index>(begin + width)};
  }

  // Without a log, it returns false if the band of the k-th key extends beyond some lane's list.
  template <bool kIsLogged>
  HWY_NOINLINE bool search_with_sorted_lists() {
    const EstimateModel& model = tree_.model;
    SortedLists<kIsLogged> lists(model, bands_, k_, list_length_, log_);
    const auto [window_begin, window_end] = get_initial_window();
    packet_.scan_range(window_begin, window_end, lists);
    packet_.traverse_tree(lists, window_begin, window_end);
    for (std::size_t lane = 0; lane < packet_.size(); ++lane) {
      double keys[policy::kMaxSortedListLength];
      std::size_t key_count = list_length_;
      for (std::size_t rank = 0; rank < key_count; ++rank) keys[rank] = lists.get_key(lane, rank);
      while (keys[key_count - 1] == kInfinity) --key_count;
      VERIKERN_ASSERT(key_count >= k_);
      const Index query = packet_.get_query(lane);
      store_list(query, {keys, std::min(key_count, Neighbours::kListCapacity)});
      const double kth_estimate = model.get_estimate(keys[k_ - 1]);
      const double band_top = kth_estimate * bands_.factor + bands_.offsets[lane];
      std::span<double> near_keys(keys, key_count);
      if (model.get_estimate(keys[list_length_ - 1]) < band_top) {
        if (!kIsLogged) return false;
        call_.record_tier("cluster.neighbour_list_overflow");
        near_keys = log_.collect_keys_below(lane, band_top);
      }
      store_core_distance(query, near_keys, kth_estimate);
    }
    return true;
  }

  HWY_NOINLINE void search_with_quickselect() {
    call_.record_tier("cluster.neighbour_quickselect");
    buffers_.clear();
    const auto [window_begin, window_end] = get_initial_window();
    packet_.scan_range(window_begin, window_end, buffers_);
    for (std::size_t lane = 0; lane < kPacketSize; ++lane) buffers_.trim_lane(lane);
    packet_.traverse_tree(buffers_, window_begin, window_end);
    for (std::size_t lane = 0; lane < packet_.size(); ++lane) {
      const std::span<double> keys = buffers_.trim_lane(lane);
      const std::size_t list_size = std::min(k_, Neighbours::kListCapacity);
      if (list_size < k_) select_by_rank(keys.first(k_ - 1), list_size - 1);
      const Index query = packet_.get_query(lane);
      store_list(query, keys.first(list_size));
      store_core_distance(query, keys, tree_.model.get_estimate(keys[k_ - 1]));
    }
  }

  // `keys` are the smallest of all, and the last of them is their maximum.
  void store_list(Index query, std::span<const double> keys) {
    if (external_ != nullptr) return;
    std::ranges::copy(keys, neighbours_->get_list(query));
    neighbours_->list_sizes[query] = static_cast<std::uint8_t>(keys.size());
    neighbours_->unlisted_bounds[query] = tree_.model.get_estimate(keys.back());
  }
  void store_core_distance(Index query, std::span<double> keys, double kth_estimate) {
    if (external_ != nullptr) return external_->visit_keys(query, keys, kth_estimate);
    neighbours_->core_distances[query] =
        compute_core_distance(call_, tree_, query, keys, k_, kth_estimate);
  }

  PacketBands bands_;
  SelectionBuffers buffers_;
  KeyLog log_;
  Call& call_;
  const KdTree& tree_;
  std::size_t k_, list_length_;
  Neighbours* neighbours_;
  const ExternalQueries* external_;
  Packet packet_;
  bool has_overflowed_ = false;
};

void search_neighbours(Call& call, const KdTree& tree, std::size_t k, Neighbours* neighbours,
                       const ExternalQueries* external, std::size_t begin, std::size_t end) {
  NeighbourSearch(call, tree, k, neighbours, external).search_range(begin, end);
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(search_neighbours);

double compute_core_distance(Call& call, const KdTree& tree, Index query, std::span<double> keys,
                             std::size_t k, double kth_estimate) {
  const EstimateModel model = tree.get_model(query);
  if (model.is_exact() || model.get_band_top(kth_estimate) == 0)
    return model.to_distance(kth_estimate);
  const double band_bottom = model.get_band_bottom(kth_estimate);
  const double band_top = model.get_band_top(kth_estimate);
  std::size_t nearer_count = 0, band_count = 0;
  for (const double key : keys) {
    const double estimate = model.get_estimate(key);
    nearer_count += estimate < band_bottom ? 1 : 0;
    keys[band_count] = key;
    band_count += (estimate >= band_bottom ? 1 : 0) & (estimate < band_top ? 1 : 0);
  }
  VERIKERN_ASSERT(nearer_count < k && k <= nearer_count + band_count);
  const std::span<double> band = keys.first(band_count);
  convert_keys_to_distances(call, tree, tree.get_exact_point(query), band);
  return band_count == 1 ? band[0] : select_by_rank(band, k - 1 - nearer_count);
}

void search_external_queries(Call& call, const KdTree& tree, std::size_t k,
                             const ExternalQueries& queries, std::size_t begin, std::size_t end) {
  VERIKERN_DISPATCH(call, search_neighbours)(call, tree, k, nullptr, &queries, begin, end);
}

Neighbours find_neighbours(Call& call, const KdTree& tree, std::size_t min_samples,
                           double used_bytes, ProgressRange progress) {
  Neighbours neighbours{.core_distances = Buffer<double>(tree.count),
                        .lists = Buffer<double>(tree.count * Neighbours::kListCapacity),
                        .list_sizes = Buffer<std::uint8_t>(tree.count, 0),
                        .unlisted_bounds = Buffer<double>(tree.count)};
  double* const core_distances = neighbours.core_distances.data();
  double* const unlisted_bounds = neighbours.unlisted_bounds.data();
  for_each_chunk(call, tree.count, [&](std::size_t begin, std::size_t end) {
    std::fill(core_distances + begin, core_distances + end, 0.0);
    std::fill(unlisted_bounds + begin, unlisted_bounds + end, 0.0);
  });
  for (const KdTree::DuplicateRange& range : tree.duplicate_ranges) {
    std::fill(unlisted_bounds + range.surplus_begin, unlisted_bounds + range.end, kInfinity);
  }
  neighbours.leaf_table = LeafTable::create(call, tree, min_samples, used_bytes);
  if (neighbours.leaf_table != nullptr) {
    if (search_wide_neighbours(call, tree, *neighbours.leaf_table, min_samples, neighbours,
                               progress))
      return neighbours;
    neighbours.leaf_table.reset();
  }
  for_each_search_chunk(call, tree.count, tree.dimension, progress,
                        [&](std::size_t begin, std::size_t end) {
                          VERIKERN_DISPATCH(call, search_neighbours)(
                              call, tree, min_samples, &neighbours, nullptr, begin, end);
                        });
  return neighbours;
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
