// The number types of the SIMD search: exact multiples of 2^unit_exponent in one double or in two.
#pragma once

#include <cmath>

#include "assignment/limbs.hpp"
#include "assignment/units.hpp"

namespace verikern::fast::assignment {

/// Lemma (one-double).
class OneDouble {
 public:
  using Number = double;
  using Integer = std::int64_t;

  // An int64 cost from 2^53 on rounds as it is read. With prices below 2^52, any distance that
  // includes such a cost still fails the range check.
  static int get_limit_bits(const Problem& problem) {
    return problem.type == VERIKERN_INT64 ? kOneDoubleBits - 1 : kOneDoubleBits;
  }
  explicit OneDouble(const Problem& problem)
      : unit_exponent_(problem.unit_exponent),
        limit_(arith::make_power_of_two(unit_exponent_ + get_limit_bits(problem))),
        initial_price(problem.row_count > 0 && problem.get_cost(0, 0) > 0 ? limit_ / 2 : 0) {}

  bool is_in_range(double x) const { return std::fabs(x) < limit_; }
  static double normalize(double x) { return x; }
  double get_initial_reduced_cost(double cost) const { return cost - initial_price; }
  double from_integer(Integer x) const {
    return static_cast<double>(x) * arith::make_power_of_two(unit_exponent_);
  }
  Integer to_integer(double x) const {
    return static_cast<Integer>(x * arith::make_power_of_two(-unit_exponent_));
  }

 private:
  int unit_exponent_;
  double limit_;

 public:
  /// Adding one constant to all prices, and subtracting it from the rows' duals, changes no
  /// comparison. It centers positive costs in the range, so that those of the form 1 - x fit.
  const double initial_price;
};

/// Lemma (two-doubles).
class TwoDoubles {
 public:
  using Number = Limbs;
  using Integer = Int128;

  static int get_limit_bits(const Problem& /*problem*/) { return kTwoDoubleBits; }
  explicit TwoDoubles(const Problem& problem)
      : splitter(1.5 * arith::make_power_of_two(problem.unit_exponent + kLowLimbBits + 52)),
        unit_exponent_(problem.unit_exponent),
        limit_(arith::make_power_of_two(unit_exponent_ + kTwoDoubleBits)) {}

  bool is_in_range(Limbs x) const { return std::fabs(x.high) < limit_; }
  Limbs normalize(Limbs x) const { return propagate_carry(x, splitter); }
  Limbs get_initial_reduced_cost(double cost) const { return normalize({0, cost}); }
  Limbs from_integer(Integer x) const {
    const auto high = static_cast<std::int64_t>(x >> kLowLimbBits);
    const auto low = static_cast<std::int64_t>(x - (Integer{high} << kLowLimbBits));
    return normalize(
        {static_cast<double>(high) * arith::make_power_of_two(unit_exponent_ + kLowLimbBits),
         static_cast<double>(low) * arith::make_power_of_two(unit_exponent_)});
  }
  Integer to_integer(Limbs x) const {
    const auto high = static_cast<std::int64_t>(
        x.high * arith::make_power_of_two(-unit_exponent_ - kLowLimbBits));
    const auto low = static_cast<std::int64_t>(x.low * arith::make_power_of_two(-unit_exponent_));
    return (Integer{high} << kLowLimbBits) + low;
  }

  /// Adding and then subtracting it rounds to a multiple of the high limb's unit.
  double splitter;
  static constexpr double initial_price = 0;

 private:
  int unit_exponent_;
  double limit_;
};

}  // namespace verikern::fast::assignment
