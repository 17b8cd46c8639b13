#include "assignment/operations.hpp"

#include "assignment/capacity/capacity.hpp"
#include "assignment/optimum.hpp"
#include "assignment/result.hpp"

namespace verikern::fast::assignment {
namespace {

verikern_assignment solve_one_to_one(Call& call, Arena& scratch, Arena& output,
                                     const verikern_costs& cost, const Options& options,
                                     verikern_assignment_witness* witness) {
  Problem problem = read_form(call, scratch, cost, options);
  const SearchState optimum = find_optimum(
      call, scratch, {cost, options, witness}, problem,
      {.use_scipy_ties = options.ties == VERIKERN_TIES_SCIPY, .keep_duals = needs_duals(options)});
  verikern_assignment result = make_result(output, problem, optimum, needs_duals(options));
  verify_if_requested(call, cost, options, result);
  return result;
}

}  // namespace

verikern_assignment solve_assignment(Call& call, Arena& scratch, Arena& output,
                                     const verikern_costs& cost, const Options& options,
                                     verikern_assignment_witness* witness) {
  verikern_assignment result =
      options.col_capacities.size != 0
          ? capacity::solve_assignment(call, scratch, output, cost, options, witness)
          : solve_one_to_one(call, scratch, output, cost, options, witness);
  add_derived_fields(output, cost, options, result);
  return result;
}

}  // namespace verikern::fast::assignment
