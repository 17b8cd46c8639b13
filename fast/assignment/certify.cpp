#include "assignment/certify.hpp"

#include <cmath>

#include "assignment/approx/refine.hpp"
#include "assignment/integer_dispatch.hpp"
#include "assignment/policy.hpp"
#include "assignment/tight_graph.hpp"

namespace verikern::fast::assignment {
namespace {

// `unproved` may change at a larger tolerance. `diverged` suggests a negative cycle.
enum class Verdict { optimal, tied, unproved, diverged, overflow };

struct Matching {
  const Index *col_of_row, *row_of_col;
};

// Exact duals under which a matching is tight, by the Bellman-Ford algorithm. Each row's dual is
// the reduced cost of its pair, and a price is lowered whenever an edge is infeasible.
template <class Integer>
class DualRepair {
 public:
  DualRepair(Call& call, Arena& scratch, const Problem& problem, const TightGraph& graph,
             Matching matching, bool requires_unique_optimum)
      : call_(call),
        scratch_(scratch),
        problem_(problem),
        graph_(graph),
        matching_(matching),
        requires_unique_optimum_(requires_unique_optimum),
        converter_(problem.unit_exponent),
        duals_(scratch.allocate<Integer>(problem.row_count + graph.col_count)),
        prices_(duals_ + problem.row_count),
        costs_(scratch.allocate<Integer>(graph.count_edges())) {
    for_each_polled_index(call, graph.count_edges(),
                          [&](std::size_t k) { costs_[k] = converter_.to_units(graph.edges[k]); });
  }

  /// `queue` holds each row once, and is overwritten.
  Verdict repair_duals(Index* queue) {
    for (Index col = 0; col < graph_.col_count; ++col) {
      prices_[col] = floor_to_units(graph_.prices[col]);
      if (!converter_.is_in_range(prices_[col])) return Verdict::overflow;
    }
    const Index size = graph_.row_count;
    bool* is_queued = scratch_.allocate(static_cast<unsigned>(size), true);
    double remaining_edges = policy::get_max_repair_edges(graph_.count_edges());
    PollCounter poller(call_);
    for (Index head = 0, count = size; count > 0;) {
      const Index row = queue[head];
      remaining_edges -= static_cast<double>(graph_.get_edges(row).size());
      if (remaining_edges < 0) return Verdict::diverged;
      if (const Verdict verdict = update_dual(row); verdict != Verdict::optimal) return verdict;
      const Integer dual = get_dual(row);
      for (const Edge& edge : get_edges_to_relax(row)) {
        const Integer max_price = get_cost(edge) - dual;
        if (!(max_price < prices_[edge.col])) continue;
        if (!converter_.is_in_range(max_price)) return Verdict::overflow;
        prices_[edge.col] = max_price;
        const Index owner = matching_.row_of_col[edge.col];
        if (std::exchange(is_queued[owner], true)) continue;
        const Index tail = head - size + count++;
        queue[tail < 0 ? tail + size : tail] = owner;
      }
      is_queued[row] = false;
      head = head + 1 < size ? head + 1 : 0;
      --count;
      poller.add_work(graph_.get_edges(row).size() * kLimbsOf<Integer>);
    }
    return Verdict::optimal;
  }

  /// Lemma (unique-optimum).
  bool has_tight_cycle(Index* order) const {
    const auto is_tight = [&](Index row, const Edge& edge) {
      return get_cost(edge) - prices_[edge.col] == get_dual(row);
    };
    return !sort_topologically(call_, scratch_, graph_, matching_.row_of_col, is_tight, order);
  }

  /// Shifts the duals so that the dummy row's is 0, and moves the price of each dummy column to the
  /// row that holds it.
  void store_duals(SearchState& state) {
    if (graph_.has_dummy_row) {
      for (Index col = 0; col < graph_.col_count; ++col) prices_[col] = prices_[col] + dummy_dual_;
      for (Index row = 0; row < problem_.row_count; ++row) {
        duals_[row] = duals_[row] - dummy_dual_;
        const Index col = matching_.col_of_row[row];
        if (col >= problem_.col_count) duals_[row] = duals_[row] + std::exchange(prices_[col], 0);
      }
    }
    state.store_duals(scratch_, duals_);
  }

 private:
  // The first branch avoids the converter's unpredictable ones. to_units truncates, and its result
  // is a double, so the product is exact.
  Integer floor_to_units(double x) const {
    if constexpr (std::is_same_v<Integer, std::int64_t>) {
      const Integer truncated = converter_.to_units(x);
      const double unit = arith::make_power_of_two(problem_.unit_exponent);
      return truncated - (static_cast<double>(truncated) * unit > x ? 1 : 0);
    } else {
      return converter_.floor_to_units(x);
    }
  }

  const Integer& get_cost(const Edge& edge) const { return costs_[&edge - graph_.edges]; }
  const Integer& get_dual(Index row) const {
    return row < problem_.row_count ? duals_[row] : dummy_dual_;
  }

  // A row's first edge needs no relaxation if it is the row's pair.
  std::span<const Edge> get_edges_to_relax(Index row) const {
    const std::span<const Edge> edges = graph_.get_edges(row);
    return edges.subspan(row < problem_.row_count && edges[0].col == matching_.col_of_row[row]);
  }

  // Sets the row's dual to the greatest reduced cost of its pairs, which must all be in the graph.
  // Returns `optimal` if the edges outside the graph are then feasible.
  Verdict update_dual(Index row) {
    const bool is_dummy = row == problem_.row_count;
    Index missing_count = is_dummy ? graph_.col_count - problem_.row_count : 1;
    std::optional<Integer> dual;
    for (const Edge& edge : graph_.get_edges(row)) {
      if (matching_.row_of_col[edge.col] != row) continue;
      const Integer reduced_cost = get_cost(edge) - prices_[edge.col];
      if (!converter_.is_in_range(reduced_cost)) return Verdict::overflow;
      if (!dual || *dual < reduced_cost) dual = reduced_cost;
      if (--missing_count == 0) break;
    }
    if (!dual || missing_count != 0) return Verdict::unproved;
    (is_dummy ? dummy_dual_ : duals_[row]) = *dual;
    // Lemma (list-bound): each other edge has a reduced cost of at least floor(level) + 1.
    const Integer max_dual =
        floor_to_units(graph_.levels[row]) + (requires_unique_optimum_ ? 0 : 1);
    return max_dual < *dual ? Verdict::unproved : Verdict::optimal;
  }

  Call& call_;
  Arena& scratch_;
  const Problem& problem_;
  const TightGraph& graph_;
  Matching matching_;
  bool requires_unique_optimum_;
  UnitConverter<Integer> converter_;
  Integer *duals_, *prices_, *costs_;
  Integer dummy_dual_ = 0;
};

// Only a guess at the width, since every dual is checked.
int estimate_dual_bits(const Problem& problem, const TightGraph& graph) {
  double max_level = 0;
  for (Index row = 0; row < problem.row_count; ++row)
    max_level = std::max(max_level, std::fabs(graph.levels[row]));
  return max_level == 0 ? 0 : arith::get_top_bit(max_level) - problem.unit_exponent;
}

Verdict certify_at_tolerance(Call& call, Arena& scratch, const Problem& problem,
                             const CandidateAssignment& candidate, bool requires_unique_optimum,
                             SearchState& state) {
  const Index row_count = problem.row_count, col_count = problem.count_all_cols();
  Matching matching{candidate.col_of_row,
                    invert_matching(scratch, candidate.col_of_row, row_count, col_count)};
  if (matching.row_of_col == nullptr || !std::isfinite(candidate.tolerance))
    return Verdict::unproved;
  const std::optional<TightGraph> graph =
      build_tight_graph(call, scratch, problem, candidate, matching.row_of_col,
                        policy::get_max_tight_edges(call, scratch, problem));
  if (!graph) return Verdict::unproved;

  auto* order = scratch.allocate<Index>(2 * static_cast<std::size_t>(graph->row_count));
  Index* const queue = order + graph->row_count;
  const auto is_any_edge = [](Index, const Edge&) { return true; };
  const bool is_acyclic =
      sort_topologically(call, scratch, *graph, matching.row_of_col, is_any_edge, order);
  if (!is_acyclic) {
    matching.col_of_row =
        approx_refine_matching(call, scratch, *graph, matching.row_of_col, problem.unit_exponent);
    matching.row_of_col = invert_matching(scratch, matching.col_of_row, row_count, col_count);
    if (matching.row_of_col == nullptr) return Verdict::unproved;
  }

  Verdict verdict = Verdict::unproved;
  run_in_narrowest_integer(
      call, problem, estimate_dual_bits(problem, *graph), [&]<class Integer>() {
        if (!policy::fits_budget(call, scratch, graph->count_edges(), sizeof(Integer)))
          return SearchStatus::solved;
        DualRepair<Integer> repair(call, scratch, problem, *graph, matching,
                                   requires_unique_optimum);
        std::copy_n(order, graph->row_count, queue);
        verdict = repair.repair_duals(queue);
        if (verdict == Verdict::overflow && !std::is_same_v<Integer, WidestInteger>)
          return SearchStatus::overflow;
        if (verdict != Verdict::optimal) return SearchStatus::solved;
        if (requires_unique_optimum && !is_acyclic && repair.has_tight_cycle(queue)) {
          verdict = Verdict::tied;
        } else {
          for (Index row = 0; row < row_count; ++row) state.match(row, matching.col_of_row[row]);
          repair.store_duals(state);
        }
        return SearchStatus::solved;
      });
  return verdict;
}

}  // namespace

std::optional<Solution> certify_candidate(Call& call, Arena& scratch, const Problem& problem,
                                          CandidateAssignment candidate,
                                          bool requires_unique_optimum) {
  SearchState state(scratch, problem.row_count, problem.count_all_cols());
  // Rounding the prices down to the unit raises a dual by up to one unit.
  const double unit = arith::scale_by_power_of_two(1, problem.unit_exponent);
  if (requires_unique_optimum) candidate.tolerance = std::max(candidate.tolerance, unit / 2);
  for (int attempt = 0; attempt < policy::kMaxCertificationAttempts; ++attempt) {
    const Verdict verdict =
        certify_at_tolerance(call, scratch, problem, candidate, requires_unique_optimum, state);
    if (verdict == Verdict::optimal) {
      call.record_tier("assignment.candidate_accepted");
      return Solution{state, true};
    }
    if (verdict == Verdict::tied) call.record_tier("assignment.candidate_tied");
    if (verdict != Verdict::unproved) break;
    candidate.tolerance = policy::kToleranceGrowth * std::max(candidate.tolerance, 0.0) + unit;
  }
  return std::nullopt;
}

}  // namespace verikern::fast::assignment
