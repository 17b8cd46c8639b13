// The tiers raise lower bounds on the numbers of positive and negative eigenvalues, and reduce an
// upper bound on the rank, until they meet. All rest on Sylvester's law of inertia: R. A. Horn and
// C. R. Johnson, "Matrix Analysis", 2nd edition, Cambridge University Press, 2013, section 4.5.
#include "decision/inertia.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "arith/error_free.hpp"
#include "core/arguments.hpp"
#include "decision/decision.hpp"
#include "decision/elimination.hpp"
#include "decision/symmetric/congruence.hpp"
#include "decision/symmetric/policy.hpp"
#include "decision/symmetric/schur_reduction.hpp"
#include "decision/symmetric/signs.hpp"
#include "decision/tiers.hpp"
#include "exact/rank.hpp"
#include "linalg/copy.hpp"
#include "linalg/scaling.hpp"

namespace verikern::fast::decision {
namespace {

/// Neither member changes if zero rows and columns are appended to the matrix.
struct InertiaBounds {
  SignCounts min_counts;
  std::size_t max_rank = SIZE_MAX;

  bool is_decided() const { return min_counts.total() >= max_rank; }
  /// A lower bound on the number of zero or negative eigenvalues, in a matrix of `order` rows.
  std::size_t count_nonpositive(std::size_t order) const {
    return order - max_rank + min_counts.negative;
  }
  void intersect(const InertiaBounds& other) {
    min_counts.intersect(other.min_counts);
    max_rank = std::min(max_rank, other.max_rank);
  }
};

/// A scaling is accepted if it leaves no entry above this.
constexpr double kMaxEntry = 64;

bool has_definite_diagonal(MatrixView<double> a, double shift) {
  for (std::size_t i = 0; i < a.rows; ++i) {
    if (!(a(0, 0) > -shift ? a(i, i) > -shift : a(i, i) < -shift)) return false;
  }
  return true;
}

/// Writes to `out` a diagonal congruence of a with entries of the order of 1, and returns its
/// exponents. They also scale `shift` to at most 4. NaN and infinity are copied: they fail every
/// factorization, and the snapshot then rejects them.
std::vector<int> copy_balanced(Call& call, linalg::Block out, MatrixView<double> a, double shift) {
  // Scaling a definite matrix by its diagonal leaves all entries below 4.
  if (has_definite_diagonal(a, shift)) {
    std::vector<int> exponents = linalg::compute_diagonal_exponents(a, std::fabs(shift));
    if (linalg::copy_scaled_symmetric(call, out, a, exponents) <= kMaxEntry) return exponents;
  }
  std::vector<int> exponents = linalg::compute_balancing_exponents(call, a, std::fabs(shift));
  linalg::copy_scaled_symmetric(call, out, a, exponents);
  return exponents;
}

/// What the first tier leaves for later ones, to save them time. None of it is trusted.
struct InertiaHints {
  /// Those of its scaling. They may not suit the snapshot, which is copied later.
  std::vector<int> exponents;
  /// Whether so many pivots were small that a Schur complement would cost more than a congruence.
  bool has_many_small_pivots = false;
};

bool has_many_small_pivots(linalg::Block u) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < u.rows; ++i)
    count += u(i, i) * u(i, i) < policy::kPivotThreshold ? 1 : 0;
  return count >= policy::kMinSmallPivotCount && count * policy::kMinRowsPerRemainingRow > u.rows;
}

/// The first tier, which decides most matrices, and the only one that reads the caller's array.
InertiaBounds bound_by_signed_cholesky(Call& call, MatrixView<double> a, double shift,
                                       InertiaHints& hints) {
  if (a.rows == 0) return {.max_rank = 0};
  call.record_tier("decision.cholesky");
  // Adding the shift rounds each diagonal entry to a value of at most 8, by at most 2^-51.
  MatrixBall ball(call, a.rows, arith::UpperBound(shift != 0 ? 0x1p-50 : arith::kUnderflowBound));
  hints.exponents = copy_balanced(call, ball.midpoint(), a, shift);
  for (std::size_t i = 0; i < a.rows && shift != 0; ++i) {
    ball.midpoint()(i, i) += arith::scale_by_power_of_two(shift, 2 * hints.exponents[i]);
  }
  const SignCounts counts = count_signs(call, ball);
  hints.has_many_small_pivots = counts.total() < a.rows && has_many_small_pivots(ball.factor());
  return {counts, a.rows};
}

/// Returns the indices of the rows that are neither zero nor equal to an earlier row. Subtracting a
/// row and column from their duplicates is a congruence, which makes those zero.
std::vector<std::size_t> find_distinct_rows(Call& call, const Snapshot& snapshot) {
  const MatrixView<double> a = snapshot.view();
  std::vector<std::size_t> distinct_rows, first_nonzeros(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    const std::span row(&a(i, 0), a.cols);
    const auto nonzero = std::ranges::find_if(row, [](double entry) { return entry != 0; });
    const std::size_t first = first_nonzeros[i] = nonzero - row.begin();
    const auto is_equal_row = [&](std::size_t j) {
      return first_nonzeros[j] == first && row[j] == row[i] &&
             std::equal(nonzero, row.end(), &a(j, first));
    };
    if (first < a.cols && std::ranges::none_of(distinct_rows, is_equal_row)) {
      distinct_rows.push_back(i);
    }
    if (i % 8 == 7) call.poll();
  }
  if (distinct_rows.size() < a.rows) call.record_tier("decision.duplicate_rows");
  return distinct_rows;
}

enum class Goal {
  inertia,
  /// A proof that the matrix is positive definite, or that one eigenvalue is not positive.
  definiteness,
};

struct StoppingRule {
  Goal goal;
  /// The order of the matrix, before any duplicate rows were removed.
  std::size_t order;

  bool operator()(const InertiaBounds& bounds) const {
    return bounds.is_decided() ||
           (goal == Goal::definiteness && bounds.count_nonpositive(order) > 0);
  }
};

/// The matrix a + shift I.
struct InertiaProblem {
  Call& call;
  const Snapshot& a;
  double shift;
  StoppingRule is_sufficient;
  const InertiaHints& hints;
  /// Created by the first tier that needs it.
  std::optional<SchurReduction>& reduction;
};

/// Returns a ball around a diagonal congruence of a + shift I.
PreciseBall make_balanced_ball(const InertiaProblem& problem) {
  Call& call = problem.call;
  const MatrixView<double> a = problem.a.view();
  linalg::Matrix scaled = linalg::Matrix::make_uninitialized(call, a.rows, a.rows);
  linalg::Matrix errors(call, problem.shift != 0 ? a.rows : 0, a.rows);
  std::vector<int> exponents = problem.hints.exponents;
  if (exponents.size() != a.rows ||
      linalg::copy_scaled_symmetric(call, scaled, a, exponents) > kMaxEntry) {
    exponents = copy_balanced(call, scaled, a, problem.shift);
  }
  for (std::size_t i = 0; i < errors.rows; ++i) {
    const auto [sum, error] =
        arith::two_sum(scaled(i, i), arith::scale_by_power_of_two(problem.shift, 2 * exponents[i]));
    scaled(i, i) = sum;
    errors(i, i) = error;
  }
  PreciseBall ball{{a.rows, a.rows}, arith::UpperBound(arith::kUnderflowBound)};
  ball.midpoint.add_term(call, std::move(scaled));
  if (errors.rows > 0) ball.midpoint.add_term(call, std::move(errors));
  return ball;
}

std::optional<InertiaBounds> count_by_congruence(const InertiaProblem& problem,
                                                 const InertiaBounds&) {
  std::optional<Congruence> congruence = precondition_ball(
      problem.call, make_balanced_ball(problem), linalg::SmallPivotPolicy::negate);
  if (!congruence) return std::nullopt;
  return InertiaBounds{count_preconditioned_signs(problem.call, congruence->image)};
}

template <SchurReduction::Effort kEffort>
std::optional<InertiaBounds> bound_by_schur_complement(const InertiaProblem& problem,
                                                       const InertiaBounds& known) {
  if (!problem.reduction) problem.reduction.emplace(problem.call, make_balanced_ball(problem));
  InertiaBounds bounds = known;
  problem.reduction->run(kEffort, [&](const SchurBounds& proved) {
    bounds.min_counts.intersect(proved.min_counts);
    return problem.is_sufficient(bounds);
  });
  return bounds;
}

std::optional<InertiaBounds> bound_by_exact_rank(const InertiaProblem& problem,
                                                 const InertiaBounds&) {
  Call& call = problem.call;
  const MatrixView<double> a = problem.a.view();
  if (problem.shift == 0) return InertiaBounds{.max_rank = exact::compute_rank(call, a)};
  // Lemma (shifted-rank): the sum need not be a matrix of doubles.
  const std::size_t order = a.rows;
  call.check_budget(160 * static_cast<double>(order) * static_cast<double>(order), 0, "inertia");
  const linalg::Matrix extended(call, 2 * order, 2 * order);
  linalg::copy_scaled(call, extended.submatrix(order, order, order, order), a);
  for (std::size_t i = 0; i < order; ++i) {
    extended(i, i) = 1;
    extended(i, order + i) = -1;
    extended(order + i, i) = problem.shift;
  }
  return InertiaBounds{.max_rank = exact::compute_rank(call, extended.view()) - order};
}

std::optional<InertiaBounds> bound_by_elimination(const InertiaProblem& problem,
                                                  const InertiaBounds&) {
  problem.reduction.reset();  // lowers the peak memory
  const Inertia inertia = compute_inertia_exactly(problem.call, problem.a, problem.shift);
  return InertiaBounds{{inertia.positive, inertia.negative}, inertia.positive + inertia.negative};
}

/// Rounded data use all the bits of their significands, and are seldom exactly singular. This
/// samples the diagonal and the last row.
bool is_rounded(const InertiaProblem& problem, const InertiaBounds&) {
  constexpr int kMaxUnroundedBits = 40;
  const auto is_long = [](double x) {
    return std::abs(arith::Dyadic(x).odd) >> kMaxUnroundedBits != 0;
  };
  const MatrixView<double> a = problem.a.view();
  for (std::size_t i = 0; i < a.rows; ++i) {
    if (is_long(a(i, i)) || is_long(a(a.rows - 1, i))) return true;
  }
  return problem.shift != 0;
}

bool is_unrounded(const InertiaProblem& problem, const InertiaBounds& known) {
  return !is_rounded(problem, known);
}

bool has_large_complement(const InertiaProblem& problem, const InertiaBounds&) {
  return problem.hints.has_many_small_pivots;
}

/// An eigenvalue that a congruence leaves open is far below the rounding errors, and is often zero.
bool is_rounded_with_large_complement(const InertiaProblem& problem, const InertiaBounds& known) {
  return is_rounded(problem, known) && has_large_complement(problem, known);
}

bool is_rounded_with_small_complement(const InertiaProblem& problem, const InertiaBounds& known) {
  return is_rounded(problem, known) && !has_large_complement(problem, known);
}

constexpr Tier<InertiaProblem, InertiaBounds> kSnapshotTiers[] = {
    {bound_by_exact_rank, is_unrounded},
    {count_by_congruence, has_large_complement},
    {bound_by_exact_rank, is_rounded_with_large_complement},
    {bound_by_schur_complement<SchurReduction::Effort::moderate>},
    {bound_by_exact_rank, is_rounded_with_small_complement},
    {bound_by_schur_complement<SchurReduction::Effort::full>},
    {bound_by_elimination},
};

/// Runs all tiers on a + shift I until `goal` is reached. If `snapshot` is not null, a is its view.
InertiaBounds bound_inertia(Call& call, MatrixView<double> a, double shift, const char* name,
                            Goal goal, const Snapshot* snapshot = nullptr) {
  require_square(a, name);
  const auto size = static_cast<double>(a.rows);
  call.check_budget(32 * size * size, size * size * size, "inertia");
  const StoppingRule is_sufficient{goal, a.rows};

  InertiaHints hints;
  InertiaBounds bounds = bound_by_signed_cholesky(call, a, shift, hints);
  if (is_sufficient(bounds)) return bounds;

  std::optional<Snapshot> copy;
  if (snapshot == nullptr) snapshot = &copy.emplace(Snapshot::copy_symmetric(call, a, name));
  if (shift == 0) {
    const std::vector<std::size_t> distinct_rows = find_distinct_rows(call, *snapshot);
    bounds.intersect({.max_rank = distinct_rows.size()});
    if (distinct_rows.size() < a.rows) {
      snapshot = &copy.emplace(snapshot->copy_principal_submatrix(call, distinct_rows));
    }
  }
  std::optional<SchurReduction> reduction;
  run_tiers(kSnapshotTiers, InertiaProblem{call, *snapshot, shift, is_sufficient, hints, reduction},
            bounds, is_sufficient);
  VERIKERN_ASSERT(is_sufficient(bounds));
  if (bounds.min_counts.total() > bounds.max_rank) reject_modified_input(name);
  return bounds;
}

void require_no_nonpositive(const InertiaBounds& bounds, std::size_t order, const char* name) {
  const std::size_t count = bounds.count_nonpositive(order);
  if (count == 0) return;
  fail(Status::not_positive_definite,
       "%s is not positive definite: of its %zu eigenvalues, at least %zu %s zero or negative",
       name, order, count, count == 1 ? "is" : "are");
}

}  // namespace

Inertia compute_inertia(Call& call, MatrixView<double> a, const char* name, double tol) {
  if (!(tol >= 0 && std::isfinite(tol))) {
    fail(Status::invalid_argument, "tol must be finite and not negative, not %g", tol);
  }
  SignCounts counts = bound_inertia(call, a, -tol, name, Goal::inertia).min_counts;
  if (tol > 0 && counts.negative > 0) {
    counts.negative = bound_inertia(call, a, tol, name, Goal::inertia).min_counts.negative;
  }
  if (counts.total() > a.rows) reject_modified_input(name);
  return {counts.positive, a.rows - counts.total(), counts.negative};
}

bool is_positive_definite(Call& call, MatrixView<double> a, const char* name) {
  return bound_inertia(call, a, 0, name, Goal::definiteness).count_nonpositive(a.rows) == 0;
}

void require_positive_definite(Call& call, MatrixView<double> a, const char* name) {
  require_no_nonpositive(bound_inertia(call, a, 0, name, Goal::definiteness), a.rows, name);
}

PositiveDefiniteMatrix::PositiveDefiniteMatrix(Call& call, MatrixView<double> a, const char* name)
    : snapshot_(Snapshot::copy_symmetric(call, a, name)) {
  require_no_nonpositive(bound_inertia(call, view(), 0, name, Goal::definiteness, &snapshot_),
                         a.rows, name);
}

}  // namespace verikern::fast::decision
