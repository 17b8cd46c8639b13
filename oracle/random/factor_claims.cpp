// Which method decides that a covariance is positive definite, and the budget of the slowest one.
#include <cmath>
#include <format>
#include <string>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "reference/random/multivariate.hpp"
#include "verikern/random.hpp"

namespace verikern::oracle::random_factor_claims {
namespace {

/// The constant c of Lemma (cholesky-shift) in docs/theory/linalg.md, to first order.
double compute_shift_fraction(std::size_t order) {
  return static_cast<double>(order * (order + 2)) * 0x1p-53;
}

Matrix<double> add_to_diagonal(Matrix<double> a, double fraction) {
  for (std::size_t i = 0; i < a.rows; ++i) a(i, i) += fraction * a(i, i);
  return a;
}

/// A singular Gram matrix, plus between c / 16 and 256 c of its diagonal.
Case generate_nearly_singular(Source& source) {
  const std::size_t order = source.draw_integer(4, 12);
  Source entry_source = source.fork();
  Matrix<double> gram(order, order);
  std::vector<double> column(order);
  for (std::size_t k = 0; k + 1 < order; ++k) {
    for (double& entry : column) entry = entry_source.draw_normal();
    for (std::size_t i = 0; i < order; ++i) {
      for (std::size_t j = 0; j < order; ++j) gram(i, j) += column[i] * column[j];
    }
  }
  const double fraction = compute_shift_fraction(order) * std::exp2(12 * source.draw_uniform() - 4);
  return Case().set("cov", add_to_diagonal(gram, fraction));
}

void check_floating_point_proof(const Case& input, Trial& trial) {
  const Matrix<double> cov = input.get_matrix("cov");
  const auto is_definite_after_shift = [&](double multiple) {
    const double fraction = multiple * compute_shift_fraction(cov.rows);
    return reference::covariance_factor(add_to_diagonal(cov, -fraction)).has_value();
  };
  // The factorization's own error, at most c, is far smaller in practice.
  const bool must_prove = is_definite_after_shift(3), may_prove = is_definite_after_shift(0.25);
  trial.for_each_target([&](const Context& context) {
    const bool is_accepted = covariance_factor(cov.view(), context).ok();
    const bool is_proved_in_doubles = !trial.get_tiers().contains("random.inertia");
    require(is_accepted || !is_proved_in_doubles, "cov was rejected without an exact decision");
    require(is_proved_in_doubles || !must_prove, "cov - 3 c diag(cov) is definite, but unproved");
    require(!is_proved_in_doubles || may_prove, "the proof did not shift cov by c diag(cov)");
  });
}

Case generate_order(Source& source) {
  return Case().set_integer("size", source.draw_integer(2, 12));
}

Matrix<double> make_identity(std::size_t order) {
  Matrix<double> identity(order, order);
  for (std::size_t i = 0; i < order; ++i) identity(i, i) = 1;
  return identity;
}

std::size_t count_polls(std::size_t order) {
  std::size_t poll_count = 0;
  const auto increment = [](void* count, double) {
    ++*static_cast<std::size_t*>(count);
    return 0;
  };
  require_success(
      covariance_factor(make_identity(order).view(), {.progress = increment, .user = &poll_count}));
  return poll_count;
}

void check_fixed_point_budget(const Case& input, Trial&) {
  const std::size_t order = input.get_integer("size");
  // The square rounds up, so the second pivot is positive, but it is zero in doubles.
  Matrix<double> cov = make_identity(order);
  cov(1, 0) = 1 + 0x3p-28;
  cov(1, 1) = cov(1, 0) * cov(1, 0);
  const auto is_accepted = [&](double max_work) {
    return covariance_factor(cov.view(), {.max_work = max_work}).ok();
  };
  double max_work = 1;
  while (max_work < 1e7 && !is_accepted(max_work)) max_work *= 2;
  require(max_work > std::pow(static_cast<double>(order), 3) && max_work < 1e7,
          "the fixed-point factor of order {} needs a max_work of {}", order, max_work);
  require(count_polls(256 + order) > count_polls(192),
          "a larger factorization polls no more often");
}

// The factor has powers of two on its diagonal and half of each to its left, so it is exact.
void check_large_order(const Case&, Trial& trial) {
  constexpr std::size_t kOrder = 2003;
  const auto get_entry = [](std::size_t i, std::size_t j) {
    return i == j ? 4 << i % 3 : i == j + 1 ? 2 << i % 3 : 0;
  };
  Matrix<double> cov(kOrder, kOrder);
  cov(0, 0) = get_entry(0, 0) * get_entry(0, 0);
  for (std::size_t i = 1; i < kOrder; ++i) {
    cov(i, i - 1) = get_entry(i, i - 1) * get_entry(i - 1, i - 1);
    cov(i, i) = get_entry(i, i - 1) * get_entry(i, i - 1) + get_entry(i, i) * get_entry(i, i);
  }
  const Array<double> factor = require_success(covariance_factor(cov.view(), trial.make_context()));
  require(!trial.get_tiers().contains("random.inertia"), "cov needed an exact decision");
  for (std::size_t i = 0; i < kOrder; ++i) {
    for (std::size_t j = 0; j < kOrder; ++j) {
      const double entry = factor[i * kOrder + j];
      require(entry == get_entry(i, j), "the factor is {} at ({}, {})", entry, i, j);
    }
  }
}

const Registration registration{
    {.name = "random.large_factor",
     .statement = "A planted factor of thousands of rows is recovered",
     .generate = generate_empty_case,
     .check = check_large_order,
     .cases = 1,
     .exhaustive = true},
    {.name = "random.quick_proof",
     .statement =
         "Floating point proves a covariance definite if and only if its error bound allows",
     .generate = generate_nearly_singular,
     .check = check_floating_point_proof,
     .cases = 600,
     .tiers = {"random.shifted_cholesky", "random.inertia"}},
    {.name = "random.factor_costs",
     .statement = "The fixed-point factor is metered, and a large factor polls",
     .generate = generate_order,
     .check = check_fixed_point_budget,
     .cases = 6},
};

}  // namespace
}  // namespace verikern::oracle::random_factor_claims
