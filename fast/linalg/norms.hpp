#pragma once

#include "arith/bound.hpp"
#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

/// Adds the sum of squares of each column of a to `sums`, which is padded.
void add_column_squares(Call& call, Block a, double* sums);

/// Returns the largest magnitude of an entry. If an entry is NaN, the result is arbitrary.
double find_max_magnitude(Call& call, Block a);

/// Infinite if an entry is not finite.
arith::UpperBound bound_frobenius_norm(Call& call, Block a);

/// For the upper triangle of a square block, with its diagonal tiles in full. Reads nothing else.
arith::UpperBound bound_upper_frobenius_norm(Call& call, Block a);

}  // namespace verikern::fast::linalg
