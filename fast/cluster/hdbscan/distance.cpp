// A distance is first enclosed in double-double arithmetic, with the summation of T. Ogita, S. Rump
// and S. Oishi, Accurate sum and dot product, SIAM J. Sci. Comput. 26(6), 2005. If the enclosure
// contains a rounding boundary, an exact sum decides.
#include "cluster/hdbscan/distance.hpp"

#include <algorithm>

#include "arith/error_free.hpp"
#include "cluster/hdbscan/square_root.hpp"
#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/distance.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "arith/product_error-inl.hpp"
#include "simd/lanes-inl.hpp"

namespace verikern::fast::cluster::hdbscan {
/// Returns the rounded distance between a and b, which is one of the adjacent `low` and `high`.
double round_distance_exactly(Call& call, VectorView<double> a, VectorView<double> b, double low,
                              double high);
}  // namespace verikern::fast::cluster::hdbscan

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// The operations of SumOfSquares, for one distance or for one in each lane.
struct ScalarOps {
  using Value = double;
  static HWY_INLINE double make_constant(double value) { return value; }
  static HWY_INLINE double take_sqrt(double x) { return std::sqrt(x); }
  static HWY_INLINE double take_max(double a, double b) { return std::max(a, b); }
  static HWY_INLINE double negate(double x) { return -x; }
  static HWY_INLINE double add_with_error(double a, double b, double& error) {
    const auto sum = arith::two_sum(a, b);
    error = sum.error;
    return sum.value;
  }
  static HWY_INLINE double get_square_error(double x, double square) {
    const hn::CappedTag<double, 1> tag;
    const auto factor = hn::Set(tag, x);
    return hn::GetLane(arith::HWY_NAMESPACE::product_error(factor, factor, hn::Set(tag, square)));
  }
};

struct VectorOps {
  using Value = Vector;
  static HWY_INLINE Vector make_constant(double value) { return broadcast(value); }
  static HWY_INLINE Vector take_sqrt(Vector x) { return hn::Sqrt(x); }
  static HWY_INLINE Vector take_max(Vector a, Vector b) { return hn::Max(a, b); }
  static HWY_INLINE Vector negate(Vector x) { return hn::Neg(x); }
  static HWY_INLINE Vector add_with_error(Vector a, Vector b, Vector& error) {
    const auto sum = arith::two_sum<VectorOperand>(a, b);
    error = sum.error.raw;
    return sum.value.raw;
  }
  static HWY_INLINE Vector get_square_error(Vector x, Vector square) {
    return arith::HWY_NAMESPACE::product_error(x, x, square);
  }
};

// A sum of squared differences, as head + tail with about twice the precision of a double.
template <class Ops>
struct SumOfSquares {
  using Value = typename Ops::Value;

  HWY_INLINE SumOfSquares() : head(Ops::make_constant(0)), tail(head) {}

  HWY_INLINE void add_term(Value term_head, Value term_tail) {
    Value sum_error;
    head = Ops::add_with_error(head, term_head, sum_error);
    tail = tail + (term_tail + sum_error);
  }

  HWY_INLINE void add_squared_difference(Value x, Value y) {
    Value difference_error;
    const Value difference = Ops::add_with_error(x, Ops::negate(y), difference_error);
    const Value square = difference * difference;
    const Value cross_term = difference_error * (difference + difference);
    add_term(square, Ops::get_square_error(difference, square) + cross_term);
  }

  // Lemma (distance-enclosure): the rounded root is `low` or `high`, which are equal or adjacent.
  // No term may have been through more than `dimension` inexact additions.
  HWY_INLINE void enclose_root(std::size_t dimension, Value& low, Value& high) const {
    const Value root = Ops::take_sqrt(head), square = root * root;
    const Value residual = ((head - square) - Ops::get_square_error(root, square)) + tail;
    // One Newton step. The maximum only avoids 0 / 0, for identical points.
    const Value correction = residual / Ops::take_max(root + root, Ops::make_constant(0x1p-500));
    // The relative error is below (dimension + 8)^2 * 2^-106, and this margin is twice that.
    const auto factor = static_cast<double>(dimension + 8);
    const Value margin = root * Ops::make_constant(factor * factor * 0x1p-105);
    low = root + (correction - margin);
    high = root + (correction + margin);
  }

  Value head, tail;
};

// From this dimension on, the lanes share one distance. Below it, each lane has its own.
constexpr std::size_t kMinVectorizedDimension = 2 * simd::kMaxLanes;

double compute_distance(Call& call, const double* a, const double* b, std::size_t dimension) {
  SumOfSquares<ScalarOps> sum;
  std::size_t axis = 0;
  if (dimension >= kMinVectorizedDimension) {
    call.record_tier("cluster.vectorized_distance");
    SumOfSquares<VectorOps> lane_sums;
    for (; axis + kLanes <= dimension; axis += kLanes) {
      lane_sums.add_squared_difference(hn::LoadU(kTag, a + axis), hn::LoadU(kTag, b + axis));
    }
    HWY_ALIGN double heads[kLanes], tails[kLanes];
    hn::Store(lane_sums.head, kTag, heads);
    hn::Store(lane_sums.tail, kTag, tails);
    for (std::size_t lane = 0; lane < kLanes; ++lane) sum.add_term(heads[lane], tails[lane]);
  }
  for (; axis < dimension; ++axis) sum.add_squared_difference(a[axis], b[axis]);
  double low, high;
  sum.enclose_root(dimension, low, high);
  if (low == high) return low;
  return round_distance_exactly(call, {a, dimension}, {b, dimension}, low, high);
}

// Stores one vector of distances from `source`. Coordinate j of the point in lane i is
// targets[j * stride + i]. Lanes from `valid_count` on receive arbitrary finite values.
HWY_INLINE void compute_lane_distances(Call& call, VectorView<double> source, const double* targets,
                                       std::size_t stride, std::size_t valid_count,
                                       double* distances) {
  SumOfSquares<VectorOps> sum;
  for (std::size_t axis = 0; axis < source.size; ++axis) {
    sum.add_squared_difference(broadcast(source[axis]), hn::Load(kTag, targets + axis * stride));
  }
  Vector low, high;
  sum.enclose_root(source.size, low, high);
  hn::Store(low, kTag, distances);
  if (hn::AllTrue(kTag, low == high)) return;
  HWY_ALIGN double highs[kLanes];
  hn::Store(high, kTag, highs);
  for (std::size_t lane = 0; lane < std::min(valid_count, kLanes); ++lane) {
    if (distances[lane] == highs[lane]) continue;
    const VectorView<double> target(targets + lane, source.size,
                                    static_cast<std::ptrdiff_t>(stride));
    distances[lane] = round_distance_exactly(call, source, target, distances[lane], highs[lane]);
  }
}

void convert_keys_to_distances(Call& call, const KdTree& tree, const double* source,
                               std::span<double> keys) {
  const auto get_target = [&](double key) { return tree.get_point(tree.model.get_position(key)); };
  const std::size_t dimension = tree.dimension;
  PollCounter poll_counter(call);
  while (keys.size() > 1 && dimension < kMinVectorizedDimension) {
    const std::size_t count = std::min(keys.size(), kLanes);
    HWY_ALIGN double targets[kMinVectorizedDimension * kLanes], distances[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const double* target = get_target(keys[std::min(lane, count - 1)]);
      for (std::size_t axis = 0; axis < dimension; ++axis) {
        targets[axis * kLanes + lane] = target[axis];
      }
    }
    compute_lane_distances(call, {source, dimension}, targets, kLanes, count, distances);
    std::copy_n(distances, count, keys.data());
    keys = keys.subspan(count);
    poll_counter.add_work(count * dimension);
  }
  for (double& key : keys) {
    key = compute_distance(call, source, get_target(key), dimension);
    poll_counter.add_work(dimension);
  }
}

// Writes distances[first] to distances[first + kLanes - 1].
void compute_distance_vector(Call& call, const Points& points, std::size_t source,
                             std::size_t first, double* distances) {
  const double* first_column = points.get_column(0);
  const VectorView<double> source_point(first_column + source, points.dimension,
                                        static_cast<std::ptrdiff_t>(points.stride));
  compute_lane_distances(call, source_point, first_column + first, points.stride,
                         points.count - std::min(first, points.count), distances + first);
}

void compute_distance_row(Call& call, const Points& points, std::size_t source, std::size_t count,
                          double* distances) {
  for (std::size_t first = 0; first < simd::pad_count(count); first += kLanes) {
    compute_distance_vector(call, points, source, first, distances);
  }
}

void compute_improving_distances(Call& call, const Points& points, const EstimateModel& model,
                                 std::size_t source, double core_distance, const PrimState& state,
                                 double* distances) {
  const double* core_distances = state.core_distances.data();
  const double* min_weights = state.min_weights.data();
  const Vector source_core = broadcast(core_distance);
  const Vector threshold_factor = broadcast(1 + model.relative_error);
  for (std::size_t first = 0; first < simd::pad_count(points.count); first += kLanes) {
    hn::Store(broadcast(kInfinity), kTag, distances + first);
    const Vector weight = hn::Load(kTag, min_weights + first);
    const Mask has_smaller_cores =
        hn::Max(source_core, hn::Load(kTag, core_distances + first)) < weight;
    if (hn::AllFalse(kTag, has_smaller_cores)) continue;
    Vector estimate = hn::Zero(kTag);
    for (std::size_t axis = 0; axis < points.dimension; ++axis) {
      const double* column = points.get_column(axis);
      const Vector difference = hn::Load(kTag, column + first) - broadcast(column[source]);
      estimate = hn::MulAdd(difference, difference, estimate);
    }
    // Lemma (distance-estimate): at this threshold or above, the distance is at least `weight`.
    const Mask may_be_nearer = estimate < weight * weight * threshold_factor;
    if (hn::AllFalse(kTag, hn::And(has_smaller_cores, may_be_nearer))) continue;
    compute_distance_vector(call, points, source, first, distances);
  }
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(compute_distance);
HWY_EXPORT(convert_keys_to_distances);
HWY_EXPORT(compute_distance_row);
HWY_EXPORT(compute_improving_distances);

double round_distance_exactly(Call& call, VectorView<double> a, VectorView<double> b, double low,
                              double high) {
  // Along one axis the distance is one subtraction, and its exact value is often a midpoint.
  std::size_t differing_axis_count = 0;
  double manhattan_distance = 0;
  for (std::size_t axis = 0; axis < a.size; ++axis) {
    differing_axis_count += a[axis] != b[axis] ? 1 : 0;
    manhattan_distance += std::fabs(a[axis] - b[axis]);
  }
  if (differing_axis_count == 1) return manhattan_distance;

  call.record_tier("cluster.exact_distance");
  arith::ExactAccumulator square;
  for (std::size_t axis = 0; axis < a.size; ++axis) {
    add_square(square, 1, arith::two_sum(a[axis], -b[axis]));
  }
  return select_nearer_root(square, low, high);
}

double compute_distance(Call& call, const KdTree& tree, const double* a, const double* b,
                        DistanceUse use) {
  if (tree.metric.kind == VERIKERN_METRIC_EUCLIDEAN) {
    return VERIKERN_DISPATCH(call, compute_distance)(call, a, b, tree.dimension);
  }
  if (tree.metric.is_cosine())
    return compute_cosine_distance(call, a, b, tree.directions.get_dimension());
  return compute_norm_distance(call, tree.metric, a, b, tree.dimension, use);
}

void convert_keys_to_distances(Call& call, const KdTree& tree, const double* source,
                               std::span<double> keys) {
  if (tree.metric.kind == VERIKERN_METRIC_EUCLIDEAN) {
    return VERIKERN_DISPATCH(call, convert_keys_to_distances)(call, tree, source, keys);
  }
  for_each_polled_index(call, keys.size(), 8 * tree.dimension, [&](std::size_t i) {
    keys[i] = compute_distance(call, tree, source,
                               tree.get_exact_point(tree.model.get_position(keys[i])));
  });
}

void compute_distance_row(Call& call, const Points& points, std::size_t source, std::size_t count,
                          double* distances) {
  VERIKERN_DISPATCH(call, compute_distance_row)(call, points, source, count, distances);
}

void compute_improving_distances(Call& call, const Points& points, const EstimateModel& model,
                                 std::size_t source, double core_distance, const PrimState& state,
                                 double* distances) {
  VERIKERN_DISPATCH(call, compute_improving_distances)(call, points, model, source, core_distance,
                                                       state, distances);
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
