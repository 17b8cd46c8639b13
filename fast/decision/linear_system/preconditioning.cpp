// S. M. Rump, "Inversion of extremely ill-conditioned matrices in floating-point", Japan Journal of
// Industrial and Applied Mathematics 26, 2009. A triangular factor suffices: T. Ogita, "Accurate
// matrix factorization: inverse LU and inverse QR factorizations", SIAM Journal on Matrix Analysis
// and Applications 31(5), 2010.
#include "decision/linear_system/preconditioning.hpp"

#include <algorithm>
#include <cmath>

#include "arith/error_bounds.hpp"
#include "core/polling.hpp"
#include "linalg/accurate_residual.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"
#include "sums/sums.hpp"

namespace verikern::fast::decision {
namespace {

constexpr const char* kPreconditioningJob = "preconditioning an ill-conditioned matrix";

/// Makes v upper triangular. Returns whether it is then nonsingular, and too small to overflow.
bool validate_preconditioner(Call& call, linalg::Block v) {
  bool is_nonsingular = true;
  for_each_polled_index(call, v.rows, v.cols, [&](std::size_t i) {
    std::fill_n(v.row(i), i, 0.0);
    is_nonsingular = is_nonsingular && v(i, i) != 0;
  });
  return is_nonsingular && linalg::bound_frobenius_norm(call, v) < 0x1p150;
}

/// Recomputes column j of a v from exact dot products.
void multiply_column_exactly(Call& call, linalg::Block a, linalg::Block v, std::size_t j,
                             ColumnBall& product) {
  call.consume_work(4 * static_cast<double>(a.rows) * static_cast<double>(j + 1),
                    kPreconditioningJob);
  const linalg::Matrix column =
      linalg::copy_matrix(call, v.submatrix(0, j, j + 1, 1).view().transposed());
  double max_magnitude = 0;
  for_each_polled_index(call, a.rows, j + 1, [&](std::size_t i) {
    arith::ExactAccumulator total;
    sums::add_products(call, total, {a.row(i), j + 1}, {column.data, j + 1});
    product.high(i, j) = total.round();
    total.add(-product.high(i, j));
    product.low(i, j) = total.round();
    max_magnitude = std::max(max_magnitude, std::fabs(product.high(i, j)));
  });
  product.radii[j] = arith::inflate_upper_bound(0x1p-105 * max_magnitude);
}

}  // namespace

bool run_preconditioned(Call& call, linalg::Block a, approx::CandidateRightPreconditioner candidate,
                        FunctionRef<bool(const PreconditionedMatrix&)> try_finish) {
  // The columns of a V have magnitudes near 1, but for those of pivots that were replaced.
  constexpr double kMinPivot = 0x1p-190, kMaxRadius = 0x1p-60;
  const linalg::Block v = candidate.entries;
  if (!validate_preconditioner(call, v)) return false;
  const std::size_t order = a.rows;
  const linalg::Matrix high(call, order, order), low(call, order, order);
  ColumnBall product{high, low, {}};
  const auto try_product = [&] {
    call.consume_work(4 * std::pow(static_cast<double>(order), 3), kPreconditioningJob);
    return try_finish({v, product, Factorization(call, high, kMinPivot)});
  };

  call.record_tier("decision.preconditioned_lu");
  product.radii =
      linalg::add_product_accurately(call, high, a, v, {.upper_factor = true, .low_parts = low});
  std::fill(product.radii.begin() + static_cast<std::ptrdiff_t>(order), product.radii.end(), 0.0);
  if (try_product()) return true;

  if (!(std::ranges::max(product.radii) > kMaxRadius)) return false;
  call.record_tier("decision.exact_preconditioning");
  call.parallel_for(order, [&](std::size_t j, std::size_t) {
    if (product.radii[j] > kMaxRadius) multiply_column_exactly(call, a, v, j, product);
  });
  return try_product();
}

}  // namespace verikern::fast::decision
