/* Random streams, bit-identical to numpy.random.default_rng(seed). Not for cryptography. */
#ifndef VERIKERN_C_RANDOM_H
#define VERIKERN_C_RANDOM_H

#include "verikern/c/core.h"

VERIKERN_BEGIN_C

/* A seed of any size, as 32-bit words with the least significant first. No words mean 0. */
typedef struct verikern_seed {
  const uint32_t* words;
  size_t size;
} verikern_seed;

/* A PCG64 stream, filled by verikern_generator_seed. The fields are private. A copy repeats the
 * stream. A call that fails leaves it unchanged. It is not thread-safe. */
typedef struct verikern_generator {
  uint64_t state_low, state_high, increment_low, increment_high;
  uint32_t has_spare, spare;
  uint32_t pool[4], hash;
  uint32_t children;
} verikern_generator;

/* Initializes `generator` as numpy.random.default_rng(seed) does. */
VERIKERN_API verikern_status verikern_generator_seed(verikern_seed seed,
                                                     verikern_generator* generator,
                                                     verikern_error* error);

/* `count` new generators, independent of the parent and of its other children. The parent's own
 * draws neither affect them nor change. A generator has at most 2^32 - 1 children. */
VERIKERN_API verikern_status verikern_generator_spawn(const verikern_context* context,
                                                      verikern_generator* generator, size_t count,
                                                      verikern_generator** children,
                                                      verikern_error* error);

/* The next `count` 64-bit words. */
VERIKERN_API verikern_status verikern_random_raw(const verikern_context* context,
                                                 verikern_generator* generator, size_t count,
                                                 uint64_t** words, verikern_error* error);

/* The next `count` draws from the standard normal distribution. */
VERIKERN_API verikern_status verikern_standard_normal(const verikern_context* context,
                                                      verikern_generator* generator, size_t count,
                                                      double** normals, verikern_error* error);

/* `count` successive permutations of 0 .. n - 1, as rows. n is at most 2^32 - 1. */
VERIKERN_API verikern_status verikern_random_permutations(const verikern_context* context,
                                                          verikern_generator* generator, size_t n,
                                                          size_t count, int64_t** permutations,
                                                          verikern_error* error);

/* `count` draws L z + mean, as rows, where z is the next mean.size standard normals and L is
 * verikern_covariance_factor(cov), whose errors apply even to zero draws. */
VERIKERN_API verikern_status verikern_random_multivariate_normal(
    const verikern_context* context, verikern_generator* generator, verikern_vector mean,
    verikern_matrix cov, size_t count, double** draws, verikern_error* error);

/* `count` draws L z + mean, as rows, where L is `factor`, any matrix with mean.size rows, and z is
 * the next factor.cols standard normals. Their covariance is L L^T, which may be singular. A draw
 * that overflows is VERIKERN_UNSUPPORTED. */
VERIKERN_API verikern_status verikern_random_multivariate_normal_from_factor(
    const verikern_context* context, verikern_generator* generator, verikern_vector mean,
    verikern_matrix factor, size_t count, double** draws, verikern_error* error);

/* The lower Cholesky factor of the lower triangle of cov, row-major, the same on every processor.
 * VERIKERN_NOT_POSITIVE_DEFINITE is decided exactly, and the matrix is never repaired. */
VERIKERN_API verikern_status verikern_covariance_factor(const verikern_context* context,
                                                        verikern_matrix cov, double** factor,
                                                        verikern_error* error);

VERIKERN_END_C

#endif
