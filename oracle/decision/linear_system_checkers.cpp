#include "oracle/decision/linear_system_checkers.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <vector>

#include "reference/core/linear_algebra.hpp"

namespace verikern::oracle {
namespace {

using reference::Rational;
using reference::Rounding;
using reference::to_double;

Rational expand_determinant(const Matrix<Rational>& a) {
  // minors[columns] is on that bit set of columns, and on as many leading rows.
  std::vector<Rational> minors(std::size_t{1} << a.rows);
  minors[0] = 1;
  for (unsigned columns = 1; columns < minors.size(); ++columns) {
    for (unsigned j = 0; j < a.cols; ++j) {
      if ((columns >> j & 1) == 0) continue;
      const Rational term = a(std::popcount(columns) - 1, j) * minors[columns ^ 1U << j];
      minors[columns] += std::popcount(columns >> j) % 2 == 1 ? term : -term;
    }
  }
  return minors.back();
}

}  // namespace

void check_exact_solution(const Matrix<double>& a, const Matrix<double>& b,
                          const reference::LinearSolution& solution) {
  const Matrix<Rational> exact(a.view());
  require(a.rows > 8 || expand_determinant(exact) == solution.determinant,
          "the determinant differs from Laplace's expansion");
  require(solution.x.has_value() == (solution.determinant != 0),
          "there is a solution exactly if the determinant is nonzero");
  require(!solution.x || product(exact, *solution.x) == Matrix<Rational>(b.view()),
          "a x differs from b");
}

void check_solution_enclosure(const Matrix<Rational>& x, VectorView<double> lower,
                              VectorView<double> upper) {
  require(lower.size == x.values.size() && upper.size == lower.size, "{} and {} bounds, not {}",
          lower.size, upper.size, x.values.size());
  for (std::size_t k = 0; k < x.cols; ++k) {
    Rational max_width = 0;
    for (std::size_t i = 0; i < x.rows; ++i) max_width = std::max(max_width, abs(x(i, k)));
    max_width /= 100'000'000'000'000;
    for (std::size_t i = 0; i < x.rows; ++i) {
      const double low = lower[i * x.cols + k], high = upper[i * x.cols + k];
      const Rational& value = x(i, k);
      require(low <= to_double(value, Rounding::down) && high >= to_double(value, Rounding::up),
              "[{}, {}] does not contain x[{}, {}] = {}", low, high, i, k, to_double(value));
      // An end that overflows stands for the nearest number that it may have been rounded from.
      const Rational start = std::isinf(low)  ? std::min(value, Rational(-DBL_MAX))
                             : low == DBL_MAX ? value
                                              : Rational(low);
      const Rational end = std::isinf(high)   ? std::max(value, Rational(DBL_MAX))
                           : high == -DBL_MAX ? value
                                              : Rational(high);
      const Rational allowed = max_width == 0 ? 0 : max_width + Rational(2 * DBL_TRUE_MIN);
      require(end - start <= allowed, "[{}, {}] is too wide for x[{}, {}]", low, high, i, k);
    }
  }
}

void check_log_determinant(const Rational& determinant, const LogDeterminant& result) {
  const auto [sign, lower, upper] = reference::compute_signed_logarithm(determinant);
  require(result.sign == sign, "the sign is {}, not {}", sign, result.sign);
  require(result.lower <= lower && result.upper >= upper, "[{}, {}] does not contain [{}, {}]",
          result.lower, result.upper, lower, upper);
  require(sign == 0 ? result.upper == -HUGE_VAL
                    : result.upper - result.lower <= 1e-10 * std::max(1.0, std::fabs(lower)),
          "[{}, {}] is too wide", result.lower, result.upper);
}

}  // namespace verikern::oracle
