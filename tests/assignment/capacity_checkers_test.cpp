// The checkers of capacities and bottlenecks must reject wrong answers.
#include "oracle/assignment/capacity_checkers.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "oracle/harness/trial.hpp"

namespace verikern::oracle {
namespace {

using Indices = std::vector<std::int64_t>;

// Every row must be matched, to columns of the capacities 1 and 2.
CapacityProblem make_problem() {
  reference::CostMatrix cost(3, 2);
  cost.values = {1, 5, 2, 9, 3, 4};
  return {cost, {1, 2}, std::vector<std::optional<Rational>>(3), {0, 0}};
}

const AssignmentAnswer kOptimum{{0, 1, 2}, {1, 0, 1}, 11, {5, 6, 4}, {-4, 0}};

TEST(CapacityChecker, RejectsEachKindOfCorruption) {
  EXPECT_NO_THROW(check_capacity_certificate(make_problem(), kOptimum));
  const std::vector<std::function<void(AssignmentAnswer&)>> corruptions = {
      [](auto& answer) { answer.total += reference::power_of_two(-2000); },
      [](auto& answer) { answer.row_duals[2] -= 1; },
      [](auto& answer) { answer = {{0, 1, 2}, {0, 0, 1}, 7, {1, 2, 4}, {0, 0}}; },
      [](auto& answer) { answer = {{0, 2}, {0, 1}, 5, {1, 0, 4}, {0, 0}}; },
      [](auto& answer) { answer = {{0, 1, 2}, {0, 1, 1}, 14, {1, 9, 4}, {0, 0}}; },
      [](auto& answer) { answer = {{0, 1, 2}, {1, 0, 1}, 11, {4, 5, 3}, {-3, 1}}; }};
  for (const auto& corrupt : corruptions) {
    AssignmentAnswer answer = kOptimum;
    corrupt(answer);
    EXPECT_THROW(check_capacity_certificate(make_problem(), answer), Refuted);
  }
}

TEST(CapacityChecker, AWitnessNeedsRequiredMembersAndAllTheirNeighbours) {
  CapacityProblem problem = make_problem();
  const Indices rows = {0, 1, 2}, cols = {0, 1};
  EXPECT_THROW(check_capacity_witness(problem, rows, cols), Refuted);
  EXPECT_THROW(check_capacity_witness(problem, rows, Indices{1}), Refuted);
  problem.capacities = {1, 1};
  EXPECT_NO_THROW(check_capacity_witness(problem, rows, cols));
  problem.capacities = {2, 2};
  EXPECT_THROW(check_capacity_witness(problem, rows, cols), Refuted);
  problem.unmatched_col_costs = {std::nullopt, std::nullopt};
  EXPECT_NO_THROW(check_capacity_witness(problem, rows, cols));
}

TEST(BottleneckChecker, RejectsAnotherBottleneckOrWitness) {
  const auto check = [](int bottleneck, const Indices& rows) {
    check_bottleneck_certificate(make_problem(), kOptimum, bottleneck, rows, Indices{0});
  };
  EXPECT_NO_THROW(check(5, {0, 1}));
  EXPECT_THROW(check(4, {0, 1}), Refuted);
  EXPECT_THROW(check(9, {0, 1}), Refuted);
  EXPECT_THROW(check(5, {0, 2}), Refuted);
}

}  // namespace
}  // namespace verikern::oracle
