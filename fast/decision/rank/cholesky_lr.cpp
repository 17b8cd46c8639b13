// The LR transformation with Cholesky factors: J. H. Wilkinson, "The Algebraic Eigenvalue Problem",
// Oxford University Press, 1965, chapter 8.
#include "decision/rank/cholesky_lr.hpp"

#include <algorithm>

#include "decision/approx/estimates.hpp"
#include "decision/approx/factors.hpp"
#include "decision/rank/pencil.hpp"
#include "linalg/accurate_product.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"
#include "linalg/product.hpp"
#include "linalg/transpose.hpp"

namespace verikern::fast::decision {
namespace {

/// Bounds the 2-norm of Z + shift I - u'u, for any u. z is Z with each entry rounded twice, and is
/// overwritten. The a priori bound of Lemma (cholesky-residual) would be larger by the order.
arith::UpperBound bound_residual_norm(Call& call, linalg::Block z, linalg::Block u,
                                      linalg::Block u_transposed, double shift) {
  const linalg::Matrix product(call, z.rows, z.rows);
  const arith::UpperBound product_error =
      linalg::multiply_accurately(call, product, u_transposed, u, {.upper_result = true});
  // The error bounds of the entries are symmetric, so that bound holds for the mirrored product.
  linalg::mirror_upper_triangle(call, product);
  const double rounding_error =
      arith::bound_relative_error(2) * linalg::bound_frobenius_norm(call, z) +
      arith::bound_relative_error(1) * linalg::bound_frobenius_norm(call, product);
  linalg::axpy(call, -1, product.data, z.data, z.rows * z.stride);
  for (std::size_t i = 0; i < z.rows; ++i) z(i, i) += shift;
  // The last term covers the rounding of the diagonal before the shift was added.
  return arith::UpperBound(arith::inflate_upper_bound(
      linalg::bound_frobenius_norm(call, z) + product_error + rounding_error + 0x1p-52 * shift));
}

}  // namespace

std::optional<CholeskyLrStep> CholeskyLrStep::create(Call& call, const ScaledMatrix& z,
                                                     const Band& band) {
  constexpr double kMinShift = 0x1p-50, kMaxShift = 0x1p-20;
  VERIKERN_ASSERT(z.is_symmetric() && z.is_in_safe_range());
  const double shift = std::min(band.bound_low_edge() / 4, kMaxShift);
  if (shift < kMinShift) return std::nullopt;
  const std::size_t order = z.cols();
  const linalg::FactorWorkspace workspace(call, order);
  z.copy_rows(workspace.matrix(), 0);
  const std::optional<linalg::approx::CandidateFactor> factor =
      approx::propose_shifted_factor(call, workspace.factor(), workspace.matrix(), shift);
  if (!factor) return std::nullopt;

  call.record_tier("decision.cholesky_lr");
  call.consume_work(3 * std::pow(static_cast<double>(order), 3), "counting eigenvalues");
  const linalg::Matrix u_transposed = linalg::copy_matrix(call, factor->u.view().transposed());
  const arith::UpperBound residual_norm =
      bound_residual_norm(call, workspace.matrix(), factor->u, u_transposed, shift);
  if (!(residual_norm < 1)) return std::nullopt;
  GramEnclosure product{linalg::Matrix(call, order, order),
                        arith::UpperBound(arith::bound_relative_error(order + 1)),
                        arith::UpperBound(0)};
  linalg::add_product(call, product.entries, factor->u.view(), u_transposed,
                      {.upper_result = true});
  return CholeskyLrStep(call, std::move(product), shift, residual_norm);
}

/// Any shift gives a true count, so it is moved into the range that a pencil accepts.
double CholeskyLrStep::compute_pencil_shift(double threshold) const {
  return std::clamp(threshold + shift_, shift_, 0x1p400);
}

std::size_t CholeskyLrStep::count_above(double threshold) const {
  return count_pencil_sign(call_, product_, compute_pencil_shift(threshold), Sign::positive);
}

void CholeskyLrStep::add_lower_bounds(double threshold, SpectrumBounds& spectrum) const {
  const double unshifted = arith::deflate_lower_bound(compute_pencil_shift(threshold) - shift_);
  spectrum.add_lower_bound(
      count_above(threshold),
      arith::LowerBound(arith::deflate_lower_bound(unshifted - residual_norm_)));
}

void CholeskyLrStep::add_upper_bounds(double threshold, SpectrumBounds& spectrum) const {
  const double pencil_shift = compute_pencil_shift(threshold);
  const std::size_t count_below = count_pencil_sign(call_, product_, pencil_shift, Sign::negative);
  // No eigenvalue of UU' - shift I is below -shift, so this bounds the magnitudes of those counted.
  const double max_magnitude = std::max(pencil_shift - shift_, shift_);
  spectrum.add_upper_bound(
      product_.entries.rows - count_below,
      arith::UpperBound(arith::inflate_upper_bound(max_magnitude + residual_norm_)));
}

void CholeskyLrStep::add_edge_bounds(double edge, SpectrumBounds& spectrum) const {
  // Far enough from the edge that the resulting bounds are still on their own sides of it.
  const double distance =
      (edge + residual_norm_) * (2 * spectrum.weight_error() + 0x1p-44) + residual_norm_;
  add_lower_bounds(edge + distance, spectrum);
  add_upper_bounds(edge - distance, spectrum);
}

void CholeskyLrStep::improve_margins(std::size_t floor, std::size_t ceil,
                                     SpectrumBounds& spectrum) const {
  constexpr double kMinImprovement = 4;
  if (floor > 0) {
    const double estimate =
        approx::estimate_from_diagonal(product_.entries, floor - 1).value - shift_;
    for (const double fraction : {0.5, 0.1, 0.01, 1e-4}) {
      const double threshold = fraction * estimate;
      if (!(threshold >= kMinImprovement * spectrum.intervals()[floor - 1].lower)) break;
      add_lower_bounds(threshold, spectrum);
    }
  }
  if (floor == ceil && ceil < product_.entries.rows) add_upper_bounds(shift_, spectrum);
}

}  // namespace verikern::fast::decision
