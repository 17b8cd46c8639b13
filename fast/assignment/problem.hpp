// A caller's problem in the normal form that the searches take: a minimization with no more rows
// than columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "assignment/arena.hpp"
#include "assignment/assignment.hpp"
#include "assignment/concurrent_writes.hpp"
#include "verikern/c/assignment.h"

namespace verikern::fast::assignment {

/// Padding after an array of indices, so that a vector may be loaded at any of them.
constexpr Index kIndexPadding = 8;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A pair whose exact cost is cost + remainder. Only an int64 beyond 2^53 has a remainder.
struct Edge {
  double cost;
  Index col;
  std::int32_t remainder;
};

inline Edge make_edge(double value, double sign, Index col) { return {sign * value, col, 0}; }
inline Edge make_edge(float value, double sign, Index col) { return {sign * value, col, 0}; }
inline Edge make_edge(std::int64_t value, double sign, Index col) {
  // Without its low 11 bits, any int64 is exactly a double.
  constexpr std::int64_t kMaxExact = std::int64_t{1} << 53;
  const std::int64_t low_bits = value > kMaxExact || value < -kMaxExact ? value & 0x7ff : 0;
  return {sign * static_cast<double>(value - low_bits), col,
          static_cast<std::int32_t>(sign < 0 ? -low_bits : low_bits)};
}

/// A subset of a row's edges. Every other edge has cost - price > bound, so a list with the bound
/// +infinity is complete. The bound -infinity marks a list that has not been built.
struct EdgeList {
  Edge* edges = nullptr;
  Index count = 0, capacity = 0;
  double bound = -kInfinity;

  const Edge* begin() const { return edges; }
  const Edge* end() const { return edges + count; }
};

/// Calls `visitor` with `data` cast to a pointer to the element type `type`.
template <class Visitor>
[[gnu::always_inline]] inline decltype(auto) visit_costs(const void* data, std::int32_t type,
                                                         Visitor&& visitor) {
  if (type == VERIKERN_FLOAT64) return visitor(static_cast<const double*>(data));
  if (type == VERIKERN_FLOAT32) return visitor(static_cast<const float*>(data));
  return visitor(static_cast<const std::int64_t*>(data));
}

struct RowMinima {
  /// For each row, its first column of least cost that no earlier row has. If there is none, or if
  /// all its pairs are forbidden, the row is contested, and has any column of least cost.
  const Index* cols = nullptr;
  Index contested_count = 0;
  /// At least this many rows have several columns of least cost.
  Index tied_count = 0;
};

struct Problem {
  Index row_count = 0, col_count = 0;
  /// Whether the rows here are the caller's columns.
  bool is_transposed = false;
  /// -1 when maximizing. Dense costs are multiplied by it as they are read.
  double sign = 1;
  /// Every finite cost is a multiple of 2^unit_exponent, and so is every sum that a search forms.
  int unit_exponent = 0;

  /// Dense costs with contiguous rows; or, if `sparse` is set, one complete list for each row.
  const void* dense = nullptr;
  std::int32_t type = VERIKERN_FLOAT64;
  std::ptrdiff_t row_stride = 0;
  EdgeList* sparse = nullptr;
  /// Of the dense costs, or empty.
  RowMinima row_minima = {};

  /// If set, row i stays unmatched by taking the dummy column col_count + i.
  bool has_dummy_cols = false;
  /// If these are null and there are dummy columns, the problem is max_cardinality, and each dummy
  /// column costs 2^penalty_exponent. +infinity marks a row or column that must be matched; solve()
  /// requires that there is none.
  const double *unmatched_row_cost = nullptr, *unmatched_col_cost = nullptr;
  int penalty_exponent = 0;
  /// Whether an unmatched cost is infinite, and whether each side was given one for all.
  bool has_infinite_gates = false, has_uniform_gates = false;
  /// The largest magnitude of a finite unmatched cost.
  double max_gate_magnitude = 0;

  bool is_gated() const { return unmatched_row_cost != nullptr; }
  /// False for kNone and for a dummy column.
  bool is_real_col(Index col) const { return col != kNone && col < col_count; }
  /// Includes the dummy columns.
  Index count_all_cols() const { return has_dummy_cols ? col_count + row_count : col_count; }
  /// Whether every feasible assignment matches every column.
  bool is_square() const { return row_count == count_all_cols() && row_count == col_count; }
  /// What column `col` adds to the total if it is unmatched.
  double get_unmatched_col_cost(Index col) const {
    return unmatched_col_cost != nullptr && col < col_count ? unmatched_col_cost[col] : 0;
  }
  /// The cost is +infinity if the pair is forbidden.
  inline Edge get_edge(Index row, Index col) const;
  [[gnu::always_inline]] double get_cost(Index row, Index col) const {
    return get_edge(row, col).cost;
  }
};

[[gnu::always_inline]] inline Edge Problem::get_edge(Index row, Index col) const {
  VERIKERN_ASSERT(0 <= row && row < row_count && 0 <= col && col < col_count);
  if (sparse == nullptr) {
    return visit_costs(dense, type, [&](const auto* data) {
      return make_edge(data[row * row_stride + col], sign, col);
    });
  }
  for (const Edge& edge : sparse[row]) {
    if (edge.col == col) return edge;
  }
  return {kInfinity, col, 0};
}

/// Validates the options and the budget, and reads all but the costs.
Problem read_form(Call& call, Arena& scratch, const verikern_costs& cost,
                  const verikern_assignment_options& options);

/// Completes a problem from read_form. A NaN that the options allow becomes a forbidden pair.
void read_costs(Call& call, Arena& scratch, const verikern_costs& cost,
                const verikern_assignment_options& options, Problem& problem);

inline Problem read_problem(Call& call, Arena& scratch, const verikern_costs& cost,
                            const verikern_assignment_options& options) {
  Problem problem = read_form(call, scratch, cost, options);
  read_costs(call, scratch, cost, options, problem);
  return problem;
}

/// Returns the largest magnitude of a finite cost or unmatched cost, to within a remainder.
double find_max_term(Call& call, const Problem& problem);

/// Returns e such that any two totals differ by less than 2^e. Requires a nonzero `max_term`.
int get_total_range_exponent(const Problem& problem, double max_term);

}  // namespace verikern::fast::assignment
