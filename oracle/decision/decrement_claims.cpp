// Claims about newton_decrement and newton_decrement_enclosure.
#include <cfloat>
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/layout.hpp"

namespace verikern::oracle::decision_decrement_claims {
namespace {

using reference::Rounding;

Case generate_scalars(Source& source) {
  const double g_dot_z = draw_finite_double(source);
  const double r_dot_z =
      source.draw_one_in(4) ? offset_by_ulps(-g_dot_z, 1) : draw_finite_double(source);
  const double r_norm_sq = std::fabs(draw_finite_double(source)),
               lambda = draw_finite_double(source);
  const double lambda_min_lower = source.draw_one_in(4) ? lambda : std::fabs(lambda);
  return Case().set("numbers", std::vector{g_dot_z, r_dot_z, r_norm_sq, lambda_min_lower});
}

void check_scalar_enclosure(const Case& input, Trial& trial) {
  const std::vector<double>& numbers = input.get_reals("numbers");
  const double g_dot_z = numbers.at(0), r_dot_z = numbers.at(1), r_norm_sq = numbers.at(2);
  const double lambda = numbers.at(3);
  const auto truth = reference::newton_decrement_enclosure(g_dot_z, r_dot_z, r_norm_sq, lambda);
  const auto result =
      newton_decrement_enclosure(g_dot_z, r_dot_z, r_norm_sq, lambda, trial.make_context());
  if (lambda <= 0) return require_error(result, Status::not_positive_definite, "lambda_min_lower");
  require((truth->upper - truth->lower) * Rational(lambda) == Rational(r_norm_sq),
          "the reference is wrong");
  const Enclosure actual = require_success(result);
  check_enclosure(*truth, actual);
  // The expressions that the theorems are about. Without one of the steps, very few inputs fail.
  const auto next_up = [](double x) { return std::nextafter(x, HUGE_VAL); };
  const double sum = g_dot_z + r_dot_z;
  require(actual.lower == -next_up(-sum) &&
              actual.upper == next_up(next_up(sum) + next_up(r_norm_sq / lambda)),
          "[{}, {}] is not the proved enclosure", actual.lower, actual.upper);
  const Rational magnitude = abs(truth->lower) + (truth->upper - truth->lower);
  if (magnitude > Rational(DBL_MAX / 2)) return;
  const double tolerance = to_double(magnitude) * 0x1p-49 + 4 * DBL_TRUE_MIN;
  require(actual.lower >= to_double(truth->lower) - tolerance &&
              actual.upper <= to_double(truth->upper) + tolerance,
          "[{}, {}] is too wide", actual.lower, actual.upper);
}

/// `truth` is the decrement, or the adjacent doubles around it; nullopt if h is not positive
/// definite.
void check_on_each_target(const Case& input, Trial& trial,
                          const std::optional<reference::Interval>& truth) {
  const StridedCopy<double> g(input.get_reals("g"), input.get_integer_or("layout", 0));
  std::optional<VectorView<double>> z;
  if (input.has("z")) z = input.get_reals("z");
  run_on_each_target(input, trial, "h", Triangle::lower, [&](auto h, const Context& context) {
    const auto result = newton_decrement(h, g.vector(), z, context);
    if (!truth) return require_error(result, Status::not_positive_definite, "eigenvalues");
    const Enclosure actual = require_success(result);
    check_enclosure(*truth, actual);
    const double value = to_double(truth->lower), width = actual.upper - actual.lower;
    const double max_width = 1e-14 * value + 2 * DBL_TRUE_MIN;
    require(actual.lower >= 0 && (value > DBL_MAX / 2 || width <= max_width),
            "[{}, {}] is too wide", actual.lower, actual.upper);
    if (std::isnormal(2 * value)) trial.record_tightness(width / max_width);
  });
}

/// For a positive definite h, [h g; g' t] is singular exactly when t is the decrement.
bool is_bordered_matrix_singular(const Matrix<Rational>& h, const std::vector<double>& g,
                                 const Rational& t) {
  Matrix<Rational> bordered(h.rows + 1, h.rows + 1, t);
  for (std::size_t i = 0; i < h.rows; ++i) {
    std::copy_n(&h(i, 0), h.rows, &bordered(i, 0));
    bordered(i, h.rows) = bordered(h.rows, i) = g[i];
  }
  return compute_true_inertia(bordered).zero == 1;
}

void check_count_in_message(std::string_view message, std::size_t nonpositive_count) {
  bool is_true = false;
  for (std::size_t k = 1; k <= nonpositive_count; ++k) {
    is_true |=
        message.ends_with(std::format("at least {} {} zero or negative", k, k == 1 ? "is" : "are"));
  }
  require(is_true, "'{}', but {} eigenvalues are not positive", message, nonpositive_count);
}

void check_decrement(const Case& input, Trial& trial) {
  const Matrix<double> h = input.get_matrix("h");
  const std::vector<double>& g = input.get_reals("g");
  const Matrix<Rational> exact = reference::mirror_lower_triangle(h.view());
  const std::optional<Rational> value = reference::newton_decrement(h.view(), g);
  const std::size_t nonpositive_count = h.rows - compute_true_inertia(exact).positive;
  require(value.has_value() == (nonpositive_count == 0) &&
              (!value || is_bordered_matrix_singular(exact, g, *value)),
          "the reference is wrong");
  if (!value) check_count_in_message(newton_decrement(h.view(), g).message(), nonpositive_count);
  if (input.has("expected_lower")) {
    require(value.has_value(), "the case expects a decrement");
    check_enclosure({*value, *value},
                    {input.get_real("expected_lower"), input.get_real("expected_upper")});
  }
  check_on_each_target(input, trial,
                       value ? std::optional(reference::Interval{*value, *value}) : std::nullopt);
}

/// Adds no guess, the guess g, or arbitrary finite values.
Case add_guess(Source& source, Case input) {
  std::vector<double> z = input.get_reals("g");
  const std::uint64_t kind = source.draw_index(4);
  for (std::size_t i = 0; kind == 3 && i < z.size(); ++i) z[i] = draw_finite_double(source);
  if (kind >= 2) input.set("z", z);
  return add_layout_and_threads(source, std::move(input));
}

Case generate_degenerate_system(Source& source) {
  const std::size_t n = source.draw_size(0, 8, 16);
  Matrix<double> h = draw_degenerate_symmetric(source, n);
  const double relative_shift = source.pick({1.0, 0.0, 0x1p-52, 0x1p-40, 0x1p-20});
  std::vector<double> g(n);
  const std::uint64_t kind = source.draw_index(8);
  for (std::size_t i = 0; i < n; ++i) {
    h(i, i) = std::min(DBL_MAX, std::fabs(h(i, i)) * (1 + relative_shift));
    g[i] = kind == 7   ? 0
           : kind >= 5 ? draw_finite_double(source)
                       : source.draw_normal() * std::sqrt(h(i, i));
  }
  return add_guess(source, Case().set("h", h).set("g", g));
}

/// The error is measured with h scaled to a unit diagonal, or else as it is, against the largest
/// entry. A corrupted refinement may stop early, where only its error in the energy norm is small.
void check_step(const Case& input, Trial& trial) {
  const Matrix<double> h = input.get_matrix("h");
  const std::vector<double>& g = input.get_reals("g");
  const std::size_t n = h.rows;
  const std::optional<Rational> decrement = reference::newton_decrement(h.view(), g);
  if (!decrement) {
    return require_error(newton_step(h.view(), g, {}, trial.make_context()),
                         Status::not_positive_definite, "eigenvalues");
  }
  const Matrix<Rational> exact = reference::mirror_lower_triangle(h.view());
  const std::vector<Rational> truth = reference::newton_step(h.view(), g);
  Rational max_entry = 0, max_scaled_entry = 0;
  for (std::size_t i = 0; i < n; ++i) {
    Rational residual = g[i];
    for (std::size_t j = 0; j < n; ++j) residual -= exact(i, j) * truth[j];
    require(residual == 0, "the reference is wrong");
    max_entry = std::max<Rational>(max_entry, abs(truth[i]));
    max_scaled_entry =
        std::max<Rational>(max_scaled_entry, abs(truth[i]) * Rational(std::sqrt(h(i, i))));
  }
  std::optional<VectorView<double>> z;
  if (input.has("z")) z = input.get_reals("z");
  run_on_each_target(input, trial, "h", Triangle::lower, [&](auto view, const Context& context) {
    const NewtonStep actual = require_success(newton_step(view, g, z, context));
    check_enclosure({*decrement, *decrement}, actual.decrement);
    require(actual.step.size() == n, "the step has {} entries", actual.step.size());
    const Rational tolerance = are_heuristics_intact() ? 1e-14 : 1e-1;
    for (std::size_t i = 0; i < n; ++i) {
      const Rational scale =
          std::max<Rational>(max_entry, max_scaled_entry / Rational(std::sqrt(h(i, i))));
      const Rational max_error = tolerance * scale + Rational(DBL_TRUE_MIN);
      require(actual.step[i] >= to_double(truth[i] - max_error, Rounding::down) &&
                  actual.step[i] <= to_double(truth[i] + max_error, Rounding::up),
              "step[{}] is {}, not {}", i, actual.step[i], to_double(truth[i]));
    }
  });
}

/// Returns the decrement for h = I + weight B'B, by Woodbury's identity: it is the Schur complement
/// of the leading block of [I / weight + B B', B g; g'B', g'g].
Rational compute_low_rank_decrement(const Matrix<double>& b, double weight,
                                    const std::vector<double>& g) {
  const std::size_t rank = b.rows;
  Matrix<Rational> gram(rank + 1, rank + 1);
  for (std::size_t column = 0; column < b.cols; ++column) {
    const auto get_entry = [&](std::size_t i) {
      return Rational(i < rank ? b(i, column) : g[column]);
    };
    for (std::size_t i = 0; i <= rank; ++i) {
      for (std::size_t j = 0; j <= rank; ++j) gram(i, j) += get_entry(i) * get_entry(j);
    }
  }
  for (std::size_t k = 0; k < rank && weight > 0; ++k) {
    const Rational pivot = gram(k, k) + 1 / Rational(weight);
    for (std::size_t i = k + 1; i <= rank; ++i) {
      for (std::size_t j = k + 1; j <= rank; ++j) gram(i, j) -= gram(i, k) * gram(k, j) / pivot;
    }
  }
  return gram(rank, rank);
}

/// h = I + weight B'B for a B of few rows, so that the decrement is known at any order.
Case generate_planted_system(Source& source) {
  const std::size_t n = source.draw_size(4, 100, 500), rank = 1 + source.draw_index(3);
  const Matrix<double> b = draw_integer_matrix(source, rank, n, 7);
  Matrix<double> h = product(b.transposed(), b);
  double trace = 0;
  for (std::size_t i = 0; i < n; ++i) trace += h(i, i);
  const double target_condition = source.pick({1e10, 1e3, 1e7, 1e12, 1e13, 1e17});
  const double weight = std::min(0x1p44, std::floor(target_condition / (trace + 1)));
  const double max_condition = 1 + weight * trace;
  for (double& entry : h.values) entry *= weight;
  std::vector<double> g = draw_normal_matrix(source, n, 1).values;
  if (source.draw_one_in(3)) g = product(h, draw_normal_matrix(source, n, 1)).values;
  for (std::size_t i = 0; i < n; ++i) h(i, i) += 1;

  const int h_exponent = source.pick({0, -1074, 901, 1}), g_exponent = h_exponent / 2;
  const Rational value = compute_low_rank_decrement(b, weight, g) *
                         reference::power_of_two(2 * g_exponent - h_exponent);
  for (double& entry : h.values) entry = std::ldexp(entry, h_exponent);
  for (double& entry : g) entry = std::ldexp(entry, g_exponent);
  if (max_condition <= 1e4 && source.draw_one_in(4)) {
    h(n - 1, n - 1) *= -1;  // the factorization then proves a negative eigenvalue
    return add_guess(
        source, Case().set("h", h).set("g", g).set_text("avoided", "decision.schur_complement"));
  }
  const char* avoided = max_condition <= 1e10 ? "decision.pivoting" : "decision.exact_elimination";
  return add_guess(source, Case()
                               .set("h", h)
                               .set("g", g)
                               .set_text("avoided", avoided)
                               .set_real("expected_lower", to_double(value, Rounding::down))
                               .set_real("expected_upper", to_double(value, Rounding::up)));
}

void check_planted_system(const Case& input, Trial& trial) {
  if (!input.has("expected_lower")) return check_on_each_target(input, trial, std::nullopt);
  check_on_each_target(
      input, trial,
      reference::Interval{input.get_real("expected_lower"), input.get_real("expected_upper")});
}

const Registration registration{
    {.name = "decision.decrement_enclosure",
     .statement = "The enclosure from four scalars contains the exact one, and is a few ulp wider",
     .generate = generate_scalars,
     .check = check_scalar_enclosure,
     .cases = 12000},
    {.name = "decision.decrement",
     .statement = "The decrement is enclosed, or rejected exactly when h is not positive definite",
     .generate = generate_degenerate_system,
     .check = check_decrement,
     .cases = 6400,
     .tiers = {"decision.cholesky", "decision.schur_complement"}},
    {.name = "decision.newton_step",
     .statement = "The step is h^-1 g to 1e-14 of its largest entry, however h is conditioned",
     .generate = generate_degenerate_system,
     .check = check_step,
     .cases = 1200,
     .tiers = {"decision.cholesky"}},
    {.name = "decision.decrement_width",
     .statement = "The relative width of the enclosure is at most 1e-14, at any condition",
     .generate = generate_planted_system,
     .check = check_planted_system,
     .cases = 960,
     .tiers = {"decision.cholesky", "decision.preconditioned_cholesky"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_decrement_claims
