// The row sums and the shadow sums have files of their own, so that a static link can omit them.
#include "verikern/c/sums.h"

#include <bit>

#include "core/arguments.hpp"
#include "core/call.hpp"
#include "sums/shadow_sum.hpp"
#include "sums/sums.hpp"

using namespace verikern;
using namespace verikern::fast;

namespace {

template <class Accumulator>
Accumulator& validate_accumulator(Accumulator* accumulator, const char* name) {
  if (!arith::ExactAccumulator::is_valid(require_pointer(accumulator, name).finite)) {
    fail(Status::invalid_argument, "%s was not zeroed before its first use", name);
  }
  return *accumulator;
}

}  // namespace

verikern_status verikern_exact_sum(const verikern_context* context, verikern_vector x, double* sum,
                                   verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    double& out = require_pointer(sum, "sum");
    out = sums::exact_sum(call, validate_view(x, "x"));
  });
}

verikern_status verikern_exact_dot(const verikern_context* context, verikern_vector x,
                                   verikern_vector y, double* dot, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    double& out = require_pointer(dot, "dot");
    out = sums::exact_dot(call, validate_view(x, "x"), validate_view(y, "y"));
  });
}

verikern_status verikern_exact_accumulator_push(const verikern_context* context, verikern_vector x,
                                                verikern_exact_accumulator* accumulator,
                                                verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_exact_accumulator& out = validate_accumulator(accumulator, "accumulator");
    const VectorView<double> terms = validate_view(x, "x");
    const std::uint64_t count = sums::add_term_counts(out.count, terms.size);
    arith::ExactAccumulator total(out.finite);
    out.term_flags |= sums::add_terms(call, total, terms);
    out.finite = total.state();
    out.count = count;
  });
}

// A finite term needs only integer arithmetic, and therefore no FloatEnvironment.
verikern_status verikern_exact_accumulator_add(double x, verikern_exact_accumulator* accumulator,
                                               verikern_error* error) {
  if (accumulator == nullptr || accumulator->count == UINT64_MAX ||
      !arith::ExactAccumulator::try_add(accumulator->finite, x)) {
    return verikern_exact_accumulator_push(nullptr, {&x, 1, 1}, accumulator, error);
  }
  ++accumulator->count;
  if (std::bit_cast<std::uint64_t>(x) != std::bit_cast<std::uint64_t>(-0.0))
    accumulator->term_flags |= sums::kHasOtherThanNegativeZero;
  return VERIKERN_OK;
}

verikern_status verikern_exact_accumulator_merge(const verikern_exact_accumulator* other,
                                                 verikern_exact_accumulator* accumulator,
                                                 verikern_error* error) {
  return run_call(nullptr, error, [&](Call&) {
    const verikern_exact_accumulator& addend = validate_accumulator(other, "other");
    verikern_exact_accumulator& out = validate_accumulator(accumulator, "accumulator");
    arith::ExactAccumulator total(out.finite);
    total.merge(arith::ExactAccumulator(addend.finite));
    out = {sums::add_term_counts(out.count, addend.count), out.term_flags | addend.term_flags,
           total.state()};
  });
}

verikern_status verikern_exact_accumulator_sum(const verikern_exact_accumulator* accumulator,
                                               double* sum, verikern_error* error) {
  return run_call(nullptr, error, [&](Call&) {
    const verikern_exact_accumulator& in = validate_accumulator(accumulator, "accumulator");
    require_pointer(sum, "sum") =
        sums::round_sum(arith::ExactAccumulator(in.finite), in.term_flags, in.count);
  });
}
