#include "assignment/dense_copy.hpp"

#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/dense_copy.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using TileTag = hn::CappedTag<T, 4>;

// Copies a square tile whose columns are contiguous, and `col_stride` apart, to contiguous rows.
template <class T>
HWY_INLINE void transpose_tile(const T* source, std::ptrdiff_t col_stride, T* target,
                               std::size_t row_stride) {
  const TileTag<T> tag;
  constexpr std::size_t kSize = hn::MaxLanes(TileTag<T>());
  hn::Vec<TileTag<T>> lines[kSize];
  VERIKERN_UNROLL for (std::size_t k = 0; k < kSize; ++k) {
    lines[k] = hn::LoadU(tag, source + static_cast<std::ptrdiff_t>(k) * col_stride);
  }
#if HWY_TARGET != HWY_SCALAR
  // Each pass rotates the binary index of every entry by one bit.
  VERIKERN_UNROLL for (std::size_t pass = 1; pass < kSize; pass *= 2) {
    hn::Vec<TileTag<T>> next[kSize];
    VERIKERN_UNROLL for (std::size_t k = 0; k < kSize / 2; ++k) {
      next[k] = hn::ConcatEven(tag, lines[2 * k + 1], lines[2 * k]);
      next[k + kSize / 2] = hn::ConcatOdd(tag, lines[2 * k + 1], lines[2 * k]);
    }
    VERIKERN_UNROLL for (std::size_t k = 0; k < kSize; ++k) lines[k] = next[k];
  }
#endif
  VERIKERN_UNROLL for (std::size_t k = 0; k < kSize; ++k) {
    hn::StoreU(lines[k], tag, target + k * row_stride);
  }
}

// A band of columns keeps both the reads and the writes of a transposition in the cache.
template <class T>
void copy_bands(Call& call, MatrixView<T> matrix, T* copy) {
  constexpr std::size_t kBandWidth = 128, kTileSize = hn::MaxLanes(TileTag<T>());
  const std::size_t row_count = matrix.rows, col_count = matrix.cols;
  const std::ptrdiff_t col_stride = matrix.col_stride;
  const bool has_tiles = matrix.row_stride == 1 && std::min(row_count, col_count) >= kTileSize;
  PollCounter poller(call);
  for (std::size_t left = 0; left < col_count; left += kBandWidth) {
    const std::size_t right = std::min(left + kBandWidth, col_count);
    for (std::size_t top = 0; top < row_count; top += has_tiles ? kTileSize : 1) {
      if (has_tiles) {
        // The last tile in each direction overlaps the one before it.
        const std::size_t i = std::min(top, row_count - kTileSize);
        const T* const source = matrix.data + i;
        T* const target = copy + i * col_count;
        for (std::size_t next = left; next < right; next += kTileSize) {
          const std::size_t j = std::min(next, col_count - kTileSize);
          transpose_tile(source + static_cast<std::ptrdiff_t>(j) * col_stride, col_stride,
                         target + j, col_count);
        }
      } else {
        const VectorView<T> row = matrix.row(top);
#pragma GCC unroll 4
        for (std::size_t j = left; j < right; ++j) copy[top * col_count + j] = row[j];
      }
      poller.add_work(kBandWidth * kTileSize);
    }
  }
}

}  // namespace

void copy_float64_on_target(Call& call, MatrixView<double> matrix, double* copy) {
  copy_bands(call, matrix, copy);
}
void copy_float32_on_target(Call& call, MatrixView<float> matrix, float* copy) {
  copy_bands(call, matrix, copy);
}
void copy_int64_on_target(Call& call, MatrixView<std::int64_t> matrix, std::int64_t* copy) {
  copy_bands(call, matrix, copy);
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment {

HWY_EXPORT(copy_float64_on_target);
HWY_EXPORT(copy_float32_on_target);
HWY_EXPORT(copy_int64_on_target);

template <class T>
T* copy_to_row_major(Call& call, Arena& scratch, MatrixView<T> matrix) {
  T* copy = scratch.allocate<T>(matrix.rows * matrix.cols);
  if constexpr (std::is_same_v<T, double>) {
    VERIKERN_DISPATCH(call, copy_float64_on_target)(call, matrix, copy);
  } else if constexpr (std::is_same_v<T, float>) {
    VERIKERN_DISPATCH(call, copy_float32_on_target)(call, matrix, copy);
  } else {
    VERIKERN_DISPATCH(call, copy_int64_on_target)(call, matrix, copy);
  }
  return copy;
}

template double* copy_to_row_major(Call&, Arena&, MatrixView<double>);
template float* copy_to_row_major(Call&, Arena&, MatrixView<float>);
template std::int64_t* copy_to_row_major(Call&, Arena&, MatrixView<std::int64_t>);

}  // namespace verikern::fast::assignment
#endif
