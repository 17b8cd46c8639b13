#include "reference/cluster/hdbscan/distances.hpp"

#include <algorithm>
#include <boost/multiprecision/mpfr.hpp>
#include <cmath>
#include <span>

namespace verikern::reference {
namespace {

using Point = std::span<const Integer>;

// A nonzero distance in units of 2^-kRootShift of the coordinates' has more than 54 integer bits.
constexpr unsigned kRootShift = 54;
// The unit of cosine distances, far below the last bit of the least one.
constexpr unsigned kCosineShift = 700, kMinCosineShift = 600;

FixedPointMatrix to_fixed_point(const Matrix<double>& x) {
  int unit_exponent = 1024;
  for (const double value : x.values) {
    if (value != 0 && std::isfinite(value))
      unit_exponent = std::min(unit_exponent, std::ilogb(value) - 52);
  }
  FixedPointMatrix result{{x.rows, x.cols}, power_of_two(unit_exponent)};
  for (std::size_t i = 0; i < x.values.size(); ++i) {
    result.integers.values[i] =
        numerator((std::isinf(x.values[i]) ? get_infinity() : Rational(x.values[i])) / result.unit);
  }
  return result;
}

// Rounds a number in [floor, floor + 1) to 53 bits, ties to even. `floor` is 0 or has over 54 bits.
Integer round_integer(const Integer& floor, bool is_exact) {
  if (floor == 0) return 0;
  const unsigned dropped_bits = msb(floor) - 52;
  const Integer significand = floor >> dropped_bits;
  const bool is_above_midpoint = !is_exact || lsb(floor) < dropped_bits - 1;
  const bool rounds_up =
      bit_test(floor, dropped_bits - 1) && (is_above_midpoint || bit_test(significand, 0));
  return (rounds_up ? significand + 1 : significand) << dropped_bits;
}

// For an integer p, or 0 for infinity.
Integer compute_norm(Point a, Point b, unsigned p) {
  Integer sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    const Integer difference = a[k] - b[k];
    if (p == 0) {
      sum = std::max(sum, abs(difference));
    } else {
      sum += p == 2 ? difference * difference : pow(abs(difference), p);
    }
  }
  const unsigned degree = std::max(p, 1U);
  sum <<= degree * kRootShift;
  Integer root;
  const bool is_exact = mpz_root(root.backend().data(), sum.backend().data(), degree) != 0;
  return round_integer(root, is_exact);
}

// A norm within a relative 2^-80 of a midpoint counts as that midpoint, unless it is one
// difference.
Integer compute_fractional_norm(Point a, Point b, double p, bool& is_ambiguous) {
  namespace mp = boost::multiprecision;
  using Real = mp::number<mp::mpfr_float_backend<40>, mp::et_off>;
  Real sum = 0;
  std::size_t differing_count = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    differing_count += a[k] != b[k] ? 1 : 0;
    sum += exp(log(Real(abs(a[k] - b[k]))) * p);
  }
  if (differing_count <= 1) return compute_norm(a, b, 0);
  const Integer root(ldexp(exp(log(sum) / p), int{kRootShift + 64}));
  const auto round_with_margin = [&](unsigned margin_bits) -> Integer {
    const Integer low = round_integer(root - (root >> margin_bits), true),
                  high = round_integer(root + (root >> margin_bits), true);
    return (bit_test(low, msb(low) - 52) ? high : low) >> 64;
  };
  is_ambiguous = is_ambiguous || round_with_margin(79) != round_with_margin(81);
  return round_with_margin(80);
}

Integer compute_cosine_distance(Point a, Point b) {
  Integer dot = 0, a_square = 0, b_square = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    dot += a[k] * b[k];
    a_square += a[k] * a[k];
    b_square += b[k] * b[k];
  }
  const Integer one = Integer(1) << kCosineShift, norms = a_square * b_square;
  if (norms == 0) return a_square == b_square ? 0 : one;
  const Integer scaled_square = dot * dot << 2 * kCosineShift;
  const Integer magnitude = sqrt(scaled_square / norms);
  const bool is_exact = magnitude * magnitude * norms == scaled_square;
  if (dot > 0 && magnitude == one) return 0;
  const Integer floor = dot > 0 ? one - magnitude - (is_exact ? 0 : 1) : one + magnitude;
  const Integer min_distance = one >> kMinCosineShift;
  return floor < min_distance ? min_distance : round_integer(floor, is_exact);
}

double get_exponent(const verikern_hdbscan_options& options) {
  if (options.metric == VERIKERN_METRIC_MANHATTAN) return 1;
  if (options.metric == VERIKERN_METRIC_CHEBYSHEV || std::isinf(options.p)) return 0;
  return options.p == 0 ? 2 : options.p;
}

FixedPointMatrix compute_point_distances(const Matrix<double>& x,
                                         const verikern_hdbscan_options& options) {
  const FixedPointMatrix points = to_fixed_point(x);
  const bool is_cosine = options.metric == VERIKERN_METRIC_COSINE;
  const double p = get_exponent(options);
  FixedPointMatrix distances{
      {x.rows, x.rows},
      is_cosine ? 1 / power_of_two(kCosineShift) : points.unit / power_of_two(kRootShift)};
  for (std::size_t i = 0; i < x.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Point a(&points.integers(i, 0), x.cols), b(&points.integers(j, 0), x.cols);
      distances.integers(i, j) = distances.integers(j, i) =
          is_cosine            ? compute_cosine_distance(a, b)
          : p == std::trunc(p) ? compute_norm(a, b, static_cast<unsigned>(p))
                               : compute_fractional_norm(a, b, p, distances.is_ambiguous);
    }
  }
  return distances;
}

}  // namespace

const Rational& get_infinity() {
  static const Rational value = power_of_two(4000);
  return value;
}

Rational to_distance(double entry) {
  return std::isinf(entry) ? get_infinity() : Rational(std::max(entry, 0.0));
}

FixedPointMatrix compute_distances(const Matrix<double>& x,
                                   const verikern_hdbscan_options& options) {
  if (has_points(options)) return compute_point_distances(x, options);
  const bool is_edge_list = options.metric == VERIKERN_METRIC_EDGE_LIST;
  const std::size_t count = is_edge_list ? options.n_rows : x.rows;
  Matrix<double> mirrored(count, count, INFINITY);
  const auto add_edge = [&](std::size_t i, std::size_t j, double entry) {
    mirrored(i, j) = mirrored(j, i) = std::min(mirrored(i, j), std::max(entry, 0.0));
  };
  for (std::size_t i = 0; i < count; ++i) add_edge(i, i, 0);
  for (std::size_t i = 0; i < x.rows; ++i) {
    if (is_edge_list)
      add_edge(static_cast<std::size_t>(x(i, 0)), static_cast<std::size_t>(x(i, 1)), x(i, 2));
    for (std::size_t j = 0; j < i && !is_edge_list; ++j) add_edge(i, j, x(i, j));
  }
  return to_fixed_point(mirrored);
}

Rational round_to_53_bits(const Rational& value) {
  if (value == 0) return 0;
  const Rational scale = power_of_two(static_cast<long>(msb(numerator(value))) -
                                      static_cast<long>(msb(denominator(value))));
  return Rational(to_double(value / scale)) * scale;
}

}  // namespace verikern::reference
