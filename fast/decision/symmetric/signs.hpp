// Counts the eigenvalues whose signs a floating-point factorization proves. See Lemma
// (signed-cholesky) and Lemma (rotation) in docs/theory/decision.md.
#pragma once

#include <cstddef>
#include <span>

#include "core/call.hpp"
#include "decision/symmetric/matrix_ball.hpp"
#include "linalg/approx/pivoted_factor.hpp"

namespace verikern::fast::decision {

/// Lower bounds on the numbers of positive and of negative eigenvalues.
struct SignCounts {
  std::size_t positive = 0, negative = 0;

  std::size_t total() const { return positive + negative; }
  void intersect(const SignCounts& other) {
    positive = std::max(positive, other.positive);
    negative = std::max(negative, other.negative);
  }
};

enum class Sign { negative = -1, positive = 1 };

/// The counts hold for every matrix in `ball`. They are useful if its entries are at most of the
/// order of 1, and it can be factored without pivoting. If it appears nearly singular, this stops
/// after one factorization. The last factor, which may be incomplete, stays in the ball.
SignCounts count_signs(Call& call, const MatrixBall& ball);

/// As count_signs, without the early stop, and after the rotations of linalg/rotation.hpp. Both
/// triangles of the midpoint must be stored.
SignCounts count_rotated_signs(Call& call, MatrixBall ball, std::span<const double> half_tangents);

/// As count_signs, without the early stop, for a matrix that has no eigenvalue very near zero.
SignCounts count_preconditioned_signs(Call& call, const MatrixBall& ball);

/// As count_signs, for one sign only, and with pivoting if that is needed.
std::size_t count_sign(Call& call, MatrixBall ball, Sign sign);

/// Whether there are pivots, and they are distinct indices below `order`.
bool are_valid_pivots(const linalg::approx::CandidatePivots& pivots, std::size_t order);

}  // namespace verikern::fast::decision
