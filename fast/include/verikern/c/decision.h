/* Certified decisions about a matrix: its rank, its inertia and the Newton decrement.
 *
 * Every answer is about the exact values of the doubles given. NaN and infinity are rejected, with
 * their index. A symmetric matrix is read from its lower triangle. */
#ifndef VERIKERN_C_DECISION_H
#define VERIKERN_C_DECISION_H

#include "verikern/c/core.h"

VERIKERN_BEGIN_C

/* c is size x size and row-major. Release c and s with verikern_free. */
typedef struct verikern_equilibrated {
  double* c;
  double* s;
  size_t size;
} verikern_equilibrated;

/* c_ij = g_ij / (s_i s_j), where s_j = sqrt(g_jj), or 1 if g_jj <= 0. Positive diagonal entries
 * become exactly 1, and the others are within 4 ulp. If `exact` is nonzero, each s_j is the power
 * of two that scales c_jj into [1, 4), and an entry that would round is VERIKERN_UNSUPPORTED. */
VERIKERN_API verikern_status verikern_equilibrate_gram(const verikern_context* context,
                                                       verikern_matrix g, int32_t exact,
                                                       verikern_equilibrated* equilibrated,
                                                       verikern_error* error);

/* A singular value is kept if it is nonzero and at least high = tol (1 + gap), and otherwise
 * dropped if it is at most low = tol / (1 + gap). The rank is certified if none is left between. */
typedef struct verikern_rank {
  int32_t certified;
  /* How many are kept, and how many are not dropped. Both are the rank if it is certified. */
  size_t rank_floor, rank_ceil;
  /* A lower bound on every kept value; infinite only if none is kept. */
  double sigma_r;
  /* An upper bound on every dropped value; 0 only if none is dropped, or all of those are 0. */
  double sigma_next;
  /* At most low / sigma_next and sigma_r / high, and at least 1. */
  double margin_low, margin_high;
  /* The largest value inside the band, estimated if it comes from a matrix. NaN if there is none,
   * or if the result is unfinished. */
  double sigma_in_band;
  double tol, gap;
  /* Ascending indices of columns whose removal leaves rank_ceil independent ones. Later
   * columns are dropped in preference to earlier ones. Release it with verikern_free. */
  int64_t* droppable;
  size_t droppable_count;
  /* Empty unless the budget ran out. Then the rank is not certified, rank_floor and rank_ceil are
   * only bounds on those counts, and droppable is empty. sigma_r, sigma_next and the margins still
   * hold for all kept and dropped values, including those that were not counted. */
  verikern_error unfinished;
  /* With the option find_negligible_columns, and otherwise NULL: the ascending indices of nonzero
   * columns whose norm is below tol times the largest, before any scaling. For a Gram matrix, its
   * diagonal entries are compared. Release it with verikern_free. */
  int64_t* negligible_columns;
  size_t negligible_count;
  /* An estimate: column droppable[k] depends on the kept columns dependency_columns[i], for
   * dependency_starts[k] <= i < dependency_starts[k + 1]. Both are NULL if dependency_policy or the
   * budget excluded them, or if the scaled matrix has entries beyond about 1e30. Release both with
   * verikern_free. */
  int64_t* dependency_starts;
  int64_t* dependency_columns;
} verikern_rank;

/* When a rank decision estimates the dependencies of its droppable columns. */
enum {
  VERIKERN_DEPENDENCIES_NEVER = 0,
  /* For at most max(2 rows, 256) columns. Beyond that, they take longer than the decision. */
  VERIKERN_DEPENDENCIES_UNLESS_WIDE = 1,
  VERIKERN_DEPENDENCIES_ALWAYS = 2
};

typedef struct verikern_rank_options {
  /* Nonzero to use `tol` instead of the default. */
  int32_t has_tol VERIKERN_DEFAULT(0);
  double tol VERIKERN_DEFAULT(0);
  double gap VERIKERN_DEFAULT(1);
  /* For verikern_gram_rank: how many rows were summed, or 0 if that is unknown. */
  int64_t n_rows VERIKERN_DEFAULT(0);
  /* The spacing at 1 of the type that the data were stored in, which the default tol follows: 2^-23
   * for float, 2^-10 for half precision, 2^-7 for bfloat16. 0 means double. It is below 1. */
  double input_epsilon VERIKERN_DEFAULT(0);
  /* Empty, or a number for each column that divides it in place of its norm. A Gram matrix becomes
   * g_ij / (s_i s_j). Each is finite and positive, or 0 for a zero column. */
  verikern_vector column_scales VERIKERN_DEFAULT({});
  /* Nonzero to fill negligible_columns. */
  int32_t find_negligible_columns VERIKERN_DEFAULT(0);
  /* One of VERIKERN_DEPENDENCIES_*. */
  int32_t dependency_policy VERIKERN_DEFAULT(0);
} verikern_rank_options;

/* Returns the options with the default tol, a gap of 1, and double input. */
VERIKERN_API verikern_rank_options verikern_rank_defaults(void);

/* The decision on the magnitudes of the given values, in any order. droppable is empty. */
VERIKERN_API verikern_status verikern_certified_rank(const verikern_context* context,
                                                     verikern_vector singular_values, double tol,
                                                     double gap, verikern_rank* rank,
                                                     verikern_error* error);

/* The decision on the true singular values of x with its nonzero columns scaled to unit length.
 * The default tol is max(rows, cols, 64) 2^-52 for doubles, and max(16, 4 sqrt(cols)) 2^-23 for
 * floats. docs/decision.md has the rule for any input_epsilon. */
VERIKERN_API verikern_status verikern_matrix_rank(const verikern_context* context,
                                                  verikern_matrix x,
                                                  const verikern_rank_options* options,
                                                  verikern_rank* rank, verikern_error* error);

/* The decision on the magnitudes of the true eigenvalues of the equilibrated g. It needs tol, or
 * else n_rows, which for doubles gives tol = max(n_rows, 64) cols 2^-52. */
VERIKERN_API verikern_status verikern_gram_rank(const verikern_context* context, verikern_matrix g,
                                                const verikern_rank_options* options,
                                                verikern_rank* rank, verikern_error* error);

/* min(rows, cols) bounds each, in descending order. Release both with verikern_free. */
typedef struct verikern_spectrum {
  double* lower;
  double* upper;
  size_t size;
} verikern_spectrum;

/* Encloses each singular value of x as it is, without scaling. */
VERIKERN_API verikern_status verikern_singular_value_bounds(const verikern_context* context,
                                                            verikern_matrix x,
                                                            verikern_spectrum* bounds,
                                                            verikern_error* error);

/* The rank over the real numbers. */
VERIKERN_API verikern_status verikern_exact_rank(const verikern_context* context, verikern_matrix x,
                                                 size_t* rank, verikern_error* error);

typedef struct verikern_signs {
  size_t positive, zero, negative;
} verikern_signs;

/* Exactly how many eigenvalues of the symmetric a have each sign. */
VERIKERN_API verikern_status verikern_inertia(const verikern_context* context, verikern_matrix a,
                                              verikern_signs* signs, verikern_error* error);

/* Exactly how many eigenvalues of the symmetric a are above tol (positive), from -tol to tol
 * inclusive (zero), and below -tol (negative). tol is absolute, finite and not negative. */
VERIKERN_API verikern_status verikern_inertia_with_tolerance(const verikern_context* context,
                                                             verikern_matrix a, double tol,
                                                             verikern_signs* signs,
                                                             verikern_error* error);

typedef struct verikern_enclosure {
  double lower, upper;
} verikern_enclosure;

/* For any z, its residual r = g - H z and a lower bound on H's eigenvalues, all taken as exact:
 * encloses g' H^-1 g. A bound that is not positive gives VERIKERN_NOT_POSITIVE_DEFINITE. */
VERIKERN_API verikern_status verikern_newton_decrement_enclosure(
    const verikern_context* context, double g_dot_z, double r_dot_z, double r_norm_sq,
    double lambda_min_lower, verikern_enclosure* enclosure, verikern_error* error);

/* Encloses the squared Newton decrement g' h^-1 g. z, a guess at h^-1 g, may be NULL and is not
 * trusted. VERIKERN_NOT_POSITIVE_DEFINITE is reported exactly when it is true. */
VERIKERN_API verikern_status verikern_newton_decrement(const verikern_context* context,
                                                       verikern_matrix h, verikern_vector g,
                                                       const verikern_vector* z,
                                                       verikern_enclosure* enclosure,
                                                       verikern_error* error);

/* As verikern_newton_decrement, and also returns h^-1 g, which Newton's method subtracts from its
 * iterate. The step has h.rows entries, and is refined to about working precision but not enclosed.
 * Release it with verikern_free. */
VERIKERN_API verikern_status verikern_newton_step(const verikern_context* context,
                                                  verikern_matrix h, verikern_vector g,
                                                  const verikern_vector* z,
                                                  verikern_enclosure* enclosure, double** step,
                                                  verikern_error* error);

VERIKERN_END_C

#endif
