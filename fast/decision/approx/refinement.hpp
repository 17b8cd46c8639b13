#pragma once

#include <span>

#include "core/call.hpp"
#include "core/corruption.hpp"
#include "linalg/blas1.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::decision::approx {

/// A view of an approximate solution z of h z = g. The array is padded.
struct CandidateSolution {
  std::span<double> z;
};

/// One step of iterative refinement with h = u'u: adds u^-1 w to the solution, where w is about
/// u^-T (g - h z). Overwrites w.
inline void refine_solution(Call& call, linalg::Block u, double* w, CandidateSolution solution) {
  linalg::solve_upper(call, u, w);
  linalg::axpy(call, 1, w, solution.z.data(), solution.z.size());
  corrupt_candidate(solution.z);
}

/// Returns about r h^-1, given the row y = r x, where x' h x is about u'u and x is triangular.
inline linalg::Matrix propose_correction(Call& call, linalg::Block x, linalg::Block u,
                                         linalg::Matrix y) {
  linalg::solve_upper_transposed(call, u, y.data);
  linalg::solve_upper(call, u, y.data);
  // Each entry depends only on itself and on later ones.
  for (std::size_t i = 0; i < y.cols; ++i) {
    const std::size_t first = linalg::get_tile_start(i);
    y(0, i) = linalg::dot(call, &x(i, first), &y(0, first), y.cols - first);
  }
  corrupt_candidate(std::span(y.data, y.cols));
  return y;
}

}  // namespace verikern::fast::decision::approx
