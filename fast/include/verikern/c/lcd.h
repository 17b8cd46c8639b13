/* Deterministic samples that minimise the modified Cramer-von Mises distance between localized
 * cumulative distributions (LCD). docs/lcd.md defines the distance and bounds its error.
 *
 * Points are rows. Dimensions go up to 10,000 and coordinates up to 1e300. Weights are finite, not
 * negative and not all zero, and are normalised here; NULL means equal weights. b_max is the
 * largest kernel width, and 0 takes the default. Results do not depend on the number of threads;
 * they may differ by rounding between SIMD targets, and a search can then reach another minimum. */
#ifndef VERIKERN_C_LCD_H
#define VERIKERN_C_LCD_H

#include "verikern/c/core.h"
#include "verikern/c/random.h"

VERIKERN_BEGIN_C

/* In units of the target's largest principal standard deviation. */
#define VERIKERN_LCD_DEFAULT_B_MAX 70.0

/* The distance from a weighted set to the standard Gaussian. b_max is from 1 to 1e12. */
VERIKERN_API verikern_status verikern_lcd_distance(const verikern_context* context,
                                                   verikern_matrix points,
                                                   const verikern_vector* weights, double b_max,
                                                   double* distance, verikern_error* error);

/* The distance from one weighted set to another. b_max is from 1e-3 to 1e12 times the target's
 * largest principal standard deviation. */
VERIKERN_API verikern_status verikern_lcd_distance_between(
    const verikern_context* context, verikern_matrix points, const verikern_vector* weights,
    verikern_matrix target, const verikern_vector* target_weights, double b_max, double* distance,
    verikern_error* error);

/* The distance from the standard Gaussian to the mirrored set of `num_points` equal weights: the
 * num_points / 2 free points, their negatives, and the origin if num_points is odd. The gradient
 * is with respect to the free points, row-major. */
VERIKERN_API verikern_status verikern_lcd_objective(const verikern_context* context,
                                                    verikern_matrix free_points, size_t num_points,
                                                    double b_max, double* distance,
                                                    double** gradient, verikern_error* error);

/* Options of the search for a local minimum. A field left at zero takes its default. The search is
 * VERIKERN_OVER_BUDGET before it starts unless max_work covers its estimated number of iterations
 * (see docs/lcd.md), or max_iter if that is smaller. */
typedef struct verikern_lcd_search {
  double b_max VERIKERN_DEFAULT(0);
  /* The number of L-BFGS runs. The one with the lowest distance is returned. Default 1. */
  int64_t restarts VERIKERN_DEFAULT(0);
  /* A run that needs more iterations fails as VERIKERN_NOT_CONVERGED. Default 200,000. */
  int64_t max_iter VERIKERN_DEFAULT(0);
  /* A run ends once gradient_norm is at most this. The default depends on the number of points. */
  double tolerance VERIKERN_DEFAULT(0);
  /* The initial points of the first run: all the points, or the free ones of a mirrored set. */
  verikern_matrix start VERIKERN_DEFAULT({});
  /* Other initial points use standard normals, which come from `draw_normals` if it is set, else
   * from `generator` if it is set, else from `seed`. The generator advances only on success. */
  uint64_t seed VERIKERN_DEFAULT(0);
  verikern_generator* generator VERIKERN_DEFAULT(nullptr);
  /* Called on the caller's thread to write `count` normals. A nonzero return cancels the call. */
  int (*draw_normals)(void* user, double* normals, size_t count) VERIKERN_DEFAULT(nullptr);
  void* user VERIKERN_DEFAULT(nullptr);
} verikern_lcd_search;

typedef struct verikern_lcd_options {
  verikern_lcd_search search VERIKERN_DEFAULT({});
  /* Nonzero: do not whiten the optimum to mean 0 and covariance I. */
  int32_t no_cov_match VERIKERN_DEFAULT(0);
  /* Nonzero: optimise each point independently, not in mirrored pairs. */
  int32_t asymmetric VERIKERN_DEFAULT(0);
  /* Unless empty, each point z becomes mean + L z, with L from verikern_covariance_factor(cov). */
  verikern_vector mean VERIKERN_DEFAULT({});
  verikern_matrix cov VERIKERN_DEFAULT({});
  /* In place of cov: any L with dim rows. The points z, and `start`, then have factor.cols
   * dimensions. */
  verikern_matrix factor VERIKERN_DEFAULT({});
} verikern_lcd_options;

/* The scalar fields describe the best run's points, before mean and cov are applied. */
typedef struct verikern_lcd_samples {
  /* num_points x dim. A mirrored set lists the origin if any, the free points, their negatives. */
  double* points;
  /* Each is 1 / num_points. */
  double* weights;
  double distance;
  double distance_before_whitening;
  /* The largest magnitude in the gradient, before whitening. */
  double gradient_norm;
  int64_t iterations;
} verikern_lcd_samples;

/* Equally weighted points that approximate a Gaussian. Matching the covariance needs at least
 * 2 dim mirrored points, or dim + 1 without symmetry. */
VERIKERN_API verikern_status verikern_gaussian_lcd_samples(const verikern_context* context,
                                                           size_t dim, size_t num_points,
                                                           const verikern_lcd_options* options,
                                                           verikern_lcd_samples* samples,
                                                           verikern_error* error);
VERIKERN_API void verikern_lcd_samples_free(verikern_lcd_samples* samples);

/* It has no distance, which costs a sum over all pairs of the input: see
 * verikern_lcd_distance_between. */
typedef struct verikern_reduced_samples {
  /* count x dim. */
  double* points;
  /* Each is 1 / count. */
  double* weights;
  /* The caller's value, or the default that was computed. */
  double b_max;
  double gradient_norm;
  int64_t iterations;
} verikern_reduced_samples;

/* `count` equally weighted points that approximate a weighted set. */
VERIKERN_API verikern_status verikern_reduce_samples(const verikern_context* context,
                                                     verikern_matrix points,
                                                     const verikern_vector* weights, size_t count,
                                                     const verikern_lcd_search* search,
                                                     verikern_reduced_samples* reduced,
                                                     verikern_error* error);
VERIKERN_API void verikern_reduced_samples_free(verikern_reduced_samples* reduced);

VERIKERN_END_C

#endif
