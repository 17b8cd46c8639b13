/* How this copy of the library was made. */
#ifndef VERIKERN_C_BUILD_INFO_H
#define VERIKERN_C_BUILD_INFO_H

#include "verikern/c/core.h"

VERIKERN_BEGIN_C

/* The strings are static: do not free them. */
typedef struct verikern_build {
  const char* version;
  /* "GNU 12.2.0" and so on. */
  const char* compiler;
  /* The host's flags, then the library's own, in the order that the compiler saw them. */
  const char* flags;
  /* "Linux x86_64" and so on. */
  const char* platform;
  /* "Highway 1.0.3, Boost 1.74.0" and so on. */
  const char* dependencies;
} verikern_build;

/* Describes this build. The strings are static. */
VERIKERN_API verikern_build verikern_build_info(void);

/* The kernel families of this build, separated by spaces, such as "sums assignment". The functions
 * of the other families are absent. The string is static. */
VERIKERN_API const char* verikern_build_families(void);

VERIKERN_END_C

#endif
