/* Types and rules shared by every kernel of the C interface.
 *
 * Arguments come in one order: context, inputs, options, outputs, error. The context, the options
 * and the error may be NULL. A function that fails returns its status, describes the cause in
 * `error` and leaves every output untouched. Arrays in an output are allocated by the library;
 * give each to verikern_free. No function keeps state between calls, and all are thread-safe. */
#ifndef VERIKERN_C_CORE_H
#define VERIKERN_C_CORE_H

#include <stddef.h>
#include <stdint.h>

/* On Windows, define VERIKERN_DLL_IMPORT to call the DLL directly instead of through its import
 * library's thunks, and VERIKERN_DLL_EXPORT to compile the sources into a DLL of your own. */
#if defined(_WIN32) && defined(VERIKERN_DLL_EXPORT)
#define VERIKERN_API __declspec(dllexport)
#elif defined(_WIN32) && defined(VERIKERN_DLL_IMPORT)
#define VERIKERN_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define VERIKERN_API __attribute__((visibility("default")))
#else
#define VERIKERN_API
#endif

/* VERIKERN_DEFAULT states a field's default, and applies it in C++. */
#ifdef __cplusplus
#define VERIKERN_DEFAULT(value) = value
#else
#define VERIKERN_DEFAULT(value)
#endif

#if defined(__cplusplus) && defined(__clang__)
/* Clang warns of returning a struct with defaults, though C and C++ return it alike. */
#define VERIKERN_BEGIN_C           \
  _Pragma("clang diagnostic push") \
      _Pragma("clang diagnostic ignored \"-Wreturn-type-c-linkage\"") extern "C" {
#define VERIKERN_END_C \
  }                    \
  _Pragma("clang diagnostic pop")
#elif defined(__cplusplus) && defined(_MSC_VER)
/* The same warning in Visual C++. */
#define VERIKERN_BEGIN_C __pragma(warning(push)) __pragma(warning(disable : 4190)) extern "C" {
#define VERIKERN_END_C \
  }                    \
  __pragma(warning(pop))
#elif defined(__cplusplus)
#define VERIKERN_BEGIN_C extern "C" {
#define VERIKERN_END_C }
#else
#define VERIKERN_BEGIN_C
#define VERIKERN_END_C
#endif

VERIKERN_BEGIN_C

typedef enum verikern_status {
  VERIKERN_OK = 0,
  VERIKERN_INVALID_ARGUMENT = 1,
  VERIKERN_INFEASIBLE = 2,
  VERIKERN_NOT_POSITIVE_DEFINITE = 3,
  VERIKERN_NOT_CONVERGED = 4,
  VERIKERN_UNSUPPORTED = 5,
  VERIKERN_OVER_BUDGET = 6,
  VERIKERN_OUT_OF_MEMORY = 7,
  VERIKERN_CANCELLED = 8,
  VERIKERN_SINGULAR = 9
} verikern_status;

/* The cause and location of a failure, NUL-terminated. Indices in it count from 0. */
typedef struct verikern_error {
  char message[256];
} verikern_error;

/* How a call may run. A field left at zero takes its default. */
typedef struct verikern_context {
  /* Working memory, outputs included. Default 4 GiB. */
  double max_bytes VERIKERN_DEFAULT(0);
  /* Elementary operations, as each kernel's page counts them. Default 1e14. */
  double max_work VERIKERN_DEFAULT(0);
  /* Default 1. Results do not depend on it. */
  int32_t threads VERIKERN_DEFAULT(0);
  /* One bit of verikern_simd_targets(). Default: the best. */
  int64_t simd_target VERIKERN_DEFAULT(0);
  /* Called on the caller's thread with a fraction in [0, 1]. A nonzero return cancels the call. */
  int (*progress)(void* user, double fraction) VERIKERN_DEFAULT(nullptr);
  /* Called, on any of the call's threads, with the name of each tier (method) that runs. */
  void (*on_tier)(void* user, const char* tier) VERIKERN_DEFAULT(nullptr);
  void* user VERIKERN_DEFAULT(nullptr);
} verikern_context;

/* Strided views. Strides count elements and may be negative or zero; `data` is element 0. */
typedef struct verikern_vector {
  const double* data;
  size_t size;
  ptrdiff_t stride;
} verikern_vector;

typedef struct verikern_int_vector {
  const int64_t* data;
  size_t size;
  ptrdiff_t stride;
} verikern_int_vector;

typedef struct verikern_matrix {
  const double* data;
  size_t rows, cols;
  ptrdiff_t row_stride, col_stride;
} verikern_matrix;

/* Releases an array that the library returned. NULL is allowed. */
VERIKERN_API void verikern_free(void* array);

/* "invalid_argument" and so on. */
VERIKERN_API const char* verikern_status_name(int status);

/* The library's version, such as "0.1.0". */
VERIKERN_API const char* verikern_version(void);

/* One bit for each SIMD target that both this build and this processor have. Lower is better. */
VERIKERN_API int64_t verikern_simd_targets(void);
/* The name of one such bit, such as "AVX2". */
VERIKERN_API const char* verikern_simd_target_name(int64_t target);

/* Checks that this build does IEEE-754 arithmetic as written. VERIKERN_UNSUPPORTED names the fault.
 */
VERIKERN_API verikern_status verikern_self_test(verikern_error* error);

VERIKERN_END_C

#endif
