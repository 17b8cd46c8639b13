#include "verikern/c/linear_system.h"

#include "core/arguments.hpp"
#include "decision/linear_system/linear_system.hpp"

using namespace verikern::fast;

verikern_status verikern_enclose_solution(const verikern_context* context, verikern_matrix a,
                                          verikern_matrix b, verikern_solution_enclosure* solution,
                                          verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_solution_enclosure& out = require_pointer(solution, "solution");
    const verikern::MatrixView<double> matrix = validate_view(a, "a");
    auto [lower, upper] = decision::enclose_solution(call, matrix, validate_view(b, "b"));
    out = {lower.release(), upper.release(), b.rows, b.cols};
  });
}

verikern_status verikern_enclose_log_determinant(const verikern_context* context, verikern_matrix a,
                                                 verikern_log_determinant* determinant,
                                                 verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    verikern_log_determinant& out = require_pointer(determinant, "determinant");
    const auto [sign, lower, upper] =
        decision::enclose_log_determinant(call, validate_view(a, "a"));
    out = {sign, lower, upper};
  });
}
