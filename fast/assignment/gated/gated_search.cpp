#include "assignment/gated/gated_search.hpp"

#include "assignment/integer_dispatch.hpp"
#include "assignment/two_sided_search.hpp"

namespace verikern::fast::assignment {
namespace {

using Outcome = GatedSolution::Outcome;

struct GatedRules {
  static constexpr bool kPrefersPairs = true;
  static bool is_past_last_arc(const auto& /*cost*/) { return false; }
  static bool allows_pair(Index /*member*/, Index /*target*/) { return true; }
  static bool allows_unmatched(Index /*member*/) { return true; }
};

// Lemma (gated-range): returns b such that each cost and dual is at most 2^(b + 1) units.
int bound_magnitude_bits(const Problem& problem, const GatedEdges& edges) {
  const double max_term = std::max(edges.max_magnitude, problem.max_gate_magnitude);
  if (max_term == 0) return 0;
  const int exponent = problem.has_infinite_gates ? get_total_range_exponent(problem, max_term)
                                                  : arith::get_top_bit(max_term);
  return exponent - problem.unit_exponent;
}

template <class Integer>
class GatedSearch {
 public:
  using Side = GraphSide<Integer>;

  GatedSearch(Call& call, Arena& scratch, const Problem& problem, std::span<const GatedEdge> edges)
      : call_(call),
        scratch_(scratch),
        problem_(problem),
        edges_(edges),
        converter_(problem.unit_exponent),
        state_(scratch, problem.row_count, problem.col_count),
        costs_(scratch.allocate<Integer>(edges.size())) {
    const Index row_count = problem.row_count, col_count = problem.col_count;
    auto* const gates = scratch.allocate<Integer>(state_.count_duals());
    auto* const duals = scratch.allocate<Integer>(state_.count_duals());
    convert_gates(problem.unmatched_row_cost, row_count, gates);
    convert_gates(problem.unmatched_col_cost, col_count, gates + row_count);
    std::copy_n(gates, state_.count_duals(), duals);
    rows_ = {row_count, duals, state_.col_of_row, gates};
    cols_ = {col_count, duals + row_count, state_.row_of_col, gates + row_count};
    // A required column first has the unmatched cost 0.
    if (problem.has_infinite_gates)
      std::replace(cols_.duals, cols_.duals + col_count, Side::get_required(), Integer(0));
  }

  std::optional<GatedSolution> run(double max_work) {
    if (const std::span<const Index> contested_rows = match_greedily(); !contested_rows.empty()) {
      build_arcs<true>(rows_);
      OneSidedSearch<Integer> row_search(call_, scratch_, rows_, cols_);
      for (const Index row : contested_rows) {
        if (!match(row_search, row)) return report_violator(row_search, Outcome::infeasible_rows);
        if (row_search.get_work() > max_work) return std::nullopt;
      }
    }
    std::optional<OneSidedSearch<Integer>> col_search;
    for (Index col = 0; problem_.has_infinite_gates && col < cols_.size; ++col) {
      if (!is_required(cols_, col) || cols_.partners[col] != kNone) continue;
      if (!col_search) {
        build_arcs<false>(cols_);
        col_search.emplace(call_, scratch_, cols_, rows_);
      }
      if (!match(*col_search, col)) return report_violator(*col_search, Outcome::infeasible_cols);
      if (col_search->get_work() > max_work) return std::nullopt;
    }
    state_.store_duals(scratch_, rows_.duals);
    return GatedSolution{state_, Outcome::solved};
  }

 private:
  static bool is_required(const Side& side, Index member) {
    return side.unmatched_costs[member] == Side::get_required();
  }

  static bool match(OneSidedSearch<Integer>& search, Index member) {
    if (!search.find_path(member, Side::get_required(), GatedRules{})) return false;
    search.augment();
    return true;
  }

  void convert_gates(const double* gates, Index count, Integer* costs) const {
    const auto convert = [&](double gate) {
      return gate == kInfinity ? Side::get_required() : converter_.to_units(gate);
    };
    if (problem_.has_uniform_gates && count != 0) {
      std::fill_n(costs, count, convert(gates[0]));
    } else {
      std::transform(gates, gates + count, costs, convert);
    }
  }

  // Gives each row its best choice at the initial prices: its first cheapest edge, or else staying
  // unmatched. Returns the rows for which that is not available, which in a tracker's frame are
  // few.
  std::span<const Index> match_greedily() {
    const UnitConverter<Integer> converter = converter_;
    const GatedEdge* const edges = edges_.data();
    Integer *const costs = costs_, *const duals = rows_.duals, *const prices = cols_.duals;
    Index *const col_of_row = rows_.partners, *const row_of_col = cols_.partners;
    const std::size_t edge_count = edges_.size();
    for_each_polled_index(call_, edge_count, [&](std::size_t from_end) {
      const std::size_t k = edge_count - 1 - from_end;
      const auto& [edge, row] = edges[k];
      costs[k] = converter.to_units(edge);
      const Integer reduced_cost = costs[k] - prices[edge.col];
      // A mask, because a branch here would be mispredicted.
      const Index keep_mask = -static_cast<Index>(duals[row] < reduced_cost);
      col_of_row[row] = (col_of_row[row] & keep_mask) | (edge.col & ~keep_mask);
      duals[row] = std::min(duals[row], reduced_cost);
    });
    auto* const contested_rows = scratch_.allocate<Index>(rows_.size);
    std::size_t count = 0;
    for (Index row = 0, row_count = rows_.size; row < row_count; ++row) {
      const Index col = col_of_row[row];
      if (col != kNone && row_of_col[col] == kNone) {
        row_of_col[col] = row;
      } else if (col != kNone || is_required(rows_, row)) {
        col_of_row[row] = kNone;
        contested_rows[count++] = row;
      }
    }
    return {contested_rows, count};
  }

  template <bool kIsRows>
  void build_arcs(Side& side) {
    const GatedEdge* const edges = edges_.data();
    const Integer* const costs = costs_;
    side.build_arcs(scratch_, [&](const auto& visit) {
      for_each_polled_index(call_, edges_.size(), [&](std::size_t k) {
        const Index row = edges[k].row, col = edges[k].edge.col;
        visit(kIsRows ? row : col, Arc<Integer>{costs[k], kIsRows ? col : row});
      });
    });
  }

  GatedSolution report_violator(const OneSidedSearch<Integer>& search, Outcome outcome) {
    const std::span steps = search.get_steps();
    auto* members = scratch_.allocate<Index>(steps.size());
    for (std::size_t k = 0; k < steps.size(); ++k) members[k] = steps[k].member;
    state_.hall_violator_rows = {members, steps.size()};
    if (outcome == Outcome::infeasible_cols) {
      std::swap(state_.col_of_row, state_.row_of_col);
      std::swap(state_.row_count, state_.col_count);
    }
    return {state_, outcome};
  }

  Call& call_;
  Arena& scratch_;
  const Problem& problem_;
  std::span<const GatedEdge> edges_;
  UnitConverter<Integer> converter_;
  SearchState state_;
  /// Of the edges.
  Integer* costs_;
  Side rows_{}, cols_{};
};

}  // namespace

std::optional<GatedSolution> search_gated(Call& call, Arena& scratch, const Problem& problem,
                                          const GatedEdges& edges, double max_work) {
  VERIKERN_ASSERT(problem.is_gated());
  call.record_tier("assignment.gated_search");
  std::optional<GatedSolution> solution;
  run_in_narrowest_integer(
      call, problem, bound_magnitude_bits(problem, edges), [&]<class Integer>() {
        solution = GatedSearch<Integer>(call, scratch, problem, edges.list).run(max_work);
        return SearchStatus::solved;
      });
  return solution;
}

}  // namespace verikern::fast::assignment
