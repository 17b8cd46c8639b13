#include "assignment/row_minima.hpp"

#include <bit>

#include "assignment/row_scans.hpp"
#include "assignment/units.hpp"
#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/row_minima.cpp"
#include <hwy/foreach_target.h>

#include "assignment/row_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

template <class T>
class RowScanner {
 public:
  RowScanner(Arena& scratch, const Problem& problem)
      : col_count_(problem.col_count),
        block_minima_(scratch.allocate<T>((col_count_ / kWordBits + 1) * kCount)),
        // Inverting an integer's bits reverses its order and cannot overflow.
        order_mask_(problem.sign > 0 ? T{0}
                    : kIsFloat       ? -T{0}
                                     : T{-1}) {}

  /// Returns the row's least key. Clears `has_unit` unless each cost is infinite or is an integer
  /// after it is multiplied by `inverse_unit`, which is a power of two from 1 up, 0 or NaN.
  T find_min_key(const T* costs, T inverse_unit, bool& has_unit) const {
    const auto factor = hn::Set(kCostTag, inverse_unit);
    auto is_multiple = hn::FirstN(kCostTag, kCount);
    const auto load_keys = [&](std::size_t j) HWY_ATTR {
      const auto keys = get_keys(costs + j);
      if constexpr (kIsFloat)
        is_multiple = hn::And(is_multiple, hn::Eq(hn::Round(keys * factor), keys * factor));
      return keys;
    };
    const std::size_t col_count = col_count_, last = col_count - kCount;
    T* block_minimum = block_minima_;
    auto minimum = get_keys(costs);
    for (std::size_t j = 0; j < col_count; block_minimum += kCount) {
      const std::size_t end = std::min(j + kWordBits, col_count);
      auto keys = get_keys(costs + std::min(j, last));
      for (; j + 4 * kCount <= end; j += 4 * kCount) {
        const auto first_pair = hn::Min(load_keys(j), load_keys(j + kCount));
        const auto second_pair = hn::Min(load_keys(j + 2 * kCount), load_keys(j + 3 * kCount));
        keys = hn::Min(keys, hn::Min(first_pair, second_pair));
      }
      for (; j < end; j += kCount) keys = hn::Min(keys, load_keys(std::min(j, last)));
      hn::Store(keys, kCostTag, block_minimum);
      minimum = hn::Min(minimum, keys);
    }
    has_unit = hn::AllTrue(kCostTag, is_multiple);
    return hn::GetLane(hn::MinOfLanes(kCostTag, minimum));
  }

  /// Follows find_min_key. Sets `col` to the first column with that key which is not in the set
  /// `taken`, adds it, and returns true. If all are taken, it sets `col` to one of them.
  bool take_col(const T* costs, T key, std::uint64_t* taken, Index& col, bool& is_tied) const {
    const auto keys = hn::Set(kCostTag, key);
    col = 0;
    for (std::size_t first = 0; first < col_count_; first += kWordBits, ++taken) {
      const auto block_minimum = hn::Load(kCostTag, block_minima_ + first / kWordBits * kCount);
      if (hn::AllFalse(kCostTag, hn::Eq(block_minimum, keys))) continue;
      const std::uint64_t bits =
          test_cols(kCostTag, first, col_count_,
                    [&](std::size_t j) HWY_ATTR { return hn::Eq(get_keys(costs + j), keys); });
      if (bits == 0) continue;
      is_tied |= (bits & (bits - 1)) != 0;
      const std::uint64_t free_bits = bits & ~*taken;
      col = static_cast<Index>(first + std::countr_zero(free_bits != 0 ? free_bits : bits));
      *taken |= free_bits & -free_bits;
      if (first + kWordBits >= col_count_ || free_bits != 0) return free_bits != 0;
    }
    return false;
  }

 private:
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  static constexpr hn::CappedTag<T, simd::kMaxLanes * sizeof(double) / sizeof(T)> kCostTag{};
  static constexpr std::size_t kCount = hn::MaxLanes(kCostTag);

  // Keys are ordered as the signed costs are.
  auto get_keys(const T* costs) const {
    return hn::Xor(hn::LoadU(kCostTag, costs), hn::Set(kCostTag, order_mask_));
  }

  std::size_t col_count_;
  /// One vector for each block of 64 columns.
  T* block_minima_;
  T order_mask_;
};

// Testing a row against the unit so far is faster than finding its unit, and seldom fails.
template <class T>
DenseScan scan_rows(Call& call, Arena& scratch, const Problem& problem, const T* data) {
  using Limits = std::numeric_limits<T>;
  const RowScanner<T> scanner(scratch, problem);
  auto* cols = scratch.allocate<Index>(problem.row_count);
  auto* taken = scratch.allocate<std::uint64_t>(problem.col_count / kWordBits + 1, 0);
  DenseScan scan{true, std::is_floating_point_v<T> ? kMaxUnitExponent : 0, {.cols = cols}};
  T inverse_unit = Limits::quiet_NaN();
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    const T* costs = data + row * problem.row_stride;
    bool has_unit = true;
    const T min_key = scanner.find_min_key(costs, inverse_unit, has_unit);
    if constexpr (std::is_floating_point_v<T>) {
      if (!has_unit || min_key == -Limits::infinity()) [[unlikely]] {
        Problem single_row = problem;
        single_row.dense = costs;
        single_row.row_count = 1;
        const CostStatistics statistics = compute_cost_statistics(call, single_row);
        if (!statistics.is_valid) return {false, 0, {}};
        scan.unit_exponent = std::min(scan.unit_exponent, get_unit_exponent(statistics.lowest_bit));
        if (-scan.unit_exponent >= Limits::max_exponent) {
          // Every cost is a multiple of the least subnormal, so only NaN remains to be found.
          scan.unit_exponent = Limits::min_exponent - Limits::digits;
          inverse_unit = 0;
        } else if (scan.unit_exponent <= 0) {
          inverse_unit = static_cast<T>(arith::make_power_of_two(-scan.unit_exponent));
        }
      }
    }
    const bool has_allowed_pair = !Limits::has_infinity || min_key < Limits::infinity();
    bool is_tied = false;
    const bool is_matched = scanner.take_col(costs, min_key, taken, cols[row], is_tied);
    scan.row_minima.tied_count += is_tied ? 1 : 0;
    scan.row_minima.contested_count += is_matched && has_allowed_pair ? 0 : 1;
    poller.add_work(problem.col_count);
  }
  return scan;
}

}  // namespace

DenseScan scan_rows_on_target(Call& call, Arena& scratch, const Problem& problem) {
  return visit_costs(problem.dense, problem.type,
                     [&](const auto* data) { return scan_rows(call, scratch, problem, data); });
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment {

HWY_EXPORT(scan_rows_on_target);

DenseScan scan_dense_costs(Call& call, Arena& scratch, const Problem& problem) {
  // A row must hold the widest vector of floats.
  if (problem.col_count >= static_cast<Index>(2 * simd::kMaxLanes))
    return VERIKERN_DISPATCH(call, scan_rows_on_target)(call, scratch, problem);
  if (problem.type == VERIKERN_INT64) return {true, 0, {}};
  const CostStatistics statistics = compute_cost_statistics(call, problem);
  return {statistics.is_valid, get_unit_exponent(statistics.lowest_bit), {}};
}

}  // namespace verikern::fast::assignment
#endif
