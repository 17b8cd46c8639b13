#include <CLI/CLI.hpp>
#include <print>

#include "cli/core/command.hpp"
#include "cli/core/number.hpp"
#include "cli/core/text.hpp"
#include "cli/report/aligned_table.hpp"
#include "cli/report/json.hpp"
#include "cli/table/names.hpp"
#include "cli/table/read_table.hpp"
#include "verikern/linear_system.hpp"

namespace verikern::cli {
namespace {

/// One in each column, with the rows in the order of the equations.
struct RightSides {
  std::vector<double> values;
  std::size_t count;
  /// Empty if the file has none.
  std::vector<std::string> names;
};

// If both files name the equations, the rows are matched by name.
RightSides arrange_right_sides(const Table& table, const Table& matrix) {
  const std::size_t order = matrix.row_count;
  const bool is_row = table.row_count == 1 && order != 1;
  const MatrixView<double> view = is_row ? table.get_view().transposed() : table.get_view();
  if (view.rows != order) {
    throw Error("{} is {} x {}, but the matrix needs {} rows, or one row of {} numbers",
                table.get_file_name(), table.row_count, table.column_count, order, order);
  }
  const auto permutation =
      match_names(is_row ? table.column_names : table.row_names, matrix.row_names,
                  table.get_file_name(), matrix.get_file_name());
  RightSides sides{{}, view.cols, is_row ? table.row_names : table.column_names};
  sides.values.reserve(table.values.size());
  for (std::size_t i = 0; i < order; ++i) {
    const VectorView<double> row = view.row(permutation ? (*permutation)[i] : i);
    for (std::size_t k = 0; k < row.size; ++k) sides.values.push_back(row[k]);
  }
  return sides;
}

std::string get_name(const std::vector<std::string>& names, std::size_t index) {
  return names.empty() || names[index].empty() ? std::to_string(index + 1) : names[index];
}

void print_solution(const SolutionEnclosure& solution, const Table& matrix,
                    const RightSides& sides) {
  for (std::size_t k = 0; k < sides.count; ++k) {
    if (sides.count > 1) {
      std::println("Right-hand side {}:", sanitize_text(get_name(sides.names, k)));
    }
    TextRows rows;
    for (std::size_t i = 0; i < matrix.column_count; ++i) {
      rows.push_back({sanitize_text(get_name(matrix.column_names, i)),
                      format_double(solution.lower[i * sides.count + k]),
                      format_double(solution.upper[i * sides.count + k])});
    }
    std::print("{}", format_aligned_table({"unknown", "lower", "upper"}, rows));
  }
}

class SolveCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("matrix", matrix_path_, "A square matrix, one equation a row")->required();
    app.add_option("right-hand-side", right_side_path_, "One in each column, or a single row")
        ->required();
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override { return {.inputs = {matrix_path_, right_side_path_}}; }

  ExitStatus run(Session& session) override {
    const TableSchema schema{.allows_dependent_columns = true, .has_known_shape = true};
    const Table matrix = read_table(matrix_path_, table_options_, schema, session);
    const RightSides sides = arrange_right_sides(
        read_table(right_side_path_, table_options_.get_shared_options(), schema, session), matrix);
    const auto get_view = [&](const auto& values) {
      return MatrixView<double>(values.data(), matrix.row_count, sides.count);
    };
    const SolutionEnclosure solution = get_value(
        enclose_solution(matrix.get_view(), get_view(sides.values), session.get_context()));
    if (session.is_json()) {
      print_json_result({{"lower", make_matrix(get_view(solution.lower))},
                         {"upper", make_matrix(get_view(solution.upper))},
                         {"unknown_names", matrix.column_names}},
                        session);
    } else {
      print_solution(solution, matrix, sides);
    }
    return ExitStatus::success;
  }

 private:
  std::string matrix_path_, right_side_path_;
  TableOptions table_options_;
};

const CommandRegistration<SolveCommand> solve_registration(
    "solve", "Enclose the solution of a linear system");

}  // namespace
}  // namespace verikern::cli
