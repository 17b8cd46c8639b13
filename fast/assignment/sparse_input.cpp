#include "assignment/sparse_input.hpp"

#include "assignment/units.hpp"
#include "core/arguments.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {
namespace {

const std::int64_t* copy_row_starts(Arena& scratch, const verikern_costs& cost) {
  auto* row_starts = scratch.allocate<std::int64_t>(cost.rows + 1);
  std::int64_t previous = 0;
  for (std::size_t i = 0; i <= cost.rows; ++i) {
    const std::int64_t start = read_once(cost.row_starts[i]);
    if (start < previous || static_cast<std::uint64_t>(start) > cost.entries) {
      fail(Status::invalid_argument,
           "row_starts[%zu] is %lld; it must ascend from 0 to the %zu entries", i,
           static_cast<long long>(start), cost.entries);
    }
    row_starts[i] = previous = start;
  }
  return row_starts;
}

// Validates the column indices, and sets each list's capacity to its number of entries.
void count_entries(Call& call, Arena& scratch, const verikern_costs& cost,
                   const std::int64_t* row_starts, const Problem& problem) {
  Index* last_row_of_col = scratch.allocate(cost.cols, kNone);
  PollCounter poller(call);
  for (Index row = 0; row < static_cast<Index>(cost.rows); ++row) {
    for (std::int64_t k = row_starts[row]; k < row_starts[row + 1]; ++k) {
      const std::int64_t col = read_once(cost.columns[k]);
      if (static_cast<std::uint64_t>(col) >= cost.cols) {
        fail(Status::invalid_argument, "row %d names column %lld, but there are %zu columns", row,
             static_cast<long long>(col), cost.cols);
      }
      if (std::exchange(last_row_of_col[col], row) == row) {
        fail(Status::invalid_argument, "row %d, column %lld is given twice", row,
             static_cast<long long>(col));
      }
      ++problem.sparse[problem.is_transposed ? col : row].capacity;
    }
    poller.add_work(static_cast<std::size_t>(row_starts[row + 1] - row_starts[row]));
  }
}

// This is the second read of the column indices, so it checks them again.
template <class T>
void fill_lists(Call& call, const verikern_costs& cost, const std::int64_t* row_starts,
                const T* values, bool forbids_nan, Problem& problem) {
  int unit_exponent = kMaxUnitExponent;
  PollCounter poller(call);
  for (Index row = 0; row < static_cast<Index>(cost.rows); ++row) {
    for (std::int64_t k = row_starts[row]; k < row_starts[row + 1]; ++k) {
      const std::int64_t col = read_once(cost.columns[k]);
      if (static_cast<std::uint64_t>(col) >= cost.cols) fail_modified_input();
      const T value = read_once(values[k]);
      if (forbids_nan && std::isnan(value)) continue;
      validate_cost(static_cast<double>(value), problem.sign, row, col);
      const Edge edge =
          make_edge(value, problem.sign, problem.is_transposed ? row : static_cast<Index>(col));
      if (edge.cost == kInfinity) continue;
      unit_exponent = std::min(unit_exponent, get_unit_exponent(edge.cost));
      EdgeList& list = problem.sparse[problem.is_transposed ? col : row];
      if (list.count == list.capacity) fail_modified_input();
      list.edges[list.count++] = edge;
    }
    poller.add_work(static_cast<std::size_t>(row_starts[row + 1] - row_starts[row]));
  }
  problem.unit_exponent =
      std::min(problem.unit_exponent, std::is_integral_v<T> ? 0 : unit_exponent);
}

}  // namespace

void read_sparse(Call& call, Arena& scratch, const verikern_costs& cost, bool forbids_nan,
                 Problem& problem) {
  validate_view(VectorView(cost.row_starts, cost.rows + 1), "row_starts");
  validate_view(VectorView(cost.columns, cost.entries), "columns");
  const std::int64_t* row_starts = copy_row_starts(scratch, cost);
  problem.sparse = scratch.allocate(problem.row_count, EdgeList{.bound = kInfinity});
  count_entries(call, scratch, cost, row_starts, problem);
  Edge* edges = scratch.allocate<Edge>(cost.entries);
  for (Index row = 0; row < problem.row_count; ++row) {
    problem.sparse[row].edges = std::exchange(edges, edges + problem.sparse[row].capacity);
  }
  visit_costs(cost.data, cost.type, [&](const auto* values) {
    validate_view(VectorView(values, cost.entries), "cost");
    fill_lists(call, cost, row_starts, values, forbids_nan, problem);
  });
}

}  // namespace verikern::fast::assignment
