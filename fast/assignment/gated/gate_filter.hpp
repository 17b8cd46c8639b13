// The edges of a gated problem that an optimum can use: Lemma (gate).
#pragma once

#include <optional>
#include <span>

#include "assignment/problem.hpp"

namespace verikern::fast::assignment {

struct GatedEdge {
  Edge edge;
  Index row;
};

struct GatedEdges {
  std::span<const GatedEdge> list;
  /// Of their costs, to within a remainder.
  double max_magnitude;
};

/// Returns the allowed pairs of a dense, nonempty `cost` that may be no worse than leaving their
/// row and column unmatched, and lowers the problem's unit to divide their costs. The edges of each
/// row and of each column ascend. Returns nothing if they exceed `max_count`, or if a cost is
/// invalid.
std::optional<GatedEdges> filter_by_gates(Call& call, Arena& scratch, const verikern_costs& cost,
                                          bool forbids_nan, double max_count, Problem& problem);

/// Returns all edges of a sparse problem.
GatedEdges list_sparse_edges(Call& call, Arena& scratch, const Problem& problem);

}  // namespace verikern::fast::assignment
