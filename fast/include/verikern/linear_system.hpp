// Verified solutions and determinants. verikern/c/linear_system.h states each guarantee.
#pragma once

#include "verikern/c/linear_system.h"
#include "verikern/core.hpp"

namespace verikern {

using LogDeterminant = verikern_log_determinant;

/// Row-major, with the shape of the right-hand side.
struct SolutionEnclosure {
  Array<double> lower, upper;
};

/// Each column of b is a right-hand side.
inline Result<SolutionEnclosure> enclose_solution(MatrixView<double> a, MatrixView<double> b,
                                                  const Context& context = {}) {
  verikern_solution_enclosure out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(enclose_solution)(&context, to_c(a), to_c(b), &out, error);
          },
          [&] {
            const std::size_t size = out.rows * out.cols;
            return SolutionEnclosure{{out.lower, size}, {out.upper, size}};
          }};
}

inline Result<SolutionEnclosure> enclose_solution(MatrixView<double> a, VectorView<double> b,
                                                  const Context& context = {}) {
  return enclose_solution(a, MatrixView<double>(b.data, b.size, 1, b.stride, 1), context);
}

inline Result<LogDeterminant> enclose_log_determinant(MatrixView<double> a,
                                                      const Context& context = {}) {
  LogDeterminant out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(enclose_log_determinant)(&context, to_c(a), &out, error);
          },
          [&] { return out; }};
}

}  // namespace verikern
