// Assignment with column capacities.
#pragma once

#include <span>

#include "assignment/operations.hpp"

namespace verikern::fast::assignment::capacity {

/// Returns one capacity for each of `col_count` columns. Rejects a negative one by index.
const std::int64_t* read_capacities(Arena& scratch, const verikern_int_vector& argument,
                                    std::size_t col_count);

/// As assignment::solve_assignment. Requires options.col_capacities.
verikern_assignment solve_assignment(Call& call, Arena& scratch, Arena& output,
                                     const verikern_costs& cost, const Options& options,
                                     verikern_assignment_witness* witness);

/// Rejects pairs that put more rows in a column than its capacity. Requires indices in range.
void check_loads(Call& call, Arena& scratch, const verikern_costs& cost, const Options& options,
                 std::span<const std::int64_t> pair_cols);

}  // namespace verikern::fast::assignment::capacity
