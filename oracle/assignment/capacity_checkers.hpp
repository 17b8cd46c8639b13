// Checkers of assignments with capacities and of bottleneck assignments, by weak duality and by
// Hall's condition. Each throws Refuted.
#pragma once

#include <span>

#include "oracle/assignment/checkers.hpp"
#include "reference/assignment/capacities.hpp"

namespace verikern::oracle {

using reference::CapacityProblem;

/// The pairs must be an assignment with the stated total, and the duals must be feasible and give
/// that total as a lower bound. With max_cardinality an unmatched row costs 2^penalty_exponent.
void check_capacity_certificate(const CapacityProblem& problem, const AssignmentAnswer& answer,
                                long penalty_exponent = 0);

/// The rows and columns must prove the problem infeasible.
void check_capacity_witness(const CapacityProblem& problem, std::span<const std::int64_t> rows,
                            std::span<const std::int64_t> cols);

/// The answer must be optimal without the costs above `bottleneck`, and the witness must prove the
/// problem infeasible without that cost too. `bottleneck` is empty if there are no pairs.
void check_bottleneck_certificate(const CapacityProblem& problem, const AssignmentAnswer& answer,
                                  const std::optional<Rational>& bottleneck,
                                  std::span<const std::int64_t> witness_rows,
                                  std::span<const std::int64_t> witness_cols);

}  // namespace verikern::oracle
