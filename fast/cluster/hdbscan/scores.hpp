#pragma once

#include "cluster/hdbscan/selection.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The fields of verikern_clustering with these names.
struct Scores {
  Buffer<double> probabilities, outlier_scores, cluster_persistence;
};

Scores compute_scores(Call& call, const CondensedTree& tree, const Selection& selection,
                      const Parameters& parameters);

}  // namespace verikern::fast::cluster::hdbscan
