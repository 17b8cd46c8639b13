// Columns that are tiny beside the largest one. Scaling hides them from the rank decision.
#pragma once

#include <vector>

#include "decision/rank/scaled_matrix.hpp"

namespace verikern::fast::decision {

/// Returns the ascending indices of the nonzero columns of the input of z whose norm is below `tol`
/// times the largest, compared exactly. For a symmetric input, diagonal entries stand for norms.
std::vector<std::size_t> find_negligible_columns(Call& call, const ScaledMatrix& z, double tol);

}  // namespace verikern::fast::decision
