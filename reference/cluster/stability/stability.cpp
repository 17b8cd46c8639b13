#include "reference/cluster/stability/stability.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "reference/assignment/assignment.hpp"
#include "reference/cluster/comparison/comparison.hpp"
#include "reference/cluster/hdbscan/hdbscan.hpp"
#include "reference/cluster/stability/dither.hpp"

namespace verikern::reference {
namespace {

using Labels = std::vector<std::int64_t>;

std::int64_t ceil_fraction(std::int64_t total, double fraction) {
  std::int64_t count = 1;
  while (to_double(Rational(count) / total) < fraction) ++count;
  return count;
}

std::size_t count_labels(const Labels& labels) {
  return *std::max_element(labels.begin(), labels.end()) + 1;
}

Labels label_rows(const Matrix<double>& x, const verikern_hdbscan_options& sizes) {
  const bool has_too_few_rows = x.rows < 2 || static_cast<std::int64_t>(x.rows) < sizes.min_samples;
  return has_too_few_rows ? Labels(x.rows, -1) : hdbscan(x, sizes).labels;
}

double compute_agreement(const Labels& full, const Labels& subsample,
                         std::int64_t min_shared_rows) {
  Labels a, b;
  for (std::size_t i = 0; i < full.size(); ++i) {
    if (full[i] < 0 || subsample[i] < 0) continue;
    a.push_back(full[i]);
    b.push_back(subsample[i]);
  }
  if (std::ssize(a) < min_shared_rows || std::set(a.begin(), a.end()).size() < 2 ||
      std::set(b.begin(), b.end()).size() < 2) {
    return 0;
  }
  return adjusted_rand_score(a, b, false) * to_double(Rational(a.size()) / full.size());
}

std::vector<double> match_clusters(const Labels& full, const Labels& subsample,
                                   std::size_t cluster_count, bool is_one_to_one) {
  const Matrix<double> jaccard =
      cluster_jaccard_matrix(full, subsample, cluster_count, count_labels(subsample));
  std::vector<double> matched(cluster_count, 0);
  if (is_one_to_one && !jaccard.values.empty()) {
    CostMatrix cost(jaccard.rows, jaccard.cols);
    for (std::size_t e = 0; e < cost.values.size(); ++e) cost.values[e] = -jaccard.values[e];
    const AssignmentAnswer pairs = *solve_assignment(cost);
    for (std::size_t k = 0; k < pairs.rows.size(); ++k) {
      matched[pairs.rows[k]] = jaccard(pairs.rows[k], pairs.cols[k]);
    }
  }
  for (std::size_t i = 0; i < cluster_count; ++i) {
    for (std::size_t j = 0; j < jaccard.cols && !is_one_to_one; ++j) {
      matched[i] = std::max(matched[i], jaccard(i, j));
    }
    if (std::count(full.begin(), full.end(), i) == 0) matched[i] = NAN;
  }
  return matched;
}

}  // namespace

std::vector<std::int64_t> assign_units(const std::vector<std::int64_t>& groups, std::size_t rows) {
  Labels units(rows);
  std::iota(units.begin(), units.end(), 0);
  const std::set distinct(groups.begin(), groups.end());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    units[i] = std::distance(distinct.begin(), distinct.find(groups[i]));
  }
  return units;
}

Matrix<std::int64_t> draw_subsamples(const std::vector<std::int64_t>& units,
                                     const verikern_stability_options& options,
                                     Generator generator) {
  Matrix<std::int64_t> drawn(options.n_subsamples,
                             ceil_fraction(count_labels(units), options.subsample_fraction));
  for (std::size_t s = 0; s < drawn.rows; ++s) {
    std::copy_n(generator.permutation(count_labels(units)).begin(), drawn.cols, &drawn(s, 0));
    std::sort(&drawn(s, 0), &drawn(s, 0) + drawn.cols);
  }
  return drawn;
}

verikern_hdbscan_options resolve_full_sizes(std::size_t rows,
                                            const verikern_stability_options& options) {
  const std::int64_t size = options.min_cluster_size != 0
                                ? options.min_cluster_size
                                : std::clamp<std::int64_t>((rows + 19) / 20, 5, 15);
  return {size, options.min_samples != 0 ? options.min_samples : size};
}

verikern_hdbscan_options resolve_subsample_sizes(std::size_t rows,
                                                 const verikern_stability_options& options) {
  const verikern_hdbscan_options full = resolve_full_sizes(rows, options);
  return {
      std::max<std::int64_t>(2, ceil_fraction(full.min_cluster_size, options.subsample_fraction)),
      ceil_fraction(full.min_samples, options.subsample_fraction)};
}

Measurement measure_stability(const Matrix<double>& x, const std::vector<std::int64_t>& units,
                              const Matrix<std::int64_t>& subsamples,
                              const verikern_stability_options& options,
                              const Matrix<double>* undithered) {
  Measurement result{label_rows(x, resolve_full_sizes(x.rows, options))};
  if (undithered != nullptr) result.labels = unify_repeated_rows(*undithered, result.labels);
  const std::size_t cluster_count = count_labels(result.labels);
  std::vector<int> drawn_counts(cluster_count), appeared_counts(cluster_count);
  for (std::size_t s = 0; s < subsamples.rows; ++s) {
    Matrix<double> drawn(0, x.cols);
    Labels full;
    for (std::size_t i = 0; i < x.rows; ++i) {
      if (std::count(&subsamples(s, 0), &subsamples(s, 0) + subsamples.cols, units[i]) == 0)
        continue;
      drawn.values.insert(drawn.values.end(), &x(i, 0), &x(i, 0) + x.cols);
      ++drawn.rows;
      full.push_back(result.labels[i]);
    }
    const Labels subsample = label_rows(drawn, resolve_subsample_sizes(x.rows, options));
    result.agreements.push_back(compute_agreement(full, subsample, options.min_shared_rows));
    const std::vector<double> matched = match_clusters(
        full, subsample, cluster_count, options.matching == VERIKERN_MATCH_ASSIGNMENT);
    for (std::size_t c = 0; c < cluster_count; ++c) {
      result.jaccard.push_back(matched[c]);
      drawn_counts[c] += std::isnan(matched[c]) ? 0 : 1;
      appeared_counts[c] += matched[c] > options.appearance_threshold ? 1 : 0;
    }
  }
  for (std::size_t c = 0; c < cluster_count; ++c) {
    result.appearance.push_back(
        drawn_counts[c] == 0 ? NAN : to_double(Rational(appeared_counts[c]) / drawn_counts[c]));
  }
  std::vector<double> sorted = result.agreements;
  if (options.n_test_subsamples != 0) {
    sorted.resize(options.n_test_subsamples);
  } else if (x.rows > 600) {
    sorted.resize(
        std::min(sorted.size(), std::max<std::size_t>(3, (30'000 + x.rows - 1) / x.rows)));
  }
  std::sort(sorted.begin(), sorted.end());
  result.statistic =
      to_double((Rational(sorted[(sorted.size() - 1) / 2]) + sorted[sorted.size() / 2]) / 2);
  return result;
}

double stability_p_value(double statistic, const std::vector<double>& null_statistics) {
  const auto extreme_count =
      std::count_if(null_statistics.begin(), null_statistics.end(),
                    [&](double null_statistic) { return null_statistic >= statistic; });
  return to_double(Rational(1 + extreme_count) / (1 + null_statistics.size()));
}

}  // namespace verikern::reference
