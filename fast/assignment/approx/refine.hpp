#pragma once

#include "assignment/tight_graph.hpp"

namespace verikern::fast::assignment {

/// Starts from the matching with which `graph` was built, and returns a guess at the best matching
/// in the graph: one column for each row but the dummy row.
const Index* approx_refine_matching(Call& call, Arena& scratch, const TightGraph& graph,
                                    const Index* row_of_col, int unit_exponent);

}  // namespace verikern::fast::assignment
