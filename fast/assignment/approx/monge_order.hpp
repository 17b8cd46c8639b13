// Dense matrices that are Monge after their rows and columns are sorted, such as products
// x_i * y_j and strictly convex functions of x_i - y_j.
#pragma once

#include <optional>

#include "assignment/approx/candidate.hpp"

namespace verikern::fast::assignment {

/// Whether a sample of 2 x 2 submatrices is strictly Monge in the sorted order.
bool sample_monge_property(const Problem& problem);

/// Returns the best assignment that preserves the sorted order, or nothing if a key or a price is
/// not finite or memory is short. The problem may have gates, but is not max_cardinality.
std::optional<CandidateAssignment> approx_solve_by_monge_order(Call& call, Arena& scratch,
                                                               const Problem& problem);

}  // namespace verikern::fast::assignment
