// The cosine distance. It is half the squared Euclidean distance between unit vectors, so searches
// run on rounded unit vectors, and only exact distances need the rows themselves.
#pragma once

#include "cluster/hdbscan/common.hpp"

namespace verikern::fast::cluster::hdbscan {

/// A nonzero cosine distance is at least this.
constexpr double kMinCosineDistance = 0x1p-600;
/// The relative error of an estimate between unit vectors, by Lemma (cosine-estimate).
constexpr double kCosineEstimateError = 0x1p-20;

/// Rows as directions. A direction is the row times a power of two; then a coordinate that is
/// nonzero only if the row is zero; then the head and the tail of the reciprocal of its norm.
class Directions {
 public:
  Directions() = default;
  Directions(std::size_t row_count, std::size_t column_count);

  bool empty() const { return values_.empty(); }
  /// The number of coordinates of a direction.
  std::size_t get_dimension() const { return dimension_; }
  const double* get_row(std::size_t row) const { return &values_[row * (dimension_ + 2)]; }
  bool is_zero_row(std::size_t row) const { return get_row(row)[dimension_ - 1] != 0; }

  /// Reads each entry of `values` once. Rejects NaN, infinity and unsupported ranges.
  void store_row(Call& call, std::size_t row, VectorView<double> values) const;

  /// Writes get_dimension() coordinates, padded to whole vectors, which are the same for parallel
  /// rows. Returns the absolute
  /// error of an estimate from this vector, by Lemma (cosine-estimate).
  double write_unit_vector(Call& call, std::size_t row, double* coordinates) const;

 private:
  std::size_t dimension_ = 0;
  Buffer<double> values_;
};

/// The exact distance between two directions, rounded once.
double compute_cosine_distance(Call& call, const double* a, const double* b, std::size_t dimension);

}  // namespace verikern::fast::cluster::hdbscan
