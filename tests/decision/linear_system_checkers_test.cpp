// The checkers of verified solutions and determinants reject wrong answers.
#include "oracle/decision/linear_system_checkers.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace verikern::oracle {
namespace {

using reference::Rational;

TEST(LinearSystemCheckers, RejectAWrongExactAnswer) {
  Matrix<double> a(2, 2, 1), b(2, 1, 1);
  a(1, 1) = 4;
  const reference::LinearSolution solution =
      reference::solve_linear_system(Matrix<Rational>(a.view()), Matrix<Rational>(b.view()));
  EXPECT_NO_THROW(check_exact_solution(a, b, solution));
  EXPECT_THROW(check_exact_solution(a, b, {-3, solution.x}), Refuted);
  EXPECT_THROW(check_exact_solution(a, b, {3, std::nullopt}), Refuted);
  EXPECT_THROW(check_exact_solution(a, b, {3, Matrix<Rational>(2, 1, 1)}), Refuted);
}

TEST(LinearSystemCheckers, RejectAnIntervalThatMissesOrIsWide) {
  const auto check = [](double lower, double upper) {
    check_solution_enclosure(Matrix<Rational>(1, 1, Rational(1, 3)), std::vector{lower},
                             std::vector{upper});
  };
  const double below = 1.0 / 3, above = std::nextafter(below, 1);
  EXPECT_NO_THROW(check(below, above));
  EXPECT_THROW(check(below, below), Refuted);
  EXPECT_THROW(check(above, above), Refuted);
  EXPECT_THROW(check(below, above + 4e-15), Refuted);
  EXPECT_THROW(check(below, HUGE_VAL), Refuted);
  EXPECT_THROW(check(NAN, above), Refuted);
}

TEST(LinearSystemCheckers, RejectAWrongDeterminant) {
  EXPECT_NO_THROW(check_log_determinant(-1, {-1, -1e-11, 1e-11}));
  EXPECT_NO_THROW(check_log_determinant(0, {0, -HUGE_VAL, -HUGE_VAL}));
  EXPECT_THROW(check_log_determinant(-1, {1, -1e-11, 1e-11}), Refuted);
  EXPECT_THROW(check_log_determinant(-1, {-1, 1e-300, 1e-11}), Refuted);
  EXPECT_THROW(check_log_determinant(-1, {-1, -1e-10, 1e-10}), Refuted);
  EXPECT_THROW(check_log_determinant(0, {0, -HUGE_VAL, 0}), Refuted);
}

}  // namespace
}  // namespace verikern::oracle
