// The verifier's own SIMD filter. It shares no code with the solver's.
#pragma once

#include <cstdint>
#include <span>

#include "core/call.hpp"

namespace verikern::fast::assignment::verify {

/// Takes up to 64 costs. Bit j of the result is set only if sign * costs[j] is above
/// line_bound + bounds[j], each rounded once.
template <class T>
using SlackFilter = std::uint64_t (*)(std::span<const T> costs, double sign, double line_bound,
                                      const double* bounds);

/// T is double, float or int64.
template <class T>
SlackFilter<T> get_slack_filter(const Call& call);

}  // namespace verikern::fast::assignment::verify
