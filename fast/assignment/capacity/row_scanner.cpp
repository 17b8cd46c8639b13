#include "assignment/capacity/row_scanner.hpp"

#include <cfloat>

#include "arith/outward.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/capacity/row_scanner.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::capacity::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

template <class T>
TwoMinima scan_costs(const T* costs, std::size_t col_count, double sign, const double* prices,
                     double* estimates) {
  const Vector infinity = broadcast(kInfinity);
  Vector least = infinity, second = infinity, positions = hn::Iota(kTag, 0), argmin = positions;
  const auto add_costs = [&](std::size_t j, Vector cost) HWY_ATTR {
    // The conversion of an integer may have rounded up, by less than one unit in the last place.
    if constexpr (std::is_integral_v<T>) cost = cost - hn::Abs(cost) * broadcast(0x1p-52);
    const Vector difference = hn::Min(cost - hn::Load(kTag, prices + j), broadcast(DBL_MAX));
    const Vector estimate = hn::IfThenElse(hn::Lt(hn::Abs(cost), infinity), difference, infinity);
    hn::Store(estimate, kTag, estimates + j);
    argmin = hn::IfThenElse(hn::Lt(estimate, least), positions, argmin);
    second = hn::Min(second, hn::Max(least, estimate));
    least = hn::Min(least, estimate);
    positions = positions + broadcast(kLanes);
  };
  std::size_t j = 0;
  for (; j + kLanes <= col_count; j += kLanes)
    add_costs(j, load_doubles(kTag, costs + j) * broadcast(sign));
  if (j < col_count) {
    const Vector tail = load_doubles(kTag, costs + j, col_count - j) * broadcast(sign);
    add_costs(j, hn::IfThenElse(hn::FirstN(kTag, col_count - j), tail, infinity));
  }
  const double minimum = reduce_min(least);
  if (minimum == kInfinity) return {kInfinity, kInfinity, kNone};
  const double position =
      reduce_min(hn::IfThenElse(hn::Eq(least, broadcast(minimum)), argmin, infinity));
  const Mask is_minimum = hn::Eq(argmin, broadcast(position));
  return {minimum, reduce_min(hn::IfThenElse(is_minimum, second, least)),
          static_cast<Index>(position)};
}

}  // namespace

TwoMinima scan_dense_row(const Problem& problem, Index row, const double* prices,
                         double* estimates) {
  return visit_costs(problem.dense, problem.type, [&](const auto* data) {
    return scan_costs(data + row * problem.row_stride, problem.col_count, problem.sign, prices,
                      estimates);
  });
}

}  // namespace verikern::fast::assignment::capacity::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment::capacity {

HWY_EXPORT(scan_dense_row);

RowScanner::RowScanner(const Call& call, Arena& scratch, const Problem& problem)
    : call_(call),
      problem_(problem),
      prices_(scratch.allocate(problem.col_count + simd::kMaxLanes, 0.0)),
      estimates_(scratch.allocate<double>(problem.col_count + simd::kMaxLanes)),
      candidates_(scratch.allocate<std::pair<double, Index>>(problem.col_count)),
      selected_(scratch.allocate<Index>(problem.col_count)) {}

TwoMinima RowScanner::scan_row(Index row) {
  if (problem_.sparse == nullptr)
    return VERIKERN_DISPATCH(call_, scan_dense_row)(problem_, row, prices_, estimates_);
  TwoMinima minima{kInfinity, kInfinity, kNone};
  const EdgeList& list = problem_.sparse[row];
  for (Index position = 0; position < list.count; ++position) {
    const Edge& edge = list.edges[position];
    const double cost =
        edge.remainder == 0 ? edge.cost : arith::next_down(edge.cost + edge.remainder);
    const double estimate = estimates_[position] = std::min(cost - prices_[edge.col], DBL_MAX);
    minima.position = estimate < minima.least ? position : minima.position;
    minima.second = std::min(minima.second, std::max(minima.least, estimate));
    minima.least = std::min(minima.least, estimate);
  }
  return minima;
}

RowSelection RowScanner::select_edges(Index row, Index max_count, Index first) {
  scan_row(row);
  const Index position_count = count_positions(row);
  // One more than max_count gives the next estimate.
  const std::int64_t kept_count = std::int64_t{max_count} + 1;
  std::int64_t count = 0;
  double threshold = kInfinity;
  for (Index offset = 0, position = first; offset < position_count; ++offset, ++position) {
    if (position == position_count) position = 0;
    if (!(estimates_[position] < threshold)) continue;
    candidates_[count++] = {estimates_[position], offset};
    if (count < 2 * kept_count) continue;
    std::nth_element(candidates_, candidates_ + max_count, candidates_ + count);
    count = kept_count;
    threshold = candidates_[max_count].first;
  }
  std::sort(candidates_, candidates_ + count);
  const auto selected_count = static_cast<std::size_t>(std::min<std::int64_t>(count, max_count));
  for (std::size_t k = 0; k < selected_count; ++k)
    selected_[k] =
        static_cast<Index>((std::int64_t{first} + candidates_[k].second) % position_count);
  return {{selected_, selected_count},
          count > max_count ? candidates_[max_count].first : kInfinity};
}

}  // namespace verikern::fast::assignment::capacity
#endif
