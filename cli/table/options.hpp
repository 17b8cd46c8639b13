// What the user and the command specify about a table. The rest of its format is inferred.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/core/input_file.hpp"

namespace CLI {
class App;
}

namespace verikern::cli {

/// What to do with cells that may or may not be data. `ask` is an Error that names the option.
enum class AmbiguityPolicy { ask, skip, keep };

/// The command-line options. An empty optional is inferred.
struct TableOptions {
  std::string encoding = kDefaultEncoding;
  std::optional<bool> has_header, has_row_names;
  /// ' ' stands for any run of spaces and tabs.
  std::optional<char> delimiter;
  std::optional<char> decimal_mark;
  std::size_t skipped_line_count = 0;
  AmbiguityPolicy totals = AmbiguityPolicy::ask;
  AmbiguityPolicy comments = AmbiguityPolicy::ask;
  AmbiguityPolicy logicals = AmbiguityPolicy::ask;
  /// Names, numbers from 1, or ranges "2-5". Empty selects all data columns.
  std::vector<std::string> columns;

  /// Returns the options for a command's secondary files, without those of one file's layout.
  TableOptions get_shared_options() const {
    return {.encoding = encoding,
            .delimiter = delimiter,
            .decimal_mark = decimal_mark,
            .totals = totals,
            .comments = comments,
            .logicals = logicals};
  }
};

void add_table_options(CLI::App& app, TableOptions& options);

/// The tables that a command accepts.
struct TableSchema {
  /// Empty cells are returned as NaN, which no other cell produces.
  bool allows_empty_cells = false;
  bool allows_infinity = false;
  /// If set, the value that stands in for NaN, or for a cell such as "NA". Otherwise it is an
  /// error.
  std::optional<double> nan_replacement;
  /// The command uses Table::integers, so an int64 that is not a double is no error.
  bool keeps_integers = false;
  /// A Matrix Market coordinate file is returned with Table::pattern, and not filled with zeros.
  bool keeps_sparsity = false;
  /// Rows are observations and columns are variables, so a column of text can be excluded even
  /// without a header. In other tables that would renumber the columns.
  bool has_variable_columns = false;
  /// A column that is the sum of others is data, and not a column of totals.
  bool allows_dependent_columns = false;
  /// The upper triangle is absent, zero or consistent with the lower one. The matrix is returned
  /// complete, with its columns in the order of its row names. Implies has_known_shape.
  bool is_symmetric = false;
  /// The command checks the shape, which a row or column of names read as data would violate.
  /// Such an ambiguity therefore needs no option.
  bool has_known_shape = false;
  /// Cells are labels, so words are data. Only read_text_table sets this.
  bool has_text_cells = false;
  /// A column (a name, or a number from 1) to return in Table::labels and not as numbers.
  std::string label_column;
  /// A column that the user has named as data, whatever its name or contents suggest.
  std::string required_column;

  bool is_shape_checked() const { return is_symmetric || has_known_shape; }
};

}  // namespace verikern::cli
