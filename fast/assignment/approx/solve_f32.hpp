#pragma once

#include <optional>

#include "assignment/approx/candidate.hpp"

namespace verikern::fast::assignment {

/// Solves a dense problem in floats, with the same result on every SIMD target. It may have
/// unmatched costs. Returns nothing if no matching avoids the pairs that are forbidden or beyond
/// the range of float. A negative tolerance means that the prices are expected to be exact.
std::optional<CandidateAssignment> approx_solve_f32(Call& call, Arena& scratch,
                                                    const Problem& problem);

}  // namespace verikern::fast::assignment
