#include "lcd/input.hpp"

#include <algorithm>
#include <cmath>

#include "arith/double_bits.hpp"
#include "core/polling.hpp"
#include "lcd/compensated_sum.hpp"

namespace verikern::fast::lcd {
namespace {

constexpr std::size_t kMaxDimension = 10000;

const char* describe_non_finite(double value) { return std::isnan(value) ? "NaN" : "infinite"; }

[[noreturn, gnu::cold]] void reject_coordinate(double value, std::size_t row, std::size_t col,
                                               const char* name) {
  if (!std::isfinite(value)) {
    fail(Status::invalid_argument, "%s is %s at row %zu, column %zu", name,
         describe_non_finite(value), row, col);
  }
  fail(Status::unsupported, "%s is %g at row %zu, column %zu; the limit is %g", name, value, row,
       col, kMaxCoordinate);
}

/// Returns a validated copy of `input`, scaled by the power of two that puts the largest in [1, 2).
Buffer<double> load_weights(Call& call, VectorView<double> input, std::size_t point_count,
                            const char* name) {
  if (input.size != point_count) {
    fail(Status::invalid_argument, "%s has %zu entries for %zu points", name, input.size,
         point_count);
  }
  Buffer<double> weights(point_count);
  double max_weight = 0;
  for_each_polled_index(call, point_count, 1, [&](std::size_t i) {
    const double weight = weights[i] = input[i];
    if (!std::isfinite(weight)) {
      fail(Status::invalid_argument, "%s is %s at index %zu", name, describe_non_finite(weight), i);
    }
    if (weight < 0) fail(Status::invalid_argument, "%s is negative at index %zu", name, i);
    max_weight = std::max(max_weight, weight);
  });
  if (max_weight == 0) fail(Status::invalid_argument, "every entry of %s is zero", name);
  const int exponent = std::ilogb(max_weight);
  for_each_polled_index(call, point_count, 1, [&](std::size_t i) {
    weights[i] = arith::scale_by_power_of_two(weights[i], -exponent);
  });
  return weights;
}

}  // namespace

void require_valid_dimension(std::size_t dim) {
  if (dim == 0 || dim > kMaxDimension) {
    fail(dim == 0 ? Status::invalid_argument : Status::unsupported,
         "the dimension must be from 1 to %zu, not %zu", kMaxDimension, dim);
  }
}

void require_valid_shape(const WeightedPoints& input) {
  if (input.points.rows == 0) fail(Status::invalid_argument, "%s has no rows", input.points_name);
  require_valid_dimension(input.points.cols);
}

double read_coordinate(MatrixView<double> points, std::size_t row, std::size_t col,
                       const char* name) {
  const double value = points(row, col);
  if (!(std::fabs(value) <= kMaxCoordinate)) reject_coordinate(value, row, col, name);
  return value;
}

PointSet load_points(Call& call, PointSetShape shape, MatrixView<double> points, const char* name,
                     std::size_t first_row) {
  VERIKERN_ASSERT(points.cols == shape.dim && first_row + shape.free_count <= points.rows);
  PointSet set(call, shape);
  for_each_polled_index(call, set.free_count, set.dim, [&](std::size_t i) {
    for (std::size_t k = 0; k < set.dim; ++k) {
      set.at(i, k) = read_coordinate(points, first_row + i, k, name);
    }
  });
  return set;
}

PointSet load_weighted_points(Call& call, const WeightedPoints& input) {
  const MatrixView<double> points = input.points;
  if (!input.weights)
    return load_points(call, {points.cols, points.rows}, points, input.points_name);

  const Buffer<double> weights =
      load_weights(call, *input.weights, points.rows, input.weights_name);
  const auto positive_count = std::ranges::count_if(weights, [](double w) { return w > 0; });
  PointSet set(call, {points.cols, static_cast<std::size_t>(positive_count)});
  CompensatedSum total_weight;
  std::size_t index = 0;
  for_each_polled_index(call, points.rows, set.dim, [&](std::size_t row) {
    const bool is_included = weights[row] > 0;
    for (std::size_t k = 0; k < set.dim; ++k) {
      const double value = read_coordinate(points, row, k, input.points_name);
      if (is_included) set.at(index, k) = value;
    }
    if (is_included) set.weights[index++] = weights[row];
    total_weight.add(weights[row]);
  });
  set.total_weight = total_weight.get_value();
  return set;
}

}  // namespace verikern::fast::lcd
