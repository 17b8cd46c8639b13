#include "cli/table/read_table.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cli/core/error.hpp"
#include "cli/core/number.hpp"
#include "cli/table/infer/infer_table_format.hpp"
#include "cli/table/infer/totals.hpp"
#include "cli/table/names.hpp"
#include "cli/table/parse/matrix_market.hpp"
#include "cli/table/parse/npy.hpp"
#include "cli/table/parse/parse_table.hpp"
#include "cli/table/parse/sparse_entries.hpp"
#include "cli/table/symmetric.hpp"

namespace verikern::cli {
namespace {

void require_data(const Table& table) {
  if (table.row_count > 0 && table.column_count > 0) return;
  InputSummary summary = table.summary;
  summary.row_count = table.row_count;
  throw Error("no numbers to use: {}; --columns selects the data", describe_input(summary));
}

// Trailing rows and columns that are empty and unnamed are a spreadsheet's margin. Removing them
// renumbers nothing.
void exclude_empty_margins(Table& table) {
  std::size_t row_count = 0, column_count = 0;
  const MatrixView<double> matrix = table.get_view();
  for (std::size_t i = 0; i < table.row_count; ++i) {
    std::size_t end = table.column_count;
    while (end > 0 && std::isnan(matrix(i, end - 1))) --end;
    if (end > 0) row_count = i + 1;
    column_count = std::max(column_count, end);
  }
  if (column_count == 0) return;
  const auto flag_suffix = [](std::size_t begin, std::size_t size) {
    std::vector<bool> flags(begin, false);
    flags.resize(size, true);
    return flags;
  };
  if (table.row_names.empty()) table.exclude_rows(flag_suffix(row_count, table.row_count), "empty");
  if (table.column_names.empty()) {
    table.exclude_columns(flag_suffix(column_count, table.column_count), "empty");
  }
}

void reject_empty_cells(const Table& table) {
  const auto empty = std::ranges::find_if(table.values, [](double x) { return std::isnan(x); });
  if (empty == table.values.end()) return;
  throw Error("{}: the cell is empty", table.locate_entry(empty - table.values.begin()));
}

Table convert_delimited_text(const SourceText& source, const TableOptions& options,
                             const TableSchema& schema, MemoryBudget& budget) {
  const TableFormat format = infer_table_format(source, options, schema, budget);
  Table table = parse_table(source, format, schema, budget);
  require_data(table);
  if (schema.allows_empty_cells && table.may_have_empty_cells) exclude_empty_margins(table);
  apply_totals_policy(table, options.totals, schema);
  return table;
}

// Applies the options that select columns to a format that has no names.
void select_numbered_columns(Table& table, const TableOptions& options, const TableSchema& schema,
                             MemoryBudget& budget) {
  if (options.columns.empty() && schema.label_column.empty()) return;
  const std::string& name = table.get_file_name();
  if (table.pattern) throw Error("--columns does not apply to the sparse matrix {}", name);
  std::vector<std::size_t> selected =
      resolve_columns(options.columns, {}, table.column_count, name);
  std::optional<std::size_t> label_column;
  if (!schema.label_column.empty()) {
    label_column = resolve_column(schema.label_column, {}, table.column_count, name);
    budget.consume_bytes(static_cast<double>(table.row_count) * sizeof(std::string), name);
    for (std::size_t i = 0; i < table.row_count; ++i) {
      table.labels.push_back(format_double(table.get_view()(i, *label_column)));
    }
  }
  std::vector<bool> is_selected(table.column_count);
  for (const std::size_t j : selected) is_selected[j] = true;
  for (std::size_t j = 0; j < table.column_count; ++j) {
    if (options.columns.empty() && j != label_column) {
      selected.push_back(j);
    } else if (!is_selected[j]) {
      table.summary.exclude_column(j, "", j == label_column ? "labels" : "not selected");
    }
  }
  table.select_columns(selected);
}

Table convert_matrix_file(const InputFile& file, FileFormat format, const TableOptions& options,
                          const TableSchema& schema, MemoryBudget& budget) {
  if (options.has_header == true || options.has_row_names == true ||
      options.skipped_line_count > 0) {
    throw Error("--header, --row-names and --skip do not apply to the {} file {}",
                format == FileFormat::npy ? ".npy" : "Matrix Market", file.name);
  }
  Table table = format == FileFormat::npy
                    ? parse_npy(file.content, file.name, schema, budget)
                    : parse_matrix_market({file.content, file.name}, schema, budget);
  if (table.pattern && !schema.keeps_sparsity) table = convert_to_dense(table, budget);
  select_numbered_columns(table, options, schema, budget);
  return table;
}

}  // namespace

Table convert_to_table(const InputFile& file, FileFormat format, const TableOptions& options,
                       const TableSchema& schema, MemoryBudget& budget) {
  Table table = format == FileFormat::delimited_text
                    ? convert_delimited_text({file.content, file.name}, options, schema, budget)
                    : convert_matrix_file(file, format, options, schema, budget);
  require_data(table);
  if (schema.is_symmetric && !table.pattern) complete_symmetric_matrix(table);
  if (!schema.allows_empty_cells && table.may_have_empty_cells) reject_empty_cells(table);
  table.summary.row_count = table.row_count;
  table.summary.column_count = table.column_count;
  return table;
}

Table read_table(const std::string& path, const TableOptions& options, const TableSchema& schema,
                 Session& session) {
  MemoryBudget& budget = session.get_budget();
  InputFile file = read_input_file(path, budget);
  const FileFormat format = identify_and_decode(file, options.encoding, budget);
  Table table = convert_to_table(file, format, options, schema, budget);
  budget.release_bytes(static_cast<double>(file.content.size()));
  session.record_input(table.summary);
  return table;
}

}  // namespace verikern::cli
