#include "assignment/row_scans.hpp"

#include <bit>

#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/row_scans.cpp"
#include <hwy/foreach_target.h>

#include "assignment/near_tight-inl.hpp"
#include "assignment/row_bits-inl.hpp"
#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// Returns a lower bound on a cost that was converted from T. From 2^53 on, the conversion of an
// integer may have rounded up.
template <class T>
HWY_INLINE Vector bound_cost_below(Vector cost) {
  if constexpr (std::is_floating_point_v<T>) return cost;
  const Vector magnitude = hn::Abs(cost);
  const Mask may_be_rounded = hn::Ge(magnitude, broadcast(0x1p53));
  return cost - hn::IfThenElseZero(may_be_rounded, magnitude * broadcast(0x1p-52));
}

template <class T>
CostStatistics scan_statistics(Call& call, const Problem& problem, const T* data) {
  const hn::RebindToUnsigned<Tag> bits_tag;
  const std::size_t col_count = problem.col_count;
  const Vector sign = broadcast(problem.sign), infinity = broadcast(kInfinity);
  Vector lowest_bit = infinity, max_magnitude = hn::Zero(kTag);
  Mask is_valid = hn::Eq(sign, sign);
  const auto add_costs = [&](Vector cost) HWY_ATTR {
    is_valid = hn::And(is_valid, hn::Gt(cost * sign, hn::Neg(infinity)));
    const Vector magnitude = hn::IfThenElseZero(hn::Lt(hn::Abs(cost), infinity), hn::Abs(cost));
    // Clearing the lowest set bit keeps the exponent, unless the magnitude is a power of two.
    const auto bits = hn::BitCast(bits_tag, magnitude);
    const auto cleared = hn::And(bits, bits - hn::Set(bits_tag, 1));
    const auto is_power_of_two = hn::Eq(hn::ShiftLeft<12>(bits), hn::Zero(bits_tag));
    const Vector bit = magnitude - hn::BitCast(kTag, hn::IfThenZeroElse(is_power_of_two, cleared));
    lowest_bit =
        hn::Min(lowest_bit, hn::IfThenElse(hn::Eq(magnitude, hn::Zero(kTag)), infinity, bit));
    max_magnitude = hn::Max(max_magnitude, magnitude);
  };
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    const T* costs = data + row * problem.row_stride;
    std::size_t j = 0;
    for (; j + kLanes <= col_count; j += kLanes) add_costs(load_doubles(kTag, costs + j));
    if (j < col_count) add_costs(load_doubles(kTag, costs + j, col_count - j));
    poller.add_work(col_count);
  }
  return {hn::AllTrue(kTag, is_valid), reduce_min(lowest_bit), reduce_max(max_magnitude)};
}

// Returns the lower median of the groups' minima. If the groups split the row at random, about
// 32 ln 2 of its values lie below that.
double find_median_of_groups(const double* minima) {
  const hn::RebindToSigned<Tag> rank_tag;
  Vector median = broadcast(kInfinity);
  for (std::size_t k = 0; k < kColGroupCount; k += kLanes) {
    const Vector values = hn::Load(kTag, minima + k);
    auto ranks = hn::Zero(rank_tag);
    for (std::size_t other = 0; other < kColGroupCount; ++other) {
      const Mask is_not_above = hn::Le(broadcast(minima[other]), values);
      ranks = ranks - hn::BitCast(rank_tag, hn::VecFromMask(kTag, is_not_above));
    }
    const Mask is_in_upper_half =
        hn::RebindMask(kTag, hn::Gt(ranks, hn::Set(rank_tag, kColGroupCount / 2 - 1)));
    median = hn::Min(median, hn::IfThenElse(is_in_upper_half, values, median));
  }
  return reduce_min(median);
}

template <class T>
double scan_reduced_costs(const Problem& problem, const T* costs, const double* prices,
                          double floor, double* reduced_costs) {
  constexpr std::size_t kVectorCount = kColGroupCount / kLanes;
  const std::size_t col_count = problem.col_count;
  const Vector sign = broadcast(problem.sign), floors = broadcast(floor);
  // Returns the groups' new minima over the values above the floor.
  const auto add_costs = [&](std::size_t j, Vector cost, Vector minimum) HWY_ATTR {
    const Vector value = bound_cost_below<T>(cost * sign) - hn::Load(kTag, prices + j);
    hn::Store(value, kTag, reduced_costs + j);
    return hn::IfThenElse(hn::Gt(value, floors), hn::Min(minimum, value), minimum);
  };
  Vector minima[kVectorCount];
  for (Vector& minimum : minima) minimum = broadcast(kInfinity);
  std::size_t j = 0;
  for (; j + kColGroupCount <= col_count; j += kColGroupCount) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kVectorCount; ++k)
      minima[k] = add_costs(j + k * kLanes, load_doubles(kTag, costs + j + k * kLanes), minima[k]);
  }
  HWY_ALIGN double group_minima[kColGroupCount];
#pragma GCC unroll 8
  for (std::size_t k = 0; k < kVectorCount; ++k, j += kLanes) {
    if (j < col_count) {
      const Vector cost = j + kLanes <= col_count ? load_doubles(kTag, costs + j)
                                                  : load_doubles(kTag, costs + j, col_count - j);
      minima[k] = add_costs(j, cost, minima[k]);
    }
    hn::Store(minima[k], kTag, group_minima + k * kLanes);
  }
  return find_median_of_groups(group_minima);
}

// Calls emit(first + k) for each set bit k. It emits two at a time to avoid branches, so up to two
// calls with meaningless indices follow.
template <class Emit>
HWY_INLINE void emit_set_bits(std::uint64_t bits, Index first, const Emit& emit) {
  do {
    for (int k = 0; k < 2; ++k, bits &= bits - 1) emit(first + std::countr_zero(bits));
  } while (bits != 0);
}

// Stops after the row in which the count exceeds `max_count`.
template <class T>
Index scan_near_tight_edges(Call& call, const Problem& problem, const T* data,
                            const Index* col_of_row, const double* prices, const double* levels,
                            Index max_count, NearTightEdge* edges) {
  const std::size_t col_count = problem.col_count;
  const Vector sign = broadcast(problem.sign);
  PollCounter poller(call);
  Index count = 0;
  for (Index row = 0; row < problem.row_count && count <= max_count; ++row) {
    const T* costs = data + row * problem.row_stride;
    const Vector level = broadcast(levels[row]);
    const auto test_costs = [&](std::size_t j, Vector cost) HWY_ATTR {
      return is_near_tight(bound_cost_below<T>(cost * sign), hn::LoadU(kTag, prices + j), level);
    };
    for (std::size_t first = 0; first < col_count; first += kWordBits) {
      std::uint64_t bits = 0;
      if (col_count >= kLanes) {
        bits = test_cols(kTag, first, col_count, [&](std::size_t j) HWY_ATTR {
          return test_costs(j, load_doubles(kTag, costs + j));
        });
      } else {
        bits = get_mask_bits(test_costs(0, load_doubles(kTag, costs, col_count))) &
               ((1U << col_count) - 1);
      }
      const std::size_t matched_bit = col_of_row[row] - first;
      bits &= ~(static_cast<std::uint64_t>(matched_bit < kWordBits) << (matched_bit % kWordBits));
      NearTightEdge* next = edges + count;
      count += std::popcount(bits);
      emit_set_bits(bits, static_cast<Index>(first),
                    [&](Index col) HWY_ATTR { *next++ = {row, col}; });
    }
    poller.add_work(col_count);
  }
  return count;
}

}  // namespace

Index find_near_tight_edges_on_target(Call& call, const Problem& problem, const Index* col_of_row,
                                      const double* prices, const double* levels, Index max_count,
                                      NearTightEdge* edges) {
  return visit_costs(problem.dense, problem.type, [&](const auto* data) {
    return scan_near_tight_edges(call, problem, data, col_of_row, prices, levels, max_count, edges);
  });
}

CostStatistics compute_cost_statistics_on_target(Call& call, const Problem& problem) {
  return visit_costs(problem.dense, problem.type,
                     [&](const auto* data) { return scan_statistics(call, problem, data); });
}

double compute_reduced_costs_on_target(const Problem& problem, Index row, const double* prices,
                                       double floor, double* reduced_costs) {
  return visit_costs(problem.dense, problem.type, [&](const auto* data) {
    return scan_reduced_costs(problem, data + row * problem.row_stride, prices, floor,
                              reduced_costs);
  });
}

Index select_cols_on_target(Index col_count, const double* reduced_costs, double bound,
                            Index* cols) {
  static_assert(kWordBits == 2 * kColGroupCount);
  const Vector bounds = broadcast(bound);
  Index count = 0;
  for (Index first = 0; first < col_count; first += kWordBits) {
    std::uint64_t bits = 0;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < kWordBits; k += kLanes) {
      const Mask is_selected = hn::Le(hn::Load(kTag, reduced_costs + first + k), bounds);
      bits |= std::uint64_t{get_mask_bits(is_selected)} << k;
    }
    Index* next = cols + count;
    count += std::popcount(bits);
    emit_set_bits(bits, first, [&](Index col) HWY_ATTR { *next++ = col; });
  }
  // An infinite bound selects the padding too.
  while (count > 0 && cols[count - 1] >= col_count) --count;
  return count;
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment {

HWY_EXPORT(find_near_tight_edges_on_target);
HWY_EXPORT(compute_cost_statistics_on_target);
HWY_EXPORT(compute_reduced_costs_on_target);
HWY_EXPORT(select_cols_on_target);

std::optional<std::span<const NearTightEdge>> find_near_tight_edges(
    Call& call, Arena& scratch, const Problem& problem, const Index* col_of_row,
    const double* prices, const double* levels, Index max_count) {
  // The scan may add one whole row, and emit_set_bits two more elements.
  auto* edges =
      scratch.allocate<NearTightEdge>(static_cast<std::size_t>(max_count) + problem.col_count + 2);
  const Index count = VERIKERN_DISPATCH(call, find_near_tight_edges_on_target)(
      call, problem, col_of_row, prices, levels, max_count, edges);
  if (count > max_count) return std::nullopt;
  return std::span<const NearTightEdge>(edges, count);
}

CostStatistics compute_cost_statistics(Call& call, const Problem& problem) {
  return VERIKERN_DISPATCH(call, compute_cost_statistics_on_target)(call, problem);
}

double compute_reduced_costs(const Call& call, const Problem& problem, Index row,
                             const double* prices, double floor, double* reduced_costs) {
  return VERIKERN_DISPATCH(call, compute_reduced_costs_on_target)(problem, row, prices, floor,
                                                                  reduced_costs);
}

Index select_cols(const Call& call, Index col_count, const double* reduced_costs, double bound,
                  Index* cols) {
  return VERIKERN_DISPATCH(call, select_cols_on_target)(col_count, reduced_costs, bound, cols);
}

}  // namespace verikern::fast::assignment
#endif
