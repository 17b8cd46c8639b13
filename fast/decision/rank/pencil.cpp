// Spectrum slicing: B. N. Parlett, "The Symmetric Eigenvalue Problem", SIAM, 1998.
#include "decision/rank/pencil.hpp"

#include <vector>

#include "arith/error_bounds.hpp"
#include "linalg/copy.hpp"

namespace verikern::fast::decision {

std::size_t count_pencil_sign(Call& call, const GramEnclosure& gram, double shift, Sign sign) {
  VERIKERN_ASSERT(shift >= 0x1p-400 && shift <= 0x1p400);
  call.record_tier("decision.pencil");
  const linalg::Block a = gram.entries;
  const std::size_t order = a.rows;
  const auto size = static_cast<double>(order);
  call.consume_work(size * size * size, "counting singular values");

  // This congruence makes every entry at most 1 in magnitude. It rounds each at most three times.
  std::vector<double> scales(order);
  for (std::size_t j = 0; j < order; ++j) scales[j] = 1 / std::sqrt(a(j, j) + shift);
  const arith::UpperBound radius(2 * size * (gram.relative_error + arith::bound_relative_error(3)));
  MatrixBall ball(call, order, radius);
  const linalg::Block pencil = ball.midpoint();
  linalg::copy_scaled(call, pencil, a.view(), scales.data(), scales.data());
  for (std::size_t j = 0; j < order; ++j) pencil(j, j) = (a(j, j) - shift) * scales[j] * scales[j];
  return count_sign(call, std::move(ball), sign);
}

}  // namespace verikern::fast::decision
