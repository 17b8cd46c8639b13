// Reading a file, and decoding its bytes as text. The path "-" is standard input.
#pragma once

#include <string>

#include "cli/core/memory_budget.hpp"

namespace verikern::cli {

inline constexpr const char* kDefaultEncoding = "UTF-8";

struct InputFile {
  /// The path, or "standard input", for messages.
  std::string name;
  std::string content;
};

/// Returns the name of `path` in messages.
std::string get_input_name(const std::string& path);

/// Reads all bytes, and charges them to `budget`.
InputFile read_input_file(const std::string& path, MemoryBudget& budget);

/// Converts the content from `encoding` to UTF-8, without a byte-order mark
/// and with lone carriage returns replaced by line feeds. Throws Error, naming the line, at an
/// invalid byte sequence or a NUL character.
void decode_text(InputFile& file, const std::string& encoding, MemoryBudget& budget);

}  // namespace verikern::cli
