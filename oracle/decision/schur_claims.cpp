// Claims about nearly singular matrices, which the Schur complement tier decides.
//
// The computed Schur complement of an exactly singular matrix is nothing but its error, and the
// enclosure of a decrement is the radius of Lemma (schur-complement) around a known value.
#include <algorithm>
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::decision_schur_claims {
namespace {

using Integers = std::vector<std::int64_t>;

void check_expected_inertia(const Case& input, Trial& trial) {
  const Integers& expected = input.get_integers("expected_signs");
  run_on_each_target(input, trial, "a", Triangle::lower, [&](auto a, const Context& context) {
    const auto [positive, zero, negative] = require_success(inertia(a, context));
    require(std::cmp_equal(positive, expected.at(0)) && std::cmp_equal(zero, expected.at(1)) &&
                std::cmp_equal(negative, expected.at(2)),
            "the inertia is ({}, {}, {}), not ({}, {}, {})", expected[0], expected[1], expected[2],
            positive, zero, negative);
  });
}

/// Returns B' diag(weights) B, for an integer B in echelon form with entries up to `bound`. The odd
/// pivots of B make the kernel non-dyadic, and small ones make the matrix ill conditioned. It is
/// exact if the magnitudes of the weights sum to less than 2^53 / bound^2.
Matrix<double> draw_weighted_gram(Source& source, const std::vector<double>& weights,
                                  std::size_t order, int bound, int min_pivot) {
  Matrix<double> b = draw_integer_matrix(source, weights.size(), order, bound), weighted = b;
  Source bulk = source.fork();
  for (std::size_t k = 0; k < b.rows; ++k) {
    std::fill_n(&b(k, 0), k, 0.0);
    b(k, k) = static_cast<double>(bulk.draw_integer(min_pivot, std::max(min_pivot, bound - 1)) | 1);
    for (std::size_t j = 0; j < order; ++j) weighted(k, j) = weights[k] * b(k, j);
  }
  return product(b.transposed(), weighted);
}

Case generate_singular(Source& source) {
  // A few span several chunks of terms and bands of columns in a product.
  const bool is_large = source.draw_one_in(60);
  const std::size_t order = is_large ? source.draw_size(70, 150) : source.draw_size(2, 9, 40);
  const std::size_t rank = order - (source.draw_one_in(2) ? 1 : source.draw_size(1, order - 1));
  const int bound = is_large ? 3 : source.pick({7, 100, 1000});
  const int max_exponent = 52 - std::ilogb(static_cast<double>(rank) * bound * bound) - 1;
  const int exponent_range = source.pick({1, 12, 25, max_exponent});
  const double negative_fraction = source.pick({0.0, 0.5});
  Source bulk = source.fork();
  std::vector<double> weights(rank);
  Integers signs = {0, static_cast<std::int64_t>(order - rank), 0};
  for (double& weight : weights) {
    const int exponent =
        std::max(0, max_exponent - static_cast<int>(bulk.draw_index(exponent_range)));
    weight = std::ceil(std::ldexp(0.5 + bulk.draw_uniform() / 2, exponent));
    if (bulk.draw_uniform() < negative_fraction) weight = -weight;
    ++signs[weight > 0 ? 0 : 2];
  }
  const Matrix<double> a = draw_weighted_gram(source, weights, order, bound, is_large ? 3 : 1);
  return add_layout_and_threads(
      source, Case()
                  .set("a", permute_and_scale(source, a, Transformation::congruence))
                  .set("expected_signs", signs));
}

/// The condition is up to about 2^(25 order), so every precision is the last one for some case, and
/// some are beyond all of them.
Case generate_ill_conditioned_system(Source& source) {
  const std::size_t order = source.draw_size(2, 20, 30);
  Matrix<double> b = draw_integer_matrix(source, order, order, source.pick({30, 1000, 30000}));
  for (std::size_t k = 0; k < order; ++k) {
    std::fill_n(&b(k, 0), k, 0.0);
    b(k, k) = source.pick({1, 3, 7});
  }
  return add_layout_and_threads(source, Case()
                                            .set("h", product(b.transposed(), b))
                                            .set("g", draw_normal_matrix(source, order, 1).values));
}

void check_ill_conditioned_system(const Case& input, Trial& trial) {
  const std::vector<double>& g = input.get_reals("g");
  const Rational truth = reference::newton_decrement(input.get_matrix("h").view(), g).value();
  run_on_each_target(input, trial, "h", Triangle::lower, [&](auto h, const Context& context) {
    const Enclosure actual = require_success(newton_decrement(h, g, {}, context));
    check_enclosure({truth, truth}, actual);
    require(actual.upper - actual.lower <= 1e-14 * actual.lower, "[{}, {}] is too wide",
            actual.lower, actual.upper);
  });
}

/// [H B'; B 0], where some rows of B are combinations of two others but for rounding.
Matrix<double> draw_redundant_kkt(Source& source, std::size_t order) {
  const std::size_t constraint_count = order / 3 + 1, variable_count = order - constraint_count;
  Matrix<double> a = draw_normal_matrix(source, order, order);
  for (std::size_t i = variable_count; i < order; ++i) {
    std::fill_n(&a(i, variable_count), constraint_count, 0.0);
    if (i < variable_count + 2 || (i + 1 < order && source.draw_one_in(2))) continue;
    for (std::size_t j = 0; j < variable_count; ++j) {
      a(i, j) = 0.3 * a(variable_count, j) + 0.7 * a(i - 1, j);
    }
  }
  return a;
}

/// Matrices that are singular but for rounding. Their inertia comes from the reference.
Case generate_rounded_singular(Source& source) {
  const std::size_t order = source.draw_size(6, 20, 40);
  const std::uint64_t kind = source.draw_index(3);
  Matrix<double> a = draw_redundant_kkt(source, order);
  const std::vector<double> points = draw_normal_matrix(source, order, 1).values;
  for (std::size_t i = 0; i < order && kind != 0; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double distance = points[i] - points[j];
      a(i, j) = kind == 1 ? 1 / (1 + distance * distance / 64)
                          : 0.1 * static_cast<double>(i) + 0.1 * static_cast<double>(j);
    }
  }
  const auto [positive, zero, negative] =
      reference::inertia(reference::mirror_lower_triangle(a.view()));
  const Integers signs = {static_cast<std::int64_t>(positive), static_cast<std::int64_t>(zero),
                          static_cast<std::int64_t>(negative)};
  return add_layout_and_threads(source, Case()
                                            .set("a", a)
                                            .set("expected_signs", signs)
                                            .set_text("avoided", "decision.exact_elimination"));
}

/// A unit diagonal times a constant, with one eigenvalue an ulp from the tolerance.
Case generate_value_beside_edge(Source& source) {
  const std::size_t order = source.pick({16, 32, 64});
  std::vector<double> spectrum(order);
  Source bulk = source.fork();
  for (double& value : spectrum) value = static_cast<double>(bulk.draw_integer(1, 1LL << 40));
  double trace = 0;
  for (const double value : spectrum) trace += value;
  const double eigenvalue = spectrum[0] * static_cast<double>(order) / trace;
  return add_layout_and_threads(
      source, Case()
                  .set("g", make_matrix_with_spectrum(spectrum, order, order))
                  .set("spectrum", spectrum)
                  .set_real("tol", std::nextafter(eigenvalue, source.pick({0.0, HUGE_VAL})))
                  .set_text("avoided", "decision.exact_elimination"));
}

void check_value_beside_edge(const Case& input, Trial& trial) {
  const Matrix<double> matrix = input.get_matrix("g");
  const Rational scale = Rational(static_cast<double>(matrix.rows)) / Rational(matrix(0, 0));
  const TrueSpectrum truth = TrueSpectrum::from_values(input.get_reals("spectrum"), scale * scale);
  run_on_each_target(input, trial, "g", Triangle::lower, [&](auto g, const Context& context) {
    check_decision(truth, require_success(gram_rank(g, {input.get_real("tol"), 0}, context)));
  });
}

const Registration registration{
    {.name = "decision.schur_singular",
     .statement = "The rounding error of a Schur complement never gives a zero eigenvalue a sign",
     .generate = generate_singular,
     .check = check_expected_inertia,
     .cases = 1500,
     .tiers = {"decision.schur_complement"}},
    {.name = "decision.schur_decrement",
     .statement = "The radius of the last Schur complement covers its error, at every precision",
     .generate = generate_ill_conditioned_system,
     .check = check_ill_conditioned_system,
     .cases = 600,
     .tiers = {"decision.schur_complement", "decision.higher_precision",
               "decision.exact_elimination"}},
    {.name = "decision.schur_rounded",
     .statement =
         "Redundant constraints, kernel matrices and rounded sums need no exact elimination",
     .generate = generate_rounded_singular,
     .check = check_expected_inertia,
     .cases = 150,
     .tiers = {"decision.preconditioned_cholesky", "decision.pivoting",
               "decision.schur_complement"}},
    {.name = "decision.schur_rank_edge",
     .statement = "An eigenvalue an ulp from an edge of the band needs no exact elimination",
     .generate = generate_value_beside_edge,
     .check = check_value_beside_edge,
     .cases = 30,
     .tiers = {"decision.schur_complement"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_schur_claims
