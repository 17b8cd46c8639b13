// The edges of least reduced cost at an optimum, which hold every assignment of a small excess over
// it: Lemma (ranking-core).
#pragma once

#include <tuple>

#include "assignment/entry_filter.hpp"
#include "assignment/search.hpp"
#include "assignment/two_sided_search.hpp"

namespace verikern::fast::assignment {

/// Its costs and unmatched costs are reduced by the optimum's duals, so its own duals start at 0.
/// Each member's arcs ascend by cost. Duals and partners are indexed by rows, then columns.
template <class Integer>
class CoreGraph {
 public:
  using Side = GraphSide<Integer>;

  /// Takes the optimum's pairs, and the `size` cheapest other edges of a reduced cost of at most
  /// `excess_limit`. That limit and the duals must be in the range of UnitConverter.
  CoreGraph(Call& call, Arena& scratch, const Problem& problem, const SearchState& optimum,
            double size, const Integer& excess_limit)
      : member_count(problem.row_count + problem.col_count),
        optimal_duals(scratch.allocate<Integer>(member_count)),
        optimal_partners(scratch.allocate<Index>(member_count)),
        rows{problem.row_count, scratch.allocate<Integer>(member_count),
             scratch.allocate<Index>(member_count)},
        cols{problem.col_count, rows.duals + rows.size, rows.partners + rows.size},
        max_excess(excess_limit),
        converter_(problem.unit_exponent) {
    load_optimum(scratch, problem, optimum);
    reset();
    PollCounter poller(call);
    const std::span<const CoreEdge> edges = select_edges(call, scratch, problem, size);
    const auto for_each_edge = [&](const auto& visit) {
      for (Index row = 0; row < rows.size; ++row) {
        if (rows.partners[row] != kNone) visit(CoreEdge{0, row, rows.partners[row]});
      }
      for (const CoreEdge& edge : edges) {
        visit(edge);
        poller.add_work(kLimbsOf<Integer>);
      }
    };
    rows.build_arcs(scratch, [&](const auto& visit) {
      for_each_edge([&](const CoreEdge& edge) { visit(edge.row, Arc{edge.cost, edge.col}); });
    });
    cols.build_arcs(scratch, [&](const auto& visit) {
      for_each_edge([&](const CoreEdge& edge) { visit(edge.col, Arc{edge.cost, edge.row}); });
    });
  }

  /// Restores the optimum.
  void reset() {
    std::fill_n(rows.duals, member_count, 0);
    std::copy_n(optimal_partners, member_count, rows.partners);
  }

  const Index member_count;
  Integer* const optimal_duals;
  Index* const optimal_partners;
  Side rows, cols;
  /// No omitted edge has a smaller reduced cost.
  Integer max_excess;
  /// Whether an edge within `excess_limit` is omitted.
  bool is_truncated = false;

 private:
  struct CoreEdge {
    Integer cost;
    Index row, col;
  };

  // A total order, so that the selection is the same with every standard library.
  static bool is_cheaper(const CoreEdge& a, const CoreEdge& b) {
    return a.cost == b.cost ? std::tie(a.row, a.col) < std::tie(b.row, b.col) : a.cost < b.cost;
  }

  void load_optimum(Arena& scratch, const Problem& problem, const SearchState& optimum) {
    auto* slacks = scratch.allocate<Integer>(member_count);
    const auto load_member = [&](Index member, Index index_in_optimum, Index partner, double gate) {
      optimal_duals[member] = optimum.load_dual<Integer>(index_in_optimum);
      optimal_partners[member] = partner;
      slacks[member] = Side::get_required();
      if (gate == kInfinity) return;
      const Integer slack = converter_.to_units(gate) - optimal_duals[member];
      if (slack < 0) fail_modified_input();
      if (!(max_excess < slack)) slacks[member] = slack;
    };
    for (Index row = 0; row < rows.size; ++row) {
      const Index col = optimum.col_of_row[row];
      load_member(row, row, problem.is_real_col(col) ? col : kNone,
                  problem.is_gated() ? problem.unmatched_row_cost[row] : kInfinity);
    }
    for (Index col = 0; col < cols.size; ++col) {
      load_member(rows.size + col, optimum.row_count + col, optimum.row_of_col[col],
                  problem.is_square() ? kInfinity : problem.get_unmatched_col_cost(col));
    }
    rows.unmatched_costs = slacks;
    cols.unmatched_costs = slacks + rows.size;
  }

  // Collects edges, and drops the costlier half whenever there are twice `size`.
  std::span<const CoreEdge> select_edges(Call& call, Arena& scratch, const Problem& problem,
                                         double size) {
    const Integer* const prices = optimal_duals + rows.size;
    auto* price_bounds = scratch.allocate<double>(cols.size);
    for (Index col = 0; col < cols.size; ++col)
      price_bounds[col] = converter_.to_upper_bound(prices[col]);
    EdgeFilter filter(call, scratch, problem, price_bounds);
    ArenaVector<CoreEdge> edges(scratch);
    PollCounter poller(call);
    const auto is_less = make_polling_comparator(
        poller, [](const CoreEdge& a, const CoreEdge& b) { return is_cheaper(a, b); });
    const auto truncate = [&] {
      CoreEdge* const first_omitted = edges.begin() + static_cast<std::size_t>(size);
      std::nth_element(edges.begin(), first_omitted, edges.end(), is_less);
      max_excess = first_omitted->cost;
      is_truncated = true;
      while (edges.end() != first_omitted) edges.pop_back();
    };
    for (Index row = 0; row < rows.size; ++row) {
      const Integer& dual = optimal_duals[row];
      filter.for_each_edge(
          row, converter_.to_upper_bound(dual + max_excess), [&](const Edge& edge) {
            const Integer cost = converter_.to_units(edge) - dual - prices[edge.col];
            if (cost < 0) fail_modified_input();
            const bool is_omitted = is_truncated ? !(cost < max_excess) : max_excess < cost;
            if (is_omitted || edge.col == optimal_partners[row]) return;
            edges.push_back({cost, row, edge.col});
            if (static_cast<double>(edges.size()) > 2 * size) truncate();
          });
    }
    if (static_cast<double>(edges.size()) > size) truncate();
    std::sort(edges.begin(), edges.end(), is_less);
    return {edges.begin(), edges.end()};
  }

  UnitConverter<Integer> converter_;
};

}  // namespace verikern::fast::assignment
