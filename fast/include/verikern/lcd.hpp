// Gaussian LCD samples. verikern/c/lcd.h describes the arguments and the results.
#pragma once

#include <optional>

#include "verikern/c/lcd.h"
#include "verikern/core.hpp"

namespace verikern {

using LcdSearch = verikern_lcd_search;
using LcdOptions = verikern_lcd_options;

/// Points, one a row, with equal weights unless some are given.
class WeightedPoints {
 public:
  WeightedPoints(MatrixView<double> points, std::optional<VectorView<double>> weights = {})
      : points_(to_c(points)) {
    if (weights) weights_ = to_c(*weights);
  }
  verikern_matrix points() const { return points_; }
  const verikern_vector* weights() const { return weights_ ? &*weights_ : nullptr; }

 private:
  verikern_matrix points_;
  std::optional<verikern_vector> weights_;
};

struct LcdObjective {
  double distance;
  Array<double> gradient;
};

struct LcdSamples {
  Array<double> points, weights;
  double distance, distance_before_whitening, gradient_norm;
  std::int64_t iterations;
};

struct ReducedSamples {
  Array<double> points, weights;
  double b_max, gradient_norm;
  std::int64_t iterations;
};

/// The distance to the standard Gaussian.
inline Result<double> lcd_distance(const WeightedPoints& set,
                                   double b_max = VERIKERN_LCD_DEFAULT_B_MAX,
                                   const Context& context = {}) {
  double distance = 0;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(lcd_distance)(&context, set.points(), set.weights(), b_max,
                                               &distance, error);
          },
          [&] { return distance; }};
}

/// The distance to another set. A `b_max` of 0 is the default of reduce_samples for that target.
inline Result<double> lcd_distance_between(const WeightedPoints& set, const WeightedPoints& target,
                                           double b_max = 0, const Context& context = {}) {
  double distance = 0;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(lcd_distance_between)(&context, set.points(), set.weights(),
                                                       target.points(), target.weights(), b_max,
                                                       &distance, error);
          },
          [&] { return distance; }};
}

inline Result<LcdObjective> lcd_objective(MatrixView<double> free_points, std::size_t num_points,
                                          double b_max = VERIKERN_LCD_DEFAULT_B_MAX,
                                          const Context& context = {}) {
  double distance = 0;
  double* gradient = nullptr;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(lcd_objective)(&context, to_c(free_points), num_points, b_max,
                                                &distance, &gradient, error);
          },
          [&] { return LcdObjective{distance, {gradient, free_points.rows * free_points.cols}}; }};
}

inline Result<LcdSamples> gaussian_lcd_samples(std::size_t dim, std::size_t num_points,
                                               const LcdOptions& options = {},
                                               const Context& context = {}) {
  verikern_lcd_samples out{};
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(gaussian_lcd_samples)(&context, dim, num_points, &options, &out,
                                                       error);
          },
          [&] {
            return LcdSamples{
                {out.points, num_points * dim}, {out.weights, num_points}, out.distance,
                out.distance_before_whitening,  out.gradient_norm,         out.iterations};
          }};
}

inline Result<ReducedSamples> reduce_samples(const WeightedPoints& set, std::size_t count,
                                             const LcdSearch& search = {},
                                             const Context& context = {}) {
  verikern_reduced_samples out{};
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(reduce_samples)(&context, set.points(), set.weights(), count,
                                                 &search, &out, error);
          },
          [&] {
            return ReducedSamples{{out.points, count * set.points().cols},
                                  {out.weights, count},
                                  out.b_max,
                                  out.gradient_norm,
                                  out.iterations};
          }};
}

}  // namespace verikern
