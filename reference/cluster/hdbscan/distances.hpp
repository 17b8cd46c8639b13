#pragma once

#include "reference/core/matrix.hpp"
#include "reference/core/rational.hpp"
#include "verikern/c/hdbscan.h"

namespace verikern::reference {

/// Represents an infinite distance, level or lambda. It is so far above any finite one that sums
/// and comparisons treat it as infinite, and it converts to an infinite double.
const Rational& get_infinity();

/// A matrix whose entries are integers times `unit`.
struct FixedPointMatrix {
  Matrix<Integer> integers;
  Rational unit;
  /// Whether the specification allows another value for an entry. That happens only for a
  /// fractional p, at the edge of the band around a midpoint in which the even neighbour is taken.
  bool is_ambiguous = false;
};

inline bool has_points(const verikern_hdbscan_options& options) {
  return options.metric != VERIKERN_METRIC_PRECOMPUTED &&
         options.metric != VERIKERN_METRIC_EDGE_LIST;
}

/// The distance that a valid precomputed entry stands for.
Rational to_distance(double entry);

/// The distance between each two rows, rounded to 53 bits with no limit on the exponent. Points
/// must be finite.
FixedPointMatrix compute_distances(const Matrix<double>& x,
                                   const verikern_hdbscan_options& options);

/// Rounds value >= 0 to 53 bits, ties to even, with no limit on the exponent.
Rational round_to_53_bits(const Rational& value);

}  // namespace verikern::reference
