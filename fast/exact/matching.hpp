// See Lemma (structural-rank) in docs/theory/exact.md.
#pragma once

#include <cstddef>

#include "core/call.hpp"

namespace verikern::fast::exact {

/// Whether more than `count` nonzero entries of x lie in distinct rows and columns. If not, the
/// rank is at most `count`. It is fastest if x has at least as many rows as columns.
bool has_larger_matching(Call& call, MatrixView<double> x, std::size_t count);

}  // namespace verikern::fast::exact
