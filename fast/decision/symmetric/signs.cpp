// The shifted factorization extends S. M. Rump, "Verification of positive definiteness", BIT
// Numerical Mathematics 46, 2006, to pivots of both signs.
#include "decision/symmetric/signs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "arith/error_bounds.hpp"
#include "decision/bounds.hpp"
#include "decision/symmetric/policy.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"
#include "linalg/rotation.hpp"
#include "linalg/transpose.hpp"

namespace verikern::fast::decision {
namespace {

// These affect only speed: a count is accepted only if its shift exceeds its error bound.
constexpr int kMaxShiftAttempts = 3;
constexpr double kMaxShift = 0x1p-10;
/// A larger shift indicates element growth, which pivoting removes.
constexpr double kGrowthShift = 0x1p-24;
constexpr double kMinPivot = 0x1p-44;

/// Returns a shift that suffices for a definite matrix, whose factor has no element growth.
double choose_initial_shift(const MatrixBall& ball) {
  const linalg::Block a = ball.midpoint();
  double absolute_trace = 1;
  for (std::size_t i = 0; i < a.rows; ++i) absolute_trace += std::fabs(a(i, i));
  return 1.125 * (ball.radius + absolute_trace * arith::bound_relative_error(a.rows + 2));
}

enum class Persistence { full, unless_singular };

/// Whether cancellation left a pivot of the factor u at about the size of the shift. The matrix is
/// then likely to be nearly singular. A pivot that was small from the start is no such evidence.
bool has_cancelled_pivot(linalg::Block u, double shift) {
  const double max_root = std::sqrt(std::min(0x1p14 * shift, 0x1p-20));
  for (std::size_t j = 0; j < u.rows; ++j) {
    for (std::size_t i = 0; i < j && u(j, j) < max_root; ++i) {
      if (std::fabs(u(i, j)) > 0x1p4 * max_root) return true;
    }
  }
  return false;
}

struct ShiftedCount {
  std::size_t count;
  /// The shift that was accepted, or infinity if no further factorization is worthwhile.
  double shift;
};

/// Lemma (signed-cholesky). Increases `shift` until it exceeds the error of the factorization.
ShiftedCount count_by_shifted_factor(Call& call, const MatrixBall& ball, Sign sign, double shift,
                                     Persistence persistence = Persistence::full) {
  const linalg::Block u = ball.factor();
  const double side = std::to_underlying(sign);
  for (int attempt = 0; attempt < kMaxShiftAttempts; ++attempt) {
    linalg::copy_upper_triangle(u, ball.midpoint());
    for (std::size_t i = 0; i < u.rows; ++i) u(i, i) = shift_signed_diagonal(u(i, i), side, shift);
    const std::vector<double> pivot_signs =
        linalg::factor_cholesky(call, u, linalg::SmallPivotPolicy::negate);
    const double factor_norm =
        pivot_signs.empty() ? HUGE_VAL : double{linalg::bound_upper_frobenius_norm(call, u)};
    const double error =
        bound_signed_factor_error<double>(static_cast<double>(u.rows), factor_norm, ball.radius);
    const std::size_t count = error < shift ? std::ranges::count(pivot_signs, side) : 0;
    if (count < u.rows && attempt == 0 && persistence == Persistence::unless_singular &&
        has_cancelled_pivot(u, shift)) {
      return {count, HUGE_VAL};
    }
    if (error < shift) return {count, shift};
    if (shift >= kMaxShift) break;
    shift = std::min(4 * error, kMaxShift);
  }
  return {0, HUGE_VAL};
}

SignCounts count_both_signs(Call& call, const MatrixBall& ball, double shift,
                            Persistence persistence) {
  // The majority sign of the diagonal is counted first: a definite matrix has no other.
  const linalg::Block a = ball.midpoint();
  double sign_sum = 0;
  for (std::size_t i = 0; i < a.rows; ++i) sign_sum += std::copysign(1.0, a(i, i));
  const bool is_mostly_positive = sign_sum >= 0;
  const ShiftedCount major = count_by_shifted_factor(
      call, ball, is_mostly_positive ? Sign::positive : Sign::negative, shift, persistence);
  std::size_t minor_count = 0;
  if (major.count < a.rows && major.shift < HUGE_VAL) {
    const Sign sign = is_mostly_positive ? Sign::negative : Sign::positive;
    minor_count = count_by_shifted_factor(call, ball, sign, major.shift).count;
  }
  return is_mostly_positive ? SignCounts{major.count, minor_count}
                            : SignCounts{minor_count, major.count};
}

/// Lemma (rotation). Replaces `ball` by one that contains a matrix congruent to each of its own.
void rotate_ball(Call& call, MatrixBall& ball, std::span<const double> half_tangents) {
  constexpr std::size_t kRoundingCount = 12;
  call.record_tier("decision.pivoting");
  if (std::ranges::all_of(half_tangents, [](double t) { return t == 0; })) return;
  const linalg::Block a = ball.midpoint();
  VERIKERN_ASSERT(half_tangents.size() == a.rows);
  const double rotation_error = arith::inflate_upper_bound(
      arith::bound_relative_error(kRoundingCount) * linalg::bound_frobenius_norm(call, a));
  ball.radius = arith::UpperBound(arith::inflate_upper_bound(2 * ball.radius + rotation_error));
  linalg::rotate_rows(call, a, half_tangents);
  linalg::rotate_columns(call, a, half_tangents);
}

}  // namespace

bool are_valid_pivots(const linalg::approx::CandidatePivots& pivots, std::size_t order) {
  std::vector<char> is_seen(order);
  for (const std::size_t index : pivots.indices) {
    if (index >= order || std::exchange(is_seen[index], 1) != 0) return false;
  }
  return !pivots.indices.empty();
}

SignCounts count_signs(Call& call, const MatrixBall& ball) {
  return count_both_signs(call, ball, choose_initial_shift(ball), Persistence::unless_singular);
}

SignCounts count_rotated_signs(Call& call, MatrixBall ball, std::span<const double> half_tangents) {
  rotate_ball(call, ball, half_tangents);
  // The larger shift usually covers the error for an indefinite matrix at the first attempt.
  return count_both_signs(call, ball, 3 * choose_initial_shift(ball), Persistence::full);
}

SignCounts count_preconditioned_signs(Call& call, const MatrixBall& ball) {
  const double shift = policy::kMinCongruenceMargin + 2 * choose_initial_shift(ball);
  return count_both_signs(call, ball, shift, Persistence::full);
}

std::size_t count_sign(Call& call, MatrixBall ball, Sign sign) {
  const linalg::Block a = ball.midpoint();
  const ShiftedCount unpivoted =
      count_by_shifted_factor(call, ball, sign, choose_initial_shift(ball));
  if (unpivoted.count == a.rows || unpivoted.shift <= kGrowthShift) return unpivoted.count;

  // A principal submatrix has no more eigenvalues of either sign.
  linalg::mirror_upper_triangle(call, a);
  linalg::approx::CandidatePivots pivots = linalg::approx::propose_pivots(call, a, kMinPivot);
  if (!are_valid_pivots(pivots, a.rows)) return unpivoted.count;
  pivots.factor = {};  // lowers the peak memory
  MatrixBall pivoted(call, pivots.indices.size(), ball.radius);
  linalg::gather(call, pivoted.midpoint(), a, pivots.indices, pivots.indices);
  rotate_ball(call, pivoted, pivots.half_tangents);
  return std::max(
      unpivoted.count,
      count_by_shifted_factor(call, pivoted, sign, choose_initial_shift(pivoted)).count);
}

}  // namespace verikern::fast::decision
