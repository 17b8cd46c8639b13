// The tiers of the Newton decrement: S. Boyd and L. Vandenberghe, "Convex Optimization", Cambridge
// University Press, 2004, section 9.5.1.
#include "decision/decrement.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <vector>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/arguments.hpp"
#include "decision/bounds.hpp"
#include "decision/elimination.hpp"
#include "decision/inertia.hpp"
#include "decision/linear_system/linear_system.hpp"
#include "decision/symmetric/congruent_decrement.hpp"
#include "decision/symmetric/decrement_verifier.hpp"
#include "decision/symmetric/schur_reduction.hpp"
#include "decision/tiers.hpp"
#include "linalg/norms.hpp"
#include "linalg/scaling.hpp"

namespace verikern::fast::decision {
namespace {

using Interval = arith::Enclosure<double>;

// Relative widths: where refinement stops, and where a tier suffices.
constexpr double kRefinedWidth = 0x1p-49, kFullWidth = 0x1p-47;
/// A refinement that contracts more slowly than this is abandoned.
constexpr double kMaxContraction = 0.75;
/// A step has converged after a correction of this relative size.
constexpr double kConvergedCorrection = 0x1p-50;

Interval intersect_intervals(Interval a, Interval b) {
  return {std::max(a.lower, b.lower), std::min(a.upper, b.upper)};
}

double compute_relative_width(Interval interval) {
  return interval.lower > 0 ? (interval.upper - interval.lower) / interval.lower : HUGE_VAL;
}

/// A finite width means that h has been proved positive definite.
struct DecrementBounds {
  Interval interval = {0, HUGE_VAL};
  /// Measured before the endpoints were scaled, which may overflow or underflow.
  double relative_width = HUGE_VAL;
  /// h^-1 g, if that was requested and its refinement converged. Otherwise empty.
  std::vector<double> step = {};

  void intersect(DecrementBounds&& other) {
    if (step.empty()) step = std::move(other.step);
    interval = intersect_intervals(interval, other.interval);
    relative_width = std::min(relative_width, other.relative_width);
  }
};

bool is_sufficient(const DecrementBounds& bounds) { return bounds.relative_width <= kFullWidth; }

DecrementBounds make_bounds(const ScaledEnclosure& enclosure) {
  const auto& [significand, exponent] = enclosure;
  return {{arith::scale_rounding_down(significand.lower, exponent),
           arith::scale_rounding_up(significand.upper, exponent)},
          compute_relative_width(significand)};
}

/// The system D h D, D g / 2^g_exponent with D = diag(2^exponents), whose entries are of the order
/// of 1 if h is positive definite. Its decrement is that of h and g divided by 4^g_exponent.
struct ScaledSystem {
  Call& call;
  MatrixView<double> h;
  std::vector<int> exponents;
  int g_exponent = INT_MIN;
  /// The scaled g, the scaled guess or zero, and scratch space.
  linalg::Matrix vectors;

  /// g must be nonzero.
  ScaledSystem(Call& owner, MatrixView<double> hessian, std::span<const double> g,
               std::optional<VectorView<double>> guess)
      : call(owner),
        h(hessian),
        exponents(linalg::compute_diagonal_exponents(h)),
        vectors(3, h.rows) {
    for (std::size_t i = 0; i < h.rows; ++i) {
      if (g[i] != 0) g_exponent = std::max(g_exponent, arith::get_top_bit(g[i]) + exponents[i]);
    }
    VERIKERN_ASSERT(g_exponent != INT_MIN);
    for (std::size_t i = 0; i < h.rows; ++i) {
      vectors(0, i) = arith::scale_by_power_of_two(g[i], exponents[i] - g_exponent);
      if (!guess) continue;
      vectors(1, i) = arith::scale_by_power_of_two((*guess)[i], -exponents[i] - g_exponent);
    }
  }

  /// Returns the solution of the original system, from that of this one.
  std::vector<double> unscale_solution(const double* solution) const {
    std::vector<double> step(h.rows);
    for (std::size_t i = 0; i < h.rows; ++i) {
      step[i] = arith::scale_by_power_of_two(solution[i], exponents[i] + g_exponent);
    }
    return step;
  }
};

/// The decrement is insensitive to the error of `solution`, which therefore takes further steps to
/// converge. Returns the unscaled solution, or an empty vector if it does not converge.
std::vector<double> refine_step(const ScaledSystem& system, const DecrementVerifier& verifier,
                                approx::CandidateSolution solution, double* w) {
  const std::size_t order = solution.z.size();
  std::vector<double> step(solution.z.begin(), solution.z.end());
  double previous_correction = HUGE_VAL;
  while (true) {
    const std::optional<Interval> interval = verifier.enclose(solution, w);
    if (!interval) return {};
    approx::refine_solution(system.call, verifier.factor(), w, solution);
    double correction = 0, magnitude = 0;
    for (std::size_t i = 0; i < order; ++i) {
      correction = std::max(correction, std::fabs(solution.z[i] - step[i]));
      magnitude = std::max(magnitude, std::fabs(step[i]));
    }
    if (correction <= kConvergedCorrection * magnitude) {
      // `step` is the vector that was verified, and the width bounds its error in the energy norm.
      if (!(compute_relative_width(*interval) <= kFullWidth)) return {};
      break;
    }
    if (!(correction < kMaxContraction * previous_correction)) return {};
    previous_correction = correction;
    std::ranges::copy(solution.z, step.begin());
  }
  return system.unscale_solution(step.data());
}

/// The first tier. Like the second, it reads the caller's h, proves it positive definite, and
/// refines a solution while that narrows the enclosure.
DecrementBounds bound_by_cholesky(const ScaledSystem& system, bool is_step_requested) {
  constexpr int kMaxIterations = 64;
  constexpr Interval kTrivialInterval = {0, HUGE_VAL};
  Call& call = system.call;
  call.record_tier("decision.cholesky");
  const arith::UpperBound scaling_error(arith::kUnderflowBound);
  const MatrixBall h(call, system.h.rows, scaling_error);
  linalg::copy_scaled_symmetric(call, h.midpoint(), system.h, system.exponents);
  const double* const g = system.vectors.row(0);
  const std::optional<DecrementVerifier> verifier =
      DecrementVerifier::create(call, h, g, scaling_error);
  if (!verifier) return {};

  const approx::CandidateSolution solution{{system.vectors.row(1), system.h.rows}};
  double* const w = system.vectors.row(2);
  Interval best = kTrivialInterval;
  if (std::ranges::any_of(solution.z, [](double entry) { return entry != 0; })) {
    best = verifier->enclose(solution, w).value_or(kTrivialInterval);
  }
  if (!(best.lower > 0)) {  // no guess, or a useless one: start from zero
    best = kTrivialInterval;
    std::ranges::fill(solution.z, 0.0);
    std::copy_n(g, solution.z.size(), w);
    linalg::solve_upper_transposed(call, verifier->factor(), w);
  }
  for (int i = 0; i < kMaxIterations && compute_relative_width(best) > kRefinedWidth; ++i) {
    approx::refine_solution(call, verifier->factor(), w, solution);
    const Interval next = verifier->enclose(solution, w).value_or(kTrivialInterval);
    const bool is_converging =
        next.upper - next.lower < kMaxContraction * (best.upper - best.lower);
    best = intersect_intervals(best, next);
    if (!is_converging) break;
  }
  DecrementBounds bounds = make_bounds({best, 2 * system.g_exponent});
  if (is_step_requested) {
    bounds.step = refine_step(system, *verifier, solution, w);
  }
  return bounds;
}

/// For condition numbers from about 2^53 / order^2 to 1e19.
DecrementBounds bound_by_congruence(const ScaledSystem& system, bool is_step_requested) {
  constexpr int kMaxIterations = 12;
  constexpr double kMaxNorm = 0x1p100;
  Call& call = system.call;
  linalg::Matrix scaled = linalg::make_scaled_symmetric(call, system.h, system.exponents);
  if (!(linalg::bound_frobenius_norm(call, scaled) < kMaxNorm)) return {};
  PreciseBall h{{scaled.rows, scaled.rows}, arith::UpperBound(arith::kUnderflowBound)};
  h.midpoint.add_term(call, std::move(scaled));
  std::optional<CongruentDecrement> decrement =
      CongruentDecrement::create(call, h, system.vectors.top_rows(1));
  DecrementBounds bounds;
  for (int i = 0; i < kMaxIterations && decrement; ++i) {
    const std::optional<double> correction = decrement->refine();
    if (!correction) break;
    DecrementBounds next = make_bounds({decrement->enclose(), 2 * system.g_exponent});
    const bool is_refined = next.relative_width <= kRefinedWidth;
    bounds.intersect(std::move(next));
    if (!is_refined || (is_step_requested && !(*correction <= kConvergedCorrection))) continue;
    if (is_step_requested) bounds.step = system.unscale_solution(decrement->round_solution().data);
    break;
  }
  return bounds;
}

/// g is a private copy, and is nonzero.
struct DefiniteSystem {
  Call& call;
  const PositiveDefiniteMatrix& h;
  std::span<const double> g;
};

/// Returns a ball around [h g; g' 0].
PreciseBall make_bordered_ball(const ScaledSystem& system) {
  const std::size_t order = system.h.rows;
  linalg::Matrix bordered(system.call, order + 1, order + 1);
  linalg::copy_scaled_symmetric(system.call, bordered.submatrix(0, 0, order, order), system.h,
                                system.exponents);
  for (std::size_t i = 0; i < order; ++i) {
    bordered(i, order) = bordered(order, i) = system.vectors(0, i);
  }
  PreciseBall ball{{order + 1, order + 1}, arith::UpperBound(arith::kUnderflowBound), true};
  ball.midpoint.add_term(system.call, std::move(bordered));
  return ball;
}

/// The Schur complement of h in the bordered matrix is minus the decrement.
std::optional<DecrementBounds> bound_by_schur_complement(const DefiniteSystem& definite,
                                                         const DecrementBounds&) {
  const ScaledSystem system(definite.call, definite.h.view(), definite.g, std::nullopt);
  DecrementBounds bounds;
  SchurReduction(system.call, make_bordered_ball(system))
      .run(SchurReduction::Effort::full, [&](const SchurBounds& proved) {
        if (!proved.corner) return false;
        const auto [lower, upper] = proved.corner->significand;
        bounds.intersect(make_bounds(
            {{std::max(0.0, -upper), -lower}, proved.corner->exponent + 2 * system.g_exponent}));
        return is_sufficient(bounds);
      });
  return bounds;
}

std::optional<DecrementBounds> bound_by_elimination(const DefiniteSystem& system,
                                                    const DecrementBounds&) {
  return make_bounds(
      enclose_decrement_exactly(system.call, system.h, {system.g.data(), system.g.size()}));
}

constexpr Tier<DefiniteSystem, DecrementBounds> kDecrementTiers[] = {
    {bound_by_schur_complement},
    {bound_by_elimination},
};

/// For an h whose Cholesky factor is too inaccurate to refine the step.
std::vector<double> solve_by_enclosure(const DefiniteSystem& system) {
  const std::size_t order = system.g.size();
  const SolutionEnclosure solution =
      enclose_solution(system.call, system.h.view(), {system.g.data(), order, 1});
  std::vector<double> step(order);
  for (std::size_t i = 0; i < order; ++i) {
    const double lower = solution.lower[i], upper = solution.upper[i];
    step[i] = lower <= 0 && upper >= 0 ? 0 : std::midpoint(lower, upper);
  }
  return step;
}

void require_size(VectorView<double> vector, std::size_t order, const char* name) {
  if (vector.size == order) return;
  fail(Status::invalid_argument, "%s has %zu entries, but h has %zu rows", name, vector.size,
       order);
}

DecrementBounds bound_decrement(Call& call, MatrixView<double> h, VectorView<double> g,
                                std::optional<VectorView<double>> guess, bool is_step_requested) {
  require_square(h, "h");
  const std::size_t order = h.rows;
  require_size(g, order, "g");
  if (guess) require_size(*guess, order, "z");
  const auto size = static_cast<double>(order);
  call.check_budget(32 * size * size, size * size * size, "newton_decrement");
  std::vector<double> g_copy(order);
  for (std::size_t i = 0; i < order; ++i) g_copy[i] = g[i];
  require_finite(VectorView<double>(g_copy.data(), order), "g");
  if (guess) require_finite(*guess, "z");
  if (std::ranges::all_of(g_copy, [](double entry) { return entry == 0; })) {
    require_positive_definite(call, h, "h");
    return {{0, 0}, 0, std::move(g_copy)};
  }

  const ScaledSystem system(call, h, g_copy, guess);
  DecrementBounds bounds = bound_by_cholesky(system, is_step_requested);
  const auto is_step_missing = [&] { return is_step_requested && bounds.step.empty(); };
  if (!is_sufficient(bounds) || is_step_missing()) {
    bounds.intersect(bound_by_congruence(system, is_step_requested));
  }
  if (!is_sufficient(bounds) || is_step_missing()) {
    const PositiveDefiniteMatrix snapshot(call, h, "h");
    run_tiers(kDecrementTiers, DefiniteSystem{call, snapshot, g_copy}, bounds, is_sufficient);
    if (is_step_missing()) bounds.step = solve_by_enclosure({call, snapshot, g_copy});
  }
  VERIKERN_ASSERT(is_sufficient(bounds));
  return bounds;
}

}  // namespace

Interval enclose_newton_decrement(Call& call, MatrixView<double> h, VectorView<double> g,
                                  std::optional<VectorView<double>> guess) {
  return bound_decrement(call, h, g, guess, false).interval;
}

NewtonStep compute_newton_step(Call& call, MatrixView<double> h, VectorView<double> g,
                               std::optional<VectorView<double>> guess) {
  const DecrementBounds bounds = bound_decrement(call, h, g, guess, true);
  return {bounds.interval, Buffer<double>(std::span<const double>(bounds.step))};
}

Interval enclose_decrement_from_solution(double g_dot_z, double r_dot_z, double r_norm_sq,
                                         double lambda_min_lower) {
  for (const auto& [name, value] : {std::pair{"g_dot_z", g_dot_z},
                                    {"r_dot_z", r_dot_z},
                                    {"r_norm_sq", r_norm_sq},
                                    {"lambda_min_lower", lambda_min_lower}}) {
    if (!std::isfinite(value)) {
      fail(Status::invalid_argument, "%s must be finite, not %g", name, value);
    }
  }
  if (r_norm_sq < 0) {
    fail(Status::invalid_argument, "r_norm_sq must be nonnegative, not %g", r_norm_sq);
  }
  if (lambda_min_lower <= 0) {
    fail(Status::not_positive_definite,
         "lambda_min_lower is %g, so H is not known to be positive definite", lambda_min_lower);
  }
  return decrement_enclosure(g_dot_z, r_dot_z, r_norm_sq, lambda_min_lower);
}

}  // namespace verikern::fast::decision
