// Traverses the k-d tree for a packet of nearby queries at once, one in each SIMD lane, as in
// I. Wald, P. Slusallek, C. Benthin and M. Wagner, Interactive rendering with coherent ray tracing,
// Computer Graphics Forum 20(3), 2001. In many dimensions it becomes a blocked scan of all points.
// Highway compiles this once for each SIMD target.
#if defined(VERIKERN_HDBSCAN_PACKET_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_HDBSCAN_PACKET_INL
#undef VERIKERN_HDBSCAN_PACKET_INL
#else
#define VERIKERN_HDBSCAN_PACKET_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "cluster/hdbscan/kd_tree.hpp"
#include "cluster/hdbscan/norm_estimates.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// A packet is two vectors wide, so that each loaded coordinate is used twice. `first` and `second`
/// name the values of its two halves.
constexpr std::size_t kPacketSize = 2 * kLanes;

/// Bit i of the result says whether lane i of the packet is below limits[i].
HWY_INLINE unsigned find_lanes_below(Vector first, Vector second, const double* limits) {
  return get_mask_bits(first < hn::Load(kTag, limits)) |
         get_mask_bits(second < hn::Load(kTag, limits + kLanes)) << kLanes;
}

HWY_INLINE void store_packet(Vector first, Vector second, double* destination) {
  hn::Store(first, kTag, destination);
  hn::Store(second, kTag, destination + kLanes);
}

/// A visitor has two members, which receive each query's estimate to a box or to a point:
///   bool should_enter(Index node, Vector first, Vector second);
///   void visit_point(Index position, Vector first, Vector second);
class Packet {
 public:
  /// A query is an index into the row-major `query_points`, which by default are the tree's own.
  Packet(Call& call, const KdTree& tree, const double* query_points = nullptr)
      : call_(call),
        tree_(tree),
        query_points_(query_points != nullptr ? query_points : tree.get_point(0)),
        coordinates_(tree.dimension * kPacketSize),
        kernels_(tree.metric.sums_squares() ? EstimateKernels{}
                                            : get_estimate_kernels(call, tree.metric)) {}

  std::size_t size() const { return size_; }
  /// Lanes from size() on repeat the last query.
  Index get_query(std::size_t lane) const { return queries_[std::min(lane, size_ - 1)]; }

  /// Loads the positions in [begin, end) that satisfy `is_query`, and calls `process` each time the
  /// packet is full or they run out.
  template <class Predicate, class Process>
  HWY_INLINE void for_each_packet(std::size_t begin, std::size_t end, Predicate is_query,
                                  Process process) {
    while (begin < end) {
      for (size_ = 0; size_ < kPacketSize && begin < end; ++begin) {
        queries_[size_] = static_cast<Index>(begin);
        size_ += is_query(begin) ? 1 : 0;
      }
      if (size_ == 0) break;
      for (std::size_t lane = 0; lane < kPacketSize; ++lane) {
        const double* point = get_query_point(get_query(lane));
        for (std::size_t axis = 0; axis < tree_.dimension; ++axis) {
          coordinates_[axis * kPacketSize + lane] = point[axis];
        }
      }
      process();
    }
    consume_pending_work();
  }

  /// Visits the positions in [begin, end).
  template <class Visitor>
  HWY_INLINE void scan_range(std::size_t begin, std::size_t end, Visitor& visitor) {
    constexpr std::size_t kBlockSize = KdTree::kBlockSize;
    const std::size_t dimension = tree_.dimension;
    pending_coordinate_count_ += (end - begin) * dimension;
    if (HWY_UNLIKELY(pending_coordinate_count_ > kMaxPendingCoordinates)) consume_pending_work();
    for (std::size_t position = begin; position < end; position += kBlockSize) {
      const double* block = tree_.get_point(position);
      Vector sums[2 * kBlockSize];
      VERIKERN_UNROLL
      for (Vector& sum : sums) sum = hn::Zero(kTag);
      if (kernels_.estimate_block != nullptr) {
        HWY_ALIGN double estimates[kBlockSize * kPacketSize];
        kernels_.estimate_block(get_view(), tree_.metric.p, block, estimates);
        VERIKERN_UNROLL
        for (std::size_t i = 0; i < 2 * kBlockSize; ++i)
          sums[i] = hn::Load(kTag, estimates + i * kLanes);
      } else {
        for (std::size_t axis = 0; axis < dimension; ++axis) {
          const Vector first = load_coordinates(axis, 0), second = load_coordinates(axis, 1);
          VERIKERN_UNROLL
          for (std::size_t i = 0; i < kBlockSize; ++i) {
            const Vector target = broadcast(block[i * dimension + axis]);
            accumulate_square(first - target, sums[2 * i]);
            accumulate_square(second - target, sums[2 * i + 1]);
          }
        }
      }
      VERIKERN_UNROLL
      for (std::size_t i = 0; i < kBlockSize; ++i) {
        if (position + i < end) {
          visitor.visit_point(static_cast<Index>(position + i), sums[2 * i], sums[2 * i + 1]);
        }
      }
    }
  }

  /// Visits the points of each leaf that the visitor enters, except the positions in
  /// [skip_begin, skip_end). The child nearer to the middle query comes first.
  template <class Visitor>
  HWY_INLINE void traverse_tree(Visitor& visitor, Index skip_begin = 0, Index skip_end = 0) {
    const double* middle_query = get_query_point(queries_[size_ / 2]);
    for (Index index = 0;;) {
      const KdTree::Node& node = tree_.nodes[index];
      if (test_box(visitor, index)) {
        if (!node.is_leaf()) {
          const Index near_side = middle_query[node.axis] < node.threshold ? 0 : 1;
          pending_nodes_.push_back(node.left_child + 1 - near_side);
          index = node.left_child + near_side;
          continue;
        }
        const Index limits[] = {node.begin, std::clamp(skip_begin, node.begin, node.end),
                                std::clamp(skip_end, node.begin, node.end), node.end};
#pragma GCC unroll 1
        for (std::size_t i = 0; i < 4; i += 2) scan_range(limits[i], limits[i + 1], visitor);
      }
      if (pending_nodes_.empty()) return;
      index = pending_nodes_.back();
      pending_nodes_.pop_back();
    }
  }

 private:
  // Work is metered, which also polls, once each lane has compared this many coordinates.
  static constexpr std::size_t kMaxPendingCoordinates = 100'000;

  const double* get_query_point(std::size_t query) const {
    return query_points_ + query * tree_.dimension;
  }
  PacketView get_view() const { return {coordinates_.data(), kPacketSize, tree_.dimension}; }
  HWY_INLINE Vector load_coordinates(std::size_t axis, std::size_t half) const {
    return hn::Load(kTag, coordinates_.data() + axis * kPacketSize + half * kLanes);
  }
  static HWY_INLINE void accumulate_square(Vector difference, Vector& sum) {
    sum = hn::MulAdd(difference, difference, sum);
  }

  // The estimate to the nearest point of the box obeys Lemma (distance-estimate) like any other.
  template <class Visitor>
  HWY_INLINE bool test_box(Visitor& visitor, Index node) const {
    const double* box = tree_.get_box(node);
    Vector first = hn::Zero(kTag), second = first;
    if (kernels_.estimate_box != nullptr) {
      HWY_ALIGN double estimates[kPacketSize];
      kernels_.estimate_box(get_view(), tree_.metric.p, box, estimates);
      first = hn::Load(kTag, estimates);
      second = hn::Load(kTag, estimates + kLanes);
    } else {
      for (std::size_t axis = 0; axis < tree_.dimension; ++axis) {
        const Vector min = broadcast(box[2 * axis]), max = broadcast(box[2 * axis + 1]);
        const Vector first_query = load_coordinates(axis, 0);
        const Vector second_query = load_coordinates(axis, 1);
        accumulate_square(first_query - hn::Min(hn::Max(first_query, min), max), first);
        accumulate_square(second_query - hn::Min(hn::Max(second_query, min), max), second);
      }
    }
    return visitor.should_enter(node, first, second);
  }

  HWY_NOINLINE void consume_pending_work() {
    const auto coordinate_count = static_cast<double>(std::exchange(pending_coordinate_count_, 0));
    call_.consume_work(coordinate_count * kPacketSize, kJobName);
  }

  Call& call_;
  const KdTree& tree_;
  const double* query_points_;
  // The queries' coordinates, axis by axis.
  Buffer<double> coordinates_;
  // Null for sums of squares.
  EstimateKernels kernels_;
  std::vector<Index> pending_nodes_;
  Index queries_[kPacketSize] = {};
  std::size_t size_ = 0;
  std::size_t pending_coordinate_count_ = 0;
};

}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
