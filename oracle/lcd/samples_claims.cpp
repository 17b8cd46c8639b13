// Sample sets for a Gaussian.
#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/lcd/checkers.hpp"

namespace verikern::oracle::lcd::samples_claims {
namespace {

using reference::make_equally_weighted;

struct Request {
  explicit Request(const Case& input)
      : dim(static_cast<std::size_t>(input.get_integer("dim"))),
        count(static_cast<std::size_t>(input.get_integer("num_points"))) {
    options.asymmetric = static_cast<std::int32_t>(input.get_integer_or("asymmetric", 0));
    options.search.b_max = input.get_real_or("b_max", 70);
    options.search.seed = static_cast<std::uint64_t>(input.get_integer_or("seed", 0));
    options.search.restarts = input.get_integer_or("restarts", 1);
  }
  bool is_mirrored() const { return options.asymmetric == 0; }
  bool can_whiten() const { return count >= (is_mirrored() ? 2 * dim : dim + 1); }
  Result<LcdSamples> compute_samples(const Context& context = {}) const {
    return gaussian_lcd_samples(dim, count, options, context);
  }
  Matrix<double> compute_points(const Context& context = {}) const {
    return copy_to_matrix(require_success(compute_samples(context)).points, dim);
  }

  std::size_t dim, count;
  LcdOptions options;
};

Case generate_request(Source& source) {
  const std::size_t dim = source.draw_size(1, 6, 20), count = source.draw_size(2, 24, 120);
  return Case()
      .set_integer("dim", static_cast<std::int64_t>(dim))
      .set_integer("num_points", static_cast<std::int64_t>(count))
      .set_integer("asymmetric", source.draw_integer(0, 1))
      .set_real("b_max", draw_b_max(source))
      .set_integer("restarts", source.pick({1, 1, 2, 5}))
      .set_integer("seed", source.draw_integer(0, 1 << 20));
}

// The distance and the gradient's norm are the reference's, and the norm is small.
void check_stationary(const Request& request, const LcdSamples& samples) {
  const Matrix<double> points = copy_to_matrix(samples.points, request.dim);
  const double b_max = request.options.search.b_max, count = static_cast<double>(request.count);
  const auto expected =
      request.is_mirrored()
          ? reference::evaluate_mirrored_lcd(check_mirrored(points), request.count, b_max)
          : reference::evaluate_gaussian_lcd(make_equally_weighted(points), b_max);
  const ErrorBounds bound =
      compute_gaussian_bounds(make_equally_weighted(points), b_max, samples.distance);
  check_value(samples.distance, expected.distance, bound.value);
  require(samples.distance == samples.distance_before_whitening, "the two distances differ");
  const double largest = find_max_magnitude(expected.gradient);
  require(std::fabs(largest - samples.gradient_norm) <= 8 * bound.gradient / count,
          "the gradient's norm is {}, not {}", largest, samples.gradient_norm);
  require(samples.gradient_norm <= 1e-8 / count, "the gradient is still {}", largest);
}

void check_samples(const Case& input, Trial& trial) {
  Request request(input);
  // One target a case, by the seed: the reference takes far longer than the descent.
  std::vector<Context> contexts;
  trial.for_each_target([&](const Context& context) { contexts.push_back(context); });
  const Context context = contexts[request.options.search.seed % contexts.size()];

  request.options.no_cov_match = 1;
  const LcdSamples raw = require_success(request.compute_samples(context));
  check_stationary(request, raw);
  check_equal_weights(raw.weights, request.count);
  request.options.no_cov_match = 0;
  if (!request.can_whiten()) {
    return require_error(request.compute_samples(context), Status::invalid_argument, "at least");
  }
  const LcdSamples whitened = require_success(request.compute_samples(context));
  const Matrix<double> points = copy_to_matrix(whitened.points, request.dim);
  if (request.is_mirrored()) check_mirrored(points);
  check_whitened(points);
  check_entries(points, reference::whiten_points(copy_to_matrix(raw.points, request.dim)), 1e-13,
                "the whitened set");
  require(whitened.distance_before_whitening == raw.distance &&
              whitened.iterations == raw.iterations && whitened.gradient_norm == raw.gradient_norm,
          "whitening changed the reported results of the descent");
  const double b_max = request.options.search.b_max;
  check_value(
      whitened.distance, {require_success(lcd_distance(points.view(), b_max))},
      2 * compute_gaussian_bounds(make_equally_weighted(points), b_max, whitened.distance).value);
}

// The optimiser is untrusted, so this also holds when its candidates are corrupted.
void check_verified_samples(const Case& input, Trial& trial) {
  Request request(input);
  request.options.no_cov_match = 1;
  request.options.search.restarts = 1;
  request.options.search.max_iter = 2000;
  const Result<LcdSamples> result = request.compute_samples(trial.make_context());
  if (!result.ok()) return require_error(result, Status::not_converged);
  check_stationary(request, *result);
}

verikern_generator make_generator(std::uint64_t seed) {
  const auto word = static_cast<std::uint32_t>(seed);
  verikern_generator generator;
  require(VERIKERN_CALL(generator_seed)({&word, 1}, &generator, nullptr) == VERIKERN_OK, "no seed");
  return generator;
}

int draw_from_generator(void* generator, double* normals, std::size_t count) {
  double* drawn = nullptr;
  const int status = VERIKERN_CALL(standard_normal)(
      nullptr, static_cast<verikern_generator*>(generator), count, &drawn, nullptr);
  std::ranges::copy(Array(drawn, status == 0 ? count : 0), normals);
  return status;
}

void check_restarts(const Request& request) {
  const LcdSamples best = require_success(request.compute_samples());
  const Matrix<double> points = copy_to_matrix(best.points, request.dim);
  check_entries(request.compute_points({.threads = 3}), points, 0, "the set from three threads");

  // The restarts are the single runs that one generator gives in turn.
  Request single = request;
  verikern_generator generator = make_generator(request.options.search.seed),
                     callback_generator = generator;
  single.options.search = {.b_max = request.options.search.b_max, .generator = &generator};
  double lowest = HUGE_VAL;
  for (std::int64_t run = 0; run < request.options.search.restarts; ++run) {
    lowest = std::min(lowest, require_success(single.compute_samples()).distance);
  }
  require(best.distance == lowest, "the best run has {}, not {}", lowest, best.distance);

  Request drawn = request;
  drawn.options.search.seed += 1;
  drawn.options.search.draw_normals = draw_from_generator;
  drawn.options.search.user = &callback_generator;
  check_entries(drawn.compute_points(), points, 0, "the set from draw_normals");
  require(callback_generator.state_low == generator.state_low,
          "the generator state differs from that after the same draws");
}

void check_limits(Request request) {
  request.options.search.restarts = 1;
  const LcdSamples first = require_success(request.compute_samples());
  if (first.iterations < 2) return;
  request.options.search.max_iter = first.iterations;
  require(require_success(request.compute_samples()).distance == first.distance,
          "max_iter changed the descent");
  Request exact = request;
  exact.options.search.tolerance = first.gradient_norm;
  require(require_success(exact.compute_samples()).distance == first.distance,
          "the tolerance is not inclusive");
  request.options.search.max_iter -= 1;
  require_error(request.compute_samples(), Status::not_converged, "max_iter");
  request.options.search.tolerance = 1e-3;
  const LcdSamples loose = require_success(request.compute_samples());
  require(loose.gradient_norm <= 1e-3, "the gradient is {}", loose.gradient_norm);
}

void check_start(Request request, const Matrix<double>& optimum, std::int64_t layout) {
  request.options.search.restarts = 1;
  for (const Matrix<double>& start :
       {optimum, request.is_mirrored() ? check_mirrored(optimum) : optimum}) {
    const StridedCopy given(start.view(), layout);
    request.options.search.start = to_c(given.matrix());
    const LcdSamples again = require_success(request.compute_samples());
    require(again.iterations == 0, "an optimum took {} more iterations", again.iterations);
    check_entries(copy_to_matrix(again.points, request.dim), optimum, 0, "the set from an optimum");
  }
}

// The draws fill one coordinate after another, and are whitened if they can be.
void check_random_start(Request request) {
  request.options.search.restarts = 1;
  request.options.search.tolerance = HUGE_VAL;
  const std::size_t free = request.is_mirrored() ? request.count / 2 : request.count;
  std::vector<double> normals(free * request.dim);
  verikern_generator generator = make_generator(request.options.search.seed);
  draw_from_generator(&generator, normals.data(), normals.size());
  Matrix<double> start(MatrixView<double>(normals.data(), request.dim, free).transposed());
  if (request.is_mirrored()) start = reference::make_mirrored_set(start, request.count);
  check_entries(request.compute_points(),
                request.can_whiten() ? reference::whiten_points(start) : start, 1e-6,
                "the random start");
}

// With a factor of small integers the covariance, and so its Cholesky factor, is exact.
void check_mean_and_cov(Request request, const Matrix<double>& standard, std::int64_t layout) {
  Source source = Source::from_seed(request.options.search.seed);
  const std::size_t dim = request.dim;
  const bool with_cov = !source.draw_one_in(4), with_mean = !source.draw_one_in(4);
  Matrix<double> factor(dim, dim), cov(dim, dim, std::nan("")), expected(standard.rows, dim);
  std::vector<double> mean(dim);
  for (std::size_t k = 0; k < dim; ++k) {
    if (with_mean) mean[k] = source.draw_normal();
    for (std::size_t l = 0; with_cov && l < k; ++l) factor(k, l) = source.pick({0, 1, -1});
    factor(k, k) = with_cov ? source.pick({1, 2, 4}) : 1;
    for (std::size_t l = 0; l <= k; ++l) {
      cov(k, l) = 0;
      for (std::size_t m = 0; m <= l; ++m) cov(k, l) += factor(k, m) * factor(l, m);
    }
    for (std::size_t i = 0; i < standard.rows; ++i) {
      expected(i, k) = mean[k];
      for (std::size_t l = 0; l <= k; ++l) expected(i, k) += factor(k, l) * standard(i, l);
    }
  }
  const StridedCopy given_mean(mean, layout), given_cov(cov.view(), layout);
  if (with_mean) request.options.mean = to_c(given_mean.vector());
  if (with_cov) request.options.cov = to_c(given_cov.matrix());
  check_entries(request.compute_points(), expected, 1e-13, "the set with a mean and a covariance");
}

void check_options(const Case& input, Trial&) {
  Request request(input);
  request.options.no_cov_match = 1;
  const Matrix<double> optimum = request.compute_points();
  const std::int64_t layout = input.get_integer("seed") % kLayoutCount;
  check_restarts(request);
  check_limits(request);
  check_random_start(request);
  check_start(request, optimum, layout);
  check_mean_and_cov(request, optimum, layout);
}

struct KnownMinimum {
  std::int64_t dim, count;
  double lowest;
  // Twice the typical count for one descent, or less where the preconditioner should halve it.
  std::int64_t max_mean_iterations;
  std::int64_t asymmetric = 0;
};

// The lowest distances seen at b_max = 70, before whitening; they are not proved optimal.
constexpr std::array<KnownMinimum, 9> kKnownMinima = {{{1, 5, 0.0034293843802368274, 12},
                                                       {2, 10, 0.0055477716349785385, 45},
                                                       {2, 20, 0.001555301819783924, 90},
                                                       {3, 15, 0.007844351161376788, 80},
                                                       {4, 20, 0.009777547034365668, 160},
                                                       {10, 100, 0.005684484788848303, 560},
                                                       {2, 200, 2.2268632312455844e-05, 950},
                                                       {10, 100, 0.005366876, 1900, 1},
                                                       {1003, 16, 18.639152007610623, 17}}};

Case generate_known(Source& source) {
  const KnownMinimum& known = kKnownMinima[source.draw_index(kKnownMinima.size())];
  return Case()
      .set_integer("dim", known.dim)
      .set_integer("num_points", known.count)
      .set_integer("asymmetric", known.asymmetric)
      .set_real("expected_lowest", known.lowest)
      .set_integer("most_iterations", known.max_mean_iterations);
}

void check_known(const Case& input, Trial& trial) {
  Request request(input);
  request.options.no_cov_match = request.can_whiten() ? 0 : 1;
  const double lowest = input.get_real("expected_lowest");
  const std::int64_t runs = request.count <= 200 ? 12 : 1;
  std::int64_t iterations = 0;
  for (std::int64_t run = 0; run < runs; ++run, ++request.options.search.seed) {
    const LcdSamples samples = require_success(request.compute_samples(trial.make_context()));
    require(samples.distance_before_whitening <= 1.02 * lowest, "one descent ends at {}",
            samples.distance_before_whitening);
    if (request.can_whiten()) check_whitened(copy_to_matrix(samples.points, request.dim));
    iterations += samples.iterations;
  }
  require(iterations <= runs * input.get_integer_or("most_iterations", iterations),
          "a descent takes {} iterations on average", iterations / runs);
  if (request.count > 20) return;
  request.options.search.restarts = 20;
  const double best = require_success(request.compute_samples()).distance_before_whitening;
  require(std::fabs(best / lowest - 1) <= 1e-6, "20 restarts reach {}, not {}", best, lowest);
}

// Large enough for the preconditioner, and some for threads within one sum or one L-BFGS step.
Case generate_medium(Source& source) {
  if (source.draw_one_in(6)) {
    return Case()
        .set_integer("dim", source.draw_integer(500, 1100))
        .set_integer("num_points", source.draw_integer(2, 20))
        .set_integer("seed", source.draw_integer(0, 1 << 20));
  }
  const bool is_parallel = source.draw_one_in(8);
  const std::size_t dim = is_parallel ? 1 : source.draw_size(2, 12, 40);
  const std::size_t count =
      is_parallel ? source.draw_size(620, 1100, 5000) : source.draw_size(64, 120, 500);
  return Case()
      .set_integer("dim", static_cast<std::int64_t>(dim))
      .set_integer("num_points", static_cast<std::int64_t>(std::max(count, 2 * dim)))
      .set_real("b_max", source.pick({70.0, 70.0, 6.0, 1e6}))
      .set_integer("seed", source.draw_integer(0, 1 << 20));
}

void check_medium(const Case& input, Trial& trial) {
  Request request(input);
  request.options.no_cov_match = 1;
  const Matrix<double> points = request.compute_points(trial.make_context());
  check_entries(request.compute_points({.threads = 2}), points, 0, "the set from two threads");
  const auto count = static_cast<double>(request.count);
  const double spacing = std::pow(count, -1 / static_cast<double>(request.dim));
  const double tolerance = std::min(count < 1000 ? 1e-8 : 1e-7, 0.01 * spacing / count) / count;
  const Matrix<double> free = check_mirrored(points);
  const LcdObjective at_end =
      require_success(lcd_objective(free.view(), request.count, request.options.search.b_max));
  check_entries(copy_to_matrix(at_end.gradient, request.dim), Matrix<double>(free.rows, free.cols),
                1.001 * tolerance, "the gradient");
}

const Registration registration{
    {.name = "lcd.samples",
     .statement =
         "A set is stationary by the reference, in the stated order, and whitened to 1e-14",
     .generate = generate_request,
     .check = check_samples,
     .cases = 120},
    {.name = "lcd.verified_samples",
     .statement = "Whatever the optimiser proposes, a set is stationary or fails as not_converged",
     .generate = generate_request,
     .check = check_verified_samples,
     .cases = 50},
    {.name = "lcd.options",
     .statement = "Restarts, seeds, threads, limits, a start, mean and cov act as documented",
     .generate = generate_request,
     .check = check_options,
     .cases = 240},
    {.name = "lcd.lowest_known",
     .statement = "20 restarts reach the lowest known distances, and one descent is within 2%",
     .generate = generate_known,
     .check = check_known,
     .cases = kKnownMinima.size(),
     .tiers = {"lcd.partitioned_history"},
     .exhaustive = true},
    {.name = "lcd.convergence",
     .statement = "Larger sets converge by default, to the same bits on any number of threads",
     .generate = generate_medium,
     .check = check_medium,
     .cases = 40,
     .tiers = {"lcd.partitioned_history"}},
};

}  // namespace
}  // namespace verikern::oracle::lcd::samples_claims
