#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "oracle/cluster/hdbscan/metric_cases.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "reference/cluster/hdbscan/hdbscan.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_prediction_claims {
namespace {

bool is_precomputed(const HdbscanOptions& options) {
  return options.metric == VERIKERN_METRIC_PRECOMPUTED ||
         options.metric == VERIKERN_METRIC_EDGE_LIST;
}

bool has_same_bits(double a, double b) {
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
}

Predictor fit_predictor(const Matrix<double>& x, const HdbscanOptions& options,
                        const Context& context) {
  const Clustering fit = require_success(hdbscan(x.view(), options, context));
  return require_success(create_predictor(x.view(), fit.get_hierarchy(), options, context));
}

// Fitted rows, midpoints, mixtures of coordinates and far points; or mixtures of the distances.
Matrix<double> generate_queries(Source& source, const MetricCase& fit, std::size_t count) {
  const Matrix<double>& x = fit.x;
  const bool is_edge_list = fit.options.metric == VERIKERN_METRIC_EDGE_LIST;
  Matrix<double> queries(count, is_edge_list ? fit.options.n_rows : x.cols, INFINITY);
  for (std::size_t i = 0; i < count && x.rows != 0; ++i) {
    const std::size_t a = source.draw_index(x.rows), b = source.draw_index(x.rows),
                      kind = source.draw_index(4);
    for (std::size_t j = 0; j < queries.cols; ++j) {
      double& value = queries(i, j);
      if (is_edge_list) {
        value = x(source.draw_index(x.rows), 2);
      } else if (is_precomputed(fit.options)) {
        value = a == j ? 0 : x(std::max(a, j), std::min(a, j));
      } else {
        value = kind == 0   ? x(a, j)
                : kind == 1 ? x(a, j) / 2 + x(b, j) / 2
                : kind == 2 ? x(source.pick({a, b}), j)
                            : -4 * x(a, j);
      }
    }
  }
  return queries;
}

Case generate_prediction(Source& source) {
  const MetricCase fit =
      source.draw_one_in(4) ? generate_distance_case(source, 40) : generate_point_case(source, 70);
  const std::size_t count = source.draw_size(0, 10);
  Source bulk = source.fork();
  return make_hdbscan_case(fit.x, fit.options).set("queries", generate_queries(bulk, fit, count));
}

void check_prediction(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x"), queries = c.get_matrix("queries");
  const HdbscanOptions options = read_hdbscan_options(c);
  const reference::Prediction expected = reference::hdbscan_predict(x, options, queries);
  if (expected.is_ambiguous) return;
  std::vector<double> first_memberships;
  trial.for_each_target([&](const Context& context) {
    const Prediction actual =
        require_success(fit_predictor(x, options, context).predict(queries.view(), true, context));
    for (std::size_t i = 0; i < queries.rows; ++i) {
      require(actual.labels[i] == expected.labels[i] &&
                  has_same_bits(actual.probabilities[i], expected.probabilities[i]),
              "query {} gets ({}, {}), not ({}, {})", i, actual.labels[i], actual.probabilities[i],
              expected.labels[i], expected.probabilities[i]);
    }
    require(actual.memberships.size() == expected.memberships.size(),
            "the number of memberships differs");
    for (std::size_t i = 0; i < actual.memberships.size(); ++i) {
      const double a = actual.memberships[i], b = expected.memberships[i];
      require(has_same_bits(a, b) || std::fabs(a - b) <= 0x1p-40, "membership {} is {}, not {}", i,
              a, b);
    }
    if (first_memberships.empty())
      first_memberships.assign(actual.memberships.begin(), actual.memberships.end());
    require(std::ranges::equal(actual.memberships, first_memberships, has_same_bits),
            "the memberships depend on the target");
  });
}

Case generate_large_case(Source& source) {
  const bool is_wide = source.draw_one_in(4);
  MetricCase fit =
      generate_metric_points(source, source.draw_size(30, is_wide ? 500 : 2500, 20'000),
                             is_wide ? source.draw_integer(5, 70) : source.draw_integer(1, 4));
  fit.options.min_samples = source.draw_integer(1, 9);
  fit.options.with_spanning_tree = fit.x.rows < 1200 ? 1 : 0;
  std::vector<std::int64_t> order(fit.x.rows);
  std::iota(order.begin(), order.end(), 0);
  Source bulk = source.fork();
  bulk.shuffle(order);
  return make_hdbscan_case(fit.x, fit.options)
      .set("row_order", order)
      .set("queries", generate_queries(bulk, fit, 20));
}

// The edges of the spanning tree by the coordinates of their ends.
std::vector<std::vector<double>> describe_edges(const Matrix<double>& x, const Clustering& fit) {
  std::vector<std::vector<double>> edges;
  for (std::size_t i = 0; i < fit.spanning_tree.size(); i += 3) {
    const double *a = &x(static_cast<std::size_t>(fit.spanning_tree[i]), 0),
                 *b = &x(static_cast<std::size_t>(fit.spanning_tree[i + 1]), 0);
    if (std::lexicographical_compare(b, b + x.cols, a, a + x.cols)) std::swap(a, b);
    edges.emplace_back(a, a + x.cols).insert(edges.back().end(), b, b + x.cols);
    edges.back().push_back(fit.spanning_tree[i + 2]);
  }
  std::ranges::sort(edges);
  return edges;
}

// Needs no reference: a fitted row must be predicted as it was labelled.
void check_invariance(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x"), queries = c.get_matrix("queries");
  const HdbscanOptions options = read_hdbscan_options(c);
  const std::vector<std::int64_t>& order = c.get_integers("row_order");
  Matrix<double> shuffled = x;
  for (std::size_t i = 0; i < x.rows; ++i) std::copy_n(&x(order[i], 0), x.cols, &shuffled(i, 0));
  Context parallel = trial.make_context();
  parallel.threads = 3;
  const Clustering before = require_success(hdbscan(x.view(), options, trial.make_context()));
  const Clustering after = require_success(hdbscan(shuffled.view(), options, parallel));
  require(before.relative_validity == after.relative_validity &&
              describe_edges(x, before) == describe_edges(shuffled, after),
          "the spanning tree changed");
  const Predictor predictor =
      require_success(create_predictor(x.view(), before.get_hierarchy(), options));
  const Prediction own_rows = require_success(predictor.predict(shuffled.view(), false, parallel));
  const std::size_t cluster_count = predictor.get_cluster_count();
  std::vector<std::int64_t> old_labels(cluster_count + 1, -1);
  for (std::size_t i = 0; i < x.rows; ++i)
    old_labels[after.labels[i] + 1] = before.labels[order[i]];
  for (std::size_t i = 0; i < x.rows; ++i) {
    require(old_labels[after.labels[i] + 1] == before.labels[order[i]] &&
                after.outlier_scores[i] == before.outlier_scores[order[i]],
            "row {} changed", order[i]);
    require(own_rows.labels[i] == before.labels[order[i]], "row {} is predicted as {}", order[i],
            own_rows.labels[i]);
  }
  const Prediction first = require_success(predictor.predict(queries.view(), true));
  const Predictor other =
      require_success(create_predictor(shuffled.view(), after.get_hierarchy(), options));
  for (std::size_t i = 0; i < queries.rows; ++i) {
    const Prediction alone =
        require_success(other.predict({&queries(i, 0), 1, queries.cols}, true));
    if (first.labels[i] < -1) continue;
    bool is_same = old_labels[alone.labels[0] + 1] == first.labels[i] &&
                   alone.probabilities[0] == first.probabilities[i];
    for (std::size_t label = 0; label < cluster_count; ++label) {
      is_same = is_same && alone.memberships[label] ==
                               first.memberships[i * cluster_count + old_labels[label + 1]];
    }
    require(is_same, "the prediction of query {} changed", i);
  }
}

const Registration registration{
    {.name = "cluster.hdbscan_predict",
     .statement = "Predicted labels and probabilities have the reference's bits, and memberships "
                  "are within 2^-40",
     .generate = generate_prediction,
     .check = check_prediction,
     .cases = 250},
    {.name = "cluster.hdbscan_predict_invariant",
     .statement =
         "Under each metric, row order, threads and batching change no fit, spanning tree or "
         "prediction, and a fitted row is predicted with its own label",
     .generate = generate_large_case,
     .check = check_invariance,
     .cases = 60},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_prediction_claims
