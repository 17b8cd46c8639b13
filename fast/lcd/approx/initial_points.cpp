// Stratified resampling: G. Kitagawa, "Monte Carlo filter and smoother for non-Gaussian nonlinear
// state space models", Journal of Computational and Graphical Statistics 5(1), 1996.
#include "lcd/approx/initial_points.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/polling.hpp"
#include "lcd/whitening.hpp"

namespace verikern::fast::lcd::approx {
namespace {

/// Returns the standard deviation of the jitter of each coordinate. It is proportional to that
/// coordinate's deviation, so a constant coordinate stays exact.
Buffer<double> compute_jitter_scales(Call& call, const MixtureTarget& target) {
  constexpr double kRelativeJitter = 0.05;
  const PointSet& set = target.set;
  Buffer<double> scales(set.dim);
  for_each_polled_index(call, set.dim, set.stored_count, [&](std::size_t k) {
    double sum_of_squares = 0;
    for (std::size_t j = 0; j < set.stored_count; ++j) {
      sum_of_squares += set.weights[j] * set.at(j, k) * set.at(j, k);
    }
    const double deviation = std::sqrt(sum_of_squares / set.total_weight);
    scales[k] = kRelativeJitter * deviation * std::min(1.0, target.b_max);
  });
  return scales;
}

/// Whether each weight of `target` is a multiple of 1 / point_count. Resampling then reproduces the
/// target, which is the global minimum.
bool is_reproducible(Call& call, const PointSet& target, double point_count) {
  constexpr double kMaxDeviation = 1e-9;
  bool are_multiples = true;
  for_each_polled_index(call, target.stored_count, [&](std::size_t j) {
    const double copy_count = target.weights[j] / target.total_weight * point_count;
    are_multiples = are_multiples && std::fabs(copy_count - std::round(copy_count)) < kMaxDeviation;
  });
  return are_multiples;
}

}  // namespace

CandidatePoints draw_gaussian_initial_points(Call& call, PointSetShape shape,
                                             NormalSource& normal_source) {
  PointSet set(call, shape);
  const Buffer<double> normals = normal_source.draw_normals(set.dim * set.free_count);
  const auto copy_normals = [&] {
    for_each_polled_index(call, set.dim, set.free_count, [&](std::size_t k) {
      std::copy_n(&normals[k * set.free_count], set.free_count, set.column(k));
    });
  };
  copy_normals();
  if (can_whiten(shape) && !whiten_points(call, set)) copy_normals();
  corrupt_coordinates(set);
  return {std::move(set)};
}

CandidatePoints draw_stratified_initial_points(Call& call, PointSetShape shape,
                                               const MixtureTarget& target,
                                               NormalSource& normal_source) {
  PointSet set(call, shape);
  // The last normal of each row selects a position within the point's stratum.
  const Buffer<double> normal_values = normal_source.draw_normals(set.free_count * (set.dim + 1));
  const MatrixView<double> normals(normal_values.data(), set.free_count, set.dim + 1);
  const Buffer<double> jitter_scales = is_reproducible(call, target.set, set.total_weight)
                                           ? Buffer<double>(set.dim, 0.0)
                                           : compute_jitter_scales(call, target);
  const PointSet& source = target.set;
  std::size_t selected = 0;
  double cumulative_weight = source.weights[0];
  for_each_polled_index(call, set.free_count, set.dim, [&](std::size_t i) {
    const double uniform = std::erfc(-normals(i, set.dim) / std::numbers::sqrt2) / 2;
    const double quantile = (static_cast<double>(i) + uniform) / set.total_weight;
    while (cumulative_weight < quantile * source.total_weight &&
           selected + 1 < source.stored_count) {
      cumulative_weight += source.weights[++selected];
    }
    for (std::size_t k = 0; k < set.dim; ++k) {
      set.at(i, k) = source.at(selected, k) + jitter_scales[k] * normals(i, k);
    }
  });
  corrupt_coordinates(set);
  return {std::move(set)};
}

}  // namespace verikern::fast::lcd::approx
