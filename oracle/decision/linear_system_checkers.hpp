// Checkers of verified solutions and determinants. Each throws Refuted on a wrong answer.
#pragma once

#include "oracle/harness/case.hpp"
#include "oracle/harness/trial.hpp"
#include "reference/decision/linear_system.hpp"
#include "verikern/linear_system.hpp"

namespace verikern::oracle {

/// Checks an exact answer without elimination: the solution by substitution, and the determinant of
/// up to 8 rows by Laplace's expansion.
void check_exact_solution(const Matrix<double>& a, const Matrix<double>& b,
                          const reference::LinearSolution& solution);

/// Checks that each interval contains its entry of x, and has the documented width.
void check_solution_enclosure(const Matrix<reference::Rational>& x, VectorView<double> lower,
                              VectorView<double> upper);

/// Checks the sign, the bounds and their width.
void check_log_determinant(const reference::Rational& determinant, const LogDeterminant& result);

}  // namespace verikern::oracle
