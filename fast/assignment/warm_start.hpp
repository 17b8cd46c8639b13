// Finishes a candidate with the exact search: Lemma (warm-start).
#pragma once

#include "assignment/approx/candidate.hpp"
#include "assignment/edge_lists.hpp"
#include "assignment/search.hpp"

namespace verikern::fast::assignment {

/// For a square sparse problem. Returns the exact solution for any candidate; a good one only makes
/// it fast.
Solution solve_from_candidate(Call& call, Arena& scratch, const Problem& problem, EdgeLists& lists,
                              const CandidateAssignment& candidate);

}  // namespace verikern::fast::assignment
