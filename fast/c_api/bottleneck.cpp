#include "verikern/c/bottleneck.h"

#include "assignment/bottleneck/bottleneck.hpp"
#include "core/arguments.hpp"

using namespace verikern;
using namespace verikern::fast;
using namespace verikern::fast::assignment;

verikern_status verikern_solve_bottleneck_assignment(const verikern_context* context,
                                                     const verikern_costs* cost,
                                                     const verikern_assignment_options* options,
                                                     verikern_bottleneck_assignment* result,
                                                     verikern_assignment_witness* witness,
                                                     verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_bottleneck_assignment& out = require_pointer(result, "result");
    out = bottleneck::solve_bottleneck(call, require_pointer(cost, "cost"),
                                       resolve_options(options), witness);
  });
}

verikern_status verikern_verify_bottleneck_assignment(
    const verikern_context* context, const verikern_costs* cost,
    const verikern_bottleneck_assignment* certificate, const verikern_assignment_options* options,
    verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    bottleneck::verify_bottleneck(call, require_pointer(cost, "cost"), resolve_options(options),
                                  require_pointer(certificate, "certificate"));
  });
}
