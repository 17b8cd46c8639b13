// A problem in which no row ends up unmatched has the optimum of a plain one, for which there are
// faster tiers: Lemma (plain-form).
#pragma once

#include <optional>

#include "assignment/search.hpp"

namespace verikern::fast::assignment {

/// Returns the problem without its dummy columns. A sparse one is also made square, with dummy rows
/// whose costs are the columns' unmatched costs.
Problem make_plain_form(Arena& scratch, const Problem& problem);

/// `optimum` is that of the plain form, with its duals. Returns a state of a search of `problem`,
/// with the pairs that are still valid: usually all.
std::optional<SearchState> adopt_plain_optimum(Call& call, Arena& scratch, const Problem& problem,
                                               const SearchState& optimum);

}  // namespace verikern::fast::assignment
