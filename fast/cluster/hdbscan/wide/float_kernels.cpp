#include "cluster/hdbscan/wide/float_kernels.hpp"

#include <algorithm>
#include <numbers>

#include "core/assert.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/wide/float_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::CappedTag<float, 16>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag kFloatTag;
constexpr std::size_t kFloatLanes = hn::MaxLanes(kFloatTag), kBlockWidth = 2 * kFloatLanes;
constexpr std::size_t kGroupSize = FloatKernels::kRowGroupSize;
constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

HWY_INLINE Floats splat(float value) { return hn::Set(kFloatTag, value); }
HWY_INLINE Floats load(const float* values) { return hn::LoadU(kFloatTag, values); }

// max(x^p, 2^-100) for x from 0 to 2^20, with p at most 5 and at least 1/5. The relative error is
// below 2^-15, unless x is below 2^-100.
HWY_INLINE Floats raise_floats(Floats x, Floats p) {
  constexpr float kLog2 = std::numbers::ln2_v<float>;
  const hn::RebindToSigned<FloatTag> word_tag;
  x = hn::Max(x, splat(0x1p-100F));
  const auto exponent =
      hn::ShiftRight<23>(hn::BitCast(word_tag, x) - hn::Set(word_tag, 0x3f3504f3));
  const Floats significand =
      hn::BitCast(kFloatTag, hn::BitCast(word_tag, x) - hn::ShiftLeft<23>(exponent));
  const Floats z = (significand - splat(1)) / (significand + splat(1)), z_squared = z * z;
  Floats series = hn::MulAdd(splat(2 / (5 * kLog2)), z_squared, splat(2 / (3 * kLog2)));
  series = hn::MulAdd(series, z_squared, splat(2 / kLog2));
  const Floats logarithm =
      hn::Max(hn::MulAdd(series, z, hn::ConvertTo(kFloatTag, exponent)) * p, splat(-100));
  const Floats shifted = logarithm + splat(0x1.8p23F);
  const Floats reduced = (logarithm - (shifted - splat(0x1.8p23F))) * splat(kLog2);
  series = splat(1.0F / 120);
  VERIKERN_UNROLL
  for (const float factorial : {24.0F, 6.0F, 2.0F, 1.0F, 1.0F})
    series = hn::MulAdd(series, reduced, splat(1 / factorial));
  return hn::BitCast(
      kFloatTag, hn::BitCast(word_tag, series) + hn::ShiftLeft<23>(hn::BitCast(word_tag, shifted)));
}

enum class Term { dot, square, manhattan, chebyshev, cube, three_halves, power };

template <Term kTerm>
HWY_INLINE Floats accumulate_term(Floats sum, Floats a, Floats b, Floats p) {
  if constexpr (kTerm == Term::dot || kTerm == Term::square) return hn::MulAdd(a, b, sum);
  if constexpr (kTerm == Term::manhattan) return sum + hn::Min(a, b);
  const Floats difference = hn::Abs(a - b);
  if constexpr (kTerm == Term::chebyshev) return hn::Max(sum, difference);
  if constexpr (kTerm == Term::cube) return hn::MulAdd(difference * difference, difference, sum);
  if constexpr (kTerm == Term::three_halves)
    return hn::MulAdd(hn::Sqrt(difference), difference, sum);
  if constexpr (kTerm == Term::power) return sum + raise_floats(difference, p);
}

// (a - b)^2 = a^2 + b^2 - 2 a b, and |a - b| = a + b - 2 min(a, b). The offsets are the sums of the
// first two terms.
template <Term kTerm>
void compute_tile(const Panel& panel, std::span<const float* const> rows, float p, float* values) {
  const std::size_t dimension = panel.dimension;
  for (std::size_t first = 0; first < panel.width; first += kBlockWidth) {
    const float* block = panel.blocks + first * dimension;
    for (std::size_t group = 0; group < rows.size(); group += kGroupSize) {
      const float* group_rows[kGroupSize];
      Floats sums[2 * kGroupSize];
      VERIKERN_UNROLL
      for (std::size_t r = 0; r < kGroupSize; ++r) {
        group_rows[r] = rows[std::min(group + r, rows.size() - 1)];
        sums[2 * r] = sums[2 * r + 1] = hn::Zero(kFloatTag);
      }
      for (std::size_t axis = 0; axis < dimension; ++axis) {
        const Floats left = load(block + axis * kBlockWidth),
                     right = load(block + axis * kBlockWidth + kFloatLanes);
        VERIKERN_UNROLL
        for (std::size_t r = 0; r < kGroupSize; ++r) {
          const Floats coordinate = splat(group_rows[r][axis]);
          sums[2 * r] = accumulate_term<kTerm>(sums[2 * r], left, coordinate, splat(p));
          sums[2 * r + 1] = accumulate_term<kTerm>(sums[2 * r + 1], right, coordinate, splat(p));
        }
      }
      VERIKERN_UNROLL
      for (std::size_t i = 0; i < 2 * kGroupSize; ++i) {
        const std::size_t column = first + i % 2 * kFloatLanes;
        Floats value = sums[i];
        if constexpr (kTerm == Term::square || kTerm == Term::manhattan) {
          value = hn::MulAdd(value, splat(-2), splat(group_rows[i / 2][dimension]));
        }
        if constexpr (kTerm != Term::dot) value = value + load(panel.offsets + column);
        hn::StoreU(value, kFloatTag, values + (group + i / 2) * panel.width + column);
      }
    }
  }
  if constexpr (kTerm >= Term::cube) {
    for (float* value = values; value != values + rows.size() * panel.width; value += kFloatLanes) {
      const Floats sum = load(value);
      const Floats root = raise_floats(hn::Min(sum, splat(0x1p20F)), splat(1 / p));
      hn::StoreU(hn::IfThenElse(sum == splat(kFloatInfinity), sum, root), kFloatTag, value);
    }
  }
}

// By Hoelder's inequality, the dual vector of x has the entries sign(x) |x|^(p - 1), over their
// norm for the conjugate exponent.
void write_dual_vector(const Metric& metric, const float* from, const float* to,
                       std::size_t dimension, float* dual) {
  Floats maxima = splat(0x1p-60F);
  for (std::size_t axis = 0; axis < dimension; axis += kFloatLanes) {
    maxima = hn::Max(maxima, hn::Abs(load(to + axis) - load(from + axis)));
  }
  maxima = hn::MaxOfLanes(kFloatTag, maxima);
  const auto p = static_cast<float>(metric.p);
  const bool is_minkowski = metric.kind == VERIKERN_METRIC_MINKOWSKI;
  Floats sums = hn::Zero(kFloatTag);
  for (std::size_t axis = 0; axis < dimension; axis += kFloatLanes) {
    const Floats difference = load(to + axis) - load(from + axis);
    const Floats ratio = hn::Abs(difference) / maxima;
    Floats magnitude = ratio;
    if (metric.kind == VERIKERN_METRIC_MANHATTAN) magnitude = splat(1);
    if (metric.kind == VERIKERN_METRIC_CHEBYSHEV)
      magnitude = hn::IfThenElseZero(hn::Abs(difference) == maxima, splat(1));
    if (is_minkowski) magnitude = raise_floats(ratio, splat(p)) / hn::Max(ratio, splat(0x1p-10F));
    magnitude = hn::IfThenElseZero(ratio > splat(0x1p-10F), magnitude);
    sums = hn::MulAdd(magnitude, ratio, sums);
    hn::StoreU(hn::CopySignToAbs(magnitude, difference), kFloatTag, dual + axis);
  }
  const Floats sum = hn::Max(hn::SumOfLanes(kFloatTag, sums), splat(1));
  Floats norm = metric.kind == VERIKERN_METRIC_MANHATTAN ? splat(1)
                : metric.sums_squares()                  ? hn::Sqrt(sum)
                                                         : sum;
  if (is_minkowski) norm = sum / raise_floats(sum, splat(1 / p));
  const Floats factor =
      splat(1 - static_cast<float>(dimension + 16) * 0x1p-22F - (is_minkowski ? 0x1p-12F : 0)) /
      norm;
  for (std::size_t axis = 0; axis < dimension; axis += kFloatLanes) {
    hn::StoreU(load(dual + axis) * factor, kFloatTag, dual + axis);
  }
}

void write_minima(const float* values, std::size_t row_count, std::size_t width, float* row_minima,
                  float* column_minima) {
  std::fill_n(column_minima, width, kFloatInfinity);
  for (std::size_t row = 0; row < row_count; ++row) {
    Floats minima = splat(kFloatInfinity);
    for (std::size_t column = 0; column < width; column += kFloatLanes) {
      const Floats value = load(values + row * width + column);
      minima = hn::Min(minima, value);
      hn::StoreU(hn::Min(value, load(column_minima + column)), kFloatTag, column_minima + column);
    }
    row_minima[row] = hn::GetLane(hn::MinOfLanes(kFloatTag, minima));
  }
}

// Calls visit(i, lane) for each i below `count` and each lane of values[i * stride] that is below
// `limits`. Packing the comparisons into words leaves few unpredictable branches.
template <class Visit>
HWY_INLINE void visit_lanes_below(const float* values, std::size_t count, std::size_t stride,
                                  Floats limits, const Visit& visit) {
  constexpr std::size_t kVectorsPerWord = 64 / kFloatLanes;
  for (std::size_t first = 0; first < count; first += kVectorsPerWord) {
    std::uint64_t word = 0;
    for (std::size_t i = std::min(count, first + kVectorsPerWord); i-- > first;) {
      std::uint8_t bytes[8] = {};
      hn::StoreMaskBits(kFloatTag, load(values + i * stride) < limits, bytes);
      word = word << kFloatLanes | bytes[0] | (kFloatLanes > 8 ? bytes[1] << 8U : 0);
    }
    for (; word != 0; word &= word - 1) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(word));
      visit(first + bit / kFloatLanes, bit % kFloatLanes);
    }
  }
}

std::size_t find_values_below(const float* values, std::size_t width, float limit, Index* indices) {
  std::size_t count = 0;
  visit_lanes_below(values, width / kFloatLanes, kFloatLanes, splat(limit),
                    [&](std::size_t vector, std::size_t lane) HWY_ATTR {
                      indices[count++] = static_cast<Index>(vector * kFloatLanes + lane);
                    });
  return count;
}

std::size_t find_entries_below(const float* values, std::size_t row_count, std::size_t width,
                               const float* column_minima, const float* column_limits,
                               TileEntry* entries) {
  std::size_t count = 0;
  for (std::size_t first = 0; first < width; first += kFloatLanes) {
    const Floats limits = load(column_limits + first);
    if (hn::AllFalse(kFloatTag, load(column_minima + first) < limits)) continue;
    visit_lanes_below(values + first, row_count, width, limits,
                      [&](std::size_t row, std::size_t lane) HWY_ATTR {
                        entries[count++] = {static_cast<std::uint8_t>(row),
                                            static_cast<std::uint8_t>(first + lane)};
                      });
  }
  return count;
}

// The minima of disjoint groups of rows are distinct entries. With three groups for each rank,
// about 1.2 times `rank` values are below the bound.
void bound_column_ranks(const float* values, std::size_t row_count, std::size_t width,
                        std::size_t rank, float* bounds) {
  VERIKERN_ASSERT(rank >= 1 && rank <= FloatKernels::kMaxRank);
  const std::size_t group_count = std::min(row_count, 3 * rank);
  for (std::size_t column = 0; column < width; column += kFloatLanes) {
    Floats smallest[FloatKernels::kMaxRank];
    for (std::size_t i = 0; i < rank; ++i) smallest[i] = splat(kFloatInfinity);
    for (std::size_t group = 0; group < group_count; ++group) {
      Floats inserted = splat(kFloatInfinity);
      for (std::size_t row = group; row < row_count; row += group_count)
        inserted = hn::Min(inserted, load(values + row * width + column));
      for (std::size_t i = 0; i < rank; ++i) {
        const Floats displaced = hn::Max(smallest[i], inserted);
        smallest[i] = hn::Min(smallest[i], inserted);
        inserted = displaced;
      }
    }
    hn::StoreU(smallest[rank - 1], kFloatTag, bounds + column);
  }
}

FloatKernels::Kernel select_value_kernel(const Metric& metric) {
  if (metric.sums_squares()) return compute_tile<Term::square>;
  if (metric.kind == VERIKERN_METRIC_MANHATTAN) return compute_tile<Term::manhattan>;
  if (metric.kind == VERIKERN_METRIC_CHEBYSHEV) return compute_tile<Term::chebyshev>;
  if (metric.p == 3) return compute_tile<Term::cube>;
  return metric.p == 1.5 ? compute_tile<Term::three_halves> : compute_tile<Term::power>;
}

FloatKernels get_float_kernels(const Metric& metric) {
  return {select_value_kernel(metric), compute_tile<Term::dot>, write_dual_vector,  write_minima,
          find_values_below,           find_entries_below,      bound_column_ranks, kBlockWidth};
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(get_float_kernels);

FloatKernels get_float_kernels(Call& call, const Metric& metric) {
  return VERIKERN_DISPATCH(call, get_float_kernels)(metric);
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
