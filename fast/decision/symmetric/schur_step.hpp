// Eliminates the well-conditioned part of a symmetric matrix. See Lemma (schur-complement) in
// docs/theory/decision.md, whose notation is used here.
#pragma once

#include <optional>

#include "core/call.hpp"
#include "decision/symmetric/signs.hpp"
#include "linalg/approx/pivoted_factor.hpp"
#include "linalg/matrix_sum.hpp"

namespace verikern::fast::decision {

/// The blocks [B C'; C D] of a ball, after a permutation and a scaling by powers of two.
class SchurStep {
 public:
  /// Returns a step only if it proves every B in the ball nonsingular, and counts its signs.
  static std::optional<SchurStep> create(Call& call, const PreciseBall& ball);

  SignCounts counts() const { return counts_; }
  std::size_t pivot_count() const { return b_.rows(); }
  std::size_t remaining_count() const { return d_.rows(); }
  /// The radius of the scaled ball, whose largest entries are of the order of 1.
  arith::UpperBound radius() const { return radius_; }
  /// The last diagonal entry of a bordered matrix was multiplied by 2 to this power.
  int corner_exponent() const { return corner_exponent_; }

  /// Encloses D - C B^-1 C'. The computation adds about `target_radius` to what the radius of the
  /// ball causes, and continues from that of an earlier call. Requires remaining_count() > 0.
  std::optional<PreciseBall> enclose_complement(double target_radius);

 private:
  explicit SchurStep(Call& call) : call_(call) {}

  /// Adds to W a solution for these right sides, and returns it, unless it is too large.
  std::optional<linalg::MatrixSum> extend_solution(const linalg::MatrixSum& right_sides);
  void check_memory(double target_radius) const;

  Call& call_;
  SignCounts counts_;
  arith::UpperBound radius_{0};
  /// At most the magnitude of each eigenvalue of each B.
  arith::LowerBound margin_{0};
  int corner_exponent_ = 0;
  bool has_border_ = false;
  linalg::approx::CandidatePivots pivots_;
  linalg::MatrixSum b_{0, 0}, c_{0, 0}, d_{0, 0};
  /// About C B^-1.
  linalg::MatrixSum w_{0, 0};
};

}  // namespace verikern::fast::decision
