#include "verikern/c/assignment.h"

#include "arith/rounding.hpp"
#include "assignment/operations.hpp"
#include "core/arguments.hpp"

using namespace verikern;
using namespace verikern::fast;
using namespace verikern::fast::assignment;

double verikern_exact_to_double(verikern_exact_array numbers, size_t index) {
  double rounded = std::numeric_limits<double>::quiet_NaN();
  if (numbers.words == nullptr || numbers.limbs == 0 || index >= numbers.size) return rounded;
  run_call(nullptr, nullptr, [&](Call&) {
    const std::span words(numbers.words + index * numbers.limbs, numbers.limbs);
    rounded = arith::round_to_double(words, numbers.exponent);
  });
  return rounded;
}

void verikern_assignment_free(void* storage) { Arena::free_chunks(storage); }

verikern_status verikern_solve_assignment(const verikern_context* context,
                                          const verikern_costs* cost,
                                          const verikern_assignment_options* options,
                                          verikern_assignment* result,
                                          verikern_assignment_witness* witness,
                                          verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_assignment& out = require_pointer(result, "result");
    InlineArena scratch(call);
    Arena output(call);
    out = solve_assignment(call, scratch, output, require_pointer(cost, "cost"),
                           resolve_options(options), witness);
    out.storage = output.release();
  });
}

verikern_status verikern_solve_assignments(const verikern_context* context,
                                           const verikern_costs* costs, size_t count,
                                           const verikern_assignment_options* options,
                                           verikern_assignment_list* results,
                                           verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_assignment_list& out = require_pointer(results, "results");
    if (count != 0) require_pointer(costs, "costs");
    const Options shared_options = resolve_options(options);
    out = solve_batch(call, {costs, count}, {&shared_options, count, 0});
  });
}

verikern_status verikern_solve_assignments_with_options(const verikern_context* context,
                                                        const verikern_costs* costs, size_t count,
                                                        const verikern_assignment_options* options,
                                                        verikern_assignment_list* results,
                                                        verikern_error* error) {
  if (options == nullptr)
    return verikern_solve_assignments(context, costs, count, nullptr, results, error);
  return run_call(context, error, [&](Call& call) {
    verikern_assignment_list& out = require_pointer(results, "results");
    if (count != 0) require_pointer(costs, "costs");
    out = solve_batch(call, {costs, count}, {options, count});
  });
}

verikern_status verikern_best_assignments(const verikern_context* context,
                                          const verikern_costs* cost, size_t k,
                                          const verikern_assignment_options* options,
                                          verikern_assignment_list* results,
                                          verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_assignment_list& out = require_pointer(results, "results");
    out = find_k_best(call, require_pointer(cost, "cost"), k, resolve_options(options));
  });
}

verikern_status verikern_check_assignment(const verikern_context* context,
                                          const verikern_costs* cost, verikern_int_vector rows,
                                          verikern_int_vector cols,
                                          const verikern_assignment_options* options,
                                          verikern_assignment_verdict* verdict,
                                          verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_assignment_verdict& out = require_pointer(verdict, "verdict");
    out = check_assignment(call, require_pointer(cost, "cost"), validate_view(rows, "rows"),
                           validate_view(cols, "cols"), resolve_options(options));
  });
}

verikern_status verikern_verify_assignment(const verikern_context* context,
                                           const verikern_costs* cost,
                                           const verikern_assignment* certificate,
                                           const verikern_assignment_options* options,
                                           verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verify_assignment(call, require_pointer(cost, "cost"), resolve_options(options),
                      require_pointer(certificate, "certificate"));
  });
}
