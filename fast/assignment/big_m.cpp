#include "assignment/big_m.hpp"

#include <cmath>

#include "assignment/row_scans.hpp"
#include "assignment/steps.hpp"
#include "assignment/units.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {
namespace {

// A dual is a signed sum of at most 4 * rows costs, and rows < 2^31.
constexpr int kMaxMultipleBits = 33;

// Zero for a forbidden pair. Requires that an integer is not the least int64.
template <class T>
T get_magnitude(T cost) {
  if constexpr (std::is_integral_v<T>) {
    return std::abs(cost);
  } else {
    return std::isinf(cost) ? 0 : std::abs(cost);
  }
}

template <class T>
struct TopMagnitudes {
  T largest = 0;
  /// The largest that is less than `largest`.
  T second = 0;
};

// Returns nothing as soon as the two are too close, or a magnitude does not fit the type.
template <class T>
std::optional<TopMagnitudes<T>> find_top_magnitudes(Call& call, const Problem& problem,
                                                    const T* data) {
  const double max_magnitude = compute_cost_statistics(call, problem).max_magnitude;
  T largest = 0, second = 0;
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    for (const T cost : std::span(data + row * problem.row_stride, problem.col_count)) {
      if (std::is_integral_v<T> && cost == std::numeric_limits<T>::lowest()) return std::nullopt;
      const T magnitude = get_magnitude(cost);
      // The product avoids an unpredictable branch on whether the cost is the sentinel.
      if (std::min(magnitude, largest) * (magnitude != largest) > second || magnitude > largest)
          [[unlikely]] {
        second = std::min(magnitude, largest);
        largest = std::max(magnitude, largest);
      }
    }
    if (static_cast<double>(second) * problem.row_count > max_magnitude) return std::nullopt;
    poller.add_work(problem.col_count);
  }
  return TopMagnitudes<T>{largest, second};
}

template <class T>
std::optional<BigMReduction> reduce_costs(Call& call, Arena& scratch, const Problem& problem,
                                          const T* data) {
  const std::optional<TopMagnitudes<T>> top = find_top_magnitudes(call, problem, data);
  if (!top || top->largest == 0) return std::nullopt;
  const T sentinel = top->largest;
  const int cost_exponent = top->second == 0 ? problem.unit_exponent
                                             : arith::get_top_bit(static_cast<double>(top->second));
  const auto row_count_bits =
      static_cast<int>(std::bit_width(static_cast<unsigned>(problem.row_count)));
  const int exponent = compute_big_m_exponent(cost_exponent, row_count_bits);
  if (exponent + 1 >= arith::get_top_bit(static_cast<double>(sentinel))) return std::nullopt;

  const auto big_m = static_cast<T>(std::ldexp(1.0, exponent));
  T* const copy =
      scratch.allocate<T>(static_cast<std::size_t>(problem.row_count) * problem.col_count);
  T* next = copy;
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    for (const T cost : std::span(data + row * problem.row_stride, problem.col_count))
      *next++ = cost == sentinel ? big_m : cost == -sentinel ? -big_m : cost;
    poller.add_work(problem.col_count);
  }
  BigMReduction reduction{problem, exponent, make_edge(sentinel, 1.0, kNone)};
  reduction.problem.dense = copy;
  reduction.problem.row_stride = problem.col_count;
  return reduction;
}

WidestInteger multiply(WidestInteger value, std::int64_t factor) {
  if (factor < 0) value = -value;
  WidestInteger product = 0;
  for (std::int64_t bits = std::abs(factor); bits != 0; bits >>= 1, value = value + value) {
    if ((bits & 1) != 0) product = product + value;
  }
  return product;
}

}  // namespace

std::optional<BigMReduction> reduce_big_m(Call& call, Arena& scratch, const Problem& problem) {
  VERIKERN_ASSERT(problem.dense != nullptr && !problem.has_dummy_cols);
  return visit_costs(problem.dense, problem.type,
                     [&](const auto* data) { return reduce_costs(call, scratch, problem, data); });
}

void restore_sentinel_duals(Arena& scratch, const BigMReduction& reduction, SearchState& state) {
  const int unit_exponent = reduction.problem.unit_exponent;
  const UnitConverter<WidestInteger> converter(unit_exponent);
  const WidestInteger difference =
      converter.to_units(reduction.sentinel) - converter.floor_to_units(1, reduction.exponent);
  // The difference is at least half of the sentinel. Two more bits hold the rest and the sign.
  const int dual_bits =
      count_magnitude_bits(difference.words.data(), kWidestLimbs) + 1 + kMaxMultipleBits + 2;
  const std::size_t limb_count = static_cast<std::size_t>(dual_bits) / 64 + 1;
  VERIKERN_ASSERT(limb_count <= kWidestLimbs);
  auto* duals = scratch.allocate<Word>(state.count_duals() * limb_count);
  for (Index k = 0; k < state.count_duals(); ++k) {
    // The ordinary part of a dual is below M / 8, so rounding dual / M gives the multiple of M.
    const double ratio =
        arith::round_to_double(state.get_dual(k), unit_exponent - reduction.exponent);
    if (!(std::fabs(ratio) < arith::make_power_of_two(kMaxMultipleBits))) fail_modified_input();
    const std::int64_t multiple = std::llround(ratio);
    Word* dual = duals + k * limb_count;
    copy_words(dual, limb_count, state.get_dual(k).data(), state.limb_count);
    if (multiple != 0)
      add_words(dual, limb_count, multiply(difference, multiple).words.data(), limb_count);
  }
  state.duals = duals;
  state.limb_count = limb_count;
}

}  // namespace verikern::fast::assignment
