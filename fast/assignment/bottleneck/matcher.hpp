// A maximum matching, with column capacities, on the edges that a threshold admits.
#pragma once

#include <span>

#include "assignment/bottleneck/threshold.hpp"

namespace verikern::fast::assignment::bottleneck {

class Matcher {
 public:
  /// `capacities` has an element for each column.
  Matcher(Call& call, Arena& scratch, Index row_count, Index col_count,
          const std::int64_t* capacities);

  /// Returns whether every row can be matched by the admitted edges of `lists`. It resumes from the
  /// admitted pairs of the last call, which `lists` must contain.
  bool match_rows(const EdgeList* lists, Threshold threshold);

  /// After match_rows has returned true: the largest cost of a pair.
  Threshold find_max_cost() const;

  /// After match_rows has returned false: rows whose admitted edges all lead to these columns, and
  /// which outnumber the columns' total capacity.
  bool is_violator_row(Index row) const;
  bool is_violator_col(Index col) const { return cols_[col].level != kNone; }

 private:
  struct Column {
    Index free_capacity;
    /// The level of the first row that reached it in this phase, or kNone.
    Index level;
    /// The range of rows_by_col_ with its rows that this phase has not yet tried.
    Index next_row, end_row;
  };
  struct PathStep {
    Index row;
    /// The next edge to try.
    const Edge* edge;
  };

  void group_rows_by_col();
  bool assign_levels();
  bool augment_from(Index root);
  void set_pair(Index row, const Edge& edge);
  void add_work(std::size_t operation_count);

  Call& call_;
  Index row_count_, col_count_;
  /// The edge of each row, with the column kNone if the row is unmatched.
  Edge* pairs_;
  Column* cols_;
  Index *rows_by_col_, *queue_;
  PathStep* path_;
  std::span<Index> unmatched_rows_;
  const EdgeList* lists_ = nullptr;
  Threshold threshold_ = kAdmitsNone;
  std::size_t pending_work_ = 0;
};

}  // namespace verikern::fast::assignment::bottleneck
