// Reads doubles, floats or 64-bit integers into vectors of doubles. Compiled once for each SIMD
// target.
#if defined(VERIKERN_SIMD_LOAD_DOUBLES) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_SIMD_LOAD_DOUBLES
#undef VERIKERN_SIMD_LOAD_DOUBLES
#else
#define VERIKERN_SIMD_LOAD_DOUBLES
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T, class D, class Loaded>
HWY_INLINE hn::Vec<D> to_doubles(D d, Loaded loaded) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(d, loaded);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return hn::ConvertTo(d, loaded);
  } else {
    return loaded;
  }
}

/// An integer beyond 2^53 is rounded.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_doubles(D d, const T* values) {
  return to_doubles<T>(d, hn::LoadU(hn::Rebind<T, D>(), values));
}

/// values[0] to values[count - 1], read one by one, and zeros for the rest.
template <class D, class Values>
HWY_INLINE hn::Vec<D> gather_first(D d, Values values, std::size_t count) {
  // A vector load of scalars that were just stored would stall, so the lanes are blended in turn.
  auto lanes = hn::Zero(d);
#pragma GCC unroll 16
  for (std::size_t k = 0; k < hn::MaxLanes(D()); ++k) {
    if (k < count) {
      const auto is_lane = hn::AndNot(hn::FirstN(d, k), hn::FirstN(d, k + 1));
      lanes = hn::IfThenElse(is_lane, hn::Set(d, static_cast<hn::TFromD<D>>(values[k])), lanes);
    }
  }
  return lanes;
}

/// Reads only `count` values, fewer than a vector, and gives zeros for the rest.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_first(D d, const T* values, std::size_t count) {
#if HWY_TARGET <= HWY_AVX2 && HWY_ARCH_X86 && !HWY_MEM_OPS_MIGHT_FAULT
  return hn::MaskedLoad(hn::FirstN(d, count), d, values);
#else
  return gather_first(d, values, count);
#endif
}

template <class D, class T>
HWY_INLINE hn::Vec<D> load_doubles(D d, const T* values, std::size_t count) {
  return to_doubles<T>(d, load_first(hn::Rebind<T, D>(), values, count));
}

}  // namespace verikern::fast::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
