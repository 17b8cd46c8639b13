// Compensated dot products: T. Ogita, S. M. Rump and S. Oishi, "Accurate sum and dot product", SIAM
// Journal on Scientific Computing 26(6), 2005. The offset that shortens each step is from S. M.
// Rump, "Ultimately fast accurate summation", SIAM Journal on Scientific Computing 31(5), 2009.
#include "linalg/accurate_product.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "arith/error_bounds.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/accurate_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/offset_sum-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;
using simd::kMaxLanes;
constexpr std::size_t kAccurateTileRows = kLanes == kMaxLanes ? 8 : 4;

/// c = (the first panel.rows columns of a) * panel, where c has at most kMaxLanes columns.
void multiply_panel(Block c, Block a, Block panel, const double* row_norms,
                    const double* col_norms) {
  for (std::size_t first_row = 0; first_row < c.rows; first_row += kAccurateTileRows) {
    // A partial tile repeats its last row.
    std::size_t rows[kAccurateTileRows];
    for (std::size_t i = 0; i < kAccurateTileRows; ++i)
      rows[i] = std::min(first_row + i, c.rows - 1);
    for (std::size_t j = 0; j < c.cols; j += kLanes) {
      const Vector col_offsets = broadcast(kOffsetFactor) * hn::LoadU(kTag, col_norms + j);
      OffsetSum<Vector> sums[kAccurateTileRows];
      VERIKERN_UNROLL for (std::size_t i = 0; i < kAccurateTileRows; ++i) {
        sums[i] = {col_offsets * broadcast(row_norms[rows[i]]), hn::Zero(kTag)};
      }
      for (std::size_t first_term = 0; first_term < panel.rows; first_term += kFoldPeriod) {
        const std::size_t end_term = std::min(panel.rows, first_term + kFoldPeriod);
        for (std::size_t k = first_term; k < end_term; ++k) {
          const Vector panel_entries = hn::LoadU(kTag, panel.row(k) + j);
          VERIKERN_UNROLL for (std::size_t i = 0; i < kAccurateTileRows; ++i) {
            sums[i].add(broadcast(a(rows[i], k)), panel_entries);
          }
        }
        VERIKERN_UNROLL for (OffsetSum<Vector>& sum : sums) sum.fold();
      }
      VERIKERN_UNROLL for (std::size_t i = 0; i < kAccurateTileRows; ++i) {
        const Vector offsets = col_offsets * broadcast(row_norms[rows[i]]);
        hn::StoreU(sums[i].value(offsets), kTag, c.row(rows[i]) + j);
      }
    }
  }
}

/// r -= h' z. Until the last rows of h, r and `low` hold the two parts of each accumulator.
void subtract_product(double* r, Block h, const double* z, const double* scales, double* low) {
  static_assert(kMaxLanes <= kFoldPeriod);
  const Vector offset_factor = broadcast(kOffsetFactor);
  for (std::size_t j = 0; j < h.cols; j += kLanes) {
    OffsetSum<Vector> sum{offset_factor * hn::LoadU(kTag, scales + j), hn::LoadU(kTag, r + j)};
    sum.fold();
    hn::StoreU(sum.high, kTag, r + j);
    hn::StoreU(sum.low, kTag, low + j);
  }
  for (std::size_t first_row = 0; first_row < h.rows; first_row += kMaxLanes) {
    const std::size_t end_row = std::min(h.rows, first_row + kMaxLanes);
    for (std::size_t j = 0; j < h.cols; j += kLanes) {
      OffsetSum<Vector> sum{hn::LoadU(kTag, r + j), hn::LoadU(kTag, low + j)};
      for (std::size_t k = first_row; k < end_row; ++k) {
        sum.add(broadcast(-z[k]), hn::LoadU(kTag, h.row(k) + j));
      }
      sum.fold();
      const Vector result =
          end_row < h.rows ? sum.high : sum.value(offset_factor * hn::LoadU(kTag, scales + j));
      hn::StoreU(result, kTag, r + j);
      hn::StoreU(sum.low, kTag, low + j);
    }
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(multiply_panel);
HWY_EXPORT(subtract_product);

namespace {

/// The number of rows of `panel` up to the last nonzero one. Omitting the others halves the work of
/// a triangular product.
std::size_t count_leading_rows(Block panel) {
  const auto is_zero_row = [&](std::size_t i) {
    return std::ranges::all_of(std::span(panel.row(i), panel.cols),
                               [](double x) { return x == 0; });
  };
  std::size_t count = panel.rows;
  while (count > 0 && is_zero_row(count - 1)) --count;
  return count;
}

double bound_vector_norm(std::span<const double> x) {
  double sum_of_squares = 0;
  for (const double entry : x) sum_of_squares += entry * entry;
  return arith::bound_norm(sum_of_squares, x.size());
}

}  // namespace

arith::UpperBound multiply_accurately(Call& call, Block c, Block a, Block b,
                                      AccurateMultiplication options) {
  using simd::kMaxLanes;
  VERIKERN_ASSERT(c.rows == a.rows && a.cols == b.rows && b.cols == c.cols);
  // As arith::bound_norm, with the factor for the summation error computed once.
  const double summation_factor = arith::bound_sum(1, a.cols);
  const auto bound_root = [&](double sum_of_squares) {
    return arith::inflate_upper_bound(
        std::sqrt(arith::inflate_upper_bound(sum_of_squares * summation_factor)));
  };
  std::vector<double> row_norms(a.rows), col_norms(simd::pad_count(b.cols));
  for (std::size_t i = 0; i < a.rows; ++i) {
    row_norms[i] = bound_root(dot(call, a.row(i), a.row(i), a.cols));
  }
  call.parallel_for(col_norms.size() / kMaxLanes, [&](std::size_t panel_index, std::size_t) {
    const std::size_t first_col = panel_index * kMaxLanes;
    const Block columns = b.submatrix(0, first_col, b.rows, kMaxLanes);
    const Matrix panel(count_leading_rows(columns), kMaxLanes);
    copy_scaled(call, panel, columns.top_rows(panel.rows).view(), options.row_factors);
    double* const panel_norms = &col_norms[first_col];
    add_column_squares(call, panel, panel_norms);
    std::transform(panel_norms, panel_norms + kMaxLanes, panel_norms, bound_root);
    const std::size_t row_count =
        options.upper_result ? std::min(c.rows, first_col + kMaxLanes) : c.rows;
    const Block out = c.submatrix(0, first_col, row_count, std::min(kMaxLanes, c.cols - first_col));
    VERIKERN_DISPATCH(call, multiply_panel)(out, a, panel, row_norms.data(), panel_norms);
    call.poll();
  });
  // Lemma (accurate-product), summed in squares over the entries.
  return arith::UpperBound(arith::inflate_upper_bound(bound_accurate_product_error(a.cols) *
                                                      bound_vector_norm(row_norms) *
                                                      bound_vector_norm(col_norms)));
}

void subtract_product_accurately(Call& call, double* r, Block h, const double* z,
                                 const double* scales) {
  VERIKERN_ASSERT(h.rows == h.cols);
  const Matrix low(1, h.cols);
  VERIKERN_DISPATCH(call, subtract_product)(r, h, z, scales, low.data);
}

}  // namespace verikern::fast::linalg
#endif
