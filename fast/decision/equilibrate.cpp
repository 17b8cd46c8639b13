// Scaling to a unit diagonal: A. van der Sluis, "Condition numbers and equilibration of matrices",
// Numerische Mathematik 14, 1969.
#include "decision/equilibrate.hpp"

#include <cfloat>
#include <vector>

#include "arith/double_bits.hpp"
#include "core/arguments.hpp"
#include "linalg/matrix.hpp"
#include "linalg/transpose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decision/equilibrate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/symmetric_map-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::decision::HWY_NAMESPACE {
namespace {

using namespace linalg::HWY_NAMESPACE;

/// The common case of divide_by_scales, in which each entry is finite after its powers of two.
struct ScaleDivision {
  const double *significands, *inverse_powers;
  /// Sums of the results so far. They are finite only if every result is.
  double sum;
  Vector sums;

  HWY_INLINE double map_entry(double entry, std::size_t i, std::size_t j) {
    const double quotient =
        entry * (inverse_powers[i] * inverse_powers[j]) / (significands[i] * significands[j]);
    sum += quotient;
    return quotient;
  }

  HWY_INLINE void map_tile(Vector (&rows)[kLanes], std::size_t i, std::size_t j) {
    const Vector col_powers = hn::LoadU(kTag, inverse_powers + j);
    const Vector col_significands = hn::LoadU(kTag, significands + j);
    VERIKERN_UNROLL for (std::size_t k = 0; k < kLanes; ++k) {
      rows[k] = rows[k] * (broadcast(inverse_powers[i + k]) * col_powers) /
                (broadcast(significands[i + k]) * col_significands);
      sums = sums + rows[k];
    }
  }
};

/// Returns true only if all of c is as divide_by_scales would give it.
bool try_divide_by_scales(Call& call, linalg::Block c, MatrixView<double> g,
                          const double* significands, const double* inverse_powers) {
  ScaleDivision division{significands, inverse_powers, 0, hn::Zero(kTag)};
  map_symmetric(call, c, g, division);
  return std::isfinite(division.sum + reduce_sum(division.sums));
}

}  // namespace
}  // namespace verikern::fast::decision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::decision {

HWY_EXPORT(try_divide_by_scales);

namespace {

/// s = significand * 2^exponent, with the significand in [1, 2], and inverse_power = 2^-exponent.
struct Scale {
  double significand = 1, inverse_power = 1;
  int exponent = 0;
};

Scale compute_scale(double diagonal_entry, bool exact) {
  if (!(diagonal_entry > 0 && diagonal_entry <= DBL_MAX)) return {};
  const int exponent = arith::get_half_exponent(diagonal_entry);
  const double inverse_power = arith::make_power_of_two(-exponent);
  const double significand = exact ? 1 : std::sqrt(diagonal_entry * inverse_power * inverse_power);
  return {significand, inverse_power, exponent};
}

/// Returns entry / (s_i s_j). No intermediate value overflows or underflows unless the result does.
double divide_by_scales(double entry, const Scale& row_scale, const Scale& col_scale) {
  const double divisor = row_scale.significand * col_scale.significand;
  const int exponent = -row_scale.exponent - col_scale.exponent;
  // The product of the powers is exact, or infinite.
  double scaled = entry * (row_scale.inverse_power * col_scale.inverse_power);
  if (!std::isfinite(scaled)) scaled = std::ldexp(entry, exponent);
  if (std::isfinite(scaled)) return scaled / divisor;
  return 4 * (std::ldexp(entry, exponent - 2) / divisor);
}

/// Rejects `scaled` unless it is exactly g(i, j) / 2^exponent.
void require_exact_scaling(MatrixView<double> g, std::size_t i, std::size_t j, double scaled,
                           int exponent) {
  if (std::fabs(scaled) > DBL_MIN && std::isfinite(scaled)) return;
  if (arith::scale_by_power_of_two(scaled, exponent) == g(i, j)) return;
  require_finite_lower(g, "g");
  fail(Status::unsupported, "g at row %zu, column %zu would %s when scaled", i, j,
       std::isinf(scaled) ? "overflow" : "round");
}

/// The general case, which also finds the first entry that must be rejected.
void divide_each_entry(Call& call, linalg::Block c, MatrixView<double> g, bool exact) {
  std::vector<Scale> scales(g.rows);
  for (std::size_t i = 0; i < g.rows; ++i) {
    if (i % simd::kMaxLanes == 0) call.poll();
    scales[i] = compute_scale(g(i, i), exact);
    for (std::size_t j = 0; j <= i; ++j) {
      if (!std::isfinite(g(i, j))) require_finite_lower(g, "g");
      c(i, j) = divide_by_scales(g(i, j), scales[i], scales[j]);
      if (exact) require_exact_scaling(g, i, j, c(i, j), scales[i].exponent + scales[j].exponent);
    }
  }
  linalg::mirror_lower_triangle(call, c);
}

}  // namespace

Equilibrated equilibrate_gram(Call& call, MatrixView<double> g, bool exact) {
  require_square(g, "g");
  const std::size_t order = g.rows;
  const auto size = static_cast<double>(order);
  call.check_budget(8 * size * (size + 6), size * size, "equilibrate_gram");
  Equilibrated result{Buffer<double>(order * order), Buffer<double>(order)};
  const linalg::Block c{result.c.data(), order, order, order};
  const Buffer<double> scale_parts(2 * order);
  double *const significands = scale_parts.data(), *const inverse_powers = significands + order;
  for (std::size_t i = 0; i < order; ++i) {
    const Scale scale = compute_scale(g(i, i), exact);
    significands[i] = scale.significand;
    inverse_powers[i] = scale.inverse_power;
    result.s[i] = scale.significand * arith::make_power_of_two(scale.exponent);
  }
  call.poll();
  if (exact ||
      !VERIKERN_DISPATCH(call, try_divide_by_scales)(call, c, g, significands, inverse_powers)) {
    divide_each_entry(call, c, g, exact);
  }
  for (std::size_t i = 0; i < order && !exact; ++i) {
    if (c(i, i) > 0) c(i, i) = 1;
  }
  return result;
}

}  // namespace verikern::fast::decision
#endif
