// Claims about enclose_solution and enclose_log_determinant.
#include <algorithm>
#include <cmath>

#include "oracle/decision/linear_system_checkers.hpp"
#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "oracle/harness/layout.hpp"

namespace verikern::oracle::decision_linear_system_claims {
namespace {

/// Runs both functions on every target, for the case's "a" and "b".
void check_against(const reference::LinearSolution& truth, const Case& input, Trial& trial) {
  const StridedCopy<double> b(input.get_matrix("b").view(), input.get_integer_or("layout", 0) / 2);
  run_on_each_target(input, trial, "a", Triangle::both, [&](auto a, const Context& context) {
    const LogDeterminant determinant = require_success(enclose_log_determinant(a, context));
    check_log_determinant(truth.determinant, determinant);
    if (!truth.x) {
      return require_error(enclose_solution(a, b.matrix(), context), Status::singular, "singular");
    }
    const auto [lower, upper] = require_success(enclose_solution(a, b.matrix(), context));
    check_solution_enclosure(*truth.x, lower, upper);
    if (context.threads == 1) return;
    Context serial = context;
    serial.threads = 1;
    require_identical(require_success(enclose_solution(a, b.matrix(), serial)).lower, lower,
                      "a lower bound on one thread");
    require_identical(require_success(enclose_log_determinant(a, serial)).lower, determinant.lower,
                      "the determinant's lower bound on one thread");
  });
}

void check_small_system(const Case& input, Trial& trial) {
  const Matrix<double> a = input.get_matrix("a"), b = input.get_matrix("b");
  const reference::LinearSolution truth =
      reference::solve_linear_system(Matrix<Rational>(a.view()), Matrix<Rational>(b.view()));
  check_exact_solution(a, b, truth);
  require(
      input.get_integer_or("expected_sign", truth.determinant.sign()) == truth.determinant.sign(),
      "the sign differs from expected_sign");
  check_against(truth, input, trial);
}

/// A solution with zeros, which rounding b makes tiny, shows a radius that is too small. In the
/// larger components, the outward rounding would hide it.
Matrix<double> draw_right_sides(Source& source, const Matrix<double>& a, std::size_t count) {
  if (source.draw_one_in(3)) return draw_normal_matrix(source, a.rows, count);
  Matrix<double> x = draw_integer_matrix(source, a.rows, count, 1);
  if (source.draw_one_in(2)) {
    for (double& entry : x.values) entry /= 3;
  }
  Matrix<double> b = product(a, x);
  std::ranges::replace_if(b.values, [](double entry) { return !std::isfinite(entry); }, 1.0);
  return b;
}

Case generate_degenerate_system(Source& source) {
  const std::size_t n = source.draw_size(0, 5, 10),
                    count = source.draw_one_in(20) ? 0 : source.draw_size(1, 3);
  Matrix<double> a = draw_degenerate_design(source, n, n);
  if (source.draw_one_in(2)) a = a.transposed();
  if (source.draw_one_in(4)) a = permute_and_scale(source, a, Transformation::column_scaling);
  Matrix<double> b = draw_right_sides(source, a, count);
  if (source.draw_one_in(3))
    std::ranges::generate(b.values, [&] { return draw_finite_double(source); });
  return add_layout_and_threads(source, Case().set("a", a).set("b", b));
}

/// Returns an exact product of integer triangular factors. Its condition number is spread
/// logarithmically from 1 to beyond 2^200, so every tier meets inputs at the limit of its range.
Matrix<double> draw_unimodular_matrix(Source& source, std::size_t n) {
  const int bound = 1 << source.draw_index(std::min<std::size_t>(24, 4 + 100 / n));
  Matrix<double> lower = draw_integer_matrix(source, n, n, bound);
  Matrix<double> upper = draw_integer_matrix(source, n, n, source.pick({1, bound}));
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j) lower(j, i) = upper(i, j) = 0;
    lower(i, i) = 1;
    upper(i, i) = source.pick({1, -1, 3});
  }
  return product(lower, upper);
}

Case generate_ill_conditioned_system(Source& source) {
  const std::size_t n = source.draw_one_in(12) ? source.draw_size(9, 19) : source.draw_size(2, 6);
  const Matrix<double> a = draw_unimodular_matrix(source, n);
  const Matrix<double> b = draw_right_sides(source, a, source.draw_one_in(10) ? 9 : 1);
  return add_layout_and_threads(source, Case().set("a", a).set("b", b));
}

/// A sparse, diagonally dominant matrix, with rows and columns of very different scales.
Case generate_scaled_sparse_system(Source& source) {
  const std::size_t n = source.draw_size(3, 12);
  Matrix<double> a = draw_integer_matrix(source, n, n, 2), b = draw_normal_matrix(source, n, 1);
  Source bulk = source.fork();
  std::vector<int> col_exponents(n);
  for (int& exponent : col_exponents) exponent = static_cast<int>(bulk.draw_integer(-150, 150));
  for (std::size_t i = 0; i < n; ++i) {
    const auto row_exponent = static_cast<int>(bulk.draw_integer(-500, 500));
    b(i, 0) = std::ldexp(b(i, 0), row_exponent);
    for (std::size_t j = 0; j < n; ++j) {
      const double entry = i == j ? 25 : bulk.draw_one_in(4) ? a(i, j) : 0;
      a(i, j) = std::ldexp(entry, row_exponent + col_exponents[j]);
    }
  }
  return add_layout_and_threads(
      source, Case().set("a", a).set("b", b).set_text("avoided", "decision.fixed_point_lu"));
}

/// Multiplies x by the Hadamard matrix of its row count.
void apply_hadamard(Matrix<Rational>& x) {
  for (std::size_t step = 1; step < x.rows; step *= 2) {
    for (std::size_t i = 0; i < x.rows; ++i) {
      for (std::size_t k = 0; (i & step) == 0 && k < x.cols; ++k) {
        const Rational difference = x(i, k) - x(i + step, k);
        x(i, k) += x(i + step, k);
        x(i + step, k) = difference;
      }
    }
  }
}

/// The leading block of a is H diag(spectrum) H, and the rest is the identity. The rows of the
/// system are then scaled, and rotated by "rotation" positions.
Case make_planted_system(Source& source, std::vector<double> spectrum) {
  const std::size_t n = spectrum.size() + source.draw_index(10);
  Source bulk = source.fork();
  const double condition = spectrum[0] / std::max(spectrum.back(), 1.0);
  for (double& value : spectrum) value = std::max(value, 1.0) * bulk.pick({1, -1});
  bulk.shuffle(spectrum);
  std::vector<std::int64_t> exponents(n);
  const int max_exponent = source.pick({0, 30, 900});
  for (std::int64_t& exponent : exponents)
    exponent = bulk.draw_integer(-max_exponent, max_exponent);
  Case input = Case()
                   .set("spectrum", spectrum)
                   .set("row_exponents", exponents)
                   .set_integer("rotation", static_cast<std::int64_t>(source.draw_index(n)))
                   .set("unscaled_b", draw_normal_matrix(source, n, source.pick({1, 1, 2, 11})))
                   .set_text("avoided", "decision.fixed_point_lu");
  if (condition < 0x1p10) {
    add_avoided_tiers(input, "decision.preconditioned_lu decision.exact_refinement");
  }
  return add_layout_and_threads(source, std::move(input));
}

Case generate_planted_system(Source& source) {
  const std::size_t order = std::size_t{8} << source.draw_index(source.is_large() ? 7 : 4);
  return make_planted_system(source, draw_spectrum(source, order));
}

/// From this order on, a determinant tries a residual in working precision. The smallest value puts
/// its error on either side of the limit.
Case generate_plain_residual(Source& source) {
  std::vector<double> spectrum(256);
  Source bulk = source.fork();
  for (double& value : spectrum) value = std::floor(0x1p43 * (1 + bulk.draw_uniform()));
  spectrum.back() =
      std::floor(std::ldexp(spectrum.back(), -static_cast<int>(source.draw_index(20))));
  return make_planted_system(source, spectrum).set_integer("best_target_only", 1);
}

void check_planted_system(const Case& input, Trial& trial) {
  const std::vector<double>& spectrum = input.get_reals("spectrum");
  const Matrix<double> unscaled_b = input.get_matrix("unscaled_b");
  const std::size_t order = spectrum.size(), n = unscaled_b.rows;
  const auto rotation = static_cast<std::size_t>(input.get_integer("rotation"));
  const Matrix<double> block = make_matrix_with_spectrum(spectrum, order, order);
  Matrix<double> a(n, n), b(n, unscaled_b.cols);
  Rational determinant = rotation * (n - 1) % 2 == 0 ? 1 : -1;
  for (std::size_t i = 0; i < n; ++i) {
    const auto exponent = static_cast<int>(input.get_integers("row_exponents")[i]);
    const std::size_t row = (i + rotation) % n;
    if (i >= order) a(row, i) = std::ldexp(1.0, exponent);
    for (std::size_t j = 0; i < order && j < order; ++j)
      a(row, j) = std::ldexp(block(i, j), exponent);
    for (std::size_t k = 0; k < b.cols; ++k) b(row, k) = std::ldexp(unscaled_b(i, k), exponent);
    determinant *= reference::power_of_two(exponent);
    if (i < order) determinant *= Rational(spectrum[i]) * order;
  }
  Matrix<Rational> x(unscaled_b.view()),
      leading(MatrixView(unscaled_b.values.data(), order, b.cols));
  apply_hadamard(leading);
  for (std::size_t k = 0; k < leading.values.size(); ++k) {
    leading.values[k] /= Rational(spectrum[k / b.cols]) * order * order;
  }
  apply_hadamard(leading);
  std::ranges::copy(leading.values, x.values.begin());
  check_against({determinant, x}, Case(input).set("a", a).set("b", b), trial);
}

/// The identity, except for the block [1 1; 1 4] in its last two rows. With b = e_n, the solution
/// is zero but for -1/3 and 1/3.
template <bool kIsDeterminant>
void check_large_system(const Case&, Trial& trial) {
  constexpr std::size_t kOrder = 2051;
  Matrix<double> a = make_identity(kOrder, kOrder), b(kOrder, 1);
  a(kOrder - 2, kOrder - 1) = a(kOrder - 1, kOrder - 2) = b.values.back() = 1;
  a.values.back() = 4;
  Context context = trial.make_context();
  if (kIsDeterminant) {
    return check_log_determinant(3, require_success(enclose_log_determinant(a.view(), context)));
  }
  Matrix<Rational> x(kOrder, 1);
  x(kOrder - 1, 0) = Rational(1, 3);
  x(kOrder - 2, 0) = Rational(-1, 3);
  // The later tiers, which corrupted candidates would reach, exceed this.
  context.max_work = 1.01 * std::pow(static_cast<double>(kOrder), 3);
  auto result = enclose_solution(a.view(), b.view(), context);
  if (!are_heuristics_intact() && result.status() == Status::over_budget) return;
  const auto [lower, upper] = require_success(std::move(result));
  check_solution_enclosure(x, lower, upper);
}

Case generate_non_finite_entry(Source& source) {
  const std::size_t n = source.draw_size(1, 20), count = source.draw_size(1, 3);
  return Case()
      .set("a", draw_normal_matrix(source, n, n))
      .set("b", draw_normal_matrix(source, n, count))
      .set_integer("index", static_cast<std::int64_t>(source.draw_index(n * n * count)))
      .set_real("value", draw_non_finite_double(source));
}

void check_errors(const Case& input, Trial&) {
  using enum Status;
  const Matrix<double> a = input.get_matrix("a"), b = input.get_matrix("b");
  const auto insert_value = [&](Matrix<double> x, const char* name) {
    const std::size_t index = input.get_integer("index") % x.values.size();
    const double value = x.values[index] = input.get_real("value");
    return std::pair(
        x, std::format("{} is {} at row {}, column {}", name,
                       std::isnan(value) ? "NaN" : "infinite", index / x.cols, index % x.cols));
  };
  const auto [invalid_a, a_message] = insert_value(a, "a");
  const auto [invalid_b, b_message] = insert_value(b, "b");
  require_error(enclose_solution(invalid_a.view(), b.view()), invalid_argument, a_message);
  require_error(enclose_solution(a.view(), invalid_b.view()), invalid_argument, b_message);
  require_error(enclose_log_determinant(invalid_a.view()), invalid_argument, a_message);

  const MatrixView<double> short_a(a.values.data(), a.rows - 1, a.cols);
  require_error(enclose_solution(short_a, b.view()), invalid_argument, "a must be square");
  require_error(enclose_log_determinant(short_a), invalid_argument, "a must be square");
  require_error(enclose_solution(a.view(), short_a), invalid_argument,
                std::format("b has {} rows", short_a.rows));

  const MatrixView<double> huge(a.values.data(), 1 << 20, 1 << 20, 0, 0);
  require_error(enclose_solution(huge, huge.col(0)), over_budget, "max_bytes");
  require_error(enclose_log_determinant(huge), over_budget, "max_bytes");
  require_error(enclose_solution(a.view(), b.view(), {.max_work = 0.5}), over_budget, "max_work");
  require_error(enclose_log_determinant(a.view(), {.max_work = 0.5}), over_budget, "max_work");
  require_error(enclose_solution(a.view(), b.view(), kCancellingContext), cancelled);
  require_error(enclose_log_determinant(a.view(), kCancellingContext), cancelled);
}

const Registration registration{
    {.name = "decision.linear_system",
     .statement = "Solutions and determinants are enclosed narrowly at any scale, and singularity "
                  "is reported exactly",
     .generate = generate_degenerate_system,
     .check = check_small_system,
     .cases = 1200,
     .tiers = {"decision.lu", "decision.exact_refinement", "decision.preconditioned_lu",
               "decision.fixed_point_lu"}},
    {.name = "decision.linear_system_conditioning",
     .statement = "The enclosures hold, at their documented widths, for any condition number",
     .generate = generate_ill_conditioned_system,
     .check = check_small_system,
     .cases = 800,
     .tiers = {"decision.exact_refinement", "decision.preconditioned_lu",
               "decision.exact_preconditioning", "decision.fixed_point_lu"}},
    {.name = "decision.linear_system_scaling",
     .statement =
         "A sparse system is enclosed in floating point, whatever its rows' and columns' units",
     .generate = generate_scaled_sparse_system,
     .check = check_small_system,
     .cases = 300,
     .tiers = {"decision.matching_scaling"}},
    {.name = "decision.linear_system_planted",
     .statement = "A planted system is enclosed in floating point under any scaling of its rows",
     .generate = generate_planted_system,
     .check = check_planted_system,
     .cases = 40,
     .tiers = {"decision.lu", "decision.preconditioned_lu"}},
    {.name = "decision.log_determinant_plain",
     .statement = "A determinant whose residual is computed in working precision is enclosed",
     .generate = generate_plain_residual,
     .check = check_planted_system,
     .cases = 12,
     .tiers = {"decision.plain_residual"}},
    {.name = "decision.large_solution",
     .statement = "The last rows count in a linear system with thousands of them",
     .generate = generate_empty_case,
     .check = check_large_system<false>,
     .cases = 1,
     .exhaustive = true},
    {.name = "decision.large_determinant",
     .statement = "The last rows count in a determinant with thousands of them",
     .generate = generate_empty_case,
     .check = check_large_system<true>,
     .cases = 1,
     .exhaustive = true},
    {.name = "decision.linear_system_errors",
     .statement =
         "NaN, infinity, wrong shapes and jobs over the budget are rejected with the cause",
     .generate = generate_non_finite_entry,
     .check = check_errors,
     .cases = 100},
};

}  // namespace
}  // namespace verikern::oracle::decision_linear_system_claims
