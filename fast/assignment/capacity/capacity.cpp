#include "assignment/capacity/capacity.hpp"

#include <numeric>

#include "assignment/capacity/approx/sampled_prices.hpp"
#include "assignment/capacity/search.hpp"
#include "assignment/capacity/witness.hpp"
#include "assignment/result.hpp"
#include "core/arguments.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment::capacity {
namespace {

// Whether the rows must all be matched, and outnumber the total capacity.
bool lacks_capacity(const Problem& problem, const std::int64_t* capacities) {
  std::int64_t total = 0;
  for (Index col = 0; col < problem.col_count; ++col)
    total += std::min<std::int64_t>(capacities[col], problem.row_count);
  return !problem.has_dummy_cols && total < problem.row_count;
}

// sum += factor * number. The sum has `limb_count` + 2 words.
void add_product(Word* sum, const Word* number, std::size_t limb_count, Word factor) {
  const Word sign = get_sign_extension(number[limb_count - 1]);
  __uint128_t carry = 0;
  for (std::size_t k = 0; k < limb_count + 2; ++k) {
    carry += static_cast<__uint128_t>(k < limb_count ? number[k] : sign) * factor + sum[k];
    sum[k] = static_cast<Word>(carry);
    carry >>= 64;
  }
}

void add_pairs(Arena& output, const Problem& problem, const SearchResult& solution,
               verikern_assignment& result) {
  auto* rows = output.allocate<std::int64_t>(2 * static_cast<std::size_t>(problem.row_count));
  std::int64_t* cols = rows + problem.row_count;
  for (Index row = 0; row < problem.row_count; ++row) {
    if (solution.col_of_row[row] == kNone) continue;
    rows[result.pairs] = row;
    cols[result.pairs++] = solution.col_of_row[row];
  }
  result.rows = rows;
  result.cols = cols;
}

// By complementary slackness the total is the sum of the duals, each column's times its capacity,
// without the penalties of max_cardinality.
void add_duals(Call& call, Arena& output, const Instance& instance, const SearchResult& solution,
               verikern_assignment& result) {
  const Problem& problem = instance.problem;
  const std::size_t row_count = problem.row_count, col_count = problem.col_count;
  const std::size_t limb_count = solution.limb_count;
  const bool has_penalty = problem.has_dummy_cols && problem.unmatched_row_cost == nullptr;
  Word* duals = output.allocate<Word>((row_count + col_count) * limb_count);
  Word* total = output.allocate<Word>(limb_count + 2, 0);
  for_each_polled_index(call, row_count + col_count, limb_count, [&](std::size_t k) {
    const Word* dual = solution.duals + k * limb_count;
    std::copy_n(dual, limb_count, duals + k * limb_count);
    if (k >= row_count) {
      add_product(total, dual, limb_count, instance.capacities[k - row_count]);
    } else if (!has_penalty || solution.col_of_row[k] != kNone) {
      add_words(total, limb_count + 2, dual, limb_count);
    }
  });
  result.total = {total, 1, limb_count + 2, problem.unit_exponent};
  result.row_duals = {duals, row_count, limb_count, problem.unit_exponent};
  result.col_duals = {duals + row_count * limb_count, col_count, limb_count, problem.unit_exponent};
}

}  // namespace

const std::int64_t* read_capacities(Arena& scratch, const verikern_int_vector& argument,
                                    std::size_t col_count) {
  const VectorView<std::int64_t> values = validate_view(argument, "col_capacities");
  if (values.size != 1 && values.size != col_count) {
    fail(Status::invalid_argument, "col_capacities has %zu values, but needs 1 or %zu", values.size,
         col_count);
  }
  auto* capacities = scratch.allocate<std::int64_t>(std::max(col_count, values.size));
  for (std::size_t col = 0; col < values.size; ++col) {
    capacities[col] = read_once(values[col]);
    if (capacities[col] >= 0) continue;
    fail(Status::invalid_argument, "col_capacities[%zu] is %lld; it must not be negative", col,
         static_cast<long long>(capacities[col]));
  }
  if (values.size < col_count) std::fill(capacities + 1, capacities + col_count, capacities[0]);
  return capacities;
}

verikern_assignment solve_assignment(Call& call, Arena& scratch, Arena& output,
                                     const verikern_costs& cost, const Options& options,
                                     verikern_assignment_witness* witness) {
  const Problem problem = read_problem(call, scratch, cost, options);
  VERIKERN_ASSERT(!problem.is_transposed);
  const std::int64_t* capacities = read_capacities(scratch, options.col_capacities, cost.cols);
  if (lacks_capacity(problem, capacities)) {
    const bool* all = scratch.allocate(std::max(cost.rows, cost.cols), true);
    fail_with_witness(call, cost, options, capacities, all, all, witness);
  }
  const std::span rows(scratch.allocate<Index>(cost.rows), cost.rows);
  std::iota(rows.begin(), rows.end(), 0);
  const Instance instance{problem, rows, capacities};
  const double entry_count = problem.sparse != nullptr
                                 ? static_cast<double>(cost.entries)
                                 : static_cast<double>(cost.rows) * static_cast<double>(cost.cols);
  const CandidatePrices candidate = approx_prices_by_sampling(call, scratch, instance, entry_count);
  const SearchResult solution =
      run_search(call, scratch, instance, candidate, SearchGoal::solution);
  if (solution.is_witness_row != nullptr) {
    fail_with_witness(call, cost, options, capacities, solution.is_witness_row,
                      solution.is_witness_col, witness);
  }
  verikern_assignment result{.penalty_exponent = problem.penalty_exponent};
  add_pairs(output, problem, solution, result);
  if (needs_duals(options)) add_duals(call, output, instance, solution, result);
  verify_if_requested(call, cost, options, result);
  return result;
}

void check_loads(Call& call, Arena& scratch, const verikern_costs& cost, const Options& options,
                 std::span<const std::int64_t> pair_cols) {
  const std::int64_t* capacities = read_capacities(scratch, options.col_capacities, cost.cols);
  auto* loads = scratch.allocate<std::int64_t>(cost.cols, 0);
  for_each_polled_index(call, pair_cols.size(), [&](std::size_t pair) {
    const std::int64_t col = pair_cols[pair];
    if (++loads[col] <= capacities[col]) return;
    fail(Status::invalid_argument, "pair %zu exceeds the capacity %lld of column %lld", pair,
         static_cast<long long>(capacities[col]), static_cast<long long>(col));
  });
}

}  // namespace verikern::fast::assignment::capacity
