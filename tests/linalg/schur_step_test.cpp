// Compares two error bounds with the true errors, which no answer of the library shows.
#include "decision/symmetric/schur_step.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "linalg/digit_product.hpp"
#include "reference/core/matrix.hpp"
#include "reference/core/rational.hpp"

namespace verikern::fast {
namespace {

using linalg::MatrixSum;
using reference::Rational;
using ExactMatrix = reference::Matrix<Rational>;

ExactMatrix add_exactly(const MatrixSum& x) {
  ExactMatrix sum(x.rows(), x.cols());
  for (const linalg::Matrix& term : x.terms()) {
    for (std::size_t i = 0; i < x.rows(); ++i) {
      for (std::size_t j = 0; j < x.cols(); ++j) sum(i, j) += Rational(term(i, j));
    }
  }
  return sum;
}

class ErrorBounds : public testing::Test {
 protected:
  double draw() { return std::uniform_real_distribution(-1.0, 1.0)(engine_); }

  /// With `is_extreme`, every digit is near its limit and has the same sign.
  MatrixSum draw_sum(std::size_t rows, std::size_t cols, int term_count, bool is_extreme) {
    MatrixSum sum(rows, cols);
    for (int t = 0; t < term_count; ++t) {
      linalg::Matrix term(rows, cols);
      for (std::size_t k = 0; k < rows * cols; ++k) {
        const double value =
            is_extreme ? std::floor(0x1p43 * (0.99 + draw() / 200)) : 0x1p43 * draw();
        term(k / cols, k % cols) = std::ldexp(value, -43 - linalg::kDigitBits * t);
      }
      sum.add_term(call_, std::move(term));
    }
    return sum;
  }

  Call call_{nullptr};
  std::mt19937_64 engine_{1};
};

TEST_F(ErrorBounds, DigitProductCoversItsError) {
  double max_ratio = 0;
  for (const std::size_t inner_count : {1, 64, 250, 600}) {
    for (const bool is_extreme : {false, true}) {
      const MatrixSum a = draw_sum(2, inner_count, 10, is_extreme);
      const MatrixSum b = draw_sum(inner_count, 3, 10, is_extreme), c = draw_sum(2, 3, 2, false);
      const ExactMatrix exact_a = add_exactly(a), exact_b = add_exactly(b);
      ExactMatrix expected = add_exactly(c);
      for (std::size_t k = 0; k < 6 * inner_count; ++k) {
        expected(k % 2, k / 2 % 3) -= exact_a(k % 2, k / 6) * exact_b(k / 6, k / 2 % 3);
      }
      for (const double tolerance : {0x1p-20, 0x1p-60, 0x1p-150, 0x1p-410}) {
        const auto [value, bound] = linalg::subtract_products(call_, c, {{a, b}}, tolerance);
        EXPECT_LE(bound, tolerance);
        const ExactMatrix actual = add_exactly(value);
        for (std::size_t k = 0; k < 6; ++k) {
          const double error = reference::to_double(abs(actual.values[k] - expected.values[k]));
          EXPECT_LE(error, bound);
          max_ratio = std::max(max_ratio, error / bound);
        }
      }
    }
  }
  EXPECT_GT(max_ratio, 0.01);
}

/// The matrix is [B c; c' d] with a diagonal B from 1 to 2, so it is not scaled, and with a Schur
/// complement near 0, so B is the pivot block. The perturbation moves the complement the most.
TEST_F(ErrorBounds, SchurComplementCoversItsError) {
  constexpr std::size_t kLast = 3;
  double max_ratio = 0;
  for (int trial = 0; trial < 120; ++trial) {
    linalg::Matrix a(kLast + 1, kLast + 1);
    for (std::size_t i = 0; i < kLast; ++i) {
      a(i, i) = 1.5 + draw() / 2;
      a(i, kLast) = a(kLast, i) = draw() / 4;
      a(kLast, kLast) += a(i, kLast) * a(i, kLast) / a(i, i);
    }
    const double radius = trial % 2 == 0 ? 0x1p-500 : 0x1p-70;
    Rational expected = Rational(a(kLast, kLast)) + Rational(radius);
    for (std::size_t i = 0; i < kLast; ++i) {
      expected -=
          Rational(a(i, kLast)) * Rational(a(i, kLast)) / (Rational(a(i, i)) + Rational(radius));
    }
    decision::PreciseBall ball{{kLast + 1, kLast + 1}, arith::UpperBound(radius)};
    ball.midpoint.add_term(call_, std::move(a));
    auto step = decision::SchurStep::create(call_, ball);
    ASSERT_TRUE(step && step->remaining_count() == 1);
    const double target_radius = std::ldexp(1, -40 - 3 * trial);
    const auto complement = step->enclose_complement(target_radius);
    ASSERT_TRUE(complement);
    const double error =
        reference::to_double(abs(add_exactly(complement->midpoint)(0, 0) - expected));
    EXPECT_LE(error, complement->radius);
    EXPECT_LE(complement->radius, 8 * (target_radius + radius));
    max_ratio = std::max(max_ratio, error / complement->radius);
  }
  EXPECT_GT(max_ratio, 0.9);
}

}  // namespace
}  // namespace verikern::fast
