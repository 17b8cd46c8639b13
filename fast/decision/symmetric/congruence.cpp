// Preconditioning by an inverse factor, with accurate products: T. Ogita and S. Oishi, "Accurate
// and robust inverse Cholesky factorization", Nonlinear Theory and Its Applications, IEICE 3(1),
// 2012.
#include "decision/symmetric/congruence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "arith/error_bounds.hpp"
#include "decision/approx/factors.hpp"
#include "linalg/accurate_product.hpp"
#include "linalg/norms.hpp"
#include "linalg/product.hpp"

namespace verikern::fast::decision {
namespace {

constexpr const char* kCongruenceJob = "preconditioning";

void clear_below_diagonal(Call& call, linalg::Block a) {
  for (std::size_t i = 0; i < a.rows; ++i) {
    std::fill_n(a.row(i), i, 0.0);
    if (i * i > linalg::kEntriesPerPoll) call.poll();
  }
}

/// Sets t to the upper triangle of the midpoint times x. Returns a bound on the Frobenius norm of
/// its error, apart from a relative error of `gamma` in each entry.
double multiply_midpoint(Call& call, linalg::Block t, const linalg::MatrixSum& midpoint,
                         const Congruence& congruence, double gamma) {
  const std::span<const linalg::Matrix> terms = midpoint.terms();
  double error =
      linalg::multiply_accurately(call, t, terms[0], congruence.basis, {.upper_result = true});
  for (const linalg::Matrix& term : terms.subspan(1)) {
    linalg::add_product(call, t, term.view(), congruence.basis, {.upper_result = true});
    error += 3 * gamma * linalg::bound_frobenius_norm(call, term) * congruence.basis_norm;
  }
  clear_below_diagonal(call, t);
  return error;
}

}  // namespace

std::optional<Congruence> precondition_ball(Call& call, const PreciseBall& ball,
                                            linalg::SmallPivotPolicy policy) {
  // With this limit, no product overflows.
  constexpr double kMaxBasisNorm = 0x1p60;
  const std::size_t order = ball.midpoint.rows(), term_count = ball.midpoint.terms().size();
  VERIKERN_ASSERT(!ball.has_border && term_count <= 2);
  if (term_count == 0) return std::nullopt;
  const auto size = static_cast<double>(order);
  // The terms, three more matrices, and the packed panels of the products.
  call.check_budget(8 * (size + 2 * simd::kMaxLanes) * size * static_cast<double>(term_count + 4),
                    0, kCongruenceJob);
  call.consume_work(2 * size * size * size, kCongruenceJob);

  Congruence result{{}, arith::UpperBound(0), MatrixBall(call, order, arith::UpperBound(0))};
  const linalg::Block image = result.image.midpoint(), t = result.image.factor();
  std::optional<approx::CandidatePreconditioner> inverse =
      approx::propose_inverse_factor(call, ball.midpoint.terms()[0], policy, t);
  if (!inverse) return std::nullopt;
  result.basis = std::move(inverse->columns);
  const linalg::Block x = result.basis;
  VERIKERN_ASSERT(x.rows == order && x.cols == order);
  clear_below_diagonal(call, x);
  result.basis_norm = linalg::bound_upper_frobenius_norm(call, x);
  const double x_norm = result.basis_norm;
  if (!(x_norm < kMaxBasisNorm)) return std::nullopt;
  call.record_tier("decision.preconditioned_cholesky");

  const double gamma = arith::bound_relative_error(order + 4);
  const double t_error = multiply_midpoint(call, t, ball.midpoint, result, gamma);
  // The diagonal of T is of the order of 1, and the rest is about as small as X is large. Separate
  // products keep the error bound from multiplying the two large parts.
  std::vector<double> diagonal(order);
  for (std::size_t j = 0; j < order; ++j) diagonal[j] = x(j, j) * std::exchange(t(j, j), 0);
  const double t_norm = linalg::bound_upper_frobenius_norm(call, t);
  linalg::fill_with_zeros(call, {image.data, order * image.stride});
  linalg::add_product(call, image, x.view().transposed(), t,
                      {.upper_result = true, .upper_factor = true});
  double max_diagonal = 0;
  for (std::size_t j = 0; j < order; ++j) {
    image(j, j) += diagonal[j];
    max_diagonal = std::max(max_diagonal, std::fabs(diagonal[j]));
  }
  // Mirroring the upper triangle multiplies its Frobenius norm by at most sqrt(2) < 1.5.
  result.image.radius = arith::UpperBound(
      arith::inflate_upper_bound(1.5 * x_norm * (t_error + 3 * gamma * t_norm) +
                                 3 * gamma * max_diagonal + ball.radius * x_norm * x_norm));
  return result;
}

}  // namespace verikern::fast::decision
