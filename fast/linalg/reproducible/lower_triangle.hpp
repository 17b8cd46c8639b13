// A lower triangular matrix in a layout for SIMD, and its kernels. Each entry of a result is a sum
// of rounded products in ascending order of k, so it has the same bits on every processor.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/buffer.hpp"
#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg::reproducible {

/// Stored in panels of kPanelRows rows. Each panel is column-major, and is initialized to zero.
class LowerTriangle {
 public:
  static constexpr std::size_t kPanelRows = 16;

  LowerTriangle(Call& call, std::size_t order)
      : order_(order), entries_(get_panel_offset((order + kPanelRows - 1) / kPanelRows)) {
    fill_with_zeros(call, entries_);
  }

  std::size_t order() const { return order_; }
  /// k may be up to the last row index of the panel that contains row i.
  double& operator()(std::size_t i, std::size_t k) const {
    return entries_[get_panel_offset(i / kPanelRows) + k * kPanelRows + i % kPanelRows];
  }
  /// The transpose of the panel that starts at `first_row`, up to its last diagonal entry.
  Block get_transposed_panel(std::size_t first_row) const {
    VERIKERN_ASSERT(first_row < order_ && first_row % kPanelRows == 0);
    const std::size_t end_row = std::min(order_, first_row + kPanelRows);
    return {&(*this)(first_row, 0), end_row, end_row - first_row, kPanelRows};
  }

 private:
  static std::size_t get_panel_offset(std::size_t panel) {
    return panel * (panel + 1) / 2 * kPanelRows * kPanelRows;
  }

  std::size_t order_;
  Buffer<double> entries_;
};

/// A full matrix in the panels of a LowerTriangle, initialized to zero.
class PanelMatrix {
 public:
  static constexpr std::size_t kPanelRows = LowerTriangle::kPanelRows;

  PanelMatrix(Call& call, std::size_t rows, std::size_t cols)
      : rows_(rows),
        cols_(cols),
        entries_((rows + kPanelRows - 1) / kPanelRows * kPanelRows * cols) {
    fill_with_zeros(call, entries_);
  }

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  /// Entry (i, k) is k * kPanelRows past this address.
  double* get_row(std::size_t i) const {
    return entries_.data() +
           (cols_ == 0 ? 0 : i / kPanelRows * kPanelRows * cols_ + i % kPanelRows);
  }
  double& operator()(std::size_t i, std::size_t k) const { return get_row(i)[k * kPanelRows]; }

 private:
  std::size_t rows_, cols_;
  Buffer<double> entries_;
};

/// Overwrites the lower triangle of a symmetric matrix with its Cholesky factor. Entries above the
/// diagonal are ignored. Returns the order, or else the first row whose pivot is not positive.
/// Success does not prove definiteness: see linalg/definite.hpp.
std::size_t factor_cholesky(Call& call, LowerTriangle& matrix);

/// Writes factor * z + mean for each of `row_count` contiguous rows z of `inputs`. `mean` is
/// aligned, and is padded to a multiple of kPanelRows entries. For a triangle, `outputs` may be
/// `inputs`.
void apply_affine_map(Call& call, const LowerTriangle& factor, const double* mean,
                      const double* inputs, double* outputs, std::size_t row_count);
void apply_affine_map(Call& call, const PanelMatrix& factor, const double* mean,
                      const double* inputs, double* outputs, std::size_t row_count);

}  // namespace verikern::fast::linalg::reproducible
