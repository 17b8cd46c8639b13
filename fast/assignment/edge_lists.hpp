// Lazy edge lists: Lemma (list-bound). Searching a few cheap edges of each row, and the others only
// on demand, follows A. Volgenant, "Linear and semi-assignment problems: a core oriented approach",
// Computers & Operations Research 23(10), 1996.
#pragma once

#include "assignment/problem.hpp"

namespace verikern::fast::assignment {

/// A sparse problem's lists are complete. A dense problem's hold the edges of least reduced cost,
/// and are extended when a search reaches their bound.
///
/// The class keeps a price bound for each column, which can only decrease, and computes every cost
/// and list bound itself. So no sequence of calls breaks the invariant of EdgeList for prices at
/// or below the price bounds, and a heuristic may use the lists before an exact search does.
class EdgeLists {
 public:
  /// The price bounds start at the columns' unmatched costs.
  EdgeLists(Call& call, Arena& scratch, const Problem& problem);

  const EdgeList& get_list(Index row) {
    VERIKERN_ASSERT(0 <= row && row < problem_.row_count);
    if (lists_[row].bound == -kInfinity) [[unlikely]] {
      build_list(row, -kInfinity);
    }
    return lists_[row];
  }
  void prefetch_header(Index row) const { __builtin_prefetch(lists_ + row); }
  void prefetch_edges(Index row) const {
    for (const int index : {0, 4, 8})
      __builtin_prefetch(lists_[row].edges + std::min(index, lists_[row].count));
  }

  /// Increases the row's bound, which must be finite.
  void extend_list(Index row);

  const double* get_price_bounds() const { return price_bounds_; }
  /// Ignores an increase, NaN and -infinity.
  void lower_price_bound(Index col, double price) {
    VERIKERN_ASSERT(0 <= col && col < problem_.col_count);
    price_bounds_[col] = std::min(price_bounds_[col], price > -kInfinity ? price : kInfinity);
  }

  /// A model of the time that all users of the lists have spent. It is deterministic.
  double get_estimated_cost_ns() const { return estimated_cost_ns_; }
  /// About once per millisecond, this counts the cost against max_work and polls for cancellation.
  void add_cost(double nanoseconds) {
    estimated_cost_ns_ += nanoseconds;
    if (estimated_cost_ns_ > next_metering_ns_) [[unlikely]] {
      meter_work("the assignment");
    }
  }
  void meter_work(const char* job);

 private:
  static constexpr double kMeteringIntervalNs = 1e6;

  void build_list(Index row, double floor);
  void store_list(Index row, Index count, double bound);
  double limit_retries(double floor);

  Call& call_;
  Arena& scratch_;
  const Problem& problem_;
  EdgeList* lists_;
  double* price_bounds_;
  double* reduced_costs_ = nullptr;
  Index* selected_cols_ = nullptr;
  std::int64_t retry_count_ = 0;
  double estimated_cost_ns_ = 0, next_metering_ns_ = kMeteringIntervalNs;
};

}  // namespace verikern::fast::assignment
