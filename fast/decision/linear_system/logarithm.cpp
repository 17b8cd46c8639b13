#include "decision/linear_system/logarithm.hpp"

#include <cmath>

#include "arith/error_bounds.hpp"
#include "arith/exact_accumulator.hpp"

namespace verikern::fast::decision {
namespace {

/// Their sum is within 2^-109 of log 2.
constexpr double kLog2High = 0x1.62e42fefa39efp-1, kLog2Low = 0x1.abc9e3b39803fp-56;

/// For x in [0.7, 1.4], returns log x = 2 atanh((x - 1) / (x + 1)) with a relative error below
/// 2^-50.
double compute_logarithm_near_one(double x) {
  VERIKERN_ASSERT(x >= 0.7 && x <= 1.4);
  constexpr int kLastPower = 25;
  const double ratio = (x - 1) / (x + 1), square = ratio * ratio;
  double series = 0;
  for (int power = kLastPower; power > 0; power -= 2) series = series * square + 1.0 / power;
  return 2 * ratio * series;
}

}  // namespace

void ScaledProduct::store_significand(double rounded) {
  int exponent = 0;
  significand_ = std::frexp(rounded, &exponent);
  exponent_ += exponent;
  ++rounding_count_;
}

void ScaledProduct::multiply(double factor) {
  VERIKERN_ASSERT(std::isfinite(factor) && factor != 0);
  int exponent = 0;
  store_significand(significand_ * std::frexp(factor, &exponent));
  exponent_ += exponent;
}

void ScaledProduct::divide(double divisor) {
  VERIKERN_ASSERT(std::isfinite(divisor) && divisor != 0);
  int exponent = 0;
  store_significand(significand_ / std::frexp(divisor, &exponent));
  exponent_ -= exponent;
}

SignedLogarithm ScaledProduct::enclose_logarithm(double correction, arith::UpperBound error) const {
  const double magnitude = std::fabs(significand_);
  const bool is_doubled = magnitude < 0.7;
  const double logarithm = compute_logarithm_near_one(is_doubled ? 2 * magnitude : magnitude);
  const auto exponent = static_cast<double>(exponent_ - (is_doubled ? 1 : 0));
  const double radius =
      arith::inflate_upper_bound(error + 0x1p-53 * rounding_count_ +
                                 0x1p-50 * std::fabs(logarithm) + 0x1p-109 * std::fabs(exponent));
  arith::ExactAccumulator total;
  total.add_product(exponent, kLog2High);
  total.add_product(exponent, kLog2Low);
  total.add(logarithm);
  total.add(correction);
  total.add(-radius);
  const double lower = total.round(arith::Rounding::down);
  total.add(2 * radius);
  return {significand_ < 0 ? -1 : 1, lower, total.round(arith::Rounding::up)};
}

}  // namespace verikern::fast::decision
