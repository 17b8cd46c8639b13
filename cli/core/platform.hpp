// What the command needs of the operating system beyond the standard library. platform_posix.cpp
// and platform_windows.cpp implement it. Paths are UTF-8 on Windows too: see windows.manifest.
#pragma once

#include <cstdint>
#include <cstdio>
#include <expected>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

namespace verikern::cli {

struct FileStatus {
  bool is_regular = false, is_directory = false;
  std::uint64_t size = 0;
  /// The device and the inode, which are equal for all names of one file. On Windows, pipes and
  /// devices have none.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> identity;
};

/// Follows symbolic links. Returns nothing if the file does not exist or cannot be reached.
std::optional<FileStatus> get_file_status(const std::string& path);
std::optional<FileStatus> get_stream_status(std::FILE* stream);

struct TemporaryFile {
  std::string path;
  std::FILE* stream;
};

/// Creates a file with a unique name in the directory of `destination`, and opens it for writing.
std::expected<TemporaryFile, std::error_code> create_temporary_file(
    const std::filesystem::path& destination);

/// Writes the flushed stream to the disk, closes it, and renames the file over `destination`, whose
/// permissions are kept. The stream is closed even after a failure.
std::error_code commit_temporary_file(const TemporaryFile& file,
                                      const std::filesystem::path& destination);

/// Makes the standard streams pass bytes unchanged, and a terminal read them as UTF-8.
void prepare_standard_streams();

/// Calls `clean_up`, which must be async-signal-safe, before Ctrl-C or a signal ends the program.
void set_termination_handler(void (*clean_up)());

}  // namespace verikern::cli
