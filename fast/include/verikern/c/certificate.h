/* Certificates for the decisions about a matrix, and their exact checker.
 *
 * A certificate is text from which an answer can be verified in integer arithmetic, without
 * trusting the code that found the answer. docs/certificates/matrix.md defines the format.
 *
 * Each verikern_make_..._certificate takes the input and the answer that was computed for it. Every
 * true answer has a certificate, and a false one is VERIKERN_INVALID_ARGUMENT. A symmetric matrix
 * is read from its lower triangle. */
#ifndef VERIKERN_C_CERTIFICATE_H
#define VERIKERN_C_CERTIFICATE_H

#include "verikern/c/core.h"
#include "verikern/c/decision.h"

/* The first token of every matrix certificate. */
#define VERIKERN_MATRIX_CERTIFICATE_MAGIC "verikern-matrix-certificate"

VERIKERN_BEGIN_C

/* `size` ASCII characters, followed by a NUL. Release `text` with verikern_free. */
typedef struct verikern_certificate {
  char* text;
  size_t size;
} verikern_certificate;

/* Proves that `signs` counts the eigenvalues of a above tol, within tol of zero, and below -tol. */
VERIKERN_API verikern_status verikern_make_inertia_certificate(const verikern_context* context,
                                                               verikern_matrix a,
                                                               verikern_signs signs, double tol,
                                                               verikern_certificate* certificate,
                                                               verikern_error* error);

/* Proves that x has this rank over the real numbers. */
VERIKERN_API verikern_status verikern_make_exact_rank_certificate(const verikern_context* context,
                                                                  verikern_matrix x, size_t rank,
                                                                  verikern_certificate* certificate,
                                                                  verikern_error* error);

/* Proves the counts, sigma_r, sigma_next, the margins and the droppable columns of a finished
 * result of verikern_matrix_rank. `column_scales` is empty, or is the option that gave that result.
 */
VERIKERN_API verikern_status verikern_make_matrix_rank_certificate(
    const verikern_context* context, verikern_matrix x, const verikern_rank* decision,
    verikern_vector column_scales, verikern_certificate* certificate, verikern_error* error);

/* The same for a result of verikern_gram_rank. */
VERIKERN_API verikern_status verikern_make_gram_rank_certificate(
    const verikern_context* context, verikern_matrix g, const verikern_rank* decision,
    verikern_vector column_scales, verikern_certificate* certificate, verikern_error* error);

/* Proves that h is positive definite, and that `enclosure` contains g' h^-1 g. */
VERIKERN_API verikern_status verikern_make_decrement_certificate(
    const verikern_context* context, verikern_matrix h, verikern_vector g,
    verikern_enclosure enclosure, verikern_certificate* certificate, verikern_error* error);

typedef enum verikern_certificate_kind {
  VERIKERN_INERTIA_CERTIFICATE = 0,
  VERIKERN_EXACT_RANK_CERTIFICATE = 1,
  VERIKERN_MATRIX_RANK_CERTIFICATE = 2,
  VERIKERN_GRAM_RANK_CERTIFICATE = 3,
  VERIKERN_DECREMENT_CERTIFICATE = 4
} verikern_certificate_kind;

/* What a certificate claims. Fields that its kind does not have are 0. */
typedef struct verikern_matrix_statement {
  /* A verikern_certificate_kind, and its name in the format. The name is a static string. */
  int32_t kind;
  const char* kind_name;
  int64_t rows, cols;
  double tol, gap;
  int64_t positive, zero, negative;
  /* For an exact rank, both are that rank. */
  int64_t rank_floor, rank_ceil;
  double sigma_r, sigma_next, margin_low, margin_high;
  double lower, upper;
  /* Release both arrays with verikern_free. */
  double* column_scales;
  size_t column_scale_count;
  int64_t* droppable;
  size_t droppable_count;
} verikern_matrix_statement;

/* Parses `size` bytes of text, and verifies nothing. Malformed text is VERIKERN_INVALID_ARGUMENT.
 */
VERIKERN_API verikern_status verikern_read_matrix_certificate(const verikern_context* context,
                                                              const char* text, size_t size,
                                                              verikern_matrix_statement* statement,
                                                              verikern_error* error);

typedef struct verikern_certificate_verdict {
  int32_t valid;
  /* The statement that was proved, or else the condition that failed. NUL-terminated. */
  char reason[1024];
} verikern_certificate_verdict;

/* Verifies a certificate against the matrix x in exact arithmetic. g is the gradient for a
 * decrement, and otherwise NULL. An invalid certificate is a verdict; malformed text is an error.
 */
VERIKERN_API verikern_status verikern_check_matrix_certificate(
    const verikern_context* context, const char* text, size_t size, verikern_matrix x,
    const verikern_vector* g, verikern_certificate_verdict* verdict, verikern_error* error);

VERIKERN_END_C

#endif
