#include "assignment/gated/most_pairs.hpp"

#include "assignment/entry_filter.hpp"
#include "assignment/units.hpp"

namespace verikern::fast::assignment {
namespace {

// Breadth-first searches for augmenting paths of tight edges.
class TightPathSearch {
 public:
  TightPathSearch(Call& call, Arena& scratch, const Problem& problem, SearchState& optimum)
      : problem_(problem),
        state_(optimum),
        converter_(problem.unit_exponent),
        filter_(call, scratch, problem, bound_prices(scratch)),
        predecessors_(scratch.allocate(problem.col_count, kNone)),
        reached_cols_(scratch),
        poller_(call) {}

  void augment_from(Index start) {
    reached_cols_.clear();
    Index last_col = scan_row(start);
    for (std::size_t k = 0; last_col == kNone && k < reached_cols_.size(); ++k)
      last_col = scan_row(state_.row_of_col[reached_cols_[k]]);
    // No later path can use a column that a failed search reached, so those stay marked.
    if (last_col == kNone) return;
    for (Index col = last_col, row = kNone; row != start;) {
      row = predecessors_[col];
      const Index previous_col = state_.col_of_row[row];
      state_.match(row, col);
      col = previous_col;
    }
    for (const Index col : reached_cols_) predecessors_[col] = kNone;
    predecessors_[last_col] = kNone;
  }

 private:
  double bound_dual(Index k) const {
    return arith::round_to_double(state_.get_dual(k), problem_.unit_exponent, arith::Rounding::up);
  }

  const double* bound_prices(Arena& scratch) const {
    auto* bounds = scratch.allocate<double>(problem_.col_count);
    for (Index col = 0; col < problem_.col_count; ++col)
      bounds[col] = std::max(bound_dual(state_.row_count + col), kMinBound);
    return bounds;
  }

  bool is_tight(Index row, const Edge& edge) {
    poller_.add_work(4 * kWidestLimbs);
    return state_.load_dual<WidestInteger>(row) +
               state_.load_dual<WidestInteger>(state_.row_count + edge.col) ==
           converter_.to_units(edge);
  }

  // Returns an unmatched column that `row` reaches, or else enqueues the matched ones.
  Index scan_row(Index row) {
    const double row_bound = std::max(bound_dual(row), kMinBound);
    Index unmatched_col = kNone;
    for (const bool is_matched : {false, true}) {
      filter_.for_each_edge(row, row_bound, [&](const Edge& edge) {
        if (unmatched_col != kNone || (state_.row_of_col[edge.col] != kNone) != is_matched ||
            predecessors_[edge.col] != kNone || !is_tight(row, edge))
          return;
        predecessors_[edge.col] = row;
        if (is_matched) return reached_cols_.push_back(edge.col);
        unmatched_col = edge.col;
      });
      if (unmatched_col != kNone) break;
    }
    return unmatched_col;
  }

  static constexpr double kMinBound = std::numeric_limits<double>::lowest();

  const Problem& problem_;
  SearchState& state_;
  UnitConverter<WidestInteger> converter_;
  EdgeFilter filter_;
  Index* predecessors_;
  ArenaVector<Index> reached_cols_;
  PollCounter poller_;
};

}  // namespace

void maximize_pair_count(Call& call, Arena& scratch, const Problem& problem, SearchState& optimum) {
  std::optional<TightPathSearch> search;
  for (Index row = 0; row < problem.row_count; ++row) {
    if (problem.is_real_col(optimum.col_of_row[row])) continue;
    if (!search) search.emplace(call, scratch, problem, optimum);
    search->augment_from(row);
  }
}

}  // namespace verikern::fast::assignment
