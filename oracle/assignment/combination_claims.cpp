// Every combination of options and operations, at sizes that use the heuristics and incomplete edge
// lists. The reference is too slow here, so the certificates are checked instead.
#include <algorithm>
#include <set>

#include "oracle/assignment/generators.hpp"
#include "oracle/assignment/instance.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::assignment_combination_claims {
namespace {

Case generate_combined_case(Source& source) {
  const std::size_t n =
      source.draw_one_in(16) ? source.draw_size(160, 180, 300) : 12 + source.draw_index(50);
  const std::size_t longer = n + source.pick<std::size_t>({0, 0, 0, 1, n / 4, n});
  const bool is_tall = source.draw_one_in(2);
  const auto generate_costs = source.pick({generate_structured_costs, generate_structured_costs,
                                           generate_any_costs, generate_sparse_costs});
  Case c = generate_costs(source, is_tall ? longer : n, is_tall ? n : longer);
  if (source.draw_one_in(5)) c.set_integer("sparse", 1);
  const std::uint64_t form = source.draw_index(4);
  if (form == 1) add_unmatched_costs(source, c);
  c.set_integer("max_cardinality", form == 2).set_integer("ties_any", source.draw_one_in(2));
  return c.set_integer("k", source.draw_integer(2, 4));
}

void require_excess(const AssignmentInstance& instance, const AssignmentAnswer& answer,
                    const Rational& optimum, Trial& trial) {
  const AssignmentVerdict verdict = require_success(check_assignment(
      instance.costs, answer.rows, answer.cols, instance.options, trial.make_context()));
  require(verdict.feasible && verdict.optimal == (answer.total == optimum) &&
              to_rationals(verdict.excess) == std::vector{answer.total - optimum},
          "check_assignment disagrees with a certified total");
}

// No assignment that lacks a pair of the best may be better than the second best.
void check_second_best(const AssignmentInstance& instance, const AssignmentAnswer& best,
                       const Rational& second) {
  if (instance.problem.unmatched) return;
  const std::size_t pair = best.rows.size() / 2;
  AssignmentProblem without_pair = instance.problem;
  without_pair.cost(best.rows[pair], best.cols[pair]).reset();
  const auto other = reference::solve_assignment(without_pair);
  require(!other || second <= other->total, "an assignment is missing from the ranking");
}

void check_ranks(const AssignmentInstance& instance, std::size_t k, const Rational& optimum,
                 Trial& trial) {
  const AssignmentList list =
      require_success(best_assignments(instance.costs, k, instance.options, trial.make_context()));
  std::vector<AssignmentAnswer> ranks;
  std::set<std::pair<std::vector<std::int64_t>, std::vector<std::int64_t>>> distinct;
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    const AssignmentAnswer& answer = ranks.emplace_back(instance.check_and_convert(list[rank]));
    require(distinct.emplace(answer.rows, answer.cols).second, "rank {} is a duplicate", rank);
  }
  require(!ranks.empty() && ranks[0].total == optimum, "the first of the k best is not optimal");
  require(std::ranges::is_sorted(ranks, {}, &AssignmentAnswer::total), "the totals do not ascend");
  require_excess(instance, ranks.back(), optimum, trial);
  if (ranks.size() > 1 && instance.costs.rows < 40)
    check_second_best(instance, ranks[0], ranks[1].total);
}

void check_combined(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  AssignmentWitness witness;
  Result<Assignment> result =
      solve_assignment(instance.costs, instance.options, trial.make_context(), &witness);
  if (result.status() == Status::infeasible) {
    require(!instance.problem.unmatched && !instance.problem.max_cardinality,
            "a problem whose rows may stay unmatched is called infeasible");
    return check_witness(instance.problem.cost, witness.rows, witness.cols);
  }
  const AssignmentAnswer best = instance.check_and_convert(require_success(std::move(result)));
  require_excess(instance, best, best.total, trial);
  const std::vector<Costs> duplicates(2, instance.costs);
  const AssignmentList batch =
      require_success(solve_assignments(duplicates, instance.options, trial.make_context()));
  const AssignmentAnswer batch_answer = instance.to_answer(batch[1]);
  require(batch_answer.rows == best.rows && batch_answer.cols == best.cols &&
              batch_answer.total == best.total,
          "the answer differs in a batch");
  if (!instance.options.max_cardinality)
    check_ranks(instance, static_cast<std::size_t>(c.get_integer("k")), best.total, trial);
}

const Registration registration{
    {.name = "assignment.combined",
     .statement = "Solving, ranking, checking and batches agree under every combination of options",
     .generate = generate_combined_case,
     .check = check_combined,
     .cases = 150,
     .tiers = {"assignment.candidate_accepted", "assignment.big_m_reduction"}},
};

}  // namespace
}  // namespace verikern::oracle::assignment_combination_claims
