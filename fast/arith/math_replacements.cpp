// Replacements for two functions of the C library whose exactness the proofs assume.
// fast/cmake/Platform.cmake turns them on where the library's own can be wrong:
// - Zig links an fma of its own, which rounds some subnormal results twice, and ignores a product
//   just below half an ulp of a power of two. The compiler calls it where the processor may lack
//   FMA.
// - Microsoft's ldexp truncates subnormal results before Windows 11.
#ifdef VERIKERN_REPLACE_MATH_FUNCTIONS

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "arith/double_bits.hpp"
#include "arith/rounding.hpp"

namespace verikern::fast::arith {
namespace {

/// A nonzero number, with the leading bit of its magnitude at bit 125.
struct FmaTerm {
  __uint128_t magnitude;
  bool negative;
  int exponent;
};

FmaTerm normalize_fma_term(__uint128_t magnitude, bool negative, int exponent) {
  const auto high = static_cast<std::uint64_t>(magnitude >> 64);
  const int shift = high != 0 ? std::countl_zero(high) - 2
                              : std::countl_zero(static_cast<std::uint64_t>(magnitude)) + 62;
  return {magnitude << shift, negative, exponent - shift};
}

// The terms have at most 106 bits, so a shift of up to 20 is exact. After a longer one the sum has
// at least 125 bits, and the dropped ones matter only as a sticky bit: Lemma (sticky-bit).
double add_fma_terms(FmaTerm large, FmaTerm small) {
  if (large.exponent < small.exponent) std::swap(large, small);
  const int shift = std::min(large.exponent - small.exponent, 127);
  __uint128_t aligned = small.magnitude >> shift;
  if (aligned << shift != small.magnitude) aligned |= 1;
  const __uint128_t sum =
      (large.negative ? -large.magnitude : large.magnitude) + (small.negative ? -aligned : aligned);
  const std::uint64_t words[] = {static_cast<std::uint64_t>(sum),
                                 static_cast<std::uint64_t>(sum >> 64)};
  return round_to_double(words, large.exponent);
}

}  // namespace
}  // namespace verikern::fast::arith

extern "C" double fma(double a, double b, double c) {
  using namespace verikern::fast::arith;
  if (a == 0 || b == 0 || !std::isfinite(a) || !std::isfinite(b)) return a * b + c;
  if (!std::isfinite(c)) return c;
  if (c == 0) return a * b;
  const BinaryNumber x = decode_double(a), y = decode_double(b), z = decode_double(c);
  return add_fma_terms(normalize_fma_term(__uint128_t{x.magnitude} * y.magnitude,
                                          x.negative != y.negative, x.exponent + y.exponent),
                       normalize_fma_term(z.magnitude, z.negative, z.exponent));
}

extern "C" double ldexp(double x, int exponent) {
  using namespace verikern::fast::arith;
  if (-kExponentBias < exponent && exponent <= kExponentBias)
    return x * make_power_of_two(exponent);
  if (!std::isfinite(x)) return x;
  BinaryNumber number = decode_double(x);
  number.exponent += std::clamp(exponent, -4 * kExponentBias, 4 * kExponentBias);
  return round_to_double(number);
}

#endif
