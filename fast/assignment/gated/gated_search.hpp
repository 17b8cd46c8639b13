// The exact search over the edges of a gated problem.
#pragma once

#include <optional>

#include "assignment/gated/gate_filter.hpp"
#include "assignment/search.hpp"

namespace verikern::fast::assignment {

struct GatedSolution {
  /// It has no dummy columns. If columns violate Hall's condition, its two sides are exchanged.
  SearchState state;
  enum class Outcome { solved, infeasible_rows, infeasible_cols } outcome;
};

/// Returns an optimum with the most pairs, or a proof that there is none. It returns nothing once
/// it has scanned more than `max_work` arcs. It does not read the problem's costs.
std::optional<GatedSolution> search_gated(Call& call, Arena& scratch, const Problem& problem,
                                          const GatedEdges& edges, double max_work);

}  // namespace verikern::fast::assignment
