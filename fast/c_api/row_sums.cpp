#include "sums/row_sums.hpp"
#include "core/arguments.hpp"
#include "core/buffer.hpp"
#include "core/call.hpp"
#include "verikern/c/sums.h"

using namespace verikern;
using namespace verikern::fast;

namespace {

template <class Matrix>
verikern_status compute_row_sums(const verikern_context* context, const Matrix& x, double** sums,
                                 verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    double*& out = require_pointer(sums, "sums");
    const auto terms =
        validate_view(MatrixView(x.data, x.rows, x.cols, x.row_stride, x.col_stride), "x");
    call.check_budget(static_cast<double>(terms.rows) * sizeof(double), 0, "the row sums");
    Buffer<double> values(terms.rows);
    sums::exact_row_sums(call, terms, values.data());
    out = values.release();
  });
}

}  // namespace

verikern_status verikern_exact_row_sums(const verikern_context* context, verikern_matrix x,
                                        double** sums, verikern_error* error) {
  return compute_row_sums(context, x, sums, error);
}

verikern_status verikern_exact_float_row_sums(const verikern_context* context,
                                              verikern_float_matrix x, double** sums,
                                              verikern_error* error) {
  return compute_row_sums(context, x, sums, error);
}

verikern_status verikern_exact_int_row_sums(const verikern_context* context, verikern_int_matrix x,
                                            double** sums, verikern_error* error) {
  return compute_row_sums(context, x, sums, error);
}
