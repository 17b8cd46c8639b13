// Claims about matrix_rank and gram_rank.
#include <bit>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"

namespace verikern::oracle::decision_rank_claims {
namespace {

using enum Transformation;

bool is_gram(const Case& input) { return input.has("g"); }

const char* get_matrix_name(const Case& input) { return is_gram(input) ? "g" : "x"; }

/// The field "planted", if present, holds the spectrum given to make_matrix_with_spectrum.
TrueSpectrum make_true_spectrum(const Case& input) {
  const Matrix<double> x = input.get_matrix(get_matrix_name(input));
  if (!input.has("planted")) {
    return is_gram(input) ? TrueSpectrum::from_gram(x) : TrueSpectrum::from_design(x);
  }
  // The trace of the equilibrated Gram matrix is the number of columns.
  Rational trace = 0;
  for (const double value : input.get_reals("planted")) {
    trace += Rational(value) * Rational(is_gram(input) ? 1 : value);
  }
  const Rational scale = x.cols / trace;
  return TrueSpectrum::from_values(input.get_reals("planted"),
                                   is_gram(input) ? scale * scale : scale);
}

RankOptions read_options(const Case& input) {
  RankOptions options{.gap = input.get_real_or("gap", 1),
                      .n_rows = input.get_integer_or("n_rows", 0),
                      .input_epsilon = input.get_real_or("input_epsilon", 0)};
  if (input.has("tol")) options.tol = input.get_real("tol");
  return options;
}

RankDecision decide_rank(const Case& input, MatrixView<double> x, const Context& context) {
  const RankOptions options = read_options(input);
  return require_success(is_gram(input) ? gram_rank(x, options, context)
                                        : matrix_rank(x, options, context));
}

double compute_expected_tolerance(const Case& input, const Matrix<double>& x) {
  const RankOptions options = read_options(input);
  if (options.tol) return *options.tol;
  return is_gram(input)
             ? reference::compute_default_gram_tolerance(options.n_rows, x.cols,
                                                         options.input_epsilon)
             : reference::compute_default_matrix_tolerance(x.rows, x.cols, options.input_epsilon);
}

/// Exact elimination may run only for a value relatively close to an edge, or for an extreme edge.
bool are_edges_separated(const TrueSpectrum& truth, double tol, double gap) {
  const auto is_separated = [&](double edge) {
    return edge > 1e-18 && edge < 1e18 &&
           truth.count_above(edge * (1 - 1e-7)) == truth.count_above(edge * (1 + 1e-7));
  };
  return is_separated(tol * (1 + gap)) && is_separated(tol / (1 + gap));
}

/// Checks the tightness of sigma_r and sigma_in_band, for a design with `value_count` values.
void check_design_estimates(const TrueSpectrum& truth, const RankDecision& decision,
                            std::size_t value_count) {
  // Thresholds are rounded up to powers of two, so that all SIMD targets share the cached counts.
  const auto count_above = [&](double threshold) {
    return truth.count_above(std::ldexp(2.0, std::ilogb(threshold)));
  };
  require(value_count == 0 || decision.rank_floor < value_count ||
              count_above(decision.sigma_r * 16 * std::sqrt(value_count)) < value_count,
          "sigma_r = {} is far below the smallest singular value", decision.sigma_r);
  const double estimate = decision.sigma_in_band;
  require(decision.certified || estimate < 0x1p-46 ||
              (count_above(estimate * 2 + 0x1p-48) <= decision.rank_floor &&
               count_above(estimate / 8) > decision.rank_floor),
          "sigma_in_band = {} is inaccurate", estimate);
}

void check_rank(const Case& input, Trial& trial) {
  const Matrix<double> full = input.get_matrix(get_matrix_name(input));
  const double tol = compute_expected_tolerance(input, full), gap = read_options(input).gap;
  const TrueSpectrum truth = make_true_spectrum(input);
  if (!input.has("planted")) {
    const auto reference_rank = is_gram(input) ? reference::gram_rank : reference::matrix_rank;
    check_rank_range(truth, tol, gap, reference_rank(full.view(), tol, gap));
  }
  const auto check = [&](MatrixView<double> x, const Context& context) {
    const RankDecision decision = decide_rank(input, x, context);
    require(decision.tol == tol && decision.gap == gap, "tol is {}, not {}", decision.tol, tol);
    check_decision(truth, decision);
    check_droppable(full, decision);
    check_expected_fields(input, decision);
    if (!is_gram(input) && tol >= 0x1p-52 && are_heuristics_intact()) {
      check_design_estimates(truth, decision, std::min(full.rows, full.cols));
    }
  };
  run_on_each_target(input, trial, get_matrix_name(input),
                     is_gram(input) ? Triangle::lower : Triangle::both, check);
  if (input.has("planted") && trial.get_tiers().contains("decision.exact_elimination") &&
      are_heuristics_intact()) {
    require(!are_edges_separated(truth, tol, gap), "elimination ran, but a pencil should decide");
  }
}

/// Sets "tol" and "gap" so that an edge of the band is a few ulp, or a small relative distance,
/// from one of the `value_count` singular values.
void set_edge_near_value(Source& source, Case& input, std::size_t value_count) {
  const TrueSpectrum truth = make_true_spectrum(input);
  const std::size_t index = source.draw_index(value_count);
  auto low = std::bit_cast<std::uint64_t>(0x1p-70), high = std::bit_cast<std::uint64_t>(0x1p10);
  const std::uint64_t ulp_distance = std::uint64_t{1}
                                     << (source.draw_one_in(2) ? source.draw_index(52) : 0);
  // Only exact elimination resolves the last bits, and it is slow on a large matrix.
  const bool is_large = value_count > 16;
  while (high - low > std::max<std::uint64_t>(ulp_distance, is_large ? 1 << 30 : 1)) {
    const std::uint64_t middle = low + (high - low) / 2;
    (truth.count_at_least(std::bit_cast<double>(middle)) > index ? low : high) = middle;
  }
  std::uint64_t edge_bits = low + (high - low) * source.draw_integer(-1, 2);
  if (is_large) edge_bits += (high - low) * source.pick({-3, 3});
  const double edge = std::bit_cast<double>(edge_bits), gap = source.pick({1.0, 0.0, 0.2, 3.0});
  input.set_real("gap", gap)
      .set_real("tol", source.draw_one_in(2) ? edge / (1 + gap) : edge * (1 + gap));
}

/// Leaves the default band, sets an extreme one, or sets one with an edge near a singular value.
Case add_band(Source& source, Case input, std::size_t value_count) {
  if (is_gram(input)) input.set_integer("n_rows", source.pick({1, 3, 1000}));
  const std::uint64_t kind = source.draw_index(6);
  if (kind == 3) {
    input.set_real("tol", source.pick({0.0, 1e-8, 0.5, 1.0, 1e-3, 1e-30, DBL_TRUE_MIN, DBL_MAX}));
    input.set_real("gap", source.pick({1.0, 0.0, 0x1p-60, 1e6}));
  }
  if (kind > 3 && value_count > 0 && (value_count <= 4 || input.has("planted"))) {
    set_edge_near_value(source, input, value_count);
  }
  // A band at the rounding level of the entries.
  if (kind == 2 && !input.has("planted")) input.set_real("tol", (1 + value_count) * 0x1p-52);
  return add_layout_and_threads(source, std::move(input));
}

/// Scales each column so that its sum of squares is near a limit of the range of doubles, or near a
/// limit of the range in which the library uses it without rescaling.
Case generate_extreme_column_norms(Source& source) {
  const std::size_t rows = source.draw_size(1, 4), cols = source.draw_size(1, 3);
  Matrix<double> x = draw_normal_matrix(source, rows, cols);
  for (std::size_t j = 0; j < cols; ++j) {
    const auto exponent = static_cast<int>(source.pick({-537, -537, -520, -200, 0, 200, 511}) +
                                           source.draw_integer(-3, 3));
    for (std::size_t i = 0; i < rows; ++i) x(i, j) = std::ldexp(x(i, j), exponent);
  }
  return add_band(source, Case().set("x", x), std::min(rows, cols));
}

Case generate_degenerate_design(Source& source) {
  if (source.draw_one_in(12)) return generate_extreme_column_norms(source);
  const std::size_t rows = source.draw_size(0, 12, 40), cols = source.draw_size(0, 6, 12);
  return add_band(source, Case().set("x", draw_degenerate_design(source, rows, cols)),
                  std::min(rows, cols));
}

/// [1 c; c 1] has the eigenvalue 1 - c. A small c puts it much closer to an edge than one ulp.
Case generate_eigenvalue_near_edge(Source& source) {
  double gap = source.draw_uniform() / source.pick({300, 1});
  // 1 + gap then rounds by nearly half an ulp.
  if (source.draw_one_in(2)) gap = (1 + gap) - 1 + source.pick({0x1.fp-54, 0x1.1p-53});
  const double rounded_edge = 1 + source.pick({-1, 1}) * (1 + source.draw_uniform()) / 300;
  const bool is_high_edge = source.draw_one_in(2);
  const double tol = is_high_edge ? rounded_edge / (1 + gap) : rounded_edge * (1 + gap);
  const Rational factor = 1 + Rational(gap);
  const Rational edge = is_high_edge ? Rational(tol) * factor : Rational(tol) / factor;
  Matrix<double> g(2, 2, 1);
  g(0, 1) = g(1, 0) =
      offset_by_ulps(to_double(1 - edge), static_cast<int>(source.draw_integer(-1, 1)));
  return Case().set("g", g).set_real("tol", tol).set_real("gap", gap);
}

/// [1 t; t 0] has an eigenvalue near -t^2, which is put near a subnormal edge.
Case generate_eigenvalue_near_subnormal_edge(Source& source) {
  const auto tol_in_ulps = static_cast<double>(source.draw_integer(1, 1000));
  const double gap = source.draw_uniform();
  const double edge_in_ulps =
      source.draw_one_in(2) ? tol_in_ulps * (1 + gap) : tol_in_ulps / (1 + gap);
  Matrix<double> g(2, 2,
                   std::sqrt(edge_in_ulps) * 0x1p-537 * (1 + source.pick({0x1p-40, -0x1p-40})));
  g(0, 0) = 1;
  g(1, 1) = 0;
  return Case().set("g", g).set_real("tol", tol_in_ulps * DBL_TRUE_MIN).set_real("gap", gap);
}

Case generate_degenerate_gram(Source& source) {
  if (source.draw_one_in(30)) return generate_eigenvalue_near_subnormal_edge(source);
  if (source.draw_one_in(3)) return generate_eigenvalue_near_edge(source);
  const std::size_t n = source.draw_size(0, 6, 12);
  return add_band(source, Case().set("g", draw_degenerate_symmetric(source, n)), n);
}

/// Misleads a Cholesky factorization without pivoting in both directions. Columns 0 to 3 are
/// exactly dependent, with coefficients so large that rounding leaves their last pivot well above
/// zero. The last two columns are independent, but their pivot is tiny, and their eigenvalue is
/// just above an edge at the level of rounding errors. The tiers can then agree on the rank while
/// they disagree on the columns. The Gram matrix is exact.
Case generate_misleading_pivots(Source& source) {
  const std::size_t rows = 40, cols = 12 + source.draw_index(11);
  const auto chain_factor = static_cast<double>(source.draw_integer(300, 500));
  const auto pair_factor = static_cast<double>(source.draw_integer(1'300'000, 2'200'000));
  Matrix<double> x = draw_integer_matrix(source, rows, cols, 25);
  for (double& entry : x.values) entry += 25;
  for (std::size_t i = 0; i < rows; ++i) {
    x(i, 3) = x(i, 2);
    x(i, 2) += chain_factor * x(i, 1);
    x(i, 1) += chain_factor * x(i, 0);
    x(i, cols - 2) = std::fmod(x(i, cols - 2), 4);
    x(i, cols - 1) = pair_factor * x(i, cols - 2) + std::fmod(x(i, cols - 1), 3) - 1;
  }
  return Case()
      .set("g", product(x.transposed(), x))
      .set_real("tol", (3.6 + source.draw_uniform()) * 1e-15)
      .set_real("gap", 0);
}

/// Without the reference, this is fast enough for the many cases that a rare coincidence needs.
void check_remaining_columns(const Case& input, Trial& trial) {
  const Matrix<double> full = input.get_matrix("g");
  run_on_each_target(input, trial, "g", Triangle::lower, [&](auto g, const Context& context) {
    check_droppable(full, decide_rank(input, g, context));
  });
}

Case generate_planted_design(Source& source) {
  const auto [rows, cols] = draw_hadamard_shape(source);
  const std::size_t value_count = std::min(rows, cols);
  std::vector<double> spectrum = draw_spectrum(source, value_count);
  if (source.draw_one_in(8)) spectrum.assign(value_count, 3);
  Matrix<double> x = make_matrix_with_spectrum(spectrum, rows, cols);
  // Zero rows make the last block of rows incomplete, and change no nonzero singular value.
  if (rows >= cols) x.values.resize((x.rows += source.draw_index(9)) * cols);
  Case input = Case().set("x", permute_and_scale(source, x, column_scaling));
  input = add_band(source, input.set("planted", spectrum), value_count);
  if (input.has("tol")) return input;
  const double reciprocal_condition = spectrum.back() / spectrum[0];
  return input.set_text("avoided", reciprocal_condition > 0x1p-10
                                       ? "decision.preconditioned_cholesky"
                                   : reciprocal_condition > 0x1p-30 ? "decision.gershgorin"
                                                                    : "decision.exact_elimination");
}

/// Puts an edge a relative 1e-6 from one of many tiny values, whose Gershgorin discs are wider.
Case generate_edge_near_tiny_value(Source& source) {
  constexpr std::size_t kOrder = 16;
  std::vector<double> spectrum(kOrder, 0x1.7p51);
  for (std::size_t k = 1; k < kOrder; ++k) {
    spectrum[k] = static_cast<double>(100 * (kOrder - k) + source.draw_index(20));
  }
  const double value =
      spectrum[1 + source.draw_index(kOrder / 2)] * std::sqrt(kOrder) / spectrum[0];
  const Matrix<double> x = make_matrix_with_spectrum(spectrum, kOrder, kOrder);
  return add_layout_and_threads(source,
                                Case()
                                    .set("x", permute_and_scale(source, x, column_scaling))
                                    .set("planted", spectrum)
                                    .set_real("tol", value * (1 + source.pick({1e-6, -1e-6})))
                                    .set_real("gap", 0));
}

Case generate_planted_gram(Source& source) {
  const std::size_t n = std::size_t{1} << source.draw_size(0, source.draw_one_in(4) ? 6 : 5, 8);
  std::vector<double> spectrum = draw_spectrum(source, n);
  // Negating one of the smaller values keeps the diagonal positive.
  if (n > 2 && source.draw_one_in(3)) spectrum[n - 1 - source.draw_index(n / 2)] *= -1;
  const Matrix<double> g =
      permute_and_scale(source, make_matrix_with_spectrum(spectrum, n, n), congruence);
  Case input = add_band(source, Case().set("g", g).set("planted", spectrum), n);
  const double min_value = std::ranges::min(spectrum);
  if (min_value < -0x1p-16 * spectrum[0]) add_avoided_tiers(input, "decision.cholesky_lr");
  if (input.has("tol")) return input;
  add_avoided_tiers(input, min_value > 0x1p-24 * spectrum[0] ? "decision.null_space"
                                                             : "decision.exact_elimination");
  return input;
}

/// The eigenvalues decay geometrically through the band, or fall by a further factor at its upper
/// edge and are zero below it.
Case generate_graded_gram(Source& source) {
  const std::size_t n = std::size_t{16} << source.draw_index(3);
  // The values with indices in [band_begin, band_end) are inside the band.
  const std::size_t band_begin = source.draw_integer(n / 2, n - 4);
  const std::size_t band_end = band_begin + source.draw_index(3);
  const double max_value = 2e15 / static_cast<double>(n), jump = source.pick({1.0, 0x1p12});
  const double ratio = std::exp2(-source.pick({20.0, 28.0}) / static_cast<double>(band_begin));
  std::vector<double> spectrum(n);
  for (std::size_t k = 0; k < (jump > 1 ? band_end : n); ++k) {
    spectrum[k] = std::floor(max_value * std::pow(ratio, k) / (k < band_begin ? 1 : jump));
  }
  const double mean =
      std::accumulate(spectrum.begin(), spectrum.end(), 0.0) / static_cast<double>(n);
  const double high = max_value * std::pow(ratio, band_begin - 0.5) / jump / mean;
  const double low = max_value * std::pow(ratio, band_end - 0.5) / jump / mean;
  std::vector<double> shuffled = spectrum;
  source.fork().shuffle(shuffled);
  const Matrix<double> g = make_matrix_with_spectrum(shuffled, n, n);
  return add_layout_and_threads(
      source, Case()
                  .set("g", permute_and_scale(source, g, congruence))
                  .set("planted", spectrum)
                  .set_real("tol", std::sqrt(high * low))
                  .set_real("gap", std::sqrt(high / low) - 1)
                  .set_text("avoided", "decision.gershgorin decision.preconditioned_cholesky"));
}

void check_graded_gram(const Case& input, Trial& trial) {
  check_rank(input, trial);
  if (!are_heuristics_intact()) return;
  const RankDecision decision =
      decide_rank(input, input.get_matrix("g").view(), trial.make_context());
  const TrueSpectrum truth = make_true_spectrum(input);
  require(decision.certified ||
              (truth.count_above(decision.sigma_in_band * 1.06) <= decision.rank_floor &&
               truth.count_above(decision.sigma_in_band / 1.06) > decision.rank_floor),
          "sigma_in_band = {} is inaccurate", decision.sigma_in_band);
  require(truth.count_above(decision.sigma_r * 200) < decision.rank_floor,
          "sigma_r = {} is far too low", decision.sigma_r);
  require(
      !decision.certified || truth.count_above(0) > decision.rank_ceil || decision.margin_low > 2,
      "sigma_next = {} is far too high", decision.sigma_next);
}

/// Some columns are rounded combinations of two earlier ones, and each has its own scale.
Case generate_dependent_columns(Source& source) {
  // Above 96 columns, the null vectors are orthonormalized in several blocks of rows.
  const std::size_t cols =
      source.draw_one_in(40) ? source.draw_size(97, 110) : source.draw_size(2, 70, 400);
  const std::size_t rows = 2 * cols + source.draw_size(50, 300, 3000);
  const double dependent_fraction = source.pick({0.1, 0.7});
  Matrix<double> x = draw_normal_matrix(source, rows, cols);
  const auto estimate_scale = [&](std::size_t j) {
    return std::fabs(x(0, j)) + std::fabs(x(1, j)) + std::fabs(x(2, j));
  };
  Source bulk = source.fork();
  std::vector<std::int64_t> independent = {0}, dependent;
  for (std::size_t j = 1; j < cols; ++j) {
    const bool is_dependent = bulk.draw_uniform() < dependent_fraction;
    const std::size_t first = independent[bulk.draw_index(independent.size())];
    const std::size_t second = independent.back();
    const double scale = std::pow(10.0, static_cast<double>(bulk.draw_integer(-9, 9)));
    const double first_weight = scale / estimate_scale(first);
    const double second_weight = first == second ? 0 : scale / estimate_scale(second);
    for (std::size_t i = 0; i < rows; ++i) {
      x(i, j) = is_dependent ? first_weight * x(i, first) - second_weight * x(i, second)
                             : scale * x(i, j);
    }
    (is_dependent ? dependent : independent).push_back(static_cast<std::int64_t>(j));
  }
  return add_layout_and_threads(source,
                                Case()
                                    .set("x", x)
                                    .set("expected_droppable", dependent)
                                    .set_text("avoided", "decision.preconditioned_cholesky"));
}

void check_dependent_columns(const Case& input, Trial& trial) {
  run_on_each_target(input, trial, "x", Triangle::both, [&](auto x, const Context& context) {
    const RankDecision decision = decide_rank(input, x, context);
    require(decision.rank == x.cols - input.get_integers("expected_droppable").size(),
            "the rank is {} to {}", decision.rank_floor, decision.rank_ceil);
    check_expected_fields(input, decision);
  });
}

/// The budget is the up-front cost times a factor up to 512, so it runs out in any tier.
Case generate_low_budget(Source& source) {
  const std::size_t n = source.draw_size(2, 6);
  const bool has_gram = source.draw_one_in(2);
  const std::size_t rows = has_gram ? n : n + 1;
  Case input = has_gram ? Case().set("g", draw_degenerate_symmetric(source, n))
                        : Case().set("x", draw_degenerate_design(source, rows, n));
  input.set_real("tol", source.pick({1e-15, 0.0, 1e-40, 1e-3, 1.0}));
  input.set_real("gap", source.pick({1.0, 0.0, 1e3}));
  const double factor = std::exp2(9 * source.draw_uniform());
  return input.set_real("max_work", std::floor(static_cast<double>(rows * n * n) * factor));
}

void check_low_budget(const Case& input, Trial& trial) {
  const Matrix<double> x = input.get_matrix(get_matrix_name(input));
  Context context = trial.make_context();
  context.max_work = input.get_real("max_work");
  const RankDecision decision = decide_rank(input, x.view(), context);
  const TrueSpectrum truth = make_true_spectrum(input);
  if (decision.unfinished.empty()) {
    check_decision(truth, decision);
    return check_droppable(x, decision);
  }
  check_unfinished_decision(truth, decision);
  require(decision.unfinished.contains("max_work"), "'{}' does not name max_work",
          decision.unfinished);
  context.progress = [](void*, double) { return 1; };
  require_error(matrix_rank(x.view(), {}, context), Status::cancelled);
}

const Registration registration{
    {.name = "decision.matrix_rank",
     .statement =
         "The decision equals the reference's, even an ulp from an edge, and its bounds hold",
     .generate = generate_degenerate_design,
     .check = check_rank,
     .cases = 1800,
     .tiers = {"decision.null_space", "decision.preconditioned_cholesky", "decision.gershgorin",
               "decision.pencil", "decision.exact_elimination"}},
    {.name = "decision.matrix_rank_planted",
     .statement = "Planted singular values are classified correctly under any column scaling",
     .generate = generate_planted_design,
     .check = check_rank,
     .cases = 900,
     .tiers = {"decision.null_space", "decision.preconditioned_cholesky", "decision.gershgorin",
               "decision.pencil"}},
    {.name = "decision.matrix_rank_pencil",
     .statement = "A tiny value a relative 1e-6 from an edge is classified without elimination",
     .generate = generate_edge_near_tiny_value,
     .check = check_rank,
     .cases = 60,
     .tiers = {"decision.pencil"}},
    {.name = "decision.matrix_rank_droppable",
     .statement = "The droppable columns are those that are combinations of earlier ones",
     .generate = generate_dependent_columns,
     .check = check_dependent_columns,
     .cases = 420,
     .tiers = {"decision.null_space"}},
    {.name = "decision.matrix_rank_budget",
     .statement = "Every field of a result that ran out of budget is true, and gives the reason",
     .generate = generate_low_budget,
     .check = check_low_budget,
     .cases = 1200},
    {.name = "decision.rank_misleading_pivots",
     .statement = "The remaining columns are independent even if the Cholesky pivots mislead",
     .generate = generate_misleading_pivots,
     .check = check_remaining_columns,
     .cases = 400,
     .tiers = {"decision.null_space", "decision.cholesky_lr"}},
    {.name = "decision.gram_rank",
     .statement = "The decision on a Gram matrix equals the reference's, and its bounds hold",
     .generate = generate_degenerate_gram,
     .check = check_rank,
     .cases = 2100,
     .tiers = {"decision.gershgorin", "decision.pencil", "decision.exact_elimination"}},
    {.name = "decision.gram_rank_planted",
     .statement = "Planted eigenvalues are classified correctly under any diagonal scaling",
     .generate = generate_planted_gram,
     .check = check_rank,
     .cases = 1400,
     .tiers = {"decision.null_space", "decision.cholesky_lr", "decision.gershgorin"}},
    {.name = "decision.gram_rank_graded",
     .statement = "Eigenvalues that decay through the band are counted without eigenvectors",
     .generate = generate_graded_gram,
     .check = check_graded_gram,
     .cases = 120,
     .tiers = {"decision.cholesky_lr"}},
};

}  // namespace
}  // namespace verikern::oracle::decision_rank_claims
