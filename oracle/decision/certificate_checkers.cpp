#include "oracle/decision/certificate_checkers.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>

#include "oracle/harness/guard_page_allocator.hpp"
#include "reference/core/linear_algebra.hpp"
#include "reference/decision/matrices.hpp"
#include "verikern/certificate.hpp"

namespace verikern::oracle {
namespace {

using reference::Certificate;
using reference::Rational;

VectorView<double> get_optional_reals(const Case& input, const char* name) {
  return input.has(name) ? input.get_reals(name) : VectorView<double>();
}

/// What the ordinary function returned, and the call that makes a certificate for it.
struct Answer {
  std::function<Result<MatrixCertificate>(const Context&)> make_certificate;
  std::map<std::string, double> fields;
  std::vector<std::size_t> droppable = {};
};

Answer decide_rank(const Case& input, MatrixView<double> x, const Context& context) {
  const bool is_gram = input.get_text("kind") == "gram_rank";
  const VectorView<double> scales = get_optional_reals(input, "scales");
  RankOptions options{.gap = input.get_real_or("gap", 1),
                      .n_rows = input.get_integer_or("n_rows", 1),
                      .column_scales = scales};
  if (input.has("tol")) options.tol = input.get_real("tol");
  const auto d = std::make_shared<RankDecision>(
      require_success(is_gram ? gram_rank(x, options, context) : matrix_rank(x, options, context)));
  const auto make_certificate = is_gram ? make_gram_rank_certificate : make_matrix_rank_certificate;
  return {[=](const Context& c) { return make_certificate(x, *d, scales, c); },
          {{"tol", d->tol},
           {"gap", d->gap},
           {"rank_floor", d->rank_floor},
           {"rank_ceil", d->rank_ceil},
           {"sigma_r", d->sigma_r},
           {"sigma_next", d->sigma_next},
           {"margin_high", d->margin_high},
           {"margin_low", d->margin_low}},
          {d->droppable.begin(), d->droppable.end()}};
}

/// Returns nullopt if there is no decrement.
std::optional<Answer> compute_answer(const Case& input, MatrixView<double> x,
                                     const Context& context) {
  const std::string& kind = input.get_text("kind");
  if (kind == "inertia") {
    const double tol = input.get_real_or("tol", 0);
    const Inertia signs = require_success(inertia(x, tol, context));
    return Answer{[=](const Context& c) { return make_inertia_certificate(x, signs, tol, c); },
                  {{"tol", tol},
                   {"positive", signs.positive},
                   {"zero", signs.zero},
                   {"negative", signs.negative}}};
  }
  if (kind == "exact_rank") {
    const std::size_t rank = require_success(exact_rank(x, context));
    return Answer{[=](const Context& c) { return make_exact_rank_certificate(x, rank, c); },
                  {{"rank", rank}}};
  }
  if (kind != "decrement") return decide_rank(input, x, context);
  const VectorView<double> g = input.get_reals("g");
  const Result<Enclosure> result = newton_decrement(x, g, {}, context);
  if (result.status() == Status::not_positive_definite) {
    require_error(make_decrement_certificate(x, g, {0, HUGE_VAL}, context),
                  Status::invalid_argument, "not positive definite");
    return std::nullopt;
  }
  const Enclosure enclosure = require_success(result);
  return Answer{[=](const Context& c) { return make_decrement_certificate(x, g, enclosure, c); },
                {{"lower", enclosure.lower}, {"upper", enclosure.upper}}};
}

/// Returns the inertia of g - shift diag(diagonal).
reference::Inertia compute_shifted_inertia(Matrix<Rational> g, const Rational& shift,
                                           const std::vector<Rational>& diagonal) {
  for (std::size_t j = 0; j < g.rows; ++j) g(j, j) -= shift * diagonal[j];
  return reference::inertia(std::move(g));
}

/// Uses X'X whatever the shape of x, unlike the certificate.
void check_rank_statement(const Certificate& c, const Matrix<Rational>& x) {
  const bool is_gram = c.kind == "gram_rank";
  const Matrix<Rational> g = is_gram ? x : product(x.transposed(), x);
  std::vector<Rational> diagonal;
  for (std::size_t j = 0; j < g.rows; ++j) {
    const Rational scale = c.column_scales.empty() ? 0 : c.column_scales[j];
    const Rational entry = c.column_scales.empty() ? g(j, j) : scale * scale;
    diagonal.push_back(entry > 0 ? entry : 1);
  }
  // Counts the nonzero values above t, or at least t.
  const auto count_values = [&](const Rational& t, bool includes_equal) {
    const auto right = compute_shifted_inertia(g, is_gram ? t : t * t, diagonal);
    const auto left = is_gram ? compute_shifted_inertia(g, -t, diagonal) : reference::Inertia{};
    return static_cast<double>(right.positive + left.negative +
                               (includes_equal && t > 0 ? right.zero + left.zero : 0));
  };
  const auto get_field = [&](const char* name) { return c.fields.at(name); };
  const Rational tol = get_field("tol"), factor = 1 + Rational(get_field("gap"));
  const double floor = count_values(tol * factor, true);
  const double ceil = std::max(floor, count_values(tol / factor, false));
  require(get_field("rank_floor") == floor && get_field("rank_ceil") == ceil,
          "the rank is from {} to {}", floor, ceil);

  const double sigma_r = get_field("sigma_r"), sigma_next = get_field("sigma_next");
  require(floor == 0 || (std::isfinite(sigma_r) && count_values(sigma_r, true) >= floor),
          "a kept value is below sigma_r = {}", sigma_r);
  require(count_values(sigma_next, false) <= ceil, "a dropped value exceeds {}", sigma_next);
  const double margin_high = get_field("margin_high"), margin_low = get_field("margin_low");
  require(floor == 0 || tol == 0 ||
              (std::isfinite(margin_high) &&
               count_values(Rational(margin_high) * tol * factor, true) >= floor),
          "margin_high = {} is false", margin_high);
  require(
      count_values(std::isinf(margin_low) ? 0 : tol / factor / Rational(margin_low), false) <= ceil,
      "margin_low = {} is false", margin_low);

  Matrix<Rational> kept = x;
  for (const std::size_t j : c.droppable) {
    for (std::size_t i = 0; i < x.rows; ++i) kept.values.at(i * x.cols + j) = 0;
  }
  require(static_cast<double>(reference::exact_rank(kept)) == ceil &&
              static_cast<double>(x.cols - c.droppable.size()) == ceil,
          "the remaining columns are not {} independent ones", ceil);
}

}  // namespace

std::string make_checked_certificate(const Case& input, MatrixView<double> x,
                                     const Context& context) {
  const std::optional<Answer> answer = compute_answer(input, x, context);
  if (!answer) return {};
  std::string text(require_success(answer->make_certificate(context)).text());
  const std::optional<Certificate> parsed = reference::parse_certificate(text);
  require(parsed.has_value(), "the reference finds the certificate malformed");
  require(parsed->kind == input.get_text("kind") && parsed->fields == answer->fields &&
              parsed->droppable == answer->droppable &&
              parsed->column_scales ==
                  (input.has("scales") ? input.get_reals("scales") : std::vector<double>()),
          "the certificate states another answer: {}", text.substr(0, 300));
  return text;
}

void check_certificate_memory(const Case& input, Trial& trial) {
  constexpr double kFixedBytes = 16 << 10;  // beyond max_bytes, as docs/architecture.md states
  const Matrix<double> x = input.get_matrix("x");
  const std::optional<Answer> answer = compute_answer(input, x.view(), trial.make_context());
  // Each budget is just too small for the previous run.
  double max_bytes = 4e9;
  for (int round = 0; answer && round < 3 && max_bytes > 0; ++round) {
    const double peak_bytes = measure_peak_bytes([&] {
      const Status status = answer->make_certificate({.max_bytes = max_bytes}).status();
      require(status == Status::ok || (round > 0 && status == Status::over_budget),
              "the status is {}", status_name(status));
    });
    require(peak_bytes <= max_bytes + kFixedBytes, "it used {} bytes, with max_bytes = {}",
            peak_bytes, max_bytes);
    max_bytes = peak_bytes - kFixedBytes - 1;
  }
}

bool check_verdict(const std::string& text, const Case& input, const Context& context) {
  const Matrix<double> x = input.get_matrix("x");
  const VectorView<double> g = get_optional_reals(input, "g");
  const std::optional<Certificate> parsed = reference::parse_certificate(text);
  const bool has_gradient = parsed && parsed->kind == "decrement";
  const auto result = check_matrix_certificate(
      text, x.view(), has_gradient ? std::optional(g) : std::nullopt, context);
  if (!parsed) {
    require_error(result, Status::invalid_argument, "malformed certificate, line ");
    return false;
  }
  const CertificateVerdict verdict = require_success(result);
  require(verdict.valid == reference::is_certificate_valid(*parsed, x.view(), g),
          "the reference disagrees with the verdict {}: {}", verdict.valid, verdict.reason);
  return verdict.valid;
}

void check_statement(const Certificate& c, const Case& input) {
  const Matrix<double> doubles = input.get_matrix("x");
  const bool is_design = c.kind == "exact_rank" || c.kind == "matrix_rank";
  const Matrix<Rational> x = is_design ? Matrix<Rational>(doubles.view())
                                       : reference::mirror_lower_triangle(doubles.view());
  if (c.kind == "inertia") {
    const double tol = c.fields.at("tol");
    const std::vector<Rational> ones(x.rows, 1);
    const std::size_t positive = compute_shifted_inertia(x, tol, ones).positive;
    const std::size_t negative = compute_shifted_inertia(x, -tol, ones).negative;
    const std::map<std::string, double> expected = {{"tol", tol},
                                                    {"positive", positive},
                                                    {"zero", x.rows - positive - negative},
                                                    {"negative", negative}};
    require(c.fields == expected, "{} eigenvalues are above {}, and {} are below its negative",
            positive, tol, negative);
  } else if (c.kind == "exact_rank") {
    const std::size_t rank = reference::exact_rank(x);
    require(c.fields.at("rank") == static_cast<double>(rank), "the rank is {}", rank);
  } else if (c.kind == "decrement") {
    const auto value = reference::newton_decrement(doubles.view(), get_optional_reals(input, "g"));
    const double lower = c.fields.at("lower"), upper = c.fields.at("upper");
    require(value && Rational(lower) <= *value && (std::isinf(upper) || *value <= Rational(upper)),
            "[{}, {}] does not contain a decrement", lower, upper);
  } else {
    check_rank_statement(c, x);
  }
}

}  // namespace verikern::oracle
