#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <new>
#include <thread>
#include <utility>

#include "cli/core/command.hpp"
#include "cli/core/output_file.hpp"
#include "cli/core/platform.hpp"
#include "cli/core/progress.hpp"
#include "cli/core/typed_options.hpp"

namespace verikern::cli {
namespace {

void add_common_options(CLI::App& app, bool& is_json, Context& context) {
  app.add_flag("--json", is_json, "Print JSON");
  add_number_option(app, "--threads", context.threads, "Number of threads (default: all cores)");
  add_number_option(app, "--max-bytes", context.max_bytes,
                    "Memory budget, input included (default: 4 GiB)");
  add_number_option(app, "--max-work", context.max_work, "Operation budget (default: 1e14)");
}

ExitStatus run_command(Command& command, bool is_json, const Context& context) {
  if (context.max_bytes < 0) throw Error("--max-bytes must not be negative");
  check_files(command.get_files(), is_json);
  Session session(is_json, context);
  const ExitStatus status = command.run(session);
  clear_progress_line();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw Error("cannot write standard output");
  }
  return status;
}

ExitStatus run_program(int argc, char** argv) {
  prepare_standard_streams();
  install_termination_handlers();
  bool is_json = false;
  Context context{.threads = static_cast<std::int32_t>(std::thread::hardware_concurrency())};
  const ProgressLine progress_line(context);

  CLI::App app("Numerical kernels whose answers can be trusted", "verikern");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  std::vector<RegisteredCommand>& commands = get_registered_commands();
  std::ranges::sort(commands, {}, &RegisteredCommand::name);
  for (const auto& [name, description, command] : commands) {
    CLI::App& subcommand = *app.add_subcommand(name, description);
    command->add_options(subcommand);
    add_common_options(subcommand, is_json, context);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::success : ExitStatus::invalid_input;
  }

  for (const auto& [name, description, command] : commands) {
    if (app.got_subcommand(name)) return run_command(*command, is_json, context);
  }
  std::fputs(app.help().c_str(), stderr);
  return ExitStatus::invalid_input;
}

}  // namespace
}  // namespace verikern::cli

int main(int argc, char** argv) {
  using namespace verikern::cli;
  try {
    return std::to_underlying(run_program(argc, argv));
  } catch (const std::bad_alloc&) {
    print_diagnostic("out of memory");
  } catch (const std::exception& error) {
    print_diagnostic(error.what());
  }
  return std::to_underlying(ExitStatus::invalid_input);
}
