// The fastest tiers of the rank decision, which prove that a matrix is positive definite. See Lemma
// (independent-columns) in docs/theory/decision.md. Each requires problem.z.is_in_safe_range().
#pragma once

#include <optional>

#include "decision/rank/rank_problem.hpp"

namespace verikern::fast::decision {

/// As bound_by_gram_cholesky, for a semidefinite Z, without squaring it. Sets only hints.is_graded.
std::optional<RankBounds> bound_by_direct_cholesky(const RankProblem& problem,
                                                   const RankBounds& known);

/// Factors Z'Z without the columns that appear dependent, and bounds the singular values on both
/// sides of the band. Resolves kept values down to about 1e-5. Sets hints.gram and
/// hints.dependent_columns.
std::optional<RankBounds> bound_by_gram_cholesky(const RankProblem& problem,
                                                 const RankBounds& known);

/// Bounds the kept values through Z times an inverse Cholesky factor, down to about 1e-11.
std::optional<RankBounds> bound_by_preconditioned_cholesky(const RankProblem& problem,
                                                           const RankBounds& known);

}  // namespace verikern::fast::decision
