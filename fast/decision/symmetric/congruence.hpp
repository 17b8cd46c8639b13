// Transforms a nearly singular symmetric matrix A to X'AX, which is well conditioned if X is the
// inverse of a factor of A. See Lemma (congruence) in docs/theory/decision.md.
#pragma once

#include <optional>

#include "core/call.hpp"
#include "decision/symmetric/matrix_ball.hpp"
#include "linalg/cholesky.hpp"

namespace verikern::fast::decision {

struct Congruence {
  /// X, which is upper triangular, and its Frobenius norm, which is below 2^60.
  linalg::Matrix basis;
  arith::UpperBound basis_norm;
  /// Contains X'AX for each A in the original ball.
  MatrixBall image;
};

/// Returns nothing if the factorization of the midpoint fails under `policy`, or needs pivoting.
/// The entries of `ball` are below 2^100, and are best balanced to the order of 1.
std::optional<Congruence> precondition_ball(Call& call, const PreciseBall& ball,
                                            linalg::SmallPivotPolicy policy);

}  // namespace verikern::fast::decision
