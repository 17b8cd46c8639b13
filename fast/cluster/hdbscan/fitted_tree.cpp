#include "cluster/hdbscan/fitted_tree.hpp"

#include <algorithm>
#include <numbers>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/given_distances.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// exp(max(x, -600)) for x <= 0, within a relative 2^-42. Unlike std::exp, it has the same bits on
// every platform.
double compute_decay(double x) {
  x = std::max(x, -600.0);
  const double exponent = std::round(x * std::numbers::log2e);
  const double reduced = x - exponent * std::numbers::ln2;
  double series = 1;
  for (int k = 12; k > 0; --k) series = 1 + series * (reduced / k);
  return series * arith::make_power_of_two(static_cast<int>(exponent));
}

}  // namespace

FittedTree::FittedTree(Call& call, const Dendrogram& dendrogram, const Parameters& parameters)
    : min_samples_(parameters.min_samples),
      neighbour_count_(
          std::clamp<std::size_t>(2 * min_samples_ - 2, min_samples_, dendrogram.rows.size())),
      alpha_(parameters.alpha),
      uses_prim_ties_(parameters.uses_prim_ties),
      core_distances_(std::span<const double>(dendrogram.core_distances)),
      tree_(condense_dendrogram(call, dendrogram, parameters)),
      selection_(select_clusters(call, tree_, dendrogram.exponent, parameters)),
      end_lambdas_(tree_.clusters.size()),
      node_labels_(tree_.clusters.size(), VERIKERN_LABEL_NOISE) {
  for (std::size_t label = 0; label < get_cluster_count(); ++label) {
    node_labels_[selection_.clusters[label]] = static_cast<std::int64_t>(label);
  }
  for (Index node = CondensedTree::kRoot; node < end_lambdas_.size(); ++node)
    end_lambdas_[node] = compute_end_lambda(node);
  // The root labels rows only if it alone is selected.
  if (get_cluster_count() > 1) node_labels_[CondensedTree::kRoot] = VERIKERN_LABEL_NOISE;
  for (std::size_t node = CondensedTree::kRoot + 1; node < node_labels_.size(); ++node) {
    if (node_labels_[node] < 0) node_labels_[node] = node_labels_[tree_.clusters[node].parent];
  }
  for_each_polled_index(call, core_distances_.size(), [&](std::size_t row) {
    const CondensedTree::Cluster& cluster = tree_.clusters[tree_.last_clusters[row]];
    if (selection_.labels[row] >= 0 && cluster.children_begin == cluster.children_end &&
        tree_.exit_levels[row] == cluster.death_level) {
      exemplars_.push_back({static_cast<Index>(row), static_cast<Index>(selection_.labels[row])});
    }
  });
}

// An infinite lambda counts as twice the cluster's greatest finite one, its birth included, if that
// is positive.
double FittedTree::compute_end_lambda(Index cluster) const {
  if (get_death_lambda(cluster) < kInfinity) return get_death_lambda(cluster);
  double max_finite = get_birth_lambda(cluster);
  for (const CondensedTree::Departure& departure : tree_.get_departures(tree_.clusters[cluster])) {
    if (departure.lambda < kInfinity) max_finite = departure.lambda;
  }
  return max_finite == 0 ? kInfinity : 2 * max_finite;
}

Attachment FittedTree::attach_point(std::span<const Neighbour> neighbours, double* scratch) const {
  VERIKERN_ASSERT(neighbours.size() >= neighbour_count_);
  std::ranges::transform(neighbours, scratch, &Neighbour::distance);
  if (!std::is_sorted(scratch, scratch + neighbours.size())) {
    select_by_rank({scratch, neighbours.size()}, neighbour_count_ - 1);
    if (min_samples_ < neighbour_count_)
      select_by_rank({scratch, neighbour_count_ - 1}, min_samples_ - 1);
  }
  const double radius = scratch[neighbour_count_ - 1], core_distance = scratch[min_samples_ - 1];
  // The lightest edge, and of those the shortest. Rows that still tie give their common ancestor.
  Attachment attachment;
  std::pair best{kInfinity, kInfinity};
  for (const auto [row, distance] : neighbours) {
    const double length = alpha_ == 1 ? distance : divide_by_alpha(distance, alpha_);
    const std::pair key{std::max({core_distance, core_distances_[row], length}), distance};
    if (distance > radius || key > best || key.first == kInfinity) continue;
    Index cluster = tree_.last_clusters[row];
    double exit_lambda = to_lambda(tree_.exit_levels[row]);
    if (key == best) {
      // A parent has a lower index than its children.
      for (Index other = attachment.cluster; other != cluster;) {
        Index& deeper = other > cluster ? other : cluster;
        deeper = tree_.clusters[deeper].parent;
      }
      exit_lambda = std::min({exit_lambda, attachment.exit_lambda, get_death_lambda(cluster)});
    }
    best = key;
    attachment = {cluster, exit_lambda, to_lambda(key.first)};
  }
  return attachment;
}

std::pair<std::int64_t, double> FittedTree::label_point(const Attachment& attachment) const {
  auto [cluster, exit_lambda, lambda] = attachment;
  while (exit_lambda > lambda && cluster != CondensedTree::kRoot &&
         get_birth_lambda(cluster) >= lambda) {
    cluster = tree_.clusters[cluster].parent;
  }
  const std::int64_t label = node_labels_[cluster];
  if (label < 0 || (node_labels_[CondensedTree::kRoot] >= 0 &&
                    std::min(lambda, exit_lambda) < to_lambda(selection_.root_level))) {
    return {VERIKERN_LABEL_NOISE, 0};
  }
  const Index selected = selection_.clusters[label];
  const double full_membership =
      uses_prim_ties_ ? get_death_lambda(selected) : end_lambdas_[selected];
  return {label, lambda >= full_membership ? 1 : lambda / full_membership};
}

// For each node, the greatest lambda up to `lambda` at which it is in one cluster with a point that
// leaves `cluster`.
void FittedTree::write_merge_lambdas(Index cluster, double lambda, double* merge_lambdas) const {
  std::fill_n(merge_lambdas, get_node_count(), -1.0);
  for (Index node = cluster; merge_lambdas[CondensedTree::kRoot] < 0;
       node = tree_.clusters[node].parent) {
    merge_lambdas[node] = lambda;
    if (node == CondensedTree::kRoot) break;
    const CondensedTree::Cluster& parent = tree_.clusters[tree_.clusters[node].parent];
    std::fill(merge_lambdas + parent.children_begin, merge_lambdas + parent.children_end,
              std::min(lambda, get_birth_lambda(node)));
    merge_lambdas[node] = lambda;
  }
  for (std::size_t node = CondensedTree::kRoot + 1; node < get_node_count(); ++node) {
    if (merge_lambdas[node] < 0) merge_lambdas[node] = merge_lambdas[tree_.clusters[node].parent];
  }
}

void FittedTree::write_memberships(const Attachment& attachment, double* memberships,
                                   double* scratch) const {
  const std::size_t count = get_cluster_count();
  if (count == 0) return;
  const double end_lambda = end_lambdas_[attachment.cluster];
  const double lambda = std::min({attachment.lambda, attachment.exit_lambda, end_lambda});
  write_merge_lambdas(attachment.cluster, lambda, scratch);
  const auto get_merge_lambda = [&](std::size_t label) {
    return scratch[selection_.clusters[label]];
  };
  // The greatest merge lambda, and the latest end of a cluster that has it.
  std::pair nearest{0.0, 0.0};
  for (std::size_t label = 0; label < count; ++label) {
    nearest =
        std::max(nearest, {get_merge_lambda(label), end_lambdas_[selection_.clusters[label]]});
  }
  const auto get_score = [&](double merge_lambda) {
    if (merge_lambda == end_lambda) return kInfinity;
    return end_lambda == kInfinity ? 1 : end_lambda / (end_lambda - merge_lambda);
  };
  const double min_distance = *std::min_element(memberships, memberships + count);
  arith::ExactAccumulator total;
  for (std::size_t label = 0; label < count; ++label) {
    const double distance = memberships[label], merge_lambda = get_merge_lambda(label);
    const double proximity =
        distance == min_distance ? 1 : std::sqrt(min_distance) / std::sqrt(distance);
    const double affinity =
        merge_lambda == nearest.first
            ? 1
            : compute_decay(2 * (get_score(merge_lambda) - get_score(nearest.first)));
    total.add(memberships[label] = proximity * affinity);
  }
  const double weight_total = total.round();
  const double divisor = std::max(lambda, nearest.second);
  const double clustered_fraction = nearest.first == 0         ? 0
                                    : nearest.first == divisor ? 1
                                                               : nearest.first / divisor;
  for (std::size_t label = 0; label < count; ++label) {
    memberships[label] = memberships[label] / weight_total * clustered_fraction;
  }
}

}  // namespace verikern::fast::cluster::hdbscan
