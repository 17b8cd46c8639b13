#include "cli/table/parse/parse_table.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "cli/core/error.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"
#include "cli/table/parse/cell.hpp"
#include "cli/table/parse/row_reader.hpp"

namespace verikern::cli {
namespace {

// With 4 KiB pages, the page faults of a large table take as long as parsing it.
template <class T>
void request_huge_pages([[maybe_unused]] std::vector<T>& values) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePageSize = 1 << 21;
  void* start = values.data();
  std::size_t byte_count = values.capacity() * sizeof(T);
  if (std::align(kHugePageSize, kHugePageSize, start, byte_count) != nullptr) {
    madvise(start, byte_count, MADV_HUGEPAGE);
  }
#endif
}

class TableParser {
 public:
  TableParser(const TableFormat& format, const TableSchema& schema, MemoryBudget& budget)
      : format_(format), schema_(schema), budget_(budget) {
    table_.decimal_mark = format.decimal_mark;
    table_.source_columns = format.data_columns;
    table_.column_count = format.data_columns.size();
    if (format.column_names.empty()) return;
    for (const std::size_t j : format.data_columns) {
      table_.column_names.push_back(format.column_names[j]);
    }
  }

  Table parse(const SourceText& source) && {
    reserve_storage(source.text);
    RowReader reader(source, format_, table_.summary);
    for (Record record; reader.read_row(record);) append_row(record);
    table_.set_exact_integers(large_integers_);
    charge_bytes(table_.integers.size() * sizeof(std::int64_t));
    return std::move(table_);
  }

 private:
  void charge_bytes(std::size_t byte_count) {
    budget_.consume_bytes(static_cast<double>(byte_count), table_.get_file_name());
  }

  void reserve_storage(std::string_view text) {
    // A cell takes at least one byte, which bounds the estimate if only one line is long.
    const double max_count =
        std::min(static_cast<double>(text.size()), budget_.get_remaining_bytes() / sizeof(double));
    double line_count = 0;
    for (; !text.empty(); consume_line(text)) ++line_count;
    const double count = line_count * static_cast<double>(table_.column_count);
    table_.values.reserve(static_cast<std::size_t>(std::min(count, max_count)));
    table_.source_lines.reserve(static_cast<std::size_t>(std::min(line_count, max_count)));
    request_huge_pages(table_.values);
    request_huge_pages(table_.source_lines);
  }

  void append_text(const Record& record, std::optional<std::size_t> column,
                   std::vector<std::string>& cells) {
    if (!column) return;
    charge_bytes(sizeof(std::string) + record[*column].size());
    cells.emplace_back(record[*column]);
  }

  void append_row(const Record& record) {
    charge_bytes(table_.column_count * sizeof(double) + sizeof(std::size_t));
    table_.source_lines.push_back(record.line);
    append_text(record, format_.row_name_column, table_.row_names);
    append_text(record, format_.caption_column, table_.row_captions);
    append_text(record, format_.label_column, table_.labels);
    const char decimal_mark = format_.decimal_mark;
    for (const std::size_t column : format_.data_columns) {
      const double value = parse_short_decimal(record[column], decimal_mark);
      table_.values.push_back(std::isnan(value) ? parse_general_cell(record, column) : value);
    }
    ++table_.row_count;
  }

  double parse_general_cell(const Record& record, std::size_t column) {
    const std::string_view text = record[column];
    if (text.empty()) {
      table_.may_have_empty_cells = true;
      return std::numeric_limits<double>::quiet_NaN();
    }
    if (format_.roles[column] == ColumnRole::logical_data) {
      if (const std::optional<bool> logical = parse_logical(text)) return *logical ? 1 : 0;
    }
    const auto cell = parse_data_cell(text, format_.decimal_mark, schema_);
    if (!cell) {
      throw Error("{}: '{}' {}{}", format_location(table_.get_file_name(), record.line, column),
                  abbreviate_text(text), cell.error(), suggest_option(record, column));
    }
    if (cell->large_integer) {
      charge_bytes(sizeof(LargeInteger));
      large_integers_.push_back({table_.values.size(), *cell->large_integer});
    }
    return cell->value;
  }

  // Returns the end of the message about an invalid cell, in case the cell is a name.
  std::string suggest_option(const Record& record, std::size_t column) const {
    const auto is_number = [&](std::size_t j) {
      return parse_number(record[j], format_.decimal_mark).has_value();
    };
    const auto value = parse_double(record[column]);
    const bool is_out_of_range = !value && value.error() != NumberError::invalid_syntax;
    if (is_number(column) || is_out_of_range) return "";
    std::string suggestion;
    if (table_.row_count == 0 && format_.header_line == 0) {
      suggestion = "; if the row is a header, use --header yes";
    } else if (table_.row_count == 0 && std::ranges::none_of(format_.data_columns, is_number)) {
      suggestion = "; if the row is a second row of the header, put '# ' before it";
    }
    if (column == 0 && format_.get_column_count() > 1) {
      suggestion += "; if the column is row names, use --row-names yes";
    }
    return suggestion;
  }

  const TableFormat& format_;
  const TableSchema& schema_;
  MemoryBudget& budget_;
  std::vector<LargeInteger> large_integers_;
  Table table_;
};

}  // namespace

Table parse_table(const SourceText& source, const TableFormat& format, const TableSchema& schema,
                  MemoryBudget& budget) {
  return TableParser(format, schema, budget).parse(source);
}

}  // namespace verikern::cli
