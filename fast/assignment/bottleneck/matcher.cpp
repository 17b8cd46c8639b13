// J. E. Hopcroft and R. M. Karp, "An n^(5/2) algorithm for maximum matchings in bipartite graphs",
// SIAM Journal on Computing 2(4), 1973. A phase here also takes paths longer than the shortest.
#include "assignment/bottleneck/matcher.hpp"

#include "core/polling.hpp"

namespace verikern::fast::assignment::bottleneck {

Matcher::Matcher(Call& call, Arena& scratch, Index row_count, Index col_count,
                 const std::int64_t* capacities)
    : call_(call),
      row_count_(row_count),
      col_count_(col_count),
      pairs_(scratch.allocate(row_count, Edge{0, kNone, 0})),
      cols_(scratch.allocate<Column>(col_count)),
      rows_by_col_(scratch.allocate<Index>(row_count)),
      queue_(scratch.allocate<Index>(row_count)),
      path_(scratch.allocate<PathStep>(row_count)),
      unmatched_rows_(scratch.allocate<Index>(row_count), 0) {
  for (Index col = 0; col < col_count; ++col)
    cols_[col].free_capacity =
        static_cast<Index>(std::min<std::int64_t>(capacities[col], row_count));
}

bool Matcher::match_rows(const EdgeList* lists, Threshold threshold) {
  lists_ = lists;
  threshold_ = threshold;
  std::size_t unmatched_count = 0;
  Index* unmatched = unmatched_rows_.data();
  for (Index row = 0; row < row_count_; ++row) {
    Edge& pair = pairs_[row];
    if (pair.col != kNone && !threshold.admits(pair))
      ++cols_[std::exchange(pair.col, kNone)].free_capacity;
    if (pair.col == kNone) unmatched[unmatched_count++] = row;
  }
  while (unmatched_count != 0) {
    unmatched_rows_ = {unmatched, unmatched_count};
    group_rows_by_col();
    if (!assign_levels()) return false;
    unmatched_count = 0;
    for (const Index row : unmatched_rows_) {
      if (!augment_from(row)) unmatched[unmatched_count++] = row;
    }
    VERIKERN_ASSERT(unmatched_count < unmatched_rows_.size());
  }
  return true;
}

Threshold Matcher::find_max_cost() const {
  Threshold max_cost = kAdmitsNone;
  for (Index row = 0; row < row_count_; ++row)
    max_cost = std::max(max_cost, Threshold::from_edge(pairs_[row]));
  return max_cost;
}

bool Matcher::is_violator_row(Index row) const {
  return pairs_[row].col == kNone || is_violator_col(pairs_[row].col);
}

void Matcher::add_work(std::size_t operation_count) {
  pending_work_ += operation_count;
  if (pending_work_ < kPollInterval) return;
  call_.consume_work(static_cast<double>(std::exchange(pending_work_, 0)), "the assignment");
  call_.poll();
}

void Matcher::group_rows_by_col() {
  for (Index col = 0; col < col_count_; ++col) cols_[col].end_row = 0;
  for (Index row = 0; row < row_count_; ++row) {
    if (pairs_[row].col != kNone) ++cols_[pairs_[row].col].end_row;
  }
  for (Index col = 0, begin = 0; col < col_count_; ++col) {
    Column& column = cols_[col];
    column.level = kNone;
    column.next_row = begin;
    begin += std::exchange(column.end_row, begin);
  }
  for (Index row = 0; row < row_count_; ++row) {
    if (pairs_[row].col != kNone) rows_by_col_[cols_[pairs_[row].col].end_row++] = row;
  }
  add_work(static_cast<std::size_t>(row_count_) + col_count_);
}

// A breadth-first search from the unmatched rows, which stops once it has reached as much free
// capacity as they need. Returns whether it reached any.
bool Matcher::assign_levels() {
  Index* end = std::ranges::copy(unmatched_rows_, queue_).out;
  const Index* level_end = end;
  const Threshold threshold = threshold_;
  std::uint64_t reached_capacity = 0;
  Index level = 0;
  for (const Index* next = queue_; next != end && reached_capacity < unmatched_rows_.size();
       ++next) {
    if (next == level_end) {
      level_end = end;
      ++level;
    }
    for (const Edge& edge : lists_[*next]) {
      Column& column = cols_[edge.col];
      if (column.level != kNone || !threshold.admits(edge)) continue;
      column.level = level;
      reached_capacity += column.free_capacity;
      end = std::copy(rows_by_col_ + column.next_row, rows_by_col_ + column.end_row, end);
    }
    add_work(lists_[*next].count + 1);
  }
  return reached_capacity != 0;
}

void Matcher::set_pair(Index row, const Edge& edge) {
  if (pairs_[row].col != kNone) ++cols_[pairs_[row].col].free_capacity;
  pairs_[row] = edge;
  --cols_[edge.col].free_capacity;
}

// A depth-first search along the levels, in which step k has a row of level k. A phase tries each
// row once.
bool Matcher::augment_from(Index root) {
  const Threshold threshold = threshold_;
  Index depth = 0;
  for (Index row = root;;) {
    const EdgeList& list = lists_[row];
    add_work(2 * static_cast<std::size_t>(list.count) + 1);
    const Edge* free_edge = std::ranges::find_if(list, [&](const Edge& edge) {
      return cols_[edge.col].free_capacity != 0 && threshold.admits(edge);
    });
    if (free_edge != list.end()) {
      set_pair(row, *free_edge);
      while (depth-- > 0) set_pair(path_[depth].row, *path_[depth].edge);
      return true;
    }
    path_[depth] = {row, list.begin()};
    // Backtracks to the deepest step that leads to an untried row.
    for (;; --depth) {
      if (depth < 0) return false;
      PathStep& step = path_[depth];
      const Edge* end = lists_[step.row].end();
      step.edge = std::find_if(step.edge, end, [&](const Edge& edge) {
        const Column& column = cols_[edge.col];
        return column.level == depth && column.next_row != column.end_row && threshold.admits(edge);
      });
      if (step.edge != end) break;
    }
    row = rows_by_col_[cols_[path_[depth++].edge->col].next_row++];
  }
}

}  // namespace verikern::fast::assignment::bottleneck
