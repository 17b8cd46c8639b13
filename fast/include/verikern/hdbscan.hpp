// HDBSCAN. verikern/c/hdbscan.h describes the options and the fields.
#pragma once

#include <span>
#include <string_view>

#include "verikern/c/hdbscan.h"
#include "verikern/core.hpp"

namespace verikern {

using HdbscanOptions = verikern_hdbscan_options;
using CondensedEdge = verikern_condensed_edge;

/// A borrowed single-linkage hierarchy.
struct HierarchyView {
  MatrixView<double> triples;
  std::int32_t exponent = 0;
};

struct Clustering {
  Array<std::int64_t> labels;
  Array<double> probabilities;
  Array<double> outlier_scores;
  /// One entry for each cluster.
  Array<double> cluster_persistence;
  Array<CondensedEdge> condensed_tree;
  Array<double> hierarchy;
  std::int32_t hierarchy_exponent = 0;
  /// Three entries for each edge.
  Array<double> spanning_tree;
  double relative_validity = 0;

  HierarchyView get_hierarchy() const {
    return {{hierarchy.data(), hierarchy.size() / 3, 3}, hierarchy_exponent};
  }
};

inline Result<Clustering> hdbscan(MatrixView<double> x, const HdbscanOptions& options = {},
                                  const Context& context = {}) {
  verikern_clustering out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(hdbscan)(&context, to_c(x), &options, &out, error);
          },
          [&] {
            return Clustering{{out.labels, out.n_rows},
                              {out.probabilities, out.n_rows},
                              {out.outlier_scores, out.n_rows},
                              {out.cluster_persistence, out.n_clusters},
                              {out.condensed_tree, out.n_edges},
                              {out.hierarchy, 3 * out.n_rows},
                              out.hierarchy_exponent,
                              {out.spanning_tree, 3 * out.n_spanning_edges},
                              out.relative_validity};
          }};
}

inline Result<Array<std::int64_t>> hdbscan_cut(HierarchyView hierarchy, double cut_distance,
                                               std::int64_t min_cluster_size = 5,
                                               const Context& context = {}) {
  std::int64_t* labels = nullptr;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(hdbscan_cut)(&context, to_c(hierarchy.triples), hierarchy.exponent,
                                              cut_distance, min_cluster_size, &labels, error);
          },
          [&] { return Array(labels, hierarchy.triples.rows); }};
}

struct Prediction {
  Array<std::int64_t> labels;
  Array<double> probabilities;
  /// Empty unless it was requested.
  Array<double> memberships;
};

/// A fit, indexed for prediction. Threads may share it.
class Predictor {
 public:
  explicit Predictor(verikern_predictor adopted) : handle_(adopted) {}
  Predictor(Predictor&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Predictor& operator=(Predictor&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Predictor() {
    if (handle_.state != nullptr) VERIKERN_CALL(predictor_free)(&handle_);
  }

  std::size_t get_cluster_count() const { return handle_.n_clusters; }

  Result<Prediction> predict(MatrixView<double> x, bool with_memberships = false,
                             const Context& context = {}) const {
    verikern_prediction out;
    return {[&](verikern_error* error) {
              return VERIKERN_CALL(hdbscan_predict)(&context, &handle_, to_c(x),
                                                    with_memberships ? 1 : 0, &out, error);
            },
            [&] {
              return Prediction{
                  {out.labels, out.n_rows},
                  {out.probabilities, out.n_rows},
                  {out.memberships, with_memberships ? out.n_rows * out.n_clusters : 0}};
            }};
  }

 private:
  verikern_predictor handle_;
};

/// `x` and `options` are those of the fit.
inline Result<Predictor> create_predictor(MatrixView<double> x, HierarchyView hierarchy,
                                          const HdbscanOptions& options = {},
                                          const Context& context = {}) {
  verikern_predictor out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(predictor_create)(&context, to_c(x), to_c(hierarchy.triples),
                                                   hierarchy.exponent, &options, &out, error);
          },
          [&] { return Predictor(out); }};
}

inline Result<Array<double>> cluster_centroids(MatrixView<double> x,
                                               VectorView<std::int64_t> labels,
                                               VectorView<double> weights,
                                               std::size_t cluster_count,
                                               const Context& context = {}) {
  double* centroids = nullptr;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(cluster_centroids)(&context, to_c(x), to_c(labels), to_c(weights),
                                                    cluster_count, &centroids, error);
          },
          [&] { return Array(centroids, cluster_count * x.cols); }};
}

inline Result<Array<std::int64_t>> cluster_medoids(
    MatrixView<double> x, VectorView<std::int64_t> labels, VectorView<double> weights,
    std::size_t cluster_count, const HdbscanOptions& options = {}, const Context& context = {}) {
  std::int64_t* rows = nullptr;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(cluster_medoids)(&context, to_c(x), to_c(labels), to_c(weights),
                                                  cluster_count, &options, &rows, error);
          },
          [&] { return Array(rows, cluster_count); }};
}

/// The size of the result excludes its terminating NUL.
inline Result<Array<char>> plot_condensed_tree(std::span<const CondensedEdge> condensed_tree,
                                               VectorView<std::int64_t> labels,
                                               const char* title = nullptr,
                                               const Context& context = {}) {
  char* svg = nullptr;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(plot_condensed_tree)(&context, condensed_tree.data(),
                                                      condensed_tree.size(), to_c(labels), title,
                                                      &svg, error);
          },
          [&] { return Array(svg, std::string_view(svg).size()); }};
}

}  // namespace verikern
