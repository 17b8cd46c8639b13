// The selection of clusters and the scores, as docs/hdbscan.md defines them.
#include "reference/cluster/hdbscan/hdbscan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "reference/cluster/hdbscan/tree.hpp"

namespace verikern::reference {
namespace {

constexpr std::size_t kRoot = ClusterTree::kRoot;

class FlatClustering {
 public:
  FlatClustering(const ClusterTree& tree, const verikern_hdbscan_options& options)
      : tree_(tree), options_(options), uses_prim_ties_(options.ties == VERIKERN_TIES_PRIM) {
    for (const Rational& level : tree.exit_levels) exit_lambdas_.push_back(to_lambda(level));
  }

  Clustering extract() const {
    const std::set<std::size_t> selected = select_clusters();
    const std::size_t row_count = exit_lambdas_.size();
    Clustering result{.labels = std::vector<std::int64_t>(row_count, -1),
                      .probabilities = std::vector<double>(row_count, 0),
                      .outlier_scores = compute_outlier_scores(),
                      .condensed_tree = list_edges()};
    const Rational root_peak = compute_peak_lambda(kRoot);
    for (std::int64_t label = 0; const std::size_t c : selected) {
      const Rational full_membership = compute_full_membership_lambda(c);
      for (const std::size_t row : get_cluster(c).rows) {
        if (c == kRoot && (selected.size() > 1 || !is_labelled_by_root(tree_.exit_levels[row])))
          continue;
        result.labels[row] = label;
        result.probabilities[row] = compute_probability(exit_lambdas_[row], full_membership);
      }
      result.cluster_persistence.push_back(
          to_double(round_to_53_bits(compute_stability(c, root_peak)) /
                    round_to_53_bits(root_peak * get_cluster(c).rows.size())));
      ++label;
    }
    if (std::ranges::count(result.labels, -1) == std::ssize(result.labels)) {
      result.cluster_persistence.clear();
    }
    return result;
  }

  // Appends the results for a new point with these distances to the rows.
  void predict_point(const ReachabilityGraph& graph, const Clustering& fit,
                     const std::vector<Rational>& distances, Prediction& prediction) const {
    const std::set<std::size_t> selected =
        fit.cluster_persistence.empty() ? std::set<std::size_t>() : select_clusters();
    const Attachment attachment = attach_point(graph, distances);
    std::size_t c = attachment.cluster;
    while (attachment.exit_lambda > attachment.lambda && c != kRoot &&
           to_lambda(get_cluster(c).birth_level) >= attachment.lambda) {
      c = get_cluster(c).parent;
    }
    while (c != kRoot && !selected.contains(c)) c = get_cluster(c).parent;
    const double epsilon = options_.cluster_selection_epsilon;
    const Rational root_lambda =
        to_lambda(epsilon != 0 ? Rational(epsilon) : get_cluster(kRoot).death_level);
    const bool is_labelled =
        c != kRoot || (selected == std::set{kRoot} &&
                       std::min(attachment.lambda, attachment.exit_lambda) >= root_lambda);
    prediction.labels.push_back(is_labelled ? std::distance(selected.begin(), selected.find(c))
                                            : -1);
    prediction.probabilities.push_back(
        is_labelled ? compute_probability(attachment.lambda, compute_full_membership_lambda(c))
                    : 0);
    append_memberships(selected, fit, attachment, distances, prediction.memberships);
  }

 private:
  struct Attachment {
    std::size_t cluster = kRoot;
    Rational exit_lambda, lambda;
  };
  struct Selection {
    std::set<std::size_t> clusters;
    Rational stability;
  };

  const ClusterTree::Cluster& get_cluster(std::size_t c) const { return tree_.clusters[c]; }

  Rational get_death_lambda(std::size_t c) const { return to_lambda(get_cluster(c).death_level); }
  // For new points. Twice the greatest finite lambda, its birth included, replaces infinity.
  Rational compute_end_lambda(std::size_t c) const {
    std::set<Rational> lambdas = collect_lambdas(c);
    lambdas.insert(to_lambda(get_cluster(c).birth_level));
    lambdas.erase(get_infinity());
    if (get_death_lambda(c) < get_infinity() || lambdas.empty() || *lambdas.rbegin() == 0)
      return get_death_lambda(c);
    return 2 * *lambdas.rbegin();
  }
  // scikit-learn divides by an infinite lambda too.
  Rational compute_full_membership_lambda(std::size_t c) const {
    return uses_prim_ties_ ? get_death_lambda(c) : compute_end_lambda(c);
  }
  static double compute_probability(const Rational& lambda, const Rational& full_membership) {
    return lambda >= full_membership ? 1 : to_double(lambda / full_membership);
  }

  std::size_t find_common_ancestor(std::size_t a, std::size_t b) const {
    while (!std::ranges::includes(get_cluster(a).rows, get_cluster(b).rows))
      a = get_cluster(a).parent;
    return a;
  }

  Attachment attach_point(const ReachabilityGraph& graph,
                          const std::vector<Rational>& distances) const {
    std::vector<Rational> sorted = distances;
    std::ranges::sort(sorted);
    const std::int64_t k = options_.min_samples;
    const Rational& radius =
        sorted[std::min<std::int64_t>(std::max(k, 2 * k - 2), std::ssize(sorted)) - 1];
    std::vector<std::pair<Rational, Rational>> keys;
    for (std::size_t row = 0; row < distances.size(); ++row) {
      const Rational weight = std::max({sorted[k - 1], graph.to_level(graph.get_core_distance(row)),
                                        divide_by_alpha(distances[row], options_)});
      keys.emplace_back(distances[row] <= radius ? weight : get_infinity(), distances[row]);
    }
    const auto best = std::min_element(keys.begin(), keys.end());
    if (best->first == get_infinity()) return {};
    Attachment attachment{tree_.last_clusters[best - keys.begin()], get_infinity(),
                          to_lambda(best->first)};
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (keys[row] != *best) continue;
      attachment.cluster = find_common_ancestor(attachment.cluster, tree_.last_clusters[row]);
      attachment.exit_lambda = std::min(
          {attachment.exit_lambda, exit_lambdas_[row], get_death_lambda(attachment.cluster)});
    }
    return attachment;
  }

  void append_memberships(const std::set<std::size_t>& selected, const Clustering& fit,
                          const Attachment& attachment, const std::vector<Rational>& distances,
                          std::vector<double>& memberships) const {
    if (selected.empty()) return;
    std::vector<Rational> exemplar_distances(selected.size(), get_infinity()), merge_lambdas;
    for (std::size_t row = 0; row < distances.size(); ++row) {
      const ClusterTree::Cluster& last = get_cluster(tree_.last_clusters[row]);
      if (fit.labels[row] < 0 || !last.children.empty() ||
          tree_.exit_levels[row] != last.death_level)
        continue;
      exemplar_distances[fit.labels[row]] =
          std::min(exemplar_distances[fit.labels[row]], distances[row]);
    }
    const Rational end_lambda = compute_end_lambda(attachment.cluster);
    const Rational lambda = std::min({attachment.lambda, attachment.exit_lambda, end_lambda});
    std::pair<Rational, Rational> nearest;
    for (const std::size_t c : selected) {
      const std::size_t ancestor = find_common_ancestor(c, attachment.cluster);
      const bool is_nested = ancestor == c || ancestor == attachment.cluster;
      merge_lambdas.push_back(is_nested ? lambda : std::min(lambda, get_death_lambda(ancestor)));
      nearest = std::max(nearest, {merge_lambdas.back(), compute_end_lambda(c)});
    }
    const auto get_score = [&](const Rational& merge_lambda) -> double {
      return merge_lambda == end_lambda
                 ? INFINITY
                 : to_double(end_lambda / round_to_53_bits(end_lambda - merge_lambda));
    };
    const Rational min_distance = std::ranges::min(exemplar_distances);
    std::vector<double> weights;
    for (std::size_t label = 0; label < selected.size(); ++label) {
      const Rational& distance = exemplar_distances[label];
      const double exponent =
          merge_lambdas[label] == nearest.first
              ? 0
              : 2 * (get_score(merge_lambdas[label]) - get_score(nearest.first));
      // The ratio is scaled to keep a tiny one in range.
      const double proximity =
          distance == min_distance
              ? 1
              : std::sqrt(to_double(min_distance / distance * power_of_two(1000))) * 0x1p-500;
      weights.push_back(proximity * std::exp(std::max(exponent, -600.0)));
    }
    const double total = std::reduce(weights.begin(), weights.end());
    const double fraction =
        nearest.first == 0 ? 0 : to_double(nearest.first / std::max(lambda, nearest.second));
    for (const double weight : weights) memberships.push_back(weight / total * fraction);
  }

  // The lambdas at which a row leaves cluster c or one of its descendants.
  std::set<Rational> collect_lambdas(std::size_t c) const {
    std::set<Rational> lambdas{to_lambda(get_cluster(c).death_level)};
    for (const std::size_t row : get_cluster(c).rows) {
      if (tree_.last_clusters[row] == c) lambdas.insert(exit_lambdas_[row]);
    }
    for (const std::size_t child : get_cluster(c).children) lambdas.merge(collect_lambdas(child));
    return lambdas;
  }

  // The greatest of those. Twice the greatest finite one replaces infinity, or 1 if there is none.
  Rational compute_peak_lambda(std::size_t c) const {
    std::set<Rational> lambdas = collect_lambdas(c);
    if (lambdas.erase(get_infinity()) == 0) return *lambdas.rbegin() == 0 ? 1 : *lambdas.rbegin();
    return lambdas.empty() || *lambdas.rbegin() == 0 ? 1 : 2 * *lambdas.rbegin();
  }

  // With every lambda limited to `max_lambda`.
  Rational compute_stability(std::size_t c, const Rational& max_lambda = get_infinity()) const {
    const Rational birth_lambda = std::min(to_lambda(get_cluster(c).birth_level), max_lambda);
    const Rational death_lambda = std::min(to_lambda(get_cluster(c).death_level), max_lambda);
    Rational sum;
    for (const std::size_t row : get_cluster(c).rows) {
      sum += std::min(exit_lambdas_[row], death_lambda) - birth_lambda;
    }
    return sum;
  }

  std::vector<double> compute_outlier_scores() const {
    std::vector<Rational> peaks;
    peaks.reserve(tree_.clusters.size());
    for (std::size_t c = 0; c < tree_.clusters.size(); ++c) peaks.push_back(compute_peak_lambda(c));
    std::vector<double> scores;
    for (std::size_t row = 0; row < exit_lambdas_.size(); ++row) {
      const Rational& peak = peaks[tree_.last_clusters[row]];
      scores.push_back(
          to_double(round_to_53_bits(peak - std::min(exit_lambdas_[row], peak)) / peak));
    }
    return scores;
  }

  std::vector<verikern_condensed_edge> list_edges() const {
    const std::size_t row_count = exit_lambdas_.size();
    const auto get_number = [&](std::size_t c) { return static_cast<std::int64_t>(row_count + c); };
    std::vector<verikern_condensed_edge> edges;
    edges.reserve(row_count);
    for (std::size_t row = 0; row < row_count; ++row) {
      edges.push_back({get_number(tree_.last_clusters[row]), static_cast<std::int64_t>(row),
                       to_double(exit_lambdas_[row]), 1});
    }
    for (std::size_t c = kRoot + 1; c < tree_.clusters.size(); ++c) {
      const ClusterTree::Cluster& cluster = get_cluster(c);
      edges.push_back({get_number(cluster.parent), get_number(c),
                       to_double(to_lambda(cluster.birth_level)), std::ssize(cluster.rows)});
    }
    return edges;
  }

  // The root is measured by the rows that remain at its death, or by scikit-learn's rule.
  bool is_eligible(std::size_t c) const {
    const auto counts_for_size = [&](std::size_t row) {
      if (c != kRoot) return true;
      return uses_prim_ties_ ? tree_.last_clusters[row] != kRoot
                             : tree_.exit_levels[row] <= get_cluster(kRoot).death_level;
    };
    const std::int64_t size = std::ranges::count_if(get_cluster(c).rows, counts_for_size);
    return (c != kRoot || options_.allow_single_cluster != 0) &&
           (options_.max_cluster_size == 0 || size <= options_.max_cluster_size);
  }

  Selection select_in_subtree(std::size_t c) const {
    Selection descendants;
    for (const std::size_t child : get_cluster(c).children) {
      Selection selection = select_in_subtree(child);
      descendants.clusters.merge(selection.clusters);
      descendants.stability += selection.stability;
    }
    const Rational stability = compute_stability(c);
    const bool is_selected = options_.cluster_selection_method == VERIKERN_SELECT_LEAF
                                 ? c != kRoot && get_cluster(c).children.empty()
                                 : is_eligible(c) && stability >= descendants.stability;
    return is_selected ? Selection{{c}, stability} : descendants;
  }

  // Applies cluster_selection_epsilon to the selection of the whole tree.
  std::set<std::size_t> select_clusters() const {
    const Rational epsilon(options_.cluster_selection_epsilon);
    const auto get_birth_level = [&](std::size_t c) {
      const Rational& level = get_cluster(c).birth_level;
      return uses_prim_ties_ ? to_lambda(to_lambda(level)) : level;
    };
    const auto merges_into_parent = [&](std::size_t c) {
      const Rational level = get_birth_level(c);
      return (level < epsilon || (uses_prim_ties_ && level == epsilon)) &&
             (get_cluster(c).parent != kRoot || options_.allow_single_cluster != 0);
    };
    std::set<std::size_t> selected;
    for (std::size_t c : select_in_subtree(kRoot).clusters) {
      if (get_birth_level(c) < epsilon) {
        while (merges_into_parent(c)) c = get_cluster(c).parent;
      }
      selected.insert(c);
    }
    return selected;
  }

  bool is_labelled_by_root(const Rational& exit_level) const {
    const double epsilon = options_.cluster_selection_epsilon;
    const Rational level = epsilon != 0 ? Rational(epsilon) : get_cluster(kRoot).death_level;
    return uses_prim_ties_ ? to_lambda(exit_level) >= to_lambda(level) : exit_level <= level;
  }

  const ClusterTree& tree_;
  const verikern_hdbscan_options& options_;
  bool uses_prim_ties_;
  std::vector<Rational> exit_lambdas_;
};

// The rows that take part in a fit, and the labels of the others.
struct FiniteRows {
  FiniteRows(const Matrix<double>& all_rows, const verikern_hdbscan_options& options)
      : x(all_rows) {
    const std::size_t count = options.metric == VERIKERN_METRIC_EDGE_LIST ? options.n_rows : x.rows;
    labels.resize(count);
    for (std::size_t row = 0; row < count; ++row) {
      for (std::size_t col = 0; has_points(options) && col < x.cols; ++col) {
        const double value = x(rows.size(), col) = all_rows(row, col);
        labels[row] = std::min<std::int64_t>(labels[row], std::isnan(value)   ? -3
                                                          : std::isinf(value) ? -2
                                                                              : 0);
      }
      if (labels[row] == 0) rows.push_back(row);
    }
    if (has_points(options)) x.values.resize((x.rows = rows.size()) * x.cols);
  }

  // `values` has `width` entries for each finite row.
  template <class T>
  void expand(std::vector<T>& values, T for_infinite, T for_missing, std::size_t width = 1) const {
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (labels[row] != 0)
        values.insert(values.begin() + row * width, width,
                      labels[row] == -2 ? for_infinite : for_missing);
    }
  }

  Matrix<double> x;
  std::vector<std::size_t> rows;
  std::vector<std::int64_t> labels;
};

verikern_hdbscan_options fill_sizes(verikern_hdbscan_options options) {
  if (options.min_cluster_size == 0) options.min_cluster_size = 5;
  if (options.min_samples == 0) options.min_samples = options.min_cluster_size;
  return options;
}

void expand_edges(std::vector<verikern_condensed_edge>& edges, const FiniteRows& finite) {
  const std::int64_t root = std::ssize(finite.labels),
                     excluded_count = root - std::ssize(finite.rows);
  for (verikern_condensed_edge& edge : edges) edge.parent += excluded_count;
  finite.expand<verikern_condensed_edge>(edges, {root, 0, 0, 1}, {root, 0, 0, 1});
  for (std::int64_t i = 0; i < std::ssize(edges); ++i) edges[i].child = i < root ? i : i + 1;
}

}  // namespace

std::vector<std::size_t> rank_rows(const Matrix<double>& x,
                                   const verikern_hdbscan_options& options) {
  std::vector<std::size_t> order(options.metric == VERIKERN_METRIC_EDGE_LIST ? options.n_rows
                                                                             : x.rows),
      ranks(order.size());
  std::iota(order.begin(), order.end(), 0);
  if (has_points(options)) {
    std::ranges::stable_sort(
        order, {}, [&](std::size_t row) { return std::vector(&x(row, 0), &x(row, 0) + x.cols); });
  }
  for (std::size_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

Clustering hdbscan(const Matrix<double>& x, verikern_hdbscan_options options) {
  options = fill_sizes(options);
  const FiniteRows finite(x, options);
  const ReachabilityGraph graph(finite.x, options);
  const ClusterTree tree =
      build_cluster_tree(graph, options.min_cluster_size, options.ties == VERIKERN_TIES_PRIM);
  Clustering result = FlatClustering(tree, options).extract();
  result.is_ambiguous = graph.get_distances().is_ambiguous;
  if (options.with_spanning_tree != 0) {
    const std::vector<WeightedEdge> forest =
        find_canonical_forest(graph, rank_rows(finite.x, options));
    result.relative_validity = compute_relative_validity(forest, result.labels);
    for (const auto& [low_row, high_row, weight] : forest) {
      result.spanning_tree.insert(result.spanning_tree.end(),
                                  {static_cast<double>(finite.rows[low_row]),
                                   static_cast<double>(finite.rows[high_row]), to_double(weight)});
    }
  }
  finite.expand<std::int64_t>(result.labels, -2, -3);
  finite.expand<double>(result.probabilities, 0, NAN);
  finite.expand<double>(result.outlier_scores, 1, NAN);
  expand_edges(result.condensed_tree, finite);
  return result;
}

std::vector<std::int64_t> hdbscan_cut(const Matrix<double>& x, verikern_hdbscan_options options,
                                      double cut_distance, std::size_t min_cluster_size) {
  const FiniteRows finite(x, options);
  std::vector<std::int64_t> labels =
      label_components({finite.x, fill_sizes(options)}, cut_distance, min_cluster_size);
  finite.expand<std::int64_t>(labels, -2, -3);
  return labels;
}

Prediction hdbscan_predict(const Matrix<double>& x, verikern_hdbscan_options options,
                           const Matrix<double>& queries) {
  options = fill_sizes(options);
  const FiniteRows finite(x, options);
  const ReachabilityGraph graph(finite.x, options);
  const ClusterTree tree =
      build_cluster_tree(graph, options.min_cluster_size, options.ties == VERIKERN_TIES_PRIM);
  const FlatClustering clustering(tree, options);
  const Clustering fit = clustering.extract();
  const FiniteRows new_points(has_points(options) ? queries : Matrix<double>(), {});
  FixedPointMatrix all_distances;
  if (has_points(options)) {
    Matrix<double> all_points = finite.x;
    all_points.rows += new_points.x.rows;
    all_points.values.insert(all_points.values.end(), new_points.x.values.begin(),
                             new_points.x.values.end());
    all_distances = compute_distances(all_points, options);
  }
  Prediction prediction{.is_ambiguous = all_distances.is_ambiguous};
  for (std::size_t query = 0; query < (has_points(options) ? new_points.x.rows : queries.rows);
       ++query) {
    std::vector<Rational> distances;
    distances.reserve(graph.count_rows());
    for (std::size_t row = 0; row < graph.count_rows(); ++row) {
      distances.push_back(has_points(options) ? all_distances.integers(finite.x.rows + query, row) *
                                                    all_distances.unit
                                              : to_distance(queries(query, row)));
    }
    clustering.predict_point(graph, fit, distances, prediction);
  }
  new_points.expand<std::int64_t>(prediction.labels, -2, -3);
  new_points.expand<double>(prediction.probabilities, 0, NAN);
  new_points.expand<double>(prediction.memberships, 0, NAN, fit.cluster_persistence.size());
  return prediction;
}

}  // namespace verikern::reference
