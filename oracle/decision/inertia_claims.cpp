// Claims about inertia.
#include <cfloat>
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"

namespace verikern::oracle::decision_inertia_claims {
namespace {

using Integers = std::vector<std::int64_t>;

Integers list_counts(const auto& signs) {
  return {static_cast<std::int64_t>(signs.positive), static_cast<std::int64_t>(signs.zero),
          static_cast<std::int64_t>(signs.negative)};
}

void check_counts(const Integers& actual, const Integers& expected, const char* origin) {
  require(actual == expected, "{} gives ({}, {}, {}), not ({}, {}, {})", origin, actual[0],
          actual[1], actual[2], expected.at(0), expected.at(1), expected.at(2));
}

void check_planted_inertia(const Case& input, Trial& trial) {
  run_on_each_target(input, trial, "a", Triangle::lower, [&](auto a, const Context& context) {
    check_counts(list_counts(require_success(inertia(a, context))),
                 input.get_integers("expected_signs"), "inertia");
  });
}

void check_inertia(const Case& input, Trial& trial) {
  const Matrix<Rational> exact = reference::mirror_lower_triangle(input.get_matrix("a").view());
  const Integers truth = list_counts(compute_true_inertia(exact));
  check_counts(list_counts(reference::inertia(exact)), truth, "the reference");
  if (input.has("expected_signs"))
    check_counts(input.get_integers("expected_signs"), truth, "the case");
  check_planted_inertia(Case(input).set("expected_signs", truth), trial);
}

Case generate_degenerate_symmetric(Source& source) {
  return add_layout_and_threads(
      source, Case().set("a", draw_degenerate_symmetric(source, source.draw_size(0, 10, 24))));
}

/// The tolerance is arbitrary, or at or beside a diagonal entry or an exact eigenvalue.
Case generate_tolerance_case(Source& source) {
  Matrix<double> a;
  double tol = std::fabs(draw_finite_double(source));
  if (source.draw_one_in(2)) {
    const std::size_t n = std::size_t{1} << source.draw_index(4);
    std::vector<double> spectrum = draw_spectrum(source, n);
    const int exponent = source.pick({0, -1074, 960, -500});
    tol = std::ldexp(spectrum[source.draw_index(n)] * static_cast<double>(n), exponent);
    for (double& value : spectrum) value *= source.pick({1, -1});
    a = make_matrix_with_spectrum(spectrum, n, n);
    for (double& entry : a.values) entry = std::ldexp(entry, exponent);
  } else {
    a = draw_degenerate_symmetric(source, source.draw_size(0, 6, 16));
    if (a.rows > 0 && !source.draw_one_in(4)) {
      const std::size_t k = source.draw_index(a.rows);
      tol = std::fabs(a(k, k)) * source.pick({1.0, 0x1p-53, 0x1p-30, 0x1p-106, 0.5});
    }
  }
  tol = std::nextafter(tol, source.pick({tol, 0.0, DBL_MAX}));
  return add_layout_and_threads(source, Case().set("a", a).set_real("tol", tol));
}

void check_tolerance(const Case& input, Trial& trial) {
  const double tol = input.get_real("tol");
  const Matrix<Rational> exact = reference::mirror_lower_triangle(input.get_matrix("a").view());
  const auto compute_shifted_inertia = [&](double shift) {
    Matrix<Rational> shifted = exact;
    for (std::size_t k = 0; k < exact.rows; ++k) shifted(k, k) += Rational(shift);
    return compute_true_inertia(shifted);
  };
  const std::size_t above = compute_shifted_inertia(-tol).positive;
  const std::size_t below = compute_shifted_inertia(tol).negative;
  const Integers truth = list_counts(reference::Inertia{above, exact.rows - above - below, below});
  check_counts(list_counts(reference::inertia(exact, tol)), truth, "the reference");
  run_on_each_target(input, trial, "a", Triangle::lower, [&](auto a, const Context& context) {
    check_counts(list_counts(require_success(inertia(a, tol, context))), truth, "inertia");
    for (const double invalid : {-0x1p-1074, HUGE_VAL, double{NAN}}) {
      require_error(inertia(a, invalid, context), Status::invalid_argument, "tol");
    }
  });
}

/// Returns a matrix with the signs of `spectrum`: elementary integer congruences are applied to a
/// block diagonal matrix, while they are exact.
Matrix<double> draw_unimodular_congruence(Source& source, const std::vector<double>& spectrum) {
  const std::size_t n = spectrum.size();
  Matrix<double> a(n, n);
  for (std::size_t k = 0; k < n; ++k) a(k, k) = spectrum[k] > 0 ? 1 : spectrum[k] < 0 ? -1 : 0;
  for (std::size_t k = 0; k + 1 < n; ++k) {
    if (a(k, k) * a(k + 1, k + 1) >= 0) continue;
    a(k, k) = a(k + 1, k + 1) = 0;
    a(k, k + 1) = a(k + 1, k) = 1;
  }
  const std::size_t operation_count = source.draw_index(4 * n);
  Source bulk = source.fork();
  for (std::size_t step = 0; step < operation_count && n > 1; ++step) {
    const std::size_t i = bulk.draw_index(n), j = (i + 1 + bulk.draw_index(n - 1)) % n;
    const double factor = bulk.pick({1.0, -1.0, 3.0});
    const auto is_large = [](double x) { return std::fabs(x) > 0x1p48; };
    if (std::any_of(&a(i, 0), &a(i, 0) + n, is_large) ||
        std::any_of(&a(j, 0), &a(j, 0) + n, is_large)) {
      break;
    }
    for (std::size_t k = 0; k < n; ++k) a(i, k) += factor * a(j, k);
    for (std::size_t k = 0; k < n; ++k) a(k, i) += factor * a(k, j);
  }
  return a;
}

Case generate_planted_inertia(Source& source) {
  const bool is_unimodular = source.draw_one_in(2);
  const std::size_t n =
      is_unimodular ? source.draw_size(1, 45, 120) : std::size_t{1} << source.draw_size(0, 6, 8);
  std::vector<double> spectrum = draw_spectrum(source, n);
  const double reciprocal_condition = spectrum.back() / spectrum[0];
  const double negative_fraction = source.pick({0.0, 1.0, 0.5, 0.1});
  Source bulk = source.fork();
  Integers signs(3);
  for (double& value : spectrum) {
    if (bulk.draw_uniform() < negative_fraction) value = -value;
    ++signs[value > 0 ? 0 : value == 0 ? 1 : 2];
  }
  bulk.shuffle(spectrum);
  const Matrix<double> a = is_unimodular ? draw_unimodular_congruence(source, spectrum)
                                         : make_matrix_with_spectrum(spectrum, n, n);
  Case input = Case()
                   .set("a", permute_and_scale(source, a, Transformation::congruence))
                   .set("expected_signs", signs);
  if (!is_unimodular) {
    const bool is_definite = signs[1] == 0 && signs[0] * signs[2] == 0;
    add_avoided_tiers(input, "decision.exact_elimination");
    if (is_definite && reciprocal_condition > 0x1p-26)
      add_avoided_tiers(input, "decision.pivoting");
  }
  if (signs[1] == 0) add_avoided_tiers(input, "decision.duplicate_rows");
  return add_layout_and_threads(source, input);
}

/// A diagonally dominant matrix, with duplicates of some of its rows and with zero rows.
Case generate_duplicate_rows(Source& source) {
  const std::size_t rank = source.draw_size(1, 12), n = rank + source.draw_size(1, 6);
  Matrix<double> b = draw_normal_matrix(source, rank + 1, rank + 1), a(n, n);
  Integers signs = {0, static_cast<std::int64_t>(n - rank), 0};
  std::vector<std::size_t> source_rows(n);
  for (std::size_t k = 0; k < n; ++k) source_rows[k] = k < rank ? k : source.draw_index(rank + 1);
  for (std::size_t k = 0; k < rank; ++k) {
    b(k, k) += source.pick({100, -100});
    ++signs[b(k, k) > 0 ? 0 : 2];
  }
  std::fill_n(&b(rank, 0), rank + 1, 0.0);
  source.shuffle(source_rows);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      a(i, j) =
          b(std::max(source_rows[i], source_rows[j]), std::min(source_rows[i], source_rows[j]));
    }
  }
  Case input = Case().set("a", a).set("expected_signs", signs);
  add_avoided_tiers(input, "decision.small_determinant decision.modular_echelon");
  return input.set_text("needed", "decision.duplicate_rows");
}

/// [0 B; B 0] has element growth without pivoting. A larger shift covers the resulting error,
/// unless B has a small singular value.
Case generate_saddle_point(Source& source) {
  const std::int64_t block_order = std::int64_t{1} << source.draw_index(5);
  std::vector<double> spectrum(block_order);
  for (double& value : spectrum)
    value = static_cast<double>(source.draw_integer(1LL << 40, 1LL << 41));
  if (block_order > 1) spectrum[source.draw_index(block_order)] = 0x1p20;
  const Matrix<double> b = make_matrix_with_spectrum(spectrum, block_order, block_order);
  Matrix<double> a(2 * block_order, 2 * block_order);
  for (std::size_t i = 0; i < b.rows; ++i)
    std::copy_n(&b(i, 0), block_order, &a(block_order + i, 0));
  return Case()
      .set("a", a)
      .set("expected_signs", Integers{block_order, 0, block_order})
      .set_text(block_order > 1 ? "needed" : "avoided", "decision.pivoting");
}

/// The products in its factorization span several blocks of terms and of columns.
Case generate_large_indefinite(Source& source) {
  constexpr std::size_t kOrder = 512;
  const std::size_t n = kOrder + source.draw_size(8, 40);
  Source bulk = source.fork();
  std::vector<double> spectrum(kOrder);
  Integers signs = {static_cast<std::int64_t>(n - kOrder), 0, 0};
  for (double& value : spectrum) {
    value = static_cast<double>(bulk.draw_integer(1 << 20, 1 << 21) * bulk.pick({1, -1}));
    ++signs[value > 0 ? 0 : 2];
  }
  const Matrix<double> b = make_matrix_with_spectrum(spectrum, kOrder, kOrder);
  Matrix<double> a = make_identity(n, n);
  for (std::size_t i = 0; i < kOrder; ++i) {
    std::copy_n(&b(i, 0), kOrder, &a(n - kOrder + i, n - kOrder));
  }
  return Case()
      .set("a", a)
      .set("expected_signs", signs)
      .set_text("avoided", "decision.modular_echelon")
      .set_integer("best_target_only", 1);
}

Case generate_cholesky_case(Source& source) {
  Case input = source.draw_one_in(25)  ? generate_large_indefinite(source)
               : source.draw_one_in(2) ? generate_saddle_point(source)
                                       : generate_duplicate_rows(source);
  add_avoided_tiers(input, "decision.exact_elimination decision.higher_precision");
  return add_layout_and_threads(source, std::move(input));
}

/// T' D T for a unit triangular T with large entries, which is beyond the precision of
/// the Schur complement tier from about 18 rows on, beside
/// a block whose determinant is near Hadamard's bound. Some pivots vanish modulo the first primes.
Case generate_extreme_condition(Source& source) {
  const std::size_t singular_order = source.draw_size(14, 26, 60),
                    n = singular_order + source.pick({4, 8, 16});
  const bool is_definite = source.draw_one_in(3);
  Source bulk = source.fork();
  Matrix<double> t = draw_integer_matrix(source, singular_order, singular_order, 1 << 12),
                 diagonal(singular_order, singular_order);
  Integers signs(3);
  for (std::size_t k = 0; k < singular_order; ++k) {
    std::fill_n(&t(k, 0), k, 0.0);
    t(k, k) = 1;
    diagonal(k, k) =
        bulk.pick({1, 1, 4194301, 4194287}) * (is_definite ? 1 : bulk.pick({1, -1, 1, -1, 0}));
    ++signs[diagonal(k, k) > 0 ? 0 : diagonal(k, k) == 0 ? 1 : 2];
  }
  std::vector<double> spectrum(n - singular_order);
  const bool has_zero_diagonal = !is_definite && source.draw_one_in(2);
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    spectrum[k] = static_cast<double>(bulk.draw_integer(1LL << 47, 1LL << 48));
    if (has_zero_diagonal && k % 2 == 1) spectrum[k] = -spectrum[k - 1];
    ++signs[spectrum[k] > 0 ? 0 : 2];
  }
  const Matrix<double> first = product(t.transposed(), product(diagonal, t));
  const Matrix<double> second =
      make_matrix_with_spectrum(spectrum, n - singular_order, n - singular_order);
  Matrix<double> a(n, n);
  for (std::size_t i = 0; i < singular_order; ++i)
    std::copy_n(&first(i, 0), singular_order, &a(i, 0));
  for (std::size_t i = singular_order; i < n; ++i)
    std::copy_n(&second(i - singular_order, 0), n - singular_order, &a(i, singular_order));
  return add_layout_and_threads(
      source, Case()
                  .set("a", permute_and_scale(source, a, Transformation::congruence))
                  .set("expected_signs", signs));
}

/// If g is a column of a positive definite matrix, the decrement is its diagonal entry.
void check_multimodular(const Case& input, Trial& trial) {
  check_planted_inertia(input, trial);
  const Matrix<double> a = input.get_matrix("a");
  const std::size_t n = a.rows;
  const auto result = newton_decrement(a.view(), a.view().col(0), {}, trial.make_context());
  const auto nonpositive_count =
      n - static_cast<std::size_t>(input.get_integers("expected_signs")[0]);
  if (nonpositive_count > 0)
    return require_error(result, Status::not_positive_definite, "eigenvalues");
  const Enclosure actual = require_success(result);
  check_enclosure({a(0, 0), a(0, 0)}, actual);
  require(actual.upper - actual.lower <= 1e-14 * a(0, 0), "[{}, {}] is too wide", actual.lower,
          actual.upper);
}

const Registration registration{
    {.name = "decision.inertia",
     .statement = "Inertia equals the reference's and the characteristic polynomial's signs",
     .generate = generate_degenerate_symmetric,
     .check = check_inertia,
     .cases = 6400,
     .tiers = {"decision.cholesky", "decision.schur_complement", "decision.higher_precision",
               "decision.duplicate_rows", "decision.exact_elimination"}},
    {.name = "decision.inertia_tolerance",
     .statement = "With tol, the eigenvalues above tol and below -tol are counted exactly",
     .generate = generate_tolerance_case,
     .check = check_tolerance,
     .cases = 1000,
     .tiers = {"decision.cholesky"}},
    {.name = "decision.inertia_congruent",
     .statement = "Inertia is unchanged by every exactly representable congruence",
     .generate = generate_planted_inertia,
     .check = check_planted_inertia,
     .cases = 2400,
     .tiers = {"decision.pivoting", "decision.schur_complement", "decision.modular_echelon"}},
    {.name = "decision.inertia_quick",
     .statement = "Duplicate rows, saddle points and large orders need no higher precision",
     .generate = generate_cholesky_case,
     .check = check_planted_inertia,
     .cases = 200,
     .tiers = {"decision.pivoting", "decision.duplicate_rows"}},
    {.name = "decision.many_primes",
     .statement =
         "Multimodular minors give the inertia and the decrement, even with unlucky primes",
     .generate = generate_extreme_condition,
     .check = check_multimodular,
     .cases = 80,
     .tiers = {"decision.multimodular"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_inertia_claims
