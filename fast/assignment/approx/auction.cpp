// An auction with epsilon scaling, in doubles. D. P. Bertsekas, "The auction algorithm: a
// distributed relaxation method for the assignment problem", Annals of Operations Research 14,
// 1988. Prices are duals here, so a bid lowers one.
#include "assignment/approx/auction.hpp"

#include "assignment/approx/sampling.hpp"
#include "assignment/policy.hpp"
#include "assignment/row_scans.hpp"

namespace verikern::fast::assignment {
namespace {

// No bid exceeds the cost range, so below this no price overflows.
constexpr double kMaxCostRange = 0x1p900;

class Auction {
 public:
  Auction(Arena& scratch, const Problem& problem, EdgeLists& lists, const AuctionSchedule& schedule,
          double cost_range, double max_cost_ns)
      : lists_(lists),
        prices_(lists.get_price_bounds()),
        row_count_(problem.row_count),
        max_unmatched_rows_(problem.row_count / schedule.rows_per_unmatched_row),
        bid_fraction_(schedule.bid_fraction),
        cost_range_(cost_range),
        deadline_ns_(lists.get_estimated_cost_ns() + max_cost_ns),
        bids_(scratch.allocate(problem.row_count, Edge{0, kNone, 0})),
        row_of_col_(scratch.allocate(problem.col_count, kNone)),
        bidding_rows_(scratch.allocate<Index>(problem.row_count)),
        slackness_violation_(scratch.allocate(problem.row_count, kInfinity)) {}

  /// Rows bid until each has a column within `epsilon` of its best. Returns false if that exceeds
  /// the cost limit, or if a row has no edge.
  bool run_phase(double epsilon) {
    Index count = 0;
    for (Index row = 0; row < row_count_; ++row) {
      if (slackness_violation_[row] <= epsilon) continue;
      const Index col = bids_[row].col;
      if (col != kNone && row_of_col_[col] == row) row_of_col_[col] = kNone;
      bidding_rows_[count++] = row;
    }
    while (count > max_unmatched_rows_) {
      Index outbid_count = 0;
      for (Index k = 0; k < count; ++k) {
        if (k + 8 < count) lists_.prefetch_header(bidding_rows_[k + 8]);
        if (k + 4 < count) lists_.prefetch_edges(bidding_rows_[k + 4]);
        const Index row = bidding_rows_[k];
        if (!place_bid(row, epsilon)) return false;
        bidding_rows_[outbid_count] = std::exchange(row_of_col_[bids_[row].col], row);
        outbid_count += bidding_rows_[outbid_count] != kNone ? 1 : 0;
      }
      count = outbid_count;
    }
    for (Index k = 0; k < count; ++k) slackness_violation_[bidding_rows_[k]] = kInfinity;
    return true;
  }

  /// Updates the violations, and counts the rows whose column is not their best.
  Index update_violations() {
    Index count = 0;
    for (Index row = 0; row < row_count_; ++row) {
      double& violation = slackness_violation_[row];
      if (violation > 0 && violation < kInfinity) {
        violation = bids_[row].cost - prices_[bids_[row].col] - find_best_edges(row).best;
      }
      count += violation > 0 ? 1 : 0;
    }
    return count;
  }

  /// The column of the row's last bid, which another row may have taken since; or kNone.
  Index get_col(Index row) const { return bids_[row].col; }

 private:
  struct BestEdges {
    const Edge* edge = nullptr;
    /// The least two reduced costs in the list.
    double best = kInfinity, second = kInfinity;
  };

  BestEdges find_best_edges(Index row) {
    const EdgeList& list = lists_.get_list(row);
    lists_.add_cost(policy::estimate_bid_ns(list.count));
    const double* prices = prices_;
    BestEdges result;
    for (const Edge& edge : list) {
      const double reduced_cost = edge.cost - prices[edge.col];
      result.second = std::min(result.second, std::max(result.best, reduced_cost));
      result.edge = reduced_cost < result.best ? &edge : result.edge;
      result.best = std::min(result.best, reduced_cost);
    }
    return result;
  }

  bool place_bid(Index row, double epsilon) {
    const BestEdges choice = find_best_edges(row);
    if (choice.edge == nullptr || lists_.get_estimated_cost_ns() > deadline_ns_) return false;
    const double gap = std::min(choice.second - choice.best, cost_range_);
    const double increment = std::max(epsilon, bid_fraction_ * gap);
    const Index col = choice.edge->col;
    bids_[row] = *choice.edge;
    slackness_violation_[row] = increment - gap;
    lists_.lower_price_bound(col, prices_[col] - increment);
    return true;
  }

  EdgeLists& lists_;
  const double* prices_;
  Index row_count_, max_unmatched_rows_;
  double bid_fraction_, cost_range_, deadline_ns_;
  Edge* bids_;
  Index *row_of_col_, *bidding_rows_;
  /// An upper bound on the reduced cost of each row's column, minus that of its best column.
  double* slackness_violation_;
};

}  // namespace

std::optional<CandidateAssignment> approx_solve_by_auction(Call& call, Arena& scratch,
                                                           const Problem& problem, EdgeLists& lists,
                                                           double max_cost_ns) {
  const double cost_range = sample_cost_range(problem);
  if (!(cost_range > 0 && cost_range < kMaxCostRange)) return std::nullopt;
  call.record_tier("assignment.auction");
  const AuctionSchedule schedule = policy::get_auction_schedule();
  Auction auction(scratch, problem, lists, schedule, cost_range, max_cost_ns);
  double epsilon = cost_range * schedule.initial_epsilon_fraction;
  for (int phase = 0; phase < schedule.max_phases; ++phase, epsilon /= schedule.epsilon_divisor) {
    if (!auction.run_phase(epsilon)) {
      if (phase == 0) return std::nullopt;
      break;
    }
    if (auction.update_violations() <= schedule.max_violating_fraction * problem.row_count) break;
  }
  auto* col_of_row = scratch.allocate<Index>(problem.row_count);
  for (Index row = 0; row < problem.row_count; ++row) col_of_row[row] = auction.get_col(row);
  double* prices = allocate_prices(scratch, problem.col_count);
  std::copy_n(lists.get_price_bounds(), problem.col_count, prices);
  return make_candidate(problem, col_of_row, prices);
}

}  // namespace verikern::fast::assignment
