/* Verified solutions of linear systems, and verified determinants.
 *
 * Every answer is about the exact values of the doubles given. NaN and infinity are rejected, with
 * their index. An ill-conditioned matrix takes more precision and time, and gets the same widths.
 */
#ifndef VERIKERN_C_LINEAR_SYSTEM_H
#define VERIKERN_C_LINEAR_SYSTEM_H

#include "verikern/c/core.h"

VERIKERN_BEGIN_C

/* Both arrays are rows x cols and row-major. Release both with verikern_free. */
typedef struct verikern_solution_enclosure {
  double* lower;
  double* upper;
  size_t rows, cols;
} verikern_solution_enclosure;

/* Encloses each entry of the solution x of a x = b, where a is square and each column of b is a
 * right-hand side. In each column, no interval is wider than 1e-14 of the largest |x_i|, apart from
 * rounding its ends outward where they underflow or overflow. VERIKERN_SINGULAR is reported exactly
 * when a is singular. */
VERIKERN_API verikern_status verikern_enclose_solution(const verikern_context* context,
                                                       verikern_matrix a, verikern_matrix b,
                                                       verikern_solution_enclosure* solution,
                                                       verikern_error* error);

typedef struct verikern_log_determinant {
  /* The exact sign of the determinant: -1, 0 or 1. */
  int32_t sign;
  /* Bounds on the natural logarithm of its magnitude. Both are -infinity if the sign is 0. */
  double lower, upper;
} verikern_log_determinant;

/* Encloses log |det a| for a square a, to a width of at most 1e-10 max(1, |log |det a||). */
VERIKERN_API verikern_status verikern_enclose_log_determinant(const verikern_context* context,
                                                              verikern_matrix a,
                                                              verikern_log_determinant* determinant,
                                                              verikern_error* error);

VERIKERN_END_C

#endif
