// Enclosures of the squared Newton decrement g' h^-1 g.
#pragma once

#include <optional>

#include "arith/outward.hpp"
#include "core/buffer.hpp"
#include "core/call.hpp"

namespace verikern::fast::decision {

/// Reads the lower triangle of h. `guess` is only the starting point of the iteration.
arith::Enclosure<double> enclose_newton_decrement(Call& call, MatrixView<double> h,
                                                  VectorView<double> g,
                                                  std::optional<VectorView<double>> guess);

struct NewtonStep {
  arith::Enclosure<double> decrement;
  Buffer<double> step;
};

/// As enclose_newton_decrement, and also returns h^-1 g.
NewtonStep compute_newton_step(Call& call, MatrixView<double> h, VectorView<double> g,
                               std::optional<VectorView<double>> guess);

/// Uses the caller's own solution, residual and eigenvalue bound, which it takes as exact.
arith::Enclosure<double> enclose_decrement_from_solution(double g_dot_z, double r_dot_z,
                                                         double r_norm_sq, double lambda_min_lower);

}  // namespace verikern::fast::decision
