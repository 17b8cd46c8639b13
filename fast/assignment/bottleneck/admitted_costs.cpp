#include "assignment/bottleneck/admitted_costs.hpp"

#include <numeric>

#include "assignment/bottleneck/policy.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment::bottleneck {

verikern_costs make_admitted_costs(Call& call, Arena& scratch, const verikern_costs& cost,
                                   const Problem& problem, const EdgeList* lists,
                                   Threshold threshold) {
  PollCounter poller(call);
  // Calls visit(row, col, edge) in the caller's orientation.
  const auto for_each_edge = [&](const auto& visit) {
    for (Index row = 0; row < problem.row_count; ++row) {
      for (const Edge& edge : lists[row]) {
        if (!threshold.admits(edge)) continue;
        visit(static_cast<std::size_t>(problem.is_transposed ? edge.col : row),
              static_cast<std::size_t>(problem.is_transposed ? row : edge.col), edge);
      }
      poller.add_work(lists[row].count + 1);
    }
  };
  // Element i + 2 counts row i, so that element i + 1 can then be row i's write position.
  auto* row_starts = scratch.allocate<std::int64_t>(cost.rows + 2, 0);
  bool has_remainder = false;
  for_each_edge([&](std::size_t row, std::size_t, const Edge& edge) {
    ++row_starts[row + 2];
    has_remainder |= edge.remainder != 0;
  });
  std::partial_sum(row_starts, row_starts + cost.rows + 2, row_starts);
  const auto edge_count = static_cast<std::size_t>(row_starts[cost.rows + 1]);
  const double entry_count = static_cast<double>(cost.rows) * static_cast<double>(cost.cols);
  if (static_cast<double>(edge_count) == entry_count) return cost;

  verikern_costs admitted{.type = VERIKERN_FLOAT64, .rows = cost.rows, .cols = cost.cols};
  if (!has_remainder && policy::should_copy_densely(static_cast<double>(edge_count), entry_count)) {
    auto* values = scratch.allocate<double>(cost.rows * cost.cols);
    fill_polling(call, values, cost.rows * cost.cols, problem.sign * kInfinity);
    // The layout is that of `problem`, so the solver reads the copy in place.
    admitted.row_stride = problem.is_transposed ? 1 : problem.col_count;
    admitted.col_stride = problem.is_transposed ? problem.col_count : 1;
    for_each_edge([&](std::size_t row, std::size_t col, const Edge& edge) {
      values[row * admitted.row_stride + col * admitted.col_stride] = problem.sign * edge.cost;
    });
    admitted.data = values;
    return admitted;
  }
  auto* columns = scratch.allocate<std::int64_t>(edge_count);
  auto* integers = has_remainder ? scratch.allocate<std::int64_t>(edge_count) : nullptr;
  auto* reals = has_remainder ? nullptr : scratch.allocate<double>(edge_count);
  for_each_edge([&](std::size_t row, std::size_t col, const Edge& edge) {
    const std::int64_t entry = row_starts[row + 1]++;
    columns[entry] = static_cast<std::int64_t>(col);
    if (has_remainder) {
      integers[entry] = restore_integer(Threshold::from_edge(edge), problem.sign);
    } else {
      reals[entry] = problem.sign * edge.cost;
    }
  });
  admitted.data = has_remainder ? static_cast<const void*>(integers) : reals;
  admitted.type = has_remainder ? VERIKERN_INT64 : VERIKERN_FLOAT64;
  admitted.row_starts = row_starts;
  admitted.columns = columns;
  admitted.entries = edge_count;
  return admitted;
}

}  // namespace verikern::fast::assignment::bottleneck
