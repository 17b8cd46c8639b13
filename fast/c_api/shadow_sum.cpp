#include "sums/shadow_sum.hpp"
#include "core/arguments.hpp"
#include "core/call.hpp"
#include "core/float_environment.hpp"
#include "sums/sums.hpp"
#include "verikern/c/sums.h"

using namespace verikern;
using namespace verikern::fast;

namespace {

template <class Vector>
verikern_status push_to_shadow_sum(const verikern_context* context, const Vector& x,
                                   sums::ShadowSum* accumulator, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    sums::ShadowSum& out = require_pointer(accumulator, "accumulator");
    out = sums::merge_shadow_sums(
        out, sums::sum_pairwise(call, validate_view(VectorView(x.data, x.size, x.stride), "x")));
  });
}

}  // namespace

verikern_status verikern_shadow_sum_push(const verikern_context* context, verikern_vector x,
                                         verikern_shadow_sum* accumulator, verikern_error* error) {
  return push_to_shadow_sum(context, x, accumulator, error);
}

verikern_status verikern_shadow_sum_push_floats(const verikern_context* context,
                                                verikern_float_vector x,
                                                verikern_shadow_sum* accumulator,
                                                verikern_error* error) {
  return push_to_shadow_sum(context, x, accumulator, error);
}

verikern_status verikern_shadow_sum_push_ints(const verikern_context* context,
                                              verikern_int_vector x,
                                              verikern_shadow_sum* accumulator,
                                              verikern_error* error) {
  return push_to_shadow_sum(context, x, accumulator, error);
}

verikern_status verikern_shadow_sum_add(double x, verikern_shadow_sum* accumulator,
                                        verikern_error* error) {
  if (accumulator == nullptr || accumulator->count == UINT64_MAX)
    return verikern_shadow_sum_push(nullptr, {&x, 1, 1}, accumulator, error);
  const FloatEnvironment environment;
  sums::add_term(*accumulator, x);
  return VERIKERN_OK;
}

verikern_status verikern_shadow_sum_merge(const verikern_shadow_sum* other,
                                          verikern_shadow_sum* accumulator, verikern_error* error) {
  return run_call(nullptr, error, [&](Call&) {
    sums::ShadowSum& out = require_pointer(accumulator, "accumulator");
    out = sums::merge_shadow_sums(out, require_pointer(other, "other"));
  });
}

verikern_status verikern_shadow_sum_rounding_floor(const verikern_shadow_sum* accumulator,
                                                   double* floor, verikern_error* error) {
  return run_call(nullptr, error, [&](Call&) {
    const sums::ShadowSum& in = require_pointer(accumulator, "accumulator");
    require_pointer(floor, "floor") = sums::summation_floor(in.abs_sum, in.depth, 0x1p-53);
  });
}

verikern_status verikern_summation_floor(double abs_sum, uint64_t depth, double unit_roundoff,
                                         double* floor, verikern_error* error) {
  return run_call(nullptr, error, [&](Call&) {
    require_pointer(floor, "floor") = sums::summation_floor(abs_sum, depth, unit_roundoff);
  });
}
