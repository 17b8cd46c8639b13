// The row-oriented Cholesky factorization: N. J. Higham, "Accuracy and Stability of Numerical
// Algorithms", 2nd edition, SIAM, 2002, section 10.1. Each lane holds a different row, so the
// vector width does not affect the order of any sum.
#include "linalg/reproducible/lower_triangle.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/reproducible/lower_triangle.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::reproducible::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;
constexpr std::size_t kPanelRows = LowerTriangle::kPanelRows;
/// The kernels process this many rows of the triangle at once.
constexpr std::size_t kSegmentRows = 2 * kLanes;
/// The number of segments that are accumulated at once, as many as the registers hold.
constexpr std::size_t kTileSegments = kLanes == 8 ? 8 : std::min<std::size_t>(kSegmentRows, 4);
static_assert(kPanelRows % kSegmentRows == 0 && kSegmentRows % kTileSegments == 0);

/// kSegmentRows consecutive entries of a column.
struct Segment {
  Vector first, second;
};

HWY_INLINE Segment load_segment(const double* source) {
  return {hn::Load(kTag, source), hn::Load(kTag, source + kLanes)};
}

HWY_INLINE void store_segment(const Segment& segment, double* destination) {
  hn::Store(segment.first, kTag, destination);
  hn::Store(segment.second, kTag, destination + kLanes);
}

/// Not fused, because some processors have no fused multiply-add.
HWY_INLINE void add_scaled_segment(Segment& sum, double weight, const Segment& segment) {
  sum.first += broadcast(weight) * segment.first;
  sum.second += broadcast(weight) * segment.second;
}

/// sums[s] = the sum over k < term_count of weights[s * sum_stride + k * term_stride] times column
/// k of the segments that start at `columns`.
template <std::size_t kCount>
HWY_INLINE void combine_columns(const double* weights, std::size_t sum_stride,
                                std::size_t term_stride, const double* columns,
                                std::size_t term_count, Segment (&sums)[kCount]) {
  VERIKERN_UNROLL for (Segment& sum : sums) sum = {hn::Zero(kTag), hn::Zero(kTag)};
  for (std::size_t k = 0; k < term_count; ++k, weights += term_stride, columns += kPanelRows) {
    const Segment column = load_segment(columns);
    VERIKERN_UNROLL for (std::size_t s = 0; s < kCount; ++s) {
      add_scaled_segment(sums[s], weights[s * sum_stride], column);
    }
  }
}

/// Computes kTileSegments columns of the segment at `first_row`, up to its last diagonal entry.
/// Returns the column of a pivot that is not positive, if there is one.
HWY_INLINE std::optional<std::size_t> factor_tile(LowerTriangle& l, std::size_t first_row,
                                                  std::size_t first_col) {
  Segment sums[kTileSegments];
  double* const columns = &l(first_row, 0);
  const double* weights = &l(first_col, 0);
  combine_columns(weights, 1, kPanelRows, columns, first_col, sums);
  weights += first_col * kPanelRows;
  VERIKERN_UNROLL for (std::size_t s = 0; s < kTileSegments; ++s, weights += kPanelRows) {
    const std::size_t j = first_col + s;
    if (j == l.order()) break;
    double* const entries = columns + j * kPanelRows;
    const Segment original = load_segment(entries);
    const Segment remainder{original.first - sums[s].first, original.second - sums[s].second};
    const bool contains_pivot = j >= first_row;
    if (contains_pivot) store_segment(remainder, entries);
    if (contains_pivot && !(weights[s] > 0)) return j;
    const double root = contains_pivot ? std::sqrt(weights[s]) : weights[s];
    const Segment column{remainder.first / broadcast(root), remainder.second / broadcast(root)};
    store_segment(column, entries);
    if (contains_pivot) entries[j - first_row] = root;
    VERIKERN_UNROLL for (std::size_t later = s + 1; later < kTileSegments; ++later) {
      add_scaled_segment(sums[later], weights[later], column);
    }
  }
  return std::nullopt;
}

std::size_t factor_cholesky(Call& call, LowerTriangle& l) {
  // The segments of a block share each read of the earlier rows, and their divisions overlap.
  constexpr std::size_t kBlockRows = 2 * kPanelRows, kFirstPolledRow = 128;
  for (std::size_t block_row = 0; block_row < l.order(); block_row += kBlockRows) {
    if (block_row >= kFirstPolledRow) call.poll();
    const std::size_t end_row = std::min(l.order(), block_row + kBlockRows);
    for (std::size_t first_col = 0; first_col < end_row; first_col += kTileSegments) {
      for (std::size_t row = std::max(block_row, first_col / kSegmentRows * kSegmentRows);
           row < end_row; row += kSegmentRows) {
        if (const std::optional<std::size_t> failed_row = factor_tile(l, row, first_col)) {
          return *failed_row;
        }
      }
    }
    // The entries above the diagonal have affected only each other.
    for (std::size_t j = block_row; j < end_row; ++j) {
      std::fill_n(&l(j - j % kPanelRows, j), j % kPanelRows, 0.0);
    }
  }
  return l.order();
}

HWY_INLINE void store_first_lanes(std::size_t count, Vector values, double* destination) {
  if (count >= kLanes) return hn::StoreU(values, kTag, destination);
  HWY_ALIGN double lanes[kLanes];
  hn::Store(values, kTag, lanes);
  hn::SafeCopyN(count, kTag, lanes, destination);
}

/// Up to kSegmentRows consecutive rows of a factor, with their entries of the mean.
struct FactorSegment {
  const double* columns;
  std::size_t row_count, term_count;
  Segment mean;
};

/// Computes one segment of each of kRowCount results.
template <std::size_t kRowCount>
HWY_INLINE void transform_tile(const FactorSegment& segment, const double* inputs,
                               std::size_t input_size, double* outputs, std::size_t output_size) {
  const std::size_t count = segment.row_count;
  Segment sums[kRowCount];
  combine_columns(inputs, input_size, 1, segment.columns, segment.term_count, sums);
  VERIKERN_UNROLL for (std::size_t row = 0; row < kRowCount; ++row) {
    double* const out = outputs + row * output_size;
    store_first_lanes(count, sums[row].first + segment.mean.first, out);
    if (count > kLanes) {
      store_first_lanes(count - kLanes, sums[row].second + segment.mean.second, out + kLanes);
    }
  }
}

// In descending order of segments, so that a triangle, whose segments read no later entry, can be
// applied in place. Exactly one of `triangle` and `matrix` is null.
void apply_factor(Call& call, const LowerTriangle* triangle, const PanelMatrix* matrix,
                  const double* mean, const double* inputs, double* outputs,
                  std::size_t row_count) {
  const std::size_t output_size = triangle != nullptr ? triangle->order() : matrix->rows();
  const std::size_t input_size = triangle != nullptr ? output_size : matrix->cols();
  for (std::size_t index = (output_size + kSegmentRows - 1) / kSegmentRows; index-- > 0;) {
    const std::size_t first = index * kSegmentRows,
                      count = std::min(kSegmentRows, output_size - first);
    const FactorSegment segment{
        triangle != nullptr ? &(*triangle)(first, 0) : matrix->get_row(first), count,
        triangle != nullptr ? first + count : input_size, load_segment(mean + first)};
    std::size_t row = 0;
    for (; row + kTileSegments <= row_count; row += kTileSegments) {
      transform_tile<kTileSegments>(segment, inputs + row * input_size, input_size,
                                    outputs + row * output_size + first, output_size);
    }
    for (; row < row_count; ++row) {
      transform_tile<1>(segment, inputs + row * input_size, input_size,
                        outputs + row * output_size + first, output_size);
    }
    if (row_count * input_size * kSegmentRows > kEntriesPerPoll) call.poll();
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::reproducible::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg::reproducible {

HWY_EXPORT(factor_cholesky);
HWY_EXPORT(apply_factor);

std::size_t factor_cholesky(Call& call, LowerTriangle& matrix) {
  return VERIKERN_DISPATCH(call, factor_cholesky)(call, matrix);
}

void apply_affine_map(Call& call, const LowerTriangle& factor, const double* mean,
                      const double* inputs, double* outputs, std::size_t row_count) {
  VERIKERN_DISPATCH(call, apply_factor)(call, &factor, nullptr, mean, inputs, outputs, row_count);
}

void apply_affine_map(Call& call, const PanelMatrix& factor, const double* mean,
                      const double* inputs, double* outputs, std::size_t row_count) {
  VERIKERN_DISPATCH(call, apply_factor)(call, nullptr, &factor, mean, inputs, outputs, row_count);
}

}  // namespace verikern::fast::linalg::reproducible
#endif
