// Inertia, rank and the Newton decrement by Gaussian elimination.
#include "reference/decision/matrices.hpp"

namespace verikern::reference {
namespace {

void add_row_multiple(Matrix<Rational>& a, std::size_t target, const Rational& factor,
                      std::size_t source) {
  for (std::size_t j = 0; j < a.cols; ++j) a(target, j) += factor * a(source, j);
}

/// Zeroes column `col` below row `row`. Requires a(row, col) != 0.
void eliminate_below(Matrix<Rational>& a, std::size_t row, std::size_t col) {
  for (std::size_t i = row + 1; i < a.rows; ++i) {
    add_row_multiple(a, i, -a(i, col) / a(row, col), row);
  }
}

}  // namespace

Matrix<Rational> mirror_lower_triangle(MatrixView<double> a) {
  Matrix<Rational> full(a.rows, a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) full(i, j) = full(j, i) = a(i, j);
  }
  return full;
}

// Each step is a congruence of the trailing block, so by Sylvester's law of inertia the pivots have
// the signs of the eigenvalues.
Inertia inertia(Matrix<Rational> a) {
  Inertia counts;
  for (std::size_t k = 0; k < a.rows; ++k) {
    for (std::size_t j = k + 1; j < a.rows && a(k, k) == 0; ++j) {
      if (a(k, j) == 0) continue;
      // Adding t times row and column j makes the pivot 2 t a_kj + t^2 a_jj.
      const Rational t = 2 * a(k, j) + a(j, j) != 0 ? 1 : -1;
      add_row_multiple(a, k, t, j);
      for (std::size_t i = k; i < a.rows; ++i) a(i, k) += t * a(i, j);
    }
    if (a(k, k) == 0) {
      ++counts.zero;
    } else {
      ++(a(k, k) > 0 ? counts.positive : counts.negative);
      eliminate_below(a, k, k);
    }
  }
  return counts;
}

Inertia inertia(const Matrix<Rational>& a, double tol) {
  Matrix<Rational> lowered = a, raised = a;
  for (std::size_t k = 0; k < a.rows; ++k) {
    lowered(k, k) -= Rational(tol);
    raised(k, k) += Rational(tol);
  }
  const std::size_t positive = inertia(lowered).positive, negative = inertia(raised).negative;
  return {positive, a.rows - positive - negative, negative};
}

std::size_t exact_rank(Matrix<Rational> x) {
  std::size_t rank = 0;
  for (std::size_t j = 0; j < x.cols && rank < x.rows; ++j) {
    for (std::size_t i = rank + 1; i < x.rows && x(rank, j) == 0; ++i) {
      add_row_multiple(x, rank, 1, i);
    }
    if (x(rank, j) != 0) eliminate_below(x, rank++, j);
  }
  return rank;
}

std::optional<Interval> newton_decrement_enclosure(double g_dot_z, double r_dot_z, double r_norm_sq,
                                                   double lambda_min_lower) {
  if (lambda_min_lower <= 0) return std::nullopt;
  const Rational lower = Rational(g_dot_z) + Rational(r_dot_z);
  return Interval{lower, lower + Rational(r_norm_sq) / Rational(lambda_min_lower)};
}

// The Schur complement of h in [h g; g' 0] is -g' h^-1 g.
std::optional<Rational> newton_decrement(MatrixView<double> h, VectorView<double> g) {
  const std::size_t n = h.rows;
  Matrix<Rational> bordered(n + 1, n + 1);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) bordered(i, j) = bordered(j, i) = h(i, j);
    bordered(i, n) = bordered(n, i) = g[i];
  }
  for (std::size_t k = 0; k < n; ++k) {
    if (bordered(k, k) <= 0) return std::nullopt;
    eliminate_below(bordered, k, k);
  }
  return -bordered(n, n);
}

std::vector<Rational> newton_step(MatrixView<double> h, VectorView<double> g) {
  const std::size_t n = h.rows;
  Matrix<Rational> augmented(n, n + 1);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) augmented(i, j) = augmented(j, i) = h(i, j);
    augmented(i, n) = g[i];
  }
  for (std::size_t k = 0; k < n; ++k) eliminate_below(augmented, k, k);
  std::vector<Rational> step(n);
  for (std::size_t i = n; i-- > 0;) {
    step[i] = augmented(i, n);
    for (std::size_t j = i + 1; j < n; ++j) step[i] -= augmented(i, j) * step[j];
    step[i] /= augmented(i, i);
  }
  return step;
}

}  // namespace verikern::reference
