// Single-precision kernels for many dimensions. Lemma (float-filter) bounds their errors.
#pragma once

#include <cstdint>
#include <span>

#include "cluster/hdbscan/common.hpp"
#include "cluster/hdbscan/metric.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The greatest exponent whose powers stay in the range of floats.
constexpr double kMaxFloatExponent = 5;

/// Points in blocks of FloatKernels::block_width. A block is stored axis by axis.
struct Panel {
  const float* blocks;
  /// For each point, what is added to its values: infinity for padding.
  const float* offsets;
  /// A multiple of the block width.
  std::size_t width, dimension;
};

struct TileEntry {
  std::uint8_t row, column;
};

struct FloatKernels {
  static constexpr std::size_t kMaxRank = 128;
  /// Rows are processed in groups of this many, so `values` needs room for whole groups.
  static constexpr std::size_t kRowGroupSize = 4;

  /// Writes values[r * panel.width + i] for each row r and point i. A row has `dimension`
  /// coordinates, and for `compute_values` then its offset.
  using Kernel = void (*)(const Panel& panel, std::span<const float* const> rows, float p,
                          float* values);

  /// The distances, squared if the metric sums squares, and the plain dot products.
  Kernel compute_values, compute_dots;
  /// Writes a vector whose dot product with any x is at most the norm of x, and near it if x is
  /// near to - from. All three arrays are padded to whole blocks with zeros.
  void (*write_dual_vector)(const Metric& metric, const float* from, const float* to,
                            std::size_t dimension, float* dual);
  /// For a tile of values, writes the minimum of each row and of each column.
  void (*write_minima)(const float* values, std::size_t row_count, std::size_t width,
                       float* row_minima, float* column_minima);
  /// Writes the indices of the values below `limit`, and returns their number.
  std::size_t (*find_values_below)(const float* values, std::size_t width, float limit,
                                   Index* indices);
  /// Writes the entries of a tile that are below the limit of their column, and returns their
  /// number. It skips columns by `column_minima`, from write_minima.
  std::size_t (*find_entries_below)(const float* values, std::size_t row_count, std::size_t width,
                                    const float* column_minima, const float* column_limits,
                                    TileEntry* entries);
  /// For each column of a tile, writes a bound that at least `rank` of its values do not exceed, or
  /// infinity. Requires 1 <= rank <= kMaxRank.
  void (*bound_column_ranks)(const float* values, std::size_t row_count, std::size_t width,
                             std::size_t rank, float* bounds);
  std::size_t block_width;
};

FloatKernels get_float_kernels(Call& call, const Metric& metric);

}  // namespace verikern::fast::cluster::hdbscan
