// Working matrices. They are row-major, and each row is padded with zeros to a multiple of
// simd::kMaxLanes entries, so that no kernel needs a remainder loop.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "core/assert.hpp"
#include "core/buffer.hpp"
#include "core/call.hpp"
#include "simd/padding.hpp"
#include "verikern/types.hpp"

namespace verikern::fast::linalg {

using IndexSpan = std::span<const std::size_t>;

/// A pass over more entries than this polls for cancellation.
constexpr std::size_t kEntriesPerPoll = std::size_t{1} << 22;

inline void fill_with_zeros(Call& call, std::span<double> entries) {
  for (; entries.size() > kEntriesPerPoll; entries = entries.subspan(kEntriesPerPoll)) {
    std::memset(entries.data(), 0, kEntriesPerPoll * sizeof(double));
    call.poll();
  }
  std::memset(entries.data(), 0, entries.size_bytes());
}

/// Returns the first index of the tile that contains `index`. A tile is an aligned square of
/// kMaxLanes x kMaxLanes entries.
constexpr std::size_t get_tile_start(std::size_t index) {
  return index / simd::kMaxLanes * simd::kMaxLanes;
}

/// Returns the tile boundary at which a recursion halves `count` rows.
constexpr std::size_t get_split_index(std::size_t count) {
  VERIKERN_ASSERT(count > simd::kMaxLanes);
  return simd::pad_count(count / 2);
}

/// A stride of an odd number of cache lines maps a column to all the sets of the cache.
constexpr std::size_t choose_stride(std::size_t col_count) {
  return simd::pad_count(col_count) | (col_count > 8 * simd::kMaxLanes ? simd::kMaxLanes : 0);
}

/// A mutable view of part of a Matrix. Unless a function says otherwise, a block must start at a
/// multiple of kMaxLanes columns, and end at such a multiple or at the padding.
struct Block {
  double* data = nullptr;
  std::size_t rows = 0, cols = 0, stride = 0;

  double* row(std::size_t i) const { return data + i * stride; }
  double& operator()(std::size_t i, std::size_t j) const { return row(i)[j]; }
  Block submatrix(std::size_t first_row, std::size_t first_col, std::size_t row_count,
                  std::size_t col_count) const {
    return {row(first_row) + first_col, row_count, col_count, stride};
  }
  Block top_rows(std::size_t row_count) const { return submatrix(0, 0, row_count, cols); }
  Block columns_from(std::size_t first_col) const {
    return submatrix(0, first_col, rows, cols - first_col);
  }
  MatrixView<double> view() const {
    return {data, rows, cols, static_cast<std::ptrdiff_t>(stride), 1};
  }
  /// Sets all entries to zero, including the padding.
  void clear() const {
    for (std::size_t i = 0; i < rows; ++i) std::fill_n(row(i), simd::pad_count(cols), 0.0);
  }
};

inline MatrixView<double> get_submatrix(MatrixView<double> x, std::size_t first_row,
                                        std::size_t first_col, std::size_t row_count,
                                        std::size_t col_count) {
  VERIKERN_ASSERT(first_row + row_count <= x.rows && first_col + col_count <= x.cols);
  return {&x(first_row, first_col), row_count, col_count, x.row_stride, x.col_stride};
}

/// A block that owns its entries. The constructors initialize them to zero.
class Matrix : public Block {
 public:
  Matrix() = default;
  /// For a matrix with few rows or few columns.
  Matrix(std::size_t row_count, std::size_t col_count) {
    allocate_storage(row_count, col_count);
    std::memset(data, 0, storage_.size() * sizeof(double));
  }
  /// Polls, because the page faults for a large matrix take about 0.6 s per GiB.
  Matrix(Call& call, std::size_t row_count, std::size_t col_count) {
    allocate_storage(row_count, col_count);
    fill_with_zeros(call, storage_);
  }

  /// For a caller that writes every entry before it is read. Only the padding is set to zero.
  static Matrix make_uninitialized(Call& call, std::size_t row_count, std::size_t col_count) {
    Matrix matrix;
    matrix.allocate_storage(row_count, col_count);
    const std::size_t first_col = get_tile_start(col_count);
    for (std::size_t i = 0; i < row_count; ++i) {
      for (std::size_t j = first_col; j < matrix.stride; j += simd::kMaxLanes) {
        std::fill_n(&matrix(i, j), simd::kMaxLanes, 0.0);
      }
      if (i * col_count > kEntriesPerPoll && i % simd::kMaxLanes == 0) call.poll();
    }
    return matrix;
  }

 private:
  void allocate_storage(std::size_t row_count, std::size_t col_count) {
    rows = row_count;
    cols = col_count;
    stride = choose_stride(cols);
    storage_ = Buffer<double>(rows * stride);
    data = storage_.data();
  }

  Buffer<double> storage_;
};

inline Matrix make_identity(Call& call, std::size_t order) {
  Matrix identity(call, order, order);
  for (std::size_t i = 0; i < order; ++i) identity(i, i) = 1;
  return identity;
}

/// A square matrix and storage for its factor, both zero. They share one allocation: glibc would
/// return two allocations of this size to the system after each call, and the page faults of the
/// next call would take longer than the factorization.
class FactorWorkspace {
 public:
  FactorWorkspace(Call& call, std::size_t order) : storage_(call, 2 * order, order) {}

  Block matrix() const { return storage_.top_rows(storage_.cols); }
  Block factor() const {
    return storage_.submatrix(storage_.cols, 0, storage_.cols, storage_.cols);
  }

 private:
  Matrix storage_;
};

}  // namespace verikern::fast::linalg
