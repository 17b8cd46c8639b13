#include "assignment/entry_filter.hpp"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/entry_filter.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

constexpr std::size_t kEntriesPerWord = 64;
alignas(64) constexpr std::array kBitOfEntry = [] {
  std::array<std::uint64_t, kEntriesPerWord> bits{};
  for (std::size_t k = 0; k < kEntriesPerWord; ++k) bits[k] = std::uint64_t{1} << k;
  return bits;
}();

// The pass is bound by memory, and the hardware does not prefetch across pages.
template <class T>
HWY_INLINE void prefetch_word(const T* costs) {
  constexpr std::size_t kDistanceBytes = 4096, kCacheLineBytes = 64;
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(costs) + kDistanceBytes;
  VERIKERN_UNROLL for (std::size_t k = 0; k < kEntriesPerWord * sizeof(T); k += kCacheLineBytes) {
    __builtin_prefetch(
        reinterpret_cast<const void*>(address + k));  // NOLINT(performance-no-int-to-ptr)
  }
}

template <class T, bool kDiscardsNan, bool kIsUniform>
std::size_t select_entries(const void* data, std::ptrdiff_t offset, std::size_t size,
                           const FilterOptions& options, double bound, Index* selected) {
  const T* const costs = static_cast<const T*>(data) + offset;
  const double* const entry_bounds = options.entry_bounds;
  const Vector sign = broadcast(options.sign), bounds = broadcast(bound);
  const hn::RebindToUnsigned<Tag> bits_tag;
  std::size_t count = 0;
  for (std::size_t first = 0; first < size; first += kEntriesPerWord) {
    // A set bit selects its entry if NaN is discarded, and otherwise discards it.
    auto lane_bits = hn::Zero(bits_tag);
    // `lane_count` is given only for a partial vector.
    const auto compare = [&](std::size_t k, auto... lane_count) HWY_ATTR {
      const Vector cost = load_doubles(kTag, costs + first + k, lane_count...) * sign;
      Vector limit = bounds;
      if constexpr (!kIsUniform)
        limit = limit + load_doubles(kTag, entry_bounds + first + k, lane_count...);
      const Mask mask = kDiscardsNan ? hn::Le(cost, limit) : hn::Gt(cost, limit);
      lane_bits =
          hn::Or(lane_bits, hn::IfThenElseZero(hn::RebindMask(bits_tag, mask),
                                               hn::LoadU(bits_tag, kBitOfEntry.data() + k)));
    };
    const std::size_t width = std::min(kEntriesPerWord, size - first);
    prefetch_word(costs + first);
    if (width == kEntriesPerWord) {
      VERIKERN_UNROLL for (std::size_t k = 0; k < kEntriesPerWord; k += kLanes) compare(k);
    } else {
      std::size_t k = 0;
      for (; k + kLanes <= width; k += kLanes) compare(k);
      if (k < width) compare(k, width - k);
    }
    std::uint64_t bits = hn::GetLane(hn::SumOfLanes(bits_tag, lane_bits));
    bits = (kDiscardsNan ? bits : ~bits) & (~std::uint64_t{0} >> (kEntriesPerWord - width));
    // Most words select at most four entries, so writing four at a time avoids a mispredicted
    // branch.
    Index* next = selected + count;
    count += std::popcount(bits);
    do {
      VERIKERN_UNROLL for (std::size_t k = 0; k < kIndicesPerStore; ++k) {
        *next++ = static_cast<Index>(first + std::countr_zero(bits));
        bits &= bits - 1;
      }
    } while (bits != 0);
  }
  return count;
}

template <class T, bool kDiscardsNan>
EntryFilter::Kernel get_kernel(const FilterOptions& options) {
  return options.entry_bounds == nullptr ? select_entries<T, kDiscardsNan, true>
                                         : select_entries<T, kDiscardsNan, false>;
}

}  // namespace

EntryFilter::Kernel get_filter_kernel_on_target(std::int32_t type, const FilterOptions& options) {
  if (type == VERIKERN_INT64) return get_kernel<std::int64_t, false>(options);
  if (type == VERIKERN_FLOAT32)
    return options.discards_nan ? get_kernel<float, true>(options)
                                : get_kernel<float, false>(options);
  return options.discards_nan ? get_kernel<double, true>(options)
                              : get_kernel<double, false>(options);
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment {

HWY_EXPORT(get_filter_kernel_on_target);

EntryFilter::EntryFilter(Call& call, Arena& scratch, const void* data, std::int32_t type,
                         const FilterOptions& options)
    : kernel_(VERIKERN_DISPATCH(call, get_filter_kernel_on_target)(type, options)),
      data_(data),
      options_(options),
      selected_(scratch.allocate<Index>(options.max_size + kIndicesPerStore)),
      poller_(call) {}

}  // namespace verikern::fast::assignment
#endif
