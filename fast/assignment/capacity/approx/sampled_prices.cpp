// Under the prices of a random sample, a column of capacity k receives k + O(sqrt(k)) rows, so few
// paths remain. The sample is itself solved from the prices of a smaller one.
#include "assignment/capacity/approx/sampled_prices.hpp"

#include "assignment/capacity/policy.hpp"
#include "assignment/capacity/row_scanner.hpp"
#include "core/corruption.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment::capacity {
namespace {

// Takes one row from each block, so sorted rows are sampled evenly and periodic ones without bias.
std::span<const Index> sample_rows(Arena& scratch, std::span<const Index> rows) {
  const std::size_t count = rows.size() / policy::kSampleStride;
  auto* sample = scratch.allocate<Index>(count);
  std::uint64_t state = count;
  for (std::size_t k = 0; k < count; ++k) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    sample[k] = rows[k * policy::kSampleStride + (state >> 40) % policy::kSampleStride];
  }
  return {sample, count};
}

// Each remainder carries to the next column, so the total is the scaled total rounded up.
const std::int64_t* scale_capacities(Arena& scratch, const Instance& instance,
                                     std::int64_t sample_size) {
  const auto row_count = static_cast<std::int64_t>(instance.rows.size());
  auto* scaled = scratch.allocate<std::int64_t>(instance.problem.col_count);
  std::int64_t remainder = row_count - 1;
  for (Index col = 0; col < instance.problem.col_count; ++col) {
    remainder += std::min(instance.capacities[col], 2 * row_count) * sample_size;
    scaled[col] = remainder / row_count;
    remainder %= row_count;
  }
  return scaled;
}

// Returns by how many rows the columns exceed their capacities if each row takes its cheapest.
double count_excess_rows(Call& call, Arena& scratch, const Instance& instance) {
  const Problem& problem = instance.problem;
  RowScanner scanner(call, scratch, problem);
  for (Index col = 0; problem.unmatched_col_cost != nullptr && col < problem.col_count; ++col) {
    if (problem.unmatched_col_cost[col] != kInfinity)
      scanner.set_price(col, problem.unmatched_col_cost[col]);
  }
  Index* loads = scratch.allocate<Index>(problem.col_count, 0);
  PollCounter poller(call);
  double excess = 0;
  for (const Index row : instance.rows) {
    const Index position = scanner.scan_row(row).position;
    poller.add_work(scanner.count_positions(row) + 1);
    if (position == kNone) continue;
    const Index col = scanner.get_col(row, position);
    if (++loads[col] > instance.capacities[col]) ++excess;
  }
  return excess;
}

CandidatePrices solve_sample(Call& call, Arena& scratch, const Instance& instance) {
  if (instance.rows.size() < policy::kMinSampledRows) return {};
  call.record_tier("assignment.capacity_sample");
  const std::span<const Index> rows = sample_rows(scratch, instance.rows);
  const Instance sample{instance.problem, rows,
                        scale_capacities(scratch, instance, std::ssize(rows))};
  const CandidatePrices start = solve_sample(call, scratch, sample);
  const CandidatePrices prices =
      run_search(call, scratch, sample, start, SearchGoal::prices).prices;
  corrupt_candidate(std::span(prices.words, instance.problem.col_count * prices.limb_count));
  return prices;
}

}  // namespace

CandidatePrices approx_prices_by_sampling(Call& call, Arena& scratch, const Instance& instance,
                                          double entry_count) {
  const auto row_count = static_cast<double>(instance.rows.size());
  const auto col_count = static_cast<double>(instance.problem.col_count);
  if (instance.rows.size() < policy::kMinSampledRows ||
      !policy::should_sample(col_count, entry_count))
    return {};
  if (policy::is_sample_expensive(row_count, col_count) &&
      count_excess_rows(call, scratch, instance) <=
          policy::estimate_excess_after_sample(row_count, col_count))
    return {};
  return solve_sample(call, scratch, instance);
}

}  // namespace verikern::fast::assignment::capacity
