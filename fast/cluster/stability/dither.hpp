// Rounded data repeat points or lie in stripes, which HDBSCAN takes for clusters. Uniform noise of
// one rounding step removes them: docs/stability.md, "Rounded data".
#pragma once

#include <optional>

#include "cluster/stability/clusterer.hpp"
#include "cluster/stability/scaled_data.hpp"

namespace verikern::fast::cluster::stability {

struct DitheredData {
  /// Without the constant columns of the input.
  ScaledData data;
  /// The rows in lexicographic order of their values before dithering.
  Buffer<Index> sorted_rows;
  /// For each entry of sorted_rows, whether it was identical to the previous one.
  Buffer<bool> repeats_previous;
};

/// Returns nothing if no column of `x` is coarsely rounded.
std::optional<DitheredData> dither_rounded_columns(Call& call, MatrixView<double> x,
                                                   const SamplingUnits& units);

/// Gives rows that were identical the label of their majority, or noise if there is none, so that
/// no label depends on the order of the rows.
void unify_repeated_rows(Call& call, const DitheredData& dithered, Labeling& labeling);

}  // namespace verikern::fast::cluster::stability
