#include "assignment/result.hpp"

#include "arith/rounding.hpp"
#include "assignment/verify/certificate.hpp"

namespace verikern::fast::assignment {
namespace {

void add_pairs(Arena& output, const Problem& problem, const SearchState& state,
               verikern_assignment& result) {
  const std::size_t capacity = static_cast<std::size_t>(problem.row_count) + 1;
  auto* rows = output.allocate<std::int64_t>(2 * capacity);
  std::int64_t* cols = rows + capacity;
  // These are in the caller's orientation.
  const Index* col_of_row = problem.is_transposed ? state.row_of_col : state.col_of_row;
  const Index row_count = problem.is_transposed ? problem.col_count : problem.row_count;
  const Index col_count = problem.is_transposed ? problem.row_count : problem.col_count;
  std::size_t pair_count = 0;
  // An unmatched row is written and then overwritten, which avoids a mispredicted branch.
#pragma GCC unroll 4
  for (Index row = 0; row < row_count; ++row) {
    const Index col = col_of_row[row];
    VERIKERN_ASSERT(pair_count < capacity);
    rows[pair_count] = row;
    cols[pair_count] = col;
    pair_count += static_cast<std::uint32_t>(col) < static_cast<std::uint32_t>(col_count) ? 1 : 0;
  }
  result.pairs = pair_count;
  result.rows = rows;
  result.cols = cols;
}

// Adds numbers to `total`, which has one more limb than each. Summing each limb by itself keeps the
// carries in a register.
void add_numbers(Word* total, std::span<const Word> words, std::size_t limb_count) {
  for (std::size_t limb = 0; limb < limb_count; ++limb) {
    Int128 sum = 0;
    if (limb + 1 < limb_count) {
      for (std::size_t k = limb; k < words.size(); k += limb_count) sum += words[k];
    } else {
#pragma GCC unroll 4
      for (std::size_t k = limb; k < words.size(); k += limb_count)
        sum += static_cast<std::int64_t>(words[k]);
    }
    const auto sum_words = std::bit_cast<std::array<Word, 2>>(sum);
    add_words(total + limb, limb_count + 1 - limb, sum_words.data(), sum_words.size());
  }
}

void negate_numbers(std::span<Word> words, std::size_t limb_count) {
  for (std::size_t first = 0; first < words.size(); first += limb_count) {
    Word carry = 1;
    for (Word& word : words.subspan(first, limb_count)) {
      word = ~word + carry;
      carry &= word == 0 ? 1 : 0;
    }
  }
}

// By complementary slackness the total is the sum of the duals, without the penalties of
// max_cardinality.
void add_duals(Arena& output, const Problem& problem, const SearchState& state,
               verikern_assignment& result) {
  const std::size_t row_count = problem.row_count, col_count = problem.col_count;
  const std::size_t limb_count = state.limb_count, total_limb_count = limb_count + 1;
  const std::size_t dual_word_count = (row_count + col_count) * limb_count;
  Word* const duals = output.allocate<Word>(dual_word_count + total_limb_count);
  Word *const col_duals = duals + row_count * limb_count, *const total = duals + dual_word_count;
  std::copy_n(state.duals, row_count * limb_count, duals);
  std::copy_n(state.duals + state.row_count * limb_count, col_count * limb_count, col_duals);
  if (problem.sign < 0) negate_numbers({duals, total}, limb_count);
  std::fill_n(total, total_limb_count, 0);
  add_numbers(total, {duals, total}, limb_count);
  const bool has_penalty = problem.has_dummy_cols && !problem.is_gated();
  for (Index row = 0; has_penalty && row < problem.row_count; ++row) {
    if (!problem.is_real_col(state.col_of_row[row]))
      add_words(total, total_limb_count, duals + row * limb_count, limb_count, ~Word{0});
  }
  result.total = {total, 1, total_limb_count, problem.unit_exponent};
  result.row_duals = {duals, row_count, limb_count, problem.unit_exponent};
  result.col_duals = {col_duals, col_count, limb_count, problem.unit_exponent};
  if (problem.is_transposed) std::swap(result.row_duals, result.col_duals);
}

verikern_assignment_witness make_witness(Arena& output, const Problem& problem,
                                         const SearchState& state) {
  const std::size_t count = state.hall_violator_rows.size();
  auto* rows = output.allocate<std::int64_t>(2 * count);
  std::int64_t* cols = std::ranges::copy(state.hall_violator_rows, rows).out;
  for (std::size_t k = 1; k < count; ++k) cols[k - 1] = state.col_of_row[rows[k]];
  std::sort(rows, rows + count);
  std::sort(cols, cols + count - 1);
  if (problem.is_transposed) return {count - 1, count, cols, rows};
  return {count, count - 1, rows, cols};
}

// Writes the indices below `count` that `matched` lacks to `unmatched`, which has `count` elements,
// and returns their number.
std::size_t list_unmatched(std::span<const std::int64_t> matched, std::size_t count,
                           std::int64_t* unmatched) {
  std::fill_n(unmatched, count, 1);
  for (const std::int64_t index : matched) unmatched[index] = 0;
  std::size_t unmatched_count = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const auto is_unmatched = static_cast<std::size_t>(unmatched[index]);
    unmatched[unmatched_count] = static_cast<std::int64_t>(index);
    unmatched_count += is_unmatched;
  }
  return unmatched_count;
}

}  // namespace

verikern_assignment make_result(Arena& output, const Problem& problem, const SearchState& state,
                                bool with_duals) {
  verikern_assignment result{.penalty_exponent = problem.penalty_exponent};
  add_pairs(output, problem, state, result);
  if (with_duals) add_duals(output, problem, state, result);
  return result;
}

void add_derived_fields(Arena& output, const verikern_costs& cost, const Options& options,
                        verikern_assignment& result) {
  result.row_count = cost.rows;
  result.col_count = cost.cols;
  if (options.omit_derived != 0) return;
  auto* col_of_row = output.allocate<std::int64_t>(2 * cost.rows + cost.cols);
  std::int64_t *unmatched_rows = col_of_row + cost.rows,
               *unmatched_cols = unmatched_rows + cost.rows;
  std::fill_n(col_of_row, cost.rows, kNone);
  for (std::size_t k = 0; k < result.pairs; ++k) col_of_row[result.rows[k]] = result.cols[k];
  result.col_of_row = col_of_row;
  result.unmatched_rows = unmatched_rows;
  result.unmatched_cols = unmatched_cols;
  result.unmatched_row_count =
      list_unmatched({result.rows, result.pairs}, cost.rows, unmatched_rows);
  result.unmatched_col_count =
      list_unmatched({result.cols, result.pairs}, cost.cols, unmatched_cols);
  const verikern_exact_array& total = result.total;
  result.total_float =
      total.size == 0 ? std::numeric_limits<double>::quiet_NaN()
                      : arith::round_to_double(std::span(total.words, total.limbs), total.exponent);
}

void verify_if_requested(Call& call, const verikern_costs& cost, const Options& options,
                         verikern_assignment& result) {
  if (options.verify == 0) return;
  verify::verify_certificate(call, cost, options, result, Status::not_converged);
  if (options.pairs_only != 0) result.total = result.row_duals = result.col_duals = {};
}

void fail_infeasible(Call& call, const verikern_costs& cost, const Options& options,
                     const Problem& problem, const SearchState& state,
                     verikern_assignment_witness* witness) {
  const std::size_t count = state.hall_violator_rows.size();
  VERIKERN_ASSERT(count != 0);
  if (witness != nullptr || options.verify != 0) {
    Arena output(call);
    const verikern_assignment_witness result = make_witness(output, problem, state);
    if (options.verify != 0) verify::verify_witness(call, cost, options, result);
    if (witness != nullptr) {
      *witness = result;
      witness->storage = output.release();
    }
  }
  const char* side = problem.is_transposed ? "column" : "row";
  const char* other_side = problem.is_transposed ? "row" : "column";
  const Index unmatched_row = state.hall_violator_rows[0];
  // The message starts as SciPy's does, because callers match on it.
  if (count == 1) {
    fail(Status::infeasible, "cost matrix is infeasible: %s %d allows no %s", side, unmatched_row,
         other_side);
  }
  fail(Status::infeasible,
       "cost matrix is infeasible: %zu %ss, among them %s %d, allow only %zu %s%s", count, side,
       side, unmatched_row, count - 1, other_side, count == 2 ? "" : "s");
}

}  // namespace verikern::fast::assignment
