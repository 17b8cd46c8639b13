// Iterative refinement. A better matching differs by alternating cycles, and each of those lies in
// one strongly connected component of the tight graph. So each component is solved again, at the
// scale of its own costs, which resolves about 17 more bits; and so on, recursively.
#include "assignment/approx/refine.hpp"

#include <cmath>

#include "arith/double_bits.hpp"
#include "arith/error_free.hpp"
#include "assignment/approx/solve_f32.hpp"
#include "assignment/list_search.hpp"
#include "assignment/policy.hpp"

namespace verikern::fast::assignment {
namespace {

constexpr double kMaxResidualFraction = 0x1p-6;

using DoubleDouble = arith::Rounded<double>;

DoubleDouble subtract(const Edge& edge, DoubleDouble x) {
  const DoubleDouble difference = arith::two_sum(edge.cost, -x.value);
  return {difference.value, (difference.error + edge.remainder) - x.error};
}

// Calls visit(rows) for each strongly connected component of several rows. R. E. Tarjan,
// "Depth-first search and linear graph algorithms", SIAM Journal on Computing 1(2), 1972.
template <class Visit>
void for_each_component(Call& call, Arena& scratch, const TightGraph& graph,
                        const Index* row_of_col, const Visit& visit) {
  struct Frame {
    const Edge *next, *end;
    Index position, low_link;
  };
  constexpr Index kFinished = std::numeric_limits<Index>::max();
  Index* position_of_row = scratch.allocate(graph.row_count, kNone);
  auto* stack = scratch.allocate<Index>(graph.row_count);
  auto* frames = scratch.allocate<Frame>(graph.row_count);
  Index stack_size = 0, depth = 0;
  PollCounter poller(call);
  const auto push_row = [&](Index row) {
    const std::span<const Edge> edges = graph.get_edges(row);
    frames[depth++] = {edges.data(), edges.data() + edges.size(), stack_size, stack_size};
    position_of_row[row] = stack_size;
    stack[stack_size++] = row;
    poller.add_work(edges.size());
  };
  for (Index root = 0; root < graph.row_count; ++root) {
    if (position_of_row[root] == kNone && graph.get_edges(root).size() > 1) push_row(root);
    while (depth > 0) {
      Frame& frame = frames[depth - 1];
      const Edge* next = frame.next;
      Index low_link = frame.low_link;
      for (; next != frame.end && position_of_row[row_of_col[next->col]] != kNone; ++next)
        low_link = std::min(low_link, position_of_row[row_of_col[next->col]]);
      if (next != frame.end) {
        frame = {next + 1, frame.end, frame.position, low_link};
        push_row(row_of_col[next->col]);
        continue;
      }
      --depth;
      if (low_link < frame.position) {
        frames[depth - 1].low_link = std::min(frames[depth - 1].low_link, low_link);
        continue;
      }
      const std::span<const Index> rows(stack + frame.position, stack + stack_size);
      if (rows.size() > 1) visit(rows);
      for (const Index row : rows) position_of_row[row] = kFinished;
      stack_size = frame.position;
    }
  }
}

// One component as a square problem. Line k is a column and the row that holds it, so the dummy row
// appears once for each of its columns that the component reaches.
class Component {
 public:
  Component(Arena& scratch, const TightGraph& graph, const Index* row_of_col)
      : graph_(graph),
        row_of_col_(row_of_col),
        is_member_(scratch.allocate(graph.row_count, false)),
        line_of_col_(scratch.allocate(graph.col_count, kNone)),
        lines_(scratch.allocate<Line>(graph.col_count)) {}

  /// Finds the lines by breadth-first search, with duals under which its tree is tight.
  void load(Call& call, std::span<const Index> rows) {
    for (const Line& line : std::span(lines_, size_)) line_of_col_[line.col] = kNone;
    for (const Index row : rows) is_member_[row] = true;
    size_ = 0;
    add_line(graph_.get_edges(std::min(rows[0], rows[1]))[0].col, {0, 0});
    PollCounter poller(call);
    bool has_scanned_dummy_row = false;
    for (Index k = 0; k < size_; ++k) {
      Line& line = lines_[k];
      const std::span<const Edge> edges = graph_.get_edges(line.row);
      // The dummy row's edges are sorted by column.
      const bool is_dummy = line.row == graph_.count_real_rows();
      const Edge& pair =
          is_dummy ? *std::ranges::lower_bound(edges, line.col, {}, &Edge::col) : edges[0];
      line.dual = subtract(pair, line.price);
      if (is_dummy && std::exchange(has_scanned_dummy_row, true)) continue;
      for (const Edge& edge : edges) {
        const Index owner = row_of_col_[edge.col];
        if (line_of_col_[edge.col] == kNone && is_member_[owner] && owner != line.row)
          add_line(edge.col, subtract(edge, line.dual));
      }
      poller.add_work(edges.size());
    }
    for (const Index row : rows) is_member_[row] = false;
  }

  Index get_size() const { return size_; }
  Index get_row(Index line) const { return lines_[line].row; }
  Index get_col(Index line) const { return lines_[line].col; }

  /// Calls visit(row's line, column's line, cost, residual) for each edge within the component.
  /// The residual is the cost minus both duals.
  template <class Visit>
  void for_each_edge(Call& call, const Visit& visit) const {
    PollCounter poller(call);
    for (Index k = 0; k < size_; ++k) {
      const DoubleDouble dual = lines_[k].dual;
      for (const Edge& edge : graph_.get_edges(lines_[k].row)) {
        const Index other = line_of_col_[edge.col];
        if (other == kNone) continue;
        const DoubleDouble rest = subtract(edge, dual), price = lines_[other].price;
        visit(k, other, edge.cost, (rest.value - price.value) + (rest.error - price.error));
      }
      poller.add_work(graph_.get_edges(lines_[k].row).size());
    }
  }

 private:
  struct Line {
    Index row, col;
    DoubleDouble dual, price;
  };

  void add_line(Index col, DoubleDouble price) {
    line_of_col_[col] = size_;
    lines_[size_++] = {row_of_col_[col], col, {0, 0}, price};
  }

  const TightGraph& graph_;
  const Index* row_of_col_;
  bool* is_member_;
  Index* line_of_col_;
  Line* lines_;
  Index size_ = 0;
};

class Refiner {
 public:
  Refiner(Call& call, Arena& scratch, double max_entry_count)
      : call_(call), scratch_(scratch), remaining_entries_(max_entry_count) {}

  Index* refine_matching(const TightGraph& graph, const Index* row_of_col, int unit_exponent,
                         int depth) {
    auto* col_of_row = scratch_.allocate<Index>(graph.row_count);
    for (Index col = 0; col < graph.col_count; ++col) col_of_row[row_of_col[col]] = col;
    Component component(scratch_, graph, row_of_col);
    for_each_component(call_, scratch_, graph, row_of_col, [&](std::span<const Index> rows) {
      component.load(call_, rows);
      const Index* permutation = solve_component(component, graph.row_count, unit_exponent, depth);
      for (Index k = 0; permutation != nullptr && k < component.get_size(); ++k)
        col_of_row[component.get_row(k)] = component.get_col(permutation[k]);
    });
    return col_of_row;
  }

 private:
  // Returns each line's new column, as a line; or null to keep the matching.
  const Index* solve_component(const Component& component, Index parent_size, int unit_exponent,
                               int depth) {
    const Index size = component.get_size();
    const double entry_count = static_cast<double>(size) * size;
    if (entry_count > remaining_entries_) return nullptr;
    double max_cost = 0, min_residual = 0, max_residual = 0;
    component.for_each_edge(call_, [&](Index, Index, double cost, double residual) {
      max_cost = std::max(max_cost, std::fabs(cost));
      min_residual = std::min(min_residual, residual);
      max_residual = std::max(max_residual, std::fabs(residual));
    });
    // Near ties have small residuals. Other components keep their costs, since a residual would
    // absorb a cost that is negligible beside the others.
    const bool uses_residuals = max_residual < kMaxResidualFraction * max_cost;
    const double magnitude = uses_residuals ? max_residual : max_cost;
    if ((uses_residuals && min_residual == 0) || max_residual == 0 || magnitude == 0 ||
        !std::isfinite(magnitude))
      return nullptr;
    remaining_entries_ -= entry_count;

    const int shift = -arith::get_top_bit(magnitude);
    const auto width = static_cast<std::size_t>(size);
    double* costs = scratch_.allocate(width * width, kInfinity);
    component.for_each_edge(call_, [&](Index row, Index col, double cost, double residual) {
      costs[row * width + col] =
          arith::scale_by_power_of_two(uses_residuals ? residual : cost, shift);
    });
    const Problem problem{
        .row_count = size,
        .col_count = size,
        .unit_exponent = std::clamp(unit_exponent + shift, arith::kMinUnitExponent, 0),
        .dense = costs,
        .row_stride = size};
    // The parent has already failed on the same costs at the same scale.
    if (!uses_residuals && size == parent_size && depth > 0) return solve_exactly(problem);
    return solve_subproblem(problem, depth + 1);
  }

  const Index* solve_exactly(const Problem& problem) {
    SearchState state(scratch_, problem.row_count, problem.col_count);
    EdgeLists lists(call_, scratch_, problem);
    const SearchStatus status =
        search_lists(call_, scratch_, problem, lists, state, /*use_scipy_ties=*/false, {});
    return status == SearchStatus::solved ? state.col_of_row : nullptr;
  }

  const Index* solve_subproblem(const Problem& problem, int depth) {
    const Index size = problem.row_count;
    const std::optional<CandidateAssignment> candidate = approx_solve_f32(call_, scratch_, problem);
    if (!candidate) return nullptr;
    const Index* row_of_col = invert_matching(scratch_, candidate->col_of_row, size, size);
    if (row_of_col == nullptr) return nullptr;
    if (!(candidate->tolerance > 0) || depth == policy::kMaxRefinementDepth)
      return candidate->col_of_row;
    const std::optional<TightGraph> graph =
        build_tight_graph(call_, scratch_, problem, *candidate, row_of_col,
                          policy::get_max_tight_edges(call_, scratch_, problem));
    return graph ? refine_matching(*graph, row_of_col, problem.unit_exponent, depth)
                 : candidate->col_of_row;
  }

  Call& call_;
  Arena& scratch_;
  double remaining_entries_;
};

}  // namespace

const Index* approx_refine_matching(Call& call, Arena& scratch, const TightGraph& graph,
                                    const Index* row_of_col, int unit_exponent) {
  call.record_tier("assignment.refinement");
  Refiner refiner(call, scratch,
                  policy::get_max_refined_entries(call, scratch, graph.row_count, graph.col_count));
  Index* col_of_row = refiner.refine_matching(graph, row_of_col, unit_exponent, 0);
  corrupt_candidate(std::span(col_of_row, graph.count_real_rows()));
  return col_of_row;
}

}  // namespace verikern::fast::assignment
