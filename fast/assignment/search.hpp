// The shortest-augmenting-path search. A frontier supplies the number type and the priority queue.
//
// D. F. Crouse, "On implementing 2D rectangular assignment algorithms", IEEE Transactions on
// Aerospace and Electronic Systems 52(4), 2016, which modifies R. Jonker and A. Volgenant, "A
// shortest augmenting path algorithm for dense and sparse linear assignment problems", Computing
// 38, 1987. A column's dual is called its price. Lemma (augmentation) is the loop invariant.
#pragma once

#include <cstring>
#include <span>

#include "assignment/problem.hpp"
#include "assignment/wide_integer.hpp"

namespace verikern::fast::assignment {

enum class SearchStatus { solved, infeasible, overflow, work_limit_exceeded };

/// A matching with duals that are feasible on its rows and tight on its pairs. A search in any
/// number type can resume from it.
struct SearchState {
  SearchState(Arena& scratch, Index rows, Index cols)
      : row_count(rows),
        col_count(cols),
        col_of_row(scratch.allocate(rows, kNone)),
        row_of_col(scratch.allocate(cols + kIndexPadding, kNone)) {}

  Index count_duals() const { return row_count + col_count; }
  std::span<const Word> get_dual(Index k) const {
    VERIKERN_ASSERT(duals != nullptr && 0 <= k && k < count_duals());
    return {duals + static_cast<std::size_t>(k) * limb_count, limb_count};
  }
  template <class Integer>
  Integer load_dual(Index k) const {
    return load_words<Integer>(get_dual(k).data(), limb_count);
  }
  template <class Integer>
  void store_duals(Arena& scratch, const Integer* values) {
    const auto count = static_cast<std::size_t>(count_duals());
    limb_count = kLimbsOf<Integer>;
    Word* words = scratch.allocate<Word>(count * limb_count);
    std::memcpy(words, values, count * sizeof(Integer));
    duals = words;
  }
  /// Returns the least b such that every dual is in [-2^b, 2^b).
  int count_dual_bits() const {
    int bits = 0;
    for (Index k = 0; duals != nullptr && k < count_duals(); ++k)
      bits = std::max(bits, count_magnitude_bits(get_dual(k).data(), limb_count));
    return bits;
  }
  void match(Index row, Index col) {
    col_of_row[row] = col;
    row_of_col[col] = row;
  }

  Index row_count, col_count;
  Index *col_of_row, *row_of_col;
  /// Every row before this one is matched.
  Index next_row = 0;
  /// The rows' duals, then the columns', in units of 2^unit_exponent. Null before the first search.
  const Word* duals = nullptr;
  std::size_t limb_count = 0;
  /// After SearchStatus::infeasible: rows that allow only the columns matched to them. The first
  /// is unmatched, so they violate Hall's condition.
  std::span<const Index> hall_violator_rows;
};

/// An optimum of the whole problem, or a state with hall_violator_rows.
struct Solution {
  SearchState state;
  bool is_feasible;
};

/// One iteration of Dijkstra's algorithm: the row that it scanned and the column that it popped.
template <class Number>
struct SearchStep {
  /// The distance to the row, minus the row's dual.
  Number offset;
  /// The distance to the column.
  Number distance;
  Index row, col;
};

/// A Frontier has these members:
///
///   relax(step, row, offset)    Offers each column the distance offset + cost - price. Step 0
///                               starts a new path.
///   pop_nearest(distance)       Removes and returns the nearest column, or kNone.
///   get_predecessor(col, step)  Returns the first step that gave `col`, which was popped at
///                               `step`, its final distance.
///   set_price(col, price)       Called after an augmentation, for each popped column but the last.
///   is_in_range(x)              The check of width.hpp.
///   normalize(x)                Returns the normal form of a number.
///   find_row_minimum(row, cost) Optional. If the row's path is known to be one edge, sets its cost
///                               and returns its column; otherwise returns kNone.
///
/// The loops here are bounded whatever distances and predecessors the frontier returns.
template <class Number>
class PathSearch {
 public:
  PathSearch(Call& call, Arena& scratch, SearchState& state)
      : duals(scratch.allocate(state.count_duals(), Number{})),
        prices(duals + state.row_count),
        steps(scratch.allocate<SearchStep<Number>>(state.row_count)),
        call_(call),
        scratch_(scratch),
        state_(state),
        steps_per_poll_(std::min(
            state.row_count,
            1 + (kEntriesPerPoll >> std::bit_width(static_cast<unsigned>(state.col_count))))) {}

  /// Dijkstra's algorithm from `row` to an unmatched column. It changes no dual and no pair.
  template <class Frontier>
  [[gnu::always_inline]] SearchStatus find_path(Frontier& frontier, Index row) {
    Number distance{};
    // One comparison per step serves both the cancellation poll and the bound on the steps.
    for (Index step = 0, next_poll = steps_per_poll_;; ++step) {
      if (step == next_poll) [[unlikely]] {
        next_poll = poll_within_path(call_, step, steps_per_poll_, state_.row_count);
      }
      const Number offset = frontier.normalize(distance - duals[row]);
      if (!frontier.is_in_range(offset)) return SearchStatus::overflow;
      steps[step].row = row;
      steps[step].offset = offset;
      frontier.relax(step, row, offset);
      const Index col = frontier.pop_nearest(distance);
      step_count = step + 1;
      if (col == kNone) return SearchStatus::infeasible;
      if (!frontier.is_in_range(distance)) return SearchStatus::overflow;
      VERIKERN_ASSERT(0 <= col && col < state_.col_count);
      steps[step].col = col;
      steps[step].distance = distance;
      row = state_.row_of_col[col];
      if (row == kNone) return SearchStatus::solved;
    }
  }

  /// The length of the path that find_path found.
  const Number& get_path_length() const { return steps[step_count - 1].distance; }

  /// Updates the duals and the matching along that path. On overflow it changes neither.
  template <class Frontier>
  [[gnu::always_inline]] SearchStatus augment(Frontier& frontier) {
    const Number path_length = get_path_length();
    // Each step's offset and distance are overwritten with its new row dual and its new price.
    bool is_in_range = true;
    for (SearchStep<Number>& step : std::span(steps, step_count)) {
      const Number price_decrease = path_length - step.distance;
      step.offset = frontier.normalize(path_length - step.offset);
      step.distance = frontier.normalize(prices[step.col] - price_decrease);
      is_in_range &= frontier.is_in_range(price_decrease) && frontier.is_in_range(step.offset) &&
                     frontier.is_in_range(step.distance);
    }
    if (!is_in_range) return SearchStatus::overflow;
    for (Index step = step_count - 1; step >= 0; --step) {
      const Index col = steps[step].col;
      step = std::min(step, frontier.get_predecessor(col, step));
      state_.match(steps[step].row, col);
    }
    // The last column's price is unchanged. Skipping its store lets the next scan start earlier.
    duals[steps[step_count - 1].row] = steps[step_count - 1].offset;
    for (const SearchStep<Number>& step : std::span(steps, step_count - 1)) {
      duals[step.row] = step.offset;
      prices[step.col] = step.distance;
      frontier.set_price(step.col, step.distance);
    }
    return SearchStatus::solved;
  }

  /// Matches the remaining rows in ascending order. It calls is_within_limit() before each.
  template <class Frontier, class Predicate>
  [[gnu::always_inline]] SearchStatus match_remaining_rows(Frontier& frontier,
                                                           const Predicate& is_within_limit) {
    for (Index& row = state_.next_row; row < state_.row_count; ++row) {
      if (state_.col_of_row[row] != kNone) continue;
      if constexpr (requires { frontier.find_row_minimum(row, duals[row]); }) {
        if (const Index col = frontier.find_row_minimum(row, duals[row]); col != kNone) {
          state_.match(row, col);
          continue;
        }
      }
      if (!is_within_limit()) return SearchStatus::work_limit_exceeded;
      SearchStatus status = find_path(frontier, row);
      if (status == SearchStatus::solved) status = augment(frontier);
      if (status == SearchStatus::infeasible) record_hall_violator();
      if (status != SearchStatus::solved) return status;
      total_step_count += step_count;
    }
    return SearchStatus::solved;
  }

  /// The rows' duals, followed by `prices`.
  Number *duals, *prices;
  SearchStep<Number>* steps;
  Index step_count = 0;
  std::int64_t total_step_count = 0;

 private:
  static constexpr Index kEntriesPerPoll = 1 << 24;

  // Returns the step of the next poll.
  [[gnu::cold, gnu::noinline]] static Index poll_within_path(Call& call, Index step,
                                                             Index steps_per_poll,
                                                             Index row_count) {
    if (step == row_count) fail_modified_input();  // some row was scanned twice
    call.poll();
    return step + std::min(steps_per_poll, row_count - step);
  }

  void record_hall_violator() {
    auto* rows = scratch_.allocate<Index>(step_count);
    for (Index step = 0; step < step_count; ++step) rows[step] = steps[step].row;
    state_.hall_violator_rows = {rows, rows + step_count};
  }

  Call& call_;
  Arena& scratch_;
  SearchState& state_;
  Index steps_per_poll_;
};

}  // namespace verikern::fast::assignment
