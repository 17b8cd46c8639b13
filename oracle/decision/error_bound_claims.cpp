// Actual rounding errors stay far below their worst case, so no answer reveals that an error bound
// lacks a term. Near the identity almost nothing rounds, however, and a reported bound then
// consists of its terms alone. These claims compare such bounds with the lemmas of
// docs/theory/decision.md, and check that no tier proves an eigenvalue that is smaller than its own
// error bound.
#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::decision_error_bound_claims {
namespace {

// Every error bound here is in units of u = 2^-53, to first order.

/// Lemma (inflation).
constexpr double kInflation = 32;
/// The most that the roundings in computing a bound can subtract from it.
constexpr double kEvaluationError = 12;

/// Lemma (scaled-gram).
double count_gram_roundings(std::size_t rows) {
  const std::size_t block_rows = std::clamp<std::size_t>((rows / 4 + 7) / 8 * 8, 32, 256);
  const std::size_t block_count = (rows + block_rows - 1) / block_rows;
  return static_cast<double>(std::min(rows, block_rows + block_count + 8) + 4);
}

/// The least distances from a singular value of 1 to its lower and its upper bound.
struct ErrorMargin {
  double below, above;
};

/// Lemma (gershgorin), for the singular value at `index`.
ErrorMargin compute_gershgorin_margin(std::size_t rows, std::size_t cols, std::size_t index) {
  const auto defect = static_cast<double>(cols * (std::min(cols, 256 + cols / 256 + 1) + 2));
  // From 64 columns on, whole tiles of the image are computed in working precision.
  const std::size_t plain_count = cols >= 64 ? cols / 8 * 8 : 0;
  const double plain_error =
      index < plain_count
          ? defect * std::sqrt(static_cast<double>(plain_count) / static_cast<double>(cols))
          : 0;
  const auto compute_side = [&](std::size_t column_count) {
    const double radius = static_cast<double>(column_count) * count_gram_roundings(rows);
    return (radius + defect) / 2 + plain_error + 3.5 * kInflation;
  };
  return {compute_side(index + 1), compute_side(cols - index) + static_cast<double>(cols) / 2};
}

/// Lemma (gram-eigenvalues), for the singular value at `index`.
ErrorMargin compute_gram_eigenvalue_margin(std::size_t rows, std::size_t cols, std::size_t index) {
  const ErrorMargin eigenvalue = compute_gershgorin_margin(cols, cols, index);
  const double gram_error = static_cast<double>(cols) * count_gram_roundings(rows) + 3 * kInflation;
  return {(eigenvalue.below + gram_error) / 2, (eigenvalue.above + gram_error) / 2};
}

void check_error_margin(double distance, double expected_roundings, const char* name) {
  require(distance * 0x1p53 >= expected_roundings - kEvaluationError,
          "{} covers {} roundings, not {}", name, distance * 0x1p53, expected_roundings);
}

Case generate_shape(Source& source) {
  // A few have more columns than a block of a product has terms.
  const std::int64_t cols =
      source.draw_one_in(25) ? source.draw_integer(255, 270) : source.draw_integer(1, 48);
  const std::int64_t max_extra_rows = cols > 48 ? 0 : source.pick({60, 400, 1500});
  return Case()
      .set_integer("rows", cols + source.draw_integer(0, max_extra_rows))
      .set_integer("cols", cols);
}

void check_reported_bounds(const Case& input, Trial& trial) {
  const std::size_t rows = input.get_integer("rows"), cols = input.get_integer("cols");
  const Matrix<double> x = make_identity(rows, cols);
  const auto [lower, upper] =
      require_success(singular_value_bounds(x.view(), trial.make_context()));
  const auto compute_margin = trial.get_tiers().contains("decision.gram_eigenvalues")
                                  ? compute_gram_eigenvalue_margin
                                  : compute_gershgorin_margin;
  for (std::size_t k = 0; k < cols; ++k) {
    const ErrorMargin margin = compute_margin(rows, cols, k);
    check_error_margin(1 - lower[k], margin.below, "a lower bound");
    check_error_margin(upper[k] - 1, margin.above, "an upper bound");
  }
  if (cols == 1 || cols > 48) return;
  // Only Gershgorin's discs decide these, and the weights of the columns count as rounded.
  const auto weight_error = static_cast<double>(rows + 4);
  const RankDecision kept = require_success(matrix_rank(x.view(), {0.99, 0}, trial.make_context()));
  check_error_margin(1 - kept.sigma_r,
                     compute_gershgorin_margin(rows, cols, cols - 1).below + weight_error,
                     "sigma_r");
  const RankDecision dropped =
      require_success(matrix_rank(x.view(), {1.01, 0}, trial.make_context()));
  check_error_margin(dropped.sigma_next - 1,
                     compute_gershgorin_margin(rows, cols, 0).above + weight_error, "sigma_next");
}

// Each of the following checks takes an order from 4 to 32 and a parameter in [0, 1).

/// Returns the identity, except that two eigenvalues are c and 2 - c, for c = floor(min_eigenvalue)
/// u.
Matrix<double> make_nearly_singular(std::size_t order, double min_eigenvalue) {
  Matrix<double> a = make_identity(order, order);
  a(order - 1, order - 2) = 1 - std::floor(min_eigenvalue) * 0x1p-53;
  return a;
}

/// Lemma (cholesky-shift), with four roundings for the equilibration.
void check_cholesky_shift(std::size_t order, double parameter, Trial& trial) {
  const auto error_bound = static_cast<double>(order * (order + 2 + 4));
  const bool is_provable = parameter > 0.75;
  const Matrix<double> g =
      make_nearly_singular(order, is_provable ? 2 * error_bound : error_bound - 4);
  require(require_success(gram_rank(g.view(), {0x1p-58, 0}, trial.make_context())).rank == order,
          "the rank is not full");
  require((trial.get_tiers().size() == 1) == is_provable, "the Cholesky tier proves too {}",
          is_provable ? "little" : "much");
}

/// Lemma (signed-cholesky). The leading block [pivot 1; 1 0] causes element growth.
void check_signed_cholesky(std::size_t order, double parameter, Trial& trial) {
  const auto size = static_cast<double>(order);
  const double pivot = 2 / (2 + 0.2 * parameter * size);
  const double squared_factor_norm = size - 2 + pivot + 2 / pivot;
  Matrix<double> a = make_nearly_singular(order, (size + 2) * squared_factor_norm - 4);
  a(0, 0) = pivot;
  a(1, 0) = 1;
  a(1, 1) = 0;
  require(require_success(inertia(a.view(), trial.make_context())).positive == order - 1,
          "the inertia is wrong");
  require(trial.get_tiers().size() > 1, "a factorization proves a sign within its own error bound");
}

/// Lemma (accurate-product), in the image of an exact null vector.
void check_null_vector(std::size_t order, double, Trial& trial) {
  Matrix<double> x = make_identity(order, order);
  std::swap(x(0, order - 1), x(order - 1, order - 1));
  const RankDecision decision = require_success(matrix_rank(x.view(), {}, trial.make_context()));
  const auto size = static_cast<double>(order);
  check_error_margin(decision.sigma_next * 0x1p53, 3 * 200 * (size + 1) * std::sqrt(size),
                     "sigma_next");
}

/// Lemma (pencil), for the identity and an edge at 1 + d. The pencil is about -d / 2 times the
/// identity, so d must exceed twice its radius.
void check_pencil_radius(std::size_t order, double parameter, Trial& trial) {
  order += 24;
  const auto size = static_cast<double>(order);
  const double radius = 2 * size * (size + 4);
  const bool is_provable = parameter > 0.75;
  const double distance = is_provable ? 4 * radius : (1 + parameter) * radius;
  const Matrix<double> g = make_identity(order, order);
  const RankOptions options{.tol = 1 + distance * 0x1p-53, .gap = 0};
  require(require_success(gram_rank(g.view(), options, trial.make_context())).rank == 0,
          "the rank is not 0");
  require(trial.get_tiers().contains("decision.gershgorin") != is_provable,
          "the pencil of the LR step proves too {}", is_provable ? "little" : "much");
}

/// Lemma (decrement), for an exact guess, whose computed residual is zero. Each entry of it has an
/// error bound of 600 u^2 |row| |z| = 1200 u^2, and the decrement is 2 c.
void check_residual_error(std::size_t, double parameter, Trial& trial) {
  const double min_eigenvalue = std::floor(48 + 16 * parameter);
  const Matrix<double> h = make_nearly_singular(2, min_eigenvalue);
  const double c = min_eigenvalue * 0x1p-53;
  const std::vector<double> g = {c, -c}, z = {1, -1};
  const Enclosure actual = require_success(newton_decrement(h.view(), g, z, trial.make_context()));
  require(trial.get_tiers().size() == 1, "the Cholesky tier proves too little");
  const double distance = std::min(2 * c - actual.lower, actual.upper - 2 * c) * 0x1p106;
  require(distance >= 2400, "the decrement covers a residual error of {} u^2, not 2400", distance);
}

constexpr std::array kLemmaChecks = {check_cholesky_shift, check_signed_cholesky, check_null_vector,
                                     check_pencil_radius, check_residual_error};

Case generate_lemma_check(Source& source) {
  return Case()
      .set_integer("proof", source.draw_integer(0, std::ssize(kLemmaChecks) - 1))
      .set_integer("order", source.draw_integer(4, 32))
      .set_real("share", source.draw_uniform());
}

void check_lemma(const Case& input, Trial& trial) {
  kLemmaChecks.at(input.get_integer("proof"))(input.get_integer("order"), input.get_real("share"),
                                              trial);
}

const Registration registration{
    {.name = "decision.allowances_in_proofs",
     .statement = "No factorization, product or pencil proves more than its error bound permits",
     .generate = generate_lemma_check,
     .check = check_lemma,
     .cases = 700},
    {.name = "decision.allowances",
     .statement = "Reported bounds cover every rounding that their lemmas count",
     .generate = generate_shape,
     .check = check_reported_bounds,
     .cases = 200,
     .tiers = {"decision.gershgorin", "decision.gram_eigenvalues"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_error_bound_claims
