// A rank-revealing factorization of a symmetric matrix that may be indefinite.
#pragma once

#include <cstddef>
#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg::approx {

/// The principal submatrix B at `indices`, in that order, with Q B Q' = u' diag(signs) u. All the
/// vectors have the size of `factor`.
struct CandidatePivots {
  std::vector<std::size_t> indices;
  /// Q rotates positions k and k + 1 if entry k is not zero. It is the tangent of half the angle.
  std::vector<double> half_tangents;
  std::vector<double> signs;
  /// u is its leading block.
  Matrix factor;
  /// An estimate of the smallest magnitude of an eigenvalue of B.
  double min_magnitude = 0;
};

/// Proposes a B with no eigenvalue far below `threshold`, whose Schur complement in a has no entry
/// far above it, and whose factor has no element growth. Both triangles of a are stored.
CandidatePivots propose_pivots(Call& call, Block a, double threshold);

/// Returns about `rows` times the inverse of B, with each entry rounded to a multiple of 2^-38 of
/// the largest, so that it is one digit in linalg::subtract_products.
Matrix propose_solution(Call& call, const CandidatePivots& pivots, Block rows);

}  // namespace verikern::fast::linalg::approx
