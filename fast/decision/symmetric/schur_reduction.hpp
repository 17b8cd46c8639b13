// The tier for nearly singular symmetric matrices, which every decision shares. It eliminates the
// well-conditioned part, and repeats that on the Schur complement of what is left. Only that
// complement is computed in higher precision, which is raised until the question is decided.
#pragma once

#include <optional>

#include "arith/outward.hpp"
#include "core/function_ref.hpp"
#include "decision/symmetric/schur_step.hpp"

namespace verikern::fast::decision {

/// The interval `significand` times 2^exponent.
struct ScaledEnclosure {
  arith::Enclosure<double> significand;
  int exponent;
};

/// Statements about every matrix in the ball.
struct SchurBounds {
  /// For the matrix without its border.
  SignCounts min_counts;
  /// For [A g; g' c], encloses c - g' A^-1 g once A has been proved nonsingular.
  std::optional<ScaledEnclosure> corner;
};

class SchurReduction {
 public:
  enum class Effort {
    /// Stops before a precision that would cost more than the exact rank.
    moderate,
    full,
  };

  /// The entries of `ball` are below 2^100, and are best balanced to the order of 1.
  SchurReduction(Call& call, const PreciseBall& ball);

  /// Passes what it proves to `is_sufficient`, until that returns true, and then returns true. A
  /// later call continues at the next precision. No precision proves an eigenvalue to be zero.
  bool run(Effort effort, FunctionRef<bool(const SchurBounds&)> is_sufficient);

 private:
  bool reduce_complement(double target_radius, FunctionRef<bool(const SchurBounds&)> is_sufficient);

  Call& call_;
  std::optional<SchurStep> first_step_;
  /// An index into policy::kTargetRadii.
  std::size_t next_precision_ = 0;
};

}  // namespace verikern::fast::decision
