// Solves a problem of any form: a gated one here, and the others through solve.hpp.
#pragma once

#include "assignment/operations.hpp"
#include "assignment/solve.hpp"

namespace verikern::fast::assignment {

/// A caller's arguments, and where a proof of their infeasibility goes. `witness` may be null.
struct Request {
  const verikern_costs& cost;
  const Options& options;
  verikern_assignment_witness* witness = nullptr;
};

/// Returns the optimum, or fails as infeasible. `problem` is that of read_form or of read_problem
/// for `request`. Its unit may decrease, and its costs are read only if they are needed.
SearchState find_optimum(Call& call, Arena& scratch, const Request& request, Problem& problem,
                         SolveOptions options);

}  // namespace verikern::fast::assignment
