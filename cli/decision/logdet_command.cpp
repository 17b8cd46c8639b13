#include <CLI/CLI.hpp>
#include <print>

#include "cli/core/command.hpp"
#include "cli/core/number.hpp"
#include "cli/report/json.hpp"
#include "cli/table/read_table.hpp"
#include "verikern/linear_system.hpp"

namespace verikern::cli {
namespace {

class LogDeterminantCommand : public Command {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("file", path_, "A square matrix; - for standard input")->required();
    add_table_options(app, table_options_);
  }

  CommandFiles get_files() const override { return {.inputs = {path_}}; }

  ExitStatus run(Session& session) override {
    const Table table =
        read_table(path_, table_options_,
                   {.allows_dependent_columns = true, .has_known_shape = true}, session);
    const auto [sign, lower, upper] =
        get_value(enclose_log_determinant(table.get_view(), session.get_context()));
    if (session.is_json()) {
      print_json_result({{"sign", sign}, {"lower", lower}, {"upper", upper}}, session);
    } else if (sign == 0) {
      std::println("The determinant is zero: the matrix is singular.");
    } else {
      std::println("The determinant is {}, and log |det| is from {} to {}.",
                   sign > 0 ? "positive" : "negative", format_double(lower), format_double(upper));
    }
    return ExitStatus::success;
  }

 private:
  std::string path_;
  TableOptions table_options_;
};

const CommandRegistration<LogDeterminantCommand> log_determinant_registration(
    "logdet", "Give the sign of a determinant, and enclose its logarithm");

}  // namespace
}  // namespace verikern::cli
