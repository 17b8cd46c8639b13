// The exact numbers of certificates. They share no code with the arithmetic of the decisions.
#pragma once

#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace verikern::fast::decision::certificate {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

/// The name of the job in an over_budget message.
constexpr const char* kJob = "the certificate";

inline std::size_t get_bit_length(const Integer& x) { return x.is_zero() ? 0 : msb(abs(x)) + 1; }

/// A finite double as significand * 2^exponent. The significand is odd, or both are 0.
struct SplitDouble {
  explicit SplitDouble(double x) {
    significand = static_cast<std::int64_t>(std::frexp(x, &exponent) * 0x1p53);
    if (significand == 0) return;
    const int zero_count = std::countr_zero(static_cast<std::uint64_t>(significand));
    significand >>= zero_count;
    exponent += zero_count - 53;
  }

  std::int64_t significand = 0;
  int exponent = 0;
};

/// The denominator is positive. Fractions are not reduced: each takes part in a few operations.
struct Fraction {
  Fraction() = default;
  Fraction(Integer dividend, Integer divisor)
      : numerator(std::move(dividend)), denominator(std::move(divisor)) {}
  /// x must be finite.
  explicit Fraction(double x) {
    const SplitDouble parts(x);
    numerator = parts.significand;
    (parts.exponent >= 0 ? numerator : denominator) <<= std::abs(parts.exponent);
  }

  Fraction operator-() const { return {-numerator, denominator}; }
  Fraction operator*(const Fraction& other) const {
    return {numerator * other.numerator, denominator * other.denominator};
  }
  std::strong_ordering operator<=>(const Fraction& other) const {
    return (numerator * other.denominator).compare(other.numerator * denominator) <=> 0;
  }
  bool operator==(const Fraction& other) const { return std::is_eq(*this <=> other); }
  bool is_zero() const { return numerator.is_zero(); }

  Integer numerator = 0, denominator = 1;
};

}  // namespace verikern::fast::decision::certificate
