#include "assignment/edge_lists.hpp"

#include "arith/outward.hpp"
#include "assignment/policy.hpp"
#include "assignment/row_scans.hpp"

namespace verikern::fast::assignment {

EdgeLists::EdgeLists(Call& call, Arena& scratch, const Problem& problem)
    : call_(call),
      scratch_(scratch),
      problem_(problem),
      lists_(problem.sparse),
      price_bounds_(allocate_prices(scratch, problem.col_count)) {
  for (Index col = 0; col < problem.col_count; ++col)
    price_bounds_[col] = problem.get_unmatched_col_cost(col);
  if (problem.sparse != nullptr) return;
  const std::size_t width = get_padded_width(problem.col_count);
  lists_ = scratch.allocate(problem.row_count, EdgeList{});
  reduced_costs_ = scratch.allocate(width, kInfinity);
  selected_cols_ = scratch.allocate<Index>(width + 2);
}

// Lists every edge whose reduced cost is at most `floor`, and about twenty more.
void EdgeLists::build_list(Index row, double floor) {
  VERIKERN_ASSERT(problem_.sparse == nullptr);
  for (;;) {
    add_cost(policy::estimate_list_build_ns(problem_.col_count));
    const double threshold =
        compute_reduced_costs(call_, problem_, row, price_bounds_, floor, reduced_costs_);
    // Values equal to the threshold are excluded: there may be thousands that no search needs.
    const double bound = threshold < kInfinity ? arith::next_down(threshold) : kInfinity;
    const Index count =
        select_cols(call_, problem_.col_count, reduced_costs_, bound, selected_cols_);
    if (bound == kInfinity || (count != 0 && bound != -kInfinity))
      return store_list(row, count, bound);
    floor = limit_retries(threshold);
  }
}

void EdgeLists::store_list(Index row, Index count, double bound) {
  EdgeList& list = lists_[row];
  if (count > list.capacity) {
    list.capacity = std::min(problem_.col_count, std::max(count + count / 2, 2 * list.capacity));
    list.edges = scratch_.allocate<Edge>(list.capacity);
  }
  Edge* next = list.edges;
  visit_costs(problem_.dense, problem_.type, [&](const auto* data) {
    const auto* costs = data + row * problem_.row_stride;
    for (const Index col : std::span(selected_cols_, count)) {
      const Edge edge = make_edge(costs[col], problem_.sign, col);
      *next = edge;
      next += edge.cost < kInfinity ? 1 : 0;
    }
  });
  list.count = static_cast<Index>(next - list.edges);
  list.bound = bound;
  add_cost(count);
}

void EdgeLists::extend_list(Index row) {
  const EdgeList& list = lists_[row];
  VERIKERN_ASSERT(list.bound < kInfinity);
  double floor = arith::next_up(list.bound);
  if (list.count > policy::kMaxShortListSize) {
    // A long list doubles its range, so a row that needs most of its edges takes few extensions.
    double min_reduced_cost = floor;
    for (const Edge& edge : list)
      min_reduced_cost = std::min(min_reduced_cost, edge.cost - price_bounds_[edge.col]);
    floor += floor - min_reduced_cost;
  }
  build_list(row, limit_retries(floor));
}

// Bounds every loop that extends a list, even if the costs change between reads. An infinite floor
// gives a complete list, which is never extended.
double EdgeLists::limit_retries(double floor) {
  const std::int64_t max_retries = std::int64_t{problem_.row_count} * problem_.col_count;
  return ++retry_count_ > max_retries ? kInfinity : floor;
}

void EdgeLists::meter_work(const char* job) {
  const double metered_ns = next_metering_ns_ - kMeteringIntervalNs;
  next_metering_ns_ = estimated_cost_ns_ + kMeteringIntervalNs;
  call_.consume_work(estimated_cost_ns_ - metered_ns, job);
}

}  // namespace verikern::fast::assignment
