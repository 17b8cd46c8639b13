// A blocked product with a register tile and packed operands: K. Goto and R. van de Geijn,
// "Anatomy of high-performance matrix multiplication", ACM Transactions on Mathematical Software
// 34(3), 2008.
#include "linalg/product.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

using simd::kMaxLanes;
// With three vectors in each row, a tile fills the 32 registers of AVX-512, or 16 on other targets.
constexpr std::size_t kTileRows = kLanes == kMaxLanes ? 8 : 4;
/// A strip is the columns of b that one tile reads.
constexpr std::size_t kStripCols = 3 * kLanes;

/// Adds panel * b to the first kTileRows rows and kVectorCount vectors of c. If this were inlined,
/// the caller would take a register, and GCC would spill an accumulator.
template <std::size_t kVectorCount>
HWY_NOINLINE void add_tile_product(const Block& c, const double* panel, const Block& b) {
  Vector sums[kTileRows][kVectorCount];
  VERIKERN_UNROLL for (auto& row : sums) {
    VERIKERN_UNROLL for (Vector& sum : row) sum = hn::Zero(kTag);
  }
  const double* b_row = b.data;
  for (std::size_t k = 0; k < b.rows; ++k, b_row += b.stride, panel += kTileRows) {
    Vector b_entries[kVectorCount];
    VERIKERN_UNROLL for (std::size_t v = 0; v < kVectorCount; ++v) {
      b_entries[v] = hn::LoadU(kTag, b_row + v * kLanes);
    }
    VERIKERN_UNROLL for (std::size_t i = 0; i < kTileRows; ++i) {
      const Vector a_entry = broadcast(panel[i]);
      VERIKERN_UNROLL for (std::size_t v = 0; v < kVectorCount; ++v) {
        sums[i][v] = hn::MulAdd(a_entry, b_entries[v], sums[i][v]);
      }
    }
  }
  VERIKERN_UNROLL for (std::size_t i = 0; i < kTileRows; ++i) {
    if (i == c.rows) break;
    VERIKERN_UNROLL for (std::size_t v = 0; v < kVectorCount; ++v) {
      double* const c_entries = c.row(i) + v * kLanes;
      hn::StoreU(hn::LoadU(kTag, c_entries) + sums[i][v], kTag, c_entries);
    }
  }
}

HWY_INLINE bool is_zero_term(const double* entries) {
  Vector bits = hn::Load(kTag, entries);
  VERIKERN_UNROLL for (std::size_t i = kLanes; i < kTileRows; i += kLanes) {
    bits = hn::Or(bits, hn::Load(kTag, entries + i));
  }
  return hn::AllTrue(kTag, bits == hn::Zero(kTag));
}

/// Terms of kTileRows entries each. All those outside the range are zero.
struct Panel {
  const double* entries;
  std::size_t first_term, term_count;
};

/// Copies at most kTileRows rows of a to `storage` by columns, padded with zeros, and applies the
/// signs.
HWY_INLINE Panel pack_panel(double* storage, MatrixView<double> a, double sign,
                            const double* col_signs) {
  std::size_t k = 0;
  if (a.rows == kTileRows && a.col_stride == 1) {
    for (; k + kLanes <= a.cols; k += kLanes) {
      VERIKERN_UNROLL for (std::size_t i = 0; i < kTileRows; i += kLanes) {
        Vector columns[kLanes];
        load_tile_rows(a.transposed(), k, i, columns);
        VERIKERN_UNROLL for (std::size_t t = 0; t < kLanes; ++t) {
          const double factor = col_signs != nullptr ? sign * col_signs[k + t] : sign;
          hn::Store(columns[t] * broadcast(factor), kTag, storage + (k + t) * kTileRows + i);
        }
      }
    }
  }
  for (; k < a.cols; ++k) {
    const double factor = col_signs != nullptr ? sign * col_signs[k] : sign;
    const VectorView<double> column = a.col(k);
    double* const term = storage + k * kTileRows;
    if (a.rows == kTileRows && column.stride == 1) {
      VERIKERN_UNROLL for (std::size_t i = 0; i < kTileRows; i += kLanes) {
        hn::Store(hn::LoadU(kTag, column.data + i) * broadcast(factor), kTag, term + i);
      }
    } else {
      VERIKERN_UNROLL for (std::size_t i = 0; i < kTileRows; ++i) {
        term[i] = i < a.rows ? column[i] * factor : 0;
      }
    }
  }
  // The factors of a sparse or banded matrix have many zero terms at both ends of a panel.
  std::size_t first = 0, end = a.cols;
  while (end > 0 && is_zero_term(storage + (end - 1) * kTileRows)) --end;
  while (first < end && is_zero_term(storage + first * kTileRows)) ++first;
  return {storage + first * kTileRows, first, end - first};
}

/// Copies b to `strips`, each of which is then contiguous.
void pack_strips(double* strips, Block b) {
  const std::size_t padded_cols = simd::pad_count(b.cols);
  for (std::size_t k = 0; k < b.rows; ++k) {
    for (std::size_t j = 0; j < padded_cols; j += kStripCols) {
      double* const destination = strips + j * b.rows + k * kStripCols;
      VERIKERN_UNROLL for (std::size_t v = 0; v < kStripCols; v += kLanes) {
        if (j + v < padded_cols) hn::Store(hn::LoadU(kTag, &b(k, j + v)), kTag, destination + v);
      }
    }
  }
}

/// c += sign * a * diag(col_signs) * b in the columns from `first_col` on, for at most kMaxLanes
/// rows and kProductBlockTerms terms. `strips` is null, or else b as pack_strips wrote it.
void add_rows_product(Block c, MatrixView<double> a, Block b, double* strips, std::size_t first_col,
                      double sign, const double* col_signs) {
  VERIKERN_ASSERT(a.rows <= kMaxLanes && a.cols <= kProductBlockTerms);
  alignas(64) double storage[kProductBlockTerms * kMaxLanes];
  Panel panels[kMaxLanes / kTileRows];
  bool is_zero = true;
  for (std::size_t i = 0; i < a.rows; i += kTileRows) {
    panels[i / kTileRows] = pack_panel(
        storage + i * a.cols, get_submatrix(a, i, 0, std::min(kTileRows, a.rows - i), a.cols), sign,
        col_signs);
    is_zero = is_zero && panels[i / kTileRows].term_count == 0;
  }
  const std::size_t padded_cols = is_zero ? 0 : simd::pad_count(c.cols);
  for (std::size_t j = first_col; j < padded_cols;) {
    Block strip = b.submatrix(0, j, b.rows, std::min(padded_cols - j, kStripCols));
    if (strips != nullptr) {
      const std::size_t offset = j % kStripCols;
      strip = {strips + (j - offset) * b.rows + offset, b.rows,
               std::min(strip.cols, kStripCols - offset), kStripCols};
    } else if (padded_cols - j == 4 * kLanes) {
      strip.cols =
          2 * kLanes;  // two tiles of two vectors are faster than one of three and one of one
    }
    for (std::size_t i = 0; i < c.rows; i += kTileRows) {
      const auto& [entries, first_term, term_count] = panels[i / kTileRows];
      if (term_count == 0) continue;
      const Block c_tile = c.submatrix(i, j, c.rows - i, strip.cols);
      const Block b_tile = strip.submatrix(first_term, 0, term_count, strip.cols);
      if (strip.cols == 3 * kLanes) {
        add_tile_product<3>(c_tile, entries, b_tile);
      } else if (strip.cols == 2 * kLanes) {
        add_tile_product<2>(c_tile, entries, b_tile);
      } else {
        add_tile_product<1>(c_tile, entries, b_tile);
      }
    }
    j += strip.cols;
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(add_rows_product);
HWY_EXPORT(pack_strips);

void add_product(Call& call, Block c, MatrixView<double> a, Block b, ProductOptions options) {
  VERIKERN_ASSERT(c.rows == a.rows && a.cols == b.rows && c.cols <= b.cols);
  // A task is a band of columns, of which kProductBlockTerms rows of b fit a 512 KiB cache.
  constexpr std::size_t kBandCols = 192;
  static_assert(kBandCols % (3 * simd::kMaxLanes) == 0);
  constexpr double kMinParallelWork = 1e6;
  const std::size_t band_count = (c.cols + kBandCols - 1) / kBandCols;
  const auto add_band_product = [&](std::size_t task, std::size_t) {
    // From the right, so that the longest tasks of a triangular product start first.
    const std::size_t first_col = (band_count - 1 - task) * kBandCols;
    const std::size_t end_col = std::min(c.cols, first_col + kBandCols);
    const std::size_t end_row = options.upper_result ? std::min(c.rows, end_col) : c.rows;
    const std::size_t end_term = options.upper_factor ? std::min(a.cols, end_col) : a.cols;
    // The rows that the diagonal does not cross.
    const std::size_t full_rows = options.upper_result ? std::min(end_row, first_col) : end_row;
    // Packing pays once b no longer fits the second-level cache, or its rows are far apart.
    const bool is_large = std::min({full_rows, end_term, c.cols}) >= 128 ||
                          (std::min(full_rows, end_term) >= 48 && c.cols >= 512);
    const Buffer<double> strips =
        is_large ? Buffer<double>(kBandCols * std::min(kProductBlockTerms, end_term))
                 : Buffer<double>();
    const std::size_t col_count = end_col - first_col;
    for (std::size_t k = 0; k < end_term; k += kProductBlockTerms) {
      const std::size_t term_count = std::min(kProductBlockTerms, end_term - k);
      const Block band = b.submatrix(k, first_col, term_count, col_count);
      if (is_large) VERIKERN_DISPATCH(call, pack_strips)(strips.data(), band);
      for (std::size_t i = 0; i < end_row; i += simd::kMaxLanes) {
        const std::size_t row_count = std::min(simd::kMaxLanes, end_row - i);
        VERIKERN_DISPATCH(call, add_rows_product)(
            c.submatrix(i, first_col, row_count, col_count),
            get_submatrix(a, i, k, row_count, term_count), band, strips.data(),
            i > full_rows ? i - full_rows : 0, options.subtract ? -1 : 1,
            options.signs != nullptr ? options.signs + k : nullptr);
      }
      call.poll();
    }
  };
  if (static_cast<double>(c.rows * c.cols) * static_cast<double>(a.cols) > kMinParallelWork) {
    call.parallel_for(band_count, add_band_product);
  } else {
    for (std::size_t task = 0; task < band_count; ++task) add_band_product(task, 0);
  }
}

}  // namespace verikern::fast::linalg
#endif
