/* What the JavaScript side needs besides the C interface. */
#include <emscripten.h>
#include <stdlib.h>

#include "verikern/verikern.h"

EM_IMPORT(progress) int report_progress(void* user, double fraction);
EM_IMPORT(clusterer) int run_clusterer(void* user, verikern_matrix x, int64_t* labels);

/* A function of JavaScript has no address until C takes one. */
EMSCRIPTEN_KEEPALIVE void* progress_address(void) { return (void*)report_progress; }
EMSCRIPTEN_KEEPALIVE void* clusterer_address(void) { return (void*)run_clusterer; }

EMSCRIPTEN_KEEPALIVE void* allocate(size_t size) { return malloc(size); }
EMSCRIPTEN_KEEPALIVE void release(void* block) { free(block); }
