// Claims about the input that the matrix decisions reject.
#include <cmath>
#include <cstring>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"

namespace verikern::oracle::decision_rejection_claims {
namespace {

/// The arguments of any of the functions; each uses a subset.
struct Arguments {
  Context context;
  verikern_matrix matrix;
  verikern_vector vector, guess;
  verikern_rank_options options = {.has_tol = 1, .tol = 1e-9};
  double numbers[4] = {1, 1, 1, 1};
};

union Output {
  verikern_equilibrated equilibrated;
  verikern_rank rank;
  verikern_spectrum spectrum;
  std::size_t count;
  verikern_signs signs;
  verikern_enclosure enclosure;
};

enum Function : std::int64_t {
  kEquilibrate,
  kGramRank,
  kInertia,
  kDecrement,  // the functions up to here take a symmetric matrix
  kMatrixRank,
  kBounds,
  kExactRank,
  kCertifiedRank,
  kEnclosure,
  kFunctionCount
};

verikern_status call_function(Function function, const Arguments& a, void* out,
                              verikern_error* error) {
  const auto get_output = [&]<class T>(T Output::*) { return static_cast<T*>(out); };
  switch (function) {
    case kEquilibrate:
      return VERIKERN_CALL(equilibrate_gram)(&a.context, a.matrix, 0,
                                             get_output(&Output::equilibrated), error);
    case kGramRank:
      return VERIKERN_CALL(gram_rank)(&a.context, a.matrix, &a.options, get_output(&Output::rank),
                                      error);
    case kInertia:
      return VERIKERN_CALL(inertia)(&a.context, a.matrix, get_output(&Output::signs), error);
    case kDecrement:
      return VERIKERN_CALL(newton_decrement)(&a.context, a.matrix, a.vector, &a.guess,
                                             get_output(&Output::enclosure), error);
    case kMatrixRank:
      return VERIKERN_CALL(matrix_rank)(&a.context, a.matrix, &a.options, get_output(&Output::rank),
                                        error);
    case kBounds:
      return VERIKERN_CALL(singular_value_bounds)(&a.context, a.matrix,
                                                  get_output(&Output::spectrum), error);
    case kExactRank:
      return VERIKERN_CALL(exact_rank)(&a.context, a.matrix, get_output(&Output::count), error);
    case kCertifiedRank:
      return VERIKERN_CALL(certified_rank)(&a.context, a.vector, a.options.tol, a.options.gap,
                                           get_output(&Output::rank), error);
    default:
      return VERIKERN_CALL(newton_decrement_enclosure)(&a.context, a.numbers[0], a.numbers[1],
                                                       a.numbers[2], a.numbers[3],
                                                       get_output(&Output::enclosure), error);
  }
}

void check_rejection(Function function, const Arguments& arguments, Status status,
                     const std::string& expected_text, bool has_output = true) {
  unsigned char initial_bytes[sizeof(Output)];
  std::memset(initial_bytes, 0xa5, sizeof initial_bytes);
  Output out;
  std::memcpy(static_cast<void*>(&out), initial_bytes, sizeof out);
  const Result<Done> result(
      [&](verikern_error* error) {
        return call_function(function, arguments, has_output ? &out : nullptr, error);
      },
      [] { return Done{}; });
  require_error(result, status, expected_text);
  require(std::memcmp(static_cast<void*>(&out), initial_bytes, sizeof out) == 0,
          "the output was modified");
}

Case generate_bad_input(Source& source) {
  const std::size_t n = source.draw_size(2, 20);
  const auto row = static_cast<std::int64_t>(source.draw_index(n));
  return Case()
      .set_integer("function", source.draw_integer(0, kFunctionCount - 1))
      .set("matrix", draw_degenerate_symmetric(source, n))
      .set_integer("row", row)
      .set_integer("column", source.draw_integer(0, row))
      .set_real("bad", draw_non_finite_double(source));
}

void check_bad_input(const Case& input, Trial& trial) {
  const auto function = static_cast<Function>(input.get_integer("function"));
  const Matrix<double> matrix = input.get_matrix("matrix");
  const std::size_t n = matrix.rows, row = input.get_integer("row"),
                    column = input.get_integer("column");
  const double non_finite = input.get_real("bad");
  const std::vector<double> ones(n, 1);
  const Arguments valid{trial.make_context(), to_c(matrix.view()), to_c(VectorView<double>(ones)),
                        to_c(VectorView<double>(ones))};
  const auto check_rejects = [&](const std::string& expected_text, const auto& modify,
                                 Status status = Status::invalid_argument) {
    Arguments arguments = valid;
    modify(arguments);
    check_rejection(function, arguments, status, expected_text);
  };
  check_rejection(function, valid, Status::invalid_argument, "null pointer", false);

  if (function <= kExactRank) {
    Matrix<double> modified = matrix;
    modified(row, column) = non_finite;
    check_rejects(std::format("row {}, column {}", row, column),
                  [&](Arguments& a) { a.matrix = to_c(modified.view()); });
    check_rejects("null pointer", [](Arguments& a) { a.matrix.data = nullptr; });
    check_rejects(
        "max_bytes", [&](Arguments& a) { a.context.max_bytes = 8 * n * n; }, Status::over_budget);
    const double work = function == kEquilibrate ? n * n : n * n * n;
    check_rejects(
        "max_work", [&](Arguments& a) { a.context.max_work = work - 1; }, Status::over_budget);
    const auto make_oversized = [&](Arguments& a) {
      a.matrix = {matrix.values.data(), 1 << 30, 1 << 30, 0, 0};
      a.vector = a.guess = {ones.data(), 1 << 30, 0};
    };
    check_rejects("budget", make_oversized, Status::over_budget);
  }
  if (function <= kDecrement) check_rejects("square", [](Arguments& a) { --a.matrix.cols; });
  std::vector<double> modified = ones;
  modified[row] = non_finite;
  if (function == kDecrement || function == kCertifiedRank) {
    check_rejects(std::format("index {}", row),
                  [&](Arguments& a) { a.vector.data = modified.data(); });
  }
  if (function == kDecrement) {
    check_rejects(std::format("index {}", row),
                  [&](Arguments& a) { a.guess.data = modified.data(); });
    check_rejects("g has", [](Arguments& a) { --a.vector.size; });
    check_rejects("z has", [](Arguments& a) { --a.guess.size; });
  }
  for (const double invalid : {non_finite, -0x1p-1074}) {
    if (function == kGramRank || function == kMatrixRank || function == kCertifiedRank) {
      check_rejects("tol", [&](Arguments& a) { a.options.tol = invalid; });
      check_rejects("gap", [&](Arguments& a) { a.options.gap = invalid; });
    }
    if (function == kEnclosure)
      check_rejects("r_norm_sq", [&](Arguments& a) { a.numbers[2] = invalid; });
  }
  if (function == kGramRank || function == kMatrixRank) {
    for (const double invalid : {non_finite, -0x1p-23, 1.0}) {
      check_rejects("input_epsilon", [&](Arguments& a) { a.options.input_epsilon = invalid; });
    }
  }
  if (function == kGramRank) {
    check_rejects("n_rows", [](Arguments& a) { a.options = VERIKERN_CALL(rank_defaults)(); });
    check_rejects("n_rows", [](Arguments& a) { a.options.n_rows = -1; });
  }
  if (function == kEnclosure)
    check_rejects("finite", [&](Arguments& a) { a.numbers[row % 4] = non_finite; });
}

const Registration registration{
    {.name = "decision.matrix_refusals",
     .statement = "Bad input is rejected with its index, and the outputs are not modified",
     .generate = generate_bad_input,
     .check = check_bad_input,
     .cases = 1200},
};

}  // namespace
}  // namespace verikern::oracle::decision_rejection_claims
