#include "assignment/verify/slack_filter.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/verify/slack_filter.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::verify::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// The last vector overlaps the one before it.
template <class T>
std::uint64_t mark_slack_costs(std::span<const T> costs, double sign, double line_bound,
                               const double* bounds) {
  if (costs.size() < kLanes) return 0;
  const Vector signs = broadcast(sign), line_bounds = broadcast(line_bound);
  const auto test_vector = [&](std::size_t j) HWY_ATTR {
    const Mask is_slack = hn::Gt(load_doubles(kTag, costs.data() + j) * signs,
                                 line_bounds + hn::LoadU(kTag, bounds + j));
    return std::uint64_t{get_mask_bits(is_slack)} << j;
  };
  std::uint64_t bits = test_vector(costs.size() - kLanes);
  for (std::size_t j = 0; j + kLanes < costs.size(); j += kLanes) bits |= test_vector(j);
  return bits;
}

}  // namespace

std::tuple<SlackFilter<double>, SlackFilter<float>, SlackFilter<std::int64_t>>
get_filters_on_target() {
  return {mark_slack_costs<double>, mark_slack_costs<float>, mark_slack_costs<std::int64_t>};
}

}  // namespace verikern::fast::assignment::verify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment::verify {

HWY_EXPORT(get_filters_on_target);

template <class T>
SlackFilter<T> get_slack_filter(const Call& call) {
  return std::get<SlackFilter<T>>(VERIKERN_DISPATCH(call, get_filters_on_target)());
}

template SlackFilter<double> get_slack_filter(const Call&);
template SlackFilter<float> get_slack_filter(const Call&);
template SlackFilter<std::int64_t> get_slack_filter(const Call&);

}  // namespace verikern::fast::assignment::verify
#endif
