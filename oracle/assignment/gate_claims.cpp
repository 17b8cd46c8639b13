// Gates: infinite, one-sided and tied unmatched costs, NaN as a forbidden pair, max_total, and
// options for each problem of a batch.
#include <algorithm>
#include <cmath>
#include <deque>

#include "oracle/assignment/capacity_checkers.hpp"
#include "oracle/assignment/generators.hpp"
#include "oracle/assignment/instance.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::assignment_gate_claims {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Few levels, so that many pairs cost exactly their gate. `forbidden_tenths` may be 0.
Case generate_tied_costs(Source& source, std::size_t rows, std::size_t cols) {
  const double unit = source.pick({1.0, 0.1, 0x1p-1074, 0x1p1020});
  const std::uint64_t level_count = source.pick({2, 3, 8});
  const std::uint64_t forbidden_tenths = source.pick({0, 0, 2, 8});
  Source bulk = source.fork();
  const auto draw_level = [&] { return unit * static_cast<double>(bulk.draw_index(level_count)); };
  Matrix<double> cost(rows, cols);
  for (double& entry : cost.values) {
    entry = draw_level();
    entry = bulk.draw_index(10) < forbidden_tenths ? kInfinity : entry + draw_level();
  }
  // Rows that allow only the first column make a loose problem infeasible, or leave rows unmatched.
  for (std::size_t row = 0, end = source.pick({0, 0, 2, 3}); row < std::min(end, rows); ++row) {
    for (std::size_t col = 1; col < cols; ++col) cost(row, col) = kInfinity;
  }
  const auto draw_gates = [&](std::size_t count) {
    std::vector<double> gates(source.draw_one_in(2) ? 1 : std::max<std::size_t>(count, 1));
    std::ranges::generate(gates, draw_level);
    return gates;
  };
  Case c;
  c.set("cost", std::move(cost)).set("unmatched_row_cost", draw_gates(rows));
  c.set("unmatched_col_cost", draw_gates(cols));
  return c.set_integer("layout", static_cast<std::int64_t>(source.draw_index(4)));
}

// Makes some unmatched costs infinite or absent, and some costs NaN.
void vary_gates(Source& source, Case& c) {
  const double required = c.get_integer_or("maximize", 0) != 0 ? -kInfinity : kInfinity;
  const std::uint64_t absent_side = source.draw_index(8);
  Source bulk = source.fork();
  for (std::uint64_t side = 0; const char* name : {"unmatched_row_cost", "unmatched_col_cost"}) {
    std::vector<double> gates = c.get_reals(name);
    const std::uint64_t required_tenths = source.pick({0, 0, 0, 3, 10});
    for (double& gate : gates) gate = bulk.draw_index(10) < required_tenths ? required : gate;
    c.set(name, side++ == absent_side ? std::vector<double>() : std::move(gates));
  }
  if (c.holds_integers("cost") || !source.draw_one_in(3)) return;
  Matrix<double> cost = c.get_matrix("cost");
  for (double& entry : cost.values) entry = bulk.draw_one_in(8) ? std::nan("") : entry;
  c.set("cost", std::move(cost)).set_integer("forbid_nan", 1);
}

Case generate_problem(Source& source, std::size_t rows, std::size_t cols) {
  const bool is_tied = source.draw_one_in(2);
  Case c = (is_tied ? generate_tied_costs : generate_any_costs)(source, rows, cols);
  if (!is_tied) add_unmatched_costs(source, c);
  vary_gates(source, c);
  return c.set_integer("sparse", source.draw_one_in(4));
}

// From 13 x 13 on, a gate can admit too many pairs for the search over lists.
Case generate_gates_case(Source& source) {
  const std::size_t min_size = source.draw_one_in(3) ? 15 : 0;
  const std::size_t rows = min_size + source.draw_size(0, 6, 30);
  const std::size_t max_extra_cols = min_size == 0 && source.draw_one_in(10) ? 140 : 6;
  return generate_problem(source, rows, min_size + source.draw_size(0, max_extra_cols));
}

CapacityProblem to_capacity_problem(const AssignmentProblem& problem) {
  const auto convert = [](const std::vector<Rational>& gates) {
    std::vector<std::optional<Rational>> costs(gates.size());
    for (std::size_t k = 0; k < gates.size(); ++k) {
      if (is_feasible_total(gates[k])) costs[k] = gates[k];
    }
    return costs;
  };
  return {problem.cost, std::vector<std::int64_t>(problem.cost.cols, 1),
          convert(problem.unmatched->rows), convert(problem.unmatched->cols)};
}

// The verdict on the optimum without its first pair, which may leave a required member unmatched.
void check_dropped_pair(const AssignmentInstance& instance, const AssignmentAnswer& best) {
  if (best.rows.empty()) return;
  const AssignmentProblem& problem = instance.problem;
  const Rational excess = problem.unmatched->rows[best.rows[0]] +
                          problem.unmatched->cols[best.cols[0]] -
                          *problem.cost(best.rows[0], best.cols[0]);
  const AssignmentVerdict verdict =
      require_success(check_assignment(instance.costs, std::span(best.rows).subspan(1),
                                       std::span(best.cols).subspan(1), instance.options));
  require(verdict.feasible == is_feasible_total(excess), "feasible should not be {}",
          verdict.feasible);
  require(!verdict.feasible || to_rationals(verdict.excess) == std::vector{excess},
          "the excess is wrong");
}

void check_gates(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const CapacityProblem problem = to_capacity_problem(instance.problem);
  const std::optional<AssignmentAnswer> expected = reference::solve_assignment(problem);
  AssignmentOptions options = instance.options;
  options.verify = true;
  std::optional<AssignmentAnswer> first;
  trial.for_each_target([&](const Context& context) {
    AssignmentWitness witness;
    Result<Assignment> result = solve_assignment(instance.costs, options, context, &witness);
    if (!expected) {
      require_error(result, Status::infeasible, "cost matrix is infeasible");
      return check_capacity_witness(problem, witness.rows, witness.cols);
    }
    const Assignment best = require_success(std::move(result));
    if (!first) first = instance.check_and_convert(best);
    require(
        std::ranges::equal(best.rows, first->rows) && std::ranges::equal(best.cols, first->cols),
        "the pairs depend on the SIMD target");
  });
  if (!expected) return;
  require(first->total == expected->total, "the reference has a different optimum");
  require(first->rows.size() == expected->rows.size(), "an optimum has {} pairs, not only {}",
          expected->rows.size(), first->rows.size());
  check_dropped_pair(instance, *first);

  Case other_layout = c;
  other_layout.set_integer("layout", c.get_integer_or("layout", 0) ^ 1);
  if (c.get_integer("sparse") != 0) return;
  const AssignmentInstance other(other_layout);
  require(std::ranges::equal(require_success(solve_assignment(other.costs, options)).col_of_row,
                             require_success(solve_assignment(instance.costs, options)).col_of_row),
          "the pairs depend on the layout");
}

// Sparse problems with long paths, in which the search over lists yields to the general solver.
Case generate_long_path_case(Source& source) {
  const std::size_t n = source.draw_size(40, 50, 200);
  Matrix<double> cost(n, n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) cost(i, j) = static_cast<double>((i + 1) * (j + 1));
  }
  Case c;
  c.set("cost", std::move(cost)).set_integer("sparse", 1);
  for (const char* name : {"unmatched_row_cost", "unmatched_col_cost"})
    c.set(name, std::vector{static_cast<double>(source.draw_size(n * n / 8, n * n))});
  vary_gates(source, c);
  return c;
}

void check_long_paths(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const AssignmentAnswer best = instance.check_and_convert(
      require_success(solve_assignment(instance.costs, instance.options, trial.make_context())));
  require(is_feasible_total(best.total), "a required row or column is unmatched");
}

// A plain problem with NaN has the answer of the one with infinities in their locations.
Case generate_nan_case(Source& source) {
  const std::size_t rows = source.draw_size(1, 20), cols = source.draw_size(1, 40);
  Case c = generate_any_costs(source, rows, cols);
  while (c.holds_integers("cost")) c = generate_tied_costs(source, rows, cols);
  return c.set_integer("sparse", source.draw_one_in(4))
      .set_integer("max_cardinality", !c.has("unmatched_row_cost") && source.draw_one_in(3))
      .set_integer("period", source.draw_integer(2, 40));
}

void check_nan(const Case& c, Trial& trial) {
  const auto replace_entries = [&](double value) {
    Matrix<double> cost = c.get_matrix("cost");
    for (std::size_t k = 0; k < cost.values.size(); k += c.get_integer("period"))
      cost.values[k] = value;
    return Case(c).set("cost", std::move(cost)).set_integer("forbid_nan", std::isnan(value));
  };
  const Case nan_case = replace_entries(std::nan(""));
  const Case infinite_case =
      replace_entries(c.get_integer_or("maximize", 0) != 0 ? -kInfinity : kInfinity);
  const AssignmentInstance instance(nan_case), expected_instance(infinite_case);
  const Result<Assignment> expected =
      solve_assignment(expected_instance.costs, expected_instance.options);
  trial.for_each_target([&](const Context& context) {
    AssignmentOptions options = instance.options;
    options.verify = true;
    Result<Assignment> result = solve_assignment(instance.costs, options, context);
    if (!expected) return require_error(result, expected.status(), "infeasible");
    const Assignment best = require_success(std::move(result));
    require(std::ranges::equal(best.col_of_row, expected->col_of_row) &&
                to_rationals(best.total) == to_rationals(expected->total),
            "NaN and infinity give different answers");
  });
}

Case generate_limit_case(Source& source) {
  const std::size_t rows = source.draw_size(0, 4), cols = source.draw_size(0, 4);
  Case c = source.draw_one_in(3) ? generate_any_costs(source, rows, cols)
                                 : generate_problem(source, rows, cols);
  return c.set_integer("k", source.draw_integer(0, 30))
      .set_integer("rank", source.draw_integer(0, 12))
      .set_integer("ulps", source.draw_integer(-1, 1));
}

// max_total is within an ulp of one of the totals.
void check_limit(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const auto k = static_cast<std::size_t>(c.get_integer("k"));
  std::vector<Rational> expected = enumerate_totals(instance.problem);
  std::erase_if(expected, [](const Rational& total) { return !is_feasible_total(total); });
  AssignmentOptions options = instance.options;
  if (expected.empty())
    return require_error(best_assignments(instance.costs, k, options), Status::infeasible,
                         "infeasible");
  double limit = reference::to_double(expected[c.get_integer("rank") % std::ssize(expected)]);
  if (c.get_integer("ulps") != 0)
    limit = std::nextafter(limit, static_cast<double>(c.get_integer("ulps")) * kInfinity);
  std::erase_if(expected, [&](const Rational& total) {
    return std::isinf(limit) ? limit < 0 : total > Rational(limit);
  });
  expected.resize(std::min(k, expected.size()));
  options.max_total = options.maximize ? -limit : limit;
  const AssignmentList list =
      require_success(best_assignments(instance.costs, k, options, trial.make_context()));
  require(list.size() == expected.size(), "{} assignments, not {}", list.size(), expected.size());
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    require(instance.check_and_convert(list[rank]).total == expected[rank],
            "the total at rank {} is wrong", rank);
  }
}

// Too many edges for the first core. A thin problem needs more than that core has.
Case generate_core_case(Source& source) {
  const bool is_thin = source.draw_one_in(4);
  const std::size_t rows = is_thin ? 1 : source.draw_size(14, 20, 60);
  const std::size_t cols = is_thin ? source.draw_size(150, 200) : rows + source.pick({0, 0, 1, 9});
  Case c = source.draw_one_in(2) ? generate_problem(source, rows, cols)
                                 : generate_structured_costs(source, rows, cols);
  return c.set_integer("k", is_thin ? 150 : source.draw_integer(2, 60));
}

// A far larger k starts from the whole graph, and max_total then ends its ranking.
void check_core(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const auto k = static_cast<std::size_t>(c.get_integer("k"));
  AssignmentOptions options = instance.options;
  options.verify = true;
  Result<AssignmentList> result =
      best_assignments(instance.costs, k, options, trial.make_context());
  if (result.status() == Status::infeasible) return;
  const AssignmentList list = require_success(std::move(result));
  const Assignment last = list[list.size() - 1];
  instance.check_and_convert(last);
  options.verify = false;
  options.max_total = std::nextafter(last.total_float, options.maximize ? -kInfinity : kInfinity);
  const AssignmentList expected = require_success(
      best_assignments(instance.costs, 4 * instance.costs.rows * instance.costs.cols, options,
                       trial.make_context()));
  require(list.size() == std::min(k, expected.size()), "{} assignments, not {}", list.size(),
          std::min(k, expected.size()));
  for (std::size_t rank = 0; rank < list.size(); ++rank) {
    require(to_rationals(list[rank].total) == to_rationals(expected[rank].total),
            "the total at rank {} depends on k", rank);
  }
}

// The problems come from a seed, as a case holds only one matrix.
Case generate_batch_case(Source& source) {
  Case c;
  c.set_integer("count", source.draw_integer(0, 8))
      .set_integer("seed", source.draw_integer(0, 1'000'000));
  return c.set_integer("threads", source.draw_integer(1, 3));
}

void check_batch(const Case& c, Trial& trial) {
  Source source = Source::from_seed(c.get_integer("seed"));
  std::deque<Case> cases;
  std::deque<AssignmentInstance> instances;
  std::vector<Costs> costs;
  std::vector<AssignmentOptions> options;
  std::vector<Assignment> expected;
  while (std::ssize(costs) < c.get_integer("count")) {
    const std::size_t rows = source.draw_size(0, 8), cols = source.draw_size(0, 8);
    const AssignmentInstance& instance =
        instances.emplace_back(cases.emplace_back(generate_problem(source, rows, cols)));
    Result<Assignment> single = solve_assignment(instance.costs, instance.options);
    costs.push_back(instance.costs);
    options.push_back(instance.options);
    if (single) {
      expected.push_back(*std::move(single));
      continue;
    }
    require_error(solve_assignments_with_options(costs, options), single.status(),
                  std::format("problem {}: {}", expected.size(), single.message()));
    costs.pop_back();
    options.pop_back();
  }
  Context context = trial.make_context();
  context.threads = static_cast<std::int32_t>(c.get_integer("threads"));
  const AssignmentList list =
      require_success(solve_assignments_with_options(costs, options, context));
  require(list.size() == costs.size(), "{} results for {} problems", list.size(), costs.size());
  for (std::size_t k = 0; k < list.size(); ++k) {
    require(std::ranges::equal(list[k].col_of_row, expected[k].col_of_row) &&
                to_rationals(list[k].total) == to_rationals(expected[k].total),
            "problem {} has a different answer in a batch", k);
  }
  options.emplace_back();
  require_error(solve_assignments_with_options(costs, options), Status::invalid_argument,
                "one element for each");
}

const Registration registration{
    {.name = "assignment.gates",
     .statement = "With any unmatched costs: an optimum with the most pairs, or a Hall violator",
     .generate = generate_gates_case,
     .check = check_gates,
     .cases = 2400,
     .tiers = {"assignment.gated_search", "assignment.loose_gates"}},
    {.name = "assignment.gates_long_paths",
     .statement = "A sparse gated problem with long paths gets a certified optimum",
     .generate = generate_long_path_case,
     .check = check_long_paths,
     .cases = 100,
     .tiers = {"assignment.gated_search", "assignment.loose_gates"}},
    {.name = "assignment.nan_policy",
     .statement = "With nan_policy forbid, NaN forbids a pair as infinity does",
     .generate = generate_nan_case,
     .check = check_nan,
     .cases = 2000},
    {.name = "assignment.max_total",
     .statement = "The k best within max_total are exactly those that enumeration finds",
     .generate = generate_limit_case,
     .check = check_limit,
     .cases = 6000},
    {.name = "assignment.ranking_core",
     .statement = "The k best from a core of cheap edges are those of the whole graph",
     .generate = generate_core_case,
     .check = check_core,
     .cases = 60,
     .tiers = {"assignment.ranking_restart"}},
    {.name = "assignment.batch_options",
     .statement = "Each problem of a batch gets the answer for its own options",
     .generate = generate_batch_case,
     .check = check_batch,
     .cases = 400},
};

}  // namespace
}  // namespace verikern::oracle::assignment_gate_claims
