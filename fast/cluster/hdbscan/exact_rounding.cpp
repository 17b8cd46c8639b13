#include "cluster/hdbscan/exact_rounding.hpp"

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/common.hpp"
#include "core/polling.hpp"
#include "exact/integer.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

using exact::Integer;

// Requires x to be a multiple of 2^unit_exponent.
Integer to_integer(double x, int unit_exponent) {
  const arith::Dyadic dyadic(x);
  if (dyadic.odd == 0) return 0;
  return exact::make_power_of_two(dyadic.exponent - unit_exponent) * dyadic.odd;
}

// An exponent whose power of two divides every midpoint from `lower` up.
int get_midpoint_unit(double lower) { return arith::decode_double(lower).exponent - 1; }

// Bisects the bit patterns. compare(m) has the sign of the distance minus m * 2^unit_exponent.
double bisect_midpoints(arith::Enclosure<double> enclosure, int unit_exponent,
                        FunctionRef<int(const Integer&)> compare) {
  VERIKERN_ASSERT(enclosure.lower > 0 && enclosure.lower <= enclosure.upper);
  auto low = std::bit_cast<std::uint64_t>(enclosure.lower);
  for (auto high = std::bit_cast<std::uint64_t>(enclosure.upper); low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    const int sign = compare(to_integer(std::bit_cast<double>(middle), unit_exponent + 1) +
                             to_integer(std::bit_cast<double>(middle + 1), unit_exponent + 1));
    if (sign > 0 || (sign == 0 && middle % 2 == 1)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::bit_cast<double>(low);
}

}  // namespace

double round_cosine_exactly(Call& call, std::span<const double> a, std::span<const double> b,
                            arith::Enclosure<double> enclosure) {
  call.record_tier("cluster.exact_cosine");
  const int a_unit = arith::find_lowest_bit(a), b_unit = arith::find_lowest_bit(b);
  Integer dot, a_square, b_square;
  for_each_polled_index(call, a.size(), 256, [&](std::size_t axis) {
    const Integer u = to_integer(a[axis], a_unit), v = to_integer(b[axis], b_unit);
    dot += u * v;
    a_square += u * u;
    b_square += v * v;
  });
  // The distance exceeds m exactly if 1 - m exceeds the cosine, and x |x| is increasing.
  const int unit = get_midpoint_unit(enclosure.lower);
  const Integer one = exact::make_power_of_two(-unit), norms = a_square * b_square;
  const Integer scaled_dot = dot * abs(dot) * one * one;
  return bisect_midpoints(enclosure, unit, [&](const Integer& midpoint) {
    const Integer cosine = one - midpoint;
    return Integer(cosine * abs(cosine) * norms).compare(scaled_dot);
  });
}

double round_minkowski_exactly(Call& call, std::span<const double> a, std::span<const double> b,
                               unsigned p, arith::Enclosure<double> enclosure) {
  call.record_tier("cluster.exact_minkowski");
  int unit = get_midpoint_unit(enclosure.lower);
  for (const std::span<const double> point : {a, b}) {
    for (const double x : point) unit = x == 0 ? unit : std::min(unit, arith::Dyadic(x).exponent);
  }
  Integer sum;
  for_each_polled_index(call, a.size(), std::size_t{256} * p, [&](std::size_t axis) {
    if (a[axis] == b[axis]) return;
    sum += pow(abs(to_integer(a[axis], unit) - to_integer(b[axis], unit)), p);
  });
  return bisect_midpoints(enclosure, unit,
                          [&](const Integer& midpoint) { return sum.compare(pow(midpoint, p)); });
}

}  // namespace verikern::fast::cluster::hdbscan
