// The first pass over dense costs. It validates them, finds their unit, and matches each row
// greedily to a column of least cost: Lemma (row-minimum).
#pragma once

#include "assignment/problem.hpp"

namespace verikern::fast::assignment {

struct DenseScan {
  /// False if a cost is NaN, or is the infinity that would be the best cost.
  bool is_valid;
  int unit_exponent;
  /// Empty for short rows, and for invalid costs.
  RowMinima row_minima;
};

DenseScan scan_dense_costs(Call& call, Arena& scratch, const Problem& problem);

}  // namespace verikern::fast::assignment
