// A case of instance.hpp, with these optional fields: "col_capacities", and the unmatched costs
// "row_slack_cost" and "col_slack_cost", which may be infinite.
#pragma once

#include "oracle/assignment/capacity_checkers.hpp"
#include "oracle/assignment/instance.hpp"
#include "oracle/harness/source.hpp"
#include "verikern/bottleneck.hpp"

namespace verikern::oracle {

class CapacityInstance {
 public:
  /// Borrows from `c`.
  explicit CapacityInstance(const Case& c);

  /// These check the certificate, and return the answer in the terms of `problem`.
  AssignmentAnswer check_optimum(const Assignment& result) const;
  AssignmentAnswer check_bottleneck(const BottleneckAssignment& result) const;

  AssignmentInstance base;
  /// Negated if the case maximises.
  CapacityProblem problem;
  AssignmentOptions options;
};

/// Adds capacities whose total is usually near the number of rows.
void add_capacities(Source& source, Case& c);
/// Leaves the case plain, or adds max_cardinality or unmatched costs.
void add_capacity_form(Source& source, Case& c);

}  // namespace verikern::oracle
