// Draws and LCD samples from a factor that the caller gives.
#include <algorithm>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/harness/normal_matrix.hpp"
#include "oracle/random/checker.hpp"
#include "reference/random/multivariate.hpp"
#include "verikern/lcd.hpp"
#include "verikern/random.hpp"

namespace verikern::oracle::random_given_factor_claims {
namespace {

Case generate_factor(Source& source, std::size_t rows, std::size_t cols, std::size_t count) {
  Matrix<double> factor = draw_normal_matrix(source, rows, cols);
  std::vector<double> mean = draw_normal_matrix(source, 1, rows).values;
  for (std::size_t k = source.draw_index(3) * 3; k > 0 && !factor.values.empty(); --k) {
    factor.values[source.draw_index(factor.values.size())] = draw_finite_double(source);
    mean[source.draw_index(rows)] = draw_finite_double(source);
  }
  return Case()
      .set("mean", mean)
      .set("factor", factor)
      .set_integer("n", static_cast<std::int64_t>(count))
      .set_integer("seed", static_cast<std::int64_t>(source.draw_word()))
      .set_integer("threads", source.draw_integer(1, 3))
      .set_integer("layout", source.draw_index(kLayoutCount));
}

Case generate_draws(Source& source) {
  const std::size_t rows =
      source.draw_one_in(30) ? source.pick({130, 2001, 2001}) : source.draw_size(1, 40);
  const std::size_t cols = source.draw_size(0, rows > 40 ? 4 : 40);
  return generate_factor(source, rows, cols,
                         source.draw_one_in(20) ? 100'000 / rows : source.draw_size(0, 20));
}

Case generate_samples(Source& source) {
  const std::size_t rows = source.draw_size(1, 20), cols = source.draw_size(1, 3);
  return generate_factor(source, rows, cols, source.draw_integer(6, 12));
}

/// `run(mean, factor, context)` must return mean + factor z for each row z of `standard`.
template <class Run>
void check_mapped_points(const Case& input, const Matrix<double>& standard, const Context& context,
                         Run run) {
  const std::vector<double>& mean = input.get_reals("mean");
  Matrix<double> factor = input.get_matrix("factor");
  const Matrix<double> expected = reference::multivariate_normal(mean, factor, standard);
  const StridedCopy laid_out(factor.view(), input.get_integer("layout"));
  if (!std::ranges::all_of(expected.values, [](double value) { return std::isfinite(value); })) {
    return require_error(run(mean, laid_out.matrix(), context), Status::unsupported, "overflows");
  }
  const auto result = require_success(run(mean, laid_out.matrix(), context));
  if constexpr (requires { result.points; }) {
    require_identical(result.points, expected.values, "a point");
  } else {
    require_identical(result, expected.values, "a draw");
  }
  if (factor.rows <= 8) {
    check_draws(mean, factor.view(), standard.view(),
                {expected.values.data(), std::min<std::size_t>(expected.rows, 1), factor.rows});
  }
  require_error(run(std::vector(mean.size() + 1, 0.0), factor.view(), context),
                Status::invalid_argument, std::format("mean has {} entries", mean.size() + 1));
  std::vector<double> invalid_mean = mean;
  invalid_mean.back() = NAN;
  require_error(run(invalid_mean, factor.view(), context), Status::invalid_argument,
                std::format("mean is NaN at index {}", mean.size() - 1));
  if (factor.values.empty()) return;
  factor.values.back() = -HUGE_VAL;
  require_error(
      run(mean, factor.view(), context), Status::invalid_argument,
      std::format("factor is infinite at row {}, column {}", factor.rows - 1, factor.cols - 1));
}

void check_factor_draws(const Case& input, Trial& trial) {
  const std::size_t cols = input.get_matrix("factor").cols, count = input.get_integer("n");
  const Generator start(static_cast<std::uint64_t>(input.get_integer("seed")));
  Generator advanced = start;
  const Array<double> normals = require_success(advanced.standard_normal(count * cols));
  const Matrix<double> standard(MatrixView<double>(normals.data(), count, cols));
  trial.for_each_target([&](Context context) {
    context.threads = static_cast<std::int32_t>(input.get_integer("threads"));
    check_mapped_points(
        input, standard, context,
        [&](VectorView<double> mean, MatrixView<double> factor, const Context& c) {
          Generator generator = start;
          auto draws = generator.multivariate_normal_from_factor(mean, factor, count, c);
          require(generator.state().state_low == (draws ? advanced : start).state().state_low,
                  "the stream is not at the expected state");
          return draws;
        });
  });
}

void check_factor_samples(const Case& input, Trial& trial) {
  const Matrix<double> factor = input.get_matrix("factor");
  const std::size_t count = input.get_integer("n");
  const LcdSamples standard = require_success(gaussian_lcd_samples(factor.cols, count));
  check_mapped_points(
      input, Matrix<double>(MatrixView<double>(standard.points.data(), count, factor.cols)),
      trial.make_context(), [&](VectorView<double> mean, MatrixView<double> l, const Context& c) {
        return gaussian_lcd_samples(l.rows, count, {.mean = to_c(mean), .factor = to_c(l)}, c);
      });
  const verikern_matrix given = to_c(factor.view());
  require_error(gaussian_lcd_samples(factor.rows + 1, count, {.factor = given}),
                Status::invalid_argument, "factor is ");
  const double one = 1;
  require_error(
      gaussian_lcd_samples(factor.rows, count,
                           {.cov = {&one, factor.rows, factor.rows, 0, 0}, .factor = given}),
      Status::invalid_argument, "cannot both");
}

const Registration registration{
    {.name = "random.given_factor",
     .statement = "Draws from any factor L are mean + L z, or are rejected if that overflows",
     .generate = generate_draws,
     .check = check_factor_draws,
     .cases = 200},
    {.name = "lcd.given_factor",
     .statement = "LCD samples for any factor L are mean + L z, for the standard set z",
     .generate = generate_samples,
     .check = check_factor_samples,
     .cases = 60},
};

}  // namespace
}  // namespace verikern::oracle::random_given_factor_claims
