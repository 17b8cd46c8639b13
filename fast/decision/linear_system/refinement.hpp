// Iterative refinement, until the residual proves that the solution is accurate. See Lemma
// (residual-enclosure) in docs/theory/linear_system.md.
#pragma once

#include <vector>

#include "decision/linear_system/solution_bounds.hpp"
#include "linalg/lu.hpp"

namespace verikern::fast::decision {

/// An equilibrated system a x = b.
struct RefinementProblem {
  linalg::Block a, b;
  /// Factors of a, or of a v if the upper triangular v is not empty. Neither is trusted.
  const linalg::LuFactors& factors;
  linalg::Block v;
  /// |a^-1 r| <= inverse_bound * max |r| for every r.
  const std::vector<double>& inverse_bound;
};

/// Refines all columns at once, with residuals in twice the working precision. Requires an empty v.
void refine_in_doubled_precision(Call& call, const RefinementProblem& problem,
                                 SolutionBounds& bounds);

/// Refines each open column with exact residuals, and a solution of as many digits as it needs.
void refine_exactly(Call& call, const RefinementProblem& problem, SolutionBounds& bounds);

}  // namespace verikern::fast::decision
