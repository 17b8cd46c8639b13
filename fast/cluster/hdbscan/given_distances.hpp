// The rules for distances that the caller provides, in a matrix or a list.
#pragma once

#include <algorithm>

#include "cluster/hdbscan/dendrogram.hpp"

namespace verikern::fast::cluster::hdbscan {

/// A distance from here to 0 is rounding error, as in 1 - u.v for unit vectors in single precision.
constexpr double kMinAcceptedDistance = -0x1p-18;

/// Throws the error for the entry `value` of x, which is NaN or below kMinAcceptedDistance.
[[noreturn]] void reject_distance(double value, std::size_t row, std::size_t col);

/// Returns the distance that an entry of x stands for, which is never -0.
inline double accept_distance(double value, std::size_t row, std::size_t col) {
  if (!(value >= kMinAcceptedDistance)) reject_distance(value, row, col);
  return value > 0 ? value : 0;
}

/// The quotient is a double, and stays finite if `distance` is.
inline double divide_by_alpha(double distance, double alpha) {
  return distance == kInfinity ? distance
                               : std::min(distance / alpha, std::numeric_limits<double>::max());
}

/// Scales the finite levels into [kMinLevel, kMaxLevel], and the core distances with them.
void normalize_levels(Dendrogram& dendrogram);

}  // namespace verikern::fast::cluster::hdbscan
