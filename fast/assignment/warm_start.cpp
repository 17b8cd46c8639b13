#include "assignment/warm_start.hpp"

#include "assignment/integer_dispatch.hpp"
#include "assignment/list_search.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {
namespace {

// Sets the prices to the lists' price bounds, rounded down, and keeps each of the candidate's pairs
// that has the least reduced cost of its row and a column that is still unmatched.
template <class Integer>
SearchStatus keep_tight_pairs(Call& call, Arena& scratch, const Problem& problem, EdgeLists& lists,
                              const Index* candidate_cols, SearchState& state) {
  const UnitConverter<Integer> converter(problem.unit_exponent);
  Integer* const duals = scratch.allocate(state.count_duals(), Integer(0));
  Integer* const prices = duals + state.row_count;
  for (Index col = 0; col < state.col_count; ++col) {
    prices[col] = converter.floor_to_units(lists.get_price_bounds()[col]);
    if (!converter.is_in_range(prices[col])) return SearchStatus::overflow;
  }
  const auto compute_reduced_cost = [&](const Edge& edge) {
    return converter.to_units(edge) - prices[edge.col];
  };
  PollCounter poller(call);
  std::fill_n(state.col_of_row, state.row_count, kNone);
  std::fill_n(state.row_of_col, state.col_count, kNone);
  for (Index row = 0; row < state.row_count; ++row) {
    const Index col = candidate_cols[row];
    if (col < 0 || col >= state.col_count || state.row_of_col[col] != kNone) continue;
    const EdgeList& list = problem.sparse[row];
    poller.add_work(list.count * kLimbsOf<Integer>);
    const Edge* pair = std::ranges::find(list, col, &Edge::col);
    if (pair == list.end()) continue;
    const Integer dual = compute_reduced_cost(*pair);
    if (!converter.is_in_range(dual)) return SearchStatus::overflow;
    const auto is_cheaper = [&](const Edge& other) { return compute_reduced_cost(other) < dual; };
    if (std::ranges::any_of(list, is_cheaper)) continue;
    duals[row] = dual;
    state.match(row, col);
  }
  state.store_duals(scratch, duals);
  return SearchStatus::solved;
}

}  // namespace

Solution solve_from_candidate(Call& call, Arena& scratch, const Problem& problem, EdgeLists& lists,
                              const CandidateAssignment& candidate) {
  // With unmatched columns, the prices would also have to satisfy sign conditions.
  VERIKERN_ASSERT(problem.sparse != nullptr && problem.is_square());
  for (Index col = 0; col < problem.col_count; ++col)
    lists.lower_price_bound(col, candidate.prices[col]);
  SearchState state(scratch, problem.row_count, problem.col_count);
  run_in_narrowest_integer(call, problem, 0, [&]<class Integer>() {
    return keep_tight_pairs<Integer>(call, scratch, problem, lists, candidate.col_of_row, state);
  });
  call.record_tier("assignment.warm_start");
  const SearchStatus status =
      search_lists(call, scratch, problem, lists, state, /*use_scipy_ties=*/false, {});
  return {state, status == SearchStatus::solved};
}

}  // namespace verikern::fast::assignment
