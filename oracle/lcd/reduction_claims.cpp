// Distances to a weighted set, and its reduction.
#include <algorithm>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/lcd/checkers.hpp"

namespace verikern::oracle::lcd::reduction_claims {
namespace {

Matrix<double> scale_points(Matrix<double> points, int exponent, double offset = 0) {
  for (double& x : points.values) x = std::ldexp(x + offset, exponent);
  return points;
}

// Normal, flat, clustered or of repeated rows, but never one point.
Matrix<double> draw_target_points(Source& source, std::size_t rows, std::size_t dim) {
  Matrix<double> points = draw_normal_matrix(source, rows, dim);
  const std::uint64_t kind = source.draw_index(6);
  for (std::size_t i = 0; i < rows; ++i) {
    if (kind == 1 && dim > 1) points(i, dim - 1) = 3;
    if (kind == 2) points(i, 0) *= 100;
    if (kind == 3) points(i, 0) += i % 2 == 0 ? 8 : -8;
    if (kind == 4 && i >= 3) std::copy_n(&points(i % 3, 0), dim, &points(i, 0));
  }
  return points;
}

Case generate_target_case(Source& source, std::size_t rows, std::size_t dim, int exponent,
                          double offset) {
  Case input;
  input.set("target", scale_points(draw_target_points(source, rows, dim), exponent, offset));
  std::vector<double> weights = draw_adversarial_weights(source, rows);
  weights[0] = weights[1] = std::ranges::max(weights);
  if (source.draw_one_in(2)) input.set("target_weights", weights);
  // In units of the largest principal deviation; zero is the default.
  return input.set_real("width", source.pick({0.0, 0.0, 0.3, 1.0, 5.0, 1e6}))
      .set_integer("layout", source.draw_integer(0, kLayoutCount - 1));
}

Case generate_between(Source& source) {
  const std::size_t dim = draw_dimension(source, 8), rows = source.draw_size(1, 8, 40);
  const std::size_t target_rows = source.draw_size(2, 30, 200);
  const int exponent = source.pick({0, 0, -300, 300, -1000});
  const double offset = source.pick({0.0, 0.0, 1e9});
  Matrix<double> points = draw_adversarial_points(source, rows, dim, 70);
  for (double& x : points.values) x = std::clamp(x, -1e160, 1e160);
  Case input = generate_target_case(source, target_rows, dim, exponent, offset);
  return input.set("points", scale_points(points, exponent, offset))
      .set("weights", draw_adversarial_weights(source, rows));
}

// A case's target as the library receives it, the b_max argument, and its effective value.
struct TargetArguments {
  explicit TargetArguments(const Case& input)
      : set(read_mixture(input, "target", "target_weights")),
        points(set.points.view(), input.get_integer_or("layout", 0)),
        weights(set.weights, input.get_integer_or("layout", 0)),
        view(points.matrix(),
             input.has("target_weights") ? std::optional(weights.vector()) : std::nullopt),
        deviation(compute_principal_deviation(set)),
        argument(input.get_real_or("b_max", input.get_real_or("width", 0) * deviation)),
        b_max(argument > 0 ? argument : 70 * deviation) {}

  DiracMixture set;
  StridedCopy<double> points, weights;
  WeightedPoints view;
  double deviation, argument, b_max;
};

void check_between(const Case& input, Trial& trial) {
  const DiracMixture set = read_mixture(input, "points", "weights");
  const TargetArguments target(input);
  if (target.deviation == 0) return;
  const auto expected = reference::evaluate_mixture_lcd(set, target.set, target.b_max).distance;
  const double bound = compute_mixture_bounds(set, target.set, target.b_max, expected.high).value;
  trial.for_each_target([&](const Context& context) {
    const auto distance = [&](double b_max) {
      return require_success(lcd_distance_between(make_view(set), target.view, b_max, context));
    };
    trial.record_tightness(check_value(distance(target.b_max), expected, bound));
    check_value(distance(target.argument), expected, bound + 1e-9 * expected.high);
  });
}

Case generate_reduction(Source& source) {
  const bool long_target = source.draw_one_in(8);
  const std::size_t dim = draw_dimension(source, 8),
                    count = source.draw_size(1, long_target ? 3 : 8, 40);
  const std::size_t rows = long_target ? source.draw_integer(129, 640) : source.draw_size(2, 40);
  const int exponent = source.pick({0, 0, -900, 900});
  return generate_target_case(source, rows, dim, exponent, source.pick({0.0, 100.0}))
      .set_integer("count", static_cast<std::int64_t>(count))
      .set_integer("seed", source.draw_integer(0, 1 << 20));
}

// With zeros for draws and no descent, point i is the row at the middle of stratum i.
void check_stratified_start(const TargetArguments& target, std::size_t count) {
  const LcdSearch search = {.b_max = target.argument,
                            .tolerance = HUGE_VAL,
                            .draw_normals = [](void*, double* z, std::size_t size) {
                              std::fill_n(z, size, 0.0);
                              return 0;
                            }};
  const Matrix<double>& rows = target.set.points;
  const Matrix<double> start =
      copy_to_matrix(require_success(reduce_samples(target.view, count, search)).points, rows.cols);
  std::vector<double> cumulative_weights = {0};
  const double heaviest = std::ranges::max(target.set.weights);
  for (const double weight : target.set.weights)
    cumulative_weights.push_back(cumulative_weights.back() + weight / heaviest);
  for (std::size_t i = 0; i < count; ++i) {
    const double quantile =
        (static_cast<double>(i) + 0.5) / static_cast<double>(count) * cumulative_weights.back();
    bool found = false;
    for (std::size_t j = 0; j < rows.rows && !found; ++j) {
      found = cumulative_weights[j] - 1e-9 <= quantile &&
              quantile <= cumulative_weights[j + 1] + 1e-9 &&
              std::equal(&start(i, 0), &start(i, 0) + rows.cols, &rows(j, 0), [&](auto x, auto y) {
                return std::fabs(x - y) <= 1e-9 * (target.deviation + std::fabs(y));
              });
    }
    require(found, "point {} does not start in its stratum", i);
  }
}

double get_tolerance(const TargetArguments& target, std::size_t count) {
  return 1e-8 * target.deviation / static_cast<double>(count);
}

// The gradient's norm is the reference's, and it is small.
void check_stationary(const TargetArguments& target, std::size_t count,
                      const ReducedSamples& reduced) {
  check_equal_weights(reduced.weights, count);
  if (target.deviation == 0) return;
  require(std::fabs(reduced.b_max / target.b_max - 1) <= 1e-9, "b_max is {}, not {}", reduced.b_max,
          target.b_max);
  const double tolerance = get_tolerance(target, count);
  const DiracMixture set =
      reference::make_equally_weighted(copy_to_matrix(reduced.points, target.set.points.cols));
  const double gradient_norm =
      find_max_magnitude(reference::compute_mixture_lcd_gradient(set, target.set, reduced.b_max));
  require(reduced.gradient_norm <= tolerance &&
              std::fabs(gradient_norm - reduced.gradient_norm) <= 0.01 * tolerance,
          "the gradient is {}, reported as {}, with a tolerance of {}", gradient_norm,
          reduced.gradient_norm, tolerance);
}

// The optimiser is untrusted, so this also holds when its candidates are corrupted.
void check_verified_reduction(const Case& input, Trial& trial) {
  const TargetArguments target(input);
  const auto count = static_cast<std::size_t>(input.get_integer("count"));
  const LcdSearch search = {.b_max = target.argument,
                            .max_iter = 2000,
                            .seed = static_cast<std::uint64_t>(input.get_integer("seed"))};
  const Result<ReducedSamples> result =
      reduce_samples(target.view, count, search, trial.make_context());
  if (!result.ok()) return require_error(result, Status::not_converged);
  check_stationary(target, count, *result);
}

void check_reduction(const Case& input, Trial& trial) {
  const TargetArguments target(input);
  const auto count = static_cast<std::size_t>(input.get_integer("count"));
  const std::size_t dim = target.set.points.cols;
  LcdSearch search = {.b_max = target.argument,
                      .seed = static_cast<std::uint64_t>(input.get_integer("seed"))};
  const ReducedSamples reduced =
      require_success(reduce_samples(target.view, count, search, trial.make_context()));
  check_stationary(target, count, reduced);
  if (target.deviation == 0) return;
  const Matrix<double> points = copy_to_matrix(reduced.points, dim);
  check_stratified_start(target, count);

  // Scaling by a power of two is exact, and so must be its effect.
  const DiracMixture scaled_target = {scale_points(target.set.points, 5), target.set.weights};
  search.b_max *= 32;
  const ReducedSamples larger =
      require_success(reduce_samples(make_view(scaled_target), count, search, {.threads = 2}));
  check_entries(copy_to_matrix(larger.points, dim), scale_points(points, 5), 0,
                "the scaled reduction");

  if (count > 1) return;
  search = {.b_max = target.argument,
            .tolerance = 2 * get_tolerance(target, count),
            .start = to_c(points.view())};
  require(require_success(reduce_samples(target.view, 1, search)).iterations == 0,
          "a start that is an optimum needed further iterations");
}

const Registration registration{
    {.name = "lcd.distance_between",
     .statement = "The distance between weighted sets of any scale is within the stated error",
     .generate = generate_between,
     .check = check_between,
     .cases = 160,
     .tiers = {"lcd.compact_mixture", "lcd.bounded_mixture"}},
    {.name = "lcd.verified_reduction",
     .statement = "Whatever the optimiser proposes, a reduction is stationary or not_converged",
     .generate = generate_reduction,
     .check = check_verified_reduction,
     .cases = 50},
    {.name = "lcd.reduction",
     .statement = "A reduced set is stationary by the reference, and scales with its input",
     .generate = generate_reduction,
     .check = check_reduction,
     .cases = 140,
     .tiers = {"lcd.multi_block_panels", "lcd.compact_mixture", "lcd.bounded_mixture"}},
};

}  // namespace
}  // namespace verikern::oracle::lcd::reduction_claims
