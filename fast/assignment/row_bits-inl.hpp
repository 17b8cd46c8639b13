// Tests up to 64 consecutive costs of a row at once. Compiled once for each SIMD target.
#if defined(VERIKERN_ASSIGNMENT_ROW_BITS) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_ASSIGNMENT_ROW_BITS
#undef VERIKERN_ASSIGNMENT_ROW_BITS
#else
#define VERIKERN_ASSIGNMENT_ROW_BITS
#endif

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {

constexpr std::size_t kWordBits = 64;

/// Returns a word whose bit k is the result for column first + k, for the columns below
/// min(first + 64, col_count). test(j) gives the mask of the vector at column j. It never reads
/// beyond the row, which must have at least one whole vector.
template <class D, class Test>
HWY_INLINE std::uint64_t test_cols(D tag, std::size_t first, std::size_t col_count,
                                   const Test& test) {
  constexpr std::size_t kCount = hwy::HWY_NAMESPACE::MaxLanes(D()), kUnrolledCols = 16;
  const auto get_bits = [&](std::size_t j) HWY_ATTR -> std::uint64_t {
    std::uint8_t bytes[8] = {};
    hwy::HWY_NAMESPACE::StoreMaskBits(tag, test(j), bytes);
    return kCount > 8 ? bytes[0] | bytes[1] << 8 : bytes[0];
  };
  const std::size_t size = std::min(kWordBits, col_count - first);
  std::uint64_t bits = 0;
  std::size_t k = 0;
  for (; k + kUnrolledCols <= size; k += kUnrolledCols) {
    std::uint64_t block_bits = 0;
    VERIKERN_UNROLL
    for (std::size_t lane = 0; lane < kUnrolledCols; lane += kCount)
      block_bits |= get_bits(first + k + lane) << lane;
    bits |= block_bits << k;
  }
  for (; k + kCount <= size; k += kCount) bits |= get_bits(first + k) << k;
  if (k < size) bits |= get_bits(col_count - kCount) >> (k + kCount - size) << k;
  return bits;
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
