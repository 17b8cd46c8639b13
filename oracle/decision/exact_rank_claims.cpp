// Claims about exact_rank.
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::decision_exact_rank_claims {
namespace {

void check_planted_rank(const Case& input, Trial& trial) {
  run_on_each_target(input, trial, "x", Triangle::both, [&](auto x, const Context& context) {
    const auto rank = static_cast<std::int64_t>(require_success(exact_rank(x, context)));
    require(rank == input.get_integer("expected_rank"), "the rank is {}, not {}",
            input.get_integer("expected_rank"), rank);
  });
}

void check_exact_rank(const Case& input, Trial& trial) {
  const Matrix<double> x = input.get_matrix("x");
  const auto rank = static_cast<std::int64_t>(TrueSpectrum::from_matrix(x).count_above(0));
  require(std::cmp_equal(reference::exact_rank(Matrix<Rational>(x.view())), rank),
          "the reference does not give the rank {}", rank);
  require(input.get_integer_or("expected_rank", rank) == rank, "expected_rank is not the rank {}",
          rank);
  check_planted_rank(Case(input).set_integer("expected_rank", rank), trial);
}

Case generate_degenerate_matrix(Source& source) {
  const std::size_t rows = source.draw_size(0, 9, 20), cols = source.draw_size(0, 9, 20);
  Case input = Case().set("x", draw_degenerate_design(source, rows, cols));
  // Minors of up to 8 rows of 0, 1 and -1 are below any prime.
  const Matrix<double> x = input.get_matrix("x");
  const auto is_small = [](double entry) { return entry == 0 || std::fabs(entry) == 1; };
  if (rows == cols && rows <= 8 && std::ranges::all_of(x.values, is_small) &&
      reference::exact_rank(Matrix<Rational>(x.view())) == rows) {
    add_avoided_tiers(input, "decision.modular_echelon");
  }
  return add_layout_and_threads(source, std::move(input));
}

/// The leading square block is diagonal or diagonally dominant, so the column rank is full.
Matrix<double> draw_full_rank_factor(Source& source, std::size_t rows, std::size_t rank) {
  const int bound = source.pick({1, 3, 40});
  Matrix<double> factor = draw_integer_matrix(source, rows, rank, bound);
  const bool is_diagonal = source.draw_one_in(3);
  for (std::size_t k = 0; k < rank; ++k) {
    if (is_diagonal) std::fill_n(&factor(k, 0), rank, 0.0);
    factor(k, k) = is_diagonal ? source.pick({1.0, 3.0}) : bound * static_cast<double>(rank) + 1;
  }
  return factor;
}

Case generate_planted_rank(Source& source) {
  // A few are tall enough to be verified in several groups of rows.
  const bool is_tall = source.draw_one_in(100);
  const std::size_t rows = is_tall ? source.draw_size(2040, 2200) : source.draw_size(1, 75, 500);
  const std::size_t cols = is_tall ? 32 : source.draw_size(1, 75, 300);
  const std::size_t max_rank = std::min(rows, cols),
                    rank = max_rank - source.draw_size(0, max_rank);
  const Matrix<double> left = draw_full_rank_factor(source, rows, rank);
  Matrix<double> x = product(left, draw_full_rank_factor(source, cols, rank).transposed());
  std::size_t expected_rank = rank;
  if (rank < max_rank && source.draw_one_in(3)) {
    // This raises the rank over the reals, but not modulo the first primes or the first square.
    x(rank, rank) += 4194301 * source.pick({1.0, 4194287.0, 4194301.0});
    ++expected_rank;
  }
  // Rows are scaled too, if the matrix is small enough for the longer integers.
  if (max_rank <= 12) x = permute_and_scale(source, x.transposed(), Transformation::column_scaling);
  return add_layout_and_threads(
      source, Case()
                  .set("x", permute_and_scale(source, x, Transformation::column_scaling))
                  .set_integer("expected_rank", static_cast<std::int64_t>(expected_rank)));
}

/// One column or row is a small integer combination of two others. It comes first, so elimination
/// finds fractional coefficients.
Case generate_small_coefficients(Source& source) {
  // A few span several blocks of terms and of columns in a product.
  const bool is_large = source.draw_one_in(25);
  const std::size_t n = is_large ? source.draw_size(260, 300) : source.draw_size(24, 70, 300);
  Matrix<double> x = draw_integer_matrix(source, n, n, 1000);
  const double first_weight = source.pick({3.0, 1.0, -77.0}),
               second_weight = source.pick({5.0, 1.0, 999.0});
  for (std::size_t i = 0; i < n; ++i) {
    // A power of two in some entries must not enlarge the coefficients.
    if (i % 4 != 0) x(i, n - 1) = 512;
    x(i, i) = 1000 * static_cast<double>(n);
    x(i, 0) = first_weight * x(i, 1) - second_weight * x(i, n - 1);
  }
  if (source.draw_one_in(2)) x = x.transposed();
  Case input = Case()
                   .set("x", permute_and_scale(source, x, Transformation::column_scaling))
                   .set_integer("expected_rank", static_cast<std::int64_t>(n - 1))
                   .set_text("avoided", "decision.dixon_lifting");
  if (is_large) input.set_integer("best_target_only", 1);
  return add_layout_and_threads(source, std::move(input));
}

/// A few columns and rows are combinations of three with long entries, so their coefficients are
/// quotients of 3 x 3 minors, of up to about 70 bits. One entry may then raise the rank.
Case generate_common_denominator(Source& source) {
  const std::size_t rank = source.draw_size(30, 50), n = rank + source.draw_size(1, 20);
  Matrix<double> left = draw_integer_matrix(source, n, rank, 1 << 22);
  Matrix<double> right = draw_integer_matrix(source, n, rank, 1 << 22);
  for (Matrix<double>* factor : {&left, &right}) {
    for (std::size_t i = 0; i < n; ++i) {
      if (i < 3 || i >= rank) std::fill_n(&(*factor)(i, 3), rank - 3, 0.0);
    }
  }
  Matrix<double> x = product(left, right.transposed());
  const bool is_raised = source.draw_one_in(3);
  if (is_raised) x(n - 1, n - 1) += 4194301.0 * source.pick({1.0, 4194301.0});
  Case input =
      Case().set("x", x).set_integer("expected_rank", static_cast<std::int64_t>(rank) + is_raised);
  if (!is_raised) input.set_text("avoided", "decision.dixon_lifting");
  return add_layout_and_threads(source, std::move(input));
}

/// The nonzero entries are random, so the rank is the size of the largest matching.
Case generate_sparse_pattern(Source& source) {
  const std::size_t rows = source.draw_size(9, 16, 30), cols = source.draw_size(9, 16, 30);
  Matrix<double> x = draw_normal_matrix(source, rows, cols);
  const double density = source.pick({0.08, 0.15, 0.25});
  // With this factor, the first prime loses a rank that the pattern has.
  const double factor = source.pick({1.0, 4194301.0});
  Source bulk = source.fork();
  for (double& entry : x.values) {
    entry = bulk.draw_uniform() < density ? std::round(1e8 * entry) : 0;
  }
  for (std::size_t i = 0; i < rows; ++i) x(i, cols / 2) *= factor;
  const auto rank = static_cast<std::int64_t>(reference::exact_rank(Matrix<Rational>(x.view())));
  Case input = Case().set("x", x).set_integer("expected_rank", rank);
  if (factor == 1) input.set_text("avoided", "decision.rational_reconstruction");
  return add_layout_and_threads(source, std::move(input));
}

const Registration registration{
    {.name = "decision.exact_rank",
     .statement = "The exact rank equals the reference's and the count of nonzero singular values",
     .generate = generate_degenerate_matrix,
     .check = check_exact_rank,
     .cases = 6400,
     .tiers = {"decision.small_determinant", "decision.modular_echelon",
               "decision.rational_reconstruction"}},
    {.name = "decision.exact_rank_short",
     .statement = "A dependence with small coefficients is proved by rational reconstruction",
     .generate = generate_small_coefficients,
     .check = check_planted_rank,
     .cases = 200,
     .tiers = {"decision.rational_reconstruction"}},
    {.name = "decision.exact_rank_denominator",
     .statement = "Coefficients with a common denominator of a few digits need only a few steps",
     .generate = generate_common_denominator,
     .check = check_planted_rank,
     .cases = 60,
     .tiers = {"decision.common_denominator", "decision.next_prime"}},
    {.name = "decision.exact_rank_structural",
     .statement = "A rank that the zero entries impose is proved by a matching",
     .generate = generate_sparse_pattern,
     .check = check_planted_rank,
     .cases = 400,
     .tiers = {"decision.structural_rank", "decision.next_prime"}},
    {.name = "decision.exact_rank_planted",
     .statement = "A product of full-rank factors has their rank, even if a prime divides a minor",
     .generate = generate_planted_rank,
     .check = check_planted_rank,
     .cases = 1200,
     .tiers = {"decision.rational_reconstruction", "decision.dixon_lifting",
               "decision.next_prime"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_exact_rank_claims
