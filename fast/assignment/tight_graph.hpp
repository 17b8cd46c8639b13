// The edges of a dense problem that are nearly tight under a candidate's prices. One pass over the
// costs finds them, and no later step reads another cost: Lemma (tight-graph).
#pragma once

#include <optional>
#include <span>

#include "assignment/approx/candidate.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {

/// If the problem has more columns than rows, the graph has one more row, the dummy row. It holds
/// all the unmatched columns, and its cost for a column is that column's unmatched cost.
///
/// Each allowed pair that is not among its row's edges has cost - prices[col] > levels[row].
struct TightGraph {
  Index row_count, col_count;
  bool has_dummy_row;
  const double *prices, *levels;
  const std::size_t* row_starts;
  const Edge* edges;

  std::span<const Edge> get_edges(Index row) const {
    return {edges + row_starts[row], edges + row_starts[row + 1]};
  }
  std::size_t count_edges() const { return row_starts[row_count]; }
  Index count_real_rows() const { return has_dummy_row ? row_count - 1 : row_count; }
};

/// Returns each column's row, with `row_count` for an unmatched column; or null unless `col_of_row`
/// is one-to-one and in range.
const Index* invert_matching(Arena& scratch, const Index* col_of_row, Index row_count,
                             Index col_count);

/// Each row's edges start with its pair in the candidate, whose inverse is `row_of_col`. Returns
/// nothing if a pair is forbidden, a number is not finite, or the edges exceed `max_edge_count`.
std::optional<TightGraph> build_tight_graph(Call& call, Arena& scratch, const Problem& problem,
                                            const CandidateAssignment& candidate,
                                            const Index* row_of_col, Index max_edge_count);

/// Each edge (i, j) that satisfies is_arc(i, edge), and is not a pair, is an arc from row i to the
/// row of column j. Writes all the rows to `order`, topologically sorted as far as possible, and
/// returns whether there is no cycle. A. B. Kahn, "Topological sorting of large networks",
/// Communications of the ACM 5(11), 1962.
template <class IsArc>
bool sort_topologically(Call& call, Arena& scratch, const TightGraph& graph,
                        const Index* row_of_col, const IsArc& is_arc, Index* order) {
  PollCounter poller(call);
  const auto for_each_successor = [&](Index row, const auto& visit) {
    for (const Edge& edge : graph.get_edges(row)) {
      if (row_of_col[edge.col] != row && is_arc(row, edge)) visit(row_of_col[edge.col]);
    }
    poller.add_work(graph.get_edges(row).size());
  };
  Index* in_degree = scratch.allocate<Index>(graph.row_count, 0);
  for (Index row = 0; row < graph.row_count; ++row)
    for_each_successor(row, [&](Index successor) { ++in_degree[successor]; });
  Index count = 0;
  const auto append_if = [&](bool condition, Index row) {
    if (count < graph.row_count) order[count] = row;
    count += condition ? 1 : 0;
  };
  for (Index row = 0; row < graph.row_count; ++row) append_if(in_degree[row] == 0, row);
  for (Index k = 0; k < count; ++k)
    for_each_successor(order[k], [&](Index row) { append_if(--in_degree[row] == 0, row); });
  if (count == graph.row_count) return true;
  for (Index row = 0; row < graph.row_count; ++row) append_if(in_degree[row] != 0, row);
  return false;
}

}  // namespace verikern::fast::assignment
