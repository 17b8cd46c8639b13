// Conversion between doubles and integer counts of 2^unit_exponent.
#pragma once

#include <type_traits>

#include "arith/double_bits.hpp"
#include "arith/outward.hpp"
#include "arith/rounding.hpp"
#include "assignment/problem.hpp"
#include "assignment/wide_integer.hpp"
#include "assignment/width.hpp"

namespace verikern::fast::assignment {

using WidestInteger = WideInteger<kWidestLimbs>;

/// Returns the exponent of the lowest set bit, at most kMaxUnitExponent, which is also the result
/// for zero and infinity.
inline int get_unit_exponent(double value) {
  const arith::BinaryNumber decoded = arith::decode_double(value);
  if (decoded.magnitude == 0) return kMaxUnitExponent;
  return std::min(kMaxUnitExponent, decoded.exponent + std::countr_zero(decoded.magnitude));
}

/// Doubles and the built-in integers convert by multiplying with 2^unit_exponent or its reciprocal,
/// which must both be normal.
inline bool is_normal_unit(int unit_exponent) { return unit_exponent >= -1022; }

/// A number beyond 4 L converts to 4 L, where L = 2^kLimitBits: Lemma (integer-range).
template <class Integer>
class UnitConverter {
 public:
  static constexpr int kLimitBits = 8 * static_cast<int>(sizeof(Integer)) - kIntegerHeadroomBits;
  static constexpr bool kIsBuiltIn = kLimbsOf<Integer> <= 2;

  explicit UnitConverter(int unit_exponent)
      : unit_exponent_(unit_exponent),
        inverse_unit_(kIsBuiltIn ? arith::make_power_of_two(-unit_exponent) : 0),
        unit_(kIsBuiltIn ? arith::make_power_of_two(unit_exponent) : 0) {}

  /// If true, |x| <= L.
  static bool is_in_range(const Integer& x) {
    if constexpr (kIsBuiltIn) {
      constexpr auto kLimit = shift_left<Integer>(1, kLimitBits);
      return -kLimit < x && x < kLimit;
    } else {
      return UnitConverter<std::int64_t>::is_in_range(static_cast<std::int64_t>(x.words.back()));
    }
  }

  /// Returns the greatest count that is not above significand * 2^exponent.
  Integer floor_to_units(std::int64_t significand, int exponent) const {
    const int shift = exponent - unit_exponent_;
    if (shift <= 0 || significand == 0) return significand >> std::clamp(-shift, 0, 63);
    const auto magnitude = static_cast<Word>(significand < 0 ? -significand : significand);
    if (shift + static_cast<int>(std::bit_width(magnitude)) > kClampBits) {
      return shift_left<Integer>(significand < 0 ? -1 : 1, kClampBits);
    }
    return shift_left<Integer>(significand, shift);
  }
  Integer floor_to_units(double x) const {
    const arith::BinaryNumber decoded = arith::decode_double(x);
    const auto magnitude = static_cast<std::int64_t>(decoded.magnitude);
    return floor_to_units(decoded.negative ? -magnitude : magnitude, decoded.exponent);
  }

  /// Exact for a multiple of the unit.
  Integer to_units(double x) const {
    if constexpr (std::is_same_v<Integer, std::int64_t>) {
      return static_cast<std::int64_t>(clamp_units(x * inverse_unit_));
    } else if constexpr (kIsBuiltIn) {
      // Three truncations to int64 are faster than the library call for one to Int128.
      const double scaled = clamp_units(x * inverse_unit_) * 0x1p-64;
      const auto high = static_cast<std::int64_t>(scaled);
      const double fraction = (scaled - static_cast<double>(high)) * 0x1p32;
      const auto middle = static_cast<std::int64_t>(fraction);
      const auto low = static_cast<std::int64_t>((fraction - static_cast<double>(middle)) * 0x1p32);
      return (Int128{high} << 64) + (Int128{middle} << 32) + low;
    } else {
      return floor_to_units(x);
    }
  }
  Integer to_units(const Edge& edge) const {
    if (edge.remainder == 0) [[likely]] {
      return to_units(edge.cost);
    }
    // A clamped cost takes no remainder, which could bring it back below 4 L.
    const Integer cost = to_units(edge.cost);
    return is_clamped(cost) ? cost : cost + floor_to_units(edge.remainder, 0);
  }

  /// Returns a double that is not below `x` units.
  double to_upper_bound(const Integer& x) const {
    if constexpr (kIsBuiltIn) {
      return x == 0 ? 0 : arith::next_up(static_cast<double>(x) * unit_);
    } else {
      const auto [floor, exponent, is_zero] = get_leading_bits(x);
      return is_zero ? 0 : scale_upward(floor + 1, exponent);
    }
  }
  /// For the multi-limb types: returns a double that is not above `x` units.
  double to_lower_bound(const Integer& x) const {
    const auto [floor, exponent, is_zero] = get_leading_bits(x);
    return -scale_upward(-floor, exponent);
  }

 private:
  static constexpr int kClampBits = kLimitBits + 2;
  // With this order of operands, NaN gives the upper limit.
  static double clamp_units(double units) {
    constexpr double kMaxUnits = arith::make_power_of_two(kIsBuiltIn ? kClampBits : 0);
    return std::max(-kMaxUnits, std::min(kMaxUnits, units));
  }
  /// floor * 2^exponent <= x * unit < (floor + 1) * 2^exponent, and |floor| <= 2^52.
  struct LeadingBits {
    std::int64_t floor;
    int exponent;
    bool is_zero;
  };
  LeadingBits get_leading_bits(const Integer& x) const {
    const int bit_count = count_magnitude_bits(x.words.data(), kLimbsOf<Integer>);
    const int shift = std::max(0, bit_count - arith::kFractionBits);
    const std::size_t low = std::min<std::size_t>(shift / 64, kLimbsOf<Integer> - 2);
    const auto pair = std::bit_cast<Int128>(std::array{x.words[low], x.words[low + 1]});
    const auto floor = static_cast<std::int64_t>(pair >> (shift - 64 * low));
    return {floor, unit_exponent_ + shift, floor == 0};
  }
  // The exponent is at least that of the subnormals, so only an overflow is inexact.
  static double scale_upward(std::int64_t significand, int exponent) {
    return std::max(arith::scale_by_power_of_two(static_cast<double>(significand), exponent),
                    std::numeric_limits<double>::lowest());
  }
  static bool is_clamped(const Integer& x) {
    const auto max_units = shift_left<Integer>(1, kClampBits);
    return !(-max_units < x && x < max_units);
  }

  int unit_exponent_;
  double inverse_unit_, unit_;
};

}  // namespace verikern::fast::assignment
