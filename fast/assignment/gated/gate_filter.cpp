#include "assignment/gated/gate_filter.hpp"

#include "assignment/dense_copy.hpp"
#include "assignment/entry_filter.hpp"
#include "assignment/units.hpp"
#include "core/arguments.hpp"

namespace verikern::fast::assignment {
namespace {

// With one gate for all pairs, short contiguous lines are filtered together up to this size.
constexpr std::uint32_t kSegmentSize = 1024;

// A line is a row of `lines`, which is contiguous. `kAreRows` tells whether it is a problem's row.
template <class T, bool kAreRows>
std::optional<GatedEdges> filter_lines(Call& call, Arena& scratch, MatrixView<T> lines,
                                       bool forbids_nan, std::size_t max_count, Problem& problem) {
  const auto line_count = static_cast<std::uint32_t>(lines.rows);
  const auto line_size = static_cast<std::uint32_t>(lines.cols);
  const double* const line_gates =
      kAreRows ? problem.unmatched_row_cost : problem.unmatched_col_cost;
  const double* const entry_gates =
      kAreRows ? problem.unmatched_col_cost : problem.unmatched_row_cost;
  const bool is_uniform = problem.has_uniform_gates;
  const bool is_flat = is_uniform && lines.row_stride == static_cast<std::ptrdiff_t>(line_size);
  const std::uint32_t lines_per_segment =
      is_flat ? std::clamp(kSegmentSize / line_size, 1U, line_count) : 1;
  const double sign = problem.sign;
  EntryFilter filter(
      call, scratch, lines.data, problem.type,
      {lines_per_segment * line_size, sign, is_uniform ? nullptr : entry_gates, forbids_nan});
  GatedEdge* const edges = scratch.allocate<GatedEdge>(max_count);
  std::size_t count = 0;
  int unit_exponent = std::is_integral_v<T> ? 0 : kMaxUnitExponent;
  double max_magnitude = 0;
  for (std::uint32_t first = 0; first < line_count; first += lines_per_segment) {
    const std::ptrdiff_t offset = static_cast<std::ptrdiff_t>(first) * lines.row_stride;
    const std::uint32_t size = std::min(lines_per_segment, line_count - first) * line_size;
    const double bound = line_gates[first] + (is_uniform ? entry_gates[0] : 0);
    for (const Index position : filter.select(offset, size, bound)) {
      const auto line =
          static_cast<Index>(first + static_cast<std::uint32_t>(position) / line_size);
      const auto index = static_cast<Index>(static_cast<std::uint32_t>(position) % line_size);
      const Edge edge =
          make_edge(read_once(lines.data[offset + position]), sign, kAreRows ? index : line);
      const double magnitude = std::fabs(edge.cost);
      if (!(magnitude < kInfinity) || count == max_count) [[unlikely]] {
        if (edge.cost == kInfinity) continue;
        return std::nullopt;
      }
      if constexpr (!std::is_integral_v<T>)
        unit_exponent = std::min(unit_exponent, get_unit_exponent(magnitude));
      max_magnitude = std::max(max_magnitude, magnitude);
      edges[count++] = {edge, kAreRows ? line : index};
    }
  }
  problem.unit_exponent = std::min(problem.unit_exponent, unit_exponent);
  return GatedEdges{{edges, count}, max_magnitude};
}

}  // namespace

std::optional<GatedEdges> filter_by_gates(Call& call, Arena& scratch, const verikern_costs& cost,
                                          bool forbids_nan, double max_count, Problem& problem) {
  VERIKERN_ASSERT(problem.is_gated() && cost.row_starts == nullptr && problem.row_count != 0);
  const double entry_count = static_cast<double>(problem.row_count) * problem.col_count;
  const double capacity = std::min(max_count, entry_count);
  call.check_budget(capacity * sizeof(GatedEdge), 0, "the assignment");
  const auto edge_capacity = static_cast<std::size_t>(capacity);
  return visit_costs(cost.data, cost.type, [&]<class T>(const T* data) {
    MatrixView<T> matrix = validate_view(
        MatrixView(data, cost.rows, cost.cols, cost.row_stride, cost.col_stride), "cost");
    if (problem.is_transposed) matrix = matrix.transposed();
    if (matrix.col_stride != 1 && matrix.row_stride == 1) {
      return filter_lines<T, false>(call, scratch, matrix.transposed(), forbids_nan, edge_capacity,
                                    problem);
    }
    if (matrix.col_stride != 1)
      matrix = {copy_to_row_major(call, scratch, matrix), matrix.rows, matrix.cols};
    return filter_lines<T, true>(call, scratch, matrix, forbids_nan, edge_capacity, problem);
  });
}

GatedEdges list_sparse_edges(Call& call, Arena& scratch, const Problem& problem) {
  std::size_t count = 0;
  for (const EdgeList& list : std::span(problem.sparse, problem.row_count)) count += list.count;
  GatedEdge* const edges = scratch.allocate<GatedEdge>(count);
  GatedEdge* next = edges;
  double max_magnitude = 0;
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    for (const Edge& edge : problem.sparse[row]) {
      *next++ = {edge, row};
      max_magnitude = std::max(max_magnitude, std::fabs(edge.cost));
    }
    poller.add_work(problem.sparse[row].count);
  }
  return {{edges, count}, max_magnitude};
}

}  // namespace verikern::fast::assignment
