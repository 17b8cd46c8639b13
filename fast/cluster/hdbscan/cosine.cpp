// Lemma (cosine-enclosure): the dot product in double words decides all but small distances, a
// residual decides those, and integers decide a distance that is too near a rounding boundary.
#include "cluster/hdbscan/cosine.hpp"

#include <algorithm>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/exact_rounding.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/cosine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cluster/hdbscan/double_word-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

// The binary exponent of a direction's largest magnitude. The product of that magnitude and any
// double is then a multiple of the least subnormal.
constexpr int kDirectionExponent = 80;

HWY_INLINE DoubleWord compute_dot(const double* a, const double* b, std::size_t dimension) {
  DoubleWord sum = make_word(0);
  std::size_t axis = 0;
  for (; axis + kLanes <= dimension; axis += kLanes) {
    accumulate_word(sum, multiply_exactly(hn::LoadU(kTag, a + axis), hn::LoadU(kTag, b + axis)));
  }
  if (const std::size_t count = dimension - axis; count != 0) {
    accumulate_word(sum,
                    multiply_exactly(load_first(a + axis, count), load_first(b + axis, count)));
  }
  return reduce_word(sum);
}

// `direction` has the row's entries on entry, and its largest magnitude is `max_magnitude`. Returns
// false if scaling would round an entry.
bool complete_direction(double* direction, std::size_t dimension, double max_magnitude) {
  direction[dimension - 1] = max_magnitude == 0 ? arith::make_power_of_two(kDirectionExponent) : 0;
  const int exponent =
      max_magnitude == 0 ? 0 : kDirectionExponent + 1 - arith::get_top_bit(max_magnitude);
  for (std::size_t axis = 0; axis + 1 < dimension; ++axis) {
    const double scaled = arith::scale_by_power_of_two(direction[axis], exponent);
    if (exponent < 0 && arith::scale_by_power_of_two(scaled, -exponent) != direction[axis]) {
      return false;
    }
    direction[axis] = scaled;
  }
  // Not compute_dot, whose last load would read a row that another thread is writing.
  DoubleWord lane_sums = make_word(0);
  std::size_t axis = 0;
  for (; axis + kLanes <= dimension; axis += kLanes) {
    const Vector x = hn::LoadU(kTag, direction + axis);
    accumulate_word(lane_sums, multiply_exactly(x, x));
  }
  DoubleWord square = reduce_word(lane_sums);
  for (; axis < dimension; ++axis) {
    accumulate_word(square,
                    multiply_exactly(broadcast(direction[axis]), broadcast(direction[axis])));
  }
  square = normalize_word(square.head, square.tail);
  // One Newton step for the reciprocal of the root.
  const Vector guess = broadcast(1) / hn::Sqrt(square.head);
  const DoubleWord product = multiply_words(square, multiply_exactly(guess, guess));
  const Vector residual = (broadcast(1) - product.head) - product.tail;
  const DoubleWord inverse = normalize_word(guess, guess * residual * broadcast(0.5));
  direction[dimension] = hn::GetLane(inverse.head);
  direction[dimension + 1] = hn::GetLane(inverse.tail);
  return true;
}

double write_unit_vector(const double* direction, std::size_t dimension, double* coordinates) {
  Vector max_magnitudes = hn::Zero(kTag);
  for (std::size_t axis = 0; axis < dimension; axis += kLanes) {
    max_magnitudes =
        hn::Max(max_magnitudes, hn::Abs(load_first(direction + axis, dimension - axis)));
  }
  const Vector max_magnitude = broadcast(reduce_max(max_magnitudes));
  // Ratios to the largest magnitude are the same for parallel rows. One of them is exactly 1, and
  // is kept out of the sum.
  Vector small_squares = hn::Zero(kTag);
  std::size_t unit_ratio_count = 0;
  for (std::size_t axis = 0; axis < dimension; axis += kLanes) {
    const Vector ratio = load_first(direction + axis, dimension - axis) / max_magnitude;
    const Mask is_unit = hn::Abs(ratio) == broadcast(1);
    unit_ratio_count += hn::CountTrue(kTag, is_unit);
    small_squares = small_squares + hn::IfThenZeroElse(is_unit, ratio * ratio);
    hn::StoreU(ratio, kTag, coordinates + axis);
  }
  const double squared_tangent =
      reduce_sum(small_squares) + static_cast<double>(unit_ratio_count - 1);
  const Vector factor = broadcast(1 / std::sqrt(1 + squared_tangent));
  for (std::size_t axis = 0; axis < dimension; axis += kLanes) {
    hn::StoreU(hn::LoadU(kTag, coordinates + axis) * factor, kTag, coordinates + axis);
  }
  const double max_displacement = static_cast<double>(dimension + 12) * 0x1p-53;
  return 0x1p26 * std::min(0x1p-46 * squared_tangent, max_displacement * max_displacement) +
         1024 * kMinCosineDistance;
}

HWY_INLINE DoubleWord get_inverse_norm(const double* direction, std::size_t dimension) {
  return make_word(direction[dimension], direction[dimension + 1]);
}

// With a's largest coordinate as pivot, the residual w = a_pivot b - b_pivot a has a small relative
// error however small the angle is, and gives the squared sine by Lagrange's identity.
HWY_NOINLINE arith::Enclosure<double> enclose_small_distance(const double* a, const double* b,
                                                             std::size_t dimension,
                                                             const DoubleWord& cosine,
                                                             double dot_error) {
  const auto pivot =
      std::max_element(a, a + dimension,
                       [](double u, double v) { return std::fabs(u) < std::fabs(v); }) -
      a;
  const Vector a_pivot = broadcast(a[pivot]), b_pivot = broadcast(-b[pivot]);
  DoubleWord square = make_word(0), dot = square;
  Vector max_residual = hn::Zero(kTag);
  for (std::size_t axis = 0; axis < dimension; axis += kLanes) {
    const Vector u = load_first(a + axis, dimension - axis),
                 v = load_first(b + axis, dimension - axis);
    const DoubleWord residual =
        add_words(multiply_exactly(v, a_pivot), multiply_exactly(u, b_pivot));
    max_residual = hn::Max(max_residual, hn::Abs(residual.head));
    accumulate_word(square, multiply_words(residual, residual));
    accumulate_word(dot, multiply_words(residual, u));
  }
  const double residual_bound = reduce_max(max_residual);
  if (residual_bound == 0) return {0, 0};
  if (residual_bound < 0x1p-200) return {kMinCosineDistance, kMinCosineDistance};
  const DoubleWord projection = multiply_words(reduce_word(dot), get_inverse_norm(a, dimension));
  const DoubleWord total = reduce_word(square);
  const DoubleWord rejection =
      add_words(total, negate_word(multiply_words(projection, projection)));
  const DoubleWord scale = divide_words(get_inverse_norm(b, dimension), make_word(a[pivot]));
  const DoubleWord distance = divide_words(multiply_words(rejection, multiply_words(scale, scale)),
                                           add_words(cosine, broadcast(1)));
  const double cancellation = hn::GetLane(total.head) / hn::GetLane(rejection.head);
  const auto [lower, upper] =
      enclose_word(distance, hn::GetLane(distance.head) * 4 * cancellation * dot_error);
  return {std::max(lower, kMinCosineDistance), std::max(upper, kMinCosineDistance)};
}

double compute_cosine_distance(Call& call, const double* a, const double* b,
                               std::size_t dimension) {
  const DoubleWord scale =
      multiply_words(get_inverse_norm(a, dimension), get_inverse_norm(b, dimension));
  const DoubleWord cosine = multiply_words(compute_dot(a, b, dimension), scale);
  const auto factor = static_cast<double>(dimension + 16);
  const double dot_error = factor * factor * 0x1p-104;
  auto enclosure = enclose_word(add_words(negate_word(cosine), broadcast(1)), dot_error);
  if (enclosure.lower != enclosure.upper && enclosure.upper < 0x1p-28) {
    call.record_tier("cluster.small_angle");
    enclosure = enclose_small_distance(a, b, dimension, cosine, dot_error);
  }
  if (enclosure.lower == enclosure.upper) return enclosure.lower;
  return round_cosine_exactly(call, {a, dimension}, {b, dimension}, enclosure);
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(complete_direction);
HWY_EXPORT(write_unit_vector);
HWY_EXPORT(compute_cosine_distance);

Directions::Directions(std::size_t row_count, std::size_t column_count)
    : dimension_(column_count + 1), values_(row_count * (dimension_ + 2) + simd::kMaxLanes) {
  std::fill(values_.end() - simd::kMaxLanes, values_.end(), 0.0);
}

void Directions::store_row(Call& call, std::size_t row, VectorView<double> values) const {
  double* direction = &values_[row * (dimension_ + 2)];
  std::uint64_t max_bits = 0;
  for (std::size_t axis = 0; axis < values.size; ++axis) direction[axis] = values[axis];
  for (std::size_t axis = 0; axis < values.size; ++axis) {
    max_bits = std::max(max_bits, get_magnitude_bits(direction[axis]));
  }
  if (max_bits >= get_magnitude_bits(kInfinity)) {
    fail(Status::invalid_argument, "x is NaN or infinite in row %zu", row);
  }
  if (!VERIKERN_DISPATCH(call, complete_direction)(direction, dimension_,
                                                   std::bit_cast<double>(max_bits))) {
    fail(Status::unsupported, "the magnitudes in row %zu of x span more than 2^1100", row);
  }
}

double Directions::write_unit_vector(Call& call, std::size_t row, double* coordinates) const {
  return VERIKERN_DISPATCH(call, write_unit_vector)(get_row(row), dimension_, coordinates);
}

double compute_cosine_distance(Call& call, const double* a, const double* b,
                               std::size_t dimension) {
  return VERIKERN_DISPATCH(call, compute_cosine_distance)(call, a, b, dimension);
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
