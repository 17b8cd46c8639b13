// Encloses g' H^-1 g for an H that is too ill conditioned for DecrementVerifier. See Lemma
// (congruent-decrement) in docs/theory/decision.md.
#pragma once

#include <optional>

#include "arith/outward.hpp"
#include "decision/symmetric/congruence.hpp"

namespace verikern::fast::decision {

/// Holds an approximate solution z of H z = g, as a sum of corrections, and its residual. The
/// enclosures hold for every H in a ball, and every g within its radius of a vector.
class CongruentDecrement {
 public:
  /// Returns an object, with z = 0, only if it proves every H positive definite. The object refers
  /// to h and to g, which is one row.
  static std::optional<CongruentDecrement> create(Call& call, const PreciseBall& h,
                                                  linalg::Block g);

  /// Adds a correction to z. Returns the ratio of their norms, or nothing if that failed.
  std::optional<double> refine();
  arith::Enclosure<double> enclose() const;
  /// Returns z, as one row.
  linalg::Matrix round_solution() const { return z_.round(call_); }

 private:
  CongruentDecrement(Call& call, const PreciseBall& h, linalg::Block g, Congruence congruence,
                     double margin);

  /// Returns the computed product of the rounded residual with X.
  linalg::Matrix transform_residual() const;

  Call& call_;
  const PreciseBall& h_;
  linalg::Block g_;
  Congruence congruence_;
  /// At most the square root of the smallest eigenvalue of each X'HX.
  arith::LowerBound root_of_min_eigenvalue_;
  linalg::MatrixSum z_, residual_;
  /// The error in each entry of residual_, as g - z H for the midpoints.
  arith::UpperBound residual_error_{0};
};

}  // namespace verikern::fast::decision
