#include "reference/cluster/stability/null_data.hpp"

#include <algorithm>
#include <numeric>

#include "reference/core/linear_algebra.hpp"

namespace verikern::reference {
namespace {

using NullModelReal = boost::multiprecision::number<boost::multiprecision::gmp_float<60>,
                                                    boost::multiprecision::et_off>;

Matrix<double> to_doubles(const Matrix<NullModelReal>& m) {
  Matrix<double> result(m.rows, m.cols);
  std::transform(m.values.begin(), m.values.end(), result.values.begin(),
                 [](const NullModelReal& value) { return to_double(Rational(value)); });
  return result;
}

struct Axes {
  std::vector<NullModelReal> variances;
  Matrix<NullModelReal> columns;
};

void rotate_columns(Matrix<NullModelReal>& m, std::size_t p, std::size_t q, const NullModelReal& c,
                    const NullModelReal& s) {
  for (std::size_t i = 0; i < m.rows; ++i) {
    const NullModelReal previous = m(i, p);
    m(i, p) = c * previous - s * m(i, q);
    m(i, q) = s * previous + c * m(i, q);
  }
}

// Jacobi's method: rotate pairs of axes until their covariances are negligible.
Axes compute_principal_axes(const Matrix<NullModelReal>& centred_x) {
  const std::size_t d = centred_x.cols;
  Matrix<NullModelReal> scatter = product(centred_x.transposed(), centred_x), axes(d, d);
  NullModelReal negligible;
  for (std::size_t j = 0; j < d; ++j) {
    axes(j, j) = 1;
    negligible += scatter(j, j) * 1e-50;
  }
  for (bool has_rotated = true; std::exchange(has_rotated, false);) {
    for (std::size_t p = 0; p < d; ++p) {
      for (std::size_t q = p + 1; q < d; ++q) {
        if (abs(scatter(p, q)) <= negligible) continue;
        const NullModelReal cot = (scatter(q, q) - scatter(p, p)) / (2 * scatter(p, q));
        const NullModelReal t = (cot < 0 ? -1 : 1) / (abs(cot) + sqrt(cot * cot + 1)),
                            c = 1 / sqrt(t * t + 1);
        rotate_columns(scatter, p, q, c, t * c);
        scatter = scatter.transposed();
        rotate_columns(scatter, p, q, c, t * c);
        rotate_columns(axes, p, q, c, t * c);
        has_rotated = true;
      }
    }
  }
  std::vector<std::size_t> order(d);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return scatter(a, a) > scatter(b, b); });
  Axes sorted{{}, {d, d}};
  for (std::size_t k = 0; k < d; ++k) {
    sorted.variances.push_back(abs(scatter(order[k], order[k])) / (centred_x.rows - 1));
    for (std::size_t j = 0; j < d; ++j) sorted.columns(j, k) = axes(j, order[k]);
  }
  return sorted;
}

// diag(sqrt(variances + added_variance)).
Matrix<NullModelReal> make_deviation_matrix(const std::vector<NullModelReal>& variances,
                                            const NullModelReal& added_variance) {
  Matrix<NullModelReal> roots(variances.size(), variances.size());
  for (std::size_t k = 0; k < roots.rows; ++k) roots(k, k) = sqrt(variances[k] + added_variance);
  return roots;
}

Matrix<NullModelReal> draw_normals(Generator& generator, std::size_t rows, std::size_t cols) {
  Matrix<NullModelReal> z(rows, cols);
  for (NullModelReal& value : z.values) value = generator.normal();
  return z;
}

}  // namespace

Matrix<double> drop_constant_columns(const Matrix<double>& x) {
  Matrix<double> kept_columns(0, x.rows);
  for (std::size_t j = 0; j < x.cols; ++j) {
    const Matrix<double> column(MatrixView(&x(0, j), 1, x.rows, 0, x.cols));
    if (column == Matrix<double>(1, x.rows, x(0, j))) continue;
    kept_columns.values.insert(kept_columns.values.end(), column.values.begin(),
                               column.values.end());
    ++kept_columns.rows;
  }
  return kept_columns.rows == 0 ? Matrix<double>(x.rows, 1, 0) : kept_columns.transposed();
}

PrincipalComponents compute_principal_components(const Matrix<double>& x) {
  const Matrix<NullModelReal> points = centred(Matrix<NullModelReal>(x.view()));
  const Axes axes = compute_principal_axes(points);
  return {to_doubles(Matrix<NullModelReal>(MatrixView(axes.variances.data(), 1, x.cols))).values,
          to_doubles(product(points, axes.columns))};
}

Matrix<double> draw_null_data(const Matrix<double>& x, const std::vector<std::int64_t>& units,
                              double ridge, Generator generator) {
  const Matrix<NullModelReal> points(x.view());
  const std::size_t unit_count = *std::max_element(units.begin(), units.end()) + 1;
  Matrix<NullModelReal> membership(x.rows, unit_count), averaging(unit_count, x.rows);
  for (std::size_t i = 0; i < x.rows; ++i) {
    membership(i, units[i]) = 1;
    averaging(units[i], i) = NullModelReal(1) / std::count(units.begin(), units.end(), units[i]);
  }
  if (unit_count == x.rows) {
    std::vector<NullModelReal> variances = compute_principal_axes(centred(points)).variances;
    variances.resize(std::min(x.rows, x.cols));
    const NullModelReal mean =
        std::accumulate(variances.begin(), variances.end(), NullModelReal()) / variances.size();
    return to_doubles(
        product(product(membership, draw_normals(generator, unit_count, variances.size())),
                make_deviation_matrix(variances, ridge * mean)));
  }
  const Matrix<NullModelReal> means = product(averaging, points);
  const Axes axes = compute_principal_axes(centred(means));
  const Matrix<NullModelReal> root = product(
      product(axes.columns, make_deviation_matrix(axes.variances, 0)), axes.columns.transposed());
  const Matrix<NullModelReal> centres = product(draw_normals(generator, unit_count, x.cols), root);
  Matrix<NullModelReal> data = points;
  for (std::size_t i = 0; i < x.rows; ++i) {
    for (std::size_t j = 0; j < x.cols; ++j)
      data(i, j) += centres(units[i], j) - means(units[i], j);
  }
  return to_doubles(data);
}

}  // namespace verikern::reference
