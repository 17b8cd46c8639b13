// The index of D. Moulavi, P. Jaskowiak, R. Campello, A. Zimek and J. Sander, Density-based
// clustering validation, SDM 2014, approximated from one spanning tree as in the hdbscan package.
#include "cluster/hdbscan/validity.hpp"

#include <algorithm>

#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {

double compute_relative_validity(Call& call, std::span<const Edge> forest,
                                 const Selection& selection) {
  const std::size_t cluster_count = selection.clusters.size();
  // The heaviest edge within each cluster, and the lightest one from it to another cluster.
  const Buffer<double> sparseness(cluster_count, 0), separation(cluster_count, kInfinity);
  double max_weight = 0, noise_separation = kInfinity;
  for_each_polled_index(call, forest.size(), [&](std::size_t i) {
    const double weight = forest[i].weight;
    const auto [low, high] =
        std::minmax(selection.labels[forest[i].from], selection.labels[forest[i].to]);
    max_weight = std::max(max_weight, weight);
    if (low < 0) {
      if (high >= 0) noise_separation = std::min(noise_separation, weight);
    } else if (low == high) {
      sparseness[low] = std::max(sparseness[low], weight);
    } else {
      for (const std::int64_t label : {low, high})
        separation[label] = std::min(separation[label], weight);
    }
  });
  // For a cluster with no edge to another one.
  const double default_separation =
      2 * (cluster_count > 1 ? max_weight : std::min(noise_separation, max_weight));
  const Buffer<double> sizes(cluster_count, 0);
  for_each_polled_index(call, selection.labels.size(), [&](std::size_t row) {
    if (selection.labels[row] >= 0) ++sizes[selection.labels[row]];
  });
  arith::ExactAccumulator total;
  for_each_polled_index(call, cluster_count, [&](std::size_t label) {
    const double gap = separation[label] < kInfinity ? separation[label] : default_separation;
    const double divisor = std::max(gap, sparseness[label]);
    if (divisor > 0) total.add_product(sizes[label], (gap - sparseness[label]) / divisor);
  });
  return total.round() / static_cast<double>(selection.labels.size());
}

}  // namespace verikern::fast::cluster::hdbscan
