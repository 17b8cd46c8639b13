// The frontier of a search over edge lists: a heap of columns, in integers of any width.
#pragma once

#include "assignment/column_order.hpp"
#include "assignment/edge_lists.hpp"
#include "assignment/heap.hpp"
#include "assignment/policy.hpp"
#include "assignment/search.hpp"
#include "assignment/units.hpp"

namespace verikern::fast::assignment {

/// A search of such a problem starts from zero duals, as Lemma (row-minimum) requires.
inline bool has_row_minima(const Problem& problem) {
  return problem.row_minima.cols != nullptr && problem.sparse == nullptr && !problem.has_dummy_cols;
}

template <class Integer>
class ListFrontier {
 public:
  using Converter = UnitConverter<Integer>;

  ListFrontier(Arena& scratch, const Problem& problem, EdgeLists& lists, const SearchState& state,
               const PathSearch<Integer>& search, bool use_scipy_ties)
      : converter(problem.unit_exponent),
        problem_(problem),
        lists_(lists),
        row_of_col_(state.row_of_col),
        steps_(search.steps),
        columns_(scratch.allocate(state.col_count, Column{0, get_unreached(), 0})),
        reached_cols_(scratch),
        level_cols_(scratch),
        nearest_unmatched_cols_(scratch),
        col_heap_(scratch),
        bound_heap_(scratch) {
    if (!Converter::kIsBuiltIn) filters_ = scratch.allocate(state.col_count, ColumnFilter{});
    if (use_scipy_ties) order_.initialize(scratch, state.col_count);
  }

  static bool is_in_range(const Integer& x) { return Converter::is_in_range(x); }
  static Integer normalize(const Integer& x) { return x; }
  /// 7 L, which exceeds the magnitude of every distance: Lemma (integer-range).
  static const Integer& get_unreached() {
    static constexpr auto kUnreached = shift_left<Integer>(7, Converter::kLimitBits);
    return kUnreached;
  }

  /// Lemma (row-minimum).
  Index find_row_minimum(Index row, Integer& cost) const {
    if (!has_row_minima(problem_)) return kNone;
    const Edge edge = problem_.get_edge(row, problem_.row_minima.cols[row]);
    if (row_of_col_[edge.col] != kNone || !(edge.cost < kInfinity)) return kNone;
    const Integer minimum = converter.to_units(edge);
    if (!is_in_range(minimum)) return kNone;
    cost = minimum;
    return edge.col;
  }

  void relax(Index step, Index row, const Integer& offset) {
    if (step == 0) start_path();
    if (problem_.has_dummy_cols)
      relax_edge(problem_.col_count + row, offset + get_dummy_col_cost(row), step);
    relax_list(step);
  }

  Index pop_nearest(Integer& distance) {
    distance = find_min_distance();
    const auto is_earlier = [this](Index a, Index b) {
      return order_.get_positions()[a] < order_.get_positions()[b];
    };
    if (!nearest_unmatched_cols_.empty() && distance == ceiling_) {
      const ArenaVector<Index>& cols = nearest_unmatched_cols_;
      return order_.is_initialized() ? *std::max_element(cols.begin(), cols.end(), is_earlier)
                                     : cols[0];
    }
    if (is_level_exhausted()) {
      if (col_heap_.empty() || ceiling_ < col_heap_.top().key) return kNone;
      start_level();
    }
    Index* next = level_cols_.begin() + level_pop_count_++;
    if (order_.is_initialized()) {
      lists_.add_cost(static_cast<double>(level_cols_.end() - next));
      std::iter_swap(next, std::min_element(next, level_cols_.end(), is_earlier));
      order_.remove(*next);
    }
    return *next;
  }

  Index get_predecessor(Index col, Index /*step*/) const { return columns_[col].predecessor; }

  void set_price(Index col, const Integer& price) {
    VERIKERN_ASSERT(is_in_range(price));
    columns_[col].price = price;
    const bool lowers_price_bound = problem_.sparse == nullptr && col < problem_.col_count;
    if (!lowers_price_bound && Converter::kIsBuiltIn) return;
    const double price_bound = converter.to_upper_bound(price);
    if (lowers_price_bound) lists_.lower_price_bound(col, price_bound);
    if (!Converter::kIsBuiltIn) filters_[col].price_bound = price_bound;
  }

  Integer get_dummy_col_cost(Index row) const {
    return problem_.unmatched_row_cost != nullptr
               ? converter.to_units(problem_.unmatched_row_cost[row])
               : converter.floor_to_units(1, problem_.penalty_exponent);
  }

  const Converter converter;

 private:
  struct Column {
    Integer price, distance;
    Index predecessor;
  };

  /// Bounds in doubles that let the multi-limb types skip edges. Rounding is monotone.
  struct ColumnFilter {
    /// Not below the price.
    double price_bound;
    /// The least offset + cost on path number `path_id`, rounded from an upper bound.
    double min_sum;
    std::uint64_t path_id;
  };

  bool is_level_exhausted() const { return level_pop_count_ == level_cols_.size(); }

  void start_path() {
    for (const Index col : reached_cols_) columns_[col].distance = get_unreached();
    reached_cols_.clear();
    level_cols_.clear();
    nearest_unmatched_cols_.clear();
    col_heap_.clear();
    bound_heap_.clear();
    level_pop_count_ = 0;
    level_distance_ = -get_unreached();
    ceiling_ = get_unreached();
    ++path_id_;
    order_.reset();
  }

  void relax_list(Index step) {
    const Integer offset = steps_[step].offset;
    const EdgeList& list = lists_.get_list(steps_[step].row);
    if constexpr (Converter::kIsBuiltIn) {
      for (const Edge& edge : list) relax_edge(edge.col, offset + converter.to_units(edge), step);
    } else {
      relax_filtered_edges(list, offset, step);
    }
    lists_.add_cost(policy::estimate_list_scan_ns(list.count, kLimbsOf<Integer>));
    if (list.bound == kInfinity) return;
    // Lemma (list-bound).
    const Integer min_unlisted_distance = offset + converter.floor_to_units(list.bound) + 1;
    if (!(ceiling_ < min_unlisted_distance)) bound_heap_.push({min_unlisted_distance, step});
  }

  // Multi-limb addition is slow: skip edges whose lower bound exceeds `ceiling_` or the column's
  // current distance.
  void relax_filtered_edges(const EdgeList& list, const Integer& offset, Index step) {
    const double max_offset = converter.to_upper_bound(offset);
    const double min_offset = converter.to_lower_bound(offset);
    // The cheapest unmatched column goes first, because it gives the lowest ceiling.
    double max_reduced_cost = bound_useful_reduced_cost(offset), min_reduced_cost = kInfinity;
    const Edge* first_edge = nullptr;
    for (const Edge& edge : list) {
      const double reduced_cost = edge.cost - filters_[edge.col].price_bound;
      const bool is_best = (row_of_col_[edge.col] == kNone) & (reduced_cost < min_reduced_cost);
      first_edge = is_best ? &edge : first_edge;
      min_reduced_cost = is_best ? reduced_cost : min_reduced_cost;
    }
    if (min_reduced_cost > max_reduced_cost) first_edge = nullptr;
    if (first_edge != nullptr &&
        relax_edge(first_edge->col, offset + converter.to_units(*first_edge), step))
      max_reduced_cost = bound_useful_reduced_cost(offset);
    for (const Edge& edge : list) {
      if (&edge == first_edge) continue;
      ColumnFilter& filter = filters_[edge.col];
      if (edge.remainder == 0) {
        if (edge.cost - filter.price_bound > max_reduced_cost) continue;
        if (filter.path_id != path_id_) filter = {filter.price_bound, kInfinity, path_id_};
        if (min_offset + edge.cost > filter.min_sum) continue;
        filter.min_sum = std::min(filter.min_sum, max_offset + edge.cost);
      }
      if (relax_edge(edge.col, offset + converter.to_units(edge), step))
        max_reduced_cost = bound_useful_reduced_cost(offset);
    }
  }

  // A distance beyond the limit must not be skipped, because it reveals an overflow.
  double bound_useful_reduced_cost(const Integer& offset) const {
    return is_in_range(ceiling_) ? converter.to_upper_bound(ceiling_ - offset) : kInfinity;
  }

  // `sum` is the step's offset plus the edge's cost. Returns whether `ceiling_` may have decreased.
  [[gnu::always_inline]] bool relax_edge(Index col, const Integer& sum, Index step) {
    Column& column = columns_[col];
    const Integer distance = sum - column.price;
    if (std::min(ceiling_, column.distance) < distance) return false;
    if (distance == column.distance) {  // an extended list may belong to an earlier step
      column.predecessor = std::min(column.predecessor, step);
      return false;
    }
    // Feasible duals exclude this. The check ensures that no column is popped twice.
    if (distance < level_distance_) [[unlikely]] {
      fail_modified_input();
    }
    if (column.distance == get_unreached()) reached_cols_.push_back(col);
    column.distance = distance;
    column.predecessor = step;
    if (row_of_col_[col] == kNone) {
      if (distance < ceiling_) nearest_unmatched_cols_.clear();
      ceiling_ = distance;
      nearest_unmatched_cols_.push_back(col);
      return true;
    }
    if (distance == level_distance_) {
      level_cols_.push_back(col);
    } else {
      col_heap_.push({distance, col});
    }
    return false;
  }

  // Extends lists until no unlisted edge can give a smaller distance. SciPy's tie rule also needs
  // every edge that gives an equal one.
  Integer find_min_distance() {
    for (;;) {
      Integer distance = level_distance_;
      if (is_level_exhausted()) {
        while (!col_heap_.empty() && columns_[col_heap_.top().item].distance < col_heap_.top().key)
          col_heap_.pop();
        distance = col_heap_.empty() ? ceiling_ : col_heap_.top().key;
      }
      distance = std::min(distance, ceiling_);
      if (bound_heap_.empty() || distance < bound_heap_.top().key) return distance;
      if (!order_.is_initialized() && distance == bound_heap_.top().key &&
          (distance < ceiling_ || !nearest_unmatched_cols_.empty()))
        return distance;
      const Index step = bound_heap_.pop();
      lists_.extend_list(steps_[step].row);
      relax_list(step);
    }
  }

  void start_level() {
    level_cols_.clear();
    level_pop_count_ = 0;
    level_distance_ = col_heap_.top().key;
    do {
      const Index col = col_heap_.pop();
      if (columns_[col].distance == level_distance_) level_cols_.push_back(col);
    } while (!col_heap_.empty() && col_heap_.top().key == level_distance_);
    VERIKERN_ASSERT(!level_cols_.empty());
  }

  const Problem& problem_;
  EdgeLists& lists_;
  const Index* row_of_col_;
  const SearchStep<Integer>* steps_;
  Column* columns_;
  ColumnOrder order_;
  ArenaVector<Index> reached_cols_;
  /// The matched columns at level_distance_. The first level_pop_count_ of them are popped.
  ArenaVector<Index> level_cols_;
  std::size_t level_pop_count_ = 0;
  Integer level_distance_ = 0;
  /// The unmatched columns at the distance ceiling_, which bounds the path's length.
  ArenaVector<Index> nearest_unmatched_cols_;
  Integer ceiling_ = 0;
  /// The matched columns beyond the level. An entry whose key exceeds its distance is stale.
  Heap<Integer> col_heap_;
  /// For each step whose list is incomplete, the least distance that an unlisted edge could give.
  Heap<Integer> bound_heap_;
  ColumnFilter* filters_ = nullptr;
  std::uint64_t path_id_ = 0;
};

}  // namespace verikern::fast::assignment
