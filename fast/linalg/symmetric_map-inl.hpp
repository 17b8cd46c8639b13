// Maps the entries of a symmetric matrix in one pass over its lower triangle. Highway compiles this
// once for each SIMD target.
#if defined(VERIKERN_LINALG_SYMMETRIC_MAP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_LINALG_SYMMETRIC_MAP_INL
#undef VERIKERN_LINALG_SYMMETRIC_MAP_INL
#else
#define VERIKERN_LINALG_SYMMETRIC_MAP_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>

#include "linalg/matrix.hpp"
#include "linalg/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {

/// Writes the mapped tile at (i, j) of x, and its mirror image.
template <class Map>
HWY_INLINE void map_tile_pair(Block out, MatrixView<double> x, std::size_t i, std::size_t j,
                              Map& map) {
  Vector rows[kLanes];
  load_tile(x, i, j, rows);
  map.map_tile(rows, i, j);
  VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
    hn::StoreU(rows[k], kTag, &out(i + k, j));
  }
  transpose_vectors(rows);
  VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
    hn::StoreU(rows[k], kTag, &out(j + k, i));
  }
}

/// Writes both triangles of `out`, which must not overlap a, from the lower triangle of a.
/// map.map_entry(a_ij, i, j) returns an entry near the diagonal. map.map_tile(rows, i, j) replaces
/// the tile at (i, j), which may be in either triangle. An entry may be mapped twice.
template <class Map>
HWY_INLINE void map_symmetric(Call& call, Block out, MatrixView<double> a, Map& map) {
  const bool is_transposed = a.col_stride != 1 && a.row_stride == 1;
  const MatrixView<double> x = is_transposed ? a.transposed() : a;
  for (std::size_t first_row = 0; first_row < a.rows; first_row += kLanes) {
    const std::size_t end_row = std::min(a.rows, first_row + kLanes);
    // The last row of tiles overlaps the previous one.
    const std::size_t tile_row = end_row - std::min(end_row, kLanes);
    std::size_t col = 0;
    for (; col + kLanes <= tile_row; col += kLanes) {
      map_tile_pair(out, x, is_transposed ? col : tile_row, is_transposed ? tile_row : col, map);
    }
    for (std::size_t i = first_row; i < end_row; ++i) {
      for (std::size_t j = col; j <= i; ++j) out(i, j) = out(j, i) = map.map_entry(a(i, j), i, j);
    }
    if (first_row * first_row > kEntriesPerPoll) call.poll();
  }
}

}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
