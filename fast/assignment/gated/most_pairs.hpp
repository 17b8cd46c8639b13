// The tie rule of gated problems: Lemma (most-pairs).
#pragma once

#include "assignment/search.hpp"

namespace verikern::fast::assignment {

/// Changes the matching of `optimum`, which has its duals, to an optimum with the most pairs.
void maximize_pair_count(Call& call, Arena& scratch, const Problem& problem, SearchState& optimum);

}  // namespace verikern::fast::assignment
