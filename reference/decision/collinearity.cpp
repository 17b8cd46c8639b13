#include "reference/decision/collinearity.hpp"

#include <algorithm>

#include "reference/core/linear_algebra.hpp"

namespace verikern::reference {

RankRange decide_scaled_rank(MatrixView<double> x, bool is_gram, const std::vector<double>& scales,
                             double tol, double gap) {
  Matrix<Rational> z = is_gram ? mirror_lower_triangle(x) : Matrix<Rational>(x);
  const auto get_scale = [&](std::size_t j) { return Rational(scales[j] != 0 ? scales[j] : 1); };
  for (std::size_t i = 0; i < z.rows; ++i) {
    for (std::size_t j = 0; j < z.cols; ++j) z(i, j) /= get_scale(j) * (is_gram ? get_scale(i) : 1);
  }
  if (tol == 0) return {exact_rank(z), exact_rank(z)};
  // The singular values of a symmetric z are the magnitudes of its eigenvalues.
  const auto compare_with = [gram = product(z.transposed(), z)](const Rational& edge) {
    Matrix<Rational> shifted = gram;
    for (std::size_t j = 0; j < gram.rows; ++j) shifted(j, j) -= edge * edge;
    return inertia(shifted);
  };
  const Inertia high = compare_with(Rational(tol) * (1 + Rational(gap)));
  const std::size_t kept_count = high.positive + high.zero;
  return {kept_count,
          std::max(kept_count, compare_with(Rational(tol) / (1 + Rational(gap))).positive)};
}

std::vector<std::int64_t> find_negligible_columns(MatrixView<double> x, bool is_gram, double tol) {
  std::vector<Rational> sizes(x.cols);
  Rational max_size = 0;
  for (std::size_t j = 0; j < x.cols; ++j) {
    if (is_gram) sizes[j] = x(j, j);
    for (std::size_t i = 0; i < x.rows && !is_gram; ++i) {
      sizes[j] += Rational(x(i, j)) * Rational(x(i, j));
    }
    max_size = std::max(max_size, sizes[j]);
  }
  const Rational threshold = max_size * Rational(tol) * Rational(is_gram ? 1 : tol);
  std::vector<std::int64_t> indices;
  for (std::size_t j = 0; j < x.cols; ++j) {
    if (sizes[j] > 0 && sizes[j] < threshold) indices.push_back(static_cast<std::int64_t>(j));
  }
  return indices;
}

// In the reduced row echelon form, a column without a pivot holds its coefficients.
ExactDependencies find_exact_dependencies(Matrix<Rational> x) {
  const auto add_row_multiple = [&](std::size_t target, const Rational& factor, std::size_t row) {
    for (std::size_t j = 0; j < x.cols; ++j) x(target, j) += factor * x(row, j);
  };
  ExactDependencies result;
  std::vector<std::int64_t> pivot_columns;
  for (std::size_t j = 0; j < x.cols; ++j) {
    const std::size_t rank = pivot_columns.size();
    for (std::size_t i = rank + 1; i < x.rows && x(rank, j) == 0; ++i) add_row_multiple(rank, 1, i);
    if (rank < x.rows && x(rank, j) != 0) {
      for (std::size_t i = 0; i < x.rows; ++i) {
        if (i != rank && x(i, j) != 0) add_row_multiple(i, -x(i, j) / x(rank, j), rank);
      }
      pivot_columns.push_back(static_cast<std::int64_t>(j));
      continue;
    }
    result.droppable.push_back(static_cast<std::int64_t>(j));
    std::vector<std::int64_t>& kept = result.dependencies.emplace_back();
    for (std::size_t i = 0; i < rank; ++i) {
      if (x(i, j) != 0) kept.push_back(pivot_columns[i]);
    }
  }
  return result;
}

}  // namespace verikern::reference
