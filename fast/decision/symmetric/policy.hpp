// The thresholds of the congruence and Schur complement tiers. They affect only which matrices
// those decide, and how fast: every result is verified for the values that were used.
#pragma once

#include <array>
#include <cstddef>

namespace verikern::fast::decision::policy {

/// The inertia tries a congruence from this many small pivots, unless kMinRowsPerRemainingRow says
/// that their Schur complement is cheap. It takes about 10 factorizations, however many there are.
constexpr std::size_t kMinSmallPivotCount = 3;
/// The smallest eigenvalue magnitude that is looked for after a congruence. Those that come from
/// rounding a singular matrix are far above it, and the error of most factorizations is below it.
constexpr double kMinCongruenceMargin = 0x1p-30;
/// The error in each entry of a residual, for a right side of the order of 1.
constexpr double kResidualTolerance = 0x1p-100;

/// A step eliminates pivots down to this fraction of the largest entry. Smaller ones would slow the
/// refinement, and approach the error bound of the factorization.
constexpr double kPivotThreshold = 0x1p-22;
/// The threshold is multiplied by this if the signs of the pivot block cannot be proved.
constexpr double kPivotThresholdGrowth = 0x1p6;
constexpr double kMinPivotToRadius = 0x1p8;
/// No step is tried on a ball whose radius exceeds this fraction of its largest entry.
constexpr double kMaxRelativeRadius = 0x1p-16;

/// The margin that is proved for the pivot block, relative to its estimated smallest eigenvalue.
constexpr double kMarginFraction = 0x1p-6, kMaxMargin = 0x1p-14;
/// The refinement ends after a step that reduces the residual by less than this factor.
constexpr double kMaxResidualRatio = 0x1p-4;

/// The radii at which the first Schur complement is enclosed, in turn.
constexpr std::array kTargetRadii = {0x1p-90, 0x1p-124, 0x1p-168, 0x1p-264, 0x1p-396};
/// The index of the first radius for a bordered matrix, whose corner needs 47 correct bits.
constexpr std::size_t kFirstBorderedPrecision = 2;
/// While the first complement has at most this fraction of the rows, precision costs about as much
/// as a factorization. Then the first radius is skipped, and the exact rank waits for the last two.
constexpr std::size_t kMinRowsPerRemainingRow = 8;

}  // namespace verikern::fast::decision::policy
