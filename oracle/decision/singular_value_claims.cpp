// Claims about singular_value_bounds.
#include <cfloat>
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::decision_singular_value_claims {
namespace {

/// Zeros, and many values whose squares are below the rounding errors of the Gram matrix. The
/// images of their starting vectors are dependent.
Case generate_values_lost_by_squaring(Source& source) {
  constexpr std::size_t kCols = 64, kRows = 4 * kCols;
  Source bulk = source.fork();
  std::vector<double> spectrum(kCols);
  const double magnitude = std::exp2(23 + 2 * source.draw_uniform());
  std::generate_n(spectrum.begin(), kCols / 2,
                  [&] { return std::floor(magnitude * (1 + bulk.draw_uniform())); });
  spectrum[0] = 0x1.6p51;
  return Case()
      .set("x", make_matrix_with_spectrum(spectrum, kRows, kCols))
      .set("planted", spectrum)
      .set_integer("best_target_only", 1);
}

Case generate_matrix(Source& source) {
  if (source.draw_one_in(80)) return generate_values_lost_by_squaring(source);
  if (source.draw_one_in(2)) {
    const std::size_t rows = source.draw_size(0, 5, 10), cols = source.draw_size(0, 4, 10);
    return add_layout_and_threads(source,
                                  Case().set("x", draw_degenerate_design(source, rows, cols)));
  }
  const auto [rows, cols] = draw_hadamard_shape(source);
  std::vector<double> spectrum = draw_spectrum(source, std::min(rows, cols));
  const double reciprocal_condition = spectrum.back() / spectrum[0];
  const int exponent = source.pick({0, -1074, 971, -500});
  for (double& value : spectrum) value = std::ldexp(value, exponent);
  Case input =
      Case().set("x", make_matrix_with_spectrum(spectrum, rows, cols)).set("planted", spectrum);
  const std::size_t long_side = std::max(rows, cols);
  if (reciprocal_condition < 0x1p-10) add_avoided_tiers(input, "decision.gram_eigenvalues");
  if (reciprocal_condition > 0x1p-20 && long_side >= 4 * spectrum.size()) {
    const bool is_well_conditioned =
        reciprocal_condition > 0.9 && long_side >= 4 * spectrum.size() + 64;
    if (is_well_conditioned || reciprocal_condition < 0x1p-10) {
      input.set_text("needed", is_well_conditioned ? "decision.gram_eigenvalues"
                                                   : "decision.preconditioned_jacobi");
    }
  }
  return add_layout_and_threads(source, std::move(input));
}

void check_bounds(const Case& input, Trial& trial) {
  const Matrix<double> full = input.get_matrix("x");
  const std::size_t count = std::min(full.rows, full.cols);
  const TrueSpectrum truth =
      input.has("planted")
          ? TrueSpectrum::from_values(input.get_reals("planted"), full.rows * full.cols)
          : TrueSpectrum::from_matrix(full);
  if (!input.has("planted") && count <= 2) {
    const auto [lower, upper] = reference::singular_value_bounds(full.view());
    check_singular_values(truth, lower, upper);
  }
  run_on_each_target(input, trial, "x", Triangle::both, [&](auto x, const Context& context) {
    const auto [lower, upper] = require_success(singular_value_bounds(x, context));
    require(lower.size() == count && upper.size() == count, "{} bounds, not {}", lower.size(),
            count);
    check_singular_values(truth, lower, upper);
    if (!are_heuristics_intact()) return;
    for (std::size_t k = 0; k < count && lower[0] < DBL_MAX / 2; ++k) {
      const double max_width = count * (0x1p-42 * lower[k] + 0x1p-46 * lower[0]) + 2 * DBL_TRUE_MIN;
      require(upper[k] - lower[k] <= max_width, "the interval of value {} is too wide: [{}, {}]", k,
              lower[k], upper[k]);
      if (k + 1 == count) trial.record_tightness((upper[k] - lower[k]) / max_width);
    }
  });
}

/// With one very short column, the Jacobi rotations start from the identity.
Case generate_one_short_column(Source& source) {
  const std::size_t cols = source.draw_integer(3, 20);
  Matrix<double> x = draw_normal_matrix(source, cols + source.draw_index(20), cols);
  for (std::size_t i = 0; i < x.rows; ++i) x(i, 0) *= 0x1p-40;
  return Case().set("x", std::move(x));
}

/// Slower convergence would give the same bounds on most inputs, but hit the sweep limit on some.
void check_sweep_count(const Case& input, Trial& trial) {
  constexpr double kMaxSweeps = 12;
  const Matrix<double> x = input.get_matrix("x");
  Context context = trial.make_context();
  context.max_work = (6 + 2 * kMaxSweeps) * static_cast<double>(x.rows * x.cols * x.cols);
  require_success(singular_value_bounds(x.view(), context));
}

const Registration registration{
    {.name = "decision.singular_value_sweeps",
     .statement = "The Jacobi rotations for the singular vectors converge within 12 sweeps",
     .generate = generate_one_short_column,
     .check = check_sweep_count,
     .cases = 120},
    {.name = "decision.singular_value_bounds",
     .statement = "Each singular value is enclosed, to a few roundings of the largest",
     .generate = generate_matrix,
     .check = check_bounds,
     .cases = 2100,
     .tiers = {"decision.gershgorin", "decision.gram_eigenvalues",
               "decision.preconditioned_jacobi"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_singular_value_claims
