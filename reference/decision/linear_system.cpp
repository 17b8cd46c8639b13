// Gauss-Jordan elimination.
#include "reference/decision/linear_system.hpp"

#include <mpfr.h>

#include <utility>

namespace verikern::reference {
namespace {

double compute_logarithm(const Rational& value, mpfr_rnd_t direction) {
  MPFR_DECL_INIT(result, 4096);
  mpfr_set_q(result, value.backend().data(), direction);
  MPFR_DECL_INIT(logarithm, 53);
  mpfr_log(logarithm, result, direction);
  return mpfr_get_d(logarithm, direction);
}

}  // namespace

LinearSolution solve_linear_system(Matrix<Rational> a, Matrix<Rational> b) {
  const auto add_row_multiple = [&](std::size_t target, const Rational& factor, std::size_t row) {
    for (Matrix<Rational>* side : {&a, &b}) {
      for (std::size_t j = 0; j < side->cols; ++j) (*side)(target, j) += factor * (*side)(row, j);
    }
  };
  Rational determinant = 1;
  for (std::size_t k = 0; k < a.rows; ++k) {
    for (std::size_t i = k + 1; i < a.rows && a(k, k) == 0; ++i) add_row_multiple(k, 1, i);
    if (a(k, k) == 0) return {0, std::nullopt};
    determinant *= a(k, k);
    add_row_multiple(k, 1 / a(k, k) - 1, k);
    for (std::size_t i = 0; i < a.rows; ++i) {
      if (i != k && a(i, k) != 0) add_row_multiple(i, -a(i, k), k);
    }
  }
  return {determinant, std::move(b)};
}

SignedLogarithm compute_signed_logarithm(const Rational& value) {
  return {value.sign(), compute_logarithm(abs(value), MPFR_RNDD),
          compute_logarithm(abs(value), MPFR_RNDU)};
}

}  // namespace verikern::reference
