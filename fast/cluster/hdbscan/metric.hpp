#pragma once

#include <cmath>

#include "verikern/c/hdbscan.h"

namespace verikern::fast::cluster::hdbscan {

/// Larger exponents would make the exact comparison of a Minkowski distance too slow.
constexpr double kMaxMinkowskiExponent = 64;

struct Metric {
  /// Minkowski distances with p = 1, 2 or infinity have their own kinds.
  verikern_metric kind = VERIKERN_METRIC_EUCLIDEAN;
  double p = 2;

  bool is_precomputed() const {
    return kind == VERIKERN_METRIC_PRECOMPUTED || kind == VERIKERN_METRIC_EDGE_LIST;
  }
  bool is_cosine() const { return kind == VERIKERN_METRIC_COSINE; }
  bool has_integer_exponent() const { return p == std::trunc(p); }
  /// Whether searches sum squared differences of coordinates.
  bool sums_squares() const { return kind == VERIKERN_METRIC_EUCLIDEAN || is_cosine(); }
};

}  // namespace verikern::fast::cluster::hdbscan
