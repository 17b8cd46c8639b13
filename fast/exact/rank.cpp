// The rank modulo a prime is a lower bound, by Lemma (modular-rank), and Lemma (dixon-lifting)
// shows whether it is also an upper bound. Both are in docs/theory/exact.md.
#include "exact/rank.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/complement.hpp"
#include "exact/echelon.hpp"
#include "exact/lifting.hpp"
#include "exact/matching.hpp"
#include "exact/primes.hpp"
#include "linalg/copy.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::exact {
namespace {

/// Only finitely many primes are unlucky for a constant matrix, but every prime may fail for one
/// that another thread is writing. After this many failures, the search continues on a copy.
constexpr int kMaxAttemptsWithoutCopy = 3;

linalg::Matrix make_snapshot(Call& call, MatrixView<double> x) {
  const auto padded_cols = static_cast<double>(simd::pad_count(x.cols));
  call.check_budget(8 * static_cast<double>(x.rows) * padded_cols, 0, kRankJob);
  return linalg::copy_matrix(call, x);
}

/// Returns true only if the first pivot_columns.size() rows of `group` are independent and span its
/// other rows.
bool verify_group(Call& call, linalg::Block group, const std::vector<std::size_t>& pivot_columns,
                  std::int64_t prime) {
  const std::size_t rank = pivot_columns.size();
  std::vector<std::size_t> pivot_rows(rank);
  std::iota(pivot_rows.begin(), pivot_rows.end(), 0);
  DixonLifting column_lifting(call, group, Orientation::columns, pivot_columns, pivot_rows, prime);
  Dependence result = Dependence::undecided;
  const auto try_common_denominators = [&](std::size_t first_step_count, std::size_t max_steps) {
    // Beyond this, lifting to Hadamard's bound is not much slower.
    max_steps = std::min(max_steps, column_lifting.max_steps() / 4);
    for (std::size_t step_count = first_step_count;
         step_count <= max_steps && result == Dependence::undecided; step_count *= 2) {
      result = column_lifting.try_common_denominator(step_count);
    }
  };
  // With many dependent columns, lifting a few samples costs less than one step on all of them.
  const bool are_samples_cheaper = group.cols - rank >= 128;
  if (are_samples_cheaper) try_common_denominators(8, 16);
  if (result == Dependence::undecided) result = column_lifting.try_small_coefficients();
  if (!are_samples_cheaper) try_common_denominators(8, 16);
  // With repeated rows, the coefficients are small among the rows but not among the columns.
  const bool is_row_lifting_cheap =
      32 * (group.rows - rank) < column_lifting.max_steps() * simd::pad_count(group.cols - rank);
  if (result == Dependence::undecided && is_row_lifting_cheap) {
    const MemoryReservation column_memory(call, column_lifting.bytes(), kRankJob);
    result = DixonLifting(call, group, Orientation::rows, pivot_rows, pivot_columns, prime)
                 .try_small_coefficients();
  }
  try_common_denominators(32, 256);
  if (result == Dependence::undecided) result = column_lifting.lift_to_hadamard_bound();
  return result == Dependence::proved;
}

/// Returns whether the pivot rows span all the rows of x, which has at least as many rows as
/// columns. The other rows are copied and verified in groups that fit the cache.
bool verify_row_span(Call& call, MatrixView<double> x, const RankProfile& profile,
                     std::int64_t prime) {
  constexpr std::size_t kMinGroupEntries = 65536, kMinRowsPerColumn = 8;
  const std::size_t rank = profile.rank();
  if (rank == 0) return false;  // x has a matching, and so is not zero
  const std::size_t group_rows =
      std::min(x.rows, std::max(kMinRowsPerColumn * x.cols, kMinGroupEntries / x.cols));
  call.check_budget(
      8 * static_cast<double>(group_rows) * static_cast<double>(simd::pad_count(x.cols)), 0,
      kRankJob);
  const linalg::Matrix group(call, group_rows, x.cols);
  std::size_t row_count = 0, next_pivot = 0;
  const auto append_row = [&](std::size_t i) {
    linalg::copy_scaled(call, group.submatrix(row_count++, 0, 1, x.cols),
                        linalg::get_submatrix(x, i, 0, 1, x.cols));
    if (row_count * x.cols > linalg::kEntriesPerPoll) call.poll();
  };
  for (const std::size_t i : profile.pivot_rows) append_row(i);
  for (std::size_t i = 0; i < x.rows; ++i) {
    if (next_pivot < rank && profile.pivot_rows[next_pivot] == i) {
      ++next_pivot;
    } else {
      append_row(i);
    }
    const bool is_group_complete = row_count == group_rows || i + 1 == x.rows;
    if (row_count == rank || !is_group_complete) continue;
    if (!verify_group(call, group.top_rows(row_count), profile.pivot_columns, prime)) return false;
    row_count = rank;
  }
  return true;
}

/// Returns the rank of x, or nothing if the prime is unlucky. Requires x.rows >= x.cols.
std::optional<std::size_t> try_prime(Call& call, MatrixView<double> x, std::int64_t prime) {
  const auto col_count = static_cast<double>(x.cols);
  call.consume_work(static_cast<double>(x.rows) * col_count * col_count, kRankJob);
  if (has_nonsingular_leading_square(x)) {
    call.record_tier("decision.small_determinant");
    return x.cols;
  }
  const RankProfile profile = compute_rank_profile(call, x, prime);
  if (profile.rank() == x.cols) return x.cols;
  if (!has_larger_matching(call, x, profile.rank())) {
    call.record_tier("decision.structural_rank");
    return profile.rank();
  }
  if (verify_row_span(call, x, profile, prime)) return profile.rank();
  return std::nullopt;
}

/// Keeps the first occurrence of each index below `limit`.
void remove_invalid_indices(std::vector<std::size_t>& indices, std::size_t limit) {
  std::vector<char> is_seen(limit);
  std::size_t valid_count = 0;
  for (const std::size_t index : indices) {
    if (index >= limit || is_seen[index] != 0) continue;
    is_seen[index] = 1;
    indices[valid_count++] = index;
  }
  indices.resize(valid_count);
}

}  // namespace

std::size_t compute_rank(Call& call, MatrixView<double> x) {
  linalg::Matrix snapshot;
  std::int64_t prime = choose_first_prime(std::min(x.rows, x.cols));
  for (int attempt = 1;; ++attempt, prime = find_previous_prime(prime)) {
    const MatrixView<double> tall = x.rows < x.cols ? x.transposed() : x;
    if (const std::optional<std::size_t> rank = try_prime(call, tall, prime)) return *rank;
    call.record_tier("decision.next_prime");
    if (attempt == kMaxAttemptsWithoutCopy) {
      // Long rows need the least padding.
      snapshot = make_snapshot(call, tall.transposed());
      x = x.rows < x.cols ? snapshot.view() : snapshot.view().transposed();
    }
  }
}

std::vector<std::size_t> select_independent_rows(Call& call, MatrixView<double> x,
                                                 std::vector<std::size_t> preferred,
                                                 std::size_t count) {
  if (count == 0) return {};
  remove_invalid_indices(preferred, x.rows);
  std::int64_t prime = choose_first_prime(std::min(x.rows, x.cols));
  if (preferred.size() == count &&
      compute_rank_profile(call, x, prime, preferred).rank() == count) {
    return preferred;
  }
  const std::vector<std::size_t> other_rows = complement(preferred, x.rows);
  std::vector<std::size_t> row_order = std::move(preferred);
  row_order.insert(row_order.end(), other_rows.begin(), other_rows.end());

  linalg::Matrix snapshot;
  std::vector<std::size_t> rows;
  for (int attempt = 1; rows.size() < count; ++attempt) {
    prime = find_previous_prime(prime);
    rows = compute_rank_profile(call, x, prime, row_order).pivot_rows;
    if (rows.size() < count && attempt == kMaxAttemptsWithoutCopy) {
      snapshot = make_snapshot(call, x);
      x = snapshot.view();
      count = std::min(count, compute_rank(call, x));
      rows.clear();
    }
  }
  rows.resize(count);
  for (std::size_t& row : rows) row = row_order[row];
  return rows;
}

}  // namespace verikern::fast::exact
