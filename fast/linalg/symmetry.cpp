// A SIMD filter passes each block whose entries all agree with their mirror images in relative
// terms. The scalar rule, is_mismatch, decides the remaining blocks.
#include "linalg/symmetry.hpp"

#include <algorithm>
#include <cmath>

#include "core/assert.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/symmetry.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

/// Whether factor * |x - y| > min(|x|, |y|) holds for no entry x of the tile at (i, j) and its
/// mirror image y.
HWY_INLINE bool is_tile_symmetric(MatrixView<double> a, std::size_t i, std::size_t j,
                                  double factor) {
  Vector rows[kLanes], mirror[kLanes];
  load_tile(a, i, j, rows);
  load_tile(a, j, i, mirror);
  transpose_vectors(mirror);
  const hn::RebindToUnsigned<Tag> word_tag;
  auto different_bits = hn::Zero(word_tag);
  VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
    different_bits = hn::Or(different_bits, hn::BitCast(word_tag, hn::Xor(rows[k], mirror[k])));
  }
  if (hn::AllTrue(word_tag, different_bits == hn::Zero(word_tag))) return true;
  Mask exceeds = hn::FirstN(kTag, 0);
  VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
    const Vector scaled_difference = hn::Abs(rows[k] - mirror[k]) * broadcast(factor);
    exceeds = hn::Or(exceeds, scaled_difference > hn::Min(hn::Abs(rows[k]), hn::Abs(mirror[k])));
  }
  return hn::AllFalse(kTag, exceeds);
}

/// Returns true only if is_tile_symmetric holds on the lower triangle's part of the given rows and
/// columns. That test does not depend on which triangle is the lower one.
bool passes_relative_filter(MatrixView<double> matrix, std::size_t row_begin, std::size_t row_end,
                            std::size_t col_begin, std::size_t col_end, double factor) {
  if (matrix.rows < kLanes) return false;
  const MatrixView<double> a = matrix.row_stride == 1 ? matrix.transposed() : matrix;
  const std::size_t last_tile = a.rows - kLanes;  // which overlaps the one before it
  for (std::size_t i = row_begin; i < row_end; i += kLanes) {
    for (std::size_t j = col_begin; j < col_end && j <= i; j += kLanes) {
      if (!is_tile_symmetric(a, std::min(i, last_tile), std::min(j, last_tile), factor)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(passes_relative_filter);

namespace {

// The difference is multiplied by this, because a product with 1e-6 would underflow.
constexpr double kInverseTolerance = 1e6;
constexpr std::size_t kBlockOrder = 64;

// An entry's rounding error scales with its two diagonal entries, however small cancellation has
// left the entry itself. Requires i > j.
bool is_mismatch(MatrixView<double> a, std::size_t i, std::size_t j) {
  const double scaled_difference = std::fabs(a(i, j) - a(j, i)) * kInverseTolerance;
  if (!(scaled_difference > std::fabs(a(i, j)))) return false;
  const double diagonal_scale = std::sqrt(std::fabs(a(i, i))) * std::sqrt(std::fabs(a(j, j)));
  return !(scaled_difference <= diagonal_scale);
}

/// Scans the lower triangle's part of the given rows and columns, in row-major order.
verikern_asymmetry find_first_mismatch(MatrixView<double> a, std::size_t row_begin,
                                       std::size_t row_end, std::size_t col_begin,
                                       std::size_t col_end) {
  for (std::size_t i = row_begin; i < row_end; ++i) {
    for (std::size_t j = col_begin; j < std::min(i, col_end); ++j) {
      if (is_mismatch(a, i, j)) return {1, j, i};
    }
  }
  return {};
}

bool has_nonzero(VectorView<double> x, std::size_t begin, std::size_t end) {
  for (std::size_t k = begin; k < end; ++k) {
    if (std::fabs(x[k]) > 0) return true;
  }
  return false;
}

bool has_upper_triangle(Call& call, MatrixView<double> a) {
  const bool is_column_major = a.row_stride == 1;
  for (std::size_t k = 0; k < a.rows; ++k) {
    if (is_column_major ? has_nonzero(a.col(k), 0, k) : has_nonzero(a.row(k), k + 1, a.cols)) {
      return true;
    }
    if (k % kBlockOrder == kBlockOrder - 1) call.poll();
  }
  return false;
}

bool has_mismatch_in_block(Call& call, MatrixView<double> a, std::size_t row, std::size_t col) {
  const std::size_t row_end = std::min(a.rows, row + kBlockOrder);
  const std::size_t col_end = std::min(a.cols, col + kBlockOrder);
  const auto passes_filter = VERIKERN_DISPATCH(call, passes_relative_filter);
  if (passes_filter(a, row, row_end, col, col_end, kInverseTolerance)) return false;
  return find_first_mismatch(a, row, row_end, col, col_end).found != 0;
}

}  // namespace

verikern_asymmetry find_asymmetry(Call& call, MatrixView<double> a) {
  VERIKERN_ASSERT(a.rows == a.cols);
  // With equal strides a_ij and a_ji have one address, as in a broadcast scalar.
  if (a.row_stride == a.col_stride) return {};
  const auto order = static_cast<double>(a.rows);
  call.check_budget(0, order * order, "the symmetry check");
  if (!has_upper_triangle(call, a)) return {};
  for (std::size_t row = 0; row < a.rows; row += kBlockOrder) {
    const std::size_t row_end = std::min(a.rows, row + kBlockOrder);
    for (std::size_t col = 0; col <= row; col += kBlockOrder) {
      if (has_mismatch_in_block(call, a, row, col)) {
        return find_first_mismatch(a, row, row_end, col, row_end);
      }
    }
    if (row_end < a.rows) call.poll();
  }
  return {};
}

}  // namespace verikern::fast::linalg
#endif
