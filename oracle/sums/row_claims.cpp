#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/sums/checker.hpp"
#include "oracle/sums/generators.hpp"
#include "verikern/sums.hpp"

namespace verikern::oracle::sums_row_claims {
namespace {

// Terms of similar magnitude, at any scale, with occasional zeros and optional growth.
std::vector<double> draw_ordinary_terms(Source& source, std::size_t count) {
  const int scale = static_cast<int>(source.draw_integer(-100, 60));
  const double mean = source.pick({0.0, 3.0}), growth = source.pick({0, 0, 16});
  Source element_source = source.fork();
  std::vector<double> terms(count);
  for (std::size_t j = 0; j < count; ++j) {
    const double size = std::exp2(growth * static_cast<double>(j) / static_cast<double>(count));
    const double term =
        (mean + element_source.pick({-1, 1}) * (1 + element_source.draw_uniform())) * size;
    terms[j] = j != 0 && element_source.draw_one_in(8) ? 0 : std::ldexp(term, scale);
  }
  return terms;
}

// A tie, and a term 2^-60 to 2^-110 of the largest that breaks it, among terms that cancel.
std::vector<double> draw_near_tie_terms(Source& source, std::size_t count) {
  std::vector<double> terms(count);
  const int max_exponent = static_cast<int>(source.draw_integer(0, 40));
  Source element_source = source.fork();
  for (std::size_t j = 3; j + 1 < count; j += 2) {
    terms[j] = draw_double_in_binades(
        element_source, max_exponent - static_cast<int>(element_source.draw_index(38)),
        max_exponent);
    terms[j + 1] = -terms[j];
  }
  const int tie_breaker_exponent =
      std::min(-54, max_exponent - static_cast<int>(source.draw_integer(60, 110)));
  const std::array tie_terms{
      1 + source.draw_uniform(), 0x1p-53,
      draw_double_in_binades(source, tie_breaker_exponent, tie_breaker_exponent)};
  std::copy_n(tie_terms.begin(), std::min(count, tie_terms.size()), terms.begin());
  element_source.shuffle(terms);
  return terms;
}

Case generate_rows(Source& source) {
  const std::size_t rows =
      source.draw_one_in(16) ? source.draw_integer(1000, 1100) : source.draw_size(0, 70);
  const std::size_t cols =
      rows > 70 ? source.draw_size(1, 20) : source.draw_size(0, rows < 8 ? 1200 : 250, 2000);
  Case input;
  input.set_integer("layout", source.draw_index(kLayoutCount));
  if (source.draw_one_in(6)) {
    Matrix<std::int64_t> x(rows, cols);
    const int shift = source.pick({60, 30, 11, 10, 9, 0});
    Source element_source = source.fork();
    for (std::int64_t& term : x.values)
      term = (element_source.draw_one_in(20)
                  ? INT64_MIN
                  : static_cast<std::int64_t>(element_source.draw_word())) >>
             shift;
    return input.set("x", x).set_integer("ordinary", 1);
  }
  const auto draw_row = source.pick(
      {draw_adversarial_terms, draw_adversarial_terms, draw_ordinary_terms, draw_near_tie_terms});
  Matrix<double> x(rows, cols);
  for (std::size_t i = 0; i < rows && cols != 0; ++i)
    std::ranges::copy(draw_row(source, cols), &x(i, 0));
  const bool is_float32 = source.draw_one_in(5);
  for (double& term : x.values) {
    if (is_float32 && std::isfinite(term))
      term = static_cast<float>(std::clamp<double>(term, -FLT_MAX, FLT_MAX));
  }
  return input.set("x", x)
      .set_integer("float32", is_float32)
      .set_integer("ordinary", draw_row == draw_ordinary_terms);
}

template <class T>
void check_typed_rows(const Matrix<T>& x, const std::vector<double>& expected, const Case& input,
                      Trial& trial) {
  const StridedCopy laid_out(x.view(), input.get_integer("layout"));
  trial.for_each_target([&](const Context& context) {
    require_identical(require_success(exact_row_sums(laid_out.matrix(), context)), expected,
                      "a row's sum");
    require(input.get_integer_or("ordinary", 0) == 0 ||
                !trial.get_tiers().contains("sums.row_superaccumulators"),
            "ordinary rows must not need a superaccumulator");
  });
}

void check_rows(const Case& input, Trial& trial) {
  std::vector<double> expected(input.fields().at("x").shape.at(0));
  if (input.holds_integers("x")) {
    const Matrix<std::int64_t> x = input.get_integer_matrix("x");
    for (std::size_t i = 0; i < x.rows; ++i) {
      reference::Integer total;
      for (std::size_t j = 0; j < x.cols; ++j) total += x(i, j);
      expected[i] = reference::to_double(reference::Rational(total));
    }
    return check_typed_rows(x, expected, input, trial);
  }
  const Matrix<double> x = input.get_matrix("x");
  for (std::size_t i = 0; i < x.rows; ++i) expected[i] = compute_expected_sum(x.view().row(i));
  if (input.get_integer_or("float32", 0) == 0) return check_typed_rows(x, expected, input, trial);
  check_typed_rows(Matrix<float>(x.view()), expected, input, trial);
}

/// The sum exceeds 2^85, so its high half is not a double.
void check_long_row(const Case&, Trial& trial) {
  constexpr std::size_t kCount = (1 << 22) + 1;
  for (const std::int64_t term : {INT64_MAX - 0x1ffffffff, INT64_MIN + 0x2ffffffff}) {
    const double expected = reference::to_double(reference::Rational(term) * kCount);
    require_identical(
        require_success(exact_row_sums(MatrixView(&term, 1, kCount, 0, 0), trial.make_context())),
        std::vector{expected}, "the sum");
  }
}

const Registration registration{
    "sums",
    {
        {.name = "decision.exact_row_sums",
         .statement = "Each row's sum is correctly rounded, in every layout and type",
         .generate = generate_rows,
         .check = check_rows,
         .cases = 800,
         .tiers = {"sums.row_superaccumulators"}},
        {.name = "decision.exact_row_sums_long",
         .statement = "A row of millions of the largest integers has a correctly rounded sum",
         .generate = generate_empty_case,
         .check = check_long_row,
         .cases = 1,
         .tiers = {"sums.row_superaccumulators"},
         .exhaustive = true},
    }};

}  // namespace
}  // namespace verikern::oracle::sums_row_claims
