// The error bounds for many points at few locations. The terms of each sum are then equal, so their
// rounding errors accumulate. The reference evaluates the locations, weighted by multiplicity.
#include <algorithm>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/lcd/checkers.hpp"

namespace verikern::oracle::lcd::coincident_claims {
namespace {

// Locations 3% to 30% apart, far from the origin along one axis or all. The closest are
// near the distance at which the library stops using dot products.
Matrix<double> draw_close_locations(Source& source, std::size_t count, std::size_t dim) {
  const double norm = source.pick({1.0, 2.0, 4.0, 20.0, 36.0, 60.0}) * (1 + source.draw_uniform());
  const double separation = source.pick({0.033, 0.05, 0.1, 0.15, 0.2, 0.3});
  const std::size_t axis_count = source.draw_one_in(4) ? dim : 1;
  const double scale = norm / std::sqrt(static_cast<double>(axis_count));
  Matrix<double> locations(count, dim);
  for (std::size_t i = 0; i < count; ++i) {
    const double offset = separation * (static_cast<double>(i) + 0.1 * source.draw_uniform());
    std::fill_n(&locations(i, 0), axis_count, scale * (1 + offset));
  }
  return locations;
}

Case generate_coincident(Source& source) {
  const bool is_high_dimensional = source.draw_one_in(12);
  const std::size_t dim =
      is_high_dimensional ? source.pick({50, 257}) : source.pick({1, 1, 2, 3, 4, 4, 5, 10});
  const double b_max = draw_b_max(source);
  const std::size_t location_count = source.draw_integer(1, 4);
  // Above 1,920 points, tasks take the widest panels.
  const std::size_t max_point_count = is_high_dimensional      ? 300
                                      : source.draw_one_in(12) ? 2600
                                                               : 520;
  std::vector<std::int64_t> location_indices;
  for (std::size_t i = 0; i < location_count; ++i) {
    const std::size_t limit = max_point_count / location_count;
    const std::size_t multiplicity =
        source.pick<std::size_t>({1, 128, limit, 1 + source.draw_index(limit)});
    location_indices.insert(location_indices.end(), multiplicity, static_cast<std::int64_t>(i));
  }
  if (source.draw_one_in(4)) source.fork().shuffle(location_indices);
  return Case()
      .set("locations", source.draw_one_in(2)
                            ? draw_close_locations(source, location_count, dim)
                            : draw_adversarial_points(source, location_count, dim, b_max))
      .set("location_indices", location_indices)
      .set_integer("origin_count", source.draw_integer(0, 1))
      .set_real("b_max", b_max);
}

/// A case's points, in full and as a mixture of the distinct locations.
struct RepeatedPoints {
  explicit RepeatedPoints(const Case& input)
      : indices(input.get_integers("location_indices")),
        locations{input.get_matrix("locations"),
                  std::vector<double>(input.get_matrix("locations").rows)},
        points(indices.size(), locations.points.cols) {
    for (std::size_t i = 0; i < indices.size(); ++i) {
      locations.weights.at(indices[i]) += 1;
      std::copy_n(&locations.points(indices[i], 0), points.cols, &points(i, 0));
    }
  }

  std::vector<std::int64_t> indices;
  DiracMixture locations;
  Matrix<double> points;
};

void check_objective(const RepeatedPoints& free, std::size_t origin_count, double b_max,
                     Trial& trial) {
  const std::vector<double>& multiplicities = free.locations.weights;
  DiracMixture whole{
      reference::make_mirrored_set(free.locations.points, 2 * multiplicities.size() + origin_count),
      std::vector<double>(origin_count, 1)};
  for (int image = 0; image < 2; ++image) {
    whole.weights.insert(whole.weights.end(), multiplicities.begin(), multiplicities.end());
  }
  const reference::LcdEvaluation expected = reference::evaluate_gaussian_lcd(whole, b_max);
  // Each copy has an equal part of its location's gradient, doubled by its mirror image.
  Matrix<double> expected_gradient(free.points.rows, free.points.cols);
  for (std::size_t i = 0; i < free.points.rows; ++i) {
    for (std::size_t k = 0; k < free.points.cols; ++k) {
      const auto location = static_cast<std::size_t>(free.indices[i]);
      expected_gradient(i, k) =
          2 * expected.gradient(origin_count + location, k) / multiplicities[location];
    }
  }
  const std::size_t count = 2 * free.points.rows + origin_count;
  const ErrorBounds bounds = compute_gaussian_bounds(whole, b_max, expected.distance.high);
  trial.for_each_target([&](const Context& context) {
    const LcdObjective result =
        require_success(lcd_objective(free.points.view(), count, b_max, context));
    trial.record_tightness(check_value(result.distance, expected.distance, bounds.value));
    trial.record_tightness(
        check_entries(copy_to_matrix(result.gradient, free.points.cols), expected_gradient,
                      2 * bounds.gradient / static_cast<double>(count), "the gradient"));
  });
}

void check_distance(const RepeatedPoints& set, double b_max, Trial& trial) {
  const reference::TwoDoubles expected =
      reference::evaluate_gaussian_lcd(set.locations, b_max).distance;
  const double bound = compute_gaussian_bounds(set.locations, b_max, expected.high).value;
  trial.for_each_target([&](const Context& context) {
    const double distance = require_success(lcd_distance(set.points.view(), b_max, context));
    trial.record_tightness(check_value(distance, expected, bound));
  });
}

void check_gaussian(const Case& input, Trial& trial) {
  const RepeatedPoints set(input);
  check_objective(set, input.get_integer("origin_count") != 0 ? 1 : 0, input.get_real("b_max"),
                  trial);
  check_distance(set, input.get_real("b_max"), trial);
}

// A target of up to 60,000 rows, as after the resampling step of a particle filter.
Case generate_target(Source& source) {
  const std::size_t dim = source.pick({1, 1, 2, 4, 5}), location_count = source.draw_integer(2, 4);
  std::vector<std::int64_t> location_indices;
  for (std::size_t i = 0; i < location_count; ++i) {
    const std::size_t multiplicity = source.draw_integer(1, source.pick({100, 1000, 15000}));
    location_indices.insert(location_indices.end(), multiplicity, static_cast<std::int64_t>(i));
  }
  return Case()
      .set("locations", draw_normal_matrix(source, location_count, dim))
      .set("location_indices", location_indices)
      .set("direction", draw_normal_matrix(source, 1, dim))
      .set_real("width", source.pick({70.0, 70.0, 1.0, 5.0}));
}

void check_target(const Case& input, Trial& trial) {
  const RepeatedPoints target(input);
  const double deviation = compute_principal_deviation(target.locations);
  if (deviation == 0) return;
  const double b_max = input.get_real("width") * deviation;
  // One point, within 4 b_max of the first location.
  Matrix<double> start = input.get_matrix("direction");
  for (std::size_t k = 0; k < start.cols; ++k) {
    start(0, k) = target.points(0, k) + deviation * std::tanh(start(0, k));
  }
  const DiracMixture set = reference::make_equally_weighted(start);
  const reference::LcdEvaluation expected =
      reference::evaluate_mixture_lcd(set, target.locations, b_max);
  const ErrorBounds bounds =
      compute_mixture_bounds(set, target.locations, b_max, expected.distance.high);
  trial.for_each_target([&](const Context& context) {
    if (target.points.rows <= 1000) {
      const double distance =
          require_success(lcd_distance_between(start.view(), target.points.view(), b_max, context));
      trial.record_tightness(check_value(distance, expected.distance, bounds.value));
    }
    const auto reduce = [&](double tolerance) {
      const LcdSearch search{.b_max = b_max, .tolerance = tolerance, .start = to_c(start.view())};
      return require_success(reduce_samples(target.points.view(), 1, search, context));
    };
    const double gradient_norm = reduce(HUGE_VAL).gradient_norm;
    trial.record_tightness(
        check_value(gradient_norm, {find_max_magnitude(expected.gradient)}, bounds.gradient));
    // The optimiser's plain sums may meet this tolerance at the start. The result still must.
    const double tolerance = std::nextafter(gradient_norm, 0);
    if (tolerance < 1e-8 * deviation) return;
    const ReducedSamples reduced = reduce(tolerance);
    require(reduced.gradient_norm <= tolerance && reduced.iterations > 0,
            "gradient_norm is {} after {} iterations, with a tolerance of {}",
            reduced.gradient_norm, reduced.iterations, tolerance);
  });
}

const Registration registration{
    {.name = "lcd.coincident_points",
     .statement = "The error bounds hold for up to thousands of points at a few locations",
     .generate = generate_coincident,
     .check = check_gaussian,
     .cases = 50,
     .tiers = {"lcd.radial_series", "lcd.radial_quadrature", "lcd.multi_block_panels"}},
    {.name = "lcd.coincident_target",
     .statement = "The error bounds and the tolerance hold for a target of repeated rows",
     .generate = generate_target,
     .check = check_target,
     .cases = 60,
     .tiers = {"lcd.compensated_descent"}},
};

}  // namespace
}  // namespace verikern::oracle::lcd::coincident_claims
