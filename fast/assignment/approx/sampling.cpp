#include "assignment/approx/sampling.hpp"

#include <array>
#include <cmath>

#include "arith/double_bits.hpp"
#include "arith/rounding.hpp"
#include "assignment/approx/minor.hpp"
#include "core/corruption.hpp"

namespace verikern::fast::assignment {
namespace {

// Relative differences that are attributed to rounding.
constexpr double kTiedSumTolerance = 0x1p-50, kTightEdgeTolerance = 0x1p-48;
// A cost is a sentinel if its excess over the least is this many times that of the second least.
constexpr double kSentinelRatio = 0x1p20;

// get_cost(line, k) is entry k of a row or a column.
template <class GetCost>
bool has_duplicate_line(Index line_count, Index line_length, const GetCost& get_cost) {
  constexpr Index kSampleCount = 2;
  for (Index line = 0; line < kSampleCount; ++line) {
    for (Index other = line + 1; other < line_count; ++other) {
      Index k = 0;
      while (k < line_length && get_cost(line, k) == get_cost(other, k)) ++k;
      if (k == line_length) return true;
    }
  }
  return false;
}

double sample_row_range(const Problem& problem, Index row) {
  constexpr Index kSampleCount = 15;
  const Index edge_count = problem.sparse[row].count;
  std::array<double, kSampleCount> costs;
  costs.fill(kInfinity);
  Index finite_count = 0;
  for (Index sample = 0; sample < kSampleCount && edge_count > 0; ++sample) {
    const auto index = static_cast<Index>(std::int64_t{edge_count} * sample / kSampleCount);
    costs[finite_count++] = problem.sparse[row].edges[index].cost;
  }
  if (finite_count == 0) return 0;
  std::ranges::sort(costs);
  Index median = finite_count / 2;
  while (median > 1 && costs[1] > costs[0] &&
         costs[median] - costs[0] > kSentinelRatio * (costs[1] - costs[0]))
    --median;
  return costs[median] - costs[0];
}

}  // namespace

CandidateMinorStatistics sample_minors(const Problem& problem) {
  constexpr std::uint32_t kSampleCount = 16;
  CandidateMinorStatistics statistics;
  for (std::uint32_t sample = 0; sample < kSampleCount; ++sample) {
    const Minor minor(problem, sample);
    const double sum = std::fabs(minor.diagonal_sum);
    const bool is_tied =
        std::fabs(minor.antidiagonal_sum - minor.diagonal_sum) < sum * kTiedSumTolerance;
    statistics.tied_count += is_tied ? 1 : 0;
    statistics.min_sum = std::min({statistics.min_sum, sum, std::fabs(minor.antidiagonal_sum)});
    statistics.max_sum = std::max(statistics.max_sum, sum);
    statistics.min_tied_sum = std::min(statistics.min_tied_sum, is_tied ? sum : kInfinity);
  }
  corrupt_candidate(statistics.tied_count);
  corrupt_candidate(statistics.min_sum);
  corrupt_candidate(statistics.min_tied_sum);
  corrupt_candidate(statistics.max_sum);
  return statistics;
}

double sample_float_scale(const Problem& problem) {
  // A unit in this range belongs to costs that floats hold, unless their exponents vary widely.
  constexpr int kMinOrdinaryUnit = -120, kMaxOrdinaryUnit = 10;
  constexpr int kScaledUnit = -40, kMinOrdinaryExponent = -50, kMaxShift = 1000;
  constexpr Index kSampleCount = 16;
  int shift = 0;
  if (problem.unit_exponent > kMaxOrdinaryUnit) {
    shift = kScaledUnit - problem.unit_exponent;
  } else if (problem.unit_exponent < kMinOrdinaryUnit && problem.row_minima.cols != nullptr) {
    // Among likelihoods, only the rows' best costs are large.
    double max_magnitude = 0;
    for (Index sample = 0; sample < kSampleCount; ++sample) {
      const Minor minor(problem, sample);
      for (const Index col : {minor.first_col, problem.row_minima.cols[minor.first_row]}) {
        const double magnitude = std::fabs(problem.get_cost(minor.first_row, col));
        if (magnitude < kInfinity) max_magnitude = std::max(max_magnitude, magnitude);
      }
    }
    if (max_magnitude != 0 && arith::get_top_bit(max_magnitude) < kMinOrdinaryExponent)
      shift = std::min(-arith::get_top_bit(max_magnitude), kMaxShift);
  }
  return arith::make_power_of_two(shift);
}

bool sample_duplicate_lines(const Problem& problem) {
  bool has_duplicate = visit_costs(problem.dense, problem.type, [&](const auto* data) {
    const auto get_row_entry = [&](Index i, Index j) { return data[i * problem.row_stride + j]; };
    const auto get_col_entry = [&](Index j, Index i) { return get_row_entry(i, j); };
    return has_duplicate_line(problem.row_count, problem.col_count, get_row_entry) ||
           has_duplicate_line(problem.col_count, problem.row_count, get_col_entry);
  });
  corrupt_candidate(has_duplicate);
  return has_duplicate;
}

double sample_cost_range(const Problem& problem) {
  constexpr Index kSampleCount = 15;
  std::array<double, kSampleCount> ranges;
  for (Index sample = 0; sample < kSampleCount; ++sample) {
    const auto row =
        static_cast<Index>(std::int64_t{problem.row_count} * (2 * sample + 1) / (2 * kSampleCount));
    ranges[sample] = sample_row_range(problem, row);
  }
  std::ranges::sort(ranges);
  double median_range = ranges[kSampleCount / 2];
  corrupt_candidate(median_range);
  return median_range;
}

double sample_tight_edges_per_row(Arena& scratch, const Problem& problem,
                                  const SearchState& state) {
  constexpr Index kSampleCount = 16;
  if (state.duals == nullptr) return 0;
  double edges_per_row = 0;
  auto* duals = scratch.allocate<double>(state.count_duals());
  for (Index k = 0; k < state.count_duals(); ++k)
    duals[k] = arith::round_to_double(state.get_dual(k), problem.unit_exponent);
  const auto is_tight = [&](Index row, Index col) {
    const double row_dual = duals[row], price = duals[state.row_count + col];
    return problem.get_cost(row, col) - row_dual - price <=
           kTightEdgeTolerance * (std::fabs(row_dual) - price);
  };
  for (Index sample = 0; sample < kSampleCount; ++sample) {
    const auto row = static_cast<Index>(std::int64_t{state.next_row} * sample / kSampleCount);
    for (Index col = 0; col < problem.col_count; ++col)
      edges_per_row += is_tight(row, col) ? 1.0 / kSampleCount : 0;
  }
  corrupt_candidate(edges_per_row);
  return edges_per_row;
}

}  // namespace verikern::fast::assignment
