#include "oracle/cluster/hdbscan/checker.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "oracle/harness/doubles.hpp"
#include "reference/core/rational.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle {
namespace {

using reference::Matrix;
using reference::Rational;

// Steps up from an approximation until the square lies between the squares of the midpoints on
// either side.
double compute_distance(const Matrix<double>& x, std::size_t a, std::size_t b) {
  Rational square;
  for (std::size_t j = 0; j < x.cols; ++j) {
    const Rational difference = Rational(x(a, j)) - Rational(x(b, j));
    square += difference * difference;
  }
  if (square == 0) return 0;
  for (double root = offset_by_ulps(std::sqrt(reference::to_double(square)), -2);;
       root = offset_by_ulps(root, 1)) {
    const Rational midpoint = (Rational(root) + Rational(offset_by_ulps(root, 1))) / 2;
    const bool is_even = std::bit_cast<std::uint64_t>(root) % 2 == 0;
    if (square < midpoint * midpoint || (is_even && square == midpoint * midpoint)) return root;
  }
}

double select_kth_in_row(const Matrix<double>& m, std::size_t row, std::size_t k) {
  std::vector<double> values(&m(row, 0), &m(row, 0) + m.cols);
  std::sort(values.begin(), values.end());
  return values[std::min(k, m.cols) - 1];
}

// The least level at which two rows are connected.
Matrix<double> compute_minimax_distances(const Matrix<double>& x, std::size_t min_samples) {
  const std::size_t n = x.rows;
  Matrix<double> m(n, n, 0);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j) m(i, j) = m(j, i) = compute_distance(x, i, j);
  }
  std::vector<double> core_distances(n);
  for (std::size_t i = 0; i < n; ++i) core_distances[i] = select_kth_in_row(m, i, min_samples);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j)
      m(i, j) = std::max({m(i, j), core_distances[i], core_distances[j]});
  }
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) m(i, j) = std::min(m(i, j), std::max(m(i, k), m(k, j)));
    }
  }
  return m;
}

// A claimed condensed tree, whose nodes are the rows, then the root, then the other clusters.
class ClaimedTree {
 public:
  ClaimedTree(const std::vector<verikern_condensed_edge>& edges, std::size_t rows)
      : edges_(edges), root_(static_cast<std::int64_t>(rows)) {
    require(edges.size() >= rows, "the tree has fewer edges than rows");
    for (std::int64_t i = 0; i < std::ssize(edges); ++i) {
      const verikern_condensed_edge& e = edges[i];
      require(e.child == (i < root_ ? i : i + 1) && e.parent >= root_ &&
                  e.parent <= std::ssize(edges) && (i < root_ || e.parent < e.child),
              "edge {} is out of order", i);
      if (i >= root_) children_[e.parent].push_back(e.child);
    }
    for (const auto& [parent, children] : children_) {
      require(children.size() > 1, "cluster {} has only one child", parent);
    }
    for (std::int64_t node = 0; node <= std::ssize(edges); ++node) {
      require(node == root_ || get_edge(node).child_size == std::ssize(list_members(node)),
              "the size of node {} is wrong", node);
    }
  }

  const verikern_condensed_edge& get_edge(std::int64_t node) const {
    return edges_[node < root_ ? node : node - 1];
  }
  bool contains(std::int64_t cluster, std::int64_t node) const {
    while (node != cluster && node != root_) node = get_edge(node).parent;
    return node == cluster;
  }
  std::vector<std::int64_t> list_members(std::int64_t cluster) const {
    std::vector<std::int64_t> rows;
    for (std::int64_t row = 0; row < root_; ++row) {
      if (contains(cluster, row)) rows.push_back(row);
    }
    return rows;
  }
  /// The highest node that contains row a but not row b.
  std::int64_t find_branch(std::int64_t a, std::int64_t b) const {
    while (!contains(get_edge(a).parent, b)) a = get_edge(a).parent;
    return a;
  }

  Rational compute_stability(std::int64_t cluster) const {
    Rational sum;
    for (const verikern_condensed_edge& e : edges_) {
      if (e.parent != cluster) continue;
      const Rational lambda =
          std::isinf(e.lambda_val) ? reference::power_of_two(2000) : Rational(e.lambda_val);
      sum += (lambda - Rational(get_edge(cluster).lambda_val)) * e.child_size;
    }
    return sum;
  }
  /// The total stability of each way to cover the leaves under `cluster`.
  std::vector<Rational> list_cut_stabilities(std::int64_t cluster) const {
    std::vector<Rational> totals{0};
    const auto entry = children_.find(cluster);
    for (const std::int64_t child : entry != children_.end() ? entry->second : Nodes()) {
      std::vector<Rational> extended;
      for (const Rational& child_total : list_cut_stabilities(child)) {
        for (const Rational& total : totals) extended.push_back(total + child_total);
      }
      totals = extended;
    }
    if (cluster == root_) return totals;
    if (entry == children_.end()) totals.clear();
    totals.push_back(compute_stability(cluster));
    return totals;
  }

 private:
  using Nodes = std::vector<std::int64_t>;
  const std::vector<verikern_condensed_edge>& edges_;
  std::int64_t root_;
  std::map<std::int64_t, Nodes> children_;
};

// A row leaves the clusters at the least level that connects it to min_cluster_size rows. Two rows
// are in sibling clusters exactly if they separate above the levels at which both leave.
void check_tree(const ClaimedTree& tree, const Matrix<double>& minimax,
                std::size_t min_cluster_size) {
  const auto n = static_cast<std::int64_t>(minimax.rows);
  std::vector<double> exit_levels(n);
  for (std::int64_t i = 0; i < n; ++i) {
    exit_levels[i] = select_kth_in_row(minimax, i, min_cluster_size);
    require(tree.get_edge(i).lambda_val == 1 / exit_levels[i], "row {} leaves at lambda {}, not {}",
            i, tree.get_edge(i).lambda_val, 1 / exit_levels[i]);
  }
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < n; ++j) {
      if (i == j || exit_levels[i] < exit_levels[j]) continue;
      const std::int64_t branch = tree.find_branch(i, j);
      require(minimax(i, j) <= exit_levels[i]
                  ? branch == i
                  : branch > n && tree.find_branch(j, i) > n &&
                        tree.get_edge(branch).lambda_val == 1 / minimax(i, j),
              "rows {} and {} separate at the wrong node or lambda", i, j);
    }
  }
}

// Returns the cluster that has each label.
std::vector<std::int64_t> check_labels(const ClaimedTree& tree,
                                       const std::vector<std::int64_t>& labels) {
  const std::int64_t n = std::ssize(labels);
  std::vector<std::vector<std::int64_t>> groups;
  for (std::int64_t row = 0; row < n; ++row) {
    require(labels[row] >= -1 && labels[row] <= std::ssize(groups),
            "row {} breaks the numbering by first row", row);
    if (labels[row] == std::ssize(groups)) groups.emplace_back();
    if (labels[row] >= 0) groups[labels[row]].push_back(row);
  }
  Rational total;
  std::vector<std::int64_t> labelled_clusters;
  for (const std::vector<std::int64_t>& rows : groups) {
    std::int64_t cluster = tree.get_edge(rows[0]).parent;
    while (cluster != n && tree.list_members(cluster) != rows)
      cluster = tree.get_edge(cluster).parent;
    require(cluster != n, "the rows labelled like row {} are not a cluster", rows[0]);
    total += tree.compute_stability(cluster);
    labelled_clusters.push_back(cluster);
  }
  const std::vector<Rational> cut_stabilities = tree.list_cut_stabilities(n);
  require(total == *std::max_element(cut_stabilities.begin(), cut_stabilities.end()),
          "another cut is more stable");
  return labelled_clusters;
}

template <class T>
void require_equal(const std::vector<T>& actual, const std::vector<T>& expected, const char* name) {
  require(actual.size() == expected.size(), "{} has {} entries, not {}", name, actual.size(),
          expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    require(std::bit_cast<std::uint64_t>(actual[i]) == std::bit_cast<std::uint64_t>(expected[i]),
            "{}[{}] is {}, not {}", name, i, actual[i], expected[i]);
  }
}

// The greatest lambda of an edge below `cluster`. If that is infinite, twice the greatest finite
// one.
double find_peak_lambda(const ClaimedTree& tree, const reference::Clustering& claimed,
                        std::int64_t cluster) {
  double max_finite = 0;
  bool has_infinite = false;
  for (const verikern_condensed_edge& edge : claimed.condensed_tree) {
    if (!tree.contains(cluster, edge.parent)) continue;
    if (std::isinf(edge.lambda_val)) {
      has_infinite = true;
    } else {
      max_finite = std::max(max_finite, edge.lambda_val);
    }
  }
  if (!has_infinite) return max_finite;
  return max_finite == 0 ? 1 : 2 * max_finite;
}

// Evaluates each score from the edges of the claimed tree.
void check_scores(const ClaimedTree& tree, const reference::Clustering& claimed,
                  const std::vector<std::int64_t>& labelled_clusters) {
  const std::int64_t n = std::ssize(claimed.labels);
  std::vector<double> outlier_scores, probabilities(n, 0), persistence;
  for (std::int64_t row = 0; row < n; ++row) {
    const double peak = find_peak_lambda(tree, claimed, tree.get_edge(row).parent);
    outlier_scores.push_back(std::max(peak - tree.get_edge(row).lambda_val, 0.0) / peak);
  }
  const double root_peak = find_peak_lambda(tree, claimed, n);
  for (const std::int64_t cluster : labelled_clusters) {
    double death_lambda = 0;
    Rational stability;
    for (const verikern_condensed_edge& edge : claimed.condensed_tree) {
      if (edge.parent != cluster) continue;
      death_lambda = std::max(death_lambda, edge.lambda_val);
      stability += edge.child_size * (Rational(std::min(edge.lambda_val, root_peak)) -
                                      Rational(tree.get_edge(cluster).lambda_val));
    }
    const auto size = static_cast<double>(tree.get_edge(cluster).child_size);
    persistence.push_back(reference::to_double(stability) / (size * root_peak));
    const double divisor = std::min(death_lambda, find_peak_lambda(tree, claimed, cluster));
    for (const std::int64_t row : tree.list_members(cluster)) {
      probabilities[row] = std::min(tree.get_edge(row).lambda_val / divisor, 1.0);
    }
  }
  require_equal(claimed.outlier_scores, outlier_scores, "outlier_scores");
  require_equal(claimed.probabilities, probabilities, "probabilities");
  require_equal(claimed.cluster_persistence, persistence, "cluster_persistence");
}

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.begin(), array.end()};
}

}  // namespace

reference::Clustering run_library_hdbscan(MatrixView<double> x,
                                          const verikern_hdbscan_options& options,
                                          const Context& context) {
  const Clustering actual = require_success(hdbscan(x, options, context));
  return {to_vector(actual.labels),         to_vector(actual.probabilities),
          to_vector(actual.outlier_scores), to_vector(actual.cluster_persistence),
          to_vector(actual.condensed_tree), to_vector(actual.spanning_tree),
          actual.relative_validity};
}

void require_same_clustering(const reference::Clustering& actual,
                             const reference::Clustering& expected) {
  require(actual.condensed_tree.size() == expected.condensed_tree.size(),
          "the tree has {} edges, not {}", actual.condensed_tree.size(),
          expected.condensed_tree.size());
  for (std::size_t i = 0; i < actual.condensed_tree.size(); ++i) {
    const verikern_condensed_edge &a = actual.condensed_tree[i], &b = expected.condensed_tree[i];
    require(a.parent == b.parent && a.child == b.child && a.lambda_val == b.lambda_val &&
                a.child_size == b.child_size,
            "edge ({}, {}, {}, {}) should be ({}, {}, {}, {})", a.parent, a.child, a.lambda_val,
            a.child_size, b.parent, b.child, b.lambda_val, b.child_size);
  }
  require_equal(actual.labels, expected.labels, "labels");
  require_equal(actual.probabilities, expected.probabilities, "probabilities");
  require_equal(actual.outlier_scores, expected.outlier_scores, "outlier_scores");
  require_equal(actual.cluster_persistence, expected.cluster_persistence, "cluster_persistence");
  require_equal(actual.spanning_tree, expected.spanning_tree, "spanning_tree");
  require(actual.relative_validity == expected.relative_validity,
          "the relative validity is {}, not {}", actual.relative_validity,
          expected.relative_validity);
}

void check_hdbscan(const Matrix<double>& x, std::size_t min_cluster_size, std::size_t min_samples,
                   const reference::Clustering& claimed) {
  require(claimed.labels.size() == x.rows, "there are {} labels for {} rows", claimed.labels.size(),
          x.rows);
  const ClaimedTree tree(claimed.condensed_tree, x.rows);
  check_tree(tree, compute_minimax_distances(x, min_samples), min_cluster_size);
  check_scores(tree, claimed, check_labels(tree, claimed.labels));
}

}  // namespace verikern::oracle
