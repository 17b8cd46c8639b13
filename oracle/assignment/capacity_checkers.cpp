#include "oracle/assignment/capacity_checkers.hpp"

#include <algorithm>

#include "oracle/harness/trial.hpp"

namespace verikern::oracle {
namespace {

std::vector<bool> make_flags(std::span<const std::int64_t> indices, std::size_t size) {
  std::vector<bool> flags(size);
  for (const std::int64_t index : indices) {
    require(static_cast<std::uint64_t>(index) < size && !flags[index],
            "the index {} is out of range or repeated", index);
    flags[index] = true;
  }
  return flags;
}

Rational compute_total(const CapacityProblem& problem, const AssignmentAnswer& answer) {
  const reference::CostMatrix& cost = problem.cost;
  require(answer.rows.size() == answer.cols.size(), "there are not as many rows as columns");
  require(std::ranges::is_sorted(answer.rows), "the rows do not ascend");
  const std::vector<bool> is_matched = make_flags(answer.rows, cost.rows);
  std::vector<std::int64_t> unused = problem.capacities;
  Rational total = 0;
  for (std::size_t k = 0; k < answer.rows.size(); ++k) {
    const auto col = static_cast<std::size_t>(answer.cols[k]);
    require(col < cost.cols && unused[col]-- > 0, "column {} is out of range or overfull", col);
    require(cost(answer.rows[k], col).has_value(), "pair {} is forbidden", k);
    total += *cost(answer.rows[k], col);
  }
  for (std::size_t i = 0; i < cost.rows; ++i) {
    if (is_matched[i]) continue;
    require(problem.unmatched_row_costs[i].has_value(), "row {} must be matched", i);
    total += *problem.unmatched_row_costs[i];
  }
  for (std::size_t j = 0; j < cost.cols; ++j) {
    if (unused[j] == 0) continue;
    require(problem.unmatched_col_costs[j].has_value(), "column {} must be filled", j);
    total += unused[j] * *problem.unmatched_col_costs[j];
  }
  return total;
}

// One more pair changes a total by less than twice the rows times the largest cost.
Rational check_capacity_penalty(const reference::CostMatrix& cost, long exponent) {
  Rational penalty = reference::power_of_two(exponent);
  const Rational max_magnitude = cost.rows == 0 ? penalty : Rational(penalty / (2 * cost.rows));
  for (const auto& entry : cost.values)
    require(!entry || abs(*entry) <= max_magnitude, "the penalty 2^{} is too small", exponent);
  return penalty;
}

}  // namespace

void check_capacity_certificate(const CapacityProblem& problem, const AssignmentAnswer& answer,
                                long penalty_exponent) {
  const reference::CostMatrix& cost = problem.cost;
  require(compute_total(problem, answer) == answer.total, "the total is not that of the pairs");
  require(answer.row_duals.size() == cost.rows && answer.col_duals.size() == cost.cols,
          "there is not one dual for each row and column");
  const Rational penalty =
      problem.max_cardinality ? check_capacity_penalty(cost, penalty_exponent) : 0;
  Rational lower_bound = 0;
  for (std::size_t i = 0; i < cost.rows; ++i) {
    const Rational& dual = answer.row_duals[i];
    const auto& unmatched_cost = problem.unmatched_row_costs[i];
    require(!unmatched_cost || dual <= *unmatched_cost + penalty,
            "the dual of row {} exceeds its unmatched cost", i);
    for (std::size_t j = 0; j < cost.cols; ++j) {
      require(!cost(i, j) || dual + answer.col_duals[j] <= *cost(i, j),
              "the duals exceed the cost at row {}, column {}", i, j);
    }
    lower_bound += dual;
  }
  for (std::size_t j = 0; j < cost.cols; ++j) {
    const auto& unmatched_cost = problem.unmatched_col_costs[j];
    require(!unmatched_cost || answer.col_duals[j] <= *unmatched_cost,
            "the dual of column {} exceeds its unmatched cost", j);
    lower_bound += problem.capacities[j] * answer.col_duals[j];
  }
  require(lower_bound == answer.total + penalty * (cost.rows - answer.rows.size()),
          "the duals do not prove the total");
}

void check_capacity_witness(const CapacityProblem& problem, std::span<const std::int64_t> rows,
                            std::span<const std::int64_t> cols) {
  const reference::CostMatrix& cost = problem.cost;
  const std::vector<bool> has_row = make_flags(rows, cost.rows),
                          has_col = make_flags(cols, cost.cols);
  reference::Integer capacity = 0;
  for (const std::int64_t j : cols) capacity += problem.capacities[j];
  require(capacity != rows.size(), "the witness does not violate Hall's condition");
  const bool has_excess_rows = capacity < rows.size();
  for (const std::int64_t k : has_excess_rows ? rows : cols) {
    require(!(has_excess_rows ? problem.unmatched_row_costs : problem.unmatched_col_costs)[k],
            "member {} of the witness may stay unmatched", k);
  }
  for (std::size_t i = 0; i < cost.rows; ++i) {
    for (std::size_t j = 0; j < cost.cols; ++j) {
      require(!cost(i, j) || has_row[i] == has_col[j] || has_row[i] != has_excess_rows,
              "the witness omits ({}, {})", i, j);
    }
  }
}

void check_bottleneck_certificate(const CapacityProblem& problem, const AssignmentAnswer& answer,
                                  const std::optional<Rational>& bottleneck,
                                  std::span<const std::int64_t> witness_rows,
                                  std::span<const std::int64_t> witness_cols) {
  require(bottleneck.has_value() != answer.rows.empty(),
          "a bottleneck needs a pair, and vice versa");
  CapacityProblem limited = problem;
  for (auto& entry : limited.cost.values) {
    if (entry > bottleneck) entry.reset();
  }
  check_capacity_certificate(limited, answer);
  if (!bottleneck) return;
  std::ranges::replace(limited.cost.values, bottleneck, std::optional<Rational>());
  check_capacity_witness(limited, witness_rows, witness_cols);
}

}  // namespace verikern::oracle
