/* A build that is broken on purpose: the real shared library, with one function overridden.
 * VERIKERN_FAULT chooses what goes wrong. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "verikern/c/sums.h"

verikern_status verikern_exact_sum(const verikern_context* context, verikern_vector x, double* sum,
                                   verikern_error* error) {
  __typeof__(verikern_exact_sum)* real = dlsym(RTLD_NEXT, "verikern_exact_sum");
  const verikern_status status = real(context, x, sum, error);
  const char* fault = getenv("VERIKERN_FAULT");
  if (status != VERIKERN_OK || fault == NULL) return status;
  if (strcmp(fault, "rounding") == 0) {
    *sum = x.size == 0 ? 0.0 : -0.0;
    for (size_t i = 0; i < x.size; ++i) *sum += x.data[(ptrdiff_t)i * x.stride];
  }
  if (x.size == 5 && strcmp(fault, "crash") == 0) abort();
  while (x.size == 5 && strcmp(fault, "hang") == 0) pause();
  return status;
}
