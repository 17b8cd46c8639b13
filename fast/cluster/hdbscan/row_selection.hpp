// Subsets and permutations of the rows of the caller's matrix.
#pragma once

#include <span>

#include "cluster/hdbscan/common.hpp"
#include "verikern/c/hdbscan.h"

namespace verikern::fast::cluster::hdbscan {

/// Returns 0 for a finite point, and otherwise VERIKERN_LABEL_MISSING if it contains NaN, or
/// VERIKERN_LABEL_INFINITE.
int classify_point(VectorView<double> point);

/// Whether every entry is finite.
bool is_finite_matrix(Call& call, MatrixView<double> x);

/// A row-major copy of some rows.
struct GatheredRows {
  GatheredRows(Call& call, MatrixView<double> x, std::span<const Index> rows);

  Buffer<double> values;
  MatrixView<double> view;
};

/// Returns the rows in lexicographic order, and equal ones in ascending order. No other thread may
/// write to `x`.
Buffer<Index> sort_rows(Call& call, MatrixView<double> x);

}  // namespace verikern::fast::cluster::hdbscan
