// The eigenvectors of the smaller Gram matrix: I. Jolliffe, Principal Component Analysis, 2nd
// edition, Springer, 2002.
#include "cluster/stability/principal_components.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "linalg/reproducible/blas1.hpp"
#include "linalg/reproducible/symmetric_eigen.hpp"

namespace verikern::fast::cluster::stability {
namespace {

using linalg::reproducible::axpy;
using linalg::reproducible::dot;

// Returns X^T X if `order` is data.cols, and otherwise X X^T. Their nonzero eigenvalues are equal.
Buffer<double> compute_gram_matrix(Call& call, const ScaledData& data, std::size_t order) {
  auto gram = allocate_zeros<double>(call, order * order);
  for_each_polled_index(call, data.rows, order * data.cols, [&](std::size_t i) {
    const double* row = data.get_row(i);
    if (order == data.cols) {
      for (std::size_t j = 0; j < order; ++j) axpy(row[j], row, &gram[j * order], j + 1);
    } else {
      for (std::size_t j = 0; j <= i; ++j)
        gram[i * order + j] = dot(row, data.get_row(j), data.cols);
    }
  });
  for_each_polled_index(call, order, order, [&](std::size_t i) {
    for (std::size_t j = 0; j < i; ++j) gram[j * order + i] = gram[i * order + j];
  });
  return gram;
}

// Scales `direction` to unit length, with its largest entry positive.
void normalize_direction(std::span<double> direction) {
  const double largest_entry =
      *std::ranges::max_element(direction, {}, [](double entry) { return std::fabs(entry); });
  const double length = std::sqrt(dot(direction.data(), direction.data(), direction.size()));
  for (double& entry : direction) entry /= std::copysign(length, largest_entry);
}

}  // namespace

PrincipalAxes compute_principal_axes(Call& call, const ScaledData& centred) {
  const std::size_t rows = centred.rows, cols = centred.cols, order = std::min(rows, cols);
  ScaledData data(call, rows, cols);
  for_each_polled_index(call, rows * cols, [&](auto i) { data.values[i] = centred.values[i]; });
  normalize_scale(call, data);
  const auto [eigenvalues, eigenvectors] = linalg::reproducible::compute_eigensystem(
      call, compute_gram_matrix(call, data, order), order);

  PrincipalAxes axes{Buffer<double>(order, 0), ScaledData(call, order, cols)};
  const double rounding_threshold = eigenvalues[0] * static_cast<double>(rows + cols) * 0x1p-49;
  for (std::size_t k = 0; k < order && eigenvalues[k] > rounding_threshold; ++k) {
    call.poll();
    axes.variances[k] =
        std::ldexp(eigenvalues[k] / static_cast<double>(rows - 1), 2 * data.exponent);
    const double* eigenvector = &eigenvectors[k * order];
    double* direction = axes.directions.get_row(k);
    if (order == cols) {
      std::copy_n(eigenvector, cols, direction);
    } else {
      for (std::size_t i = 0; i < rows; ++i) axpy(eigenvector[i], data.get_row(i), direction, cols);
      // That product magnifies the eigenvector's error along the axes of greater variance.
      linalg::reproducible::orthogonalize(axes.directions.get_row(0), k, cols, direction);
    }
    normalize_direction({direction, cols});
  }
  return axes;
}

ScaledData project_data(Call& call, const ScaledData& data, const PrincipalAxes& axes,
                        std::size_t axis_count) {
  ScaledData scores(call, data.rows, axis_count, data.exponent);
  for_each_polled_index(call, data.rows, axis_count * data.cols, [&](std::size_t row) {
    for (std::size_t k = 0; k < std::min(axis_count, axes.directions.rows); ++k) {
      scores.get_row(row)[k] = dot(data.get_row(row), axes.directions.get_row(k), data.cols);
    }
  });
  return scores;
}

}  // namespace verikern::fast::cluster::stability
