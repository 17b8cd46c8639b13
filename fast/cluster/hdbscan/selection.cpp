// Excess of mass: R. Campello, D. Moulavi and J. Sander, Density-based clustering based on
// hierarchical density estimates, PAKDD 2013. Epsilon: C. Malzer and M. Baum, A hybrid approach to
// hierarchical density-based cluster selection, IEEE MFI 2020.
#include "cluster/hdbscan/selection.hpp"

#include <algorithm>

#include "cluster/hdbscan/parallel.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

using Cluster = CondensedTree::Cluster;
using ClusterFlags = Buffer<bool>;
constexpr Index kRoot = CondensedTree::kRoot;

double estimate_stability(const CondensedTree& tree, const Cluster& cluster) {
  if (cluster.birth_level == 0) return 0;  // infinity minus infinity is defined as 0
  const double birth_lambda = to_lambda(cluster.birth_level);
  double sum = 0;
  for (const auto [lambda, row_count] : tree.get_departures(cluster)) {
    sum += (lambda - birth_lambda) * row_count;
  }
  return sum;
}

// Whether the topmost preferred descendants of `ancestor` have a greater exact total stability
// than it has.
bool are_descendants_more_stable(Call& call, const CondensedTree& tree,
                                 const ClusterFlags& is_preferred, Index ancestor) {
  call.record_tier("cluster.exact_stability");
  call.consume_work(tree.clusters[ancestor].size, kJobName);
  arith::ExactAccumulator difference;
  add_stability(call, difference, tree, ancestor, -1);
  for (std::vector<Index> pending{ancestor}; !pending.empty();) {
    const Cluster& cluster = tree.clusters[pending.back()];
    pending.pop_back();
    for (Index child = cluster.children_begin; child < cluster.children_end; ++child) {
      if (is_preferred[child]) {
        add_stability(call, difference, tree, child, 1);
      } else {
        pending.push_back(child);
      }
    }
  }
  return difference.sign() > 0;
}

// The size that max_cluster_size limits. The root labels only the rows that remain at its death,
// and scikit-learn counts only those in its children.
std::size_t get_limited_size(const CondensedTree& tree, Index index, const Parameters& parameters) {
  const Cluster& cluster = tree.clusters[index];
  if (index != kRoot) return cluster.size;
  if (!parameters.uses_prim_ties) return cluster.final_size;
  std::size_t size = 0;
  for (Index child = cluster.children_begin; child < cluster.children_end; ++child) {
    size += tree.clusters[child].size;
  }
  return size;
}

ClusterFlags select_by_excess_of_mass(Call& call, const CondensedTree& tree,
                                      const Parameters& parameters) {
  const std::size_t cluster_count = tree.clusters.size();
  // Lemma (stability-filter): estimates that differ by this factor are ordered as the exact values.
  const double margin = 1 + static_cast<double>(tree.last_clusters.size()) * 0x1p-50;
  // Bottom up: whether a cluster is at least as stable as the best selection among its descendants.
  ClusterFlags is_preferred(cluster_count, false);
  const Buffer<double> descendant_stabilities(cluster_count, 0);
  const std::size_t eligible_count = cluster_count - (parameters.allow_single_cluster ? 0 : 1);
  for_each_polled_index(call, eligible_count, [&](std::size_t index_from_end) {
    const auto index = static_cast<Index>(cluster_count - 1 - index_from_end);
    const double own = estimate_stability(tree, tree.clusters[index]);
    const double descendants = descendant_stabilities[index];
    const auto is_at_least_as_stable = [&] {
      if (own >= descendants * margin) return true;
      if (descendants >= own * margin) return false;
      return !are_descendants_more_stable(call, tree, is_preferred, index);
    };
    is_preferred[index] =
        get_limited_size(tree, index, parameters) <= parameters.max_cluster_size &&
        is_at_least_as_stable();
    descendant_stabilities[tree.clusters[index].parent] += is_preferred[index] ? own : descendants;
  });

  // Top down: only the topmost preferred clusters are selected.
  const ClusterFlags has_selected_ancestor(cluster_count, false);
  for (Index index = kRoot + 1; index < cluster_count; ++index) {
    const Index parent = tree.clusters[index].parent;
    has_selected_ancestor[index] = has_selected_ancestor[parent] || is_preferred[parent];
    is_preferred[index] = is_preferred[index] && !has_selected_ancestor[index];
  }
  return is_preferred;
}

ClusterFlags select_leaves(const CondensedTree& tree) {
  ClusterFlags is_selected(tree.clusters.size(), false);
  for (Index index = kRoot + 1; index < is_selected.size(); ++index) {
    is_selected[index] = tree.clusters[index].children_begin == tree.clusters[index].children_end;
  }
  return is_selected;
}

// Replaces each selected cluster born below `epsilon` by its nearest ancestor that is not.
// scikit-learn recovers a level from its lambda, and also skips an ancestor born at exactly
// epsilon.
ClusterFlags merge_below_epsilon(const CondensedTree& tree, const ClusterFlags& is_selected,
                                 double epsilon, const Parameters& parameters) {
  const auto get_birth_level = [&](Index index) {
    const double level = tree.clusters[index].birth_level;
    return parameters.uses_prim_ties ? 1 / to_lambda(level) : level;
  };
  ClusterFlags is_selected_after(is_selected.size(), false);
  const Buffer<Index> merge_targets(is_selected.size(), kRoot);
  for (Index index = 0; index < is_selected.size(); ++index) {
    if (const Index parent = tree.clusters[index].parent; parent == kRoot) {
      merge_targets[index] = parameters.allow_single_cluster ? kRoot : index;
    } else {
      const double level = get_birth_level(parent);
      const bool stops_at_parent = parameters.uses_prim_ties ? level > epsilon : level >= epsilon;
      merge_targets[index] = stops_at_parent ? parent : merge_targets[parent];
    }
    if (is_selected[index]) {
      is_selected_after[get_birth_level(index) < epsilon ? merge_targets[index] : index] = true;
    }
  }
  return is_selected_after;
}

// A selected root labels only the rows that remain in the tree down to `root_level`.
Selection assign_labels(Call& call, const CondensedTree& tree, const ClusterFlags& is_selected,
                        double root_level, const Parameters& parameters) {
  Selection selection{{}, Buffer<std::int64_t>(tree.last_clusters.size()), root_level};
  const Buffer<std::int64_t> cluster_labels(is_selected.size(), -1);
  for (const Index index : tree.public_order) {
    cluster_labels[index] = is_selected[index] ? std::ssize(selection.clusters)
                                               : cluster_labels[tree.clusters[index].parent];
    if (is_selected[index]) selection.clusters.push_back(index);
  }
  const auto is_labelled_by_root = [&](double exit_level) {
    if (selection.clusters.size() != 1) return false;
    return parameters.uses_prim_ties ? to_lambda(exit_level) >= to_lambda(root_level)
                                     : exit_level <= root_level;
  };
  for_each_chunk(call, selection.labels.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const std::int64_t label = cluster_labels[tree.last_clusters[row]];
      const bool is_excluded =
          is_selected[kRoot] && label == 0 && !is_labelled_by_root(tree.exit_levels[row]);
      selection.labels[row] = is_excluded ? -1 : label;
    }
  });
  if (std::ranges::all_of(selection.labels, [](std::int64_t label) { return label < 0; })) {
    selection.clusters.clear();
  }
  return selection;
}

}  // namespace

void add_stability(Call& call, arith::ExactAccumulator& sum, const CondensedTree& tree,
                   Index cluster_index, double sign, double max_lambda) {
  const auto add_term = [&](double lambda, double factor) {
    VERIKERN_ASSERT(std::min(lambda, max_lambda) < kInfinity);
    sum.add_product(std::min(lambda, max_lambda), factor);
  };
  const Cluster& cluster = tree.clusters[cluster_index];
  const auto departures = tree.get_departures(cluster);
  for_each_polled_index(call, departures.size(), [&](std::size_t i) {
    add_term(departures[i].lambda, sign * departures[i].row_count);
  });
  add_term(to_lambda(cluster.birth_level), -sign * cluster.size);
}

Selection select_clusters(Call& call, const CondensedTree& tree, int level_exponent,
                          const Parameters& parameters) {
  const ClusterFlags is_selected = parameters.selects_leaves
                                       ? select_leaves(tree)
                                       : select_by_excess_of_mass(call, tree, parameters);
  if (parameters.epsilon == 0) {
    return assign_labels(call, tree, is_selected, tree.clusters[kRoot].death_level, parameters);
  }
  // Clamping beyond the range of the nonzero levels changes no comparison with one.
  const double epsilon =
      std::clamp(std::ldexp(parameters.epsilon, level_exponent), kMinLevel / 4, kMaxLevel * 4);
  return assign_labels(call, tree, merge_below_epsilon(tree, is_selected, epsilon, parameters),
                       epsilon, parameters);
}

}  // namespace verikern::fast::cluster::hdbscan
