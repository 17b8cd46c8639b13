#include <cmath>

#include "fuzz/c_abi/probe.hpp"

namespace probes::assignment_probes {
namespace {

struct Problem {
  verikern_costs cost;
  const verikern_costs* pointer;
  const verikern_assignment_options* options;
};

Problem draw_problem(Probe& p) {
  const std::size_t rows = p.draw_size(), cols = p.draw_size();
  const verikern_costs cost = p.draw_costs(rows, cols);
  verikern_assignment_options options{.maximize = p.draw_choice(2),
                                      .ties = p.draw_index(4) == 3 ? p.draw_choice(2) : 0,
                                      .max_cardinality = p.draw_index(6) == 5,
                                      .pairs_only = p.draw_index(6) == 5,
                                      .verify = p.draw_index(4) == 3};
  if (p.draw_index(4) == 3) {
    options.unmatched_row_cost = p.draw_vector(p.pick<std::size_t>({1, rows}));
    options.unmatched_col_cost = p.draw_vector(p.pick<std::size_t>({1, cols, 0}));
  }
  if (p.draw_index(4) == 3) options.nan_policy = p.draw_choice(2);
  if (p.draw_index(4) == 3) {
    const auto count = p.pick<std::size_t>({cols, 1});
    options.col_capacities = p.draw_indices(count, 8);
  }
  options.has_max_total = p.draw_index(4) == 3;
  if (options.has_max_total != 0)
    options.max_total = p.pick({0.0, 1.0, -1.0, 1e308, -HUGE_VAL, std::nan("")});
  options.omit_derived = p.draw_index(6) == 5;
  return {cost, p.draw_fault() ? nullptr : p.copy_to_exact_block(std::vector{cost}),
          p.draw_optional(options)};
}

void read_numbers(Probe& p, const verikern_exact_array& numbers) {
  for (std::size_t i = 0; i <= numbers.size; ++i)
    p.hash_scalars(verikern_exact_to_double(numbers, i));
}

void read_result(Probe& p, const verikern_assignment& result) {
  p.hash_array(result.rows, result.pairs);
  p.hash_array(result.cols, result.pairs);
  p.hash_array(result.barred, result.barred_count);
  p.hash_array(result.col_of_row, result.col_of_row != nullptr ? result.row_count : 0);
  p.hash_array(result.unmatched_rows, result.unmatched_row_count);
  p.hash_array(result.unmatched_cols, result.unmatched_col_count);
  p.hash_scalars(result.total_float);
  for (const auto& numbers : {result.total, result.row_duals, result.col_duals})
    read_numbers(p, numbers);
}

void read_and_free(Probe& p, const verikern_assignment_list& list) {
  for (std::size_t i = 0; i < list.size; ++i) read_result(p, list.items[i]);
  verikern_assignment_free(list.storage);
}

void solve_assignment(Probe& p) {
  const Problem problem = draw_problem(p);
  auto* result = p.make_output<verikern_assignment>();
  verikern_assignment_witness witness{};
  if (p.call(verikern_solve_assignment, problem.pointer, problem.options, result,
             p.draw_rare_event() ? nullptr : &witness)) {
    read_result(p, *result);
    verikern_assignment_free(result->storage);
  }
  if (p.outcome().status != VERIKERN_INFEASIBLE) return;
  p.hash_array(witness.rows, witness.row_count);
  p.hash_array(witness.cols, witness.col_count);
  verikern_assignment_free(witness.storage);
}

void solve_assignments(Probe& p) {
  const Problem first = draw_problem(p);
  std::vector<verikern_costs> costs(p.draw_index(5), first.cost);
  for (std::size_t k = 1; k < costs.size(); ++k)
    costs[k] = p.draw_costs(first.cost.rows, first.cost.cols);
  const verikern_costs* pointer = p.draw_fault() ? nullptr : p.copy_to_exact_block(costs);
  auto* list = p.make_output<verikern_assignment_list>();
  if (p.call(verikern_solve_assignments, pointer, costs.size(), first.options, list))
    read_and_free(p, *list);
}

void solve_assignments_with_options(Probe& p) {
  std::vector<verikern_costs> costs(p.draw_index(4));
  std::vector<verikern_assignment_options> options(costs.size());
  for (std::size_t k = 0; k < costs.size(); ++k) {
    const Problem problem = draw_problem(p);
    costs[k] = problem.cost;
    if (problem.options != nullptr) options[k] = *problem.options;
  }
  const verikern_costs* pointer = p.draw_fault() ? nullptr : p.copy_to_exact_block(costs);
  const verikern_assignment_options* options_pointer =
      p.draw_rare_event() ? nullptr : p.copy_to_exact_block(options);
  auto* list = p.make_output<verikern_assignment_list>();
  if (p.call(verikern_solve_assignments_with_options, pointer, costs.size(), options_pointer, list))
    read_and_free(p, *list);
}

void best_assignments(Probe& p) {
  const Problem problem = draw_problem(p);
  const std::size_t k = p.draw_size();
  auto* list = p.make_output<verikern_assignment_list>();
  if (p.call(verikern_best_assignments, problem.pointer, k, problem.options, list))
    read_and_free(p, *list);
}

void check_assignment(Probe& p) {
  const Problem problem = draw_problem(p);
  const std::size_t pairs = std::min(problem.cost.rows, problem.cost.cols);
  const verikern_int_vector rows = p.draw_indices(pairs, 0), cols = p.draw_indices(pairs, 0);
  auto* verdict = p.make_output<verikern_assignment_verdict>();
  if (!p.call(verikern_check_assignment, problem.pointer, rows, cols, problem.options, verdict))
    return;
  p.hash_scalars(verdict->optimal, verdict->feasible);
  read_numbers(p, verdict->excess);
  verikern_assignment_free(verdict->storage);
}

// The certificate is a solution of the drawn problem, sometimes with one field changed.
void verify_assignment(Probe& p) {
  const Problem problem = draw_problem(p);
  const verikern_context context{.max_bytes = 1e6, .max_work = 1e6};
  verikern_assignment certificate{};
  verikern_solve_assignment(&context, problem.pointer, problem.options, &certificate, nullptr,
                            nullptr);
  void* const storage = certificate.storage;
  switch (p.draw_index(12)) {
    case 6:
      certificate.pairs /= 2;
      break;
    case 7:
      std::swap(certificate.rows, certificate.cols);
      break;
    case 8:
      certificate.total.exponent += 8 * static_cast<int>(p.draw_index(256));
      break;
    case 9:
      certificate.penalty_exponent -= 8 * static_cast<int>(p.draw_index(256));
      break;
    case 10:
      certificate.fixed = p.draw_size();
      break;
    case 11:
      certificate.row_duals.words = nullptr;
      break;
    default:
      break;
  }
  p.call(verikern_verify_assignment, problem.pointer, p.draw_fault() ? nullptr : &certificate,
         problem.options);
  verikern_assignment_free(storage);
}

const Registration registration = {
    {"solve_assignment", solve_assignment},
    {"solve_assignments", solve_assignments},
    {"solve_assignments_with_options", solve_assignments_with_options},
    {"best_assignments", best_assignments},
    {"check_assignment", check_assignment},
    {"verify_assignment", verify_assignment}};

}  // namespace
}  // namespace probes::assignment_probes
