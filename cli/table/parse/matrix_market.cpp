#include "cli/table/parse/matrix_market.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "cli/core/error.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"
#include "cli/table/parse/cell.hpp"
#include "cli/table/parse/row_reader.hpp"
#include "cli/table/parse/sparse_entries.hpp"
#include "verikern/sums.hpp"

namespace verikern::cli {
namespace {

constexpr std::string_view kBanner = "%%matrixmarket";

enum class EntryType { real, integer, pattern };
enum class Symmetry { general, symmetric, skew_symmetric };

class MatrixMarketParser {
 public:
  MatrixMarketParser(const SourceText& source, const TableSchema& schema, MemoryBudget& budget)
      : unread_text_(source.text),
        schema_(schema),
        budget_(budget),
        summary_{.file_name = source.name, .format = "matrix-market"} {}

  Table parse() && {
    parse_banner();
    read_fields(is_coordinate_ ? 3 : 2, "the size line");
    row_count_ = parse_count(0, 0, kMaxCount);
    column_count_ = parse_count(1, 0, kMaxCount);
    if (row_count_ == 0 || column_count_ == 0) throw_field_error(0, "gives an empty matrix");
    if (symmetry_ != Symmetry::general && row_count_ != column_count_) {
      throw_field_error(1, "is not the number of rows, as the declared symmetry requires");
    }
    return is_coordinate_ ? parse_coordinates(parse_count(2, 0, kMaxCount)) : parse_array();
  }

 private:
  // Keeps sums of counts within std::size_t.
  static constexpr std::size_t kMaxCount = std::numeric_limits<std::size_t>::max() / 4;

  [[noreturn]] void throw_field_error(std::size_t index, std::string_view predicate) const {
    throw Error("{}: '{}' {}", format_location(summary_.file_name, line_, index),
                abbreviate_text(fields_[index]), predicate);
  }

  void split_next_line() {
    fields_.clear();
    fields_.split_line(consume_line(unread_text_), ' ');
    ++line_;
  }

  // Advances to the next line that is neither blank nor a comment. Returns false at the end.
  bool read_data_line() {
    while (!unread_text_.empty()) {
      split_next_line();
      if (fields_[0].starts_with('%')) {
        summary_.exclude_line(line_, "comment");
      } else if (fields_.size() > 0) {
        return true;
      }
    }
    return false;
  }

  void read_fields(std::size_t expected_count, const char* description) {
    if (!read_data_line()) {
      throw Error("{} ends at line {}, where {} is expected", summary_.file_name, line_,
                  description);
    }
    if (fields_.size() == expected_count) return;
    throw Error("{}, line {}: {} needs {} field{}, not {}", summary_.file_name, line_, description,
                expected_count, get_plural_suffix(expected_count), fields_.size());
  }

  void check_end_of_file() {
    if (!read_data_line()) return;
    throw Error("{}, line {}: there are more entries than the size line declares",
                summary_.file_name, line_);
  }

  void parse_banner() {
    split_next_line();
    if (fields_.size() != 5 || !is_one_of(fields_[1], {"matrix"})) {
      throw Error("{}, line 1: expected '%%MatrixMarket matrix FORMAT FIELD SYMMETRY'",
                  summary_.file_name);
    }
    is_coordinate_ = is_one_of(fields_[2], {"coordinate"});
    if (!is_coordinate_ && !is_one_of(fields_[2], {"array"})) {
      throw_field_error(2, "is not a supported format: coordinate or array");
    }
    if (is_one_of(fields_[3], {"integer", "unsigned-integer"})) {
      field_ = EntryType::integer;
    } else if (is_coordinate_ && is_one_of(fields_[3], {"pattern"})) {
      field_ = EntryType::pattern;
    } else if (!is_one_of(fields_[3], {"real", "double"})) {
      throw_field_error(3, "is not a supported field: real, integer, or pattern with coordinate");
    }
    if (is_one_of(fields_[4], {"symmetric"})) {
      symmetry_ = Symmetry::symmetric;
    } else if (field_ != EntryType::pattern && is_one_of(fields_[4], {"skew-symmetric"})) {
      symmetry_ = Symmetry::skew_symmetric;
    } else if (!is_one_of(fields_[4], {"general"})) {
      throw_field_error(4, "is not a supported symmetry: general, symmetric or skew-symmetric");
    }
  }

  std::size_t parse_count(std::size_t index, std::size_t min, std::size_t max) const {
    const std::optional<std::size_t> count = parse_integer<std::size_t>(fields_[index]);
    if (count && *count >= min && *count <= max) return *count;
    throw_field_error(index, std::format("is not an integer from {} to {}", min, max));
  }

  CellValue parse_value(std::size_t index) const {
    if (field_ == EntryType::pattern) return {1};
    // The format has no group separators, and "1,250" from another locale is not 1250.
    if (fields_[index].find_first_of(",'") != std::string_view::npos) {
      throw_field_error(index, "is not a number");
    }
    const auto cell = parse_data_cell(fields_[index], '.', schema_);
    if (!cell) throw_field_error(index, cell.error());
    if (field_ == EntryType::integer && cell->value != std::trunc(cell->value)) {
      throw_field_error(index, "is not an integer, as the banner declares");
    }
    return *cell;
  }

  // Returns the entry at the transposed position. Requires a symmetry other than general.
  CellValue mirror_value(const CellValue& cell) const {
    if (symmetry_ == Symmetry::symmetric) return cell;
    // The negation of -2^63 is a double, but not an int64.
    const bool is_negatable = cell.large_integer > std::numeric_limits<std::int64_t>::min();
    return {-cell.value, is_negatable ? std::optional(-*cell.large_integer) : std::nullopt};
  }

  // Replaces the entries at one position by their sum, rounded once. Solvers and finite element
  // programs write their matrices before assembly, and SciPy adds such entries too.
  void add_repeated_entries(std::vector<SparseEntry>& entries) {
    sort_by_position(entries);
    std::size_t position_count = 0;
    for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
      SparseEntry entry = entries[begin];
      while (end < entries.size() && entries[end].get_position() == entry.get_position()) ++end;
      if (end - begin > 1) entry.cell = add_entries(std::span(entries).subspan(begin, end - begin));
      if (symmetry_ == Symmetry::general || entry.row >= entry.column) {
        summary_.added_entry_count += end - begin - 1;
      }
      entries[position_count++] = entry;
    }
    entries.resize(position_count);
  }

  CellValue add_entries(std::span<const SparseEntry> entries) const {
    ExactSum exact_sum;
    bool has_large_integer = false;
    for (const SparseEntry& entry : entries) {
      exact_sum.push(entry.cell.value);
      has_large_integer |= entry.cell.large_integer.has_value();
    }
    const double sum = exact_sum.sum();
    const double limit = field_ == EntryType::real ? HUGE_VAL : kExactIntegerLimit;
    if (!has_large_integer && std::fabs(sum) < limit) return {sum};
    throw Error("{}, line {}: the entries at this position and on line {} are too large to add",
                summary_.file_name, entries.back().line, entries.front().line);
  }

  Table parse_coordinates(std::size_t entry_count) {
    std::vector<SparseEntry> entries;
    const auto append_entry = [&](std::size_t row, std::size_t column, const CellValue& cell) {
      budget_.consume_bytes(sizeof(SparseEntry), summary_.file_name);
      entries.push_back({row, column, line_, cell});
    };
    bool has_lower_entry = false, has_upper_entry = false;
    for (std::size_t k = 0; k < entry_count; ++k) {
      read_fields(field_ == EntryType::pattern ? 2 : 3, "an entry");
      const std::size_t row = parse_count(0, 1, row_count_) - 1;
      const std::size_t column = parse_count(1, 1, column_count_) - 1;
      const CellValue cell = parse_value(2);
      if (symmetry_ == Symmetry::skew_symmetric && row == column && cell.value != 0) {
        throw_field_error(2, "is on the diagonal of a skew-symmetric matrix");
      }
      has_lower_entry |= row > column;
      has_upper_entry |= row < column;
      append_entry(row, column, cell);
      if (symmetry_ != Symmetry::general && row != column) {
        append_entry(column, row, mirror_value(cell));
      }
    }
    check_end_of_file();
    const auto entry_bytes = static_cast<double>(entries.size() * sizeof(SparseEntry));
    // Otherwise set_sparse_entries rejects a repeated entry: two costs of one pair are no sum, and
    // a symmetric file with both triangles may list each entry twice.
    const bool has_both_triangles =
        symmetry_ != Symmetry::general && has_lower_entry && has_upper_entry;
    if (!schema_.keeps_sparsity && !has_both_triangles) add_repeated_entries(entries);
    Table table{.row_count = row_count_, .column_count = column_count_, .summary = summary_};
    set_sparse_entries(table, std::move(entries), budget_);
    budget_.release_bytes(entry_bytes);
    return table;
  }

  // Entries are in column-major order. With a symmetry, only the lower triangle is stored.
  Table parse_array() {
    Table table = allocate_dense_table(row_count_, column_count_, summary_, budget_);
    std::vector<LargeInteger> large_integers;
    const auto store_entry = [&](std::size_t row, std::size_t column, const CellValue& cell) {
      const std::size_t index = row * column_count_ + column;
      table.values[index] = cell.value;
      if (!cell.large_integer) return;
      budget_.consume_bytes(sizeof(LargeInteger), summary_.file_name);
      large_integers.push_back({index, *cell.large_integer});
    };
    for (std::size_t column = 0; column < column_count_; ++column) {
      const std::size_t first_row = symmetry_ == Symmetry::general     ? 0
                                    : symmetry_ == Symmetry::symmetric ? column
                                                                       : column + 1;
      for (std::size_t row = first_row; row < row_count_; ++row) {
        read_fields(1, "an entry");
        const CellValue cell = parse_value(0);
        store_entry(row, column, cell);
        if (symmetry_ != Symmetry::general) store_entry(column, row, mirror_value(cell));
      }
    }
    check_end_of_file();
    table.summary = summary_;
    table.set_exact_integers(large_integers);
    return table;
  }

  std::string_view unread_text_;
  const TableSchema& schema_;
  MemoryBudget& budget_;
  InputSummary summary_;
  Record fields_;
  std::size_t line_ = 0, row_count_ = 0, column_count_ = 0;
  bool is_coordinate_ = false;
  EntryType field_ = EntryType::real;
  Symmetry symmetry_ = Symmetry::general;
};

}  // namespace

bool has_matrix_market_banner(std::string_view text) {
  return is_one_of(text.substr(0, kBanner.size()), {kBanner});
}

Table parse_matrix_market(const SourceText& source, const TableSchema& schema,
                          MemoryBudget& budget) {
  return MatrixMarketParser(source, schema, budget).parse();
}

}  // namespace verikern::cli
