// The argument reductions of logarithms and exponentials. Highway compiles this once for each SIMD
// target.
#if defined(VERIKERN_HDBSCAN_BINARY_PARTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_HDBSCAN_BINARY_PARTS_INL
#undef VERIKERN_HDBSCAN_BINARY_PARTS_INL
#else
#define VERIKERN_HDBSCAN_BINARY_PARTS_INL
#endif

#include <hwy/highway.h>

#include <numbers>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

/// Requires |x| < 2^51.
HWY_INLINE Vector round_to_integers(Vector x) {
  return (x + broadcast(0x1.8p52)) - broadcast(0x1.8p52);
}

/// Returns the integer nearest to log2 x, for a positive normal x below 2^1023.
HWY_INLINE Vector extract_rounded_exponent(Vector x) {
  const hn::RebindToUnsigned<Tag> word_tag;
  const auto field = hn::ShiftRight<52>(hn::BitCast(word_tag, x * broadcast(std::numbers::sqrt2)));
  return hn::Or(hn::BitCast(kTag, field), broadcast(0x1p52)) - broadcast(0x1p52 + 1023);
}

/// Requires integers from -1022 to 1023.
HWY_INLINE Vector make_powers_of_two(Vector exponents) {
  const hn::RebindToUnsigned<Tag> word_tag;
  return hn::BitCast(
      kTag, hn::ShiftLeft<52>(hn::BitCast(word_tag, exponents + broadcast(0x1p52 + 1023))));
}

}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
