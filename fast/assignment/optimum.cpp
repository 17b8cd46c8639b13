#include "assignment/optimum.hpp"

#include "assignment/gated/gate_filter.hpp"
#include "assignment/gated/gated_search.hpp"
#include "assignment/gated/most_pairs.hpp"
#include "assignment/gated/policy.hpp"
#include "assignment/result.hpp"
#include "assignment/units.hpp"

namespace verikern::fast::assignment {
namespace {

void read_missing_costs(Call& call, Arena& scratch, const Request& request, Problem& problem) {
  if (problem.dense == nullptr && problem.sparse == nullptr)
    read_costs(call, scratch, request.cost, request.options, problem);
}

// `max_dense_edges` does not limit a sparse problem.
std::optional<GatedEdges> collect_edges(Call& call, Arena& scratch, const Request& request,
                                        Problem& problem, double max_dense_edges) {
  if (request.cost.row_starts == nullptr && problem.row_count != 0) {
    return filter_by_gates(call, scratch, request.cost,
                           request.options.nan_policy == VERIKERN_NAN_FORBID, max_dense_edges,
                           problem);
  }
  read_missing_costs(call, scratch, request, problem);
  return list_sparse_edges(call, scratch, problem);
}

// Replaces each infinite unmatched cost by a penalty. The answer is accepted only if it pays none,
// so its correctness does not depend on the penalty.
Problem replace_infinite_gates(Call& call, Arena& scratch, Problem problem) {
  if (!problem.has_infinite_gates) return problem;
  problem.has_infinite_gates = false;
  const std::span row_gates(problem.unmatched_row_cost, problem.row_count);
  const std::span col_gates(problem.unmatched_col_cost, problem.col_count);
  const double max_term = find_max_term(call, problem);
  const int exponent =
      max_term == 0 ? problem.unit_exponent : get_total_range_exponent(problem, max_term);
  const double penalty = std::ldexp(1.0, std::min(exponent, arith::kExponentBias));
  const auto replace = [&](std::span<const double> gates) {
    auto* copy = scratch.allocate<double>(gates.size());
    std::ranges::replace_copy(gates, copy, kInfinity, penalty);
    return copy;
  };
  problem.unmatched_row_cost = replace(row_gates);
  problem.unmatched_col_cost = replace(col_gates);
  return problem;
}

bool matches_required_members(const Problem& problem, const SearchState& state) {
  for (Index row = 0; row < problem.row_count; ++row) {
    if (problem.unmatched_row_cost[row] == kInfinity && !problem.is_real_col(state.col_of_row[row]))
      return false;
  }
  for (Index col = 0; col < problem.col_count; ++col) {
    if (problem.unmatched_col_cost[col] == kInfinity && state.row_of_col[col] == kNone)
      return false;
  }
  return true;
}

using GatedTier = std::optional<GatedSolution> (*)(Call&, Arena&, const Request&, Problem&);

std::optional<GatedSolution> try_short_paths(Call& call, Arena& scratch, const Request& request,
                                             Problem& problem) {
  const std::optional<GatedEdges> edges =
      collect_edges(call, scratch, request, problem, policy::get_max_edges_in_gates(problem));
  if (!edges) return std::nullopt;
  return search_gated(
      call, scratch, problem, *edges,
      policy::get_max_gated_work(problem, edges->list.size(), edges->max_magnitude));
}

std::optional<GatedSolution> try_general_solver(Call& call, Arena& scratch, const Request& request,
                                                Problem& problem) {
  read_missing_costs(call, scratch, request, problem);
  call.record_tier("assignment.loose_gates");
  Solution solution = solve(call, scratch, replace_infinite_gates(call, scratch, problem),
                            {.use_scipy_ties = false, .keep_duals = true});
  if (!solution.is_feasible) fail_modified_input();  // every row may stay unmatched
  if (!matches_required_members(problem, solution.state)) return std::nullopt;
  maximize_pair_count(call, scratch, problem, solution.state);
  return GatedSolution{solution.state, GatedSolution::Outcome::solved};
}

// For an infeasible problem, or one whose penalty exceeds DBL_MAX.
std::optional<GatedSolution> try_all_paths(Call& call, Arena& scratch, const Request& request,
                                           Problem& problem) {
  const double entry_count = static_cast<double>(problem.row_count) * problem.col_count;
  for (double max_edges = policy::get_max_edges_in_gates(problem);; max_edges *= 4) {
    if (const auto edges = collect_edges(call, scratch, request, problem, max_edges))
      return search_gated(call, scratch, problem, *edges, kInfinity);
    if (max_edges >= entry_count) return std::nullopt;
  }
}

SearchState find_gated_optimum(Call& call, Arena& scratch, const Request& request,
                               Problem& problem) {
  for (const GatedTier tier : {try_short_paths, try_general_solver, try_all_paths}) {
    const std::optional<GatedSolution> solution = tier(call, scratch, request, problem);
    if (!solution) continue;
    if (solution->outcome == GatedSolution::Outcome::solved) return solution->state;
    Problem oriented = problem;
    if (solution->outcome == GatedSolution::Outcome::infeasible_cols)
      oriented.is_transposed = !problem.is_transposed;
    fail_infeasible(call, request.cost, request.options, oriented, solution->state,
                    request.witness);
  }
  fail_modified_input();  // the last tier has found an invalid cost
}

}  // namespace

SearchState find_optimum(Call& call, Arena& scratch, const Request& request, Problem& problem,
                         SolveOptions options) {
  if (problem.is_gated()) return find_gated_optimum(call, scratch, request, problem);
  read_missing_costs(call, scratch, request, problem);
  const Solution solution = solve(call, scratch, problem, options);
  if (!solution.is_feasible)
    fail_infeasible(call, request.cost, request.options, problem, solution.state, request.witness);
  return solution.state;
}

}  // namespace verikern::fast::assignment
