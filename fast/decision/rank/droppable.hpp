#pragma once

#include "decision/rank/rank_decision.hpp"
#include "decision/rank/rank_problem.hpp"

namespace verikern::fast::decision {

/// Sets decision.droppable to the ascending indices of columns of the input whose removal leaves
/// `kept_count` exactly independent ones. Its rank must have been proved to be at least that. With
/// `needs_dependencies`, also sets decision.dependencies if the budget allows.
void find_droppable_columns(const RankProblem& problem, const RankBounds& bounds,
                            std::size_t kept_count, bool needs_dependencies,
                            RankDecision& decision);

}  // namespace verikern::fast::decision
