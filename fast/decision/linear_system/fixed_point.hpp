// The last tier for a linear system: Gaussian elimination in fixed point, with a precision that
// doubles until it suffices. See Lemma (fixed-point-elimination) in docs/theory/linear_system.md.
#pragma once

#include "decision/linear_system/equilibration.hpp"
#include "decision/linear_system/logarithm.hpp"
#include "decision/linear_system/solution_bounds.hpp"
#include "decision/snapshot.hpp"

namespace verikern::fast::decision {

/// The exact entries of a matrix, and the exponents that equilibrate it.
struct ExactOperand {
  const Snapshot& entries;
  const EquilibratedMatrix& scaling;
};

/// Closes every open column. a must be nonsingular.
void solve_in_fixed_point(Call& call, ExactOperand a, ExactOperand b, SolutionBounds& bounds);

/// The logarithm of the magnitude of `value` is within `error` of that of a determinant.
struct DeterminantEstimate {
  ScaledProduct value;
  arith::UpperBound error;
};

/// For the equilibrated a, which must be nonsingular. The sign is exact.
DeterminantEstimate compute_determinant_in_fixed_point(Call& call, ExactOperand a);

}  // namespace verikern::fast::decision
