// Exact checks of the solver's answers, in O(rows x columns) or O(entries) operations. This
// directory includes nothing from the solver or from arith/: it reads the caller's arguments
// itself, and computes with the integers of integers.hpp. See Lemma (certificate).
//
// Each function requires `cost` and `options` that the C interface has accepted. It is safe if
// their arrays have changed since.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/call.hpp"
#include "verikern/c/bottleneck.h"

namespace verikern::fast::assignment::verify {

/// Fails with `failure_status`, naming the violated condition, unless the pairs are an assignment
/// with the stated total, and the duals prove it optimal among those that `fixed` and `barred`
/// allow.
void verify_certificate(Call& call, const verikern_costs& cost,
                        const verikern_assignment_options& options,
                        const verikern_assignment& certificate, Status failure_status);

/// As verify_certificate, with the costs above the bottleneck forbidden. The bottleneck must also
/// be the largest cost of a pair, and the witness must prove that smaller costs do not suffice.
/// Requires options with neither unmatched costs nor max_cardinality.
void verify_bottleneck_certificate(Call& call, const verikern_costs& cost,
                                   const verikern_assignment_options& options,
                                   const verikern_bottleneck_assignment& certificate,
                                   Status failure_status);

/// Fails with Status::not_converged unless the witness proves that no assignment exists.
void verify_witness(Call& call, const verikern_costs& cost,
                    const verikern_assignment_options& options,
                    const verikern_assignment_witness& witness);

/// Returns how much worse than the verified `optimal_total` the pairs are, in that total's unit, as
/// the fewest two's-complement words. Fails with Status::not_converged if they are no assignment.
std::vector<std::uint64_t> compute_excess(Call& call, const verikern_costs& cost,
                                          const verikern_assignment_options& options,
                                          std::span<const std::int64_t> rows,
                                          std::span<const std::int64_t> cols,
                                          const verikern_exact_array& optimal_total);

}  // namespace verikern::fast::assignment::verify
