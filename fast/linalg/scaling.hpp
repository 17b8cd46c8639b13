// Diagonal congruences by powers of two, which scale the entries of a symmetric matrix to the order
// of 1. Every function reads only the lower triangle of a. A diagonal entry counts as at least
// `min_diagonal` in magnitude.
#pragma once

#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

/// Returns exponents that scale each nonzero finite diagonal entry to [1, 4) in magnitude, and 0
/// for the others. An off-diagonal entry may overflow under them.
std::vector<int> compute_diagonal_exponents(MatrixView<double> a, double min_diagonal = 0);

/// Returns exponents that scale the largest entry of each nonzero row to the order of 1, and no
/// entry above 4 in magnitude. NaN and infinity count as 2^1024.
std::vector<int> compute_balancing_exponents(Call& call, MatrixView<double> a,
                                             double min_diagonal = 0);

/// out_ij = a_ij * 2^(exponents_i + exponents_j), in both triangles. The error from underflow is
/// below arith::kUnderflowBound in norm. Returns the largest magnitude in `out`, which need
/// not reflect a NaN.
double copy_scaled_symmetric(Call& call, Block out, MatrixView<double> a,
                             const std::vector<int>& exponents);
Matrix make_scaled_symmetric(Call& call, MatrixView<double> a, const std::vector<int>& exponents);

/// out_ij = a_ij * factors_i * factors_j, rounded twice, in both triangles. The factors need not be
/// powers of two, and `out` needs no padding.
void copy_with_symmetric_factors(Call& call, Block out, MatrixView<double> a,
                                 const double* factors);

/// Returns a with both triangles stored.
inline Matrix make_symmetric(Call& call, MatrixView<double> a) {
  return make_scaled_symmetric(call, a, std::vector<int>(a.rows));
}

}  // namespace verikern::fast::linalg
