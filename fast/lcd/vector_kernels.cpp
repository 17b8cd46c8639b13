#include "lcd/vector_kernels.hpp"

#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lcd/vector_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "lcd/blocked_sum-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::lcd::HWY_NAMESPACE {

void axpby(double a, const double* x, double b, const double* y, double* out, std::size_t size) {
  for (std::size_t i = 0; i < size; i += kLanes) {
    const Vector scaled_y = broadcast(b) * hn::Load(kTag, y + i);
    hn::Store(hn::MulAdd(broadcast(a), hn::Load(kTag, x + i), scaled_y), kTag, out + i);
  }
}

void merge_runs(double* totals, double* runs, std::size_t size) {
  merge_run_arrays(totals, runs, size);
}

double find_max_magnitude(const double* x, std::size_t size) {
  Vector max_magnitude = hn::Zero(kTag);
  for (std::size_t i = 0; i < size; i += kLanes) {
    max_magnitude = hn::Max(max_magnitude, hn::Abs(hn::Load(kTag, x + i)));
  }
  return reduce_max(max_magnitude);
}

// The error of a squared norm enters the distance unreduced, so every addition is compensated.
double update_squared_norms(Call& call, PointSet& set) {
  const Vector limit = broadcast(1e100);
  Vector max_squared_norm = hn::Zero(kTag);
  PollCounter poller(call);
  for (std::size_t i = 0; i < set.stride; i += kLanes) {
    Vector sum = hn::Zero(kTag), run = sum;
    for (std::size_t k = 0; k < set.dim; ++k) {
      const Vector magnitude = hn::Abs(hn::Load(kTag, set.column(k) + i));
      const Vector clamped = hn::IfThenElse(magnitude < limit, magnitude, limit);
      run = hn::MulAdd(clamped, clamped, run);
      merge_run(sum, run);
    }
    hn::Store(sum, kTag, set.squared_norms.data() + i);
    max_squared_norm = hn::Max(max_squared_norm, sum);
    poller.add_work(set.dim);
  }
  return reduce_max(max_squared_norm);
}

void add_scaled_points(Call& call, const PointSet& set, const double* factors, double scale,
                       double* out) {
  PollCounter poller(call);
  for (std::size_t k = 0; k < set.dim; ++k, out += set.stride) {
    const double* const x = set.column(k);
    for (std::size_t i = 0; i < set.stride; i += kLanes) {
      const Vector scaled = broadcast(scale) * hn::Load(kTag, out + i);
      hn::Store(hn::MulAdd(hn::Load(kTag, factors + i), hn::Load(kTag, x + i), scaled), kTag,
                out + i);
    }
    poller.add_work(set.stride);
  }
}

}  // namespace verikern::fast::lcd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::lcd {

HWY_EXPORT(axpby);
HWY_EXPORT(merge_runs);
HWY_EXPORT(find_max_magnitude);
HWY_EXPORT(update_squared_norms);
HWY_EXPORT(add_scaled_points);

void axpby(const Call& call, double a, const double* x, double b, const double* y, double* out,
           std::size_t size) {
  VERIKERN_ASSERT(size % simd::kMaxLanes == 0);
  VERIKERN_DISPATCH(call, axpby)(a, x, b, y, out, size);
}

void merge_runs(const Call& call, double* totals, double* runs, std::size_t size) {
  VERIKERN_ASSERT(size % simd::kMaxLanes == 0);
  VERIKERN_DISPATCH(call, merge_runs)(totals, runs, size);
}

double find_max_magnitude(const Call& call, const Buffer<double>& x) {
  VERIKERN_ASSERT(x.size() % simd::kMaxLanes == 0);
  return VERIKERN_DISPATCH(call, find_max_magnitude)(x.data(), x.size());
}

double update_squared_norms(Call& call, PointSet& set) {
  return VERIKERN_DISPATCH(call, update_squared_norms)(call, set);
}

void add_scaled_points(Call& call, const PointSet& set, const double* factors, double scale,
                       double* out) {
  VERIKERN_DISPATCH(call, add_scaled_points)(call, set, factors, scale, out);
}

}  // namespace verikern::fast::lcd
#endif
