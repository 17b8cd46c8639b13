#include "reference/assignment/capacities.hpp"

#include <algorithm>
#include <set>

namespace verikern::reference {
namespace {

// Exceeds any difference between two totals.
Rational compute_penalty(const CapacityProblem& problem) {
  Rational sum = 1;
  for (const auto& entry : problem.cost.values) sum += abs(entry.value_or(0));
  for (const auto& cost : problem.unmatched_row_costs) sum += abs(cost.value_or(0));
  for (const auto& cost : problem.unmatched_col_costs)
    sum += problem.cost.rows * abs(cost.value_or(0));
  return 2 * sum;
}

}  // namespace

CapacityProblem make_plain_problem(const CostMatrix& cost) {
  const auto make_side = [](std::size_t size, std::size_t other_size) {
    return std::vector(size, size > other_size ? std::optional<Rational>(0) : std::nullopt);
  };
  return {cost, std::vector<std::int64_t>(cost.cols, 1), make_side(cost.rows, cost.cols),
          make_side(cost.cols, cost.rows)};
}

// A plain problem with a copy of each column for each unit of its capacity, and a dummy column for
// each row. Taking a copy saves its unmatched cost, or a penalty if the column must be filled.
std::optional<AssignmentAnswer> solve_assignment(const CapacityProblem& problem) {
  const CostMatrix& cost = problem.cost;
  std::vector<std::size_t> copies;
  for (std::size_t j = 0; j < cost.cols; ++j)
    copies.insert(copies.end(), std::min<std::uint64_t>(problem.capacities[j], cost.rows), j);
  const Rational penalty = compute_penalty(problem);
  // Totals are multiples of 2^-1074, so this only breaks ties.
  const Rational unmatched_extra = problem.max_cardinality ? penalty : power_of_two(-1074 - 32);
  CostMatrix plain(cost.rows, copies.size() + cost.rows);
  for (std::size_t i = 0; i < cost.rows; ++i) {
    for (std::size_t k = 0; k < copies.size(); ++k) {
      if (const auto& entry = cost(i, copies[k]))
        plain(i, k) = *entry - problem.unmatched_col_costs[copies[k]].value_or(penalty);
    }
    if (const auto& unmatched_cost = problem.unmatched_row_costs[i])
      plain(i, copies.size() + i) = *unmatched_cost + unmatched_extra;
  }
  const std::optional<AssignmentAnswer> optimum = solve_assignment(plain);
  if (!optimum) return std::nullopt;

  AssignmentAnswer answer;
  std::vector<std::int64_t> unused = problem.capacities;
  for (std::size_t i = 0; i < cost.rows; ++i) {
    const auto copy = static_cast<std::size_t>(optimum->cols[i]);
    if (copy >= copies.size()) {
      answer.total += *problem.unmatched_row_costs[i];
      continue;
    }
    answer.rows.push_back(static_cast<std::int64_t>(i));
    answer.cols.push_back(static_cast<std::int64_t>(copies[copy]));
    answer.total += *cost(i, copies[copy]);
    --unused[copies[copy]];
  }
  for (std::size_t j = 0; j < cost.cols; ++j) {
    if (unused[j] == 0) continue;
    if (!problem.unmatched_col_costs[j]) return std::nullopt;
    answer.total += unused[j] * *problem.unmatched_col_costs[j];
  }
  return answer;
}

std::optional<AssignmentAnswer> solve_bottleneck_assignment(const CapacityProblem& problem) {
  const auto solve_up_to = [&](const std::optional<Rational>& limit) {
    CapacityProblem limited = problem;
    for (auto& entry : limited.cost.values) {
      if (entry > limit) entry.reset();
    }
    return solve_assignment(limited);
  };
  // An empty limit comes first, and forbids every pair.
  std::set<std::optional<Rational>> distinct(problem.cost.values.begin(),
                                             problem.cost.values.end());
  distinct.emplace();
  const std::vector limits(distinct.begin(), distinct.end());
  const auto least =
      std::ranges::partition_point(limits, [&](const auto& limit) { return !solve_up_to(limit); });
  return least != limits.end() ? solve_up_to(*least) : std::nullopt;
}

}  // namespace verikern::reference
