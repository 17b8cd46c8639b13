#include "oracle/assignment/capacity_instance.hpp"

#include <cmath>

#include "oracle/assignment/generators.hpp"
#include "oracle/harness/trial.hpp"

namespace verikern::oracle {
namespace {

std::vector<std::optional<Rational>> expand_slack_costs(const std::vector<double>& values,
                                                        std::size_t count, int sign) {
  std::vector<std::optional<Rational>> costs(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double value = values.at(values.size() == 1 ? 0 : k);
    if (std::isfinite(value)) costs[k].emplace(sign * value);
  }
  return costs;
}

std::pair<std::size_t, std::size_t> get_shape(const Case& c) {
  const auto get_size = [](const auto& matrix) { return std::pair(matrix.rows, matrix.cols); };
  return c.holds_integers("cost") ? get_size(c.get_integer_matrix("cost"))
                                  : get_size(c.get_matrix("cost"));
}

}  // namespace

CapacityInstance::CapacityInstance(const Case& c)
    : base(c), problem(reference::make_plain_problem(base.problem.cost)), options(base.options) {
  if (!c.has("col_capacities")) return;
  const std::size_t row_count = problem.cost.rows, col_count = problem.cost.cols;
  const std::vector<std::int64_t>& capacities = c.get_integers("col_capacities");
  options.col_capacities = capacities;
  problem.capacities = capacities.size() == 1 ? std::vector(col_count, capacities[0]) : capacities;
  problem.max_cardinality = options.max_cardinality;
  problem.unmatched_row_costs.assign(
      row_count, options.max_cardinality ? std::optional<Rational>(0) : std::nullopt);
  problem.unmatched_col_costs.assign(col_count, Rational(0));
  if (!c.has("row_slack_cost")) return;
  const std::vector<double>& row_costs = c.get_reals("row_slack_cost");
  const std::vector<double>& col_costs = c.get_reals("col_slack_cost");
  options.unmatched_row_cost = row_costs;
  options.unmatched_col_cost = col_costs;
  const int sign = options.maximize ? -1 : 1;
  problem.unmatched_row_costs = expand_slack_costs(row_costs, row_count, sign);
  problem.unmatched_col_costs = expand_slack_costs(col_costs, col_count, sign);
}

AssignmentAnswer CapacityInstance::check_optimum(const Assignment& result) const {
  AssignmentAnswer answer = base.to_answer(result);
  check_capacity_certificate(problem, answer, result.penalty_exponent);
  return answer;
}

AssignmentAnswer CapacityInstance::check_bottleneck(const BottleneckAssignment& result) const {
  AssignmentAnswer answer = base.to_answer(result);
  std::optional<Rational> bottleneck;
  for (const Rational& value : to_rationals(result.bottleneck))
    bottleneck = options.maximize ? -value : value;
  check_bottleneck_certificate(problem, answer, bottleneck, result.witness_rows,
                               result.witness_cols);
  return answer;
}

void add_capacities(Source& source, Case& c) {
  const auto [row_count, col_count] = get_shape(c);
  const auto rows = static_cast<std::int64_t>(row_count);
  if (col_count == 0 || source.draw_one_in(4)) {
    const auto cols = static_cast<std::int64_t>(std::max<std::size_t>(col_count, 1));
    c.set("col_capacities", std::vector{(rows + cols - 1) / cols + source.pick({0, 0, 1})});
    return;
  }
  std::vector<std::int64_t> capacities(col_count);
  const std::int64_t total =
      rows + source.pick<std::int64_t>({0, 0, 0, 1, -1, rows / 3, -rows / 3});
  const bool is_skewed = source.draw_one_in(2);
  Source bulk = source.fork();
  for (std::int64_t unit = 0; unit < total; ++unit)
    ++capacities[bulk.draw_index(is_skewed ? 1 + bulk.draw_index(col_count) : col_count)];
  while (source.draw_one_in(6)) {
    capacities[source.draw_index(col_count)] =
        source.pick<std::int64_t>({0, rows, rows + 1, std::int64_t{1} << 32, INT64_MAX});
  }
  c.set("col_capacities", std::move(capacities));
}

void add_capacity_form(Source& source, Case& c) {
  const std::uint64_t form = source.draw_index(6);
  c.set_integer("max_cardinality", form == 2);
  if (form < 3) return;
  Case gated = c;
  add_unmatched_costs(source, gated);
  const double required = c.get_integer_or("maximize", 0) != 0 ? -HUGE_VAL : HUGE_VAL;
  for (const auto& [from, to] : {std::pair{"unmatched_row_cost", "row_slack_cost"},
                                 std::pair{"unmatched_col_cost", "col_slack_cost"}}) {
    std::vector<double> costs = gated.get_reals(from);
    const bool is_zero = source.draw_one_in(4);
    const std::uint64_t required_tenths = source.pick({0, 0, 0, 3, 10});
    Source bulk = source.fork();
    for (double& cost : costs)
      cost = bulk.draw_index(10) < required_tenths ? required : is_zero ? 0 : cost;
    c.set(to, std::move(costs));
  }
}

}  // namespace verikern::oracle
