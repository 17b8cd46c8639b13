#include "cluster/stability/scaled_data.hpp"

#include <algorithm>
#include <cmath>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/points.hpp"
#include "linalg/reproducible/blas1.hpp"

namespace verikern::fast::cluster::stability {

using linalg::reproducible::axpy;

void set_exponent(Call& call, ScaledData& data, int exponent) {
  const int shift = std::exchange(data.exponent, exponent) - exponent;
  for_each_polled_index(call, data.values.size(), [=, values = data.values.data()](std::size_t i) {
    values[i] = arith::scale_by_power_of_two(values[i], shift);
  });
}

void normalize_scale(Call& call, ScaledData& data) {
  double max_magnitude = 0;
  for_each_polled_index(call, data.values.size(), [&](std::size_t i) {
    max_magnitude = std::max(max_magnitude, std::fabs(data.values[i]));
  });
  if (max_magnitude != 0) set_exponent(call, data, data.exponent + std::ilogb(max_magnitude));
}

void subtract_column_means(Call& call, ScaledData& data) {
  const Buffer<double> means(data.cols, 0);
  for_each_polled_index(call, data.rows, data.cols, [&](std::size_t row) {
    axpy(1, data.get_row(row), means.data(), data.cols);
  });
  for (double& mean : means) mean /= static_cast<double>(data.rows);
  for_each_polled_index(call, data.rows, data.cols, [&](std::size_t row) {
    axpy(-1, means.data(), data.get_row(row), data.cols);
  });
}

ScaledData center_data(Call& call, MatrixView<double> x) {
  const hdbscan::Points points = hdbscan::normalize_points(call, x);
  ScaledData data(call, points.count, points.dimension, -points.exponent);
  // Subtracting the first row keeps a large offset from cancelling digits of the mean.
  for_each_polled_index(call, data.rows, data.cols, [&](std::size_t row) {
    for (std::size_t col = 0; col < data.cols; ++col) {
      data.get_row(row)[col] = points.get_column(col)[row] - points.get_column(col)[0];
    }
  });
  subtract_column_means(call, data);
  normalize_scale(call, data);
  return data;
}

}  // namespace verikern::fast::cluster::stability
