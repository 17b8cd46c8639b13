#include <algorithm>
#include <cmath>
#include <memory>

#include "fuzz/c_abi/probe.hpp"

namespace probes::cluster_probes {
namespace {

void cluster_jaccard_matrix(Probe& p) {
  const verikern_int_vector a = p.draw_indices(p.draw_size(0, 100), 4),
                            b = p.draw_indices(a.size, 3);
  const auto* options =
      p.draw_optional(verikern_jaccard_options{p.draw_integer(4, 6), p.draw_integer(-1, 6)});
  auto* matrix = p.make_output<verikern_jaccard_matrix>();
  if (p.call(verikern_cluster_jaccard_matrix, a, b, options, matrix)) {
    p.hash_and_free(matrix->values, matrix->rows * matrix->cols);
  }
}

void adjusted_rand_score(Probe& p) {
  const verikern_int_vector a = p.draw_indices(p.draw_size(0, 100), 4);
  const verikern_int_vector b = p.draw_indices(a.size, p.pick<std::int64_t>({3, 0, INT64_MAX - 1}));
  const auto* options = p.draw_optional(verikern_rand_options{p.draw_choice(2)});
  auto* score = p.make_output<double>();
  if (p.call(verikern_adjusted_rand_score, a, b, options, score)) p.hash_scalars(*score);
}

// For the length of an array that the probe fills, which must never be huge.
std::size_t draw_small_size(Probe& p, std::size_t low, std::size_t high) {
  return low + p.draw_index(high - low + 1);
}

verikern_hdbscan_options draw_hdbscan_options(Probe& p) {
  verikern_hdbscan_options options{
      .min_cluster_size = p.draw_integer(2, 5),
      .min_samples = p.draw_integer(0, 4),
      .cluster_selection_epsilon = p.draw_real(p.pick({0.0, 0.5})),
      .max_cluster_size = p.draw_index(4) == 3 ? p.draw_integer(5, 20) : 0,
      .metric = p.draw_index(2) == 1 ? p.draw_choice(7) : 0,
      .cluster_selection_method = p.draw_choice(2),
      .allow_single_cluster = p.draw_choice(2),
      .ties = p.draw_choice(2),
      .alpha = p.draw_real(p.pick({0.0, 0.0, 1.5})),
      .with_spanning_tree = p.draw_choice(2)};
  if (options.metric == VERIKERN_METRIC_MINKOWSKI) options.p = p.draw_real(p.pick({3.0, 1.7}));
  return options;
}

void hdbscan(Probe& p) {
  verikern_hdbscan_options options = draw_hdbscan_options(p);
  const std::size_t rows = p.draw_size(5, 250), cols = p.draw_size();
  verikern_matrix x = options.metric == VERIKERN_METRIC_PRECOMPUTED ? p.draw_symmetric(rows)
                                                                    : p.draw_matrix(rows, cols);
  std::vector<double> edges;
  if (options.metric == VERIKERN_METRIC_EDGE_LIST) {
    options.n_rows = p.draw_integer(8, 12);
    const std::size_t edge_count = std::min<std::size_t>(rows, 250);
    for (std::size_t i = 0; i < 3 * edge_count; ++i)
      edges.push_back(p.draw_real(static_cast<double>(p.draw_index(8))));
    x = {edges.data(), edge_count, 3, 3, 1};
  }
  auto* result = p.make_output<verikern_clustering>();
  if (!p.call(verikern_hdbscan, x, p.draw_optional(options), result)) return;
  p.hash_array(result->labels, result->n_rows);
  p.hash_array(result->probabilities, result->n_rows);
  p.hash_array(result->outlier_scores, result->n_rows);
  p.hash_array(result->cluster_persistence, result->n_clusters);
  p.hash_array(result->condensed_tree, result->n_edges);
  p.hash_array(result->spanning_tree, 3 * result->n_spanning_edges);
  p.hash_scalars(result->relative_validity);
  verikern_clustering_free(result);
}

// The hierarchy of rows on a line, with drawn levels and core distances.
std::vector<double> draw_hierarchy(Probe& p, std::size_t rows) {
  std::vector<double> triples;
  for (std::size_t row = 0; row < rows; ++row) {
    triples.insert(triples.end(),
                   {p.draw_real(static_cast<double>(row)),
                    p.draw_real(p.pick({1.0, 1.0, 2.0, 0.0, 8.0})), p.draw_real(0.5)});
  }
  return triples;
}

void hdbscan_cut(Probe& p) {
  const std::size_t rows = draw_small_size(p, 2, 40);
  const std::vector<double> triples = draw_hierarchy(p, rows);
  const auto exponent = static_cast<std::int32_t>(p.draw_integer(-2, 2));
  const double cut_distance = p.draw_real(1.5);
  const std::int64_t min_cluster_size = p.draw_integer(1, 4);
  auto* labels = p.make_output<std::int64_t*>();
  if (p.call(verikern_hdbscan_cut, verikern_matrix{triples.data(), rows, 3, 3, 1}, exponent,
             cut_distance, min_cluster_size, labels)) {
    p.hash_and_free(*labels, rows);
  }
}

struct PredictorInput {
  explicit PredictorInput(Probe& p)
      : options(draw_hdbscan_options(p)),
        rows(draw_small_size(p, 5, 60)),
        cols(p.draw_size()),
        x(p.draw_matrix(rows, cols)),
        triples(draw_hierarchy(p, rows)) {}
  verikern_matrix get_hierarchy() const { return {triples.data(), rows, 3, 3, 1}; }

  verikern_hdbscan_options options;
  std::size_t rows, cols;
  verikern_matrix x;
  std::vector<double> triples;
};

void predictor_create(Probe& p) {
  const PredictorInput input(p);
  const auto* options = p.draw_optional(input.options);
  auto* predictor = p.make_output<verikern_predictor>();
  if (!p.call(verikern_predictor_create, input.x, input.get_hierarchy(), 0, options, predictor))
    return;
  p.hash_scalars(predictor->n_clusters);
  verikern_predictor_free(predictor);
}

void hdbscan_predict(Probe& p) {
  const PredictorInput input(p);
  // If this fails, the state stays null, which the probed call must reject.
  verikern_predictor predictor{};
  const std::unique_ptr<verikern_predictor, void (*)(verikern_predictor*)> owner(
      &predictor, verikern_predictor_free);
  const verikern_context context{.max_bytes = 1e7, .max_work = 1e7};
  verikern_predictor_create(&context, input.x, input.get_hierarchy(), 0, &input.options, &predictor,
                            nullptr);
  const bool has_points = input.options.metric != VERIKERN_METRIC_PRECOMPUTED &&
                          input.options.metric != VERIKERN_METRIC_EDGE_LIST;
  const verikern_matrix x = p.draw_matrix(p.draw_size(0, 40), has_points ? input.cols : input.rows);
  const std::int32_t with_memberships = p.draw_choice(2);
  auto* result = p.make_output<verikern_prediction>();
  if (!p.call(verikern_hdbscan_predict, &predictor, x, with_memberships, result)) return;
  p.hash_array(result->labels, result->n_rows);
  p.hash_array(result->probabilities, result->n_rows);
  if (with_memberships != 0) p.hash_array(result->memberships, result->n_rows * result->n_clusters);
  verikern_prediction_free(result);
}

struct WeightedClusters {
  explicit WeightedClusters(Probe& p)
      : rows(draw_small_size(p, 12, 60)),
        cols(p.draw_size()),
        x(p.draw_matrix(rows, cols)),
        labels(p.draw_indices(rows, 2)) {
    for (std::size_t row = 0; row < rows; ++row) weights.push_back(p.draw_real(p.pick({1.0, 0.3})));
  }
  verikern_vector get_weights() const { return {weights.data(), rows, 1}; }

  static constexpr std::size_t kCount = 2;
  std::size_t rows, cols;
  verikern_matrix x;
  verikern_int_vector labels;
  std::vector<double> weights;
};

void cluster_centroids(Probe& p) {
  const WeightedClusters input(p);
  auto* centroids = p.make_output<double*>();
  if (p.call(verikern_cluster_centroids, input.x, input.labels, input.get_weights(),
             WeightedClusters::kCount, centroids)) {
    p.hash_and_free(*centroids, WeightedClusters::kCount * input.x.cols);
  }
}

void cluster_medoids(Probe& p) {
  const WeightedClusters input(p);
  const auto* options = p.draw_optional(draw_hdbscan_options(p));
  auto* rows = p.make_output<std::int64_t*>();
  if (p.call(verikern_cluster_medoids, input.x, input.labels, input.get_weights(),
             WeightedClusters::kCount, options, rows)) {
    p.hash_and_free(*rows, WeightedClusters::kCount);
  }
}

void plot_condensed_tree(Probe& p) {
  const std::size_t rows = draw_small_size(p, 2, 40);
  const auto root = static_cast<std::int64_t>(rows);
  std::vector<verikern_condensed_edge> edges;
  for (std::int64_t child = 0; child < root + 3; ++child) {
    if (child == root) continue;
    edges.push_back({p.draw_integer(root, child < root ? root + 2 : child - 1), child,
                     p.draw_real(static_cast<double>(p.draw_index(5))), 1});
  }
  const verikern_int_vector labels = p.draw_indices(rows, 2);
  const char* title = p.pick<const char*>({nullptr, "<a & b>", "\xe2\x82", "\x01\xf4\x90\x80\x80"});
  auto* svg = p.make_output<char*>();
  if (p.call(verikern_plot_condensed_tree, edges.data(), edges.size(), labels, title, svg)) {
    p.hash_and_free(reinterpret_cast<unsigned char*>(*svg), std::strlen(*svg));
  }
}

int label_by_sign(void* /*user*/, verikern_matrix x, std::int64_t* labels) {
  for (std::size_t i = 0; i < x.rows; ++i) {
    labels[i] = std::signbit(x.data[static_cast<std::ptrdiff_t>(i) * x.row_stride]) ? 1 : 0;
  }
  return 0;
}

void cluster_stability(Probe& p) {
  const std::size_t rows = p.draw_size(15, 40), cols = p.draw_size(2, 4);
  const verikern_matrix x = p.draw_matrix(rows, cols);
  const verikern_int_vector groups =
      p.draw_index(4) == 3 ? p.draw_indices(rows, 12) : verikern_int_vector{};
  const verikern_generator* generator = p.make_state(p.draw_generator());
  // Never null, because the defaults run thousands of fits.
  const verikern_stability_options options{
      .min_cluster_size = p.draw_integer(2, 4),
      .min_samples = p.draw_integer(0, 2),
      .n_subsamples = p.draw_integer(1, 3),
      .subsample_fraction = p.draw_real(0.8),
      .matching = p.draw_choice(2),
      .appearance_threshold = p.draw_real(0.5),
      .min_shared_rows = p.draw_integer(2, 5),
      .n_null = p.draw_integer(0, 2),
      .first_null = p.draw_integer(0, 2),
      .ridge = p.draw_real(1e-6),
      .n_components = p.draw_integer(0, 2),
      .clusterer = p.draw_index(4) == 3 ? label_by_sign : nullptr};
  auto* result = p.make_output<verikern_stability>();
  if (!p.call(verikern_cluster_stability, x, groups, generator, &options, result)) return;
  p.hash_scalars(result->statistic, result->p_value);
  p.hash_array(result->labels, result->n_rows);
  p.hash_array(result->appearance, result->n_clusters);
  p.hash_array(result->subsamples, result->n_subsamples * result->subsample_size);
  p.hash_array(result->jaccard, result->n_subsamples * result->n_clusters);
  p.hash_array(result->agreements, result->n_subsamples);
  p.hash_array(result->null_statistics, result->n_null);
  p.hash_array(result->projection, 2 * result->n_rows);
  verikern_stability_free(result);
}

void stability_p_value(Probe& p) {
  const verikern_vector nulls = p.draw_vector(p.draw_size());
  auto* value = p.make_output<double>();
  if (p.call(verikern_stability_p_value, p.draw_real(0.5), nulls, value)) p.hash_scalars(*value);
}

const Registration registration = {{"cluster_jaccard_matrix", cluster_jaccard_matrix},
                                   {"adjusted_rand_score", adjusted_rand_score},
                                   {"hdbscan", hdbscan},
                                   {"hdbscan_cut", hdbscan_cut},
                                   {"predictor_create", predictor_create},
                                   {"hdbscan_predict", hdbscan_predict},
                                   {"cluster_centroids", cluster_centroids},
                                   {"cluster_medoids", cluster_medoids},
                                   {"plot_condensed_tree", plot_condensed_tree},
                                   {"cluster_stability", cluster_stability},
                                   {"stability_p_value", stability_p_value}};

}  // namespace
}  // namespace probes::cluster_probes
