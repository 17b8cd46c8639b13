// The identity is the error of a solution in the energy norm: G. H. Golub and G. Meurant,
// "Matrices, moments and quadrature II; how to compute the norm of the error in iterative methods",
// BIT Numerical Mathematics 37, 1997.
#include "decision/symmetric/decrement_verifier.hpp"

#include "arith/error_bounds.hpp"
#include "decision/bounds.hpp"
#include "linalg/accurate_product.hpp"
#include "linalg/blas1.hpp"
#include "linalg/definite.hpp"
#include "linalg/triangular.hpp"
#include "sums/sums.hpp"

namespace verikern::fast::decision {

std::optional<DecrementVerifier> DecrementVerifier::create(Call& call, const MatrixBall& h,
                                                           const double* g,
                                                           arith::UpperBound g_error) {
  // Any margin above the radius is valid. This one adds 1/16 to the shift of the factorization.
  const std::size_t order = h.midpoint().rows;
  const double margin =
      static_cast<double>(order) * arith::bound_relative_error(order + 2) / 16 + 2 * h.radius;
  if (!linalg::verify_positive_definite(call, h.factor(), {h.midpoint()}, margin)) {
    return std::nullopt;
  }
  return DecrementVerifier(
      call, h, g, g_error,
      arith::LowerBound(bound_root_of_min_eigenvalue<double>(margin, h.radius)));
}

DecrementVerifier::DecrementVerifier(Call& call, const MatrixBall& h, const double* g,
                                     arith::UpperBound g_error,
                                     arith::LowerBound root_of_min_eigenvalue)
    : call_(call),
      h_(h),
      g_(g),
      g_error_(g_error),
      root_of_min_eigenvalue_(root_of_min_eigenvalue),
      vectors_(2, h.midpoint().rows) {
  const linalg::Block midpoint = h.midpoint();
  const std::size_t order = midpoint.rows;
  double* const row_norms = vectors_.row(0);
  double trace = 0;
  for (std::size_t i = 0; i < order; ++i) {
    trace += midpoint(i, i);
    row_norms[i] = linalg::dot(call, midpoint.row(i), midpoint.row(i), order);
  }
  const double sum_factor = arith::bound_sum(1, order);
  for (std::size_t i = 0; i < order; ++i) {
    const double squared_norm = arith::inflate_upper_bound(row_norms[i] * sum_factor);
    row_norms[i] = arith::inflate_upper_bound(std::sqrt(squared_norm));
  }
  // Lemma (triangular-solve). The midpoint minus u'u is semidefinite, so |u|_F^2 <= trace.
  solve_error_ =
      arith::UpperBound(arith::bound_relative_error(order + 1) * arith::bound_norm(trace, order));
}

arith::UpperBound DecrementVerifier::bound_vector_norm(const double* x) const {
  const std::size_t order = vectors_.cols;
  return arith::UpperBound(arith::bound_norm(linalg::dot(call_, x, x, order), order));
}

std::optional<arith::Enclosure<double>> DecrementVerifier::enclose(
    approx::CandidateSolution candidate, double* w) const {
  // Below these limits no step overflows.
  constexpr double kMaxSolutionNorm = 0x1p200, kMaxRemainderRoot = 0x1p400;
  call_.poll();
  const std::size_t order = vectors_.cols;
  VERIKERN_ASSERT(candidate.z.size() == order);
  const double* const z = candidate.z.data();
  const arith::UpperBound z_norm = bound_vector_norm(z);
  if (!(z_norm < kMaxSolutionNorm)) return std::nullopt;

  double* const residual = w;
  const double* const row_norms = vectors_.row(0);
  double* const scales = vectors_.row(1);
  for (std::size_t i = 0; i < order; ++i) {
    residual[i] = g_[i];
    scales[i] = arith::inflate_upper_bound(std::fabs(residual[i]) + row_norms[i] * z_norm);
  }
  linalg::subtract_product_accurately(call_, residual, h_.midpoint(), z, scales);

  const double product_error = linalg::bound_accurate_product_error(order);
  double weighted_errors = 0, squared_errors = 0;
  for (std::size_t i = 0; i < order; ++i) {
    const double error = bound_residual_error(residual[i], product_error, scales[i]);
    weighted_errors += error * std::fabs(z[i]);
    squared_errors += error * error;
  }
  const double sum_error = bound_decrement_sum_error<double>(
      arith::bound_sum(weighted_errors, order + 4), z_norm, g_error_, h_.radius);
  arith::ExactAccumulator sum;
  sums::add_products(call_, sum, {g_, order}, {z, order});
  sums::add_products(call_, sum, {residual, order}, {z, order});

  linalg::solve_upper_transposed(call_, factor(), w);
  const double remainder_root = bound_decrement_remainder_root<double>(
      bound_vector_norm(w), solve_error_, arith::bound_norm(squared_errors, order + 8), z_norm,
      g_error_, h_.radius, root_of_min_eigenvalue_);
  // This also rejects a residual that is not finite, for which `sum` is meaningless.
  if (!(remainder_root < kMaxRemainderRoot)) return std::nullopt;
  return enclose_decrement(sum.round(arith::Rounding::down), sum.round(arith::Rounding::up),
                           sum_error, remainder_root);
}

}  // namespace verikern::fast::decision
