#include "reference/random/multivariate.hpp"

#include <algorithm>

#include "reference/core/rational.hpp"

namespace verikern::reference {
namespace {

/// Returns numerator / sqrt(radicand), computed to over 100 bits and then rounded.
double divide_by_sqrt(const Integer& numerator, const Integer& radicand) {
  constexpr int kBits = 128;
  return to_double(Rational(numerator * (Integer(1) << kBits), sqrt(radicand << 2 * kBits)));
}

}  // namespace

// Bareiss's elimination on the integer matrix scale * cov. Pivot k is the leading minor of order
// k + 1, and by Sylvester's criterion the matrix is positive definite if and only if all are
// positive.
std::optional<Matrix<double>> covariance_factor(const Matrix<double>& cov) {
  const std::size_t order = cov.rows;
  Integer scale = 1;
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) scale = std::max(scale, denominator(Rational(cov(i, j))));
  }
  Matrix<Integer> minors(order, order);
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) minors(i, j) = numerator(Rational(cov(i, j)) * scale);
  }

  Matrix<double> factor(order, order);
  Integer previous_pivot = 1;
  for (std::size_t k = 0; k < order; ++k) {
    const Integer pivot = minors(k, k);
    if (pivot <= 0) return std::nullopt;
    for (std::size_t i = k; i < order; ++i) {
      factor(i, k) = divide_by_sqrt(minors(i, k), pivot * previous_pivot * scale);
      for (std::size_t j = k + 1; j <= i; ++j) {
        minors(i, j) = (pivot * minors(i, j) - minors(i, k) * minors(j, k)) / previous_pivot;
      }
    }
    previous_pivot = pivot;
  }
  return factor;
}

Matrix<double> multivariate_normal(const std::vector<double>& mean, const Matrix<double>& factor,
                                   const Matrix<double>& normals) {
  Matrix<double> draws(normals.rows, factor.rows);
  for (std::size_t i = 0; i < draws.rows; ++i) {
    for (std::size_t j = 0; j < draws.cols; ++j) {
      for (std::size_t k = 0; k < factor.cols; ++k) draws(i, j) += normals(i, k) * factor(j, k);
      draws(i, j) += mean[j];
    }
  }
  return draws;
}

}  // namespace verikern::reference
