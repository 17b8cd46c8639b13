#include "assignment/list_search.hpp"

#include <cmath>

#include "assignment/integer_dispatch.hpp"
#include "assignment/list_frontier.hpp"

namespace verikern::fast::assignment {
namespace {

constexpr double kProgressIntervalNs = 1e6;

template <class Integer>
SearchStatus run_search(Call& call, Arena& scratch, const Problem& problem, EdgeLists& lists,
                        SearchState& state, bool use_scipy_ties, const WorkLimit& work_limit) {
  PathSearch<Integer> search(call, scratch, state);
  ListFrontier<Integer> frontier(scratch, problem, lists, state, search, use_scipy_ties);
  if (state.duals != nullptr) {
    for (Index k = 0; k < state.count_duals(); ++k) search.duals[k] = state.load_dual<Integer>(k);
  } else {
    for (Index col = 0; col < problem.col_count; ++col)
      search.prices[col] = frontier.converter.floor_to_units(lists.get_price_bounds()[col]);
  }
  for (Index col = 0; col < state.col_count; ++col) {
    if (!frontier.is_in_range(search.prices[col])) return SearchStatus::overflow;
    frontier.set_price(col, search.prices[col]);
  }

  const double start_ns = lists.get_estimated_cost_ns();
  double reported_ns = start_ns;
  const SearchStatus status = search.match_remaining_rows(frontier, [&] {
    const double current_ns = lists.get_estimated_cost_ns();
    if (current_ns > reported_ns + kProgressIntervalNs) {
      reported_ns = current_ns;
      call.report_progress(static_cast<double>(state.next_row) / state.row_count);
    }
    return work_limit.allows(current_ns - start_ns, search.total_step_count);
  });
  state.store_duals(scratch, search.duals);
  return status;
}

// The first row's dual is its least cost, so a narrower type would overflow at once.
int count_first_dual_bits(const Problem& problem) {
  if (!has_row_minima(problem)) return 0;
  const double cost = problem.get_cost(0, problem.row_minima.cols[0]);
  return std::isnormal(cost) ? arith::get_top_bit(cost) - 1 - problem.unit_exponent : 0;
}

}  // namespace

SearchStatus search_lists(Call& call, Arena& scratch, const Problem& problem, EdgeLists& lists,
                          SearchState& state, bool use_scipy_ties, const WorkLimit& work_limit) {
  const int min_bits = std::max(state.count_dual_bits(), count_first_dual_bits(problem));
  return run_in_narrowest_integer(call, problem, min_bits, [&]<class Integer>() {
    return run_search<Integer>(call, scratch, problem, lists, state, use_scipy_ties, work_limit);
  });
}

}  // namespace verikern::fast::assignment
