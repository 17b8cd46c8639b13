#include "linalg/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "arith/double_bits.hpp"
#include "linalg/balancing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/scaling.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/symmetric_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

struct DiagonalCongruence {
  const double* factors;
  /// The largest magnitudes of the results so far.
  double max_magnitude;
  Vector maxima;

  HWY_INLINE double map_entry(double entry, std::size_t i, std::size_t j) {
    const double scaled = entry * factors[i] * factors[j];
    max_magnitude = std::max(max_magnitude, std::fabs(scaled));
    return scaled;
  }

  HWY_INLINE void map_tile(Vector (&rows)[kLanes], std::size_t i, std::size_t j) {
    const Vector col_factors = hn::LoadU(kTag, factors + j);
    Vector tile_maxima = hn::Zero(kTag);
    VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
      rows[k] = rows[k] * broadcast(factors[i + k]) * col_factors;
      tile_maxima = k == 0 ? hn::Abs(rows[k]) : hn::Max(tile_maxima, hn::Abs(rows[k]));
    }
    maxima = hn::Max(maxima, tile_maxima);
  }
};

double copy_with_factors(Call& call, Block out, MatrixView<double> a, const double* factors) {
  DiagonalCongruence congruence{factors, 0, hn::Zero(kTag)};
  map_symmetric(call, out, a, congruence);
  return std::max(congruence.max_magnitude, reduce_max(congruence.maxima));
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(copy_with_factors);

std::vector<int> compute_diagonal_exponents(MatrixView<double> a, double min_diagonal) {
  std::vector<int> exponents(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    const double entry = std::max(std::fabs(a(i, i)), min_diagonal);
    if (entry != 0 && std::isfinite(entry)) exponents[i] = -arith::get_half_exponent(entry);
  }
  return exponents;
}

std::vector<int> compute_balancing_exponents(Call& call, MatrixView<double> a,
                                             double min_diagonal) {
  return balance_exponents(call, a.rows, [&](std::size_t i, std::size_t j) {
    const double entry = i != j ? a(i, j) : std::max(std::fabs(a(i, i)), min_diagonal);
    return entry != 0 ? arith::get_top_bit(entry) : kTopBitOfZero;
  });
}

double copy_scaled_symmetric(Call& call, Block out, MatrixView<double> a,
                             const std::vector<int>& exponents) {
  const std::size_t order = a.rows;
  VERIKERN_ASSERT(a.cols == order && out.rows == order && exponents.size() == order);
  // With two multiplications, the second magnifies the underflow error of the first to at most
  // 2^(520 - 1075), which is far below arith::kUnderflowBound.
  constexpr int kMaxFactorExponent = 520;
  const auto is_in_range = [](int exponent) { return std::abs(exponent) <= kMaxFactorExponent; };
  if (std::ranges::all_of(exponents, is_in_range)) {
    std::vector<double> factors(order);
    std::ranges::transform(exponents, factors.begin(), arith::make_power_of_two);
    return VERIKERN_DISPATCH(call, copy_with_factors)(call, out, a, factors.data());
  }
  double max_magnitude = 0;
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      out(i, j) = out(j, i) = arith::scale_by_power_of_two(a(i, j), exponents[i] + exponents[j]);
      max_magnitude = std::max(max_magnitude, std::fabs(out(i, j)));
    }
    if (i * i > kEntriesPerPoll) call.poll();
  }
  return max_magnitude;
}

void copy_with_symmetric_factors(Call& call, Block out, MatrixView<double> a,
                                 const double* factors) {
  VERIKERN_ASSERT(a.cols == a.rows && out.rows == a.rows);
  VERIKERN_DISPATCH(call, copy_with_factors)(call, out, a, factors);
}

Matrix make_scaled_symmetric(Call& call, MatrixView<double> a, const std::vector<int>& exponents) {
  Matrix out = Matrix::make_uninitialized(call, a.rows, a.rows);
  copy_scaled_symmetric(call, out, a, exponents);
  return out;
}

}  // namespace verikern::fast::linalg
#endif
