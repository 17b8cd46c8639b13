// Equilibration of a x = b by powers of two. Scaling a row of the system by a power of two changes
// no entry of the result.
#pragma once

#include <vector>

#include "core/call.hpp"
#include "decision/snapshot.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::decision {

/// entries(i, j) is x_ij / 2^(row_exponents[i] + col_exponents[j]), rounded only if it underflows.
/// The largest magnitude in each nonzero column is in [1/2, 1).
struct EquilibratedMatrix {
  linalg::Matrix entries;
  std::vector<int> row_exponents, col_exponents;
};

/// Scales the rows of the nonempty a, and then its columns. Rejects NaN and infinity.
EquilibratedMatrix equilibrate_matrix(Call& call, MatrixView<double> a);

/// Returns another equilibration of a than `first`, which is better if a is sparse or graded.
EquilibratedMatrix equilibrate_by_matching(Call& call, const Snapshot& a,
                                           const EquilibratedMatrix& first);

/// Scales the rows of the finite b as those of a, and then its columns.
EquilibratedMatrix equilibrate_right_sides(Call& call, const EquilibratedMatrix& a,
                                           MatrixView<double> b);

}  // namespace verikern::fast::decision
