// Encloses g' H^-1 g from any approximate solution of H z = g. See Lemma (decrement) in
// docs/theory/decision.md.
#pragma once

#include <optional>

#include "arith/bound.hpp"
#include "arith/outward.hpp"
#include "core/call.hpp"
#include "decision/approx/refinement.hpp"
#include "decision/symmetric/matrix_ball.hpp"

namespace verikern::fast::decision {

/// Its enclosures hold for every H in a ball, and every g within g_error of a vector in the 2-norm.
class DecrementVerifier {
 public:
  /// Returns a verifier only if it proves every H positive definite. Both triangles of the midpoint
  /// must be stored, and g must be padded. The verifier refers to h and g, and overwrites the
  /// factor of h.
  static std::optional<DecrementVerifier> create(Call& call, const MatrixBall& h, const double* g,
                                                 arith::UpperBound g_error);

  /// Returns nullopt if the candidate is too large or is not finite. Otherwise writes about
  /// u^-T (g - H z) to the padded w, where u is factor().
  std::optional<arith::Enclosure<double>> enclose(approx::CandidateSolution candidate,
                                                  double* w) const;

  linalg::Block factor() const { return h_.factor(); }

 private:
  DecrementVerifier(Call& call, const MatrixBall& h, const double* g, arith::UpperBound g_error,
                    arith::LowerBound root_of_min_eigenvalue);

  arith::UpperBound bound_vector_norm(const double* x) const;

  Call& call_;
  const MatrixBall& h_;
  const double* g_;
  arith::UpperBound g_error_;
  arith::LowerBound root_of_min_eigenvalue_;
  /// The error of a triangular solve with factor(), relative to the norm of its solution.
  arith::UpperBound solve_error_{0};
  /// Row 0 holds upper bounds on the norms of the rows of the midpoint. Row 1 is scratch space.
  linalg::Matrix vectors_;
};

}  // namespace verikern::fast::decision
