// Lemma (norm-estimate) bounds the errors.
#include "cluster/hdbscan/norm_estimates.hpp"

#include "cluster/hdbscan/kd_tree.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/norm_estimates.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cluster/hdbscan/binary_parts-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

// Each kind of target gives the differences along one axis, for kCount vectors of estimates.
struct BlockTargets {
  static constexpr std::size_t kCount = 2 * KdTree::kBlockSize;
  static HWY_INLINE Vector subtract(const PacketView& packet, const double* block, std::size_t axis,
                                    std::size_t i) {
    return hn::Load(kTag, packet.coordinates + axis * packet.stride + i % 2 * kLanes) -
           broadcast(block[i / 2 * packet.dimension + axis]);
  }
};
struct BoxTarget {
  static constexpr std::size_t kCount = 2;
  static HWY_INLINE Vector subtract(const PacketView& packet, const double* box, std::size_t axis,
                                    std::size_t i) {
    const Vector query = hn::Load(kTag, packet.coordinates + axis * packet.stride + i * kLanes);
    return query - hn::Min(hn::Max(query, broadcast(box[2 * axis])), broadcast(box[2 * axis + 1]));
  }
};

template <verikern_metric kKind>
HWY_INLINE Vector accumulate_difference(Vector sum, Vector difference) {
  if constexpr (kKind == VERIKERN_METRIC_MANHATTAN) return sum + hn::Abs(difference);
  if constexpr (kKind == VERIKERN_METRIC_CHEBYSHEV) return hn::Max(sum, hn::Abs(difference));
  if constexpr (kKind == VERIKERN_METRIC_EUCLIDEAN) return hn::MulAdd(difference, difference, sum);
}

// The differences from `axis` on, with zeros beyond the last axis. A whole vector must be readable.
HWY_INLINE Vector subtract_lanes(const double* a, const double* b, std::size_t axis,
                                 std::size_t dimension) {
  return hn::IfThenElseZero(hn::FirstN(kTag, std::min(dimension - axis, kLanes)),
                            hn::LoadU(kTag, a + axis) - hn::LoadU(kTag, b + axis));
}

template <verikern_metric kKind>
double reduce_pair(const double* a, const double* b, std::size_t dimension, double /*p*/) {
  constexpr std::size_t kChainCount = 4;
  Vector sums[kChainCount];
  VERIKERN_UNROLL
  for (Vector& sum : sums) sum = hn::Zero(kTag);
  std::size_t axis = 0;
  for (; axis + kChainCount * kLanes <= dimension; axis += kChainCount * kLanes) {
    VERIKERN_UNROLL
    for (std::size_t i = 0; i < kChainCount; ++i) {
      sums[i] = accumulate_difference<kKind>(
          sums[i], hn::LoadU(kTag, a + axis + i * kLanes) - hn::LoadU(kTag, b + axis + i * kLanes));
    }
  }
  for (; axis < dimension; axis += kLanes)
    sums[0] = accumulate_difference<kKind>(sums[0], subtract_lanes(a, b, axis, dimension));
  if constexpr (kKind == VERIKERN_METRIC_CHEBYSHEV)
    return reduce_max(hn::Max(hn::Max(sums[0], sums[1]), hn::Max(sums[2], sums[3])));
  return reduce_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

template <class Targets, verikern_metric kKind>
void reduce_differences(const PacketView& packet, double /*p*/, const double* targets,
                        double* estimates) {
  Vector sums[Targets::kCount];
  VERIKERN_UNROLL
  for (Vector& sum : sums) sum = hn::Zero(kTag);
  for (std::size_t axis = 0; axis < packet.dimension; ++axis) {
    VERIKERN_UNROLL
    for (std::size_t i = 0; i < Targets::kCount; ++i) {
      sums[i] = accumulate_difference<kKind>(sums[i], Targets::subtract(packet, targets, axis, i));
    }
  }
  VERIKERN_UNROLL
  for (std::size_t i = 0; i < Targets::kCount; ++i)
    hn::Store(sums[i], kTag, estimates + i * kLanes);
}

// Replaces each x from 2^-150 to 2^25 by max(x^p, 2^-200), within a relative (p + 4) 2^-28.
HWY_NOINLINE void raise_approximately(Vector* values, std::size_t count, double p) {
  constexpr double kLog2 = std::numbers::ln2;
  for (std::size_t i = 0; i < count; ++i) {
    const Vector exponent = extract_rounded_exponent(values[i]);
    const Vector power = make_powers_of_two(exponent);
    const Vector z = (values[i] - power) / (values[i] + power), z_squared = z * z;
    Vector series = broadcast(2 / (9 * kLog2));
    VERIKERN_UNROLL
    for (const double divisor : {7, 5, 3, 1}) {
      series = hn::MulAdd(series, z_squared, broadcast(2 / (divisor * kLog2)));
    }
    values[i] = hn::Max(hn::MulAdd(series, z, exponent) * broadcast(p), broadcast(-200));
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Vector exponent = round_to_integers(values[i]);
    const Vector reduced = (values[i] - exponent) * broadcast(kLog2);
    Vector series = broadcast(1.0 / 5040);
    VERIKERN_UNROLL
    for (const double factorial : {720, 120, 24, 6, 2, 1, 1}) {
      series = hn::MulAdd(series, reduced, broadcast(1 / factorial));
    }
    values[i] = series * make_powers_of_two(exponent);
  }
}

// Differences are divided by the greatest one, so that no power overflows. If 2 p is an integer,
// the powers need only products and a square root.
template <class Targets>
void estimate_minkowski(const PacketView& packet, double p, const double* targets,
                        double* estimates) {
  constexpr std::size_t kCount = Targets::kCount;
  reduce_differences<Targets, VERIKERN_METRIC_CHEBYSHEV>(packet, p, targets, estimates);
  const auto doubled_exponent = static_cast<unsigned>(2 * p);
  const bool uses_products = doubled_exponent == 2 * p && p <= 6;
  Vector inverse_scales[kCount], sums[kCount];
  for (std::size_t i = 0; i < kCount; ++i) {
    inverse_scales[i] =
        broadcast(1) / hn::Max(hn::Load(kTag, estimates + i * kLanes), broadcast(0x1p-600));
    sums[i] = hn::Zero(kTag);
  }
  for (std::size_t axis = 0; axis < packet.dimension; ++axis) {
    Vector terms[kCount];
    if (uses_products) {
      VERIKERN_UNROLL
      for (std::size_t i = 0; i < kCount; ++i) {
        const Vector ratio =
            hn::Abs(Targets::subtract(packet, targets, axis, i)) * inverse_scales[i];
        Vector factor = doubled_exponent % 2 == 1 ? hn::Sqrt(ratio) : ratio;
        for (unsigned done = 4; done < doubled_exponent; done += 2) factor = factor * ratio;
        sums[i] = hn::MulAdd(factor, ratio, sums[i]);
      }
      continue;
    }
    VERIKERN_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      terms[i] = hn::Max(hn::Abs(Targets::subtract(packet, targets, axis, i)) * inverse_scales[i],
                         broadcast(0x1p-150));
    }
    raise_approximately(terms, kCount, p);
    VERIKERN_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) sums[i] = sums[i] + terms[i];
  }
  for (Vector& sum : sums) sum = hn::Max(sum, broadcast(1));
  raise_approximately(sums, kCount, 1 / p);
  for (std::size_t i = 0; i < kCount; ++i) {
    hn::Store(sums[i] * hn::Load(kTag, estimates + i * kLanes), kTag, estimates + i * kLanes);
  }
}

double estimate_minkowski_pair(const double* a, const double* b, std::size_t dimension, double p) {
  constexpr std::size_t kBatchSize = 8;
  const double scale = reduce_pair<VERIKERN_METRIC_CHEBYSHEV>(a, b, dimension, p);
  const Vector inverse_scale = broadcast(1 / std::max(scale, 0x1p-600));
  Vector sum = hn::Zero(kTag), terms[kBatchSize];
  for (std::size_t axis = 0; axis < dimension;) {
    std::size_t count = 0;
    for (; count < kBatchSize && axis < dimension; axis += kLanes) {
      terms[count++] = hn::Max(hn::Abs(subtract_lanes(a, b, axis, dimension)) * inverse_scale,
                               broadcast(0x1p-150));
    }
    raise_approximately(terms, count, p);
    for (std::size_t i = 0; i < count; ++i) sum = sum + terms[i];
  }
  sum = broadcast(std::max(reduce_sum(sum), 1.0));
  raise_approximately(&sum, 1, 1 / p);
  return hn::GetLane(sum) * scale;
}

template <verikern_metric kKind>
constexpr EstimateKernels kReductions{reduce_differences<BlockTargets, kKind>,
                                      reduce_differences<BoxTarget, kKind>, reduce_pair<kKind>,
                                      2 * kLanes};

EstimateKernels get_estimate_kernels(const Metric& metric) {
  if (metric.sums_squares()) return kReductions<VERIKERN_METRIC_EUCLIDEAN>;
  if (metric.kind == VERIKERN_METRIC_MANHATTAN) return kReductions<VERIKERN_METRIC_MANHATTAN>;
  if (metric.kind == VERIKERN_METRIC_CHEBYSHEV) return kReductions<VERIKERN_METRIC_CHEBYSHEV>;
  return {estimate_minkowski<BlockTargets>, estimate_minkowski<BoxTarget>, estimate_minkowski_pair,
          2 * kLanes};
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(get_estimate_kernels);

EstimateKernels get_estimate_kernels(Call& call, const Metric& metric) {
  return VERIKERN_DISPATCH(call, get_estimate_kernels)(metric);
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
