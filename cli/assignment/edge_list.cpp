#include "cli/assignment/edge_list.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "cli/core/error.hpp"
#include "cli/core/text.hpp"
#include "cli/table/infer/keywords.hpp"
#include "cli/table/parse/cell.hpp"
#include "cli/table/parse/sparse_entries.hpp"
#include "cli/table/text_table.hpp"

namespace verikern::cli {
namespace {

constexpr std::size_t kDefaultCostColumn = 2;

// Returns the two of the first three columns that are not `cost_column`.
std::array<std::size_t, 2> get_endpoint_columns(std::size_t cost_column) {
  return {cost_column == 0 ? 1U : 0U, cost_column == 2 ? 1U : 2U};
}

// Returns the only one of the first three columns that satisfies `predicate`.
template <class Predicate>
std::optional<std::size_t> find_only_column(Predicate predicate) {
  constexpr std::array<std::size_t, 3> kColumns = {0, 1, 2};
  if (std::ranges::count_if(kColumns, predicate) != 1) return std::nullopt;
  return *std::ranges::find_if(kColumns, predicate);
}

// Whether the first column's cells never repeat, while the other two repeat and form distinct
// pairs.
bool has_endpoints_last(const TextTable& table) {
  std::array<std::set<std::string_view>, 3> values;
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (std::size_t i = 0; i < table.get_row_count(); ++i) {
    if (!values[0].insert(table.columns[0][i]).second) return false;
    values[1].insert(table.columns[1][i]);
    values[2].insert(table.columns[2][i]);
    if (!pairs.emplace(table.columns[1][i], table.columns[2][i]).second) return false;
  }
  return std::max(values[1].size(), values[2].size()) < table.get_row_count();
}

std::size_t find_cost_column(const TextTable& table, bool is_order_explicit) {
  const auto has_numbers = [&](std::size_t column) {
    return std::ranges::any_of(table.columns[column], [&](const std::string& cell) {
      return parse_number(cell, table.decimal_mark).has_value();
    });
  };
  const auto has_fractions = [&](std::size_t column) {
    return std::ranges::any_of(table.columns[column], [&](const std::string& cell) {
      const double value = parse_number(cell, table.decimal_mark).value_or(0);
      return value != std::trunc(value);
    });
  };
  bool has_extra_numbers = false;  // further columns may only hold remarks
  for (std::size_t j = 3; j < table.columns.size(); ++j) has_extra_numbers |= has_numbers(j);
  if (table.columns.size() < 3 || has_extra_numbers) {
    throw Error("{} has {} columns; an edge list has row, column and cost, which --columns selects",
                table.get_file_name(), table.columns.size());
  }
  if (const auto column = find_only_column(has_numbers)) return *column;
  if (is_order_explicit) return kDefaultCostColumn;

  const bool has_header = !table.column_names.empty();
  const auto is_named_cost = [&](std::size_t column) {
    return has_header && is_cost_heading(table.column_names[column]) && has_numbers(column);
  };
  if (is_named_cost(kDefaultCostColumn)) return kDefaultCostColumn;
  if (const auto column = find_only_column(is_named_cost)) return *column;
  const bool has_fractions_elsewhere =
      find_only_column(has_fractions).value_or(kDefaultCostColumn) != kDefaultCostColumn;
  const bool has_endpoint_heading_last = has_header && (is_label_heading(table.column_names[2]) ||
                                                        is_identifier_name(table.column_names[2]));
  if (has_fractions_elsewhere || has_endpoint_heading_last ||
      (has_header && has_numbers(0) && has_endpoints_last(table))) {
    throw Error("{}: {} may not be the costs; give the order with --columns ROW,COLUMN,COST",
                table.get_file_name(),
                describe_column(table.source_columns[2], has_header ? table.column_names[2] : ""));
  }
  return kDefaultCostColumn;
}

// Returns the index in `names` of each cell of the column, and appends new names.
std::vector<std::size_t> encode_names(TextTable& table, std::size_t column, SpellingPolicy spelling,
                                      std::vector<std::string>& names) {
  unify_names(table.columns[column], spelling,
              [&](std::size_t row) { return table.locate_cell(row, column); });
  std::unordered_map<std::string_view, std::size_t> indices;
  std::vector<std::size_t> codes;
  for (const std::string& name : table.columns[column]) {
    const auto [entry, is_new] = indices.try_emplace(name, names.size());
    if (is_new) names.push_back(name);
    codes.push_back(entry->second);
  }
  return codes;
}

CellValue parse_cost(const TextTable& table, std::size_t row, std::size_t column,
                     const TableSchema& schema) {
  const std::string& text = table.columns[column][row];
  if (text.empty()) return {NAN};
  const auto cost = parse_data_cell(text, table.decimal_mark, schema);
  if (cost) return *cost;
  throw Error("{}: '{}' {}", table.locate_cell(row, column), abbreviate_text(text), cost.error());
}

}  // namespace

Table read_edge_list(const std::string& path, const TableOptions& options,
                     const TableSchema& schema, SpellingPolicy spelling, Session& session) {
  TextTable edges = read_text_table(path, options, session.get_budget());
  const bool is_order_explicit = !options.columns.empty();
  const std::size_t cost_column = find_cost_column(edges, is_order_explicit);
  auto [row_column, column_column] = get_endpoint_columns(cost_column);
  if (!is_order_explicit && !edges.column_names.empty() &&
      is_one_of(edges.column_names[column_column], {"row", "from", "source", "worker"})) {
    std::swap(row_column, column_column);
  }

  Table table{.summary = edges.summarize(std::array{row_column, column_column, cost_column})};
  const auto rows = encode_names(edges, row_column, spelling, table.row_names);
  const auto columns = encode_names(edges, column_column, spelling, table.column_names);
  table.row_count = table.row_names.size();
  table.column_count = table.column_names.size();
  std::vector<SparseEntry> entries;
  entries.reserve(edges.get_row_count());
  for (std::size_t i = 0; i < edges.get_row_count(); ++i) {
    entries.push_back(
        {rows[i], columns[i], edges.source_lines[i], parse_cost(edges, i, cost_column, schema)});
  }
  set_sparse_entries(table, std::move(entries), session.get_budget());
  session.record_input(table.summary);
  return table;
}

}  // namespace verikern::cli
