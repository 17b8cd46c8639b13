// A small matrix with a known answer fills the last rows or columns of one with over 2,000, so that
// every tier meets loops of that length.
#include <cmath>

#include "oracle/decision/certificate_checkers.hpp"
#include "oracle/decision/linear_system_checkers.hpp"
#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "verikern/random.hpp"
#include "verikern/symmetry.hpp"

namespace verikern::oracle::decision_padded_claims {
namespace {

constexpr std::size_t kLongSide = 2051;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Overwrites the last rows and columns of `padding`.
Matrix<double> place_last(Matrix<double> padding, const Matrix<double>& block) {
  for (std::size_t i = 0; i < block.rows; ++i) {
    std::copy_n(&block(i, 0), block.cols,
                &padding(padding.rows - block.rows + i, padding.cols - block.cols));
  }
  return padding;
}

Case generate_padded_design(Source& source) {
  const std::size_t rows = source.draw_size(1, 4), cols = source.draw_size(1, 4);
  return Case()
      .set("block", draw_degenerate_design(source, rows, cols))
      .set_integer("is_wide", source.draw_one_in(2))
      .set_integer("has_scales", source.draw_one_in(3))
      .set_real("tol", source.pick({0.5, 0x1p-20, 0x1p-52, 0x1p-70, 0.0}));
}

/// Rows or columns of zeros change no nonzero singular value, and copies of a row no rank.
void check_padded_design(const Case& input, Trial& trial) {
  const Matrix<double> block = input.get_matrix("block");
  const bool is_wide = input.get_integer("is_wide") != 0;
  Matrix<double> x = place_last(
      Matrix<double>(is_wide ? block.rows : kLongSide, is_wide ? kLongSide : block.cols), block);
  const bool has_scales = input.get_integer("has_scales") != 0;
  std::vector<double> scales(has_scales ? x.cols : 0, 1);
  const RankOptions options{
      .tol = input.get_real("tol"), .column_scales = scales, .dependencies = true};
  const Context context = trial.make_context();
  const RankDecision decision = require_success(matrix_rank(x.view(), options, context));
  const TrueSpectrum unscaled_truth = TrueSpectrum::from_matrix(block);
  check_decision(has_scales ? unscaled_truth : TrueSpectrum::from_design(block), decision);
  check_droppable(x, decision);
  if (has_scales) {
    Case statement = Case().set_text("kind", "matrix_rank").set("scales", scales);
    make_checked_certificate(statement.set_real("tol", *options.tol), x.view(), context);
    scales.back() = -1;
    require_error(matrix_rank(x.view(), options, context), Status::invalid_argument,
                  "column_scales");
  }

  for (std::size_t i = 0; i < x.rows - (is_wide ? 0 : block.rows); ++i) {
    for (std::size_t j = 0; j < x.cols - (is_wide ? block.cols : 0); ++j) {
      x(i, j) = is_wide ? block(i, 0) : block(0, j);
    }
  }
  const std::size_t rank = require_success(exact_rank(x.view(), context));
  require(rank == unscaled_truth.count_above(0), "the exact rank is not {}", rank);
  if (!is_wide) make_checked_certificate(Case().set_text("kind", "exact_rank"), x.view(), context);
  x.values.back() = kNaN;
  require_error(matrix_rank(x.view(), {}, context), Status::invalid_argument,
                std::format("row {}, column {}", x.rows - 1, x.cols - 1));
}

/// The identity, except for [1 1; 1 last] in its last two rows.
Matrix<double> make_padded_symmetric(double last) {
  Matrix<double> block(2, 2, 1);
  block.values.back() = last;
  return place_last(make_identity(kLongSide, kLongSide), block);
}

void check_inertia(double last, Inertia expected, const Context& context) {
  const Inertia signs = require_success(inertia(make_padded_symmetric(last).view(), context));
  require(signs.positive == expected.positive && signs.zero == expected.zero &&
              signs.negative == expected.negative,
          "the inertia is {} positive, {} zero and {} negative", signs.positive, signs.zero,
          signs.negative);
}

void check_decrement(const Context& context) {
  std::vector<double> g(kLongSide);
  g.back() = 0x1p300;
  const Rational expected = reference::power_of_two(600) / 3;
  check_enclosure({expected, expected}, require_success(newton_decrement(
                                            make_padded_symmetric(4).view(), g, {}, context)));
}

/// Scaled to a unit diagonal, the last block has the eigenvalues 1/2 and 3/2.
void check_gram_rank(const Context& context) {
  std::vector<double> eigenvalues(kLongSide, 1);
  eigenvalues.front() = 1.5;
  eigenvalues.back() = 0.5;
  Matrix<double> g = make_padded_symmetric(0x1p-998);
  g(kLongSide - 1, kLongSide - 2) = 0x1p-500;
  const RankDecision decision = require_success(gram_rank(g.view(), {.tol = 1e-6}, context));
  check_decision(TrueSpectrum::from_values(eigenvalues), decision);
  require(std::ranges::equal(decision.negligible_columns, std::array{kLongSide - 1}),
          "the last column is not the negligible one");
}

void check_covariance_factor(const Context& context) {
  const Array<double> factor =
      require_success(covariance_factor(make_padded_symmetric(5).view(), context));
  require(factor[factor.size() - 2] == 1 && factor[factor.size() - 1] == 2,
          "the last row of the factor ends with {}, {}", factor[factor.size() - 2],
          factor[factor.size() - 1]);
}

void check_last_row_errors(const Context& context) {
  Matrix<double> a = make_padded_symmetric(4);
  a(kLongSide - 2, kLongSide - 1) = 2;
  require(require_success(find_asymmetry(a.view(), context)) ==
              MatrixIndex{kLongSide - 2, kLongSide - 1},
          "the asymmetry in the last column is not found");
  a.values.back() = kNaN;
  const std::string location = std::format("row {0}, column {0}", kLongSide - 1);
  const std::vector<double> g(kLongSide, 1);
  constexpr Status kInvalid = Status::invalid_argument;
  require_error(inertia(a.view(), context), kInvalid, location);
  require_error(gram_rank(a.view(), {.tol = 1e-6}, context), kInvalid, location);
  require_error(equilibrate_gram(a.view(), false, context), kInvalid, location);
  require_error(newton_decrement(a.view(), g, {}, context), kInvalid, location);
  require_error(covariance_factor(a.view(), context), kInvalid, location);
}

void check_many_right_sides(const Context& context) {
  const double a = 3;
  Matrix<double> b(1, kLongSide, 1);
  const auto [lower, upper] = require_success(enclose_solution({&a, 1, 1}, b.view(), context));
  check_solution_enclosure(Matrix<Rational>(1, kLongSide, Rational(1, 3)), lower, upper);
}

void check_long_rows(const Context& context) {
  Matrix<double> x(2, kLongSide);
  x(0, kLongSide - 1) = 1;
  x(1, kLongSide - 1) = kNaN;
  require_error(exact_rank(x.view(), context), Status::invalid_argument,
                std::format("row 1, column {}", kLongSide - 1));
  x(1, kLongSide - 1) = 0;
  require(require_success(exact_rank(x.view(), context)) == 1, "the last column is ignored");
}

constexpr std::array<void (*)(const Context&), 8> kLastRowChecks = {
    [](const Context& c) {
      check_inertia(0.1, {.positive = kLongSide - 1, .zero = 0, .negative = 1}, c);
    },
    [](const Context& c) {
      check_inertia(1, {.positive = kLongSide - 1, .zero = 1, .negative = 0}, c);
    },
    check_decrement,
    check_gram_rank,
    check_covariance_factor,
    check_last_row_errors,
    check_many_right_sides,
    check_long_rows};

Case generate_last_row_check(Source& source) {
  return Case().set_integer("check", source.draw_integer(0, std::ssize(kLastRowChecks) - 1));
}

void check_last_row(const Case& input, Trial& trial) {
  // With corrupted candidates, these would reach tiers that take minutes.
  if (are_heuristics_intact()) kLastRowChecks.at(input.get_integer("check"))(trial.make_context());
}

const Registration registration{
    {.name = "decision.padded_design",
     .statement = "A small matrix keeps its rank in the last of thousands of rows or columns",
     .generate = generate_padded_design,
     .check = check_padded_design,
     .cases = 150},
    {.name = "decision.last_row",
     .statement = "The last row counts in a symmetric matrix with thousands of them",
     .generate = generate_last_row_check,
     .check = check_last_row,
     .cases = kLastRowChecks.size(),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::decision_padded_claims
