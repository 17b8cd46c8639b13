#pragma once

#include <vector>

#include "reference/cluster/hdbscan/distances.hpp"

namespace verikern::reference {

/// The complete graph of mutual reachability. All integers are in the unit of `distances`.
class ReachabilityGraph {
 public:
  /// `x` has only finite points, and `options` have their sizes filled in.
  ReachabilityGraph(const Matrix<double>& x, const verikern_hdbscan_options& options);

  std::size_t count_rows() const { return core_distances_.size(); }
  const FixedPointMatrix& get_distances() const { return distances_; }
  const Integer& get_core_distance(std::size_t row) const { return core_distances_[row]; }
  const Integer& get_weight(std::size_t i, std::size_t j) const;
  Rational to_level(const Integer& weight) const { return weight * distances_.unit; }

 private:
  FixedPointMatrix distances_;
  std::vector<Integer> core_distances_;
  /// Empty unless alpha or max_distance changes a weight.
  Matrix<Integer> weights_;
};

/// A distance over alpha, rounded. For precomputed distances it is a finite double.
Rational divide_by_alpha(const Rational& distance, const verikern_hdbscan_options& options);

struct WeightedEdge {
  std::size_t low_row, high_row;
  Rational weight;
};

/// Kruskal's algorithm, with ties broken by distance and then by the `ranks` of the ends.
std::vector<WeightedEdge> find_canonical_forest(const ReachabilityGraph& graph,
                                                const std::vector<std::size_t>& ranks);

double compute_relative_validity(const std::vector<WeightedEdge>& forest,
                                 const std::vector<std::int64_t>& labels);

/// Labels the components of the edges lighter than `cut_distance`, which may be infinite.
std::vector<std::int64_t> label_components(const ReachabilityGraph& graph, double cut_distance,
                                           std::size_t min_size);

}  // namespace verikern::reference
