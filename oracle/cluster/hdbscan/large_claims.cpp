// Thousands of clusters, rows or columns, where the answer depends on the last one. The reference
// is too slow for these, so each is tied to a small case or to another form of the same input.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "oracle/cluster/hdbscan/checker.hpp"
#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/cluster/indexed_checks.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/identical.hpp"

#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_large_claims {
namespace {

constexpr std::size_t kLargeCount = 2003;

// A group is two pairs of points on a line, and one more point. Equal groups are kPeriod apart.
constexpr std::array<double, 5> kGroup = {0, 2, 5, 7, 11};
constexpr double kPeriod = 32;
constexpr std::size_t kSmallGroupCount = 3;

/// The last group starts at 0.
Matrix<double> make_groups(std::size_t group_count) {
  Matrix<double> x(group_count * kGroup.size(), 1);
  for (std::size_t row = 0; row < x.rows; ++row) {
    const std::size_t later_group_count = group_count - 1 - row / kGroup.size();
    x(row, 0) = kGroup[row % kGroup.size()] - kPeriod * static_cast<double>(later_group_count);
  }
  return x;
}

/// The edges between consecutive points of a line.
Matrix<double> make_path(const Matrix<double>& x) {
  Matrix<double> edges(x.rows - 1, 3);
  for (std::size_t i = 0; i < edges.rows; ++i) {
    edges(i, 0) = static_cast<double>(i);
    edges(i, 1) = static_cast<double>(i + 1);
    edges(i, 2) = x(i + 1, 0) - x(i, 0);
  }
  return edges;
}

/// Each group of `large` must be as the first of `small`, and any later row as its last row.
void require_replicated(const reference::Clustering& large, const reference::Clustering& small) {
  const std::size_t labels_per_group = small.cluster_persistence.size() / kSmallGroupCount;
  require(large.cluster_persistence.size() == kLargeCount * labels_per_group,
          "there are {} clusters", large.cluster_persistence.size());
  for (std::size_t row = 0; row < large.labels.size(); ++row) {
    const std::size_t group = row / kGroup.size();
    const std::size_t twin = group < kLargeCount ? row % kGroup.size() : small.labels.size() - 1;
    const std::int64_t label = large.labels[row], twin_label = small.labels[twin];
    const auto first_label = static_cast<std::int64_t>(group * labels_per_group);
    require(label == (twin_label < 0 ? twin_label : first_label + twin_label),
            "row {} has the label {}", row, label);
    require(large.probabilities[row] == small.probabilities[twin] &&
                large.outlier_scores[row] == small.outlier_scores[twin] &&
                large.condensed_tree[row].lambda_val == small.condensed_tree[twin].lambda_val &&
                (label < 0 ||
                 large.cluster_persistence[label] == small.cluster_persistence[twin_label]),
            "the scores of row {} are not those of its twin, row {}", row, twin);
  }
}

// A query beside each point must get the result of its twin in the first of a few groups.
void check_replicated_predictions(const Predictor& predictor, const HdbscanOptions& options) {
  const auto make_queries = [](std::size_t group_count) {
    Matrix<double> queries = make_groups(group_count);
    for (double& value : queries.values) value -= 2.25;
    return queries;
  };
  const reference::Prediction expected = reference::hdbscan_predict(
      make_groups(kSmallGroupCount), options, make_queries(kSmallGroupCount));
  const Prediction actual = require_success(predictor.predict(make_queries(kLargeCount).view()));
  const std::size_t labels_per_group = predictor.get_cluster_count() / kLargeCount;
  for (std::size_t i = 0; i < actual.labels.size(); ++i) {
    const std::size_t twin = i % kGroup.size();
    const auto first_label = static_cast<std::int64_t>(i / kGroup.size() * labels_per_group);
    require(
        actual.labels[i] == expected.labels[twin] + (expected.labels[twin] < 0 ? 0 : first_label) &&
            actual.probabilities[i] == expected.probabilities[twin],
        "query {} gets ({}, {})", i, actual.labels[i], actual.probabilities[i]);
  }
}

// More groups change a query's memberships in the last groups only by a common factor, and leave
// its total unchanged.
void check_last_group_predictions(const Predictor& predictor, const HdbscanOptions& options) {
  Matrix<double> queries(5, 1);
  queries.values = {-3, 0.5, 7, 8, 15};
  const reference::Prediction expected =
      reference::hdbscan_predict(make_groups(kSmallGroupCount), options, queries);
  const Prediction actual = require_success(predictor.predict(queries.view(), true));
  const std::size_t count = predictor.get_cluster_count(),
                    small_count = expected.memberships.size() / queries.rows;
  const auto label_offset = static_cast<std::int64_t>(count - small_count);
  for (std::size_t i = 0; i < queries.rows; ++i) {
    require(actual.labels[i] == expected.labels[i] + (expected.labels[i] < 0 ? 0 : label_offset) &&
                actual.probabilities[i] == expected.probabilities[i],
            "query {} gets ({}, {})", i, actual.labels[i], actual.probabilities[i]);
    const std::span<const double> all(&actual.memberships[i * count], count),
        small(&expected.memberships[i * small_count], small_count), last = all.last(small_count);
    const double total = std::reduce(small.begin(), small.end());
    require(std::fabs(std::reduce(all.begin(), all.end()) - total) <= 0x1p-32,
            "the memberships of query {} do not add up to {}", i, total);
    const double last_total = std::reduce(last.begin(), last.end());
    for (std::size_t j = 0; j < small_count; ++j) {
      require(std::fabs(last[j] * total - small[j] * last_total) <= 0x1p-32,
              "membership {} of query {} is {}", label_offset + j, i, last[j]);
    }
  }
}

void check_group_centers(const Matrix<double>& x) {
  const Clustering fit = require_success(hdbscan(x.view(), {2, 1}));
  const Array<std::int64_t> labels = require_success(hdbscan_cut(fit.get_hierarchy(), 10));
  const Clustering graph_fit = require_success(hdbscan(
      make_path(x).view(),
      {.min_samples = 2, .metric = VERIKERN_METRIC_EDGE_LIST, .n_rows = std::ssize(x.values)}));
  require(std::ranges::equal(require_success(hdbscan_cut(graph_fit.get_hierarchy(), 10)), labels),
          "the cuts of the points and of their graph differ");
  const std::vector<double> weights(x.rows, 1);
  const Array<std::int64_t> medoids =
      require_success(cluster_medoids(x.view(), labels, weights, kLargeCount));
  const Array<double> centroids =
      require_success(cluster_centroids(x.view(), labels, weights, kLargeCount));
  for (std::size_t group = 0; group < kLargeCount; ++group) {
    // The middle point of a group is both its median and its mean.
    const std::size_t row = group * kGroup.size() + 2;
    require(std::cmp_equal(medoids[group], row) &&
                std::fabs(centroids[group] - x(row, 0)) <= 0x1p-51 * std::fabs(x(row, 0)),
            "group {} has the medoid {} and the centroid {}", group, medoids[group],
            centroids[group]);
  }
}

void check_many_clusters(Trial& trial) {
  const Matrix<double> x = make_groups(kLargeCount), small = make_groups(kSmallGroupCount);
  for (const auto& [method, epsilon] : {std::pair{VERIKERN_SELECT_EOM, 0.0},
                                        {VERIKERN_SELECT_LEAF, 0.0},
                                        {VERIKERN_SELECT_LEAF, 1.0},
                                        {VERIKERN_SELECT_LEAF, 3.5}}) {
    HdbscanOptions options{.min_cluster_size = 2,
                           .min_samples = 1,
                           .cluster_selection_epsilon = epsilon,
                           .cluster_selection_method = method};
    require_replicated(run_library_hdbscan(x.view(), options, trial.make_context()),
                       reference::hdbscan(small, options));
    const Predictor predictor = require_success(create_predictor(
        x.view(), require_success(hdbscan(x.view(), options)).get_hierarchy(), options));
    check_replicated_predictions(predictor, options);
    check_last_group_predictions(predictor, options);
    // The same as a graph, whose last row has no edge.
    options.metric = VERIKERN_METRIC_EDGE_LIST;
    options.n_rows = std::ssize(small.values) + 1;
    const reference::Clustering expected = reference::hdbscan(make_path(small), options);
    options.n_rows = std::ssize(x.values) + 1;
    require_replicated(run_library_hdbscan(make_path(x).view(), options, trial.make_context()),
                       expected);
  }
  check_group_centers(x);
}

Matrix<double> compute_line_distances(const Matrix<double>& from, const Matrix<double>& to) {
  Matrix<double> distances(from.rows, to.rows);
  for (std::size_t i = 0; i < from.rows; ++i) {
    for (std::size_t j = 0; j < to.rows; ++j) distances(i, j) = std::fabs(from(i, 0) - to(j, 0));
  }
  return distances;
}

// Two distant halves of a line, as points and as a matrix. The row count leaves no SIMD padding.
void check_many_rows(Trial& trial) {
  constexpr std::size_t kRows = 2008, kHalf = kRows / 2;
  Source source = Source::from_seed(kRows);
  Matrix<double> x(kRows, 1, 0);
  for (std::size_t i = 1; i < kRows; ++i)
    x(i, 0) = x(i - 1, 0) + (i == kHalf ? 1e5 : 1 + source.draw_uniform());
  // Without the first point, the median is unique. It goes in the last row.
  const double median = x(kHalf, 0);
  source.shuffle(x.values);
  std::swap(*std::ranges::find(x.values, median), x.values.back());
  std::vector<double> weights(kRows, 1);
  weights[std::ranges::find(x.values, 0.0) - x.values.begin()] = 0;
  Matrix<double> distances = compute_line_distances(x, x), queries(4, 1);
  queries.values = {-5.5, 300.25, median - 7, median + 2000};

  const auto to_precomputed = [](HdbscanOptions options) {
    options.metric = VERIKERN_METRIC_PRECOMPUTED;
    return options;
  };
  for (const HdbscanOptions& options : {HdbscanOptions{.min_samples = 1, .with_spanning_tree = 1},
                                        {.min_samples = 4, .ties = VERIKERN_TIES_PRIM}}) {
    require_same_clustering(
        run_library_hdbscan(distances.view(), to_precomputed(options), trial.make_context()),
        run_library_hdbscan(x.view(), options, trial.make_context()));
  }

  const HdbscanOptions options{.min_samples = kHalf - 1};
  const Clustering fit = require_success(hdbscan(x.view(), options));
  const auto predict = [&](const Matrix<double>& rows, const HdbscanOptions& fit_options) {
    return require_success(
        require_success(create_predictor(x.view(), fit.get_hierarchy(), fit_options))
            .predict(rows.view(), true));
  };
  const Prediction by_points = predict(queries, options),
                   by_distances =
                       predict(compute_line_distances(queries, x), to_precomputed(options));
  require(std::ranges::equal(by_points.labels, by_distances.labels), "the predictions differ");
  require_identical(by_points.probabilities, by_distances.probabilities, "a probability");
  require_identical(by_points.memberships, by_distances.memberships, "a membership");

  const std::vector<std::int64_t> labels(kRows, 0);
  for (const bool is_matrix : {false, true}) {
    const std::int64_t medoid =
        require_success(cluster_medoids((is_matrix ? distances : x).view(), labels, weights, 1,
                                        is_matrix ? to_precomputed({}) : HdbscanOptions{}))[0];
    require(medoid == kRows - 1, "the medoid is row {}", medoid);
  }

  distances(kRows - 1, kRows - 2) = -1;
  require_error(hdbscan(distances.view(), to_precomputed({})), Status::invalid_argument,
                std::format("row {}, column {}", kRows - 1, kRows - 2));
  Matrix<double> inseparable(kRows, 2, 0);
  for (std::size_t i = 0; i < kRows; ++i)
    inseparable(i, 0) = static_cast<double>(std::min(i, kRows - 2));
  inseparable(kRows - 1, 1) = 0x1p-900;
  require_error(hdbscan(inseparable.view()), Status::unsupported,
                std::format("rows {} and {} ", kRows - 2, kRows - 1));
}

// Rows 0 and 1 differ by (3 t, 4 t) in two columns and by a small offset in a third, so their
// Euclidean distance is at or just above a midpoint. Row 2 keeps every column from being constant.
void check_many_columns(Trial& trial) {
  constexpr std::size_t kLast = kLargeCount - 1;
  constexpr double kT = 0xdp47 + 1;
  Matrix<double> x(6, kLargeCount, 0);
  x(1, 0) = 3 * kT;
  x(1, kLast) = 4 * kT;
  Source source = Source::from_seed(kLargeCount);
  for (std::size_t col = 0; col < x.cols; ++col) x(2, col) = -0x1p47 * (1 + source.draw_uniform());
  x(3, kLast) = -0x1p49;
  x(4, 0) = x(5, kLast) = HUGE_VAL;
  x(4, kLast) = NAN;
  for (const std::int32_t metric :
       {VERIKERN_METRIC_EUCLIDEAN, VERIKERN_METRIC_COSINE, VERIKERN_METRIC_MANHATTAN,
        VERIKERN_METRIC_CHEBYSHEV, VERIKERN_METRIC_MINKOWSKI}) {
    for (const auto& [ties, offset] :
         {std::pair{VERIKERN_TIES_TOGETHER, 0x1p-30}, {VERIKERN_TIES_PRIM, 0.0}}) {
      x(1, 1) = offset;
      const HdbscanOptions options{.min_cluster_size = 2,
                                   .min_samples = 1,
                                   .metric = metric,
                                   .ties = ties,
                                   .p = metric == VERIKERN_METRIC_MINKOWSKI ? 3.0 : 0,
                                   .with_spanning_tree = 1};
      require_same_clustering(run_library_hdbscan(x.view(), options, trial.make_context()),
                              reference::hdbscan(x, options));
    }
  }
}

// The same for the single-precision filter, against the reversed order of the columns.
void check_many_filtered_columns(Trial& trial) {
  Matrix<double> x = make_gaussian_points(140, kLargeCount);
  for (std::size_t row = 0; row < x.rows; ++row) x(row, x.cols - 1) *= 50;
  const MatrixView<double> reversed(&x(0, x.cols - 1), x.rows, x.cols, kLargeCount, -1);
  require_same_clustering(run_library_hdbscan(x.view(), {}, trial.make_context()),
                          run_library_hdbscan(reversed, {}, trial.make_context()));
  require(!trial.get_tiers().contains("cluster.float_filter_abandoned"),
          "the filter was abandoned");
}

// Neither single precision nor an estimate of a power can order the distances from the centre of
// a sphere to the points around it.
void check_sphere(std::size_t rows, std::size_t cols, double p, Trial& trial) {
  constexpr std::int64_t kMinSamples = 5;
  const auto get_radius = [](std::size_t row) { return 1 + 0x1p-36 * static_cast<double>(row); };
  Matrix<double> x = make_gaussian_points(rows, cols);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::span point(&x(row, 0), cols);
    double sum = 0;
    for (const double value : point) sum += std::pow(std::fabs(value), p);
    const double factor = row == 0 ? 0 : get_radius(row) / std::pow(sum, 1 / p);
    for (double& value : point) value *= factor;
  }
  const Clustering fit = require_success(
      hdbscan(x.view(), {.min_samples = kMinSamples, .metric = VERIKERN_METRIC_MINKOWSKI, .p = p},
              trial.make_context()));
  const MatrixView<double> triples = fit.get_hierarchy().triples;
  for (std::size_t i = 0; i < triples.rows; ++i) {
    const double core_distance = std::ldexp(triples(i, 2), -fit.hierarchy_exponent);
    require(triples(i, 0) != 0 || std::fabs(core_distance - get_radius(kMinSamples - 1)) < 0x1p-44,
            "for p = {}, the core distance of the centre is {}", p, core_distance);
  }
}

void check_many_near_ties(Trial& trial) {
  check_sphere(kLargeCount + 1, 17, 2, trial);
  for (const double p : {1.0, 1.1, 1.5, 3.0, 4.7}) {
    for (const std::size_t cols : {3, 17}) check_sphere(300, cols, p, trial);
  }
}

constexpr std::array kChecks = {check_many_clusters, check_many_rows, check_many_columns,
                                check_many_filtered_columns, check_many_near_ties};

const Registration registration{
    {.name = "cluster.hdbscan_large",
     .statement = "Fits, predictions and centers are exact for thousands of clusters, rows, "
                  "columns or neighbours",
     .generate = generate_index_case<kChecks.size()>,
     .check = run_indexed_check<kChecks>,
     .cases = kChecks.size(),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_large_claims
