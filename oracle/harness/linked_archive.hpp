// Makes a static archive loadable, so that the claims can run on its machine code.
#pragma once

#include <filesystem>

namespace verikern::oracle {

/// False if `path` cannot be read.
bool is_static_archive(const std::filesystem::path& path);

/// A temporary shared library that consists of every member of a static archive.
class LinkedArchive {
 public:
  /// Runs $CXX (default: c++) with $LDFLAGS and $LDLIBS, and compiles nothing. The linker's
  /// diagnostics go to standard error. Throws std::invalid_argument if it fails.
  explicit LinkedArchive(const std::filesystem::path& archive_path);
  ~LinkedArchive();
  LinkedArchive(const LinkedArchive&) = delete;
  LinkedArchive& operator=(const LinkedArchive&) = delete;

  std::filesystem::path get_path() const { return directory_ / "library.so"; }

 private:
  void remove_directory() const noexcept;

  std::filesystem::path directory_;
};

}  // namespace verikern::oracle
