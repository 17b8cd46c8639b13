#include <cmath>

#include "replay.hpp"

namespace replay {
namespace {

verikern_costs get_costs(const Case& input) {
  const Field& cost = input.get_field("cost");
  const bool is_integer = !cost.integers.empty();
  return {.data = is_integer ? static_cast<const void*>(cost.integers.data()) : cost.reals.data(),
          .type = is_integer ? VERIKERN_INT64 : VERIKERN_FLOAT64,
          .rows = cost.rows,
          .cols = cost.cols,
          .row_stride = static_cast<std::ptrdiff_t>(cost.cols),
          .col_stride = 1};
}

verikern_assignment_options get_assignment_options(const Case& input) {
  return {.maximize = input.get_enumerator("maximize"),
          .unmatched_row_cost = input.get_vector("unmatched_row_cost"),
          .unmatched_col_cost = input.get_vector("unmatched_col_cost"),
          .max_cardinality = input.get_enumerator("max_cardinality"),
          .verify = 1};
}

void print_assignment(const verikern_assignment& assignment) {
  print_integers("rows", assignment.rows, assignment.pairs);
  print_integers("cols", assignment.cols, assignment.pairs);
  print_real("totals", assignment.total_float);
}

void solve_and_print(Case& input, const verikern_costs& costs) {
  const verikern_assignment_options options = get_assignment_options(input);
  verikern_assignment assignment;
  input.call(verikern_solve_assignment, &costs, &options, &assignment, nullptr);
  print_assignment(assignment);
  verikern_assignment_free(assignment.storage);
}

void replay_dense(Case& input) { solve_and_print(input, get_costs(input)); }

void replay_sparse(Case& input) {
  const Field& cost = input.get_field("cost");
  std::vector<double> values;
  std::vector<std::int64_t> row_starts{0}, columns;
  for (std::size_t k = 0; k < cost.reals.size(); ++k) {
    if (std::isfinite(cost.reals[k])) {
      values.push_back(cost.reals[k]);
      columns.push_back(static_cast<std::int64_t>(k % cost.cols));
    }
    if ((k + 1) % cost.cols == 0) row_starts.push_back(std::ssize(values));
  }
  solve_and_print(input, {.data = values.data(),
                          .rows = cost.rows,
                          .cols = cost.cols,
                          .row_starts = row_starts.data(),
                          .columns = columns.data(),
                          .entries = values.size()});
}

void replay_k_best(Case& input) {
  const verikern_costs costs = get_costs(input);
  const verikern_assignment_options options = get_assignment_options(input);
  verikern_assignment_list list;
  input.call(verikern_best_assignments, &costs, input.get_integer("k"), &options, &list);
  for (std::size_t k = 0; k < list.size; ++k) print_assignment(list.items[k]);
  verikern_assignment_free(list.storage);
}

const Registration assignment_registration{{"assignment.dense", replay_dense},
                                           {"assignment.gated", replay_dense},
                                           {"assignment.invalid_entry", replay_dense},
                                           {"assignment.sparse", replay_sparse},
                                           {"assignment.k_best", replay_k_best}};

}  // namespace
}  // namespace replay
