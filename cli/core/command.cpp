#include "cli/core/command.hpp"

#include <algorithm>

#include "cli/core/input_file.hpp"
#include "cli/core/output_file.hpp"

namespace verikern::cli {

void check_files(CommandFiles files, bool is_json) {
  std::erase(files.inputs, "");
  std::erase(files.outputs, "");
  if (std::ranges::count(files.inputs, "-") > 1) {
    throw Error("only one input can be standard input");
  }
  if (std::erase(files.outputs, "-") + (is_json ? 1 : 0) > 1) {
    throw Error("only one output, --json included, can use standard output");
  }
  for (std::size_t k = 0; k < files.outputs.size(); ++k) {
    const std::string& output = files.outputs[k];
    for (const std::string& input : files.inputs) {
      if (input == "-" ? !is_standard_input(output) : !is_same_file(output, input)) continue;
      throw Error("cannot write {}: it is the same file as the input ({})", output,
                  get_input_name(input));
    }
    for (std::size_t earlier = 0; earlier < k; ++earlier) {
      if (!is_same_file(output, files.outputs[earlier])) continue;
      throw Error("cannot write {}: it is the same file as another output ({})", output,
                  files.outputs[earlier]);
    }
    check_writable(output);
  }
}

std::vector<RegisteredCommand>& get_registered_commands() {
  static std::vector<RegisteredCommand> commands;
  return commands;
}

}  // namespace verikern::cli
