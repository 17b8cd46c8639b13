// The threshold algorithm: R. Burkard, M. Dell'Amico and S. Martello, "Assignment Problems", SIAM,
// 2009, chapter 6. It collects cheap edges until they hold an assignment, and then bisects their
// costs.
#include "assignment/bottleneck/threshold_search.hpp"

#include <cfloat>

#include "assignment/bottleneck/cheap_edges.hpp"
#include "assignment/bottleneck/matcher.hpp"
#include "assignment/bottleneck/policy.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment::bottleneck {
namespace {

// Ascending limits for collect_cheap_edges, from a sample of dense costs. The last is DBL_MAX.
class CostQuantiles {
 public:
  CostQuantiles(Call& call, Arena& scratch, const Problem& problem) : poller_(call) {
    const std::size_t row_count = problem.row_count, col_count = problem.col_count;
    if (problem.sparse != nullptr || col_count <= 2 * policy::kFirstEdgesPerRow) return;
    // A sample of at most an eighth of the entries.
    const std::size_t size = col_count / 8 * std::min<std::size_t>(row_count, 8);
    sample_ = {scratch.allocate<double>(size), size};
    rank_ =
        1 + static_cast<std::size_t>(std::uint64_t{policy::kFirstEdgesPerRow} * size / col_count);
    std::uint64_t state = 0;
    const auto draw_index = [&](std::size_t count) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      return static_cast<Index>((state >> 32) * count >> 32);
    };
    for (double& value : sample_) {
      const Index row = draw_index(row_count);
      const double cost = problem.get_cost(row, draw_index(col_count));
      value = cost < DBL_MAX ? cost : DBL_MAX;
      poller_.add_work(16);
    }
  }

  double get_next_limit() {
    for (; rank_ < sample_.size(); rank_ *= policy::kEdgeGrowthFactor) {
      std::ranges::nth_element(sample_, sample_.begin() + static_cast<std::ptrdiff_t>(rank_),
                               make_polling_comparator(poller_, std::less()));
      if (sample_[rank_] > limit_) return limit_ = sample_[rank_];
    }
    return DBL_MAX;
  }

 private:
  PollCounter poller_;
  std::span<double> sample_;
  std::size_t rank_ = 0;
  double limit_ = -kInfinity;
};

// Every row needs an edge, and so does every column if none can stay empty. Returns the least
// threshold that gives them one, or kAdmitsAll if the lists have none.
Threshold compute_lower_bound(Call& call, Arena& scratch, const Problem& problem,
                              const EdgeList* lists, const std::int64_t* capacities) {
  std::int64_t total_capacity = 0;
  for (Index col = 0; col < problem.col_count; ++col)
    total_capacity += std::min<std::int64_t>(capacities[col], problem.row_count);
  Threshold* col_minima = scratch.allocate(problem.col_count, kAdmitsAll);
  Threshold bound = kAdmitsNone;
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    Threshold minimum = kAdmitsAll;
    for (const Edge& edge : lists[row]) {
      if (minimum.admits(edge)) minimum = Threshold::from_edge(edge);
      if (col_minima[edge.col].admits(edge)) col_minima[edge.col] = Threshold::from_edge(edge);
    }
    bound = std::max(bound, minimum);
    poller.add_work(lists[row].count + 1);
  }
  for (Index col = 0; col < problem.col_count; ++col) {
    const std::int64_t capacity = std::min<std::int64_t>(capacities[col], problem.row_count);
    if (total_capacity - capacity < problem.row_count) bound = std::max(bound, col_minima[col]);
  }
  return bound;
}

Threshold find_max_listed_cost(Call& call, const Problem& problem, const EdgeList* lists) {
  Threshold max_cost = kAdmitsNone;
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    for (const Edge& edge : lists[row]) {
      if (!max_cost.admits(edge)) max_cost = Threshold::from_edge(edge);
    }
    poller.add_work(lists[row].count + 1);
  }
  return max_cost;
}

// Requires that `matcher` has just matched every row, and that `lower` admits no assignment.
Threshold bisect_costs(Call& call, Arena& scratch, const Problem& problem, const EdgeList* lists,
                       Matcher& matcher, Threshold lower) {
  Threshold upper = matcher.find_max_cost();
  if (lower == upper.get_predecessor()) return upper;
  PollCounter poller(call);
  ArenaVector<Threshold> costs(scratch);
  for (Index row = 0; row < problem.row_count; ++row) {
    for (const Edge& edge : lists[row]) {
      if (!lower.admits(edge) && upper.get_predecessor().admits(edge))
        costs.push_back(Threshold::from_edge(edge));
    }
    poller.add_work(lists[row].count + 1);
  }
  for (Threshold* end = costs.end(); end != costs.begin();) {
    constexpr std::ptrdiff_t kSampleSize = 15;
    const std::ptrdiff_t count = end - costs.begin();
    Threshold sample[kSampleSize];
    for (std::ptrdiff_t k = 0; k < kSampleSize; ++k)
      sample[k] = costs[static_cast<std::size_t>(std::int64_t{count} * k / kSampleSize)];
    std::ranges::sort(sample);
    const Threshold median = sample[kSampleSize / 2];
    if (matcher.match_rows(lists, median)) {
      upper = matcher.find_max_cost();
    } else {
      lower = median;
    }
    end = std::remove_if(costs.begin(), end, [&](const Threshold& cost) {
      poller.add_work(1);
      return cost <= lower || cost >= upper;
    });
  }
  return upper;
}

}  // namespace

std::optional<LeastThreshold> find_least_threshold(Call& call, Arena& scratch,
                                                   const Problem& problem,
                                                   const std::int64_t* capacities) {
  Matcher matcher(call, scratch, problem.row_count, problem.col_count, capacities);
  CostQuantiles quantiles(call, scratch, problem);
  const EdgeList* lists = problem.sparse;
  // Admits no assignment.
  Threshold lower = kAdmitsNone;
  for (double limit = -kInfinity;;) {
    if (limit == DBL_MAX || problem.col_count == 0) return std::nullopt;
    limit = quantiles.get_next_limit();
    if (problem.sparse == nullptr) lists = collect_cheap_edges(call, scratch, problem, limit);
    const Threshold bound = compute_lower_bound(call, scratch, problem, lists, capacities);
    if (bound == kAdmitsAll) continue;
    if (bound > lower) {
      lower = bound.get_predecessor();
      if (matcher.match_rows(lists, bound)) break;
      lower = bound;
    }
    if (matcher.match_rows(lists, kAdmitsAll)) break;
    lower = std::max(lower, find_max_listed_cost(call, problem, lists));
  }
  const Threshold threshold = bisect_costs(call, scratch, problem, lists, matcher, lower);
  // Lists that two passes have read differently may contradict each other.
  if (matcher.match_rows(lists, threshold.get_predecessor())) fail_modified_input();
  bool* is_violator_row = scratch.allocate<bool>(problem.row_count);
  bool* is_violator_col = scratch.allocate<bool>(problem.col_count);
  for (Index row = 0; row < problem.row_count; ++row)
    is_violator_row[row] = matcher.is_violator_row(row);
  for (Index col = 0; col < problem.col_count; ++col)
    is_violator_col[col] = matcher.is_violator_col(col);
  return LeastThreshold{threshold, lists, is_violator_row, is_violator_col};
}

}  // namespace verikern::fast::assignment::bottleneck
