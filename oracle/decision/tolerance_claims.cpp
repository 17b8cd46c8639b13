// Claims about the default tolerance, which follows the precision that the input was stored in.
#include <array>
#include <cmath>
#include <string>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::decision_tolerance_claims {
namespace {

/// The significand bits of double, float, half precision and bfloat16.
constexpr std::array kPrecisions = {53, 24, 11, 8};

/// Double precision stands for text with 15 significant digits, as spreadsheets save it.
double round_to_precision(double value, int precision) {
  if (precision == 53) return std::stod(std::format("{:.15g}", value));
  int exponent = 0;
  const double significand = std::frexp(value, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(significand, precision)), exponent - precision);
}

/// Draws a factor of full rank and a small condition number: a stack of noisy identity matrices.
Matrix<double> draw_well_conditioned_factor(Source& source, std::size_t rows, std::size_t rank) {
  Matrix<double> factor = draw_normal_matrix(source, rows, rank);
  for (double& entry : factor.values) entry /= 16 * std::sqrt(rank);
  for (std::size_t i = 0; i < rows; ++i) factor(i, i % rank) += 1;
  return factor;
}

/// A matrix of known rank, or its Gram matrix, with columns at any scale, rounded to a precision.
Case generate_rounded_matrix(Source& source) {
  const std::size_t cols = source.draw_size(1, 40, 100), rank = 1 + source.draw_index(cols);
  const std::size_t rows = rank + source.draw_size(0, 300, 2000);
  const int precision = kPrecisions[source.draw_index(kPrecisions.size())];
  const Matrix<double> left = draw_well_conditioned_factor(source, rows, rank);
  Matrix<double> x = product(left, draw_well_conditioned_factor(source, cols, rank).transposed());
  Source bulk = source.fork();
  for (std::size_t j = 0; j < cols; ++j) {
    const double scale = std::exp2(8 * bulk.draw_uniform());
    for (std::size_t i = 0; i < rows; ++i) x(i, j) *= scale;
  }
  const bool is_gram = source.draw_one_in(2);
  if (is_gram) x = product(x.transposed(), x);
  for (double& entry : x.values) entry = round_to_precision(entry, precision);
  return Case()
      .set(is_gram ? "g" : "x", x)
      .set_integer("n_rows", static_cast<std::int64_t>(rows))
      .set_real("input_epsilon", std::ldexp(1.0, 1 - precision))
      .set_integer("expected_rank", static_cast<std::int64_t>(rank));
}

void check_default_tolerance(const Case& input, Trial& trial) {
  const bool is_gram = input.has("g");
  const Matrix<double> x = input.get_matrix(is_gram ? "g" : "x");
  const RankOptions options{.n_rows = input.get_integer("n_rows"),
                            .input_epsilon = input.get_real("input_epsilon")};
  const RankDecision decision =
      require_success(is_gram ? gram_rank(x.view(), options, trial.make_context())
                              : matrix_rank(x.view(), options, trial.make_context()));
  const auto compute_tolerance = is_gram ? reference::compute_default_gram_tolerance
                                         : reference::compute_default_matrix_tolerance;
  const double expected_tol = compute_tolerance(options.n_rows, x.cols, options.input_epsilon);
  require(decision.tol == expected_tol, "tol is {}, not {}", decision.tol, expected_tol);
  require(decision.certified && std::cmp_equal(*decision.rank, input.get_integer("expected_rank")),
          "the rank is {} to {} at tol = {}, but was {} before rounding", decision.rank_floor,
          decision.rank_ceil, decision.tol, input.get_integer("expected_rank"));
}

const Registration registration{
    {.name = "decision.rank_default_tolerance",
     .statement = "The default tolerance recovers the rank of data rounded to any precision",
     .generate = generate_rounded_matrix,
     .check = check_default_tolerance,
     .cases = 600},
};

}  // namespace
}  // namespace verikern::oracle::decision_tolerance_claims
