#include "cluster/hdbscan/kd_tree.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>

#include "cluster/approx/kd_split.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/policy.hpp"
#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/kd_tree.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// Writes the minimum and the maximum of `count` > 0 values.
HWY_INLINE void measure_interval(const double* values, std::size_t count, double* interval) {
  if (count < kLanes) {
    double min = values[0], max = min;
    for (std::size_t i = 1; i < count; ++i) {
      min = std::min(min, values[i]);
      max = std::max(max, values[i]);
    }
    interval[0] = min;
    interval[1] = max;
    return;
  }
  Vector min = hn::LoadU(kTag, values + count - kLanes), max = min;
  for (std::size_t i = 0; i + kLanes < count; i += kLanes) {
    min = hn::Min(min, hn::LoadU(kTag, values + i));
    max = hn::Max(max, hn::LoadU(kTag, values + i));
  }
  interval[0] = reduce_min(min);
  interval[1] = reduce_max(max);
}

void measure_box(PollCounter& poll_counter, const Points& points, const KdTree::Node& node,
                 double* box) {
  const std::size_t count = node.end - node.begin;
  for (std::size_t axis = 0; axis < points.dimension; ++axis) {
    measure_interval(points.get_column(axis) + node.begin, count, box + 2 * axis);
    poll_counter.add_work(count);
  }
}

// As hn::Compress, which in Highway 1.0.3 under GCC rebuilds its table on the stack in each call.
HWY_INLINE Vector compress_lanes(Vector values, Mask is_kept) {
  static constexpr auto kSourceLanes = [] {
    std::array<std::int64_t, (kLanes << kLanes)> source_lanes{};
    for (std::size_t bits = 0; bits < (1U << kLanes); ++bits) {
      for (std::size_t lane = 0, next = bits * kLanes; lane < kLanes; ++lane) {
        if ((bits >> lane) % 2 == 1) source_lanes[next++] = static_cast<std::int64_t>(lane);
      }
    }
    return source_lanes;
  }();
  return hn::TableLookupLanes(
      values, hn::SetTableIndices(kTag, &kSourceLanes[get_mask_bits(is_kept) * kLanes]));
}

// A stable partition of `values` by keys[i] < threshold. Returns the size of the first part.
// `values` may be `keys`.
std::size_t partition_column(double* values, const double* keys, std::size_t count,
                             double threshold, double* scratch) {
  std::size_t left_count = 0, right_count = 0, i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Mask is_left = hn::LoadU(kTag, keys + i) < broadcast(threshold);
    const Vector loaded = hn::LoadU(kTag, values + i);
    hn::StoreU(compress_lanes(loaded, is_left), kTag, values + left_count);
    hn::StoreU(compress_lanes(loaded, hn::Not(is_left)), kTag, scratch + right_count);
    left_count += hn::CountTrue(kTag, is_left);
    right_count = i + kLanes - left_count;
  }
  for (; i < count; ++i) {
    const std::size_t is_left = keys[i] < threshold ? 1 : 0;
    values[left_count] = scratch[right_count] = values[i];
    left_count += is_left;
    right_count += 1 - is_left;
  }
  std::copy_n(scratch, right_count, values + left_count);
  return left_count;
}

// Partitions every column, the row numbers included. Returns the first position of the right child.
std::size_t partition_points(PollCounter& poll_counter, Points& points, const KdTree::Node& node,
                             double* scratch) {
  double* keys = points.get_column(node.axis) + node.begin;
  const std::size_t count = node.end - node.begin;
  for (std::size_t column = 0; column <= points.dimension; ++column) {
    if (column == node.axis) continue;
    partition_column(points.get_column(column) + node.begin, keys, count, node.threshold, scratch);
    poll_counter.add_work(count);
  }
  return node.begin + partition_column(keys, keys, count, node.threshold, scratch);
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(measure_box);
HWY_EXPORT(partition_points);

namespace {

struct Split {
  Index axis;
  double threshold;
};

// Returns a split that leaves both children nonempty: `candidate` if it does. There is none if the
// box is a single point.
std::optional<Split> verify_split(approx::CandidateSplit candidate, const double* box,
                                  std::size_t dimension) {
  const auto is_valid = [&](std::size_t axis, double threshold) {
    return axis < dimension && box[2 * axis] < threshold && threshold <= box[2 * axis + 1];
  };
  if (is_valid(candidate.axis, candidate.threshold)) {
    return Split{candidate.axis, candidate.threshold};
  }
  for (Index axis = 0; axis < dimension; ++axis) {
    if (is_valid(axis, box[2 * axis + 1])) return Split{axis, box[2 * axis + 1]};
  }
  return std::nullopt;
}

class KdTreeBuilder {
 public:
  KdTreeBuilder(Call& call, Points& points, std::size_t min_samples, double used_bytes)
      : call_(call),
        points_(points),
        min_samples_(min_samples),
        used_bytes_(used_bytes),
        scratch_(points.count) {}

  // One thread builds the top of the tree, and all of them build the subtrees below it.
  void build_nodes(KdTree& tree) {
    const bool is_parallel = call_.threads() > 1 && points_.count > policy::kChunkSize;
    const std::vector<PendingNode> deferred =
        expand_root(tree, {0, static_cast<Index>(points_.count)}, 0,
                    is_parallel ? points_.count / (2 * call_.threads()) : 0);
    if (deferred.empty()) return;
    call_.record_tier("cluster.parallel_tree_build");
    std::vector<KdTree> subtrees(deferred.size());
    call_.parallel_for(deferred.size(), [&](std::size_t i, std::size_t /*worker*/) {
      expand_root(subtrees[i], tree.nodes[deferred[i].index], deferred[i].depth, 0);
    });
    tree.nodes.reserve(node_count_);
    tree.boxes.reserve(node_count_ * 2 * points_.dimension);
    for (std::size_t i = 0; i < deferred.size(); ++i) {
      attach_subtree(tree, deferred[i].index, subtrees[i]);
    }
  }

 private:
  // A node that has only its range of positions so far.
  struct PendingNode {
    std::size_t index, depth;
  };

  // Fills the empty `tree`. Nodes of up to `max_deferred_size` points are returned unexpanded.
  std::vector<PendingNode> expand_root(KdTree& tree, KdTree::Node root, std::size_t root_depth,
                                       std::size_t max_deferred_size) {
    const std::size_t box_size = 2 * points_.dimension;
    // A growing std::vector briefly takes three times its size, and so does attach_subtree.
    const double bytes_per_node = 3 * (sizeof(double) * static_cast<double>(box_size) + 40);
    PollCounter poll_counter(call_);
    std::vector<PendingNode> deferred;
    tree.nodes.push_back(root);
    for (std::vector<PendingNode> pending{{0, root_depth}}; !pending.empty();) {
      const auto [index, depth] = pending.back();
      pending.pop_back();
      call_.check_budget(used_bytes_ + bytes_per_node * static_cast<double>(node_count_), 0,
                         kJobName);
      tree.boxes.resize(tree.nodes.size() * box_size);
      KdTree::Node& node = tree.nodes[index];
      if (node.end - node.begin <= max_deferred_size) {
        deferred.push_back({index, depth});
        continue;
      }
      double* box = &tree.boxes[index * box_size];
      VERIKERN_DISPATCH(call_, measure_box)(poll_counter, points_, node, box);
      if (node.end - node.begin <= policy::get_leaf_size(points_.dimension)) continue;

      double* scratch = &scratch_[node.begin];
      const std::optional<Split> split = verify_split(
          approx::propose_split(call_, points_, node, box, depth, scratch), box, points_.dimension);
      if (!split) {
        exclude_surplus_duplicates(tree, node);
        continue;
      }
      node.axis = split->axis;
      node.threshold = split->threshold;
      const auto middle = static_cast<Index>(
          VERIKERN_DISPATCH(call_, partition_points)(poll_counter, points_, node, scratch));
      VERIKERN_ASSERT(node.begin < middle && middle < node.end);
      node.left_child = static_cast<Index>(tree.nodes.size());
      pending.insert(pending.end(),
                     {{node.left_child + 1, depth + 1}, {node.left_child, depth + 1}});
      tree.nodes.insert(tree.nodes.end(), {{node.begin, middle}, {middle, node.end}});
      node_count_ += 2;
    }
    return deferred;
  }

  // Rows that are only nearly parallel can have the same unit vector.
  bool are_rows_parallel(const KdTree::Node& leaf) const {
    const Directions& directions = points_.directions;
    const auto get_direction = [&](std::size_t position) {
      return directions.get_row(static_cast<Index>(points_.get_row_numbers()[position]));
    };
    const std::size_t dimension = directions.get_dimension();
    const double* first = get_direction(leaf.begin);
    bool are_parallel = true;
    for_each_polled_index(call_, leaf.end - leaf.begin, dimension, [&](std::size_t offset) {
      const double* other = get_direction(leaf.begin + offset);
      are_parallel = are_parallel && (std::equal(first, first + dimension, other) ||
                                      compute_cosine_distance(call_, first, other, dimension) == 0);
    });
    return are_parallel;
  }

  // All points of `leaf` have the same coordinates.
  void exclude_surplus_duplicates(KdTree& tree, KdTree::Node& leaf) const {
    if (leaf.end - leaf.begin <= min_samples_) return;
    if (!points_.directions.empty() && !are_rows_parallel(leaf)) return;
    call_.record_tier("cluster.duplicate_points");
    const auto surplus_begin = static_cast<Index>(leaf.begin + min_samples_);
    tree.duplicate_ranges.push_back({leaf.begin, surplus_begin, leaf.end});
    leaf.end = surplus_begin;
  }

  // The subtree's root replaces the node `index`, and its other nodes are appended.
  void attach_subtree(KdTree& tree, std::size_t index, KdTree& subtree) const {
    const auto offset = static_cast<Index>(tree.nodes.size() - 1);
    for (KdTree::Node& node : subtree.nodes) node.left_child += node.is_leaf() ? 0 : offset;
    const auto box_size = static_cast<std::ptrdiff_t>(2 * points_.dimension);
    tree.nodes[index] = subtree.nodes[0];
    std::copy_n(subtree.boxes.begin(), box_size, &tree.boxes[index * box_size]);
    tree.nodes.insert(tree.nodes.end(), subtree.nodes.begin() + 1, subtree.nodes.end());
    tree.boxes.insert(tree.boxes.end(), subtree.boxes.begin() + box_size, subtree.boxes.end());
    tree.duplicate_ranges.insert(tree.duplicate_ranges.end(), subtree.duplicate_ranges.begin(),
                                 subtree.duplicate_ranges.end());
  }

  Call& call_;
  Points& points_;
  std::size_t min_samples_;
  double used_bytes_;
  // A node uses only the entries at its own positions, so threads do not collide.
  Buffer<double> scratch_;
  std::atomic<std::size_t> node_count_ = 1;
};

}  // namespace

KdTree build_kd_tree(Call& call, Points& points, const Metric& metric, const EstimateModel& model,
                     std::size_t min_samples, double used_bytes) {
  const std::size_t count = points.count, dimension = points.dimension;
  KdTree tree{count, dimension, model};
  KdTreeBuilder(call, points, min_samples, used_bytes).build_nodes(tree);
  tree.metric = metric;
  tree.rows = Buffer<Index>(count);
  tree.directions = std::move(points.directions);
  if (metric.is_cosine()) tree.absolute_errors = Buffer<double>(count);
  tree.coordinates = Buffer<double>((count + KdTree::kBlockSize) * dimension);
  for_each_chunk(call, count, [&](std::size_t begin, std::size_t end) {
    PollCounter poll_counter(call);
    for (std::size_t position = begin; position < end; ++position) {
      double* point = &tree.coordinates[position * dimension];
      for (std::size_t axis = 0; axis < dimension; ++axis) {
        point[axis] = points.get_column(axis)[position];
      }
      const Index row = tree.rows[position] =
          static_cast<Index>(points.get_row_numbers()[position]);
      if (metric.is_cosine()) tree.absolute_errors[position] = points.absolute_errors[row];
      poll_counter.add_work(dimension);
    }
  });
  std::fill(tree.coordinates.begin() + count * dimension, tree.coordinates.end(), 0.0);
  return tree;
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
