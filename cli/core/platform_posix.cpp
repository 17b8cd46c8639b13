#ifndef _WIN32

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "cli/core/platform.hpp"

namespace verikern::cli {
namespace {

std::atomic<void (*)()> termination_handler = nullptr;

std::error_code get_errno_code() { return {errno, std::generic_category()}; }

FileStatus to_file_status(const struct stat& status) {
  return {.is_regular = S_ISREG(status.st_mode),
          .is_directory = S_ISDIR(status.st_mode),
          .size = static_cast<std::uint64_t>(status.st_size),
          .identity = std::pair(status.st_dev, status.st_ino)};
}

// Returns those of the file at `path`, or else those that a new file would get.
mode_t get_permissions(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) return status.st_mode & 0777;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

// Terminating by the signal, and not by exit(), lets a shell stop a loop that runs the program.
void handle_termination_signal(int signal) {
  termination_handler.load()();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

std::optional<FileStatus> get_file_status(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return to_file_status(status);
}

std::optional<FileStatus> get_stream_status(std::FILE* stream) {
  struct stat status{};
  if (fstat(fileno(stream), &status) != 0) return std::nullopt;
  return to_file_status(status);
}

std::expected<TemporaryFile, std::error_code> create_temporary_file(
    const std::filesystem::path& destination) {
  std::string path = destination.parent_path() / ".verikern-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) return std::unexpected(get_errno_code());
  std::FILE* stream = fdopen(descriptor, "wb");
  if (stream == nullptr) {
    const std::error_code error = get_errno_code();
    close(descriptor);
    unlink(path.c_str());
    return std::unexpected(error);
  }
  // A failure is ignored: some file systems have no permissions.
  fchmod(descriptor, get_permissions(destination));
  return TemporaryFile{std::move(path), stream};
}

std::error_code commit_temporary_file(const TemporaryFile& file,
                                      const std::filesystem::path& destination) {
  std::error_code error;
  if (fsync(fileno(file.stream)) != 0) error = get_errno_code();
  if (std::fclose(file.stream) != 0 && !error) error = get_errno_code();
  if (!error) std::filesystem::rename(file.path, destination, error);
  return error;
}

void prepare_standard_streams() {}

void set_termination_handler(void (*clean_up)()) {
  termination_handler = clean_up;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    // A signal that the parent process ignores (as nohup does) stays ignored.
    if (std::signal(signal, handle_termination_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace verikern::cli

#endif
