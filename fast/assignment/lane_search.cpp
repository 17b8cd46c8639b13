#include "assignment/lane_search.hpp"

#include "assignment/column_order.hpp"
#include "assignment/lane_numbers.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/lane_search.cpp"
#include <hwy/foreach_target.h>

#include "assignment/lane_frontier-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {
namespace {

template <class Arithmetic, class Cost>
HWY_NOINLINE HWY_FLATTEN SearchStatus run_search(Call& call, Arena& scratch, const Problem& problem,
                                                 const Cost* costs, SearchState& state,
                                                 const LaneSearchOptions& options) {
  using Integer = typename Arithmetic::Integer;
  if (state.count_dual_bits() > Arithmetic::get_limit_bits(problem) + 1)
    return SearchStatus::overflow;
  if constexpr (std::is_same_v<Arithmetic, OneDouble>) {
    call.record_tier("assignment.one_double");
  } else {
    call.record_tier("assignment.two_doubles");
  }
  PathSearch<typename Arithmetic::Number> search(call, scratch, state);
  LaneFrontier<Arithmetic, Cost> frontier(scratch, problem, costs, state, search);
  const Index dual_count = state.count_duals();
  // The duals of the rows before next_row, and all prices, are shifted by the initial price.
  Integer initial_price = 0;
  if constexpr (std::is_same_v<Arithmetic, OneDouble>) {
    initial_price = frontier.to_integer(frontier.initial_price);
    std::fill_n(search.prices, state.col_count, frontier.initial_price);
  }
  const auto get_shift = [&](Index k) -> Integer {
    return k < state.next_row ? -initial_price : k < state.row_count ? 0 : initial_price;
  };
  if (state.duals != nullptr) {
    for (Index k = 0; k < dual_count; ++k) {
      search.duals[k] = frontier.from_integer(state.load_dual<Integer>(k) + get_shift(k));
      if (!frontier.is_in_range(search.duals[k])) return SearchStatus::overflow;
    }
    for (Index col = 0; col < state.col_count; ++col) frontier.set_price(col, search.prices[col]);
  }

  constexpr Index kEntriesPerReport = 1 << 22;
  const std::int64_t steps_per_report = 1 + kEntriesPerReport / state.col_count;
  std::int64_t reported_step_count = 0;
  const SearchStatus status = search.match_remaining_rows(frontier, [&] {
    if (search.total_step_count > reported_step_count + steps_per_report) {
      reported_step_count = search.total_step_count;
      call.report_progress(static_cast<double>(state.next_row) / state.row_count);
    }
    return options.scan_limit.allows(search.total_step_count, state.next_row);
  });

  if (state.next_row == 0 || (status == SearchStatus::solved && !options.keep_duals)) return status;
  auto* integers = scratch.allocate<Integer>(dual_count);
  for (Index k = 0; k < dual_count; ++k)
    integers[k] = frontier.to_integer(search.duals[k]) - get_shift(k);
  state.store_duals(scratch, integers);
  return status;
}

}  // namespace

SearchStatus search_lanes_on_target(Call& call, Arena& scratch, const Problem& problem,
                                    SearchState& state, const LaneSearchOptions& options) {
  return visit_costs(problem.dense, problem.type, [&]<class Cost>(const Cost* costs) {
    if constexpr (std::is_floating_point_v<Cost>) {
      if (!options.start_with_two_doubles) {
        const SearchStatus status =
            run_search<OneDouble>(call, scratch, problem, costs, state, options);
        if (status != SearchStatus::overflow) return status;
      }
      return run_search<TwoDoubles>(call, scratch, problem, costs, state, options);
    } else {
      return run_search<OneDouble>(call, scratch, problem, costs, state, options);
    }
  });
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment {

HWY_EXPORT(search_lanes_on_target);

SearchStatus search_lanes(Call& call, Arena& scratch, const Problem& problem, SearchState& state,
                          const LaneSearchOptions& options) {
  VERIKERN_ASSERT(problem.dense != nullptr && !problem.has_dummy_cols);
  if (!is_normal_unit(problem.unit_exponent)) return SearchStatus::overflow;
  return VERIKERN_DISPATCH(call, search_lanes_on_target)(call, scratch, problem, state, options);
}

}  // namespace verikern::fast::assignment
#endif
