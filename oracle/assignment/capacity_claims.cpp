// Assignment with column capacities, and bottleneck assignment.
#include <algorithm>
#include <format>

#include "oracle/assignment/capacity_instance.hpp"
#include "oracle/assignment/generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::assignment_capacity_claims {
namespace {

// The reference is run on cases up to this size. Beyond it the certificate alone decides.
constexpr std::size_t kMaxReferenceRows = 12;

Case generate_costs(Source& source, std::size_t rows, std::size_t cols) {
  switch (source.draw_index(8)) {
    case 4:
    case 5:
      return generate_structured_costs(source, rows, cols);
    case 6:
      return generate_sparse_costs(source, rows, cols);
    case 7:
      return generate_large_price_costs(source, rows, cols).set_integer("max_cardinality", 0);
    default:
      return generate_any_costs(source, rows, cols).set_integer("sparse", source.draw_one_in(4));
  }
}

Case generate_capacity_case(Source& source, std::size_t rows, std::size_t cols) {
  Case c = generate_costs(source, rows, cols);
  add_capacities(source, c);
  add_capacity_form(source, c);
  return c;
}

Case generate_small_capacity_case(Source& source) {
  const std::size_t rows = source.draw_size(0, kMaxReferenceRows);
  return generate_capacity_case(source, rows, source.draw_size(0, 7));
}

// Many rows take a sample's prices, and more than 128 columns need several expansions of a row.
Case generate_large_capacity_case(Source& source) {
  if (source.draw_one_in(25))
    return generate_capacity_case(source, source.draw_size(2001, 2400, 20000), source.pick({3, 5}));
  if (source.draw_one_in(8)) {
    const std::size_t rows = source.draw_size(20, 100, 400);
    return generate_capacity_case(source, rows, source.draw_size(129, 160, 400));
  }
  const bool is_tall = !source.draw_one_in(3);
  const std::size_t rows =
      is_tall ? source.draw_size(64, 300, 3000) : source.draw_size(20, 60, 300);
  return generate_capacity_case(
      source, rows, is_tall ? source.draw_size(1, 13, 40) : source.draw_size(9, 40, 200));
}

Case generate_bottleneck_case(Source& source) {
  // More than 32 columns are filtered by sampled quantiles.
  const std::size_t max_size = source.draw_one_in(8) ? 90 : kMaxReferenceRows;
  const std::size_t min_size = max_size == kMaxReferenceRows ? 0 : 33;
  const std::size_t rows = source.draw_size(min_size, max_size, 4 * max_size);
  if (source.draw_one_in(4)) {
    Case c = generate_costs(source, rows, source.draw_size(0, max_size / 2));
    add_capacities(source, c);
    return c;
  }
  return generate_costs(source, rows, source.draw_one_in(2) ? rows : source.draw_size(0, max_size));
}

Case generate_long_bottleneck_case(Source& source) {
  const std::size_t long_side = source.draw_size(2001, 2200), short_side = source.pick({2, 4});
  if (source.draw_one_in(3)) return generate_costs(source, short_side, long_side);
  Case c = generate_costs(source, long_side, short_side);
  if (source.draw_one_in(2)) add_capacities(source, c);
  return c;
}

// Checks the first target's result in full, and that the other targets give the same pairs.
template <class Solve, class Check, class Reference>
void check_on_each_target(const CapacityInstance& instance, Trial& trial, const Solve& solve,
                          const Check& check, const Reference& solve_reference) {
  AssignmentOptions options = instance.options;
  options.verify = true;
  std::optional<AssignmentAnswer> first;
  bool is_first = true;
  trial.for_each_target([&](const Context& context) {
    AssignmentWitness witness;
    const auto result = solve(instance.base.costs, options, context, &witness);
    const bool was_first = std::exchange(is_first, false);
    if (!result) {
      require_error(result, Status::infeasible, "cost matrix is infeasible");
      check_capacity_witness(instance.problem, witness.rows, witness.cols);
    } else if (was_first) {
      first = check(*result);
    } else {
      require(first && std::ranges::equal(result->rows, first->rows) &&
                  std::ranges::equal(result->cols, first->cols),
              "the pairs depend on the SIMD target");
    }
  });
  const reference::CostMatrix& cost = instance.problem.cost;
  if (std::max(cost.rows, cost.cols) > kMaxReferenceRows) return;
  const std::optional<AssignmentAnswer> expected = solve_reference(instance.problem);
  require(expected.has_value() == first.has_value(), "the reference disagrees on feasibility");
  if (!expected) return;
  require(first->total == expected->total, "the total is {}, not {}", first->total.str(),
          expected->total.str());
  require(first->rows.size() == expected->rows.size(), "there are {} pairs, not {}",
          first->rows.size(), expected->rows.size());
}

void check_capacities(const Case& c, Trial& trial) {
  const CapacityInstance instance(c);
  check_on_each_target(
      instance, trial, solve_assignment,
      [&](const Assignment& result) { return instance.check_optimum(result); },
      [](const CapacityProblem& problem) { return reference::solve_assignment(problem); });
}

void check_bottleneck(const Case& c, Trial& trial) {
  const CapacityInstance instance(c);
  check_on_each_target(
      instance, trial, solve_bottleneck_assignment,
      [&](const BottleneckAssignment& result) { return instance.check_bottleneck(result); },
      reference::solve_bottleneck_assignment);
}

Case generate_error_case(Source& source) {
  const std::size_t rows = source.draw_size(1, 9), cols = source.draw_size(2, 9);
  return Case()
      .set("cost", Matrix<double>(rows, cols, 1))
      .set_integer("index", source.draw_integer(0, static_cast<std::int64_t>(cols) - 1))
      .set_integer("capacity", source.pick<std::int64_t>({-1, -7, INT64_MIN}));
}

void check_errors(const Case& c, Trial& trial) {
  const Matrix<double> cost = c.get_matrix("cost");
  const Context context = trial.make_context();
  const auto require_rejected = [&](const std::vector<std::int64_t>& capacities, Status status,
                                    const std::string& text) {
    const AssignmentOptions options{.col_capacities = capacities};
    const Costs costs = cost.view();
    require_error(solve_assignment(costs, options, context), status, text);
    require_error(solve_assignments({&costs, 1}, options, context), status, text);
    require_error(solve_bottleneck_assignment(costs, options, context), status, text);
  };
  const std::int64_t index = c.get_integer("index"), capacity = c.get_integer("capacity");
  std::vector<std::int64_t> capacities(cost.cols, 9);
  capacities.at(index) = capacity;
  require_rejected(capacities, Status::invalid_argument,
                   std::format("col_capacities[{}] is {}", index, capacity));
  require_rejected(std::vector<std::int64_t>(cost.cols + 1, 9), Status::invalid_argument,
                   std::format("col_capacities has {} values", cost.cols + 1));
  capacities.assign(cost.cols, 0);
  capacities[index] = static_cast<std::int64_t>(cost.rows) - 1;
  require_rejected(capacities, Status::infeasible, std::format("total capacity {}", cost.rows - 1));

  const double gate = 1;
  for (const AssignmentOptions& options : {AssignmentOptions{.unmatched_row_cost = {&gate, 1}},
                                           AssignmentOptions{.unmatched_col_cost = {&gate, 1}},
                                           AssignmentOptions{.max_cardinality = true}}) {
    require_error(solve_bottleneck_assignment(cost.view(), options, context),
                  Status::invalid_argument, "neither unmatched costs nor max_cardinality");
  }
}

Case generate_limit_case(Source& source) {
  const std::uint64_t choice = source.draw_index(4);
  return Case().set_integer("bottleneck", choice % 2 != 0).set_integer("cancel", choice >= 2);
}

// Reading these costs neither polls nor exceeds the budget, so the search must do so.
void check_limits(const Case& c, Trial& /*trial*/) {
  constexpr std::size_t kOrder = 400;
  Matrix<std::int64_t> cost(kOrder, kOrder);
  for (std::size_t k = 0; k < cost.values.size(); ++k)
    cost.values[k] = static_cast<std::int64_t>((1 + k / kOrder) * (1 + k % kOrder));
  const std::int64_t capacity = 1;
  const AssignmentOptions options{.col_capacities = {&capacity, 1}};
  const bool cancels = c.get_integer("cancel") != 0;
  const Context context = cancels ? Context{.progress = [](void*, double) { return 1; }}
                                  : Context{.max_work = 2 * kOrder * kOrder};
  const Status status = c.get_integer("bottleneck") != 0
                            ? solve_bottleneck_assignment(cost.view(), options, context).status()
                            : solve_assignment(cost.view(), options, context).status();
  require(status == (cancels ? Status::cancelled : Status::over_budget), "the call ended as {}",
          status_name(status));
}

const Registration registration{
    {.name = "assignment.capacity_limits",
     .statement =
         "The searches for capacities and bottlenecks meter their work, and can be cancelled",
     .generate = generate_limit_case,
     .check = check_limits,
     .cases = 4,
     .exhaustive = true},
    {.name = "assignment.capacities",
     .statement = "With column capacities, the exact optimum with the most pairs, or a witness",
     .generate = generate_small_capacity_case,
     .check = check_capacities,
     .cases = 3000,
     .tiers = {"assignment.capacity_128", "assignment.capacity_384", "assignment.capacity_2240"}},
    {.name = "assignment.capacities_large",
     .statement = "With column capacities and up to thousands of rows, the duals prove the optimum",
     .generate = generate_large_capacity_case,
     .check = check_capacities,
     .cases = 200,
     .tiers = {"assignment.capacity_sample"}},
    {.name = "assignment.capacity_errors",
     .statement = "Invalid or too small capacities, and a gated bottleneck, are rejected by cause",
     .generate = generate_error_case,
     .check = check_errors,
     .cases = 50},
    {.name = "assignment.bottleneck",
     .statement = "The least largest cost and then the least total, with a certificate of both",
     .generate = generate_bottleneck_case,
     .check = check_bottleneck,
     .cases = 1000,
     .tiers = {"assignment.bottleneck"}},
    {.name = "assignment.bottleneck_large",
     .statement = "The bottleneck optimum with its certificate, above 2,000 rows or columns",
     .generate = generate_long_bottleneck_case,
     .check = check_bottleneck,
     .cases = 20},
};

}  // namespace
}  // namespace verikern::oracle::assignment_capacity_claims
