#pragma once

#include "assignment/problem.hpp"

namespace verikern::fast::assignment::bottleneck {

/// Returns, for each row of dense costs, the edges whose cost, rounded to a double, is at most
/// `max_cost`. Rounding is monotone, so each omitted edge costs more than each returned one.
const EdgeList* collect_cheap_edges(Call& call, Arena& scratch, const Problem& problem,
                                    double max_cost);

}  // namespace verikern::fast::assignment::bottleneck
