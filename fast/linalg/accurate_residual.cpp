// The method is that of accurate_product.cpp, with the entry of c as one more term.
#include "linalg/accurate_residual.hpp"

#include <algorithm>
#include <cmath>

#include "arith/error_bounds.hpp"
#include "linalg/accurate_product.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/magnitudes.hpp"
#include "linalg/norms.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/accurate_residual.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/offset_sum-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;
using simd::kMaxLanes;
constexpr std::size_t kResidualTileRows = kLanes == kMaxLanes ? 8 : 4;

/// c += (the first panel.rows columns of a) * panel, where c has at most kMaxLanes columns.
/// row_scales[i] * col_scales[j] is at least the sum of the magnitudes of the terms of entry (i,
/// j).
void add_accurate_panel(Block c, Block low_parts, Block a, bool is_a_lower, Block panel,
                        const double* row_scales, const double* col_scales) {
  for (std::size_t first_row = 0; first_row < c.rows; first_row += kResidualTileRows) {
    // A partial tile repeats its last row.
    std::size_t rows[kResidualTileRows];
    for (std::size_t i = 0; i < kResidualTileRows; ++i)
      rows[i] = std::min(first_row + i, c.rows - 1);
    const std::size_t term_count =
        is_a_lower ? std::min(panel.rows, first_row + kResidualTileRows) : panel.rows;
    for (std::size_t j = 0; j < c.cols; j += kLanes) {
      const Vector col_offsets = broadcast(kOffsetFactor) * hn::LoadU(kTag, col_scales + j);
      OffsetSum<Vector> sums[kResidualTileRows];
      VERIKERN_UNROLL for (std::size_t i = 0; i < kResidualTileRows; ++i) {
        sums[i] = {col_offsets * broadcast(row_scales[rows[i]]),
                   hn::LoadU(kTag, c.row(rows[i]) + j)};
        sums[i].fold();
      }
      for (std::size_t first_term = 0; first_term < term_count; first_term += kFoldPeriod) {
        const std::size_t end_term = std::min(term_count, first_term + kFoldPeriod);
        for (std::size_t k = first_term; k < end_term; ++k) {
          const Vector panel_entries = hn::LoadU(kTag, panel.row(k) + j);
          VERIKERN_UNROLL for (std::size_t i = 0; i < kResidualTileRows; ++i) {
            sums[i].add(broadcast(a(rows[i], k)), panel_entries);
          }
        }
        VERIKERN_UNROLL for (OffsetSum<Vector>& sum : sums) sum.fold();
      }
      VERIKERN_UNROLL for (std::size_t i = 0; i < kResidualTileRows; ++i) {
        // After a fold, `high` is zero or exceeds `low`, so this is fast_two_sum.
        const Vector high = sums[i].high - col_offsets * broadcast(row_scales[rows[i]]);
        const Vector rounded = high + sums[i].low;
        hn::StoreU(rounded, kTag, c.row(rows[i]) + j);
        if (low_parts.data == nullptr) continue;
        hn::StoreU(sums[i].low - (rounded - high), kTag, low_parts.row(rows[i]) + j);
      }
    }
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(add_accurate_panel);

std::vector<double> add_product_accurately(Call& call, Block c, Block a, Block b,
                                           const AccurateProductOptions& options) {
  using simd::kMaxLanes;
  VERIKERN_ASSERT(c.rows == a.rows && a.cols == b.rows && b.cols == c.cols && c.rows > 0);
  const double summation_factor = arith::bound_sum(1, a.cols);
  const auto bound_root = [&](double sum_of_squares) {
    return std::sqrt(arith::inflate_upper_bound(sum_of_squares * summation_factor));
  };
  // (|row of a| + 1) (|column of b| + max |column of c|) is at least |c_ij| + |row| |column|.
  std::vector<double> row_scales(a.rows), bounds = find_column_maxima(call, c);
  for (std::size_t i = 0; i < a.rows; ++i) {
    row_scales[i] =
        arith::inflate_upper_bound(bound_root(dot(call, a.row(i), a.row(i), a.cols)) + 1);
  }
  const double error_factor = bound_accurate_product_error(a.cols) * std::ranges::max(row_scales);
  call.parallel_for(bounds.size() / kMaxLanes, [&](std::size_t panel_index, std::size_t) {
    const std::size_t first_col = panel_index * kMaxLanes;
    const std::size_t col_count = std::min(kMaxLanes, c.cols - first_col);
    const Matrix panel(options.upper_factor ? first_col + col_count : b.rows, kMaxLanes);
    double signs[kMaxLanes], col_scales[kMaxLanes] = {};
    std::ranges::fill(signs, options.subtract ? -1 : 1);
    copy_scaled(call, panel, b.submatrix(0, first_col, panel.rows, kMaxLanes).view(), nullptr,
                signs);
    add_column_squares(call, panel, col_scales);
    for (std::size_t j = 0; j < kMaxLanes; ++j) {
      double& bound = bounds[first_col + j];
      col_scales[j] = arith::inflate_upper_bound(bound_root(col_scales[j]) + bound);
      bound = arith::inflate_upper_bound(error_factor * col_scales[j]);
    }
    const Block low_parts =
        options.low_parts.data != nullptr ? options.low_parts.columns_from(first_col) : Block{};
    VERIKERN_DISPATCH(call, add_accurate_panel)(c.submatrix(0, first_col, c.rows, col_count),
                                                low_parts, a, options.lower_left_factor, panel,
                                                row_scales.data(), col_scales);
    call.poll();
  });
  return bounds;
}

}  // namespace verikern::fast::linalg
#endif
