// Converts a solution to the caller's orientation and sign, and verifies it on request.
#pragma once

#include "assignment/operations.hpp"
#include "assignment/search.hpp"

namespace verikern::fast::assignment {

/// Whether a result must be built with its total and duals.
inline bool needs_duals(const Options& options) {
  return options.pairs_only == 0 || options.verify != 0;
}

/// The arrays are allocated in `output`.
verikern_assignment make_result(Arena& output, const Problem& problem, const SearchState& state,
                                bool with_duals);

/// Sets the shape and, unless options.omit_derived is set, the fields after it.
void add_derived_fields(Arena& output, const verikern_costs& cost, const Options& options,
                        verikern_assignment& result);

/// If options.verify is set, fails unless the certificate is valid, and then removes the total and
/// the duals if options.pairs_only is set.
void verify_if_requested(Call& call, const verikern_costs& cost, const Options& options,
                         verikern_assignment& result);

/// Fails with Status::infeasible, after writing `witness` if it is not null. If options.verify is
/// set, it verifies the witness first.
[[noreturn]] void fail_infeasible(Call& call, const verikern_costs& cost, const Options& options,
                                  const Problem& problem, const SearchState& state,
                                  verikern_assignment_witness* witness = nullptr);

}  // namespace verikern::fast::assignment
