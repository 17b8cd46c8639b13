// The treatment of rounded data: docs/stability.md, "Rounded data".
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reference/core/matrix.hpp"

namespace verikern::reference {

/// x without its constant columns and with noise added, or nothing if no column is coarsely
/// rounded. The arithmetic is that of doubles, so the magnitudes in x must be far from their
/// limits.
std::optional<Matrix<double>> dither_rounded_columns(const Matrix<double>& x,
                                                     const std::vector<std::int64_t>& units);

/// Identical rows of x take the label that over half of them have, or else -1. The remaining
/// clusters are renumbered in order.
std::vector<std::int64_t> unify_repeated_rows(const Matrix<double>& x,
                                              const std::vector<std::int64_t>& labels);

}  // namespace verikern::reference
