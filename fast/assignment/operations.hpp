// The operations of the C interface.
#pragma once

#include "assignment/problem.hpp"

namespace verikern::fast::assignment {

using Options = verikern_assignment_options;

/// The result's arrays are allocated in `output`. `witness` may be null.
verikern_assignment solve_assignment(Call& call, Arena& scratch, Arena& output,
                                     const verikern_costs& cost, const Options& options,
                                     verikern_assignment_witness* witness);

/// Problem k has options[k].
verikern_assignment_list solve_batch(Call& call, VectorView<verikern_costs> costs,
                                     VectorView<Options> options);

verikern_assignment_list find_k_best(Call& call, const verikern_costs& cost, std::size_t k,
                                     const Options& options);

verikern_assignment_verdict check_assignment(Call& call, const verikern_costs& cost,
                                             VectorView<std::int64_t> rows,
                                             VectorView<std::int64_t> cols, const Options& options);

void verify_assignment(Call& call, const verikern_costs& cost, const Options& options,
                       const verikern_assignment& certificate);

}  // namespace verikern::fast::assignment
