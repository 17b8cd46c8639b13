// A problem's costs as floats. Compiled once for each SIMD target.
#if defined(VERIKERN_ASSIGNMENT_FLOAT_MATRIX) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_ASSIGNMENT_FLOAT_MATRIX
#undef VERIKERN_ASSIGNMENT_FLOAT_MATRIX
#else
#define VERIKERN_ASSIGNMENT_FLOAT_MATRIX
#endif

#include "assignment/approx/sampling.hpp"
#include "assignment/problem.hpp"
#include "core/polling.hpp"
#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 2 * simd::kMaxLanes> kFloatTag;
constexpr std::size_t kFloatLanes = hn::MaxLanes(kFloatTag);
/// The cost of a forbidden pair and of the padding.
constexpr float kCostClamp = 0x1p100F;

/// Each row's minimum is subtracted, so that the floats' precision goes to the differences. With
/// unmatched costs a and b, entry (i, j) is min(cost - b[j], a[i]): every row then takes a column,
/// and it is unmatched if the second term is the smaller.
class FloatMatrix {
 public:
  FloatMatrix(Call& call, Arena& scratch, const Problem& problem, bool finds_raw_minima)
      : row_count(problem.row_count),
        col_count(problem.col_count),
        width((col_count + kFloatLanes - 1) / kFloatLanes * kFloatLanes),
        scale(sample_float_scale(problem)),
        col_minima(scratch.allocate<float>(width, kCostClamp)),
        raw_col_minima(finds_raw_minima ? scratch.allocate<float>(width, kCostClamp) : nullptr),
        row_shifts(scratch.allocate<float>(row_count)),
        costs_(scratch.allocate<float>((row_count + 1) * width)) {
    PollCounter poller(call);
    visit_costs(problem.dense, problem.type, [&](const auto* data) HWY_ATTR {
      for (Index row = 0; row < row_count; ++row) {
        if (problem.has_dummy_cols) {
          convert_row<true>(problem, data + row * problem.row_stride, row);
        } else {
          convert_row<false>(problem, data + row * problem.row_stride, row);
        }
        poller.add_work(width);
      }
    });
    if (row_count == col_count) return;
    float* zeros = costs_ + row_count * width;
    for (std::size_t j = 0; j < width; ++j) zeros[j] = std::cmp_less(j, col_count) ? 0 : kCostClamp;
  }

  /// The rows from row_count on are dummy rows, of zeros.
  const float* get_row(Index row) const { return costs_ + std::min(row, row_count) * width; }

  const Index row_count, col_count;
  const std::size_t width;
  /// The factor from the problem's costs to these.
  const double scale;
  float* const col_minima;
  /// If not null, the columns' minima with row_shifts added back.
  float* const raw_col_minima;
  /// What was subtracted from each row, relative to the first row.
  float* const row_shifts;

 private:
  template <bool kIsGated, class T>
  void convert_row(const Problem& problem, const T* costs, Index row) {
    const std::size_t tail_size = col_count % kLanes, tail_start = col_count - tail_size;
    const double* const col_costs = problem.unmatched_col_cost;
    const Vector sign = broadcast(problem.sign), clamp = broadcast(kCostClamp);
    const Vector factor = broadcast(scale);
    const Vector row_cost = broadcast(kIsGated ? problem.unmatched_row_cost[row] : 0);
    const auto load_costs = [&](std::size_t j, auto... count) HWY_ATTR {
      const Vector cost = load_doubles(kTag, costs + j, count...) * sign;
      if constexpr (!kIsGated) return cost;
      return hn::Min(cost - load_doubles(kTag, col_costs + j, count...), row_cost);
    };
    const Vector tail = hn::IfThenElse(hn::FirstN(kTag, tail_size),
                                       load_costs(tail_start, tail_size), broadcast(kInfinity));
    Vector minimum = tail;
    if (!kIsGated && problem.row_minima.cols != nullptr) {
      minimum = broadcast(static_cast<double>(costs[problem.row_minima.cols[row]])) * sign;
    } else {
      for (std::size_t j = 0; j < tail_start; j += kLanes)
        minimum = hn::Min(minimum, load_costs(j));
      minimum = hn::MinOfLanes(kTag, minimum);
    }
    minimum = hn::Min(minimum, broadcast(std::numeric_limits<double>::max()));

    const hn::Rebind<float, Tag> half_tag;
    float *const output = costs_ + row * width, *const minima = col_minima;
    const auto store_costs = [&](std::size_t j, Vector cost) HWY_ATTR {
      const auto floats = hn::DemoteTo(half_tag, hn::Min((cost - minimum) * factor, clamp));
      hn::StoreU(floats, half_tag, output + j);
      hn::StoreU(hn::Min(floats, hn::LoadU(half_tag, minima + j)), half_tag, minima + j);
    };
    hn::Store(hn::Set(kFloatTag, kCostClamp), kFloatTag, output + width - kFloatLanes);
#pragma GCC unroll 2
    for (std::size_t j = 0; j < tail_start; j += kLanes) store_costs(j, load_costs(j));
    if (tail_size != 0) store_costs(tail_start, tail);

    if (raw_col_minima == nullptr) return;
    if (row == 0) first_minimum_ = hn::GetLane(minimum);
    row_shifts[row] = static_cast<float>(std::clamp<double>(
        (hn::GetLane(minimum) - first_minimum_) * scale, -kCostClamp, kCostClamp));
    const auto shift = hn::Set(kFloatTag, row_shifts[row]);
    float* const raw_minima = raw_col_minima;
    for (std::size_t j = 0, end = width; j < end; j += kFloatLanes) {
      const auto cost = hn::Load(kFloatTag, output + j) + shift;
      hn::Store(hn::Min(cost, hn::Load(kFloatTag, raw_minima + j)), kFloatTag, raw_minima + j);
    }
  }

  float* const costs_;
  double first_minimum_ = 0;
};

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
