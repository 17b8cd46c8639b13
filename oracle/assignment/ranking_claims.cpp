// The k best, batches, and check_assignment.
#include <algorithm>
#include <deque>
#include <numeric>
#include <set>

#include "oracle/assignment/generators.hpp"
#include "oracle/assignment/instance.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::assignment_ranking_claims {
namespace {

Case generate_small_problem(Source& source, std::size_t max_size) {
  const std::size_t rows = source.draw_size(0, max_size, 2 * max_size);
  const std::size_t cols =
      source.draw_one_in(2)
          ? rows
          : source.draw_size(0, rows <= 3 && source.draw_one_in(4) ? 70 : max_size);
  Case c = generate_any_costs(source, rows, cols).set_integer("sparse", source.draw_one_in(4));
  if (source.draw_one_in(3)) add_unmatched_costs(source, c);
  return c;
}

// Some rows are too long for complete lists, and start from candidate prices of either sign.
Case generate_ranking_case(Source& source) {
  const bool has_long_rows = source.draw_one_in(20);
  const std::size_t n = 24 + source.draw_index(40);
  Case c = has_long_rows ? generate_structured_costs(source, n, n + (source.draw_one_in(4) ? 3 : 0))
                         : generate_small_problem(source, 7);
  return c.set_integer("k", static_cast<std::int64_t>(source.draw_size(0, 40)));
}

// Where the reference is too slow, each result must be optimal in its Murty node, and they must
// ascend.
void check_long_ranking(const AssignmentInstance& instance, std::size_t k, Trial& trial) {
  const AssignmentList list =
      require_success(best_assignments(instance.costs, k, instance.options, trial.make_context()));
  std::vector<Rational> totals;
  totals.reserve(list.size());
  for (std::size_t rank = 0; rank < list.size(); ++rank)
    totals.push_back(instance.check_and_convert(list[rank]).total);
  require(std::ranges::is_sorted(totals), "the totals do not ascend");
}

void check_ranking(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const auto k = static_cast<std::size_t>(c.get_integer("k"));
  if (!reference::solve_assignment(instance.problem)) {
    return require_error(best_assignments(instance.costs, k, instance.options), Status::infeasible,
                         "infeasible");
  }
  if (std::min(instance.costs.rows, instance.costs.cols) > 20)
    return check_long_ranking(instance, k, trial);
  const std::vector<Rational> expected = reference::find_best_totals(instance.problem, k);
  if (instance.costs.rows * instance.costs.cols <= 25) {
    std::vector<Rational> all = enumerate_totals(instance.problem);
    all.resize(std::min(k, all.size()));
    require(all == expected, "the reference and enumeration disagree");
  }
  std::vector<std::pair<std::vector<std::int64_t>, std::vector<std::int64_t>>> first_ranking;
  trial.for_each_target([&](const Context& context) {
    const AssignmentList list =
        require_success(best_assignments(instance.costs, k, instance.options, context));
    require(list.size() == expected.size(), "{} assignments, not {}", list.size(), expected.size());
    decltype(first_ranking) ranking;
    for (std::size_t rank = 0; rank < list.size(); ++rank) {
      const AssignmentAnswer answer = first_ranking.empty() ? instance.check_and_convert(list[rank])
                                                            : instance.to_answer(list[rank]);
      require(answer.total == expected[rank], "the total at rank {} is wrong", rank);
      require(!c.has("expected_totals") ||
                  list[rank].total.rounded() == c.get_reals("expected_totals").at(rank),
              "the total at rank {} differs from the fixture's", rank);
      ranking.emplace_back(answer.rows, answer.cols);
    }
    require(std::set(ranking.begin(), ranking.end()).size() == ranking.size(),
            "an assignment is repeated");
    require(first_ranking.empty() || ranking == first_ranking,
            "the order depends on the SIMD target");
    first_ranking = ranking;
  });
  require(
      expected.size() == k ||
          require_success(best_assignments(instance.costs, SIZE_MAX, instance.options)).size() ==
              expected.size(),
      "the largest k does not give all the assignments");
}

// The problems come from a seed, as a case holds only one matrix.
Case generate_batch_case(Source& source) {
  Case c;
  c.set_integer("count", static_cast<std::int64_t>(source.draw_size(0, 600, 5000)))
      .set_integer("seed", source.draw_integer(0, 1'000'000));
  return c.set_integer("threads", source.draw_integer(1, 3))
      .set_integer("max_cardinality", source.draw_one_in(2));
}

void check_batch(const Case& c, Trial& trial) {
  constexpr std::size_t kDistinct = 12;
  Source source = Source::from_seed(c.get_integer("seed"));
  const AssignmentOptions options{.max_cardinality = c.get_integer("max_cardinality") != 0};
  std::deque<Case> cases;
  std::deque<AssignmentInstance> instances;
  while (instances.size() < kDistinct) {
    const std::size_t rows = source.draw_size(0, 30), cols = source.draw_size(0, 30);
    Case single = generate_any_costs(source, rows, cols)
                      .set_integer("sparse", source.draw_one_in(4))
                      .set_integer("max_cardinality", options.max_cardinality);
    if (single.get_integer("maximize") == 0)
      instances.emplace_back(cases.emplace_back(std::move(single)));
  }
  std::vector<Costs> costs;
  for (std::int64_t k = 0; k < c.get_integer("count"); ++k)
    costs.push_back(instances[k % kDistinct].costs);
  Context context = trial.make_context();
  context.threads = static_cast<std::int32_t>(c.get_integer("threads"));
  Result<AssignmentList> batch = solve_assignments(costs, options, context);
  std::vector<AssignmentAnswer> individual_answers;
  for (std::size_t k = 0; k < std::min(kDistinct, costs.size()); ++k) {
    const Result<Assignment> single = solve_assignment(costs[k], options);
    if (!single)
      return require_error(batch, single.status(),
                           std::format("problem {}: {}", k, single.message()));
    individual_answers.push_back(instances[k].to_answer(*single));
  }
  const AssignmentList list = require_success(std::move(batch));
  require(list.size() == costs.size(), "{} results for {} problems", list.size(), costs.size());
  for (std::size_t k = 0; k < list.size(); ++k) {
    const AssignmentInstance& instance = instances[k % kDistinct];
    const AssignmentAnswer answer = k + kDistinct < list.size()
                                        ? instance.to_answer(list[k])
                                        : instance.check_and_convert(list[k]);
    const AssignmentAnswer& expected = individual_answers[k % kDistinct];
    require(answer.rows == expected.rows && answer.cols == expected.cols &&
                answer.total == expected.total,
            "problem {} has a different answer in a batch", k);
  }
}

Case generate_pairs_case(Source& source) {
  Case c = generate_small_problem(source, 8);
  const bool max_cardinality = !c.has("unmatched_row_cost") && source.draw_one_in(4);
  const std::vector<std::size_t> shape = c.fields().at("cost").shape;
  const std::size_t max_pairs = std::min(shape[0], shape[1]);
  const std::size_t pairs = max_cardinality || c.has("unmatched_row_cost")
                                ? max_pairs - source.draw_size(0, max_pairs)
                                : max_pairs;
  const auto draw_indices = [&](std::size_t count) {
    std::vector<std::int64_t> indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    source.shuffle(indices);
    indices.resize(pairs);
    return indices;
  };
  c.set("rows", draw_indices(shape[0]));
  return c.set("cols", draw_indices(shape[1])).set_integer("max_cardinality", max_cardinality);
}

// Empty if a pair is forbidden.
std::optional<Rational> compute_total(const AssignmentProblem& problem,
                                      const std::vector<std::int64_t>& rows,
                                      const std::vector<std::int64_t>& cols) {
  Rational total = 0;
  if (problem.unmatched) {
    total = std::accumulate(problem.unmatched->rows.begin(), problem.unmatched->rows.end(), total);
    total = std::accumulate(problem.unmatched->cols.begin(), problem.unmatched->cols.end(), total);
  }
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (!problem.cost(rows[k], cols[k])) return std::nullopt;
    total += *problem.cost(rows[k], cols[k]);
    if (problem.unmatched)
      total -= problem.unmatched->rows[rows[k]] + problem.unmatched->cols[cols[k]];
  }
  return total;
}

void check_verdicts(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const std::optional<AssignmentAnswer> best = reference::solve_assignment(instance.problem);
  const auto check_verdict = [&](const std::vector<std::int64_t>& rows,
                                 const std::vector<std::int64_t>& cols) {
    const AssignmentVerdict verdict = require_success(
        check_assignment(instance.costs, rows, cols, instance.options, trial.make_context()));
    const std::optional<Rational> total = compute_total(instance.problem, rows, cols);
    const bool feasible =
        total && (!instance.options.max_cardinality || rows.size() == best->rows.size());
    require(verdict.feasible == feasible, "feasible should be {}", feasible);
    require(verdict.optimal == (feasible && *total == best->total), "optimal should not be {}",
            verdict.optimal);
    require(!feasible || to_rationals(verdict.excess) == std::vector{*total - best->total},
            "the excess is wrong");
  };
  check_verdict(c.get_integers("rows"), c.get_integers("cols"));
  if (best) check_verdict(best->rows, best->cols);
}

const Registration registration{
    {.name = "assignment.k_best",
     .statement =
         "The k best are distinct, in exact order, and each certified optimal in its Murty node",
     .generate = generate_ranking_case,
     .check = check_ranking,
     .cases = 1200,
     .tiers = {"assignment.lists_64", "assignment.lists_128", "assignment.lists_384",
               "assignment.lists_1152", "assignment.lists_2240"}},
    {.name = "assignment.batch",
     .statement =
         "A batch gives each problem's own answer at any thread count, or names the first failure",
     .generate = generate_batch_case,
     .check = check_batch,
     .cases = 120},
    {.name = "assignment.check",
     .statement = "check_assignment gives the exact excess over the optimum",
     .generate = generate_pairs_case,
     .check = check_verdicts,
     .cases = 4000},
};

}  // namespace
}  // namespace verikern::oracle::assignment_ranking_claims
