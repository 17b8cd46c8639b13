// J. Friedman, J. Bentley and R. Finkel, An algorithm for finding best matches in logarithmic
// expected time, ACM TOMS 3(3), 1977.
#pragma once

#include <vector>

#include "cluster/hdbscan/estimates.hpp"

namespace verikern::fast::cluster::hdbscan {

/// A k-d tree. A point is identified by its position in tree order. Searches prune only by the
/// measured bounding boxes, so the choice of splits cannot change an answer.
struct KdTree {
  /// Searches read points in blocks of this many, so `coordinates` ends with as many of padding.
  static constexpr std::size_t kBlockSize = 4;

  struct Node {
    Index begin, end;
    /// The children are the nodes `left_child` and left_child + 1, which come after this one.
    Index left_child = 0;
    Index axis = 0;
    double threshold = 0;

    bool is_leaf() const { return left_child == 0; }
  };
  /// The positions in [begin, end) are one point, more than min_samples times. Only the first
  /// min_samples, which end at `surplus_begin`, are in a leaf. See Lemma (duplicate-points).
  struct DuplicateRange {
    Index begin, surplus_begin, end;
  };

  std::size_t count = 0, dimension = 0;
  EstimateModel model;
  /// Row-major.
  Buffer<double> coordinates;
  /// The root is node 0.
  std::vector<Node> nodes;
  /// For each node and axis, the minimum and then the maximum coordinate.
  std::vector<double> boxes;
  std::vector<DuplicateRange> duplicate_ranges;
  Metric metric;
  /// The row of the input at each position. Identical points are in the order of their rows.
  Buffer<Index> rows;
  /// For the cosine metric: the directions by row, and the absolute errors by position.
  Directions directions;
  Buffer<double> absolute_errors;

  /// The model of the estimates from `position`.
  EstimateModel get_model(std::size_t position) const {
    EstimateModel query_model = model;
    if (!absolute_errors.empty()) query_model.absolute_error = absolute_errors[position];
    return query_model;
  }
  /// What exact distances are computed from.
  const double* get_exact_point(std::size_t position) const {
    return directions.empty() ? get_point(position) : directions.get_row(rows[position]);
  }
  const double* get_point(std::size_t position) const {
    return coordinates.data() + position * dimension;
  }
  const double* get_box(std::size_t node) const { return boxes.data() + node * 2 * dimension; }
};

/// Permutes `points` into tree order, and takes their directions. The nodes count against the
/// budget, on top of `used_bytes`.
KdTree build_kd_tree(Call& call, Points& points, const Metric& metric, const EstimateModel& model,
                     std::size_t min_samples, double used_bytes);

}  // namespace verikern::fast::cluster::hdbscan
