// Vectors that Z maps nearly to zero.
#pragma once

#include <optional>

#include "core/call.hpp"
#include "decision/approx/factors.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::decision::approx {

struct CandidateNullVectors {
  linalg::Matrix columns;
};

/// Proposes orthonormal null vectors for the first `count` dependent columns of `split`, whose
/// indices must be valid.
std::optional<CandidateNullVectors> propose_null_vectors(Call& call,
                                                         const CandidateColumnSplit& split,
                                                         std::size_t count);

/// Applies one least-squares correction on the other columns. `residual` is the normal matrix times
/// the vectors, and is overwritten.
void refine_null_vectors(Call& call, const CandidateColumnSplit& split, linalg::Block residual,
                         CandidateNullVectors& vectors);

}  // namespace verikern::fast::decision::approx
