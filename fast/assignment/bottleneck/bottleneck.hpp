// The bottleneck operations of the C interface.
#pragma once

#include "assignment/operations.hpp"
#include "verikern/c/bottleneck.h"

namespace verikern::fast::assignment::bottleneck {

/// The result owns its arrays. `witness` may be null.
verikern_bottleneck_assignment solve_bottleneck(Call& call, const verikern_costs& cost,
                                                const Options& options,
                                                verikern_assignment_witness* witness);

void verify_bottleneck(Call& call, const verikern_costs& cost, const Options& options,
                       const verikern_bottleneck_assignment& certificate);

}  // namespace verikern::fast::assignment::bottleneck
