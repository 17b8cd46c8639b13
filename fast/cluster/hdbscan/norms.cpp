#include "cluster/hdbscan/norms.hpp"

#include <algorithm>
#include <array>

#include "arith/exact_accumulator.hpp"
#include "cluster/hdbscan/exact_rounding.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/norms.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cluster/hdbscan/binary_parts-inl.hpp"
#include "cluster/hdbscan/double_word-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

// Rounding is monotonic, so the greatest rounded difference is the rounded greatest difference.
HWY_INLINE double compute_chebyshev_distance(const double* a, const double* b,
                                             std::size_t dimension) {
  Vector maxima = hn::Zero(kTag);
  std::size_t axis = 0;
  for (; axis + kLanes <= dimension; axis += kLanes) {
    maxima = hn::Max(maxima, hn::Abs(hn::LoadU(kTag, a + axis) - hn::LoadU(kTag, b + axis)));
  }
  double maximum = reduce_max(maxima);
  for (; axis < dimension; ++axis) maximum = std::max(maximum, std::fabs(a[axis] - b[axis]));
  return maximum;
}

// Returns |a - b| exactly.
HWY_INLINE arith::Rounded<double> subtract_magnitude(double a, double b) {
  return arith::two_sum(std::max(a, b), -std::min(a, b));
}

// Lemma (manhattan-enclosure).
double compute_manhattan_distance(Call& call, const double* a, const double* b,
                                  std::size_t dimension) {
  double head = 0, tail = 0;
  std::size_t axis = 0;
  if (dimension >= 2 * simd::kMaxLanes) {
    DoubleWord sum = make_word(0);
    for (; axis + kLanes <= dimension; axis += kLanes) {
      const Vector u = hn::LoadU(kTag, a + axis), v = hn::LoadU(kTag, b + axis);
      accumulate_word(sum, add_exactly(hn::Max(u, v), hn::Neg(hn::Min(u, v))));
    }
    sum = reduce_word(sum);
    head = hn::GetLane(sum.head);
    tail = hn::GetLane(sum.tail);
  }
  for (; axis < dimension; ++axis) {
    const auto term = subtract_magnitude(a[axis], b[axis]);
    const auto sum = arith::two_sum(head, term.value);
    head = sum.value;
    tail += sum.error + term.error;
  }
  const auto factor = static_cast<double>(dimension + 8);
  const double margin = head * (factor * factor * 0x1p-104);
  if (head + (tail - margin) == head + (tail + margin)) return head + tail;

  call.record_tier("cluster.exact_manhattan");
  arith::ExactAccumulator sum;
  for (axis = 0; axis < dimension; ++axis) {
    const auto [value, error] = subtract_magnitude(a[axis], b[axis]);
    sum.add(value);
    sum.add(error);
  }
  return sum.round();
}

HWY_INLINE DoubleWord get_log_of_two() {
  return make_word(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
}

// Horner's rule, from the highest power. The coefficients from `word_term_count` on contribute less
// than 2^-35, and are summed in doubles.
HWY_INLINE DoubleWord evaluate_series(const DoubleWord& x, std::span<const double> coefficients,
                                      std::size_t word_term_count) {
  DoubleWord sum = make_word(0);
  std::size_t k = coefficients.size();
  while (k > word_term_count) sum.head = sum.head * x.head + broadcast(coefficients[--k]);
  while (k > 0) sum = add_words(multiply_words(sum, x), broadcast(coefficients[--k]));
  return sum;
}

// 2 atanh((m - 1) / (m + 1)) for the significand m, with an absolute error below 2^-88.
HWY_NOINLINE void take_logarithm(DoubleWord& x) {
  constexpr double kDenominator = 45045;  // divisible by the odd numbers up to 13
  static constexpr auto kCoefficients = [] {
    std::array<double, 17> coefficients{};
    for (int k = 0; k < 17; ++k) coefficients[k] = 2 * kDenominator / (2 * k + 1);
    return coefficients;
  }();
  const Vector exponent = extract_rounded_exponent(x.head);
  const Vector scale = make_powers_of_two(hn::Neg(exponent));
  const DoubleWord significand{x.head * scale, x.tail * scale};
  const DoubleWord z =
      divide_words(add_words(significand, broadcast(-1)), add_words(significand, broadcast(1)));
  const DoubleWord series = evaluate_series(multiply_words(z, z), kCoefficients, 7);
  x = add_words(multiply_words(series, divide_words(z, make_word(kDenominator))),
                multiply_words(get_log_of_two(), exponent));
}

// Taylor's series, with a relative error below 2^-87. Requires |x| <= 200.
HWY_NOINLINE void take_exponential(DoubleWord& x) {
  constexpr double kDenominator = 362880;  // 9!
  static constexpr auto kCoefficients = [] {
    std::array<double, 21> coefficients{kDenominator};
    for (int k = 1; k < 21; ++k) coefficients[k] = coefficients[k - 1] / k;
    return coefficients;
  }();
  const Vector exponent = round_to_integers(x.head * broadcast(1.4426950408889634));
  const DoubleWord reduced = add_words(x, multiply_words(get_log_of_two(), hn::Neg(exponent)));
  x = multiply_words(
      divide_words(evaluate_series(reduced, kCoefficients, 10), make_word(kDenominator)),
      make_powers_of_two(exponent));
}

HWY_INLINE DoubleWord raise_to_integer(const DoubleWord& x, unsigned p) {
  DoubleWord power = x;
  for (unsigned bit = std::bit_floor(p) / 2; bit != 0; bit /= 2) {
    power = multiply_words(power, power);
    if ((p & bit) != 0) power = multiply_words(power, x);
  }
  return power;
}

// For an integer p, one Newton step from any guess that its residual shows to be accurate.
HWY_INLINE DoubleWord take_root(DoubleWord x, const Metric& metric) {
  if (metric.has_integer_exponent()) {
    const double guess = std::pow(hn::GetLane(x.head), 1 / metric.p);
    const DoubleWord power = raise_to_integer(make_word(guess), static_cast<unsigned>(metric.p));
    const double residual =
        hn::GetLane(((x.head - power.head) + (x.tail - power.tail)) / power.head);
    if (std::fabs(residual) < 0x1p-43)
      return normalize_word(broadcast(guess), broadcast(guess * residual / metric.p));
  }
  take_logarithm(x);
  x = divide_words(x, make_word(metric.p));
  take_exponential(x);
  return x;
}

// The sum of (difference / scale)^p. Each term is cut into digits of 28 bits, whose sums are exact,
// so neither the order of the axes nor the number of lanes matters.
class PowerSum {
 public:
  HWY_INLINE PowerSum(double p, double scale) : p_(p), scale_(scale) {
    for (Vector& digit : digits_) digit = hn::Zero(kTag);
  }

  HWY_INLINE void add_difference(arith::Rounded<double> difference) {
    heads_[pending_count_] = difference.value;
    // This drops only tails below 2^-200 of the head, whose products could underflow.
    tails_[pending_count_] =
        std::fabs(difference.error) < difference.value * 0x1p-200 ? 0 : difference.error;
    if (++pending_count_ == kLanes) add_pending_terms();
  }

  HWY_INLINE DoubleWord get_total() {
    if (pending_count_ != 0) add_pending_terms();
    DoubleWord total = make_word(0);
    for (const Vector& digit : digits_) total = add_words(total, broadcast(reduce_sum(digit)));
    return total;
  }

 private:
  HWY_NOINLINE void add_pending_terms() {
    const Mask is_pending = hn::FirstN(kTag, std::exchange(pending_count_, 0));
    DoubleWord term{hn::IfThenElse(is_pending, hn::Load(kTag, heads_), broadcast(scale_)),
                    hn::IfThenElseZero(is_pending, hn::Load(kTag, tails_))};
    term = divide_words(term, make_word(scale_));
    Mask is_significant = is_pending;
    if (p_ == std::trunc(p_)) {
      term = raise_to_integer(term, static_cast<unsigned>(p_));
    } else {
      take_logarithm(term);
      term = multiply_words(term, broadcast(p_));
      is_significant = hn::And(is_pending, term.head > broadcast(-100));
      term = {hn::IfThenElseZero(is_significant, term.head),
              hn::IfThenElseZero(is_significant, term.tail)};
      take_exponential(term);
    }
    double rounding_offset = 0x1.8p24;
    for (Vector& sum : digits_) {
      const Vector digit = (term.head + broadcast(rounding_offset)) - broadcast(rounding_offset);
      sum = sum + hn::IfThenElseZero(is_significant, digit);
      term = add_exactly(term.head - digit, term.tail);
      rounding_offset *= 0x1p-28;
    }
  }

  HWY_ALIGN double heads_[kLanes] = {};
  HWY_ALIGN double tails_[kLanes] = {};
  Vector digits_[4];
  double p_, scale_;
  std::size_t pending_count_ = 0;
};

// Lemma (minkowski-enclosure).
double compute_minkowski_distance(Call& call, const Metric& metric, const double* a,
                                  const double* b, std::size_t dimension, DistanceUse use) {
  const double scale = compute_chebyshev_distance(a, b, dimension);
  std::size_t differing_axis_count = 0;
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    differing_axis_count += a[axis] != b[axis] ? 1 : 0;
  }
  const bool is_bound = use == DistanceUse::lower_bound && !metric.has_integer_exponent();
  if (differing_axis_count == 0 || (differing_axis_count == 1 && !is_bound)) return scale;

  PowerSum sum(metric.p, scale);
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    const auto difference = subtract_magnitude(a[axis], b[axis]);
    if (difference.value > scale * 0x1p-150) sum.add_difference(difference);
  }
  const DoubleWord root = multiply_words(take_root(sum.get_total(), metric), broadcast(scale));
  const auto enclosure =
      enclose_word(root, hn::GetLane(root.head) * (is_bound ? 0x1p-79 : 0x1p-80));
  if (is_bound || enclosure.lower == enclosure.upper) return enclosure.lower;
  if (metric.has_integer_exponent()) {
    return round_minkowski_exactly(call, {a, dimension}, {b, dimension},
                                   static_cast<unsigned>(metric.p), enclosure);
  }
  return std::bit_cast<std::uint64_t>(enclosure.lower) % 2 == 0 ? enclosure.lower : enclosure.upper;
}

double compute_norm_distance(Call& call, const Metric& metric, const double* a, const double* b,
                             std::size_t dimension, DistanceUse use) {
  if (metric.kind == VERIKERN_METRIC_CHEBYSHEV) return compute_chebyshev_distance(a, b, dimension);
  if (metric.kind == VERIKERN_METRIC_MANHATTAN)
    return compute_manhattan_distance(call, a, b, dimension);
  return compute_minkowski_distance(call, metric, a, b, dimension, use);
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(compute_norm_distance);

double compute_norm_distance(Call& call, const Metric& metric, const double* a, const double* b,
                             std::size_t dimension, DistanceUse use) {
  return VERIKERN_DISPATCH(call, compute_norm_distance)(call, metric, a, b, dimension, use);
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
