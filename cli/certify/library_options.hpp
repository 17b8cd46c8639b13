#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>

#include "cli/core/error.hpp"
#include "oracle/harness/library.hpp"

namespace verikern::cli {

/// The options by which `certify` and `replay` check another build of the library.
struct LibraryOptions {
  std::optional<std::string> path;
  std::string prefix;

  void add_options(CLI::App& app) {
    app.add_option_function<std::string>(
        "--library", [this](const std::string& argument) { path = argument; },
        "Check this shared or static library instead of the program's own build");
    app.add_option("--prefix", prefix, "The symbol prefix that it was built with, if any");
  }
  void load_library() const {
    if (path) oracle::load_library(*path, prefix);
  }
};

/// The upper limit keeps a count of microseconds, or of cases, within 64 bits.
inline void check_positive(const char* option_name, double value) {
  if (value > 0 && value <= 1e9) return;
  throw Error("{} must be above 0 and at most 1e9", option_name);
}

}  // namespace verikern::cli
