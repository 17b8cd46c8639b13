/* HDBSCAN: density-based clusters, with every decision taken on exactly defined numbers.
 *
 * A distance is the exact distance rounded once, lambda is its rounded reciprocal, and stabilities
 * are compared as exact sums. Every output is the same on every processor and at every thread
 * count. Only the scores of a row that contains NaN are NaN. */
#ifndef VERIKERN_C_HDBSCAN_H
#define VERIKERN_C_HDBSCAN_H

#include "verikern/c/core.h"

VERIKERN_BEGIN_C

/* The rows of x are points, except with the two precomputed metrics. With those, an infinite or
 * absent distance means "not connected", and one from -2^-18 to 0 is rounding error and counts as
 * 0. NaN and other negative distances are invalid. */
enum verikern_metric {
  VERIKERN_METRIC_EUCLIDEAN = 0,
  /* x is a square matrix of distances, read from below its diagonal. */
  VERIKERN_METRIC_PRECOMPUTED = 1,
  /* 1 minus the cosine of the angle; at least 2^-600 unless it is 0. A row of zeros is at distance
   * 0 from another one, and 1 from all other rows. */
  VERIKERN_METRIC_COSINE = 2,
  VERIKERN_METRIC_MANHATTAN = 3,
  VERIKERN_METRIC_CHEBYSHEV = 4,
  /* With the exponent `p`. If p is not an integer, a distance within a relative 2^-79 of the
   * midpoint of two doubles may round to the farther one. */
  VERIKERN_METRIC_MINKOWSKI = 5,
  /* Sparse distances among `n_rows` rows: x has three columns, and lists (row, row, distance). A
   * pair that is listed several times, in either order, has the least of its distances. */
  VERIKERN_METRIC_EDGE_LIST = 6
};

enum verikern_cluster_selection { VERIKERN_SELECT_EOM = 0, VERIKERN_SELECT_LEAF = 1 };

enum verikern_hdbscan_ties {
  /* Edges of equal weight are removed at once, so the order of the rows cannot matter. Clusters
   * are numbered by their first row. */
  VERIKERN_TIES_TOGETHER = 0,
  /* scikit-learn's tree and numbering, had it a stable sort of edges. Takes quadratic time. */
  VERIKERN_TIES_PRIM = 1
};

/* The labels of rows in no cluster. A point with an infinity or NaN is excluded from the fit. */
enum verikern_cluster_label {
  VERIKERN_LABEL_NOISE = -1,
  VERIKERN_LABEL_INFINITE = -2,
  VERIKERN_LABEL_MISSING = -3
};

/* A field left at zero takes its default. */
typedef struct verikern_hdbscan_options {
  /* At least 2. Default 5. */
  int64_t min_cluster_size VERIKERN_DEFAULT(0);
  /* A point's core distance is to this neighbour, itself the first. Default min_cluster_size. */
  int64_t min_samples VERIKERN_DEFAULT(0);
  /* Clusters that split at less than this distance are merged. */
  double cluster_selection_epsilon VERIKERN_DEFAULT(0);
  /* Excess of mass selects no larger cluster. Default: no limit. */
  int64_t max_cluster_size VERIKERN_DEFAULT(0);
  int32_t metric VERIKERN_DEFAULT(VERIKERN_METRIC_EUCLIDEAN);
  int32_t cluster_selection_method VERIKERN_DEFAULT(VERIKERN_SELECT_EOM);
  /* Nonzero lets the root of the tree be selected. */
  int32_t allow_single_cluster VERIKERN_DEFAULT(0);
  int32_t ties VERIKERN_DEFAULT(VERIKERN_TIES_TOGETHER);
  /* For VERIKERN_METRIC_MINKOWSKI: from 1 to 64, or infinity. Default 2. */
  double p VERIKERN_DEFAULT(0);
  /* Divides each distance, but no core distance, in the weight of an edge. From 2^-20 to 2^20.
   * Default 1. */
  double alpha VERIKERN_DEFAULT(0);
  /* For VERIKERN_METRIC_EDGE_LIST: the number of rows, and the weight of a listed edge whose weight
   * would be infinite, as it is from a row with too few neighbours. By default it stays so. */
  int64_t n_rows VERIKERN_DEFAULT(0);
  double max_distance VERIKERN_DEFAULT(0);
  /* Nonzero also computes spanning_tree and relative_validity, in about twice the time. */
  int32_t with_spanning_tree VERIKERN_DEFAULT(0);
} verikern_hdbscan_options;

/* `child` leaves `parent` at `lambda_val`. With n rows, a child below n is that row, n is the root,
 * and the other clusters follow, each after its parent. */
typedef struct verikern_condensed_edge {
  int64_t parent, child;
  double lambda_val;
  int64_t child_size;
} verikern_condensed_edge;

typedef struct verikern_clustering {
  size_t n_rows, n_clusters, n_edges;
  /* For each row: its cluster or a verikern_cluster_label, its strength of membership, and its
   * GLOSH score. */
  int64_t* labels;
  double* probabilities;
  double* outlier_scores;
  /* For each cluster. In all three scores, an infinite lambda counts as twice the greatest finite
   * one, and the values are in [0, 1]. */
  double* cluster_persistence;
  /* n_edges edges, in order of child. */
  verikern_condensed_edge* condensed_tree;
  /* What verikern_hdbscan_cut and verikern_predictor_create need, and so what a stored model must
   * keep: n_rows x 3 numbers, row-major, and an exponent. Each triple is a row, the level at which
   * it joins the row of the previous triple in the single-linkage hierarchy, and its core distance,
   * both times 2^hierarchy_exponent. Excluded rows come last, with their label as core distance.
   * Many orders of the triples describe one hierarchy, and which is returned may vary. */
  double* hierarchy;
  int32_t hierarchy_exponent;
  /* With with_spanning_tree: n_spanning_edges x 3 numbers (row, greater row, weight), in order of
   * weight. It is the minimum spanning forest of mutual reachability in which a tie goes to the
   * lesser distance, and then to the lexicographically first points (for precomputed distances,
   * the first rows). */
  size_t n_spanning_edges;
  double* spanning_tree;
  /* With with_spanning_tree: the DBCV index as approximated from that tree, in [-1, 1]. */
  double relative_validity;
} verikern_clustering;

/* Clusters the rows of x: at least two, and at least min_samples, not counting excluded ones.
 * Points whose nonzero coordinates span up to 2^860 in magnitude, and distances that span up to
 * 2^1800, are always accepted; beyond that a call may be unsupported. */
VERIKERN_API verikern_status verikern_hdbscan(const verikern_context* context, verikern_matrix x,
                                              const verikern_hdbscan_options* options,
                                              verikern_clustering* clustering,
                                              verikern_error* error);

/* Frees the arrays and clears the struct. NULL is allowed. */
VERIKERN_API void verikern_clustering_free(verikern_clustering* clustering);

/* DBSCAN* from the hierarchy of a fit: labels the components of the edges lighter than
 * cut_distance that have at least min_cluster_size rows, in order of their first row. */
VERIKERN_API verikern_status verikern_hdbscan_cut(const verikern_context* context,
                                                  verikern_matrix hierarchy,
                                                  int32_t hierarchy_exponent, double cut_distance,
                                                  int64_t min_cluster_size, int64_t** labels,
                                                  verikern_error* error);

/* A fit, indexed for prediction. It is immutable, so threads may share it. */
typedef struct verikern_predictor {
  void* state;
  size_t n_clusters;
} verikern_predictor;

/* `x` and `options` are those of the fit that gave `hierarchy`. Points are copied; precomputed
 * distances are not read, and x may then be empty. */
VERIKERN_API verikern_status verikern_predictor_create(const verikern_context* context,
                                                       verikern_matrix x, verikern_matrix hierarchy,
                                                       int32_t hierarchy_exponent,
                                                       const verikern_hdbscan_options* options,
                                                       verikern_predictor* predictor,
                                                       verikern_error* error);

/* Frees the state and clears the struct. NULL is allowed. */
VERIKERN_API void verikern_predictor_free(verikern_predictor* predictor);

typedef struct verikern_prediction {
  size_t n_rows, n_clusters;
  /* For each new row: its cluster or a verikern_cluster_label, and its strength of membership. */
  int64_t* labels;
  double* probabilities;
  /* With with_memberships: n_rows x n_clusters, row-major. The remainder of a row's sum to 1 is the
   * weight of noise. */
  double* memberships;
} verikern_prediction;

/* Assigns each row of x to the fitted tree, independently of the other rows. For precomputed
 * metrics, a row has the distances from one new point to all fitted rows. A point is unsupported
 * if it exceeds the largest fitted magnitude M by a factor of 2^170, or differs from a fitted point
 * by less than 2^-745 M. */
VERIKERN_API verikern_status verikern_hdbscan_predict(const verikern_context* context,
                                                      const verikern_predictor* predictor,
                                                      verikern_matrix x, int32_t with_memberships,
                                                      verikern_prediction* prediction,
                                                      verikern_error* error);

/* Frees the arrays and clears the struct. NULL is allowed. */
VERIKERN_API void verikern_prediction_free(verikern_prediction* prediction);

/* The weighted mean of each cluster's rows, n_clusters x x.cols and row-major. Each weight is
 * divided by its cluster's total, and each sum is exact until it is rounded once. Rows with a
 * negative label are not read. Weights are in [0, 1], and each cluster needs a positive one. */
VERIKERN_API verikern_status verikern_cluster_centroids(const verikern_context* context,
                                                        verikern_matrix x,
                                                        verikern_int_vector labels,
                                                        verikern_vector weights, size_t n_clusters,
                                                        double** centroids, verikern_error* error);

/* For each cluster, the row with the least exact weighted sum of distances to its rows. A tie goes
 * to the lexicographically first point (for precomputed distances, the first row). Of the options
 * only `metric`, which is not an edge list, and `p` apply. */
VERIKERN_API verikern_status verikern_cluster_medoids(const verikern_context* context,
                                                      verikern_matrix x, verikern_int_vector labels,
                                                      verikern_vector weights, size_t n_clusters,
                                                      const verikern_hdbscan_options* options,
                                                      int64_t** rows, verikern_error* error);

/* Draws the condensed tree of a fit as an SVG document, NUL-terminated. `title` is UTF-8 text,
 * never markup, and may be NULL. */
VERIKERN_API verikern_status verikern_plot_condensed_tree(
    const verikern_context* context, const verikern_condensed_edge* condensed_tree, size_t n_edges,
    verikern_int_vector labels, const char* title, char** svg, verikern_error* error);

VERIKERN_END_C

#endif
