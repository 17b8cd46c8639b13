// The identity of decrement_verifier.cpp, with the remainder bounded through a congruence.
#include "decision/symmetric/congruent_decrement.hpp"

#include <utility>

#include "arith/error_bounds.hpp"
#include "decision/approx/refinement.hpp"
#include "decision/bounds.hpp"
#include "decision/symmetric/policy.hpp"
#include "linalg/copy.hpp"
#include "linalg/definite.hpp"
#include "linalg/digit_product.hpp"
#include "linalg/norms.hpp"
#include "linalg/product.hpp"
#include "sums/sums.hpp"

namespace verikern::fast::decision {

std::optional<CongruentDecrement> CongruentDecrement::create(Call& call, const PreciseBall& h,
                                                             linalg::Block g) {
  // Beside the matrices of the congruence, for the residuals.
  const MemoryReservation panel_memory(
      call, linalg::count_panel_bytes(call, g.cols, linalg::kMaxDigitCount), "newton_decrement");
  std::optional<Congruence> congruence = precondition_ball(call, h, linalg::SmallPivotPolicy::fail);
  if (!congruence) return std::nullopt;
  const MatrixBall& image = congruence->image;
  const double margin = policy::kMinCongruenceMargin + 2 * image.radius;
  if (!linalg::verify_positive_definite(call, image.factor(), {image.midpoint()}, margin)) {
    return std::nullopt;
  }
  return CongruentDecrement(call, h, g, *std::move(congruence), margin);
}

CongruentDecrement::CongruentDecrement(Call& call, const PreciseBall& h, linalg::Block g,
                                       Congruence congruence, double margin)
    : call_(call),
      h_(h),
      g_(g),
      congruence_(std::move(congruence)),
      root_of_min_eigenvalue_(
          bound_root_of_min_eigenvalue<double>(margin, congruence_.image.radius)),
      z_(1, g.cols),
      residual_(1, g.cols) {
  VERIKERN_ASSERT(g.rows == 1 && g.cols == h.midpoint.rows());
  residual_.add_term(call, linalg::copy_matrix(call, g.view()));
}

linalg::Matrix CongruentDecrement::transform_residual() const {
  linalg::Matrix y(1, g_.cols);
  linalg::add_product(call_, y, residual_.round(call_).view(), congruence_.basis,
                      {.upper_factor = true});
  return y;
}

std::optional<double> CongruentDecrement::refine() {
  // With this limit, no product overflows.
  constexpr double kMaxCorrectionNorm = 0x1p100;
  linalg::Matrix row = approx::propose_correction(call_, congruence_.basis,
                                                  congruence_.image.factor(), transform_residual());
  const double norm = linalg::bound_frobenius_norm(call_, row);
  if (!(norm < kMaxCorrectionNorm)) return std::nullopt;
  z_.add_term(call_, linalg::copy_matrix(call_, row.view()));
  linalg::MatrixSum correction(1, g_.cols);
  correction.add_term(call_, std::move(row));
  linalg::ProductResult next = linalg::subtract_products(
      call_, residual_, {{correction, h_.midpoint}}, policy::kResidualTolerance);
  residual_ = std::move(next.value);
  residual_error_ =
      arith::UpperBound(arith::inflate_upper_bound(residual_error_ + next.entry_error));
  return norm / z_.bound_frobenius_norm(call_);
}

arith::Enclosure<double> CongruentDecrement::enclose() const {
  const std::size_t order = g_.cols;
  arith::ExactAccumulator sum;
  for (const linalg::Matrix& z : z_.terms()) {
    sums::add_products(call_, sum, {g_.data, order}, {z.data, order});
    for (const linalg::Matrix& r : residual_.terms()) {
      sums::add_products(call_, sum, {r.data, order}, {z.data, order});
    }
  }
  const double z_norm = z_.bound_frobenius_norm(call_);
  const double error_norm = residual_error_ * arith::bound_norm(static_cast<double>(order), 1);
  const double sum_error = bound_decrement_sum_error<double>(
      arith::inflate_upper_bound(error_norm * z_norm), z_norm, h_.radius, h_.radius);

  const double rounding_error = arith::bound_relative_error(order + residual_.terms().size() + 1) *
                                residual_.bound_frobenius_norm(call_);
  const double defect_norm =
      arith::inflate_upper_bound(rounding_error + error_norm + h_.radius * (1 + z_norm));
  const double remainder_root =
      arith::inflate_upper_bound((linalg::bound_frobenius_norm(call_, transform_residual()) +
                                  congruence_.basis_norm * defect_norm) /
                                 root_of_min_eigenvalue_);
  return enclose_decrement(sum.round(arith::Rounding::down), sum.round(arith::Rounding::up),
                           sum_error, remainder_root);
}

}  // namespace verikern::fast::decision
