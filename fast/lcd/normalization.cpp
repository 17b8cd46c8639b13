#include "lcd/normalization.hpp"

#include <algorithm>
#include <cmath>

#include "arith/double_bits.hpp"
#include "core/polling.hpp"
#include "lcd/principal_deviation.hpp"
#include "verikern/c/lcd.h"

namespace verikern::fast::lcd {
namespace {

/// The range of b_max, in largest principal deviations.
constexpr double kMinRelativeBMax = 1e-3, kMaxRelativeBMax = 1e12;

/// Replaces each coordinate x of column k by transform(x, k).
template <class Transform>
void transform_coordinates(Call& call, PointSet& set, const Transform& transform) {
  PollCounter poller(call);
  for (std::size_t k = 0; k < set.dim; ++k) {
    for (std::size_t i = 0; i < set.stored_count; ++i) {
      set.at(i, k) = transform(set.at(i, k), k);
      poller.add_work(1);
    }
  }
}

void scale_coordinates(Call& call, PointSet& set, int exponent) {
  transform_coordinates(
      call, set, [&](double x, std::size_t) { return arith::scale_by_power_of_two(x, exponent); });
}

/// Returns the maximum of sqrt(weight) |x| over all coordinates x. It is 0 only if every x is.
double find_max_weighted_magnitude(Call& call, const PointSet& set) {
  double max_magnitude = 0;
  for_each_polled_index(call, set.stored_count, set.dim, [&](std::size_t i) {
    double magnitude = 0;
    for (std::size_t k = 0; k < set.dim; ++k)
      magnitude = std::max(magnitude, std::fabs(set.at(i, k)));
    if (magnitude == 0) return;
    max_magnitude = std::max({max_magnitude, std::sqrt(set.weights[i]) * magnitude, 0x1p-1074});
  });
  return max_magnitude;
}

double scale_without_overflow(double value, int exponent, const char* name) {
  const double scaled = arith::scale_by_power_of_two(value, exponent);
  if (std::isinf(scaled)) fail(Status::unsupported, "%s overflows a double", name);
  return scaled;
}

}  // namespace

Normalization::Normalization(Call& call, PointSet& target, double b_max)
    : reference_point_(target.dim), mean_(target.dim, 0.0) {
  VERIKERN_ASSERT(!target.is_mirrored());
  if (!(b_max >= 0 && std::isfinite(b_max))) {
    fail(Status::invalid_argument, "b_max must be positive and finite, not %g", b_max);
  }
  const std::size_t heaviest = std::ranges::max_element(target.weights) - target.weights.begin();
  for (std::size_t k = 0; k < target.dim; ++k) reference_point_[k] = target.at(heaviest, k);
  transform_coordinates(call, target,
                        [&](double x, std::size_t k) { return x - reference_point_[k]; });
  const double max_magnitude = find_max_weighted_magnitude(call, target);
  if (max_magnitude == 0) {
    b_max_ = std::frexp(b_max, &exponent_);
    return;
  }

  // The first scaling keeps the variances from overflowing or underflowing.
  exponent_ = std::ilogb(max_magnitude);
  scale_coordinates(call, target, -exponent_);
  for_each_polled_index(call, target.dim, target.stored_count, [&](std::size_t k) {
    mean_[k] = compute_weighted_mean(call, target, target.column(k));
  });
  transform_coordinates(call, target, [&](double x, std::size_t k) { return x - mean_[k]; });

  const double deviation = compute_principal_deviation(call, target);
  const int deviation_exponent = std::ilogb(deviation);
  scale_coordinates(call, target, -deviation_exponent);
  for (double& entry : mean_) entry = std::ldexp(entry, -deviation_exponent);
  deviation_ = std::ldexp(deviation, -deviation_exponent);
  exponent_ += deviation_exponent;

  b_max_ = b_max == 0 ? VERIKERN_LCD_DEFAULT_B_MAX * deviation_ : std::ldexp(b_max, -exponent_);
  if (!(b_max_ >= kMinRelativeBMax * deviation_ && b_max_ <= kMaxRelativeBMax * deviation_)) {
    fail(Status::unsupported,
         "b_max, %g, must be from %g to %g times the largest principal deviation, %g", b_max,
         kMinRelativeBMax, kMaxRelativeBMax, std::ldexp(deviation_, exponent_));
  }
}

double Normalization::denormalize_length(double length, const char* name) const {
  return scale_without_overflow(length, exponent_, name);
}

double Normalization::denormalize_squared_length(double squared_length, const char* name) const {
  return scale_without_overflow(squared_length, 2 * exponent_, name);
}

void Normalization::normalize_points(Call& call, PointSet& set, const char* name) const {
  transform_coordinates(call, set, [&](double x, std::size_t k) {
    const double normalized =
        arith::scale_by_power_of_two(x - reference_point_[k], -exponent_) - mean_[k];
    if (std::fabs(normalized) <= kMaxCoordinate) return normalized;
    fail(Status::unsupported,
         "column %zu of %s is more than 1e300 principal deviations from the target", k, name);
  });
}

void Normalization::denormalize_points(Call& call, PointSet& set) const {
  transform_coordinates(call, set, [&](double x, std::size_t k) {
    return reference_point_[k] + denormalize_length(x + mean_[k], "a reduced point");
  });
}

}  // namespace verikern::fast::lcd
