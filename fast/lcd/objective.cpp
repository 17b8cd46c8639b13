#include "lcd/objective.hpp"

#include <algorithm>
#include <cmath>

#include "arith/error_free.hpp"
#include "core/polling.hpp"
#include "lcd/compensated_sum.hpp"

namespace verikern::fast::lcd {
namespace {

/// Lemma (gram-distance).
constexpr double kStrictGramRatio = 0x1p-6;
/// Estimate (run-length).
constexpr double kMinRunLength = 16;

}  // namespace

PairAccuracy select_distance_accuracy(const PairPotential& potential) {
  return {
      .run_length = kPlainAccuracy.run_length,
      .min_gram_ratio = potential.is_bounded ? kStrictGramRatio : kPlainAccuracy.min_gram_ratio};
}

PairAccuracy select_gradient_accuracy(const ErrorScales& scales) {
  const double capped_squared_norm =
      std::min(scales.max_squared_norm, 200 * scales.b_max * scales.b_max);
  const double radius = std::sqrt(scales.total_variance + capped_squared_norm);
  // The ratio is infinite if every point is at the origin, and may be NaN during a line search.
  const double ratio = radius / scales.max_coordinate;
  constexpr auto kMaxRunLength = static_cast<double>(kPlainAccuracy.run_length);
  const double run_length =
      ratio > 1 ? std::min(kMinRunLength * ratio, kMaxRunLength) : kMinRunLength;
  return {.run_length = static_cast<std::size_t>(run_length), .min_gram_ratio = kStrictGramRatio};
}

double add_mean_term(Call& call, const PointSet& set, const double* target_mean, double kappa,
                     double* gradient, Summation summation) {
  VERIKERN_ASSERT(!set.is_mirrored());
  CompensatedSum squared_offset;
  for_each_polled_index(call, set.dim, set.stored_count, [&](std::size_t k) {
    // For a large b_max this term is most of the distance, so the mean is refined once.
    const double mean = compute_weighted_mean(call, set, set.column(k));
    const double correction =
        summation == Summation::plain ? 0 : compute_weighted_mean(call, set, set.column(k), mean);
    const auto [offset, offset_error] =
        arith::two_sum(mean, correction - (target_mean != nullptr ? target_mean[k] : 0));
    squared_offset.add(arith::Rounded<double>{offset * offset, 2 * offset * offset_error});
    if (gradient == nullptr) return;
    const double derivative = -kappa / 2 * offset / set.total_weight;
    for (std::size_t i = 0; i < set.stored_count; ++i) {
      gradient[k * set.stride + i] += derivative * set.weights[i];
    }
  });
  return -kappa / 4 * squared_offset.get_value();
}

Evaluation sum_distance_terms(double first, double second, double mean_term,
                              double total_variance) {
  constexpr double kRelativeError = 0x1p-47;
  const double magnitude = std::fabs(first) + std::fabs(second) + std::fabs(mean_term);
  return {first + second + mean_term, kRelativeError * (magnitude + total_variance)};
}

}  // namespace verikern::fast::lcd
