// Verified solutions and determinants of square matrices.
#pragma once

#include "core/call.hpp"
#include "decision/linear_system/logarithm.hpp"
#include "decision/linear_system/solution_bounds.hpp"

namespace verikern::fast::decision {

/// Encloses a^-1 b. Fails as `singular` exactly when a is.
SolutionEnclosure enclose_solution(Call& call, MatrixView<double> a, MatrixView<double> b);

/// For a singular a, the sign is 0 and both bounds are -infinity.
SignedLogarithm enclose_log_determinant(Call& call, MatrixView<double> a);

}  // namespace verikern::fast::decision
