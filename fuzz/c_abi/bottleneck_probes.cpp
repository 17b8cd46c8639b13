#include "fuzz/c_abi/probe.hpp"
#include "verikern/c/bottleneck.h"

namespace probes::bottleneck_probes {
namespace {

struct Problem {
  const verikern_costs* cost;
  const verikern_assignment_options* options;
};

// More than 63 rows take a sample's prices, and more than 32 columns a sample's quantiles.
Problem draw_problem(Probe& p) {
  const std::size_t rows = p.draw_index(8) == 7 ? p.draw_size(64, 80) : p.draw_size();
  const std::size_t cols = p.draw_index(8) == 7 ? p.draw_size(33, 40) : p.draw_size(1, 6);
  const verikern_costs cost = p.draw_costs(rows, cols);
  verikern_assignment_options options{.maximize = p.draw_choice(2),
                                      .pairs_only = p.draw_index(6) == 5,
                                      .verify = p.draw_index(4) == 3,
                                      .nan_policy = p.draw_choice(2)};
  if (p.draw_index(3) == 2) {
    const std::size_t size = p.pick<std::size_t>({cols, 1});
    const std::size_t mean = std::min<std::size_t>(rows / std::max<std::size_t>(cols, 1), 80);
    options.col_capacities = p.draw_indices(size, static_cast<std::int64_t>(3 * mean + 3));
  }
  options.max_cardinality = p.draw_rare_event() ? 1 : 0;
  return {p.draw_fault() ? nullptr : p.copy_to_exact_block(std::vector{cost}),
          p.draw_optional(options)};
}

void read_numbers(Probe& p, const verikern_exact_array& numbers) {
  for (std::size_t i = 0; i < numbers.size; ++i)
    p.hash_scalars(verikern_exact_to_double(numbers, i));
}

void read_witness(Probe& p, const verikern_assignment_witness& witness) {
  p.hash_array(witness.rows, witness.row_count);
  p.hash_array(witness.cols, witness.col_count);
}

void read_and_free(Probe& p, const verikern_assignment& result) {
  p.hash_array(result.rows, result.pairs);
  p.hash_array(result.cols, result.pairs);
  for (const auto& numbers : {result.total, result.row_duals, result.col_duals})
    read_numbers(p, numbers);
  verikern_assignment_free(result.storage);
}

void solve_bottleneck_assignment(Probe& p) {
  const Problem problem = draw_problem(p);
  auto* result = p.make_output<verikern_bottleneck_assignment>();
  verikern_assignment_witness witness{};
  if (p.call(verikern_solve_bottleneck_assignment, problem.cost, problem.options, result,
             p.draw_rare_event() ? nullptr : &witness)) {
    read_numbers(p, result->bottleneck);
    read_witness(p, result->witness);
    read_and_free(p, result->assignment);
  }
  if (p.outcome().status != VERIKERN_INFEASIBLE) return;
  read_witness(p, witness);
  verikern_assignment_free(witness.storage);
}

// The certificate is a solution of the drawn problem, sometimes with one field changed.
void verify_bottleneck_assignment(Probe& p) {
  const Problem problem = draw_problem(p);
  const verikern_context context{.max_bytes = 1e6, .max_work = 1e6};
  verikern_bottleneck_assignment certificate{};
  verikern_solve_bottleneck_assignment(&context, problem.cost, problem.options, &certificate,
                                       nullptr, nullptr);
  switch (p.draw_index(12)) {
    case 6:
      certificate.assignment.pairs /= 2;
      break;
    case 7:
      certificate.witness.row_count /= 2;
      break;
    case 8:
      certificate.bottleneck.exponent += 8 * static_cast<int>(p.draw_index(256));
      break;
    case 9:
      certificate.bottleneck.words = nullptr;
      break;
    case 10:
      certificate.assignment.fixed = p.draw_size();
      break;
    case 11:
      certificate.witness.cols = nullptr;
      break;
    default:
      break;
  }
  p.call(verikern_verify_bottleneck_assignment, problem.cost,
         p.draw_fault() ? nullptr : &certificate, problem.options);
  verikern_assignment_free(certificate.assignment.storage);
}

const Registration registration = {{"solve_bottleneck_assignment", solve_bottleneck_assignment},
                                   {"verify_bottleneck_assignment", verify_bottleneck_assignment}};

}  // namespace
}  // namespace probes::bottleneck_probes
