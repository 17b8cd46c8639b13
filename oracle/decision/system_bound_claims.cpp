// As error_bound_claims.cpp, for the lemmas of docs/theory/linear_system.md. These matrices are
// their own factors and nothing in them rounds, so an interval consists of its error terms alone.
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "verikern/linear_system.hpp"

namespace verikern::oracle::decision_system_bound_claims {
namespace {

constexpr double kUnitRoundoff = 0x1p-53;

/// Lemma (accurate-product), relative to |c| + |row| |column|.
double bound_product_error(std::size_t order) {
  return 200 * static_cast<double>(order + 1) * kUnitRoundoff * kUnitRoundoff;
}

/// Ones on the diagonal and -1 above it. Row i of its inverse has the sum 2^(order - 1 - i).
Matrix<double> make_growing_triangle(std::size_t order) {
  Matrix<double> a = make_identity(order, order);
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = i + 1; j < order; ++j) a(i, j) = -1;
  }
  return a;
}

void require_radius(double lower, double upper, double min_radius, const char* name) {
  require(-lower >= min_radius && upper >= min_radius, "{} is [{}, {}], but its lemma needs {}",
          name, lower, upper, min_radius);
}

/// Lemma (residual-enclosure), in a component that is zero.
void check_solution_radius(std::size_t order, Trial& trial) {
  const Matrix<double> a = make_identity(order, order);
  const auto [lower, upper] = require_success(
      enclose_solution(a.view(), make_identity(order, 1).view(), trial.make_context()));
  require_radius(lower[1], upper[1], 2 * bound_product_error(order), "a zero of the solution");
}

/// Lemma (product-logarithm), and Lemma (log-determinant) for a residual in working precision.
void check_identity_determinant(std::size_t order, Trial& trial) {
  if (order % 16 == 0) order += 256;
  const LogDeterminant result = require_success(
      enclose_log_determinant(make_identity(order, order).view(), trial.make_context()));
  const bool is_plain = trial.get_tiers().contains("decision.plain_residual");
  require(is_plain == (order >= 256), "the residual of order {} has the wrong precision", order);
  const double roundings_per_row = is_plain ? 66 : 1;
  require_radius(result.lower, result.upper,
                 static_cast<double>(order) * roundings_per_row * kUnitRoundoff, "log 1");
}

/// Lemma (log-determinant): its term c'|Y|r, where the entries of |Y| have the sum 2^order - 1.
/// Equilibration halves the matrix, and so doubles Y.
void check_trace_error(std::size_t order, Trial& trial) {
  order = 40 + order % 5;
  const LogDeterminant result = require_success(
      enclose_log_determinant(make_growing_triangle(order).view(), trial.make_context()));
  require(trial.get_tiers().size() == 1, "the first factorization proves too little");
  const auto size = static_cast<double>(order);
  require_radius(result.lower, result.upper,
                 size * kUnitRoundoff + bound_product_error(order) * std::exp2(size), "log 1");
}

/// Lemma (inverse-bound) and Lemma (log-determinant): the defect of the inverse exceeds 1.
void check_inverse_defect(std::size_t order, Trial& trial) {
  order = 49 + order % 4;
  const Matrix<double> a = make_growing_triangle(order);
  Trial determinant_trial;
  require_success(enclose_solution(a.view(), make_identity(order, 1).view(), trial.make_context()));
  require_success(enclose_log_determinant(a.view(), determinant_trial.make_context()));
  require(trial.get_tiers().contains("decision.preconditioned_lu") &&
              determinant_trial.get_tiers().contains("decision.preconditioned_lu"),
          "the first factorization proves too much");
}

constexpr std::array kSystemChecks = {check_solution_radius, check_identity_determinant,
                                      check_trace_error, check_inverse_defect};

Case generate_system_check(Source& source) {
  return Case()
      .set_integer("check", source.draw_integer(0, std::ssize(kSystemChecks) - 1))
      .set_integer("order", source.draw_integer(2, 33));
}

void check_system_lemma(const Case& input, Trial& trial) {
  if (!are_heuristics_intact()) return;
  kSystemChecks.at(input.get_integer("check"))(input.get_integer("order"), trial);
}

const Registration registration{
    {.name = "decision.system_error_bounds",
     .statement = "The intervals of solutions and determinants cover each term of their lemmas",
     .generate = generate_system_check,
     .check = check_system_lemma,
     .cases = 120,
     .tiers = {"decision.plain_residual"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_system_bound_claims
