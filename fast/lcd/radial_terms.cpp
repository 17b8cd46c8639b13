// The SIMD evaluation of the radial potentials.
#include "core/polling.hpp"
#include "lcd/radial_potential.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lcd/radial_terms.cpp"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::lcd::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

// Dividing by the sum of the powers, instead of by exp(t), cancels most of their rounding errors.
// The remainder is small because the terms are differences from the coefficients at the mode.
void evaluate_series(Call& call, const RadialSeries::Coefficients* table,
                     const double* squared_norms, std::size_t count, double* values,
                     double* slopes) {
  PollCounter poller(call);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Vector t = hn::Load(kTag, squared_norms + i) * broadcast(0.5);
    HWY_ALIGN double mode_values[kLanes], mode_slopes[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const RadialSeries::Coefficients& mode = table[static_cast<int>(squared_norms[i + lane] / 2)];
      mode_values[lane] = mode.value;
      mode_slopes[lane] = mode.slope;
    }
    const Vector mode_value = hn::Load(kTag, mode_values), mode_slope = hn::Load(kTag, mode_slopes);
    const std::size_t term_count = RadialSeries::get_term_count(reduce_max(t));
    Vector power = broadcast(1), total = hn::Zero(kTag), value = total, slope = total;
    for (std::size_t k = 0; k < term_count; ++k) {
      total += power;
      value = hn::MulAdd(power, broadcast(table[k].value) - mode_value, value);
      slope = hn::MulAdd(power, broadcast(table[k].slope) - mode_slope, slope);
      power *= t * broadcast(table[k].reciprocal);
    }
    hn::Store(mode_value + value / total, kTag, values + i);
    hn::Store(mode_slope + slope / total, kTag, slopes + i);
    poller.add_work(term_count);
  }
}

void evaluate_quadrature(Call& call, const RadialQuadrature& rule, const double* squared_norms,
                         std::size_t count, double* values, double* slopes) {
  // At this exponent exp - 1 rounds to -1, so the slope of a distant point is exactly zero.
  const Vector min_exponent = broadcast(-50);
  PollCounter poller(call);
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Vector minus_t = hn::Load(kTag, squared_norms + i) * broadcast(-0.5);
    Vector value = hn::Zero(kTag), slope = value;
    for (std::size_t first = 0; first < rule.nodes.size(); first += rule.kPanelNodes) {
      Vector panel_value = hn::Zero(kTag), panel_slope = panel_value;
      for (std::size_t n = first; n < first + rule.kPanelNodes; ++n) {
        const auto [weight, rate] = rule.nodes[n];
        const Vector exp_minus_one =
            hn::Expm1(kTag, hn::Max(minus_t * broadcast(rate), min_exponent));
        panel_value = hn::NegMulAdd(broadcast(weight), exp_minus_one, panel_value);
        panel_slope =
            hn::MulAdd(broadcast(weight * rate), exp_minus_one + broadcast(1), panel_slope);
      }
      value += panel_value;
      slope += panel_slope;
    }
    hn::Store(value + broadcast(rule.value_at_origin), kTag, values + i);
    hn::Store(slope, kTag, slopes + i);
    poller.add_work(rule.nodes.size());
  }
}

}  // namespace verikern::fast::lcd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::lcd {

HWY_EXPORT(evaluate_series);
HWY_EXPORT(evaluate_quadrature);

void evaluate_radial_potential(Call& call, const RadialSeries::Coefficients* table,
                               const double* squared_norms, std::size_t count, double* values,
                               double* slopes) {
  VERIKERN_DISPATCH(call, evaluate_series)(call, table, squared_norms, count, values, slopes);
}

void evaluate_radial_potential(Call& call, const RadialQuadrature& rule,
                               const double* squared_norms, std::size_t count, double* values,
                               double* slopes) {
  VERIKERN_DISPATCH(call, evaluate_quadrature)(call, rule, squared_norms, count, values, slopes);
}

}  // namespace verikern::fast::lcd
#endif
