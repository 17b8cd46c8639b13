#pragma once

#include <vector>

#include "reference/core/matrix.hpp"
#include "verikern/c/hdbscan.h"

namespace verikern::reference {

struct Clustering {
  std::vector<std::int64_t> labels;
  std::vector<double> probabilities, outlier_scores, cluster_persistence;
  std::vector<verikern_condensed_edge> condensed_tree;
  /// With with_spanning_tree. There are three numbers for each edge.
  std::vector<double> spanning_tree;
  double relative_validity = 0;
  /// As FixedPointMatrix::is_ambiguous.
  bool is_ambiguous = false;
};

struct Prediction {
  std::vector<std::int64_t> labels;
  /// `memberships` is row-major, and only approximate, since it uses std::exp.
  std::vector<double> probabilities, memberships;
  bool is_ambiguous = false;
};

// The input and the options must be valid.

Clustering hdbscan(const Matrix<double>& x, verikern_hdbscan_options options);

std::vector<std::int64_t> hdbscan_cut(const Matrix<double>& x, verikern_hdbscan_options options,
                                      double cut_distance, std::size_t min_cluster_size);

Prediction hdbscan_predict(const Matrix<double>& x, verikern_hdbscan_options options,
                           const Matrix<double>& queries);

/// The rank of each row in lexicographic order, or for precomputed distances its number.
std::vector<std::size_t> rank_rows(const Matrix<double>& x,
                                   const verikern_hdbscan_options& options);

}  // namespace verikern::reference
