#include "cluster/hdbscan/coordinate_scans.hpp"

#include "arith/double_bits.hpp"
#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/coordinate_scans.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// Passes each of the nonempty `values` to `visit` at least once, and nothing else. It stops if
// `visit` returns false, and then returns false.
template <class Visit>
HWY_INLINE bool visit_vectors(Call& call, std::span<const double> values, const Visit& visit) {
  const std::size_t count = values.size();
  if (count < kLanes) {
    return visit(hn::IfThenElse(hn::FirstN(kTag, count), load_first(kTag, values.data(), count),
                                broadcast(values[0])));
  }
  const std::size_t last = count - kLanes;
  for (std::size_t begin = 0; begin < last; begin += kPollInterval) {
    if (begin != 0) call.poll();
    for (std::size_t i = begin, end = std::min(last, begin + kPollInterval); i < end; i += kLanes) {
      if (!visit(hn::LoadU(kTag, &values[i]))) return false;
    }
  }
  return visit(hn::LoadU(kTag, &values[last]));
}

HWY_INLINE bool is_finite_vector(Vector values) {
  return hn::AllTrue(kTag, hn::Abs(values) < broadcast(kInfinity));
}

bool are_all_finite(Call& call, std::span<const double> values) {
  return visit_vectors(call, values, [](Vector v) HWY_ATTR { return is_finite_vector(v); });
}

ValueRange measure_range(Call& call, std::span<const double> values) {
  const Vector infinity = broadcast(kInfinity);
  Vector min = infinity, max = hn::Neg(infinity), min_magnitude = infinity;
  const bool is_finite = visit_vectors(call, values, [&](Vector v) HWY_ATTR {
    min = hn::Min(min, v);
    max = hn::Max(max, v);
    min_magnitude =
        hn::Min(min_magnitude, hn::IfThenElse(v == hn::Zero(kTag), infinity, hn::Abs(v)));
    return is_finite_vector(v);
  });
  return {reduce_min(min), reduce_max(max), reduce_min(min_magnitude), is_finite};
}

bool are_all_multiples(Call& call, std::span<const double> values, int unit_exponent) {
  const Vector unit = broadcast(arith::make_power_of_two(unit_exponent));
  const Vector inverse_unit = broadcast(arith::make_power_of_two(-unit_exponent));
  return visit_vectors(call, values, [&](Vector v) HWY_ATTR {
    return hn::AllTrue(kTag, hn::Round(v * inverse_unit) * unit == v);
  });
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(are_all_finite);
HWY_EXPORT(measure_range);
HWY_EXPORT(are_all_multiples);

bool are_all_finite(Call& call, std::span<const double> values) {
  return values.empty() || VERIKERN_DISPATCH(call, are_all_finite)(call, values);
}

ValueRange measure_range(Call& call, std::span<const double> values) {
  return values.empty() ? ValueRange{} : VERIKERN_DISPATCH(call, measure_range)(call, values);
}

bool are_all_multiples(Call& call, std::span<const double> values, int unit_exponent) {
  return values.empty() || VERIKERN_DISPATCH(call, are_all_multiples)(call, values, unit_exponent);
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
