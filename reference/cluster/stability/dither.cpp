#include "reference/cluster/stability/dither.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "reference/cluster/hdbscan/distances.hpp"
#include "reference/cluster/stability/null_data.hpp"
#include "reference/cluster/stability/stability.hpp"

namespace verikern::reference {
namespace {

std::vector<double> get_row(const Matrix<double>& x, std::size_t i) {
  return {&x(i, 0), &x(i, 0) + x.cols};
}

double find_lattice_step(const Matrix<double>& x, std::size_t col) {
  std::set<double> values;
  for (std::size_t i = 0; i < x.rows; ++i) values.insert(x(i, col));
  if (values.size() < 3 || values.size() == x.rows) return 0;
  std::set<double> gaps;
  for (auto value = std::next(values.begin()); value != values.end(); ++value) {
    gaps.insert(*value - *std::prev(value));
  }
  const double step = *gaps.begin();
  for (const double gap : gaps) {
    const double multiple = std::floor(gap / step + 0.5);
    if (!(std::fabs(gap / step - multiple) <= 0.01 * multiple)) return 0;
  }
  return step;
}

/// The lower quartile of the weights of the minimum spanning tree, by Prim's algorithm.
Rational measure_dense_spacing(const Matrix<double>& x) {
  const auto [distances, unit, is_ambiguous] = compute_distances(x, {});
  const std::size_t min_samples =
      std::min<std::size_t>(resolve_full_sizes(x.rows, {}).min_samples, x.rows);
  std::vector<Integer> cores;
  for (std::size_t i = 0; i < x.rows; ++i) {
    std::vector<Integer> row(&distances(i, 0), &distances(i, 0) + x.rows);
    std::ranges::sort(row);
    cores.push_back(row[min_samples - 1]);
  }
  std::vector<std::optional<Integer>> reach(x.rows);
  std::vector<bool> is_in_tree(x.rows);
  std::vector<Integer> weights;
  for (std::size_t added = 0; weights.size() + 1 < x.rows;) {
    is_in_tree[added] = true;
    std::optional<std::size_t> nearest;
    for (std::size_t i = 0; i < x.rows; ++i) {
      if (is_in_tree[i]) continue;
      const Integer weight = std::max({distances(added, i), cores[added], cores[i]});
      if (!reach[i] || weight < *reach[i]) reach[i] = weight;
      if (!nearest || *reach[i] < *reach[*nearest]) nearest = i;
    }
    added = *nearest;
    weights.push_back(*reach[added]);
  }
  std::ranges::sort(weights);
  return weights[weights.size() / 4] * unit;
}

}  // namespace

std::optional<Matrix<double>> dither_rounded_columns(const Matrix<double>& x,
                                                     const std::vector<std::int64_t>& units) {
  Matrix<double> dithered = drop_constant_columns(x);
  const Rational spacing = measure_dense_spacing(x);
  std::vector<double> steps;
  for (std::size_t j = 0; j < dithered.cols; ++j) {
    const double step = find_lattice_step(dithered, j);
    steps.push_back(2 * Rational(step) >= spacing ? step : 0);
  }
  if (std::ranges::max(steps) == 0) return std::nullopt;

  std::set<std::tuple<std::vector<double>, std::int64_t, std::size_t>> sorted_rows;
  for (std::size_t i = 0; i < x.rows; ++i) sorted_rows.emplace(get_row(x, i), units[i], i);
  Generator generator(0);
  for (const auto& [values, unit, i] : sorted_rows) {
    for (std::size_t j = 0; j < dithered.cols; ++j) {
      const double uniform = (std::floor(generator.uniform() * 0x1p20) + 0.5) / 0x1p20;
      dithered(i, j) += steps[j] * (uniform - 0.5);
    }
  }
  return dithered;
}

std::vector<std::int64_t> unify_repeated_rows(const Matrix<double>& x,
                                              const std::vector<std::int64_t>& labels) {
  std::vector<std::int64_t> unified(x.rows, -1);
  for (std::size_t i = 0; i < x.rows; ++i) {
    std::multiset<std::int64_t> votes;
    for (std::size_t k = 0; k < x.rows; ++k) {
      if (get_row(x, k) == get_row(x, i)) votes.insert(labels[k]);
    }
    for (const std::int64_t label : votes) {
      if (2 * votes.count(label) > votes.size()) unified[i] = label;
    }
  }
  std::set<std::int64_t> remaining(unified.begin(), unified.end());
  remaining.erase(-1);
  for (std::int64_t& label : unified) {
    if (label >= 0) label = std::distance(remaining.begin(), remaining.find(label));
  }
  return unified;
}

}  // namespace verikern::reference
