// A case as the library's arguments and as an exact problem.
//
// Fields: "cost", a matrix of reals or integers. Optional: "float32", "layout", "sparse" (pass the
// allowed entries as CSR), "maximize", "ties_any", "max_cardinality", "forbid_nan", and both
// "unmatched_row_cost" and "unmatched_col_cost", one of which may be empty.
#pragma once

#include <memory>

#include "oracle/assignment/checkers.hpp"
#include "oracle/harness/case.hpp"
#include "verikern/assignment.hpp"

namespace verikern::oracle {

class AssignmentInstance {
 public:
  /// Borrows from `c`.
  explicit AssignmentInstance(const Case& c);

  /// The library's answer, in the terms of `problem`.
  AssignmentAnswer to_answer(const Assignment& result) const;
  /// As to_answer, after checking the certificate and the derived fields.
  AssignmentAnswer check_and_convert(const Assignment& result) const;

  /// Negated if the case maximises. An infinite unmatched cost is one that is_feasible_total
  /// rejects.
  AssignmentProblem problem;
  Costs costs = MatrixView<double>();
  AssignmentOptions options;

 private:
  template <class T>
  void load_costs(const Matrix<T>& matrix, const Case& c);

  std::shared_ptr<const void> storage_;
};

/// Whether a total includes no infinite unmatched cost.
bool is_feasible_total(const Rational& total);

std::vector<Rational> to_rationals(const ExactArray& numbers);

}  // namespace verikern::oracle
