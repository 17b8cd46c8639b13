// An assignment problem: its costs, as read from a file, and its objective.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/table/table.hpp"
#include "verikern/assignment.hpp"

namespace verikern::cli {

struct Objective {
  bool maximize = false, max_cardinality = false, is_bottleneck = false;
  NanPolicy nan_policy = NanPolicy::raise;
  /// Both are empty, or each has one number, or one for each row or column. It is
  /// get_forbidden_cost() where the row or column must be matched.
  std::vector<double> unmatched_row_cost, unmatched_col_cost;
  /// Empty, or one number, or one for each column.
  std::vector<std::int64_t> col_capacities;

  bool operator==(const Objective&) const = default;
  double get_forbidden_cost() const { return maximize ? -HUGE_VAL : HUGE_VAL; }
  std::int64_t get_capacity(std::size_t column) const {
    return col_capacities.empty() ? 1 : col_capacities[col_capacities.size() == 1 ? 0 : column];
  }
  /// The result borrows from this object. It has no nan_policy, because a CostMatrix has no NaN.
  AssignmentOptions get_options() const {
    return {.maximize = maximize,
            .unmatched_row_cost = unmatched_row_cost,
            .unmatched_col_cost = unmatched_col_cost,
            .max_cardinality = max_cardinality,
            .col_capacities = col_capacities};
  }
};

/// Row-major and dense, or in the order of `pattern`.
struct CostMatrix {
  std::size_t row_count = 0, column_count = 0;
  /// Each cost as the nearest double; infinite for a forbidden pair.
  std::vector<double> values;
  /// The exact costs, if they are all integers and one exceeds 2^53.
  std::vector<std::int64_t> integers;
  std::optional<SparsePattern> pattern;
  /// Each is empty if the file has none.
  std::vector<std::string> row_names, column_names;

  Costs get_costs() const;
  /// The entries of `row` are those from get_row_begin(row) to get_row_begin(row + 1).
  std::size_t get_row_begin(std::size_t row) const {
    return pattern ? pattern->row_starts[row] : row * column_count;
  }
  std::size_t get_column(std::size_t entry) const {
    return pattern ? pattern->columns[entry] : entry % column_count;
  }
  /// Returns the index of the pair's cost, or nothing if the pair is forbidden.
  std::optional<std::size_t> find_entry(std::size_t row, std::size_t column) const;
  /// Requires an allowed entry.
  std::string format_cost(std::size_t entry) const;
  /// These return the name, or else the index from 0.
  std::string get_row_name(std::size_t row) const {
    return row_names.empty() ? std::to_string(row) : row_names[row];
  }
  std::string get_column_name(std::size_t column) const {
    return column_names.empty() ? std::to_string(column) : column_names[column];
  }
};

/// Turns empty cells into forbidden pairs. Throws Error at an infinity that would be optimal.
CostMatrix make_cost_matrix(Table table, bool maximize);

/// Returns a copy in which a pair is also forbidden if its cost is worse than that of
/// `limit_entry`, or equal to it and `forbids_limit` is set.
CostMatrix limit_costs(CostMatrix costs, std::size_t limit_entry, bool forbids_limit,
                       bool maximize);

/// Returns the index of the worst cost among the pairs, or nothing if there is no pair or one is
/// forbidden. Requires indices in range.
std::optional<std::size_t> find_worst_entry(const CostMatrix& costs,
                                            std::span<const std::int64_t> rows,
                                            std::span<const std::int64_t> cols, bool maximize);

}  // namespace verikern::cli
