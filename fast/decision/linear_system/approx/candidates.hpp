// What the verifiers of a linear system take from a factorization without trusting it.
#pragma once

#include <utility>

#include "core/call.hpp"
#include "core/corruption.hpp"
#include "linalg/lu.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::decision::approx {

/// An approximate solution for each column of a right side.
struct CandidateCorrection {
  linalg::Matrix columns;
};

inline CandidateCorrection propose_correction(Call& call, const linalg::LuFactors& factors,
                                              linalg::Block residual) {
  linalg::Matrix x(call, residual.rows, residual.cols);
  linalg::permute_rows(call, x, factors, residual);
  linalg::solve_upper_transposed(call, factors.lower_transposed, x);
  linalg::solve_upper(call, factors.upper, x);
  corrupt_candidate(x.data, x.rows, x.cols, x.stride);
  return {std::move(x)};
}

/// An upper triangular V for which a V is better conditioned than a.
struct CandidateRightPreconditioner {
  linalg::Matrix entries;
};

/// The inverse of a computed factor U removes up to 16 digits of the condition number, even if a is
/// singular to working precision.
inline CandidateRightPreconditioner propose_right_preconditioner(linalg::Matrix upper_inverse) {
  corrupt_candidate(upper_inverse.data, upper_inverse.rows, upper_inverse.cols,
                    upper_inverse.stride);
  return {std::move(upper_inverse)};
}

}  // namespace verikern::fast::decision::approx
