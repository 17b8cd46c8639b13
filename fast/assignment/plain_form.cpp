#include "assignment/plain_form.hpp"

#include "assignment/integer_dispatch.hpp"

namespace verikern::fast::assignment {
namespace {

// Returns `infeasible` if an unmatched column's price would be below its unmatched cost.
template <class Integer>
SearchStatus keep_valid_pairs(Arena& scratch, const Problem& problem, const SearchState& optimum,
                              SearchState& state) {
  const UnitConverter<Integer> converter(problem.unit_exponent);
  Integer* const duals = scratch.allocate(state.count_duals(), Integer(0));
  Integer* const prices = duals + state.row_count;
  const auto load_price = [&](Index col) {
    return optimum.load_dual<Integer>(optimum.row_count + col);
  };
  Integer shift = 0;
  for (Index col = 0; col < problem.col_count; ++col) {
    prices[col] = converter.to_units(problem.get_unmatched_col_cost(col));
    if (!converter.is_in_range(prices[col])) return SearchStatus::overflow;
    shift =
        col == 0 ? load_price(col) - prices[col] : std::max(shift, load_price(col) - prices[col]);
  }
  for (Index row = 0; problem.has_dummy_cols && row < problem.row_count; ++row) {
    // A cost that is clamped to 4 L cannot lower the shift, or else lowers it out of range.
    const Integer row_cost = problem.is_gated()
                                 ? converter.to_units(problem.unmatched_row_cost[row])
                                 : converter.floor_to_units(1, problem.penalty_exponent);
    shift = std::min(shift, row_cost - optimum.load_dual<Integer>(row));
  }
  if (!converter.is_in_range(shift)) return SearchStatus::overflow;
  std::fill_n(state.col_of_row, state.row_count, kNone);
  std::fill_n(state.row_of_col, state.col_count, kNone);
  for (Index col = 0; col < problem.col_count; ++col) {
    const Integer price = load_price(col) - shift;
    const Index row = optimum.row_of_col[col];
    if (row == kNone || row >= problem.row_count) {
      if (price < prices[col]) return SearchStatus::infeasible;
    } else if (!(prices[col] < price)) {
      prices[col] = price;
      duals[row] = optimum.load_dual<Integer>(row) + shift;
      state.match(row, col);
    }
  }
  state.store_duals(scratch, duals);
  return SearchStatus::solved;
}

}  // namespace

Problem make_plain_form(Arena& scratch, const Problem& problem) {
  Problem plain = problem;
  plain.has_dummy_cols = false;
  plain.unmatched_row_cost = plain.unmatched_col_cost = nullptr;
  if (problem.sparse == nullptr || plain.is_square()) return plain;
  auto* edges = scratch.allocate<Edge>(problem.col_count);
  for (Index col = 0; col < problem.col_count; ++col)
    edges[col] = {problem.get_unmatched_col_cost(col), col, 0};
  plain.row_count = problem.col_count;
  plain.sparse = scratch.allocate(plain.row_count,
                                  EdgeList{edges, problem.col_count, problem.col_count, kInfinity});
  std::copy_n(problem.sparse, problem.row_count, plain.sparse);
  return plain;
}

std::optional<SearchState> adopt_plain_optimum(Call& call, Arena& scratch, const Problem& problem,
                                               const SearchState& optimum) {
  SearchState state(scratch, problem.row_count, problem.count_all_cols());
  const SearchStatus status = run_in_narrowest_integer(
      call, problem, optimum.count_dual_bits(),
      [&]<class Integer>() { return keep_valid_pairs<Integer>(scratch, problem, optimum, state); });
  return status == SearchStatus::solved ? std::optional(state) : std::nullopt;
}

}  // namespace verikern::fast::assignment
