#pragma once

#include "assignment/bottleneck/threshold.hpp"

namespace verikern::fast::assignment::bottleneck {

/// Returns the caller's `cost`, in the caller's orientation and sign, with every pair forbidden
/// that `threshold` does not admit. `lists` must contain the admitted edges of `problem`.
verikern_costs make_admitted_costs(Call& call, Arena& scratch, const verikern_costs& cost,
                                   const Problem& problem, const EdgeList* lists,
                                   Threshold threshold);

/// Returns the caller's int64 from which an Edge with these fields was made.
inline std::int64_t restore_integer(Threshold cost, double sign) {
  return static_cast<std::int64_t>(sign * cost.cost) +
         (sign < 0 ? -cost.remainder : cost.remainder);
}

}  // namespace verikern::fast::assignment::bottleneck
