#include "verikern/c/certificate.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "core/arguments.hpp"
#include "core/buffer.hpp"
#include "decision/certificate/checker.hpp"
#include "decision/certificate/description.hpp"
#include "decision/certificate/format.hpp"
#include "decision/certificate/generator/generator.hpp"
#include "decision/snapshot.hpp"

using verikern::MatrixView;
using verikern::Status;
using verikern::VectorView;
using namespace verikern::fast;
using namespace verikern::fast::decision::certificate;
using verikern::fast::decision::Snapshot;

namespace {

/// Private copies of the inputs, which must have the shape of the statement.
class InputCopy {
 public:
  InputCopy(Call& call, const Statement& statement, MatrixView<double> x, const char* name,
            VectorView<double> g)
      : x_(x) {
    const auto rows = static_cast<double>(x.rows), cols = static_cast<double>(x.cols);
    call.check_budget(24 * (rows + 1) * (cols + 1), rows * cols * std::min(rows, cols), kJob);
    if (x.rows > 0 && x.cols > 0) {
      snapshot_ = statement.has_symmetric_input() && x.rows == x.cols
                      ? Snapshot::copy_symmetric(call, x, name)
                      : Snapshot::copy_general(call, x, name);
      x_ = snapshot_->view();
    }
    g_ = Buffer<double>(g.size);
    for (std::size_t i = 0; i < g.size; ++i) g_[i] = g[i];
    require_finite(VectorView<double>(g_), "g");
  }

  Input view() const { return {x_, g_}; }

 private:
  /// Absent if the matrix is empty.
  std::optional<Snapshot> snapshot_;
  MatrixView<double> x_;
  Buffer<double> g_;
};

std::int64_t validate_count(std::size_t count, const char* name) {
  if (std::cmp_greater(count, Statement::kMaxCount)) {
    fail(Status::invalid_argument, "%s must be below 1e15, not %zu", name, count);
  }
  return static_cast<std::int64_t>(count);
}

double validate_bound(double value, const char* name) {
  if (!(value >= 0)) {
    fail(Status::invalid_argument, "%s must not be negative or NaN, but is %g", name, value);
  }
  return value;
}

double validate_real(double value, const char* name) {
  if (std::isinf(value)) fail(Status::invalid_argument, "%s must be finite, not %g", name, value);
  return validate_bound(value, name);
}

/// Completes the shape of `statement`, and proves it.
void write_certificate(Call& call, Statement statement, const verikern_matrix& matrix,
                       const char* name, VectorView<double> g, verikern_certificate* certificate) {
  verikern_certificate& out = require_pointer(certificate, "certificate");
  const MatrixView<double> x = validate_view(matrix, name);
  if (statement.has_symmetric_input()) require_square(x, name);
  const InputCopy input(call, statement, x, name, g);
  statement.rows = validate_count(x.rows, "the number of rows");
  statement.cols = validate_count(x.cols, "the number of columns");
  const std::string text = generator::make_certificate(call, statement, input.view());
  Buffer<char> characters(std::span(text.c_str(), text.size() + 1));
  out = {characters.release(), text.size()};
}

Statement make_rank_statement(Call& call, Kind kind, std::size_t col_count,
                              const verikern_rank* pointer, const verikern_vector& column_scales) {
  const verikern_rank& decision = require_pointer(pointer, "decision");
  if (decision.unfinished.message[0] != '\0') {
    fail(Status::invalid_argument, "an unfinished decision has no certificate: %.180s",
         decision.unfinished.message);
  }
  Statement statement{.kind = kind,
                      .tol = validate_real(decision.tol, "tol"),
                      .gap = validate_real(decision.gap, "gap"),
                      .rank_floor = validate_count(decision.rank_floor, "rank_floor"),
                      .rank_ceil = validate_count(decision.rank_ceil, "rank_ceil"),
                      .sigma_r = validate_bound(decision.sigma_r, "sigma_r"),
                      .sigma_next = validate_real(decision.sigma_next, "sigma_next"),
                      .margin_high = validate_bound(decision.margin_high, "margin_high"),
                      .margin_low = validate_bound(decision.margin_low, "margin_low")};
  const VectorView<double> scales = validate_view(column_scales, "column_scales");
  if (scales.size != 0 && scales.size != col_count) {
    fail(Status::invalid_argument, "column_scales has %zu entries, but the matrix has %zu columns",
         scales.size, col_count);
  }
  const auto droppable = validate_view(
      VectorView<std::int64_t>(decision.droppable, decision.droppable_count), "droppable");
  call.check_budget(32 * (static_cast<double>(scales.size) + static_cast<double>(droppable.size)),
                    0, kJob);
  for (std::size_t j = 0; j < scales.size; ++j) {
    const double scale = statement.column_scales.emplace_back(scales[j]);
    if (scale >= 0 && std::isfinite(scale)) continue;
    fail(Status::invalid_argument, "column_scales[%zu] must be finite and not negative, not %g", j,
         scale);
  }
  for (std::size_t k = 0; k < droppable.size; ++k) statement.droppable.push_back(droppable[k]);
  return statement;
}

Certificate parse_text(Call& call, const char* text, std::size_t size) {
  validate_view(VectorView<char>(text, size), "text");
  return parse_certificate(call, {text, size});
}

std::optional<std::string> find_shape_mismatch(const Statement& statement, MatrixView<double> x,
                                               std::optional<VectorView<double>> g) {
  using std::to_string;
  if (std::cmp_not_equal(statement.rows, x.rows) || std::cmp_not_equal(statement.cols, x.cols)) {
    return "it is for a " + to_string(statement.rows) + " x " + to_string(statement.cols) +
           " matrix, but the input is " + to_string(x.rows) + " x " + to_string(x.cols);
  }
  if (g && g->size != x.cols) {
    return "it is for a gradient of " + to_string(x.cols) + " entries, but the input has " +
           to_string(g->size);
  }
  return std::nullopt;
}

}  // namespace

verikern_status verikern_make_inertia_certificate(const verikern_context* context,
                                                  verikern_matrix a, verikern_signs signs,
                                                  double tol, verikern_certificate* certificate,
                                                  verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    const Statement statement{.kind = Kind::inertia,
                              .tol = validate_real(tol, "tol"),
                              .positive = validate_count(signs.positive, "positive"),
                              .zero = validate_count(signs.zero, "zero"),
                              .negative = validate_count(signs.negative, "negative")};
    write_certificate(call, statement, a, "a", {}, certificate);
  });
}

verikern_status verikern_make_exact_rank_certificate(const verikern_context* context,
                                                     verikern_matrix x, size_t rank,
                                                     verikern_certificate* certificate,
                                                     verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    const std::int64_t count = validate_count(rank, "rank");
    write_certificate(call, {.kind = Kind::exact_rank, .rank_floor = count, .rank_ceil = count}, x,
                      "x", {}, certificate);
  });
}

verikern_status verikern_make_matrix_rank_certificate(
    const verikern_context* context, verikern_matrix x, const verikern_rank* decision,
    verikern_vector column_scales, verikern_certificate* certificate, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    write_certificate(call,
                      make_rank_statement(call, Kind::matrix_rank, x.cols, decision, column_scales),
                      x, "x", {}, certificate);
  });
}

verikern_status verikern_make_gram_rank_certificate(
    const verikern_context* context, verikern_matrix g, const verikern_rank* decision,
    verikern_vector column_scales, verikern_certificate* certificate, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    write_certificate(call,
                      make_rank_statement(call, Kind::gram_rank, g.cols, decision, column_scales),
                      g, "g", {}, certificate);
  });
}

verikern_status verikern_make_decrement_certificate(const verikern_context* context,
                                                    verikern_matrix h, verikern_vector g,
                                                    verikern_enclosure enclosure,
                                                    verikern_certificate* certificate,
                                                    verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    if (g.size != h.rows) {
      fail(Status::invalid_argument, "g has %zu entries, but h has %zu rows", g.size, h.rows);
    }
    const Statement statement{.kind = Kind::decrement,
                              .lower = validate_real(enclosure.lower, "lower"),
                              .upper = validate_bound(enclosure.upper, "upper")};
    write_certificate(call, statement, h, "h", validate_view(g, "g"), certificate);
  });
}

verikern_status verikern_read_matrix_certificate(const verikern_context* context, const char* text,
                                                 size_t size, verikern_matrix_statement* statement,
                                                 verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_matrix_statement& out = require_pointer(statement, "statement");
    const Statement s = parse_text(call, text, size).statement;
    Buffer<double> column_scales{std::span(s.column_scales)};
    Buffer<std::int64_t> droppable{std::span(s.droppable)};
    out = {.kind = std::to_underlying(s.kind),
           .kind_name = kKindNames[std::to_underlying(s.kind)],
           .rows = s.rows,
           .cols = s.cols,
           .tol = s.tol,
           .gap = s.gap,
           .positive = s.positive,
           .zero = s.zero,
           .negative = s.negative,
           .rank_floor = s.rank_floor,
           .rank_ceil = s.rank_ceil,
           .sigma_r = s.sigma_r,
           .sigma_next = s.sigma_next,
           .margin_low = s.margin_low,
           .margin_high = s.margin_high,
           .lower = s.lower,
           .upper = s.upper,
           .column_scales = column_scales.release(),
           .column_scale_count = s.column_scales.size(),
           .droppable = droppable.release(),
           .droppable_count = s.droppable.size()};
  });
}

verikern_status verikern_check_matrix_certificate(const verikern_context* context, const char* text,
                                                  size_t size, verikern_matrix x,
                                                  const verikern_vector* g,
                                                  verikern_certificate_verdict* verdict,
                                                  verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_certificate_verdict& out = require_pointer(verdict, "verdict");
    const MatrixView<double> matrix = validate_view(x, "x");
    std::optional<VectorView<double>> gradient;
    if (g != nullptr) gradient = validate_view(*g, "g");
    const Certificate certificate = parse_text(call, text, size);
    const Statement& statement = certificate.statement;
    if (gradient.has_value() != (statement.kind == Kind::decrement)) {
      fail(Status::invalid_argument, "a certificate of the kind %s %s the gradient g",
           kKindNames[std::to_underlying(statement.kind)], gradient ? "does not take" : "needs");
    }
    std::optional<std::string> violation = find_shape_mismatch(statement, matrix, gradient);
    if (!violation) {
      const InputCopy input(call, statement, matrix, "x", gradient.value_or(VectorView<double>()));
      violation = find_violation(call, certificate, input.view());
    }
    const std::string reason = violation ? *violation : describe_statement(statement);
    out = {.valid = !violation, .reason = {}};
    reason.copy(out.reason, sizeof out.reason - 1);
  });
}
