// N. J. Higham, "Accuracy and Stability of Numerical Algorithms", 2nd edition, SIAM, 2002, chapter
// 12. The solution is an unevaluated sum of corrections, as in S. M. Rump, "Verification methods:
// rigorous results using floating-point arithmetic", Acta Numerica 19, 2010.
#include "decision/linear_system/refinement.hpp"

#include <algorithm>
#include <cmath>

#include "arith/error_bounds.hpp"
#include "arith/error_free.hpp"
#include "core/polling.hpp"
#include "decision/linear_system/approx/candidates.hpp"
#include "linalg/accurate_residual.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/magnitudes.hpp"
#include "linalg/product.hpp"
#include "sums/sums.hpp"

namespace verikern::fast::decision {
namespace {

using arith::ExactAccumulator;
using linalg::Matrix;

constexpr const char* kRefinementJob = "refining a solution";
/// With larger corrections, the underflow in equilibrating a would not be negligible.
constexpr double kMaxCorrection = 0x1p250;

/// Returns x + y, rounded down. It is not finite if the sum overflows.
double add_down(double x, double y) {
  const auto [sum, error] = arith::two_sum(x, y);
  return error >= 0 ? sum : arith::next_down(sum);
}

/// Encloses x + correction + [-radius, radius].
ScaledInterval enclose_sum(double x, double correction, double radius) {
  return {add_down(x, arith::next_down(correction - radius)),
          -add_down(-x, arith::next_down(-correction - radius))};
}

/// One column of the solution, and its exact residual.
class ExactIterate {
 public:
  ExactIterate(Call& call, const RefinementProblem& problem, std::size_t column)
      : call_(call), problem_(problem), solution_(order()), residual_(order()) {
    for (std::size_t i = 0; i < order(); ++i) residual_[i].add(problem.b(i, column));
    round_residual();
  }

  /// At least the largest magnitude of the residual.
  double residual_norm() const { return residual_norm_; }

  /// Returns false if the proposed correction is out of range.
  bool try_add_correction() {
    call_.consume_work(8 * std::pow(static_cast<double>(order()), 2), kRefinementJob);
    const Matrix proposed =
        approx::propose_correction(call_, problem_.factors, rounded_residual_).columns;
    if (!(linalg::find_column_maxima(call_, proposed)[0] < kMaxCorrection)) return false;
    Matrix terms = linalg::copy_matrix(call_, proposed.view().transposed());
    if (problem_.v.data != nullptr) terms = multiply_by_preconditioner(terms.data);
    for (std::size_t k = 0; k < terms.rows; ++k) subtract_image(terms.row(k));
    round_residual();
    return true;
  }

  std::vector<ScaledInterval> enclose_solution() const {
    std::vector<ScaledInterval> intervals(order());
    for (std::size_t i = 0; i < order(); ++i) {
      const double radius = arith::inflate_upper_bound(problem_.inverse_bound[i] * residual_norm_);
      intervals[i] = {add_down(solution_[i].round(arith::Rounding::down), -radius),
                      -add_down(-solution_[i].round(arith::Rounding::up), -radius)};
    }
    return intervals;
  }

 private:
  std::size_t order() const { return problem_.a.rows; }

  /// Returns v y as the sum of two rows. One would leave a residual as large as that of a solve
  /// without v.
  Matrix multiply_by_preconditioner(const double* y) const {
    Matrix terms(2, order());
    for_each_polled_index(call_, order(), order(), [&](std::size_t i) {
      ExactAccumulator total;
      sums::add_products(call_, total, {&problem_.v(i, i), order() - i}, {y + i, order() - i});
      terms(0, i) = total.round();
      total.add(-terms(0, i));
      terms(1, i) = total.round();
    });
    return terms;
  }

  /// Adds `term` to the solution, and updates the residual. Overwrites `term`.
  void subtract_image(double* term) {
    for (std::size_t i = 0; i < order(); ++i) {
      solution_[i].add(term[i]);
      term[i] = -term[i];
    }
    for_each_polled_index(call_, order(), order(), [&](std::size_t i) {
      sums::add_products(call_, residual_[i], {problem_.a.row(i), order()}, {term, order()});
    });
  }

  void round_residual() {
    for (std::size_t i = 0; i < order(); ++i) rounded_residual_(i, 0) = residual_[i].round();
    residual_norm_ =
        arith::inflate_upper_bound(linalg::find_column_maxima(call_, rounded_residual_)[0]);
  }

  Call& call_;
  const RefinementProblem& problem_;
  std::vector<ExactAccumulator> solution_, residual_;
  Matrix rounded_residual_{order(), 1};
  double residual_norm_ = 0;
};

}  // namespace

void refine_in_doubled_precision(Call& call, const RefinementProblem& problem,
                                 SolutionBounds& bounds) {
  constexpr int kMaxSteps = 3;
  VERIKERN_ASSERT(problem.v.data == nullptr);
  const std::size_t order = problem.a.rows;
  // Lemma (blocked-product), and the final rounding of the residual.
  const double gamma = arith::bound_relative_error(2 * order + 2);
  const Matrix x = approx::propose_correction(call, problem.factors, problem.b).columns;
  const Matrix residual(call, order, x.cols);
  std::vector<ScaledInterval> intervals(order);
  for (int step = 0; step < kMaxSteps && !bounds.is_complete(); ++step) {
    linalg::copy_scaled(call, residual, problem.b.view());
    const std::vector<double> errors =
        linalg::add_product_accurately(call, residual, problem.a, x, {.subtract = true});
    const std::vector<double> first_norms = linalg::find_column_maxima(call, residual);
    const Matrix correction = approx::propose_correction(call, problem.factors, residual).columns;
    const std::vector<double> correction_norms = linalg::find_column_maxima(call, correction);
    linalg::add_product(call, residual, problem.a.view(), correction, {.subtract = true});
    const std::vector<double> second_norms = linalg::find_column_maxima(call, residual);
    for_each_polled_index(call, x.cols, 16 * order, [&](std::size_t k) {
      if (!bounds.is_open(k)) return;
      // No entry of a exceeds 1.
      const double residual_norm = arith::inflate_upper_bound(
          second_norms[k] + errors[k] +
          gamma * (first_norms[k] + static_cast<double>(order) * correction_norms[k]));
      for (std::size_t i = 0; i < order; ++i) {
        intervals[i] =
            enclose_sum(x(i, k), correction(i, k),
                        arith::inflate_upper_bound(problem.inverse_bound[i] * residual_norm));
      }
      bounds.try_close(k, intervals);
    });
    linalg::axpy(call, 1, correction.data, x.data, order * x.stride);
  }
}

void refine_exactly(Call& call, const RefinementProblem& problem, SolutionBounds& bounds) {
  if (bounds.is_complete()) return;
  call.record_tier("decision.exact_refinement");
  call.parallel_for(problem.b.cols, [&](std::size_t column, std::size_t) {
    if (!bounds.is_open(column)) return;
    ExactIterate iterate(call, problem, column);
    // The norm is at least kUnderflowBound, so it halves a limited number of times.
    double previous_norm = HUGE_VAL;
    while (iterate.try_add_correction() && !bounds.try_close(column, iterate.enclose_solution()) &&
           iterate.residual_norm() < previous_norm / 2) {
      previous_norm = iterate.residual_norm();
    }
  });
}

}  // namespace verikern::fast::decision
