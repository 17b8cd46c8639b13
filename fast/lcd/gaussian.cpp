#include "lcd/gaussian.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/arguments.hpp"
#include "core/polling.hpp"
#include "lcd/approx/initial_points.hpp"
#include "lcd/approx/preconditioner.hpp"
#include "lcd/coloring_transform.hpp"
#include "lcd/gaussian_objective.hpp"
#include "lcd/search.hpp"
#include "lcd/start.hpp"
#include "lcd/whitening.hpp"

namespace verikern::fast::lcd {
namespace {

double resolve_b_max(double b_max) {
  if (b_max == 0) return VERIKERN_LCD_DEFAULT_B_MAX;
  if (!(b_max >= 1 && b_max <= 1e12)) {
    fail(b_max > 0 && std::isfinite(b_max) ? Status::unsupported : Status::invalid_argument,
         "b_max must be from 1 to 1e12, not %g", b_max);
  }
  return b_max;
}

void require_valid_point_count(std::size_t point_count) {
  if (point_count < 2) {
    fail(Status::invalid_argument, "num_points must be at least 2, not %zu", point_count);
  }
}

/// Returns the pairs of one evaluation. A mirrored set has half as many distinct distances.
double count_pairs(PointSetShape shape) {
  const auto point_count = static_cast<double>(shape.get_point_count());
  return point_count * point_count / (shape.is_mirrored() ? 4 : 2);
}

void check_evaluation_budget(const Call& call, PointSetShape shape) {
  const auto dim = static_cast<double>(shape.dim);
  const double pair_count = count_pairs(shape);
  const double set_bytes = PointSet::bound_bytes(dim, static_cast<double>(shape.get_point_count()));
  call.check_budget(3 * set_bytes + PairSums::bound_bytes(dim, pair_count, call.threads()),
                    count_pair_work(pair_count, dim), "the LCD distance");
}

/// Returns the distance of `set`, and writes its gradient unless that is null.
double evaluate_distance(Call& call, PointSet& set, double b_max, double* gradient) {
  PairSums pair_sums(call, call.threads());
  pair_sums.enable_progress_reports();
  GaussianObjective objective(call, pair_sums, set.get_shape(), b_max);
  return std::max(objective.evaluate(set, gradient, Summation::compensated).value, 0.0);
}

}  // namespace

double compute_gaussian_distance(Call& call, const WeightedPoints& input, double b_max) {
  require_valid_shape(input);
  b_max = resolve_b_max(b_max);
  check_evaluation_budget(call, {input.points.cols, input.points.rows});
  PointSet set = load_weighted_points(call, input);
  return evaluate_distance(call, set, b_max, nullptr);
}

DistanceAndGradient evaluate_mirrored_objective(Call& call, MatrixView<double> free_points,
                                                std::size_t point_count, double b_max) {
  require_valid_point_count(point_count);
  const auto shape = PointSetShape::make_mirrored(free_points.cols, point_count);
  if (free_points.rows != shape.free_count) {
    fail(Status::invalid_argument, "free_points must have %zu rows for %zu points, not %zu",
         shape.free_count, point_count, free_points.rows);
  }
  require_valid_dimension(shape.dim);
  b_max = resolve_b_max(b_max);
  check_evaluation_budget(call, shape);

  PointSet set = load_points(call, shape, free_points, "free_points");
  const Buffer<double> gradient_columns(set.coordinates.size());
  const double distance = evaluate_distance(call, set, b_max, gradient_columns.data());
  Buffer<double> gradient_rows(set.free_count * set.dim);
  for_each_polled_index(call, set.free_count, set.dim, [&](std::size_t i) {
    for (std::size_t k = 0; k < set.dim; ++k) {
      gradient_rows[i * set.dim + k] = gradient_columns[k * set.stride + i];
    }
  });
  return {distance, std::move(gradient_rows)};
}

GaussianSamples compute_gaussian_samples(Call& call, std::size_t output_dim,
                                         std::size_t point_count,
                                         const verikern_lcd_options& options,
                                         NormalSource& normal_source) {
  require_valid_dimension(output_dim);
  const std::size_t dim = resolve_standard_dimension(output_dim, options);
  require_valid_dimension(dim);
  require_valid_point_count(point_count);
  const double b_max = resolve_b_max(options.search.b_max);
  const PointSetShape shape = options.asymmetric != 0
                                  ? PointSetShape{dim, point_count}
                                  : PointSetShape::make_mirrored(dim, point_count);
  const bool matches_covariance = options.no_cov_match == 0;
  if (matches_covariance && !can_whiten(shape)) {
    fail(Status::invalid_argument,
         "matching the covariance in %zu dimensions needs at least %zu %spoints, not %zu", dim,
         get_min_whitening_count(shape), shape.is_mirrored() ? "mirrored " : "", point_count);
  }
  const double output_bytes =
      PointSet::bound_bytes(static_cast<double>(dim), static_cast<double>(point_count));
  const Search search(call, options.search, shape, count_pairs(shape), output_bytes);
  const ColoringTransform coloring(call, point_count, options);

  const auto load_start = [&](MatrixView<double> start) {
    return load_gaussian_start(call, shape, start, b_max);
  };
  const auto draw_initial_points = [&] {
    return approx::draw_gaussian_initial_points(call, shape, normal_source);
  };
  const auto make_objective = [&](PairSums& pair_sums) -> std::unique_ptr<Objective> {
    return std::make_unique<GaussianObjective>(call, pair_sums, shape, b_max);
  };
  EvaluatedPoints best = search.find_minimum({load_start, draw_initial_points, make_objective,
                                              approx::Preconditioner::is_beneficial(shape, b_max)});

  const double distance_before_whitening = std::max(best.value, 0.0);
  double distance = distance_before_whitening;
  if (matches_covariance) {
    if (!whiten_points(call, best.set)) {
      fail(Status::not_positive_definite, "the covariance of the optimised points is singular");
    }
    distance = evaluate_distance(call, best.set, b_max, nullptr);
  }
  Buffer<double> points = coloring.map_rows(call, export_rows(call, best.set));
  return {std::move(points), distance, distance_before_whitening, best.gradient_norm,
          best.iteration_count};
}

}  // namespace verikern::fast::lcd
