#include "linalg/copy.hpp"

#include <algorithm>
#include <vector>

#include "linalg/transpose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/copy.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

/// copy_scaled for an x with contiguous rows.
void copy_scaled_rows(Block out, MatrixView<double> x, const double* row_factors,
                      const double* col_factors) {
  for (std::size_t i = 0; i < x.rows; ++i) {
    const double* const source = &x(i, 0);
    double* const destination = out.row(i);
    const double row_factor = row_factors != nullptr ? row_factors[i] : 1;
    std::size_t j = 0;
    for (; j + kLanes <= x.cols; j += kLanes) {
      Vector values = hn::LoadU(kTag, source + j) * broadcast(row_factor);
      if (col_factors != nullptr) values = values * hn::LoadU(kTag, col_factors + j);
      hn::StoreU(values, kTag, destination + j);
    }
    for (; j < x.cols; ++j) {
      destination[j] = source[j] * row_factor * (col_factors != nullptr ? col_factors[j] : 1);
    }
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(copy_scaled_rows);

void copy_scaled(Call& call, Block out, MatrixView<double> x, const double* row_factors,
                 const double* col_factors) {
  VERIKERN_ASSERT(x.rows <= out.rows && x.cols <= out.cols);
  if (x.rows == 0 || x.cols == 0) return;
  if (x.rows * x.cols > kEntriesPerPoll && x.rows > simd::kMaxLanes) [[unlikely]] {
    const std::size_t top = simd::pad_count(x.rows / 2), bottom = x.rows - top;
    copy_scaled(call, out, get_submatrix(x, 0, 0, top, x.cols), row_factors, col_factors);
    call.poll();
    copy_scaled(call, out.submatrix(top, 0, bottom, x.cols),
                get_submatrix(x, top, 0, bottom, x.cols),
                row_factors != nullptr ? row_factors + top : nullptr, col_factors);
    return;
  }
  if (x.col_stride != 1) {
    copy_strided(call, out, x);
    if (row_factors == nullptr && col_factors == nullptr) return;
    x = out.submatrix(0, 0, x.rows, x.cols).view();
  }
  VERIKERN_DISPATCH(call, copy_scaled_rows)(out, x, row_factors, col_factors);
}

Matrix copy_matrix(Call& call, MatrixView<double> x) {
  Matrix copy = Matrix::make_uninitialized(call, x.rows, x.cols);
  copy_scaled(call, copy, x);
  return copy;
}

void gather(Call& call, Block out, Block a, IndexSpan row_indices, IndexSpan col_indices,
            std::span<const double> scales) {
  const auto get_scale = [&](std::size_t index) { return scales.empty() ? 1 : scales[index]; };
  std::vector<double> col_scales(col_indices.size());
  std::ranges::transform(col_indices, col_scales.begin(), get_scale);
  for (std::size_t i = 0; i < row_indices.size(); ++i) {
    const double* const source = a.row(row_indices[i]);
    const Block row = out.submatrix(i, 0, 1, col_indices.size());
#pragma GCC unroll 4
    for (std::size_t j = 0; j < row.cols; ++j) row.data[j] = source[col_indices[j]];
    const double row_scale = get_scale(row_indices[i]);
    VERIKERN_DISPATCH(call, copy_scaled_rows)(row, row.view(), &row_scale, col_scales.data());
    if (i * row.cols > kEntriesPerPoll) call.poll();
  }
}

void copy_upper_triangle(Block out, Block a) {
  VERIKERN_ASSERT(out.rows == a.rows && out.cols == a.cols);
  if (out.data == a.data) return;
  for (std::size_t i = 0; i < a.rows; ++i) {
    const std::size_t first_col = get_tile_start(i);
    std::copy(a.row(i) + first_col, a.row(i) + simd::pad_count(a.cols), out.row(i) + first_col);
  }
}

}  // namespace verikern::fast::linalg
#endif
