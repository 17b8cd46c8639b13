// Assignment with column capacities, and bottleneck assignment, in rationals.
#pragma once

#include "reference/assignment/assignment.hpp"

namespace verikern::reference {

/// A minimization in which column j takes up to capacities[j] rows.
struct CapacityProblem {
  CostMatrix cost;
  std::vector<std::int64_t> capacities;
  /// What each unmatched row adds to the total, and each unused unit of a column's capacity. An
  /// empty one means that the row must be matched, or that the column must be filled.
  std::vector<std::optional<Rational>> unmatched_row_costs, unmatched_col_costs;
  /// The most pairs come first. Requires that every unmatched cost is 0.
  bool max_cardinality = false;
};

/// The problem of matching the whole shorter side one to one.
CapacityProblem make_plain_problem(const CostMatrix& cost);

/// An optimum, which has the most pairs among equal optima, without duals. Empty if infeasible.
std::optional<AssignmentAnswer> solve_assignment(const CapacityProblem& problem);

/// Of the assignments with the least largest cost, one with the least total. Empty if infeasible.
std::optional<AssignmentAnswer> solve_bottleneck_assignment(const CapacityProblem& problem);

}  // namespace verikern::reference
