// The outlier score is GLOSH: R. Campello, D. Moulavi, A. Zimek and J. Sander, Hierarchical density
// estimates for data clustering, visualization, and outlier detection, ACM TKDD 10(1), 2015.
// docs/theory/cluster.md defines the peak lambda, and proves Lemma (finite-scores).
#include "cluster/hdbscan/scores.hpp"

#include <algorithm>

#include "cluster/hdbscan/parallel.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// Returns 0 if every row leaves `cluster` at an infinite lambda.
double find_max_finite_lambda(const CondensedTree& tree, const CondensedTree::Cluster& cluster) {
  const auto departures = tree.get_departures(cluster);
  const auto finite_end = std::ranges::partition_point(
      departures, [](const auto& departure) { return departure.lambda < kInfinity; });
  return finite_end == departures.begin() ? 0 : finite_end[-1].lambda;
}

// The peak of a cluster is the greatest lambda at which a row leaves it or one of its descendants.
// If that is infinite, the peak is twice the greatest finite one. It is 1 where it would be 0.
Buffer<double> compute_peak_lambdas(Call& call, const CondensedTree& tree) {
  const std::size_t cluster_count = tree.clusters.size();
  const Buffer<double> max_finite_lambdas(cluster_count, 0);
  const Buffer<bool> has_infinite_lambda(cluster_count, false);
  Buffer<double> peaks(cluster_count);
  for_each_polled_index(call, cluster_count, [&](std::size_t index_from_end) {
    const std::size_t index = cluster_count - 1 - index_from_end;
    const CondensedTree::Cluster& cluster = tree.clusters[index];
    const double max_finite =
        std::max(max_finite_lambdas[index], find_max_finite_lambda(tree, cluster));
    max_finite_lambdas[cluster.parent] = std::max(max_finite_lambdas[cluster.parent], max_finite);
    if (has_infinite_lambda[index] || cluster.death_level == 0) {
      has_infinite_lambda[cluster.parent] = true;
      peaks[index] = max_finite == 0 ? 1 : 2 * max_finite;
    } else {
      peaks[index] = max_finite == 0 ? 1 : max_finite;
    }
  });
  return peaks;
}

// For each label, the lambda from which a row has probability 1. scikit-learn leaves it infinite.
Buffer<double> compute_full_membership_lambdas(const CondensedTree& tree,
                                               const Selection& selection,
                                               const Buffer<double>& peaks,
                                               const Parameters& parameters) {
  Buffer<double> lambdas(selection.clusters.size());
  for (std::size_t label = 0; label < lambdas.size(); ++label) {
    const Index index = selection.clusters[label];
    const double death_lambda = to_lambda(tree.clusters[index].death_level);
    lambdas[label] =
        parameters.uses_prim_ties ? death_lambda : std::min(death_lambda, peaks[index]);
  }
  return lambdas;
}

}  // namespace

Scores compute_scores(Call& call, const CondensedTree& tree, const Selection& selection,
                      const Parameters& parameters) {
  const Buffer<double> peaks = compute_peak_lambdas(call, tree);
  const Buffer<double> full_membership_lambdas =
      compute_full_membership_lambdas(tree, selection, peaks, parameters);
  const std::size_t row_count = tree.last_clusters.size();
  Scores scores{Buffer<double>(row_count), Buffer<double>(row_count),
                Buffer<double>(selection.clusters.size())};
  for_each_chunk(call, row_count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const double lambda = to_lambda(tree.exit_levels[row]);
      const double peak = peaks[tree.last_clusters[row]];
      scores.outlier_scores[row] = (peak - std::min(lambda, peak)) / peak;
      scores.probabilities[row] = 0;
      if (const std::int64_t label = selection.labels[row]; label >= 0) {
        const double full_membership = full_membership_lambdas[label];
        scores.probabilities[row] = lambda >= full_membership ? 1 : lambda / full_membership;
      }
    }
  });

  const double root_peak = peaks[CondensedTree::kRoot];
  for_each_chunk(call, selection.clusters.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t label = begin; label < end; ++label) {
      const Index index = selection.clusters[label];
      arith::ExactAccumulator stability;
      add_stability(call, stability, tree, index, 1, root_peak);
      scores.cluster_persistence[label] =
          stability.round() / (tree.clusters[index].size * root_peak);
    }
  });
  return scores;
}

}  // namespace verikern::fast::cluster::hdbscan
