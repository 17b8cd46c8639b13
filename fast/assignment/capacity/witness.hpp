// Violations of Hall's condition, in which a column counts as often as its capacity.
#pragma once

#include <span>

#include "assignment/operations.hpp"

namespace verikern::fast::assignment::capacity {

/// Returns the rows and the columns whose flags are set, in arrays of `output`.
verikern_assignment_witness make_witness(Arena& output, std::span<const bool> has_row,
                                         std::span<const bool> has_col);

/// Fails with Status::infeasible, after writing `witness` if it is not null. If options.verify is
/// set, it verifies the witness first.
[[noreturn]] void fail_with_witness(Call& call, const verikern_costs& cost, const Options& options,
                                    const std::int64_t* capacities, const bool* has_row,
                                    const bool* has_col, verikern_assignment_witness* witness);

}  // namespace verikern::fast::assignment::capacity
