#include "assignment/tight_graph.hpp"

#include <cmath>

#include "assignment/policy.hpp"
#include "assignment/row_scans.hpp"
#include "assignment/steps.hpp"

namespace verikern::fast::assignment {
namespace {

// Any level is sound. The relative term keeps the rounding of the sum from absorbing the tolerance.
double compute_level(double cost, double price, double tolerance) {
  const double reduced_cost = compute_reduced_cost(cost, price);
  return reduced_cost + (tolerance + 0x1p-50 * std::fabs(reduced_cost));
}

// An attempt with too few edges ends early, so that the attempts together cost about one pass.
std::optional<std::span<const NearTightEdge>> find_real_edges(
    Call& call, Arena& scratch, const Problem& problem, const Index* col_of_row,
    const double* prices, const double* levels, Index max_edge_count) {
  for (std::int64_t limit = policy::get_initial_tight_edge_limit(problem.row_count);;
       limit *= policy::kTightEdgeLimitGrowth) {
    const auto edges =
        find_near_tight_edges(call, scratch, problem, col_of_row, prices, levels,
                              static_cast<Index>(std::min<std::int64_t>(limit, max_edge_count)));
    if (edges || limit >= max_edge_count) return edges;
  }
}

}  // namespace

const Index* invert_matching(Arena& scratch, const Index* col_of_row, Index row_count,
                             Index col_count) {
  Index* row_of_col = scratch.allocate(col_count, row_count);
  for (Index row = 0; row < row_count; ++row) {
    const Index col = col_of_row[row];
    if (col < 0 || col >= col_count || row_of_col[col] != row_count) return nullptr;
    row_of_col[col] = row;
  }
  return row_of_col;
}

std::optional<TightGraph> build_tight_graph(Call& call, Arena& scratch, const Problem& problem,
                                            const CandidateAssignment& candidate,
                                            const Index* row_of_col, Index max_edge_count) {
  VERIKERN_ASSERT(problem.dense != nullptr &&
                  problem.has_dummy_cols == (problem.unmatched_row_cost != nullptr));
  const Index row_count = problem.row_count, col_count = problem.count_all_cols();
  auto* prices = scratch.allocate<double>(get_padded_width(col_count), 0);
  for (Index col = 0; col < problem.col_count; ++col) {
    prices[col] = candidate.prices[col];
    if (!std::isfinite(prices[col])) return std::nullopt;
  }
  const auto get_dummy_edge = [&](Index row) {
    return Edge{problem.has_dummy_cols ? problem.unmatched_row_cost[row] : kInfinity,
                problem.col_count + row, 0};
  };
  auto* pairs = scratch.allocate<Edge>(row_count);
  auto* levels = scratch.allocate<double>(row_count + 1);
  for (Index row = 0; row < row_count; ++row) {
    const Index col = candidate.col_of_row[row];
    pairs[row] = col < problem.col_count ? problem.get_edge(row, col) : get_dummy_edge(row);
    levels[row] = compute_level(pairs[row].cost, prices[col], candidate.tolerance);
    if (pairs[row].col != col || !std::isfinite(levels[row])) return std::nullopt;
  }
  const auto real_edges =
      find_real_edges(call, scratch, problem, candidate.col_of_row, prices, levels, max_edge_count);
  if (!real_edges) return std::nullopt;

  const bool has_dummy_row = col_count > row_count;
  auto* row_starts = scratch.allocate<std::size_t>(row_count + 2);
  auto* edges =
      scratch.allocate<Edge>(real_edges->size() + 2 * static_cast<std::size_t>(col_count));
  std::size_t count = 0;
  auto next = real_edges->begin();
  PollCounter poller(call);
  for (Index row = 0; row < row_count; ++row) {
    row_starts[row] = count;
    edges[count++] = pairs[row];
    for (; next != real_edges->end() && next->row == row; ++next)
      edges[count++] = problem.get_edge(row, next->col);
    if (pairs[row].col < problem.col_count && get_dummy_edge(row).cost <= levels[row])
      edges[count++] = get_dummy_edge(row);
    poller.add_work(count - row_starts[row]);
  }
  row_starts[row_count] = count;
  levels[row_count] = candidate.tolerance;
  for (Index col = 0; has_dummy_row && col < col_count; ++col) {
    edges[count] = {problem.get_unmatched_col_cost(col), col, 0};
    const bool is_slack = compute_reduced_cost(edges[count].cost, prices[col]) > levels[row_count];
    count += is_slack && row_of_col[col] != row_count ? 0 : 1;
  }
  row_starts[row_count + 1] = count;
  return TightGraph{has_dummy_row ? row_count + 1 : row_count,
                    col_count,
                    has_dummy_row,
                    prices,
                    levels,
                    row_starts,
                    edges};
}

}  // namespace verikern::fast::assignment
