// Claims about column_scales, negligible_columns, dependencies and the choice of droppable columns.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <functional>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "reference/decision/collinearity.hpp"

namespace verikern::oracle::decision_collinearity_claims {
namespace {

const char* get_input_name(const Case& input) { return input.has("g") ? "g" : "x"; }

/// Runs `check` on the decision of each target, after checking the structure of its column lists.
void check_each_decision(const Case& input, Trial& trial,
                         const std::function<void(const RankDecision&)>& check) {
  const bool is_gram = input.has("g");
  const Matrix<double> full = input.get_matrix(get_input_name(input));
  RankOptions options{.gap = input.get_real_or("gap", 1), .n_rows = 1, .dependencies = true};
  if (input.has("tol")) options.tol = input.get_real("tol");
  if (input.has("scales")) options.column_scales = input.get_reals("scales");
  const auto check_target = [&](MatrixView<double> x, const Context& context) {
    const RankDecision decision = require_success(is_gram ? gram_rank(x, options, context)
                                                          : matrix_rank(x, options, context));
    check_droppable(full, decision);
    require(
        std::ranges::equal(decision.negligible_columns,
                           reference::find_negligible_columns(full.view(), is_gram, decision.tol)),
        "negligible_columns differs from the reference");
    for (std::size_t k = 0; decision.has_dependencies() && k < decision.droppable.size(); ++k) {
      std::int64_t previous = -1;
      for (const std::int64_t j : decision.get_dependencies(k)) {
        require(j > previous && std::cmp_less(j, x.cols) &&
                    !std::ranges::contains(decision.droppable, j),
                "the dependencies of column {} are not ascending kept columns",
                decision.droppable[k]);
        previous = j;
      }
    }
    check(decision);
  };
  run_on_each_target(input, trial, get_input_name(input),
                     is_gram ? Triangle::lower : Triangle::both, check_target);
}

/// Any matrix, with scales that are arbitrary or near its column norms.
Case generate_any_scales(Source& source) {
  const bool is_gram = source.draw_one_in(3);
  const std::size_t cols = source.draw_size(1, 4);
  const Matrix<double> x = is_gram ? draw_degenerate_symmetric(source, cols)
                                   : draw_degenerate_design(source, source.draw_size(1, 5), cols);
  const bool is_arbitrary = source.draw_one_in(4);
  std::vector<double> scales(cols);
  for (std::size_t j = 0; j < cols; ++j) {
    double magnitude = is_gram ? std::sqrt(std::fabs(x(j, j))) : 0;
    for (std::size_t i = 0; i < x.rows && !is_gram; ++i) {
      magnitude = std::max(magnitude, std::fabs(x(i, j)));
    }
    const double factor =
        (1 + source.draw_uniform()) * source.pick({1.0, 1.0, 1e14, 1e-9, 0x1p-100});
    const double scale = is_arbitrary ? std::fabs(draw_finite_double(source)) : magnitude * factor;
    scales[j] = magnitude == 0 ? scale : std::clamp(scale, DBL_TRUE_MIN, DBL_MAX);
  }
  Case input = Case().set(is_gram ? "g" : "x", x).set("scales", scales);
  if (source.draw_one_in(2)) input.set_real("tol", source.pick({0.0, 1e-8, 0.5, 1e-30, 1e30}));
  return add_layout_and_threads(source, std::move(input));
}

void check_any_scales(const Case& input, Trial& trial) {
  std::optional<reference::RankRange> expected;
  check_each_decision(input, trial, [&](const RankDecision& decision) {
    if (!expected) {
      expected = reference::decide_scaled_rank(input.get_matrix(get_input_name(input)).view(),
                                               input.has("g"), input.get_reals("scales"),
                                               decision.tol, decision.gap);
    }
    require(*expected == reference::RankRange{decision.rank_floor, decision.rank_ceil},
            "the rank is {} to {}, not {} to {}", expected->floor, expected->ceil,
            decision.rank_floor, decision.rank_ceil);
  });
}

/// The input is z times its scales, exactly, so every field can be checked on z. A diagonal z puts
/// a value on an edge, or an ulp from it, where the reciprocal of a scale rounds.
Case generate_exact_quotient(Source& source) {
  const bool is_gram = source.draw_one_in(3), is_diagonal = source.draw_one_in(2);
  const std::size_t cols = source.draw_size(1, 5), rows = is_gram ? cols : source.draw_size(1, 6);
  Matrix<double> z =
      is_diagonal ? make_identity(rows, cols) : draw_integer_matrix(source, rows, cols, 2);
  std::vector<double> scales(cols), sizes(cols);
  const int max_exponent = source.pick({0, 199, 900}) / (is_gram ? 2 : 1);
  for (std::size_t j = 0; j < cols; ++j) {
    sizes[j] = source.pick({1.0, 1.0, 0x1p-23, 0x1p-46, 0x1p20});
    scales[j] = std::ldexp(static_cast<double>(source.draw_integer(1, 999)),
                           static_cast<int>(source.draw_integer(-max_exponent, max_exponent)));
  }
  Matrix<double> x(rows, cols);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      z(i, j) = is_gram && j < i ? z(j, i) : z(i, j) * sizes[j] * (is_gram ? sizes[i] : 1);
      x(i, j) = z(i, j) * scales[j] * (is_gram ? scales[i] : 1);
    }
  }
  Case input = Case().set(is_gram ? "g" : "x", x).set("z", z).set("scales", scales);
  if (is_diagonal) {
    input.set_real("tol", offset_by_ulps(z(0, 0), source.pick({0, 1, -1}))).set_real("gap", 0);
  }
  return add_layout_and_threads(source, std::move(input));
}

void check_exact_quotient(const Case& input, Trial& trial) {
  const TrueSpectrum truth = TrueSpectrum::from_matrix(input.get_matrix("z"));
  check_each_decision(input, trial,
                      [&](const RankDecision& decision) { check_decision(truth, decision); });
}

/// A column, or a diagonal entry, is within an ulp of tol times the largest, at any scale.
Case generate_negligible_boundary(Source& source) {
  const bool is_gram = source.draw_one_in(3);
  const double tol = std::ldexp(source.pick({1.0, 0.75, 0.1}), -source.pick({0, 20, 46, 400}));
  const int exponent = source.pick({0, 0, 500, 1020, -600});
  Matrix<double> x(is_gram ? 3 : source.draw_size(2, 4), 3);
  for (std::size_t i = 0; i < (is_gram ? 1 : x.rows); ++i) {
    const double entry = std::ldexp(1 + source.draw_uniform(), exponent);
    x(i, 0) = entry;
    x(is_gram ? 1 : i, 1) = offset_by_ulps(entry * tol, source.pick({0, 0, 1, -1}));
    x(is_gram ? 2 : i, 2) = offset_by_ulps(entry, source.pick({0, 1, -1}));
  }
  return Case().set(is_gram ? "g" : "x", x).set_real("tol", tol);
}

/// Small integers, of which some columns are sparse combinations of earlier ones. One pair of
/// columns may be close, though far by R's tolerance, with their difference as a later column.
Case generate_exact_dependencies(Source& source) {
  const bool is_large = source.draw_one_in(60);
  const std::size_t cols = is_large ? source.draw_size(49, 60) : source.draw_size(2, 9);
  const std::size_t rows = is_large ? source.pick({12, 64}) : source.draw_size(1, 14);
  Matrix<double> x = draw_integer_matrix(source, rows, cols, is_large ? 1 : 3);
  Source bulk = source.fork();
  for (std::size_t j = 1; j < cols; ++j) {
    if (!bulk.draw_one_in(is_large ? 2 : 3)) continue;
    const std::size_t first = bulk.draw_index(j), second = bulk.draw_index(j);
    const double weight = bulk.pick({1, -1, 0});
    for (std::size_t i = 0; i < rows; ++i) x(i, j) = x(i, first) + weight * x(i, second);
  }
  const bool is_gram = !is_large && rows >= cols && source.draw_one_in(4);
  if (!is_gram && !is_large && cols > 2 && source.draw_one_in(3)) {
    for (std::size_t i = 0; i < rows; ++i) x(i, 1) = x(i, 0) + 0x1p-13 * x(i, cols - 1);
  }
  if (is_gram) return add_layout_and_threads(source, Case().set("g", product(x.transposed(), x)));
  const int max_exponent = source.pick({0, 40, 1000});
  for (std::size_t j = 0; j < cols; ++j) {
    const auto exponent = static_cast<int>(bulk.draw_integer(-max_exponent, max_exponent));
    for (std::size_t i = 0; i < rows; ++i) x(i, j) = std::ldexp(x(i, j), exponent);
  }
  return add_layout_and_threads(source, Case().set("x", x));
}

void check_exact_dependencies(const Case& input, Trial& trial) {
  const Matrix<double> x = input.get_matrix(get_input_name(input));
  const auto [droppable, dependencies] =
      reference::find_exact_dependencies(Matrix<Rational>(x.view()));
  // The promise is for kept columns that are not nearly dependent themselves.
  Matrix<double> kept(0, x.rows);
  for (std::size_t j = 0; j < x.cols; ++j) {
    if (std::ranges::contains(droppable, static_cast<std::int64_t>(j))) continue;
    for (std::size_t i = 0; i < x.rows; ++i) kept.values.push_back(x(i, j));
    ++kept.rows;
  }
  const bool is_separated =
      input.has("g") ||
      require_success(matrix_rank(kept.view().transposed(), {.tol = 1e-6})).rank == kept.rows;
  check_each_decision(input, trial, [&](const RankDecision& decision) {
    if (!are_heuristics_intact() || !is_separated) return;
    require(std::ranges::equal(decision.droppable, droppable) && decision.has_dependencies(),
            "droppable is not the list of columns that depend on earlier ones");
    for (std::size_t k = 0; k < droppable.size(); ++k) {
      require(std::ranges::equal(decision.get_dependencies(k), dependencies[k]),
              "the dependencies of column {} differ from the reference", droppable[k]);
    }
  });
}

/// Increasing powers of points in a narrow range, as of calendar years.
Case generate_powers(Source& source) {
  const std::size_t rows = source.draw_size(30, 80), cols = source.draw_size(6, 10);
  const auto first_point = static_cast<double>(source.draw_integer(1000, 3000));
  Matrix<double> x(rows, cols, 1);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 1; j < cols; ++j) {
      x(i, j) = x(i, j - 1) * (first_point + static_cast<double>(i));
    }
  }
  return add_layout_and_threads(source, Case().set("x", x));
}

void check_powers(const Case& input, Trial& trial) {
  check_each_decision(input, trial, [&](const RankDecision& decision) {
    if (decision.droppable.empty() || !are_heuristics_intact()) return;
    require(std::cmp_equal(decision.droppable[0], decision.rank_ceil),
            "power {} is dropped, and a higher one is kept", decision.droppable[0]);
    require(!decision.get_dependencies(0).empty(), "a dropped power depends on no column");
  });
}

Case generate_invalid_scale(Source& source) {
  return Case()
      .set_integer("index", source.draw_integer(0, 2))
      .set_real("value", source.draw_one_in(2) ? draw_non_finite_double(source)
                                               : source.pick({0.0, -1.0, -DBL_TRUE_MIN}));
}

void check_invalid_scale(const Case& input, Trial&) {
  Matrix<double> x = make_identity(3, 3);
  std::vector<double> scales(3, 1);
  const std::int64_t index = input.get_integer("index");
  const auto require_rejected = [&](const std::string& expected_text) {
    const RankOptions options{.tol = 1e-9, .column_scales = scales};
    require_error(matrix_rank(x.view(), options), Status::invalid_argument, expected_text);
    require_error(gram_rank(x.view(), options), Status::invalid_argument, expected_text);
  };
  scales[index] = input.get_real("value");
  require_rejected(std::format("at index {}", index));
  scales.assign(2, 1);
  require_rejected("column_scales has 2 entries, but there are 3 columns");
  x(2, index) = NAN;
  for (const double scale : {1.0, DBL_MAX}) {
    scales.assign(3, scale);
    require_rejected(std::format("is NaN at row 2, column {}", index));
  }
}

const Registration registration{
    {.name = "decision.column_scales",
     .statement = "With any column scales, the decision equals the reference's",
     .generate = generate_any_scales,
     .check = check_any_scales,
     .cases = 800,
     .tiers = {"decision.cholesky", "decision.gershgorin", "decision.exact_elimination"}},
    {.name = "decision.column_scales_bounds",
     .statement = "With column scales, every bound holds, even for a value an ulp from an edge",
     .generate = generate_exact_quotient,
     .check = check_exact_quotient,
     .cases = 600,
     .tiers = {"decision.exact_elimination"}},
    {.name = "decision.column_scales_errors",
     .statement = "An invalid column scale is rejected with its index",
     .generate = generate_invalid_scale,
     .check = check_invalid_scale,
     .cases = 40},
    {.name = "decision.negligible_columns",
     .statement = "A column is negligible exactly if it is below tol times the largest",
     .generate = generate_negligible_boundary,
     .check = [](const Case& input,
                 Trial& trial) { check_each_decision(input, trial, [](const RankDecision&) {}); },
     .cases = 300},
    {.name = "decision.dependencies",
     .statement = "A column that is a combination of earlier ones is dropped, and those are listed",
     .generate = generate_exact_dependencies,
     .check = check_exact_dependencies,
     .cases = 600},
    {.name = "decision.droppable_powers",
     .statement = "Of the powers of a variable, the highest are dropped",
     .generate = generate_powers,
     .check = check_powers,
     .cases = 100},
};

}  // namespace
}  // namespace verikern::oracle::decision_collinearity_claims
