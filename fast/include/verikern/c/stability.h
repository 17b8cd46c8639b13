/* Are the clusters real? How often each reappears in subsamples, and whether data drawn from one
 * Gaussian would be as stable. Results are the same on every processor and at every thread count.
 */
#ifndef VERIKERN_C_STABILITY_H
#define VERIKERN_C_STABILITY_H

#include "verikern/c/random.h"

VERIKERN_BEGIN_C

enum verikern_matching {
  /* One to one, with the greatest sum of Jaccard values. */
  VERIKERN_MATCH_ASSIGNMENT = 0,
  /* Each cluster takes its greatest Jaccard value. */
  VERIKERN_MATCH_BEST = 1
};

/* Writes a label for each row of x, negative for noise, and returns 0; anything else cancels the
 * test. It is called on the caller's thread only. x is valid until it returns. */
typedef int (*verikern_clusterer)(void* user, verikern_matrix x, int64_t* labels);

/* In C, start from verikern_stability_defaults(). */
typedef struct verikern_stability_options {
  /* HDBSCAN's sizes for all n rows. 0 means ceil(n / 20) clamped to [5, 15], and
   * min_cluster_size. For a subsample each is multiplied by subsample_fraction and rounded up. */
  int64_t min_cluster_size VERIKERN_DEFAULT(0);
  int64_t min_samples VERIKERN_DEFAULT(0);
  int64_t n_subsamples VERIKERN_DEFAULT(50);
  /* The fraction of the units, rows or groups, that a subsample draws. In (0, 1]. */
  double subsample_fraction VERIKERN_DEFAULT(0.8);
  int32_t matching VERIKERN_DEFAULT(VERIKERN_MATCH_ASSIGNMENT);
  /* A cluster appears in a subsample if its Jaccard value is above this. In [0, 1). */
  double appearance_threshold VERIKERN_DEFAULT(0.5);
  /* A subsample's agreement is 0 if fewer rows are assigned both in it and in the full
   * data. */
  int64_t min_shared_rows VERIKERN_DEFAULT(10);
  /* The null replicates first_null to first_null + n_null - 1 are computed. Each depends only on
   * its number, so ranges can be computed separately and their statistics concatenated. */
  int64_t n_null VERIKERN_DEFAULT(99);
  int64_t first_null VERIKERN_DEFAULT(0);
  /* This fraction of the mean principal variance is added to each. In [0, 1]. */
  double ridge VERIKERN_DEFAULT(1e-6);
  /* If not 0, the test runs on this many principal components of x. */
  int64_t n_components VERIKERN_DEFAULT(0);
  /* If not NULL, it replaces HDBSCAN. */
  verikern_clusterer clusterer VERIKERN_DEFAULT(nullptr);
  void* clusterer_user VERIKERN_DEFAULT(nullptr);
  /* The statistics use only this many of the subsamples, the first ones. 0 means all of them up to
   * 600 rows, and then max(3, ceil(30000 / n)). */
  int64_t n_test_subsamples VERIKERN_DEFAULT(0);
  /* Nonzero: do not add noise of one step to columns that are coarsely rounded. */
  int32_t no_dither VERIKERN_DEFAULT(0);
  /* Nonzero: compute the null statistics even if the statistic is 0, which makes the p-value 1. */
  int32_t full_null VERIKERN_DEFAULT(0);
} verikern_stability_options;

typedef struct verikern_stability {
  size_t n_rows, n_clusters, n_subsamples, subsample_size, n_null;
  /* The sizes that HDBSCAN used for all rows; 0 with a caller's clusterer. */
  int64_t min_cluster_size, min_samples;
  /* The median of the first n_test_subsamples agreements. */
  double statistic;
  /* verikern_stability_p_value of the statistic and the null statistics. */
  double p_value;
  /* For each row, its cluster or -1. */
  int64_t* labels;
  /* For each cluster, the fraction in which it appears of the subsamples that contain one of
   * its rows; NaN if none does. */
  double* appearance;
  /* n_subsamples x subsample_size units, ascending: rows, or ranks among the distinct groups. */
  int64_t* subsamples;
  /* n_subsamples x n_clusters: the Jaccard value with the match, 0 without one, and NaN where the
   * subsample contains no member. */
  double* jaccard;
  /* For each subsample, the adjusted Rand index on the rows assigned both in it and in the full
   * data, times their fraction of its rows; 0 if either puts them in fewer than two clusters. */
  double* agreements;
  /* None if the statistic is 0, unless full_null is set. */
  double* null_statistics;
  /* n_rows x 2: the first two principal components, for plots. */
  double* projection;
} verikern_stability;

/* Returns the default of every option. */
VERIKERN_API verikern_stability_options verikern_stability_defaults(void);

/* `groups` is empty, or has a value for each row; rows with equal values are drawn together.
 * The subsamples come from a copy of `generator`, and null replicate k from its child number k. */
VERIKERN_API verikern_status verikern_cluster_stability(
    const verikern_context* context, verikern_matrix x, verikern_int_vector groups,
    const verikern_generator* generator, const verikern_stability_options* options,
    verikern_stability* stability, verikern_error* error);

/* (1 + the number of null statistics that are at least `statistic`) / (1 + their number). */
VERIKERN_API verikern_status verikern_stability_p_value(double statistic,
                                                        verikern_vector null_statistics,
                                                        double* p_value, verikern_error* error);

/* Frees the arrays and clears the struct. NULL is allowed. */
VERIKERN_API void verikern_stability_free(verikern_stability* stability);

VERIKERN_END_C

#endif
