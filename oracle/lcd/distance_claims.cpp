// The distance and its gradient.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/lcd/checkers.hpp"

namespace verikern::oracle::lcd::distance_claims {
namespace {

using reference::LcdEvaluation;
using reference::make_equally_weighted;
using reference::TwoDoubles;

// A fixture's answer: the nearest double and the remainder.
TwoDoubles read_two_doubles(const Case& input, const char* name) {
  return {input.get_reals(name).at(0), input.get_reals(name).at(1)};
}

void check_reference(TwoDoubles computed, TwoDoubles expected) {
  const double error = std::fabs((computed.high - expected.high) + (computed.low - expected.low));
  require(error <= 1e-20 * (1 + std::fabs(expected.high)), "the reference gives {}, off by {}",
          computed.high, error);
}

// From 24 stored points and 4 dimensions, the library works with dot products.
std::size_t draw_stored_count(Source& source, std::size_t dim) {
  return dim >= 4 && dim <= 60 && source.draw_one_in(5) ? source.draw_size(24, 36, 150)
                                                        : source.draw_size(1, 10, 60);
}

// Its distance, near N ln(2) / 4, is the first entry of the table. Its error must be one rounding.
Case generate_origin_case(Source& source) {
  const std::size_t dim = 1 + source.draw_index(60);
  const double size = 0.1733 * static_cast<double>(dim);
  return Case()
      .set("points", Matrix<double>(1, dim))
      .set_real("b_max", source.pick({1e4, 3e4, 1e12}))
      .set_real("allowed_error", std::ldexp(0.501, std::ilogb(size) - 52));
}

// Points close together and off centre. For a large b_max the mean term dominates the distance.
Case generate_cluster_case(Source& source) {
  const std::size_t rows = source.draw_integer(2, 4);
  Matrix<double> points(rows, 1, 2 + 3 * source.draw_uniform());
  std::vector<double> weights(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    points(i, 0) += source.draw_uniform() / 64;
    weights[i] = 0.1 + source.draw_uniform();
  }
  return Case().set("points", std::move(points)).set("weights", weights).set_real("b_max", 1e12);
}

Case generate_distance(Source& source) {
  if (source.draw_one_in(10)) return generate_cluster_case(source);
  if (source.draw_one_in(3)) return generate_origin_case(source);
  const std::size_t dim = draw_dimension(source, source.is_large() ? 2000 : 1000);
  const std::size_t rows = draw_stored_count(source, dim);
  const double b_max = draw_b_max(source);
  Case input;
  input.set("points", draw_adversarial_points(source, rows, dim, b_max)).set_real("b_max", b_max);
  if (source.draw_one_in(2)) input.set("weights", draw_adversarial_weights(source, rows));
  return input.set_integer("layout", source.draw_integer(0, kLayoutCount - 1));
}

void check_distance(const Case& input, Trial& trial) {
  const DiracMixture set = read_mixture(input, "points", "weights");
  const double b_max = input.get_real("b_max");
  const TwoDoubles expected = reference::evaluate_gaussian_lcd(set, b_max).distance;
  if (input.has("expected_distance"))
    check_reference(expected, read_two_doubles(input, "expected_distance"));
  const double bound =
      input.get_real_or("allowed_error", compute_gaussian_bounds(set, b_max, expected.high).value);
  const StridedCopy points(set.points.view(), input.get_integer_or("layout", 0));
  const StridedCopy weights(set.weights, input.get_integer_or("layout", 0));
  const WeightedPoints given(points.matrix(),
                             input.has("weights") ? std::optional(weights.vector()) : std::nullopt);
  trial.for_each_target([&](const Context& context) {
    trial.record_tightness(
        check_value(require_success(lcd_distance(given, b_max, context)), expected, bound));
  });
}

Case generate_objective(Source& source) {
  const std::size_t dim = draw_dimension(source, 1000), free = draw_stored_count(source, dim);
  const double b_max = draw_b_max(source);
  return Case()
      .set_integer("num_points", static_cast<std::int64_t>(2 * free + source.draw_index(2)))
      .set("free_points", draw_adversarial_points(source, free, dim, b_max))
      .set_real("b_max", b_max)
      .set_integer("layout", source.draw_integer(0, kLayoutCount - 1));
}

// Corners of a cube, near one another. The squares in a distance are all equal, so its roundings do
// not average out.
Case generate_corners(Source& source) {
  const std::size_t free =
      source.draw_one_in(8) ? source.draw_integer(24, 26) : source.draw_integer(1, 3);
  const std::size_t dim = source.draw_size(17, free > 3 ? 800 : 3000, 10'000);
  const double side = (0.5 + source.draw_uniform()) * (source.draw_one_in(10) ? 1e160 : 1);
  Matrix<double> points = draw_normal_matrix(source, free, dim);
  for (double& x : points.values) x = x < 2 ? side : -side;
  return Case()
      .set_integer("num_points", static_cast<std::int64_t>(2 * free + source.draw_index(2)))
      .set("free_points", std::move(points))
      .set_real("b_max", draw_b_max(source));
}

void check_objective(const Case& input, Trial& trial) {
  const Matrix<double> free = input.get_matrix("free_points");
  const auto count = static_cast<std::size_t>(input.get_integer("num_points"));
  const double b_max = input.get_real("b_max");
  const LcdEvaluation expected = reference::evaluate_mirrored_lcd(free, count, b_max);
  ErrorBounds bound =
      compute_gaussian_bounds(make_equally_weighted(reference::make_mirrored_set(free, count)),
                              b_max, expected.distance.high);
  bound.gradient *= 2 / static_cast<double>(count);
  if (input.has("expected_distance")) {
    check_reference(expected.distance, read_two_doubles(input, "expected_distance"));
    check_reference(expected.varying_part, read_two_doubles(input, "expected_varying_part"));
    check_entries(expected.gradient, input.get_matrix("expected_gradient"), 1e-20, "the reference");
    bound = {input.get_real("allowed_error"), input.get_real("allowed_error")};
  }
  const StridedCopy given(free.view(), input.get_integer_or("layout", 0));
  trial.for_each_target([&](const Context& context) {
    const LcdObjective result =
        require_success(lcd_objective(given.matrix(), count, b_max, context));
    trial.record_tightness(check_value(result.distance, expected.distance, bound.value));
    trial.record_tightness(check_entries(copy_to_matrix(result.gradient, free.cols),
                                         expected.gradient, bound.gradient, "the gradient"));
  });
}

// Points in different cells of a grid, as check_by_definition needs.
Case generate_definition(Source& source) {
  const std::size_t dim = 1 + source.draw_index(2), rows = source.draw_size(1, 4),
                    target_rows = source.draw_index(4);
  std::vector<std::size_t> cells(dim == 1 ? 7 : 49);
  std::iota(cells.begin(), cells.end(), 0);
  source.shuffle(cells);
  Case input;
  const auto add_set = [&](const char* name, const char* weights_name, std::size_t size) {
    Matrix<double> points(size, dim);
    std::vector<double> weights(size);
    for (std::size_t i = 0; i < size; ++i, cells.pop_back()) {
      const std::size_t cell[] = {cells.back() % 7, cells.back() / 7};
      for (std::size_t k = 0; k < dim; ++k) {
        points(i, k) = 0.75 * (static_cast<double>(cell[k]) - 3) + 0.2 * source.draw_uniform();
      }
      weights[i] = 0.2 + source.draw_uniform();
    }
    input.set(name, points).set(weights_name, weights);
  };
  add_set("points", "weights", rows);
  if (target_rows != 0) add_set("target", "target_weights", target_rows);
  return input.set_real("b_max", source.pick({70.0, 1.0, 2.5, 1000.0}));
}

void check_definition(const Case& input, Trial& trial) {
  const DiracMixture set = read_mixture(input, "points", "weights");
  const double b_max = input.get_real("b_max");
  const double gaussian =
      require_success(lcd_distance(make_view(set), b_max, trial.make_context()));
  check_value(gaussian, reference::evaluate_gaussian_lcd(set, b_max).distance, 1e-12);
  check_by_definition(gaussian, set, nullptr, b_max);
  if (!input.has("target")) return;
  const DiracMixture target = read_mixture(input, "target", "target_weights");
  const double between =
      require_success(lcd_distance_between(make_view(set), make_view(target), b_max));
  const TwoDoubles expected = reference::evaluate_mixture_lcd(set, target, b_max).distance;
  check_value(between, expected, compute_mixture_bounds(set, target, b_max, expected.high).value);
  check_by_definition(between, set, &target, b_max);
}

// Sets too large for the reference, which the library sums in tiles and on threads.
Case generate_large(Source& source) {
  const std::size_t dim =
      source.draw_one_in(12) ? 250 + source.draw_index(20) : draw_dimension(source, 60);
  const bool has_panels = dim <= 6 && source.draw_one_in(25);
  const std::size_t free =
      dim > 60 ? source.draw_size(30, 90)
               : source.draw_size(has_panels ? 385 : 20, has_panels ? 700 : 380, 3000);
  return Case()
      .set_integer("num_points", static_cast<std::int64_t>(2 * free + source.draw_index(2)))
      .set("free_points", draw_normal_matrix(source, free, dim))
      .set("direction", draw_normal_matrix(source, free, dim))
      .set_real("b_max", source.pick({70.0, 70.0, 3.0, 1e6}))
      .set_integer("seed", source.draw_integer(0, 1000));
}

// Reorders and negates rows and reflects them in two planes, which is a rotation, or in one.
Matrix<double> apply_isometry(const Matrix<double>& rows, std::int64_t seed) {
  Source source = Source::from_seed(static_cast<std::uint64_t>(seed));
  std::vector<std::size_t> order(rows.rows);
  std::iota(order.begin(), order.end(), 0);
  source.shuffle(order);
  const Matrix<double> normals = draw_normal_matrix(source, 1 + source.draw_index(2), rows.cols);
  Matrix<double> result(rows.rows, rows.cols);
  for (std::size_t i = 0; i < rows.rows; ++i) {
    std::vector<long double> x(&rows(i, 0), &rows(i, 0) + rows.cols);
    for (std::size_t plane = 0; plane < normals.rows; ++plane) {
      long double projection = 0, length = 0;
      for (std::size_t k = 0; k < rows.cols; ++k) {
        const long double normal = normals(plane, k);
        projection += normal * x[k];
        length += normal * normal;
      }
      for (std::size_t k = 0; k < rows.cols; ++k)
        x[k] -= 2 * projection / length * normals(plane, k);
    }
    const double sign = source.pick({1, -1});
    for (std::size_t k = 0; k < rows.cols; ++k)
      result(order[i], k) = sign * static_cast<double>(x[k]);
  }
  return result;
}

bool has_close_pair(const Matrix<double>& points) {
  for (std::size_t i = 0; i < points.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      double separation = 0;
      for (std::size_t k = 0; k < points.cols; ++k)
        separation = std::max(separation, std::fabs(points(i, k) - points(j, k)));
      if (separation < 0x1p-10) return true;
    }
  }
  return false;
}

void check_large(const Case& input, Trial& trial) {
  const Matrix<double> free = input.get_matrix("free_points");
  const auto count = static_cast<std::size_t>(input.get_integer("num_points"));
  const double b_max = input.get_real("b_max");
  const auto evaluate = [&](const Matrix<double>& points, const Context& context) {
    return require_success(lcd_objective(points.view(), count, b_max, context));
  };
  const LcdObjective result = evaluate(free, trial.make_context());
  const Matrix<double> gradient = copy_to_matrix(result.gradient, free.cols);
  const DiracMixture whole = make_equally_weighted(reference::make_mirrored_set(free, count));
  const ErrorBounds single_bounds = compute_gaussian_bounds(whole, b_max, result.distance);
  const ErrorBounds pair_bounds = {2 * single_bounds.value,
                                   4 * single_bounds.gradient / static_cast<double>(count)};

  const LcdObjective threaded = evaluate(free, {.threads = 3});
  require(threaded.distance == result.distance, "the distance depends on the threads");
  check_entries(copy_to_matrix(threaded.gradient, free.cols), gradient, 0,
                "the gradient on threads");
  check_value(require_success(lcd_distance(make_view(whole), b_max, {.threads = 2})),
              {result.distance}, pair_bounds.value);
  if (free.cols <= 2) {
    check_value(require_success(lcd_distance_between(make_view(whole), make_view(whole), b_max,
                                                     trial.make_context())),
                {}, compute_mixture_bounds(whole, whole, b_max, 0).value);
  }
  try {
    check_by_differences(
        gradient, free, input.get_matrix("direction"), single_bounds.value,
        [&](const Matrix<double>& points) { return evaluate(points, {}).distance; });
  } catch (const Refuted&) {
    // The curvature is unbounded where two points coincide, so that case is checked against the
    // reference.
    if (!has_close_pair(whole.points)) throw;
    check_objective(input, trial);
  }
  const Matrix<double> mapped_points = apply_isometry(free, input.get_integer("seed"));
  const Matrix<double> mapped_gradient = apply_isometry(gradient, input.get_integer("seed"));
  trial.for_each_target([&](const Context& context) {
    const LcdObjective other = evaluate(mapped_points, context);
    check_value(other.distance, {result.distance}, pair_bounds.value);
    check_entries(copy_to_matrix(other.gradient, free.cols), mapped_gradient, pair_bounds.gradient,
                  "the gradient of the mapped set");
  });
}

const Registration registration{
    {.name = "lcd.distance",
     .statement = "The distance of any weighted set to the Gaussian is within the stated error",
     .generate = generate_distance,
     .check = check_distance,
     .cases = 300,
     .tiers = {"lcd.radial_series", "lcd.radial_quadrature"}},
    {.name = "lcd.objective",
     .statement = "The distance and gradient of a mirrored set are within the stated error",
     .generate = generate_objective,
     .check = check_objective,
     .cases = 160,
     .tiers = {"lcd.radial_series", "lcd.radial_quadrature"}},
    {.name = "lcd.corners",
     .statement = "The error bounds hold in many dimensions, for coordinates of one magnitude",
     .generate = generate_corners,
     .check = check_objective,
     .cases = 40},
    {.name = "lcd.definition",
     .statement = "In one and two dimensions the distance is the integral that defines it",
     .generate = generate_definition,
     .check = check_definition,
     .cases = 24},
    {.name = "lcd.invariance",
     .statement = "Rotation, reflection, order and threads change nothing, and the gradient is "
                  "the slope of the value",
     .generate = generate_large,
     .check = check_large,
     .cases = 200,
     .tiers = {"lcd.multi_block_panels"}},
};

}  // namespace
}  // namespace verikern::oracle::lcd::distance_claims
