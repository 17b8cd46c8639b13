#include "reference/cluster/hdbscan/graph.hpp"

#include <algorithm>
#include <cfloat>
#include <numeric>
#include <tuple>

namespace verikern::reference {
namespace {

// Each row has the least row of its component.
class Components {
 public:
  explicit Components(std::size_t count) : first_rows(count) {
    std::iota(first_rows.begin(), first_rows.end(), 0);
  }

  // Returns false if the rows were connected already.
  bool connect(std::size_t a, std::size_t b) {
    const std::size_t low = std::min(first_rows[a], first_rows[b]),
                      high = std::max(first_rows[a], first_rows[b]);
    if (low != high) std::ranges::replace(first_rows, high, low);
    return low != high;
  }

  std::vector<std::size_t> first_rows;
};

}  // namespace

Rational divide_by_alpha(const Rational& distance, const verikern_hdbscan_options& options) {
  if (options.alpha == 0 || distance == get_infinity()) return distance;
  const Rational quotient = distance / Rational(options.alpha);
  return has_points(options) ? round_to_53_bits(quotient)
                             : Rational(std::min(to_double(quotient), DBL_MAX));
}

ReachabilityGraph::ReachabilityGraph(const Matrix<double>& x,
                                     const verikern_hdbscan_options& options)
    : distances_(compute_distances(x, options)) {
  const std::size_t count = distances_.integers.rows;
  const bool has_stored_weights = options.alpha != 0 || options.max_distance != 0;
  if (has_stored_weights) {
    // A unit that divides every double and every rounded quotient.
    const Rational unit = std::min(distances_.unit * power_of_two(-80), power_of_two(-1074));
    const Integer factor = numerator(distances_.unit / unit);
    for (Integer& distance : distances_.integers.values) distance *= factor;
    distances_.unit = unit;
  }
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<Integer> row(&distances_.integers(i, 0), &distances_.integers(i, 0) + count);
    std::nth_element(row.begin(), row.begin() + options.min_samples - 1, row.end());
    core_distances_.push_back(row[options.min_samples - 1]);
  }
  if (!has_stored_weights) return;
  weights_ = {count, count};
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Rational distance = to_level(distances_.integers(i, j));
      Rational weight = std::max(divide_by_alpha(distance, options),
                                 to_level(std::max(core_distances_[i], core_distances_[j])));
      if (options.max_distance != 0 && weight == get_infinity() && distance != get_infinity())
        weight = options.max_distance;
      weights_(i, j) = weights_(j, i) = numerator(weight / distances_.unit);
    }
  }
}

const Integer& ReachabilityGraph::get_weight(std::size_t i, std::size_t j) const {
  if (!weights_.values.empty()) return weights_(i, j);
  return std::max(distances_.integers(i, j), std::max(core_distances_[i], core_distances_[j]));
}

std::vector<WeightedEdge> find_canonical_forest(const ReachabilityGraph& graph,
                                                const std::vector<std::size_t>& ranks) {
  using Pair = std::pair<std::size_t, std::size_t>;
  std::vector<Pair> pairs;
  for (std::size_t high = 0; high < graph.count_rows(); ++high) {
    for (std::size_t low = 0; low < high; ++low) pairs.emplace_back(low, high);
  }
  std::ranges::sort(pairs, std::less<>(), [&](const Pair& pair) {
    const auto [i, j] = pair;
    return std::tie(graph.get_weight(i, j), graph.get_distances().integers(i, j),
                    std::min(ranks[i], ranks[j]), std::max(ranks[i], ranks[j]));
  });
  Components components(graph.count_rows());
  std::vector<WeightedEdge> forest;
  for (const auto& [low, high] : pairs) {
    if (!components.connect(low, high)) continue;
    const Rational weight = graph.to_level(graph.get_weight(low, high));
    if (weight < get_infinity()) forest.push_back({low, high, weight});
  }
  std::ranges::sort(forest, std::less<>(), [](const WeightedEdge& edge) {
    return std::tie(edge.weight, edge.low_row, edge.high_row);
  });
  return forest;
}

double compute_relative_validity(const std::vector<WeightedEdge>& forest,
                                 const std::vector<std::int64_t>& labels) {
  const std::int64_t cluster_count = std::ranges::max(labels) + 1;
  Rational total;
  for (std::int64_t label = 0; label < cluster_count; ++label) {
    Rational sparseness, separation = get_infinity(),
                         noise_separation = forest.empty() ? 0 : forest.back().weight;
    for (const auto& [low_row, high_row, weight] : forest) {
      const std::int64_t a = labels[low_row], b = labels[high_row];
      if (a != label && b != label) continue;
      if (a == b) {
        sparseness = std::max(sparseness, weight);
      } else if (a >= 0 && b >= 0) {
        separation = std::min(separation, weight);
      } else if (cluster_count == 1) {
        noise_separation = std::min(noise_separation, weight);
      }
    }
    if (separation == get_infinity()) separation = 2 * noise_separation;
    if (separation == sparseness) continue;
    const double index = to_double(round_to_53_bits(abs(separation - sparseness)) /
                                   std::max(separation, sparseness));
    total += Rational(separation > sparseness ? index : -index) * std::ranges::count(labels, label);
  }
  return to_double(total) / static_cast<double>(labels.size());
}

std::vector<std::int64_t> label_components(const ReachabilityGraph& graph, double cut_distance,
                                           std::size_t min_size) {
  const Rational cut = to_distance(cut_distance) / graph.get_distances().unit;
  Components components(graph.count_rows());
  for (std::size_t i = 0; i < graph.count_rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (graph.get_weight(i, j) < cut) components.connect(i, j);
    }
  }
  std::vector<std::int64_t> labels(graph.count_rows(), -1);
  std::int64_t label_count = 0;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const std::size_t first_row = components.first_rows[row];
    if (std::cmp_less(std::ranges::count(components.first_rows, first_row), min_size)) continue;
    labels[row] = first_row == row ? label_count++ : labels[first_row];
  }
  return labels;
}

}  // namespace verikern::reference
