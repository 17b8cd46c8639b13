#include "sums/lane_sums.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/assert.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sums/lane_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/load_doubles-inl.hpp"
#include "sums/anchored_sum-inl.hpp"
#include "sums/integer_sum-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::sums::HWY_NAMESPACE {
namespace {

constexpr std::size_t kTermsPerPoll = 1 << 20, kMaxPanelRows = 1024;
/// For shorter rows, the horizontal reduction of sum_rows_across_lanes costs more than it saves.
constexpr std::size_t kMinColsAcrossLanes = 12 * kLanes;

template <class T, bool kIsSingleSum>
using RunningSum =
    std::conditional_t<std::is_integral_v<T>, IntegerSum<kIsSingleSum>, AnchoredSum<kIsSingleSum>>;

/// Returns the columns of `x` as vectors padded with zeros: a view of `x` if its layout and type
/// allow that, and otherwise a copy in `scratch`.
template <class T>
HWY_INLINE Chunk<Term<T>> load_chunk(MatrixView<T> x, Term<T>* scratch) {
  VERIKERN_ASSERT(x.rows <= kLanes && x.cols <= kMaxChunkSize);
  constexpr hn::Rebind<T, Tag> kInputTag;
  const auto copy_columns = [&](const auto& load_column) HWY_ATTR {
    for (std::size_t j = 0; j < x.cols; ++j) {
      if constexpr (std::is_integral_v<T>) {
        hn::Store(load_column(x.col(j)), kInputTag, scratch + j * kLanes);
      } else {
        hn::Store(to_doubles<T>(kTag, load_column(x.col(j))), kTag, scratch + j * kLanes);
      }
    }
    return Chunk<Term<T>>{scratch, kLanes, x.cols};
  };
  using Column = VectorView<T>;
  if (x.row_stride == 1 && x.rows == kLanes) {
    if constexpr (std::is_same_v<T, Term<T>>) return {x.data, x.col_stride, x.cols};
    return copy_columns([&](Column column) HWY_ATTR { return hn::LoadU(kInputTag, column.data); });
  }
  if (x.row_stride == 1) {
    return copy_columns([&](Column column)
                            HWY_ATTR { return load_first(kInputTag, column.data, column.size); });
  }
  if (x.rows == kLanes) {
    return copy_columns([&](Column column)
                            HWY_ATTR { return gather_first(kInputTag, column, kLanes); });
  }
  return copy_columns([&](Column column)
                          HWY_ATTR { return gather_first(kInputTag, column, column.size); });
}

/// Distributes each row over the lanes. A row first reuses the previous row's anchor exponent, and
/// is summed once more from a reset state if that leaves it undecided.
template <class T>
void sum_rows_across_lanes(Call& call, MatrixView<T> x, double* row_sums) {
  HWY_ALIGN Term<T> scratch[kMaxChunkSize * kLanes];
  RunningSum<T, true> sum;
  bool needs_reset = true;
  for (std::size_t i = 0; i < x.rows;) {
    const VectorView<T> row = x.row(i);
    needs_reset ? sum.reset() : sum.discard_terms();
    for (std::size_t start = 0; start < row.size && !sum.is_nan();) {
      if (start != 0 && start % kTermsPerPoll == 0) call.poll();
      const std::size_t remaining = row.size - start;
      const std::size_t lane_count = std::min(kLanes, remaining);
      const std::size_t vector_count =
          std::clamp<std::size_t>(remaining / kLanes, 1, kMaxChunkSize);
      const std::ptrdiff_t stride = vector_count > 1 ? row.stride * std::ptrdiff_t{kLanes} : 0;
      const MatrixView<T> terms(&row[start], lane_count, vector_count, row.stride, stride);
      sum.add_chunk(load_chunk(terms, scratch), needs_reset && start == 0);
      start += lane_count * vector_count;
    }
    row_sums[i] = hn::GetLane(sum.round_sum(row.size));
    if (!is_undecided(row_sums[i])) [[likely]] {
      needs_reset = !std::isfinite(row_sums[i]);
      ++i;
    } else {
      if (needs_reset) ++i;
      needs_reset = true;
    }
  }
}

/// Assigns one row to each lane.
template <class T>
void sum_one_row_per_lane(Call& call, MatrixView<T> x, double* row_sums) {
  VERIKERN_ASSERT(x.rows <= kMaxPanelRows);
  HWY_ALIGN Term<T> scratch[kMaxChunkSize * kLanes];
  RunningSum<T, false> partial_sums[kMaxPanelRows / kLanes];
  for (std::size_t first_col = 0; first_col < x.cols; first_col += kMaxChunkSize) {
    if (first_col != 0 && first_col % (kTermsPerPoll / kMaxPanelRows) == 0) call.poll();
    const std::size_t col_count = std::min(kMaxChunkSize, x.cols - first_col);
    for (std::size_t first_row = 0; first_row < x.rows; first_row += kLanes) {
      const std::size_t row_count = std::min(kLanes, x.rows - first_row);
      RunningSum<T, false> sum;
      if (first_col == 0) {
        sum.reset();
      } else {
        sum = partial_sums[first_row / kLanes];
      }
      const MatrixView<T> terms(&x(first_row, first_col), row_count, col_count, x.row_stride,
                                x.col_stride);
      if (!sum.is_nan()) sum.add_chunk(load_chunk(terms, scratch), first_col == 0);
      if (first_col + col_count < x.cols) {
        partial_sums[first_row / kLanes] = sum;
      } else if (row_count == kLanes) {
        hn::StoreU(sum.round_sum(x.cols), kTag, row_sums + first_row);
      } else {
        HWY_ALIGN double last_sums[kLanes];
        hn::Store(sum.round_sum(x.cols), kTag, last_sums);
        std::copy_n(last_sums, row_count, row_sums + first_row);
      }
    }
  }
}

template <class T>
HWY_FLATTEN void sum_rows(Call& call, MatrixView<T> x, double* row_sums) {
  VERIKERN_ASSERT(x.cols > 0);
  const bool is_row_major = x.rows == 1 || std::abs(x.col_stride) <= std::abs(x.row_stride);
  const bool is_across_lanes = is_row_major && x.cols >= kMinColsAcrossLanes;
  const std::size_t panel_rows = is_across_lanes ? 1 + kTermsPerPoll / x.cols : kMaxPanelRows;
  for (std::size_t first_row = 0; first_row < x.rows; first_row += panel_rows) {
    if (first_row != 0) call.poll();
    const MatrixView panel(&x(first_row, 0), std::min(panel_rows, x.rows - first_row), x.cols,
                           x.row_stride, x.col_stride);
    if (is_across_lanes) {
      sum_rows_across_lanes(call, panel, row_sums + first_row);
    } else {
      sum_one_row_per_lane(call, panel, row_sums + first_row);
    }
  }
}

// HWY_EXPORT takes no template arguments.
constexpr auto& sum_double_rows = sum_rows<double>;
constexpr auto& sum_float_rows = sum_rows<float>;
constexpr auto& sum_integer_rows = sum_rows<std::int64_t>;

}  // namespace
}  // namespace verikern::fast::sums::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::sums {

HWY_EXPORT(sum_double_rows);
HWY_EXPORT(sum_float_rows);
HWY_EXPORT(sum_integer_rows);

void sum_rows_in_lanes(Call& call, MatrixView<double> x, double* row_sums) {
  VERIKERN_DISPATCH(call, sum_double_rows)(call, x, row_sums);
}
void sum_rows_in_lanes(Call& call, MatrixView<float> x, double* row_sums) {
  VERIKERN_DISPATCH(call, sum_float_rows)(call, x, row_sums);
}
void sum_rows_in_lanes(Call& call, MatrixView<std::int64_t> x, double* row_sums) {
  VERIKERN_DISPATCH(call, sum_integer_rows)(call, x, row_sums);
}

}  // namespace verikern::fast::sums
#endif
