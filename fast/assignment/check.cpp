// Checks of an answer that the caller supplies.
#include "assignment/capacity/capacity.hpp"
#include "assignment/optimum.hpp"
#include "assignment/result.hpp"
#include "assignment/verify/certificate.hpp"

namespace verikern::fast::assignment {
namespace {

// The pairs' rows, or their columns.
struct PairIndices {
  std::span<const std::int64_t> indices;
  /// For each row or column, the last pair that uses it, or kNone.
  const Index* pair_of_index;
};

// Rejects an index that is out of range or, unless `allows_repeats` is set, repeated.
PairIndices read_indices(Arena& scratch, VectorView<std::int64_t> indices, std::size_t count,
                         const char* name, bool allows_repeats) {
  Index* pair_of_index = scratch.allocate(count, kNone);
  // More than `count` indices include a repeated one.
  auto* copy =
      scratch.allocate<std::int64_t>(allows_repeats ? indices.size : std::min(indices.size, count));
  for (std::size_t pair = 0; pair < indices.size; ++pair) {
    const auto index = static_cast<long long>(read_once(indices[pair]));
    if (static_cast<std::uint64_t>(index) >= count) {
      fail(Status::invalid_argument, "pair %zu names %s %lld, but there are %zu", pair, name, index,
           count);
    }
    if (pair_of_index[index] != kNone && !allows_repeats) {
      fail(Status::invalid_argument, "pairs %d and %zu both use %s %lld", pair_of_index[index],
           pair, name, index);
    }
    pair_of_index[index] = static_cast<Index>(pair);
    copy[pair] = index;
  }
  return {{copy, indices.size}, pair_of_index};
}

// Whether a member with an infinite unmatched cost has fewer pairs than its capacity. `capacities`
// is null if all are 1.
bool lacks_required_pair(Arena& scratch, std::span<const std::int64_t> indices,
                         std::span<const double> gates, const std::int64_t* capacities) {
  auto* loads = scratch.allocate<std::int64_t>(gates.size(), 0);
  for (const std::int64_t index : indices) ++loads[index];
  for (std::size_t k = 0; k < gates.size(); ++k) {
    if (gates[k] == kInfinity && loads[k] < (capacities != nullptr ? capacities[k] : 1))
      return true;
  }
  return false;
}

bool is_feasible(Arena& scratch, const Problem& problem, const Options& options,
                 std::span<const std::int64_t> rows, std::span<const std::int64_t> cols) {
  if (problem.is_transposed) std::swap(rows, cols);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (problem.get_cost(static_cast<Index>(rows[k]), static_cast<Index>(cols[k])) == kInfinity)
      return false;
  }
  if (!problem.has_infinite_gates) return true;
  const std::size_t row_count = problem.row_count, col_count = problem.col_count;
  const std::int64_t* capacities =
      options.col_capacities.size != 0
          ? capacity::read_capacities(scratch, options.col_capacities, col_count)
          : nullptr;
  return !lacks_required_pair(scratch, rows, {problem.unmatched_row_cost, row_count}, nullptr) &&
         !lacks_required_pair(scratch, cols, {problem.unmatched_col_cost, col_count}, capacities);
}

verikern_assignment find_verified_optimum(Call& call, Arena& scratch, const verikern_costs& cost,
                                          Options options, Problem& problem) {
  options.verify = 1;
  options.pairs_only = 0;
  if (options.col_capacities.size != 0)
    return capacity::solve_assignment(call, scratch, scratch, cost, options, nullptr);
  const SearchState state = find_optimum(call, scratch, {cost, options}, problem,
                                         {.use_scipy_ties = false, .keep_duals = true});
  verikern_assignment optimum = make_result(scratch, problem, state, true);
  verify_if_requested(call, cost, options, optimum);
  return optimum;
}

bool has_same_pairs(const verikern_assignment& optimum, const PairIndices& rows,
                    std::span<const std::int64_t> cols) {
  if (optimum.pairs != cols.size()) return false;
  for (std::size_t k = 0; k < optimum.pairs; ++k) {
    const Index pair = rows.pair_of_index[optimum.rows[k]];
    if (pair == kNone || cols[pair] != optimum.cols[k]) return false;
  }
  return true;
}

}  // namespace

verikern_assignment_verdict check_assignment(Call& call, const verikern_costs& cost,
                                             VectorView<std::int64_t> rows,
                                             VectorView<std::int64_t> cols,
                                             const Options& options) {
  InlineArena scratch(call);
  Problem problem = read_problem(call, scratch, cost, options);
  if (rows.size != cols.size)
    fail(Status::invalid_argument, "there are %zu rows but %zu cols", rows.size, cols.size);
  if (!problem.has_dummy_cols && rows.size != static_cast<std::size_t>(problem.row_count)) {
    fail(Status::invalid_argument, "an assignment of a %zu x %zu matrix has %d pairs, not %zu",
         cost.rows, cost.cols, problem.row_count, rows.size);
  }
  const bool has_capacities = options.col_capacities.size != 0;
  const PairIndices pair_rows = read_indices(scratch, rows, cost.rows, "row", false);
  const std::span pair_cols =
      read_indices(scratch, cols, cost.cols, "column", has_capacities).indices;
  if (has_capacities) capacity::check_loads(call, scratch, cost, options, pair_cols);
  if (!is_feasible(scratch, problem, options, pair_rows.indices, pair_cols)) return {};

  const verikern_assignment optimum = find_verified_optimum(call, scratch, cost, options, problem);
  if (options.max_cardinality != 0 && rows.size < optimum.pairs) return {};
  if (has_same_pairs(optimum, pair_rows, pair_cols)) {
    static constexpr Word kZero = 0;
    return {.optimal = 1, .feasible = 1, .excess = {&kZero, 1, 1, optimum.total.exponent}};
  }
  const std::vector<Word> excess =
      verify::compute_excess(call, cost, options, pair_rows.indices, pair_cols, optimum.total);
  Arena output(call);
  auto* words = output.allocate<Word>(excess.size());
  std::ranges::copy(excess, words);
  const bool is_optimal = excess.size() == 1 && excess[0] == 0;
  return {.optimal = is_optimal ? 1 : 0,
          .feasible = 1,
          .excess = {words, 1, excess.size(), optimum.total.exponent},
          .storage = output.release()};
}

void verify_assignment(Call& call, const verikern_costs& cost, const Options& options,
                       const verikern_assignment& certificate) {
  {
    // This gives invalid arguments the same errors as in the other operations.
    InlineArena scratch(call);
    read_problem(call, scratch, cost, options);
  }
  verify::verify_certificate(call, cost, options, certificate, Status::invalid_argument);
}

}  // namespace verikern::fast::assignment
