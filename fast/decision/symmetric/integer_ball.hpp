// Applies the Schur complement tier to a matrix of long integers.
#pragma once

#include <optional>

#include "decision/symmetric/signs.hpp"
#include "exact/integer.hpp"

namespace verikern::fast::decision {

/// Returns the inertia, if the tier proves every eigenvalue nonzero. A matrix of at most 12 rows,
/// for which exact elimination is as fast, gives nullopt.
std::optional<SignCounts> count_nonzero_signs(Call& call, const exact::SymmetricMatrix& matrix);

}  // namespace verikern::fast::decision
