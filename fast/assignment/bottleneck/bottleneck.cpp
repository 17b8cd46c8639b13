// Finds the least threshold that admits an assignment, and then the least total on the costs that
// it admits: Lemma (bottleneck-certificate).
#include "assignment/bottleneck/bottleneck.hpp"

#include "arith/double_bits.hpp"
#include "assignment/bottleneck/admitted_costs.hpp"
#include "assignment/bottleneck/threshold_search.hpp"
#include "assignment/capacity/capacity.hpp"
#include "assignment/capacity/witness.hpp"
#include "assignment/verify/certificate.hpp"

namespace verikern::fast::assignment::bottleneck {
namespace {

Problem read_bottleneck_problem(Call& call, Arena& scratch, const verikern_costs& cost,
                                const Options& options) {
  if (options.unmatched_row_cost.size != 0 || options.unmatched_col_cost.size != 0 ||
      options.max_cardinality != 0) {
    fail(Status::invalid_argument,
         "a bottleneck assignment takes neither unmatched costs nor max_cardinality");
  }
  return read_problem(call, scratch, cost, options);
}

const std::int64_t* read_capacities(Arena& scratch, const Problem& problem,
                                    const Options& options) {
  if (options.col_capacities.size == 0) return scratch.allocate<std::int64_t>(problem.col_count, 1);
  return capacity::read_capacities(scratch, options.col_capacities, problem.col_count);
}

verikern_exact_array make_exact_cost(Arena& output, const Problem& problem, Threshold cost) {
  const arith::Dyadic real(problem.sign * cost.cost);
  const bool is_real = cost.remainder == 0;
  const std::int64_t significand = is_real ? real.odd : restore_integer(cost, problem.sign);
  return {output.allocate(1, static_cast<std::uint64_t>(significand)), 1, 1,
          is_real ? real.exponent : 0};
}

verikern_assignment_witness make_witness(Arena& output, const Problem& problem,
                                         const LeastThreshold& least) {
  std::span<const bool> has_row(least.is_violator_row, problem.row_count);
  std::span<const bool> has_col(least.is_violator_col, problem.col_count);
  if (problem.is_transposed) std::swap(has_row, has_col);
  return capacity::make_witness(output, has_row, has_col);
}

}  // namespace

verikern_bottleneck_assignment solve_bottleneck(Call& call, const verikern_costs& cost,
                                                const Options& options,
                                                verikern_assignment_witness* witness) {
  InlineArena scratch(call);
  Arena output(call);
  const Problem problem = read_bottleneck_problem(call, scratch, cost, options);
  const std::int64_t* capacities = read_capacities(scratch, problem, options);
  call.record_tier("assignment.bottleneck");
  const std::optional<LeastThreshold> least =
      problem.row_count != 0 ? find_least_threshold(call, scratch, problem, capacities)
                             : std::nullopt;
  verikern_bottleneck_assignment result{};
  if (!least) {
    // This gives the empty assignment, or else the error and its witness.
    result.assignment = solve_assignment(call, scratch, output, cost, options, witness);
    if (problem.row_count != 0) fail_modified_input();
    result.assignment.storage = output.release();
    return result;
  }

  Options total_options = options;
  total_options.pairs_only = options.verify == 0 ? options.pairs_only : 0;
  total_options.verify = 0;
  const verikern_costs admitted =
      make_admitted_costs(call, scratch, cost, problem, least->lists, least->threshold);
  result.assignment = solve_assignment(call, scratch, output, admitted, total_options, witness);
  result.bottleneck = make_exact_cost(output, problem, least->threshold);
  result.witness = make_witness(output, problem, *least);
  if (options.verify != 0) {
    verify::verify_bottleneck_certificate(call, cost, options, result, Status::not_converged);
    if (options.pairs_only != 0) {
      result.assignment.total = result.assignment.row_duals = result.assignment.col_duals = {};
      if (options.omit_derived == 0)
        result.assignment.total_float = std::numeric_limits<double>::quiet_NaN();
    }
  }
  result.assignment.storage = output.release();
  return result;
}

void verify_bottleneck(Call& call, const verikern_costs& cost, const Options& options,
                       const verikern_bottleneck_assignment& certificate) {
  {
    // This gives invalid arguments the same errors as solve_bottleneck does.
    InlineArena scratch(call);
    read_capacities(scratch, read_bottleneck_problem(call, scratch, cost, options), options);
  }
  verify::verify_bottleneck_certificate(call, cost, options, certificate, Status::invalid_argument);
}

}  // namespace verikern::fast::assignment::bottleneck
