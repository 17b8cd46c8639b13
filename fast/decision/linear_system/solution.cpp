// The order of the tiers of a verified solve.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/arguments.hpp"
#include "decision/linear_system/fixed_point.hpp"
#include "decision/linear_system/linear_system.hpp"
#include "decision/linear_system/preconditioning.hpp"
#include "decision/linear_system/refinement.hpp"
#include "exact/rank.hpp"
#include "linalg/magnitudes.hpp"

namespace verikern::fast::decision {
namespace {

double count_solution_work(MatrixView<double> a, MatrixView<double> b) {
  const auto order = static_cast<double>(a.rows);
  return order * order * (order + 4 * static_cast<double>(b.cols));
}

void check_solution_budget(Call& call, MatrixView<double> a, MatrixView<double> b,
                           double matrix_count) {
  const auto order = static_cast<double>(a.rows), columns = static_cast<double>(b.cols);
  // For each row and thread, exact refinement takes two accumulators and a few padded vectors.
  const double refinement_bytes = 2560 * std::min(static_cast<double>(call.threads()), columns);
  call.check_budget(
      order * (8 * matrix_count * (order + 32) + 64 * (columns + 16) + refinement_bytes) +
          64 * columns,
      count_solution_work(a, b), "enclose_solution");
}

/// Returns a preconditioner if a column is still open, or if a is not proved nonsingular.
std::optional<approx::CandidateRightPreconditioner> solve_by_lu(Call& call, linalg::Block a,
                                                                linalg::Block b,
                                                                SolutionBounds& bounds) {
  call.record_tier("decision.lu");
  Factorization factorization(call, a, kMinEquilibratedPivot);
  if (const auto inverse_bound = bound_inverse(call, make_point_ball(a), factorization)) {
    if (bounds.is_complete()) return std::nullopt;
    const RefinementProblem problem{a, b, factorization.factors, {}, *inverse_bound};
    refine_in_doubled_precision(call, problem, bounds);
    refine_exactly(call, problem, bounds);
    if (bounds.is_complete()) return std::nullopt;
  }
  return approx::propose_right_preconditioner(std::move(factorization.upper_inverse));
}

bool solve_preconditioned(Call& call, linalg::Block a, linalg::Block b,
                          const PreconditionedMatrix& matrix, SolutionBounds& bounds) {
  const auto product_bound = bound_inverse(call, matrix.product, matrix.factorization);
  if (!product_bound) return false;
  // Lemma (right-preconditioning): a^-1 = v (a v)^-1.
  const std::vector<double> inverse_bound =
      linalg::bound_magnitude_product(call, matrix.v, linalg::Structure::upper, *product_bound);
  refine_exactly(call, {a, b, matrix.factorization.factors, matrix.v, inverse_bound}, bounds);
  return bounds.is_complete();
}

/// Returns whether a was proved nonsingular, and every column is closed.
bool solve_in_floating_point(Call& call, linalg::Block a, linalg::Block b,
                             FunctionRef<void()> require_nonsingular, SolutionBounds& bounds) {
  std::optional<approx::CandidateRightPreconditioner> preconditioner =
      solve_by_lu(call, a, b, bounds);
  if (!preconditioner) return true;
  require_nonsingular();
  return bounds.is_complete() ||
         run_preconditioned(call, a, *std::move(preconditioner),
                            [&](const PreconditionedMatrix& matrix) {
                              return solve_preconditioned(call, a, b, matrix, bounds);
                            });
}

}  // namespace

SolutionEnclosure enclose_solution(Call& call, MatrixView<double> a, MatrixView<double> b) {
  require_square(a, "a");
  if (b.rows != a.rows) {
    fail(Status::invalid_argument, "b has %zu rows, but a is %zu x %zu", b.rows, a.rows, a.cols);
  }
  if (a.rows == 0) return {};
  check_solution_budget(call, a, b, 5);
  const EquilibratedMatrix scaled_a = equilibrate_matrix(call, a);
  std::optional<Snapshot> exact_b;
  if (b.cols > 0) exact_b = Snapshot::copy_general(call, b, "b");
  const EquilibratedMatrix scaled_b =
      equilibrate_right_sides(call, scaled_a, exact_b ? exact_b->view() : b);
  SolutionBounds bounds(call, scaled_a, scaled_b);

  std::optional<Snapshot> exact_a;
  const auto require_nonsingular = [&] {
    if (exact_a) return;
    check_solution_budget(call, a, b, 10);
    exact_a = Snapshot::copy_general(call, a, "a");
    if (const std::size_t rank = exact::compute_rank(call, exact_a->view()); rank < a.rows) {
      fail(Status::singular, "a is singular: it has %zu rows and rank %zu", a.rows, rank);
    }
  };
  const auto solve_rescaled = [&] {
    const EquilibratedMatrix matched_a = equilibrate_by_matching(call, exact_a.value(), scaled_a);
    const EquilibratedMatrix matched_b =
        equilibrate_right_sides(call, matched_a, exact_b.value().view());
    bounds.set_equilibration(matched_a, matched_b);
    call.consume_work(count_solution_work(a, b), "enclose_solution");
    solve_in_floating_point(call, matched_a.entries, matched_b.entries, require_nonsingular,
                            bounds);
    bounds.set_equilibration(scaled_a, scaled_b);
    return bounds.is_complete();
  };
  if (!solve_in_floating_point(call, scaled_a.entries, scaled_b.entries, require_nonsingular,
                               bounds) &&
      !solve_rescaled()) {
    solve_in_fixed_point(call, {exact_a.value(), scaled_a}, {exact_b.value(), scaled_b}, bounds);
  }
  return std::move(bounds).release();
}

}  // namespace verikern::fast::decision
