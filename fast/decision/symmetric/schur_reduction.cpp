// See Lemma (schur-complement) in docs/theory/decision.md.
#include "decision/symmetric/schur_reduction.hpp"

#include <algorithm>
#include <cmath>

#include "arith/exact_accumulator.hpp"
#include "decision/symmetric/policy.hpp"

namespace verikern::fast::decision {
namespace {

/// Requires a ball of order 1.
arith::Enclosure<double> enclose_entry(const PreciseBall& ball) {
  arith::ExactAccumulator lower;
  for (const linalg::Matrix& term : ball.midpoint.terms()) lower.add(term(0, 0));
  arith::ExactAccumulator upper = lower;
  lower.add(-ball.radius);
  upper.add(ball.radius);
  return {lower.round(arith::Rounding::down), upper.round(arith::Rounding::up)};
}

/// glibc returns free memory to the system once that exceeds twice the largest block that was ever
/// freed, up to 32 MiB. The page faults for the many matrices of a reduction would then take longer
/// than its arithmetic. Freeing one block of about their total size, untouched, prevents that.
void prevent_heap_trimming(const Call& call, std::size_t order) {
  constexpr double kMaxBytes = 0x1.fp24;
  const double bytes = std::min(64 * static_cast<double>(order * order), kMaxBytes);
  call.check_budget(2 * bytes, 0, "a Schur complement");
  const Buffer<char> block(static_cast<std::size_t>(bytes));
}

}  // namespace

SchurReduction::SchurReduction(Call& call, const PreciseBall& ball) : call_(call) {
  prevent_heap_trimming(call, ball.midpoint.rows());
  if (ball.has_border) next_precision_ = policy::kFirstBorderedPrecision;
  if (auto step = SchurStep::create(call, ball)) first_step_.emplace(*std::move(step));
}

bool SchurReduction::reduce_complement(double target_radius,
                                       FunctionRef<bool(const SchurBounds&)> is_sufficient) {
  SchurBounds bounds{first_step_->counts(), std::nullopt};
  int corner_exponent = first_step_->corner_exponent();
  std::optional<PreciseBall> ball = first_step_->enclose_complement(target_radius);
  while (ball && ball->radius < HUGE_VAL) {
    if (ball->order_without_border() == 0) {
      bounds.corner = {enclose_entry(*ball), -corner_exponent};
      return is_sufficient(bounds);
    }
    std::optional<SchurStep> step = SchurStep::create(call_, *ball);
    if (!step) return false;
    ball.reset();  // lowers the peak memory
    bounds.min_counts.positive += step->counts().positive;
    bounds.min_counts.negative += step->counts().negative;
    corner_exponent += step->corner_exponent();
    if (is_sufficient(bounds)) return true;
    if (step->remaining_count() == 0) return false;
    // The radius of the ball grows by at least about this much, so more precision would be wasted.
    ball = step->enclose_complement(step->radius() * static_cast<double>(step->remaining_count()));
  }
  return false;
}

bool SchurReduction::run(Effort effort, FunctionRef<bool(const SchurBounds&)> is_sufficient) {
  if (!first_step_) return false;
  if (is_sufficient({first_step_->counts(), std::nullopt})) return true;
  const std::size_t remaining_count = first_step_->remaining_count();
  if (remaining_count == 0) return false;
  const bool is_precision_cheap =
      remaining_count * policy::kMinRowsPerRemainingRow <= first_step_->pivot_count();
  const std::size_t first_precision = is_precision_cheap ? 1 : 0;
  const std::size_t end_precision =
      effort == Effort::full ? policy::kTargetRadii.size() : 2 * first_precision + 1;
  for (next_precision_ = std::max(next_precision_, first_precision);
       next_precision_ < end_precision;) {
    if (next_precision_ > first_precision) call_.record_tier("decision.higher_precision");
    if (reduce_complement(policy::kTargetRadii[next_precision_++], is_sufficient)) return true;
  }
  return false;
}

}  // namespace verikern::fast::decision
