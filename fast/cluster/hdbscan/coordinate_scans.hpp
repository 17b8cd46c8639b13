// Vectorized passes over contiguous coordinates. All of them poll.
#pragma once

#include <span>

#include "cluster/hdbscan/common.hpp"

namespace verikern::fast::cluster::hdbscan {

bool are_all_finite(Call& call, std::span<const double> values);

struct ValueRange {
  double min = kInfinity, max = -kInfinity, min_nonzero_magnitude = kInfinity;
  /// If false, the other fields are arbitrary.
  bool is_finite = true;
};

ValueRange measure_range(Call& call, std::span<const double> values);

/// Whether each value is an integer multiple of 2^unit_exponent. That power and its reciprocal must
/// be normal.
bool are_all_multiples(Call& call, std::span<const double> values, int unit_exponent);

}  // namespace verikern::fast::cluster::hdbscan
