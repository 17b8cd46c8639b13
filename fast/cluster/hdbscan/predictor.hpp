#pragma once

#include "cluster/hdbscan/fitted_tree.hpp"
#include "cluster/hdbscan/hierarchy.hpp"
#include "cluster/hdbscan/kd_tree.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The fields of verikern_prediction.
struct Prediction {
  Buffer<std::int64_t> labels;
  Buffer<double> probabilities, memberships;
};

/// The tree of a fit, and for points a k-d tree that finds the neighbours of new ones.
class Predictor {
 public:
  Predictor(Call& call, MatrixView<double> x, Hierarchy hierarchy, const Parameters& parameters);

  std::size_t get_cluster_count() const { return fitted_tree_.get_cluster_count(); }
  Prediction predict(Call& call, MatrixView<double> x, bool with_memberships) const;

 private:
  class Writer;
  class PointBatch;

  void predict_from_distances(Call& call, MatrixView<double> x, Prediction& prediction) const;

  FittedTree fitted_tree_;
  RowPartition partition_;
  bool is_precomputed_;
  std::size_t column_count_;
  /// The exponents of the levels, and of the coordinates in the k-d tree.
  int level_exponent_, point_exponent_ = 0;
  KdTree kd_tree_;
  Buffer<Index> positions_;
};

}  // namespace verikern::fast::cluster::hdbscan
