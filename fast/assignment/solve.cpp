// The tiers and their order. A tier returns a certified solution or nothing, and a list of tiers
// ends in the list search, which always succeeds. So a plan from policy.cpp affects only speed.
#include "assignment/solve.hpp"

#include <optional>

#include "assignment/approx/auction.hpp"
#include "assignment/approx/monge_order.hpp"
#include "assignment/approx/solve_f32.hpp"
#include "assignment/big_m.hpp"
#include "assignment/certify.hpp"
#include "assignment/lane_search.hpp"
#include "assignment/list_search.hpp"
#include "assignment/plain_form.hpp"
#include "assignment/policy.hpp"
#include "assignment/warm_start.hpp"

namespace verikern::fast::assignment {
namespace {

// The exact search from zero duals, which tiers resume in any number type. No candidate ever enters
// its state, so it follows SciPy's tie rule if the options say so.
class Solver {
 public:
  Solver(Call& call, Arena& scratch, const Problem& problem, SolveOptions options)
      : call(call),
        scratch(scratch),
        problem(problem),
        options(options),
        state_(scratch, problem.row_count, problem.count_all_cols()) {}

  SearchStatus resume_lane_search(ScanLimit scan_limit) {
    return search_lanes(call, scratch, problem, state_,
                        {scan_limit, options.keep_duals, policy::needs_two_doubles(problem)});
  }
  SearchStatus resume_list_search(const WorkLimit& work_limit) {
    return search_lists(call, scratch, problem, get_lists(), state_, options.use_scipy_ties,
                        work_limit);
  }
  /// Returns the solution if a search that returned `status` has finished.
  std::optional<Solution> get_solution(SearchStatus status) const {
    if (status != SearchStatus::solved && status != SearchStatus::infeasible) return std::nullopt;
    return Solution{state_, status == SearchStatus::solved};
  }
  Solution finish_on_lists() { return *get_solution(resume_list_search({})); }

  const SearchState& get_state() const { return state_; }
  EdgeLists& get_lists() { return lists_ ? *lists_ : lists_.emplace(call, scratch, problem); }

  Call& call;
  Arena& scratch;
  const Problem& problem;
  const SolveOptions options;

 private:
  SearchState state_;
  std::optional<EdgeLists> lists_;
};

using Tier = std::optional<Solution> (*)(Solver&);

template <Tier... kTiers>
Solution run_tiers(Solver& solver) {
  std::optional<Solution> solution;
  const bool is_solved = (... || (solution = kTiers(solver)).has_value());
  return is_solved ? *solution : solver.finish_on_lists();
}

// Lemma (row-minimum).
std::optional<Solution> try_row_minima(Solver& solver) {
  const Problem& problem = solver.problem;
  if (solver.options.keep_duals || problem.row_minima.cols == nullptr ||
      problem.row_minima.contested_count != 0)
    return std::nullopt;
  solver.call.record_tier("assignment.row_minima");
  SearchState state = solver.get_state();
  for (Index row = 0; row < problem.row_count; ++row)
    state.match(row, problem.row_minima.cols[row]);
  return Solution{state, true};
}

std::optional<Solution> try_short_paths(Solver& solver) {
  const auto limit = policy::plan_short_paths(solver.problem, solver.options.use_scipy_ties);
  return limit ? solver.get_solution(solver.resume_lane_search(*limit)) : std::nullopt;
}

// Under SciPy's tie rule, only a unique optimum is accepted.
std::optional<Solution> certify_if_present(Solver& solver,
                                           const std::optional<CandidateAssignment>& candidate) {
  if (!candidate) return std::nullopt;
  return certify_candidate(solver.call, solver.scratch, solver.problem, *candidate,
                           solver.options.use_scipy_ties);
}

std::optional<Solution> try_monge_order(Solver& solver) {
  if (!policy::suits_monge_order(solver.problem)) return std::nullopt;
  return certify_if_present(
      solver, approx_solve_by_monge_order(solver.call, solver.scratch, solver.problem));
}

std::optional<Solution> try_float32(Solver& solver) {
  if (!policy::suits_float32(solver.call, solver.problem, solver.options.use_scipy_ties))
    return std::nullopt;
  return certify_if_present(solver, approx_solve_f32(solver.call, solver.scratch, solver.problem));
}

// When paths grow long, it moves to short lists for as long as those are faster than whole rows.
std::optional<Solution> try_lane_search(Solver& solver) {
  SearchStatus status = solver.resume_lane_search(policy::get_scan_limit(solver.problem));
  if (status != SearchStatus::work_limit_exceeded) return solver.get_solution(status);
  if (const auto limit =
          policy::plan_short_lists(solver.scratch, solver.problem, solver.get_state()))
    status = solver.resume_list_search(*limit);
  if (status == SearchStatus::work_limit_exceeded) status = solver.resume_lane_search({});
  return solver.get_solution(status);
}

std::optional<Solution> try_big_m_reduction(Solver& solver) {
  const std::optional<BigMReduction> reduction =
      reduce_big_m(solver.call, solver.scratch, solver.problem);
  if (!reduction) return std::nullopt;
  solver.call.record_tier("assignment.big_m_reduction");
  Solver reduced_solver(solver.call, solver.scratch, reduction->problem, solver.options);
  // Lemma (big-m) holds only for a search from zero duals, so no candidate may be used.
  Solution solution = run_tiers<try_lane_search>(reduced_solver);
  if (solution.is_feasible && solver.options.keep_duals)
    restore_sentinel_duals(solver.scratch, *reduction, solution.state);
  return solution;
}

std::optional<Solution> try_limited_lists(Solver& solver) {
  if (!policy::suits_auction(solver.problem)) return std::nullopt;
  return solver.get_solution(solver.resume_list_search(policy::get_list_limit(solver.problem)));
}

std::optional<Solution> try_auction(Solver& solver) {
  const Problem& problem = solver.problem;
  if (!policy::suits_auction(problem) || !problem.is_square()) return std::nullopt;
  EdgeLists lists(solver.call, solver.scratch, problem);
  const std::optional<CandidateAssignment> candidate = approx_solve_by_auction(
      solver.call, solver.scratch, problem, lists, policy::get_max_auction_ns(problem));
  if (!candidate) return std::nullopt;
  return solve_from_candidate(solver.call, solver.scratch, problem, lists, *candidate);
}

std::optional<Solution> try_plain_form(Solver& solver) {
  const Problem& problem = solver.problem;
  if (problem.is_square() || !policy::suits_plain_form(problem, solver.get_state()))
    return std::nullopt;
  const Problem plain = make_plain_form(solver.scratch, problem);
  const Solution solution =
      solve(solver.call, solver.scratch, plain, {.use_scipy_ties = false, .keep_duals = true});
  if (!solution.is_feasible) return std::nullopt;
  std::optional<SearchState> state =
      adopt_plain_optimum(solver.call, solver.scratch, problem, solution.state);
  if (!state) return std::nullopt;
  if (std::ranges::contains(std::span(state->col_of_row, state->row_count), kNone)) {
    if (problem.sparse == nullptr) return std::nullopt;
    EdgeLists lists(solver.call, solver.scratch, problem);
    if (search_lists(solver.call, solver.scratch, problem, lists, *state, /*use_scipy_ties=*/false,
                     {}) != SearchStatus::solved)
      return std::nullopt;
  }
  solver.call.record_tier("assignment.plain_form");
  return Solution{*state, true};
}

}  // namespace

Solution solve(Call& call, Arena& scratch, const Problem& problem, SolveOptions options) {
  const bool is_plain_dense =
      problem.dense != nullptr && problem.sparse == nullptr && !problem.has_dummy_cols;
  options.use_scipy_ties = options.use_scipy_ties && is_plain_dense;
  Solver solver(call, scratch, problem, options);
  if (problem.row_count == 0) return solver.finish_on_lists();
  if (is_plain_dense) {
    return run_tiers<try_row_minima, try_short_paths, try_monge_order, try_float32, try_lane_search,
                     try_big_m_reduction>(solver);
  }
  if (problem.sparse != nullptr)
    return run_tiers<try_limited_lists, try_auction, try_plain_form>(solver);
  if (problem.is_gated()) return run_tiers<try_plain_form, try_monge_order, try_float32>(solver);
  return run_tiers<try_plain_form>(solver);
}

}  // namespace verikern::fast::assignment
