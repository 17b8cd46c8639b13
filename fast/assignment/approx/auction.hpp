#pragma once

#include <optional>

#include "assignment/approx/candidate.hpp"
#include "assignment/edge_lists.hpp"

namespace verikern::fast::assignment {

/// For a square sparse problem. The auction's prices are the price bounds of `lists`, which it
/// lowers. Returns nothing if its first phase takes more than `max_cost_ns`.
std::optional<CandidateAssignment> approx_solve_by_auction(Call& call, Arena& scratch,
                                                           const Problem& problem, EdgeLists& lists,
                                                           double max_cost_ns);

}  // namespace verikern::fast::assignment
