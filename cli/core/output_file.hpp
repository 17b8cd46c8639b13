// Atomic replacement of output files. The path "-" is standard output.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace verikern::cli {

/// Writes to a temporary file beside the destination, which commit() renames over it. Until then
/// the destination is unchanged. A symbolic link is followed, and an existing file's permissions
/// are kept. Standard output, a pipe or a device cannot be replaced, and is written directly.
/// Only one OutputFile may be open at a time.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the temporary file unless commit() has succeeded.
  ~OutputFile();

  void write(std::string_view text);
  /// Throws Error if any data could not be stored.
  void commit();

 private:
  void open_temporary_file();

  std::string path_, temporary_path_;
  std::filesystem::path destination_;
  std::FILE* stream_ = nullptr;
};

void write_output_file(const std::string& path, std::string_view text);

/// Throws Error unless `path` can be written. Leaves the file system unchanged.
void check_writable(const std::string& path);

/// Whether two paths name one regular file, or one file that does not exist yet, through any links.
bool is_same_file(const std::string& first_path, const std::string& second_path);

/// Whether `path` names the regular file from which standard input is redirected.
bool is_standard_input(const std::string& path);

/// Makes the signals that terminate the program first remove an open OutputFile's temporary file,
/// and erase the progress line.
void install_termination_handlers();

}  // namespace verikern::cli
