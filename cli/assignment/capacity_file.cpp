#include "cli/assignment/capacity_file.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/core/error.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"
#include "cli/table/names.hpp"
#include "cli/table/parse/cell.hpp"
#include "cli/table/read_table.hpp"

namespace verikern::cli {
namespace {

// Names that are numbers make the table two columns wide, or two rows high.
Table read_vector(const std::string& path, TableOptions options, Session& session) {
  MemoryBudget& budget = session.get_budget();
  InputFile file = read_input_file(path, budget);
  const FileFormat format = identify_and_decode(file, options.encoding, budget);
  const TableSchema schema{.has_known_shape = true};
  Table table = convert_to_table(file, format, options, schema, budget);
  if (format == FileFormat::delimited_text && table.row_count > 1 && table.column_count > 1) {
    if (table.column_count == 2 && table.row_names.empty() &&
        (table.row_count > 2 || !table.column_names.empty())) {
      options.has_row_names = true;
    } else if (table.row_count == 2 && table.column_count > 2 && table.column_names.empty()) {
      options.has_header = true;
    }
    table = convert_to_table(file, format, options, schema, budget);
  }
  if (table.row_count > 1 && table.column_count > 1) {
    throw Error(
        "{} has {} x {} numbers, but needs one row or column of capacities, or a header and lines "
        "of 'name, capacity'",
        file.name, table.row_count, table.column_count);
  }
  session.record_input(table.summary);
  return table;
}

// Returns the position in `table` of each column's capacity.
std::vector<std::size_t> find_positions(const Table& table, const CostMatrix& costs) {
  const bool is_row = table.column_count > 1 || (table.row_count == 1 && table.row_names.empty());
  const std::vector<std::string>& names = is_row ? table.column_names : table.row_names;
  const NameIndex name_index(names);
  std::vector<std::size_t> positions;
  for (std::size_t j = 0; j < costs.column_count; ++j) {
    const std::optional<std::size_t> position =
        name_index.find_unique_name(costs.get_column_name(j));
    if (!position) break;
    positions.push_back(*position);
  }
  const bool is_complete = positions.size() == costs.column_count;
  if (!is_complete && !names.empty() && !costs.column_names.empty()) {
    throw Error("{} needs exactly one capacity for the column '{}'", table.get_file_name(),
                abbreviate_text(costs.column_names[positions.size()]));
  }
  // An edge list does not name the columns that no row can take.
  const bool may_have_more = is_complete && costs.pattern && !costs.column_names.empty();
  if (table.values.size() != costs.column_count && !may_have_more) {
    throw Error("{} has {} capacities, but the costs have {} columns", table.get_file_name(),
                table.values.size(), costs.column_count);
  }
  if (!is_complete) {
    // Other numbers than 1, 2, 3, ... suggest another order than the file's.
    for (std::size_t k = 0; k < names.size(); ++k) {
      if (!is_digit_string(names[k]) || names[k] == std::to_string(k + 1)) continue;
      throw Error("{}: the costs have no column names, so number the columns from 0 to {}",
                  table.get_file_name(), costs.column_count - 1);
    }
    positions.resize(costs.column_count);
    std::ranges::iota(positions, 0);
  }
  return positions;
}

}  // namespace

std::vector<std::int64_t> convert_capacities(
    std::span<const double> values, const std::function<std::string(std::size_t)>& locate) {
  std::vector<std::int64_t> capacities;
  for (const double value : values) {
    if (!(value >= 0 && value < kExactIntegerLimit && value == std::trunc(value))) {
      throw Error("{}: the capacity {} is not an integer from 0 to 2^53 - 1",
                  locate(capacities.size()), format_double(value));
    }
    capacities.push_back(static_cast<std::int64_t>(value));
  }
  if (!capacities.empty() &&
      std::ranges::count(capacities, capacities[0]) == std::ssize(capacities)) {
    capacities.resize(1);
  }
  return capacities;
}

std::vector<std::int64_t> read_capacity_file(const std::string& path, const TableOptions& options,
                                             const CostMatrix& costs, Session& session) {
  const Table table = read_vector(path, options, session);
  const std::vector<std::size_t> positions = find_positions(table, costs);
  std::vector<double> values;
  values.reserve(positions.size());
  for (const std::size_t position : positions) values.push_back(table.values[position]);
  return convert_capacities(
      values, [&](std::size_t column) { return table.locate_entry(positions[column]); });
}

}  // namespace verikern::cli
