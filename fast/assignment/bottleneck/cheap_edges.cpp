#include "assignment/bottleneck/cheap_edges.hpp"

#include <bit>
#include <cmath>

#include "core/polling.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/bottleneck/cheap_edges.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::bottleneck::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

template <class T>
Index select_edges(const T* costs, std::size_t col_count, double sign, double max_cost,
                   Edge* edges) {
  constexpr std::size_t kWordBits = 64;
  const auto test_costs = [&](Vector cost) HWY_ATTR -> std::uint64_t {
    return get_mask_bits(hn::Le(cost * broadcast(sign), broadcast(max_cost)));
  };
  Index count = 0;
  for (std::size_t first = 0; first < col_count; first += kWordBits) {
    const std::size_t size = std::min(kWordBits, col_count - first);
    std::uint64_t bits = 0;
    std::size_t k = 0;
    for (; k + kLanes <= size; k += kLanes)
      bits |= test_costs(load_doubles(kTag, costs + first + k)) << k;
    if (k < size) {
      const std::uint64_t tail_mask = (1U << (size - k)) - 1;
      bits |= (test_costs(load_doubles(kTag, costs + first + k, size - k)) & tail_mask) << k;
    }
    for (; bits != 0; bits &= bits - 1) {
      const auto col = static_cast<Index>(first + std::countr_zero(bits));
      edges[count] = make_edge(read_once(costs[col]), sign, col);
      // This is the second read of the cost.
      if (!std::isfinite(edges[count++].cost)) fail_modified_input();
    }
  }
  return count;
}

}  // namespace

Index select_row_edges(const Problem& problem, Index row, double max_cost, Edge* edges) {
  return visit_costs(problem.dense, problem.type, [&](const auto* data) {
    return select_edges(data + row * problem.row_stride, problem.col_count, problem.sign, max_cost,
                        edges);
  });
}

}  // namespace verikern::fast::assignment::bottleneck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment::bottleneck {

HWY_EXPORT(select_row_edges);

const EdgeList* collect_cheap_edges(Call& call, Arena& scratch, const Problem& problem,
                                    double max_cost) {
  auto* lists = scratch.allocate<EdgeList>(problem.row_count);
  auto* selected = scratch.allocate<Edge>(problem.col_count);
  for_each_polled_index(call, problem.row_count, problem.col_count, [&](std::size_t row) {
    const Index count = VERIKERN_DISPATCH(call, select_row_edges)(problem, static_cast<Index>(row),
                                                                  max_cost, selected);
    lists[row] = {.edges = scratch.allocate<Edge>(count), .count = count};
    std::copy_n(selected, count, lists[row].edges);
  });
  return lists;
}

}  // namespace verikern::fast::assignment::bottleneck
#endif
