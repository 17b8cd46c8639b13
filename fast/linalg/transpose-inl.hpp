// Transposes a tile in registers. Highway compiles this once for each SIMD target.
#if defined(VERIKERN_LINALG_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_LINALG_TRANSPOSE_INL
#undef VERIKERN_LINALG_TRANSPOSE_INL
#else
#define VERIKERN_LINALG_TRANSPOSE_INL
#endif

#include <hwy/highway.h>

#include <cstddef>

#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"
#include "verikern/types.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

HWY_INLINE void transpose_vectors([[maybe_unused]] Vector (&rows)[kLanes]) {
#if HWY_TARGET == HWY_AVX2
  // This takes half the shuffles of the general method.
  VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; k += 2) {
    const Vector lower = hn::InterleaveLower(kTag, rows[k], rows[k + 1]);
    rows[k + 1] = hn::InterleaveUpper(kTag, rows[k], rows[k + 1]);
    rows[k] = lower;
  }
  VERIKERN_UNROLL for (std::size_t k = 0; k < 2; ++k) {
    const Vector lower = hn::ConcatLowerLower(kTag, rows[k + 2], rows[k]);
    rows[k + 2] = hn::ConcatUpperUpper(kTag, rows[k + 2], rows[k]);
    rows[k] = lower;
  }
#elif HWY_TARGET != HWY_SCALAR
  // Each pass rotates the binary index of every entry in the tile by one bit.
  VERIKERN_UNROLL for (std::size_t pass = 1; pass < kLanes; pass *= 2) {
    Vector deinterleaved[kLanes];
    VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes / 2; ++k) {
      deinterleaved[k] = hn::ConcatEven(kTag, rows[2 * k + 1], rows[2 * k]);
      deinterleaved[k + kLanes / 2] = hn::ConcatOdd(kTag, rows[2 * k + 1], rows[2 * k]);
    }
    VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) rows[k] = deinterleaved[k];
  }
#endif
}

/// Loads the rows of the kLanes x kLanes tile at (i, j) of x, which may have any strides.
HWY_INLINE void load_tile(MatrixView<double> x, std::size_t i, std::size_t j,
                          Vector (&rows)[kLanes]) {
  if (x.col_stride == 1) [[likely]] {
    VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
      rows[k] = hn::LoadU(kTag, &x(i + k, 0) + j);
    }
    return;
  }
  VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
    rows[k] = gather_first(kTag, VectorView<double>(&x(i + k, j), kLanes, x.col_stride), kLanes);
  }
}

/// Loads the rows of the kLanes x kLanes tile at (i, j) of x, whose columns are contiguous.
HWY_INLINE void load_tile_rows(MatrixView<double> x, std::size_t i, std::size_t j,
                               Vector (&rows)[kLanes]) {
  VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
    rows[k] = hn::LoadU(kTag, &x(i, j + k));
  }
  transpose_vectors(rows);
}

}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
