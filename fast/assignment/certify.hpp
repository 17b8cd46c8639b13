// Turns a candidate for a dense problem into exact duals, or rejects it: Lemma (tight-graph).
#pragma once

#include <optional>

#include "assignment/approx/candidate.hpp"
#include "assignment/search.hpp"

namespace verikern::fast::assignment {

/// Returns an exact optimum or nothing, whatever values `candidate` holds. If
/// `requires_unique_optimum` is set, it returns nothing unless there is no other optimum. The
/// problem may have unmatched costs, but not the penalties of max_cardinality.
std::optional<Solution> certify_candidate(Call& call, Arena& scratch, const Problem& problem,
                                          CandidateAssignment candidate,
                                          bool requires_unique_optimum);

}  // namespace verikern::fast::assignment
