// Both sides of the stated limits, forms and tolerances, and the rules for a start.
#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "oracle/lcd/checkers.hpp"

namespace verikern::oracle::lcd::limit_claims {
namespace {

using reference::make_equally_weighted;

// A point of the plane and its negative.
DiracMixture make_mirrored_pair(double x, double y) {
  Matrix<double> points(2, 2);
  points.values = {x, y, -x, -y};
  return make_equally_weighted(points);
}

void require_tier(const Trial& trial, const char* tier, bool is_expected) {
  require(trial.get_tiers().contains(tier) == is_expected, "the call must {} {}",
          is_expected ? "use" : "not use", tier);
}

// The compact form is used up to R^2 = 2 b_max^2, and to R^2 = 1360 for the Gaussian.
void check_forms() {
  for (const auto& [x, y, b_max] : {std::array{5.0, 5.0, 5.0}, std::array{36.0, 8.0, 70.0}}) {
    for (const bool is_beyond_limit : {false, true}) {
      const DiracMixture set = make_mirrored_pair(x, is_beyond_limit ? y + 1e-9 : y),
                         target = make_mirrored_pair(0.75, 0);
      Trial trial;
      const auto expected = reference::evaluate_gaussian_lcd(set, b_max).distance;
      check_value(require_success(lcd_distance(make_view(set), b_max, trial.make_context())),
                  expected, compute_gaussian_bounds(set, b_max, expected.high).value);
      require_tier(trial, "lcd.radial_quadrature", is_beyond_limit);
      require_success(
          lcd_distance_between(make_view(set), make_view(target), b_max, trial.make_context()));
      require_tier(trial, "lcd.bounded_mixture", is_beyond_limit && b_max == 5);
      require_tier(trial, "lcd.compact_mixture", !is_beyond_limit || b_max != 5);
    }
  }
}

// Only large problems are partitioned for threads.
void check_partitioning() {
  Source source = Source::from_seed(0);
  for (const bool large : {false, true}) {
    Trial trial;
    require_success(lcd_distance(draw_normal_matrix(source, large ? 1000 : 200, 2).view(), 70,
                                 trial.make_context()));
    require_tier(trial, "lcd.multi_block_panels", large);
    const LcdOptions options{.search = {.tolerance = HUGE_VAL}, .no_cov_match = 1};
    require_success(gaussian_lcd_samples(large ? 1000 : 10, 16, options, trial.make_context()));
    require_tier(trial, "lcd.partitioned_history", large);
  }
}

void check_ranges() {
  const DiracMixture target = make_mirrored_pair(0.75, 0);
  const auto between = [&](double x, double b_max) {
    return lcd_distance_between(make_view(make_mirrored_pair(x, 0)), make_view(target), b_max);
  };
  for (const double widths : {1.001e-3, 0.999e12}) require_success(between(1, 0.75 * widths));
  for (const double widths : {0.999e-3, 1.001e12}) {
    require_error(between(1, 0.75 * widths), Status::unsupported, "principal deviation, 0.75");
  }
  // The unit is the deviation, rounded down to a power of two.
  require_success(between(0.5e300, 1));
  require_error(between(0.501e300, 1), Status::unsupported, "column 0 of points");
  require_success(lcd_distance(make_view(make_mirrored_pair(1e300, -1e300))));

  double draw = 0;
  const auto fill = [](void* user, double* normals, std::size_t count) {
    std::fill_n(normals, count, *static_cast<double*>(user));
    return 0;
  };
  const LcdSearch search{.tolerance = HUGE_VAL, .draw_normals = fill, .user = &draw};
  for (const double sign : {1, -1}) {
    draw = sign * 100;
    require_success(reduce_samples(make_view(target), 1, search));
    draw = sign * 100.001;
    require_error(reduce_samples(make_view(target), 1, search), Status::invalid_argument,
                  "at index 0");
  }
}

// A target whose rows coincide has no scale.
void check_single_point() {
  DiracMixture target = make_mirrored_pair(0, 0);
  target.points.values = {3, -0.1, 3, -0.1};
  const ReducedSamples reduced =
      require_success(reduce_samples(make_view(target), 2, {.b_max = 5}));
  check_entries(copy_to_matrix(reduced.points, 2), target.points, 0, "the reduction of one point");
  require(reduced.b_max == 5 && reduced.gradient_norm == 0 && reduced.iterations == 0,
          "the reduction of one point has the wrong b_max, gradient_norm or iterations");
  const DiracMixture set = make_mirrored_pair(1, 2);
  const auto expected = reference::evaluate_mixture_lcd(set, target, 5).distance;
  check_value(require_success(lcd_distance_between(make_view(set), make_view(target), 5)), expected,
              compute_mixture_bounds(set, target, 5, expected.high).value);
}

void check_default_tolerances() {
  for (const std::size_t dim : {1, 2, 7}) {
    for (const std::size_t count : {20, 999, 1000, 1500}) {
      const auto m = static_cast<double>(count), n = static_cast<double>(dim);
      const double scaled = std::min(count < 1000 ? 1e-8 : 1e-7, 0.01 * std::pow(m, -1 - 1 / n));
      require_error(gaussian_lcd_samples(dim, count, {.search = {.max_iter = 1}}),
                    Status::not_converged, std::format("and tolerance {:.3g}", scaled / m));
    }
  }
}

// A descent is metered by its evaluations, of which an iteration takes one or a few.
void check_long_descent() {
  std::vector<double> fractions;
  const auto record = [](void* user, double fraction) {
    static_cast<std::vector<double>*>(user)->push_back(fraction);
    return 0;
  };
  const auto run_search = [](const Context& context) {
    return gaussian_lcd_samples(10, 100, {.no_cov_match = 1}, context);
  };
  const LcdSamples samples = require_success(run_search({.progress = record, .user = &fractions}));
  require(std::ranges::any_of(fractions, [](double f) { return f > 0 && f < 0.3; }) &&
              std::ranges::any_of(fractions, [](double f) { return f > 0.3 && f < 1; }) &&
              fractions.back() == 1,
          "a descent's progress does not increase to 1");
  const double min_work = static_cast<double>(samples.iterations + 1) * (2500 * 20 + 200 * 10 * 50);
  require_error(run_search({.max_work = min_work - 1}), Status::over_budget, "max_work");
  require_success(run_search({.max_work = 1.5 * min_work}));
}

// A search whose estimated iterations exceed the budget fails before it draws its initial points.
void check_budget_estimate() {
  const LcdSearch cancelling{.draw_normals = [](void*, double*, std::size_t) { return 1; }};
  require_error(gaussian_lcd_samples(2, 1'000'000, {.search = cancelling}), Status::over_budget,
                "max_work");
  const DiracMixture target = make_mirrored_pair(1, 2);
  require_error(reduce_samples(make_view(target), 1'000'000, cancelling), Status::over_budget,
                "max_work");

  struct Estimate {
    std::size_t dim, count;
    std::int64_t max_iter, restarts;
    double iteration_count;
  };
  for (const auto& [dim, count, max_iter, restarts, iteration_count] :
       {Estimate{2, 100, 0, 1, 80}, Estimate{2, 100, 7, 1, 7}, Estimate{2, 100, 81, 3, 240},
        Estimate{1, 100, 0, 1, 20}, Estimate{2, 16, 0, 1, 32}, Estimate{2, 14, 0, 1, 8}}) {
    const auto m = static_cast<double>(count), n = static_cast<double>(dim);
    const double work = iteration_count * (m * m / 4 * (n + 10) + 100 * n * m);
    LcdOptions options{.search = cancelling};
    options.search.max_iter = max_iter;
    options.search.restarts = restarts;
    require_error(gaussian_lcd_samples(dim, count, options, {.max_work = work - 1}),
                  Status::over_budget, "max_iter");
    require_error(gaussian_lcd_samples(dim, count, options, {.max_work = work}), Status::cancelled);
  }
}

// The second descent runs only if the plain sums meet the tolerance and the compensated ones do
// not. For a target of repeated rows, that is so at some starts.
void check_descent_tiers() {
  Trial trial;
  require_success(gaussian_lcd_samples(2, 10, {}, trial.make_context()));
  require_tier(trial, "lcd.compensated_descent", false);
  Matrix<double> target(1000, 1, 0.1);
  std::fill_n(target.values.begin(), 300, 1.7);
  for (int step = 1; step <= 24; ++step) {
    const double start = step / 13.0;
    LcdSearch search{.tolerance = HUGE_VAL, .start = {&start, 1, 1, 1, 1}};
    const double gradient_norm =
        require_success(reduce_samples(target.view(), 1, search)).gradient_norm;
    search.tolerance = std::nextafter(gradient_norm, 0);
    require_success(reduce_samples(target.view(), 1, search, trial.make_context()));
  }
  require_tier(trial, "lcd.compensated_descent", true);
}

// With an infinite tolerance the result is the random start, whitened or translated.
void check_large_sets() {
  constexpr std::size_t kLargeCount = 2003;
  LcdOptions options{.search = {.tolerance = HUGE_VAL}};
  options.asymmetric = 1;
  check_whitened(
      copy_to_matrix(require_success(gaussian_lcd_samples(1, kLargeCount, options)).points, 1));

  options.no_cov_match = 1;
  const auto compute_points = [&] {
    return copy_to_matrix(require_success(gaussian_lcd_samples(kLargeCount, 2, options)).points,
                          kLargeCount);
  };
  Matrix<double> expected = compute_points();
  Source source = Source::from_seed(0);
  const Matrix<double> mean = draw_normal_matrix(source, 1, kLargeCount);
  for (std::size_t n = 0; n < expected.values.size(); ++n)
    expected.values[n] += mean.values[n % kLargeCount];
  options.mean = to_c(mean.view().row(0));
  check_entries(compute_points(), expected, 0, "the translated set");
}

void check_limits(const Case&, Trial&) {
  check_descent_tiers();
  check_large_sets();
  check_forms();
  check_partitioning();
  check_ranges();
  check_single_point();
  check_default_tolerances();
  check_long_descent();
  check_budget_estimate();
}

// Small integers, so that points often coincide, mirror each other or are zero.
Case generate_start(Source& source) {
  Matrix<double> free(source.draw_integer(2, 5), source.draw_integer(1, 3));
  for (double& x : free.values) x = source.pick({0, 0, 1, -1, 2, -2});
  const bool mirrored = !source.draw_one_in(3);
  const std::size_t count = mirrored ? 2 * free.rows + source.draw_index(2) : free.rows;
  const bool whole = mirrored && source.draw_one_in(2);
  Matrix<double> start = whole ? reference::make_mirrored_set(free, count) : free;
  if (whole && source.draw_one_in(3)) start.values[source.draw_index(start.values.size())] += 0.5;
  return Case()
      .set("start", start)
      .set_integer("num_points", static_cast<std::int64_t>(count))
      .set_integer("asymmetric", mirrored ? 0 : 1);
}

// The prefixes of the error messages that are true of a start.
std::vector<std::string> list_valid_messages(const Matrix<double>& start, std::size_t count,
                                             bool mirrored) {
  const bool whole = mirrored && start.rows == count;
  const std::size_t first = whole ? count % 2 : 0, free = mirrored ? count / 2 : count;
  const auto equals = [&](std::size_t i, double sign, std::size_t j) {
    return std::equal(&start(i, 0), &start(i, 0) + start.cols, &start(j, 0),
                      [&](double a, double b) { return a == sign * b; });
  };
  std::vector<std::string> messages;
  for (std::size_t i = 0; i < first + free; ++i) {
    const std::size_t image = i < first ? i : i + free;
    if (whole && !equals(image, -1, i)) {
      messages.push_back(std::format(
          "start is not a mirrored set: row {} is not the negative of row {};", image, i));
    }
    if (i < first) continue;
    if (mirrored && equals(i, -1, i)) messages.push_back(std::format("row {} of start is zero", i));
    for (std::size_t j = first; j < i; ++j) {
      if (!equals(i, 1, j) && !(mirrored && equals(i, -1, j))) continue;
      messages.push_back(std::format("rows {} and {} of start coincide{},", j, i,
                                     mirrored ? " or mirror each other" : ""));
    }
  }
  return messages;
}

void check_start(const Case& input, Trial&) {
  const Matrix<double> start = input.get_matrix("start");
  const auto count = static_cast<std::size_t>(input.get_integer("num_points"));
  LcdOptions options{.search = {.tolerance = HUGE_VAL, .start = to_c(start.view())}};
  options.asymmetric = static_cast<std::int32_t>(input.get_integer("asymmetric"));
  options.no_cov_match = 1;
  const Result<LcdSamples> result = gaussian_lcd_samples(start.cols, count, options);
  const std::string_view message = result.message();
  const std::vector<std::string> messages =
      list_valid_messages(start, count, options.asymmetric == 0);
  if (messages.empty()) {
    if (!result.ok()) require_error(result, Status::invalid_argument, "hyperplane");
    return;
  }
  require_error(result, Status::invalid_argument);
  require(std::ranges::any_of(
              messages,
              [&](const auto& expected_message) { return message.starts_with(expected_message); }),
          "'{}' is not true, while '{}' is", message, messages[0]);
}

const Registration registration{
    {.name = "lcd.limits",
     .statement = "Each form, range, default tolerance and cost holds up to its stated limit",
     .generate = generate_empty_case,
     .check = check_limits,
     .cases = 1,
     .exhaustive = true},
    {.name = "lcd.starts",
     .statement = "A start that is not mirrored, or has coincident points, is rejected by row",
     .generate = generate_start,
     .check = check_start,
     .cases = 1200},
};

}  // namespace
}  // namespace verikern::oracle::lcd::limit_claims
