#include "cli/assignment/cost_matrix.hpp"

#include <algorithm>
#include <utility>

#include "cli/core/error.hpp"
#include "cli/core/number.hpp"

namespace verikern::cli {
namespace {

// int64 has no infinity, so integer costs express forbidden pairs as absent entries.
void remove_forbidden_entries(CostMatrix& matrix) {
  SparsePattern pattern{.row_starts = {0}};
  for (std::size_t row = 0; row < matrix.row_count; ++row) {
    for (std::size_t k = matrix.get_row_begin(row); k < matrix.get_row_begin(row + 1); ++k) {
      if (std::isinf(matrix.values[k])) continue;
      matrix.values[pattern.columns.size()] = matrix.values[k];
      matrix.integers[pattern.columns.size()] = matrix.integers[k];
      pattern.columns.push_back(static_cast<std::int64_t>(matrix.get_column(k)));
    }
    pattern.row_starts.push_back(std::ssize(pattern.columns));
  }
  matrix.values.resize(pattern.columns.size());
  matrix.integers.resize(pattern.columns.size());
  matrix.pattern = std::move(pattern);
}

// Compares the exact costs of two allowed entries. The worse one is greater.
std::partial_ordering compare_entries(const CostMatrix& costs, std::size_t a, std::size_t b,
                                      bool maximize) {
  if (maximize) std::swap(a, b);
  if (costs.integers.empty()) return costs.values[a] <=> costs.values[b];
  return costs.integers[a] <=> costs.integers[b];
}

}  // namespace

Costs CostMatrix::get_costs() const {
  const auto make_view = [&]<class T>(const std::vector<T>& costs) -> Costs {
    if (!pattern) return MatrixView(costs.data(), row_count, column_count);
    return SparseView<T>{
        row_count,    column_count, pattern->row_starts.data(), pattern->columns.data(),
        costs.data(), costs.size()};
  };
  return integers.empty() ? make_view(values) : make_view(integers);
}

std::optional<std::size_t> CostMatrix::find_entry(std::size_t row, std::size_t column) const {
  std::size_t entry = row * column_count + column;
  if (pattern) {
    const auto columns = pattern->columns.begin();
    entry = std::find(columns + pattern->row_starts[row], columns + pattern->row_starts[row + 1],
                      static_cast<std::int64_t>(column)) -
            columns;
  }
  if (entry < get_row_begin(row + 1) && std::isfinite(values[entry])) return entry;
  return std::nullopt;
}

std::string CostMatrix::format_cost(std::size_t entry) const {
  return integers.empty() ? format_double(values[entry]) : std::to_string(integers[entry]);
}

CostMatrix make_cost_matrix(Table table, bool maximize) {
  const double forbidden_cost = maximize ? -HUGE_VAL : HUGE_VAL;
  for (std::size_t k = 0; k < table.values.size(); ++k) {
    if (table.values[k] == -forbidden_cost) {
      throw Error("{}: {} is not a cost when {}; to forbid the pair, leave the cell empty",
                  table.locate_entry(k), maximize ? "inf" : "-inf",
                  maximize ? "maximising" : "minimising");
    }
    if (std::isnan(table.values[k])) table.values[k] = forbidden_cost;
  }
  CostMatrix matrix{.row_count = table.row_count,
                    .column_count = table.column_count,
                    .values = std::move(table.values),
                    .integers = std::move(table.integers),
                    .pattern = std::move(table.pattern),
                    .row_names = std::move(table.row_names),
                    .column_names = std::move(table.column_names)};
  constexpr std::int64_t kMaxExact = std::int64_t{1} << 53;
  const auto fits_double = [](std::int64_t cost) {
    return -kMaxExact <= cost && cost <= kMaxExact;
  };
  if (std::ranges::all_of(matrix.integers, fits_double)) {
    matrix.integers = {};
  } else if (std::ranges::contains(matrix.values, forbidden_cost)) {
    remove_forbidden_entries(matrix);
  }
  return matrix;
}

CostMatrix limit_costs(CostMatrix costs, std::size_t limit_entry, bool forbids_limit,
                       bool maximize) {
  const double forbidden_cost = maximize ? -HUGE_VAL : HUGE_VAL;
  for (std::size_t k = 0; k < costs.values.size(); ++k) {
    const std::partial_ordering order = compare_entries(costs, k, limit_entry, maximize);
    if (k != limit_entry && (std::is_gt(order) || (std::is_eq(order) && forbids_limit)))
      costs.values[k] = forbidden_cost;
  }
  if (forbids_limit) costs.values[limit_entry] = forbidden_cost;
  if (!costs.integers.empty()) remove_forbidden_entries(costs);
  return costs;
}

std::optional<std::size_t> find_worst_entry(const CostMatrix& costs,
                                            std::span<const std::int64_t> rows,
                                            std::span<const std::int64_t> cols, bool maximize) {
  std::optional<std::size_t> worst;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::optional<std::size_t> entry = costs.find_entry(rows[k], cols[k]);
    if (!entry) return std::nullopt;
    if (!worst || std::is_gt(compare_entries(costs, *entry, *worst, maximize))) worst = entry;
  }
  return worst;
}

}  // namespace verikern::cli
