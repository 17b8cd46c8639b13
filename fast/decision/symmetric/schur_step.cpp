// The inertia of a matrix is that of a block plus that of its Schur complement: E. V. Haynsworth,
// "Determination of the inertia of a partitioned Hermitian matrix", Linear Algebra and its
// Applications 1, 1968.
#include "decision/symmetric/schur_step.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/complement.hpp"
#include "decision/symmetric/policy.hpp"
#include "linalg/copy.hpp"
#include "linalg/digit_product.hpp"
#include "linalg/norms.hpp"

namespace verikern::fast::decision {
namespace {

using linalg::MatrixSum;

constexpr const char* kJob = "a Schur complement";

/// The number of bytes in a working matrix, with its padding.
double count_bytes(std::size_t row_count, std::size_t col_count) {
  return 8 * static_cast<double>(row_count) * static_cast<double>(col_count + 2 * simd::kMaxLanes);
}

/// Returns the exponent, at most 0, that scales a border to about the size of the smallest pivot.
/// Its row of W is then no larger than the others. `border` ends with the corner.
int choose_border_exponent(std::span<const double> border, double block_scale) {
  double magnitude = std::sqrt(policy::kPivotThreshold * std::fabs(border.back()) * block_scale);
  for (const double entry : border.first(border.size() - 1)) {
    magnitude = std::max(magnitude, std::fabs(entry) * block_scale);
  }
  return -arith::get_top_bit(std::max(magnitude / policy::kPivotThreshold, 0.5));
}

/// Returns the counts of every matrix within `radius` of b, if they are complete.
std::optional<SignCounts> count_all_signs(Call& call, const MatrixSum& b, double radius,
                                          std::span<const double> half_tangents) {
  const std::size_t order = b.rows();
  const double rounding_error = static_cast<double>(order) *
                                arith::bound_relative_error(b.terms().size()) * b.bound_entries();
  MatrixBall ball(call, order,
                  arith::UpperBound(arith::inflate_upper_bound(radius + rounding_error)));
  b.round(call, ball.midpoint());
  const SignCounts counts = count_rotated_signs(call, std::move(ball), half_tangents);
  return counts.total() == order ? std::optional(counts) : std::nullopt;
}

}  // namespace

std::optional<SchurStep> SchurStep::create(Call& call, const PreciseBall& ball) {
  const MatrixSum& a = ball.midpoint;
  const std::size_t order = ball.order_without_border();
  const double bytes =
      count_bytes(a.rows(), a.rows()) * static_cast<double>(2 * a.terms().size() + 7);
  call.check_budget(bytes, 0, kJob);
  const linalg::Matrix rounded = a.round(call);
  const linalg::Block block = rounded.submatrix(0, 0, order, order);
  for (std::size_t i = 0; i < order && ball.has_border; ++i) block(i, order) = 0;
  const double max_magnitude = linalg::find_max_magnitude(call, block);
  if (!(ball.radius < policy::kMaxRelativeRadius * max_magnitude)) return std::nullopt;

  SchurStep step(call);
  const int exponent = -arith::get_half_exponent(max_magnitude);
  const double block_scale = arith::make_power_of_two(2 * exponent);
  std::vector<double> scales(a.rows(), arith::make_power_of_two(exponent));
  if (ball.has_border) {
    const int border_exponent =
        exponent + choose_border_exponent({rounded.row(order), order + 1}, block_scale);
    scales.back() = arith::make_power_of_two(border_exponent);
    step.corner_exponent_ = 2 * border_exponent;
    step.has_border_ = true;
  }
  // No scale exceeds that of the block. The inflation covers underflow in the border.
  step.radius_ = arith::UpperBound(arith::inflate_upper_bound(ball.radius * block_scale));
  linalg::copy_scaled(call, block, block.view(), scales.data(), scales.data());

  // NOLINTBEGIN(bugprone-float-loop-counter): rounding can only add or remove an attempt
  for (double threshold =
           std::max(policy::kPivotThreshold, policy::kMinPivotToRadius * step.radius_);
       threshold < 1; threshold *= policy::kPivotThresholdGrowth) {
    step.pivots_ = {};
    step.pivots_ = linalg::approx::propose_pivots(call, block, threshold);
    const std::vector<std::size_t>& pivots = step.pivots_.indices;
    const double margin =
        std::min(step.pivots_.min_magnitude * policy::kMarginFraction, policy::kMaxMargin);
    if (!are_valid_pivots(step.pivots_, order) || !(margin > 0x1p-60)) continue;
    step.b_ = a.gather(call, pivots, pivots, scales);
    // B - margin I and B + margin I have the same inertia as B, so no eigenvalue is within margin.
    const std::optional<SignCounts> counts =
        count_all_signs(call, step.b_, step.radius_ + margin, step.pivots_.half_tangents);
    if (!counts) continue;
    step.counts_ = *counts;
    step.margin_ = arith::LowerBound(margin);
    const std::vector<std::size_t> others = complement(pivots, a.rows());
    step.c_ = a.gather(call, others, pivots, scales);
    step.d_ = a.gather(call, others, others, scales);
    step.w_ = MatrixSum(others.size(), pivots.size());
    return step;
  }
  // NOLINTEND(bugprone-float-loop-counter)
  return std::nullopt;
}

void SchurStep::check_memory(double target_radius) const {
  const std::size_t order = pivot_count() + remaining_count();
  const double digit_count = 2 - std::log2(target_radius) / linalg::kDigitBits;
  const auto input_term_count = static_cast<double>(std::max(b_.terms().size(), d_.terms().size()));
  const auto solution_term_count = static_cast<double>(w_.terms().size() + 1);
  // The last term also covers the steps that follow on the complement.
  call_.check_budget(count_bytes(order, order) * (2 * input_term_count + 3) +
                         count_bytes(remaining_count() + simd::kMaxLanes, pivot_count()) *
                             (2 * solution_term_count + 3 * digit_count) +
                         count_bytes(remaining_count(), remaining_count()) * (3 * digit_count + 7) +
                         linalg::count_panel_bytes(call_, order, digit_count),
                     0, kJob);
}

std::optional<MatrixSum> SchurStep::extend_solution(const MatrixSum& right_sides) {
  // With this limit, no product overflows.
  constexpr double kMaxSolutionNorm = 0x1p60;
  linalg::Matrix solution =
      linalg::approx::propose_solution(call_, pivots_, right_sides.round(call_));
  VERIKERN_ASSERT(solution.rows == w_.rows() && solution.cols == w_.cols());
  if (!(linalg::bound_frobenius_norm(call_, solution) < kMaxSolutionNorm)) return std::nullopt;
  w_.add_term(call_, linalg::copy_matrix(call_, solution.view()));
  MatrixSum correction(w_.rows(), w_.cols());
  correction.add_term(call_, std::move(solution));
  return correction;
}

std::optional<PreciseBall> SchurStep::enclose_complement(double target_radius) {
  VERIKERN_ASSERT(remaining_count() > 0 && target_radius >= arith::kUnderflowBound);
  call_.record_tier("decision.schur_complement");
  check_memory(target_radius);
  if (w_.terms().empty() && !extend_solution(c_)) return std::nullopt;
  const auto order = static_cast<double>(remaining_count());
  // The 2-norm of a matrix of the shape of C is at most this times its largest entry.
  const double c_norm_factor = arith::bound_norm(order * static_cast<double>(pivot_count()), 1);

  const double residual_tolerance =
      target_radius / (c_norm_factor * (1 + w_.bound_frobenius_norm(call_)));
  auto [residual, residual_entry_error] =
      subtract_products(call_, c_, {{w_, b_}}, residual_tolerance);
  double residual_norm = residual.bound_frobenius_norm(call_);
  for (double previous_norm = HUGE_VAL;
       residual_norm * residual_norm > target_radius * margin_ &&
       residual_norm < policy::kMaxResidualRatio * previous_norm;) {
    check_memory(target_radius);
    const std::optional<MatrixSum> correction = extend_solution(residual);
    if (!correction) break;
    linalg::ProductResult next =
        subtract_products(call_, residual, {{*correction, b_}}, residual_tolerance);
    residual = std::move(next.value);
    residual_entry_error =
        arith::UpperBound(arith::inflate_upper_bound(residual_entry_error + next.entry_error));
    previous_norm = std::exchange(residual_norm, residual.bound_frobenius_norm(call_));
  }

  // D - W C' - R W', which is symmetric for the exact R.
  linalg::ProductResult schur =
      subtract_products(call_, d_, {{w_, c_.transpose(call_)}, {residual, w_.transpose(call_)}},
                        target_radius / order, linalg::ProductShape::symmetric);

  const double w_norm = w_.bound_frobenius_norm(call_);
  const double residual_error = arith::inflate_upper_bound(c_norm_factor * residual_entry_error);
  const double basis_norm = arith::inflate_upper_bound(std::sqrt(1 + w_norm * w_norm));
  const double true_residual_norm =
      arith::inflate_upper_bound(residual_norm + residual_error + radius_ * basis_norm);
  // Mirroring the upper triangle multiplies its Frobenius norm by at most sqrt(2) < 1.5.
  const double radius = arith::inflate_upper_bound(
      order * schur.entry_error + 1.5 * residual_error * w_norm +
      radius_ * basis_norm * basis_norm + true_residual_norm * true_residual_norm / margin_);
  return PreciseBall{std::move(schur.value), arith::UpperBound(radius), has_border_};
}

}  // namespace verikern::fast::decision
