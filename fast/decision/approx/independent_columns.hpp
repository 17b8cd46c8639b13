#pragma once

#include <vector>

#include "decision/rank/band.hpp"
#include "decision/rank/scaled_matrix.hpp"

namespace verikern::fast::decision::approx {

struct CandidateColumns {
  std::vector<std::size_t> indices;
};

/// Proposes at most `count` columns of the input of z: in order, each one that does not nearly
/// depend on those before it. `sigma` estimates the count-th singular value. Requires
/// z.is_in_safe_range() and count > 0.
CandidateColumns propose_independent_columns(Call& call, const ScaledMatrix& z, const Band& band,
                                             std::size_t count, double sigma);

}  // namespace verikern::fast::decision::approx
