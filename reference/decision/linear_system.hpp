// The specification of verified solutions and determinants, in rational arithmetic.
#pragma once

#include <optional>

#include "reference/core/matrix.hpp"
#include "reference/core/rational.hpp"

namespace verikern::reference {

struct LinearSolution {
  Rational determinant;
  /// a^-1 b, unless the determinant is zero.
  std::optional<Matrix<Rational>> x;
};

/// a is square, and b has as many rows.
LinearSolution solve_linear_system(Matrix<Rational> a, Matrix<Rational> b);

/// The sign of a number, and the logarithm of its magnitude rounded down and rounded up.
struct SignedLogarithm {
  int sign;
  double lower, upper;
};
SignedLogarithm compute_signed_logarithm(const Rational& value);

}  // namespace verikern::reference
