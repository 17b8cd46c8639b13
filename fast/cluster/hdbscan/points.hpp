#pragma once

#include "cluster/hdbscan/cosine.hpp"
#include "cluster/hdbscan/metric.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The binary exponent of the largest magnitude among the coordinates of a Points.
constexpr int kMaxCoordinateExponent = 470;
constexpr int kIndexedCoordinateExponent = 300;

/// A private copy of the input times 2^exponent, without its constant columns. If all columns are
/// constant, it has one column of zeros. Coordinates are below 2^471, and distinct points are at
/// least 2^-451 apart: see Lemma (safe-range).
struct Points {
  std::size_t count = 0, dimension = 0, stride = 0;
  /// Column-major, `stride` apart and padded with zeros; then one column of row numbers.
  Buffer<double> values;
  int exponent = 0;
  /// The squared diagonal of the bounding box, summed in doubles.
  double squared_diameter = 0;
  /// The least nonzero magnitude among the coordinates.
  double min_magnitude = 0;
  /// With the cosine metric, the coordinates are instead unit vectors. Each row then has its
  /// direction, and the absolute error of an estimate from it, both in the order of the input.
  Directions directions;
  Buffer<double> absolute_errors;

  double* get_column(std::size_t axis) const { return values.data() + axis * stride; }
  double* get_row_numbers() const { return get_column(dimension); }
};

/// Reads each entry of `x` once, and validates the copy. Nothing else reads `x`, so a concurrent
/// write cannot break an invariant. Rejects NaN, infinity and unsupported ranges.
Points normalize_points(Call& call, MatrixView<double> x, const Metric& metric = {});

/// As normalize_points, but leaves room for other points: it keeps every column, and scales to
/// 2^kIndexedCoordinateExponent. Distinct points may be arbitrarily close.
Points scale_points(Call& call, MatrixView<double> x, const Metric& metric);

}  // namespace verikern::fast::cluster::hdbscan
