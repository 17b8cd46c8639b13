// An estimate is a squared Euclidean distance summed in doubles, in any order, fused or not. For
// the cosine metric it is that between unit vectors, and for other norms it is the distance itself.
// Searches prune with estimates, and compute an exact distance only where an estimate cannot
// decide.
#pragma once

#include <bit>
#include <span>

#include "cluster/hdbscan/points.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The error bounds of Lemma (distance-estimate) and Lemma (lattice). They also hold for a key: an
/// estimate whose low bits are replaced by the position of a point.
struct EstimateModel {
  /// 0 for points on a lattice, whose estimates are exact.
  double relative_error = 0;
  /// Adding and subtracting this rounds to the nearest lattice square. It is 0 without a lattice.
  double rounding_offset = 0;
  std::uint64_t position_mask = 0;
  /// Depends on the query: see KdTree::get_model.
  double absolute_error = 0;
  /// An estimate approximates distance_factor * distance, or its square.
  double distance_factor = 1;
  bool is_squared = true;

  bool is_exact() const { return relative_error == 0; }

  double to_estimate(double distance) const {
    const double scaled = distance * distance_factor;
    return is_squared ? scaled * scaled : scaled;
  }
  /// The inverse of to_estimate, apart from distance_factor.
  double to_distance(double estimate) const { return is_squared ? std::sqrt(estimate) : estimate; }

  /// An estimate of at least this value belongs to a distance of at least `distance`.
  double get_upper_threshold(double distance) const {
    return (to_estimate(distance) * (1 + relative_error) + (absolute_error + rounding_offset)) -
           rounding_offset;
  }
  /// An estimate of at most this value belongs to a distance of at most `distance`.
  double get_lower_threshold(double distance) const {
    return (to_estimate(distance) * (1 - relative_error) + (rounding_offset - absolute_error)) -
           rounding_offset;
  }
  /// The uncertainty band of `estimate`: outside it, estimates are ordered as their distances are.
  double get_band_factor() const { return 1 + 3 * relative_error; }
  double get_band_top(double estimate) const {
    return estimate * get_band_factor() + 3 * absolute_error;
  }
  double get_band_bottom(double estimate) const {
    return estimate * (1 - 3 * relative_error) - 3 * absolute_error;
  }

  double make_key(double estimate, Index position) const {
    return std::bit_cast<double>((std::bit_cast<std::uint64_t>(estimate) & ~position_mask) |
                                 position);
  }
  double get_estimate(double key) const { return make_key(key, 0); }
  Index get_position(double key) const {
    return static_cast<Index>(std::bit_cast<std::uint64_t>(key) & position_mask);
  }
};

struct SearchScale {
  EstimateModel model;
  /// What the coordinates were divided by, in [1, 2).
  double divisor = 1;
};

/// Returns a model that holds for any query, and for distances that are divided by alpha.
EstimateModel make_floating_point_model(const Points& points, const Metric& metric);

/// Returns the tightest model for `points`. If all coordinates are small multiples of one number,
/// it may divide them exactly by that number's significand, which makes the estimates exact.
SearchScale prepare_estimates(Call& call, Points& points, const Metric& metric);

/// Converts distances between the divided points to those between the original points, each
/// rounded once. Requires scale.divisor != 1. See Lemma (scaled-lattice).
void restore_distances(Call& call, const SearchScale& scale, std::span<double> distances);

}  // namespace verikern::fast::cluster::hdbscan
