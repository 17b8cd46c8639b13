#include "cli/core/output_file.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>
#include <utility>

#include "cli/core/error.hpp"
#include "cli/core/platform.hpp"
#include "cli/core/progress.hpp"

namespace verikern::cli {
namespace {

namespace fs = std::filesystem;

// The temporary file of the open OutputFile, for the signal handler.
std::atomic<const char*> pending_temporary_path = nullptr;

[[noreturn]] void throw_write_error(const std::string& path, std::error_code error) {
  throw Error("cannot write {}: {}", path == "-" ? "standard output" : path, error.message());
}

[[noreturn]] void throw_write_error(const std::string& path, int error_number = errno) {
  throw_write_error(path, std::error_code(error_number, std::generic_category()));
}

bool is_same_regular_file(const std::optional<FileStatus>& first,
                          const std::optional<FileStatus>& second) {
  return first && second && first->is_regular && first->identity == second->identity;
}

// /dev/stdout may lead to a regular file, which the shell holds open and which must not be renamed.
bool is_standard_output(const std::string& path) {
  if (path == "-") return true;
  const auto status = get_file_status(path), output = get_stream_status(stdout);
  return status && output && status->identity && status->identity == output->identity;
}

// Follows symbolic links, including a last one whose target does not exist yet.
fs::path resolve_links(const std::string& path) {
  constexpr int kMaxLinkCount = 40;
  std::error_code error;
  fs::path resolved = fs::absolute(path, error);
  for (int count = 0; fs::is_symlink(resolved, error); ++count) {
    if (count == kMaxLinkCount) throw_write_error(path, ELOOP);
    resolved = resolved.parent_path() / fs::read_symlink(resolved);
  }
  return resolved;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  clear_progress_line();
  if (is_standard_output(path_)) {
    stream_ = stdout;
  } else if (const auto status = get_file_status(path_); status && !status->is_regular) {
    stream_ = std::fopen(path_.c_str(), "wb");
    if (stream_ == nullptr) throw_write_error(path_);
  } else {
    open_temporary_file();
  }
}

void OutputFile::open_temporary_file() {
  // rename() ignores the permissions of the file that it replaces.
  if (access(path_.c_str(), W_OK) != 0 && errno != ENOENT) throw_write_error(path_);
  destination_ = resolve_links(path_);
  auto file = create_temporary_file(destination_);
  if (!file) throw_write_error(path_, file.error());
  temporary_path_ = std::move(file->path);
  stream_ = file->stream;
  pending_temporary_path = temporary_path_.c_str();
}

OutputFile::~OutputFile() {
  if (stream_ != nullptr && stream_ != stdout) std::fclose(stream_);
  if (temporary_path_.empty()) return;
  unlink(temporary_path_.c_str());
  pending_temporary_path = nullptr;
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) throw_write_error(path_);
}

void OutputFile::commit() {
  if (std::fflush(stream_) != 0) throw_write_error(path_);
  if (temporary_path_.empty()) return;
  const std::error_code error =
      commit_temporary_file({temporary_path_, std::exchange(stream_, nullptr)}, destination_);
  if (error) throw_write_error(path_, error);
  pending_temporary_path = nullptr;
  temporary_path_.clear();
}

void write_output_file(const std::string& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

void check_writable(const std::string& path) {
  const auto status = get_file_status(path);
  if (path == "-" || !status || status->is_regular) {
    const OutputFile probe(path);
    return;
  }
  // Opening a named pipe would block, and closing it would end its reader's input.
  if (status->is_directory) throw_write_error(path, EISDIR);
  if (access(path.c_str(), W_OK) != 0) throw_write_error(path);
}

bool is_same_file(const std::string& first_path, const std::string& second_path) {
  const auto first = get_file_status(first_path), second = get_file_status(second_path);
  if (first || second) return is_same_regular_file(first, second);
  std::error_code error;
  const fs::path canonical = fs::weakly_canonical(resolve_links(first_path), error);
  return !error && canonical == fs::weakly_canonical(resolve_links(second_path), error);
}

bool is_standard_input(const std::string& path) {
  return is_same_regular_file(get_file_status(path), get_stream_status(stdin));
}

void install_termination_handlers() {
  set_termination_handler([] {
    if (const char* path = pending_temporary_path.load()) unlink(path);
    clear_progress_line();
  });
}

}  // namespace verikern::cli
