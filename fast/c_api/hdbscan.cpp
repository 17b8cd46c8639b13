#include "verikern/c/hdbscan.h"

#include <memory>

#include "cluster/hdbscan/centers.hpp"
#include "cluster/hdbscan/hdbscan.hpp"
#include "cluster/hdbscan/hierarchy.hpp"
#include "cluster/hdbscan/predictor.hpp"
#include "cluster/plot/condensed_tree_plot.hpp"
#include "core/arguments.hpp"

using namespace verikern::fast;
namespace hdbscan = verikern::fast::cluster::hdbscan;

verikern_status verikern_hdbscan(const verikern_context* context, verikern_matrix x,
                                 const verikern_hdbscan_options* options,
                                 verikern_clustering* clustering, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_clustering& out = require_pointer(clustering, "clustering");
    hdbscan::Clustering result = hdbscan::compute_clustering(
        call, validate_view(x, "x"), hdbscan::validate_options(resolve_options(options)));
    out = {result.labels.size(),
           result.scores.cluster_persistence.size(),
           result.condensed_tree.size(),
           result.labels.release(),
           result.scores.probabilities.release(),
           result.scores.outlier_scores.release(),
           result.scores.cluster_persistence.release(),
           result.condensed_tree.release(),
           result.hierarchy.release(),
           result.hierarchy_exponent,
           result.spanning_tree.size() / 3,
           result.spanning_tree.release(),
           result.relative_validity};
  });
}

void verikern_clustering_free(verikern_clustering* clustering) {
  if (clustering == nullptr) return;
  verikern_free(clustering->labels);
  verikern_free(clustering->probabilities);
  verikern_free(clustering->outlier_scores);
  verikern_free(clustering->cluster_persistence);
  verikern_free(clustering->condensed_tree);
  verikern_free(clustering->hierarchy);
  verikern_free(clustering->spanning_tree);
  *clustering = {};
}

verikern_status verikern_hdbscan_cut(const verikern_context* context, verikern_matrix hierarchy,
                                     int32_t hierarchy_exponent, double cut_distance,
                                     int64_t min_cluster_size, int64_t** labels,
                                     verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    std::int64_t*& out = require_pointer(labels, "labels");
    const hdbscan::Hierarchy parsed =
        hdbscan::read_hierarchy(call, validate_view(hierarchy, "hierarchy"), hierarchy_exponent);
    out = hdbscan::cut_hierarchy(call, parsed, cut_distance, min_cluster_size).release();
  });
}

verikern_status verikern_predictor_create(const verikern_context* context, verikern_matrix x,
                                          verikern_matrix hierarchy, int32_t hierarchy_exponent,
                                          const verikern_hdbscan_options* options,
                                          verikern_predictor* predictor, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_predictor& out = require_pointer(predictor, "predictor");
    auto state = std::make_unique<hdbscan::Predictor>(
        call, validate_view(x, "x"),
        hdbscan::read_hierarchy(call, validate_view(hierarchy, "hierarchy"), hierarchy_exponent),
        hdbscan::validate_options(resolve_options(options)));
    out.n_clusters = state->get_cluster_count();
    out.state = state.release();
  });
}

void verikern_predictor_free(verikern_predictor* predictor) {
  if (predictor == nullptr) return;
  const std::unique_ptr<hdbscan::Predictor> owner(
      static_cast<hdbscan::Predictor*>(std::exchange(*predictor, {}).state));
}

verikern_status verikern_hdbscan_predict(const verikern_context* context,
                                         const verikern_predictor* predictor, verikern_matrix x,
                                         int32_t with_memberships, verikern_prediction* prediction,
                                         verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_prediction& out = require_pointer(prediction, "prediction");
    const hdbscan::Predictor& state = require_pointer(
        static_cast<const hdbscan::Predictor*>(require_pointer(predictor, "predictor").state),
        "predictor->state");
    hdbscan::Prediction result = state.predict(call, validate_view(x, "x"), with_memberships != 0);
    out = {x.rows, state.get_cluster_count(), result.labels.release(),
           result.probabilities.release(), result.memberships.release()};
  });
}

void verikern_prediction_free(verikern_prediction* prediction) {
  if (prediction == nullptr) return;
  verikern_free(prediction->labels);
  verikern_free(prediction->probabilities);
  verikern_free(prediction->memberships);
  *prediction = {};
}

verikern_status verikern_cluster_centroids(const verikern_context* context, verikern_matrix x,
                                           verikern_int_vector labels, verikern_vector weights,
                                           size_t n_clusters, double** centroids,
                                           verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    double*& out = require_pointer(centroids, "centroids");
    out = hdbscan::compute_centroids(call, validate_view(x, "x"), validate_view(labels, "labels"),
                                     validate_view(weights, "weights"), n_clusters)
              .release();
  });
}

verikern_status verikern_cluster_medoids(const verikern_context* context, verikern_matrix x,
                                         verikern_int_vector labels, verikern_vector weights,
                                         size_t n_clusters, const verikern_hdbscan_options* options,
                                         int64_t** rows, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    std::int64_t*& out = require_pointer(rows, "rows");
    out = hdbscan::find_medoids(call, validate_view(x, "x"), validate_view(labels, "labels"),
                                validate_view(weights, "weights"), n_clusters,
                                hdbscan::validate_options(resolve_options(options)).metric)
              .release();
  });
}

verikern_status verikern_plot_condensed_tree(const verikern_context* context,
                                             const verikern_condensed_edge* condensed_tree,
                                             size_t n_edges, verikern_int_vector labels,
                                             const char* title, char** svg, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    char*& out = require_pointer(svg, "svg");
    // An edge is aligned as its 8-byte fields are.
    check_extent(condensed_tree, sizeof(std::int64_t), n_edges, 4, 4, 1, "condensed_tree");
    out = cluster::plot::draw_condensed_tree(call, {condensed_tree, n_edges},
                                             validate_view(labels, "labels"),
                                             title != nullptr ? title : "")
              .release();
  });
}
