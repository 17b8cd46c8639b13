#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <random>

#include "cli/core/platform.hpp"

namespace verikern::cli {
namespace {

// FILE_SHARE_DELETE lets the termination handler remove a temporary file that is still open.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

std::atomic<void (*)()> termination_handler = nullptr;
UINT original_code_page = 0;

std::error_code get_last_error_code() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

HANDLE get_handle(std::FILE* stream) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
}

// The C library's stat has no inodes.
std::optional<FileStatus> get_handle_status(HANDLE handle) {
  if (GetFileType(handle) != FILE_TYPE_DISK) return FileStatus{};
  BY_HANDLE_FILE_INFORMATION file;
  if (GetFileInformationByHandle(handle, &file) == 0) return std::nullopt;
  const bool is_directory = (file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  const auto join = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
  return FileStatus{.is_regular = !is_directory,
                    .is_directory = is_directory,
                    .size = join(file.nFileSizeHigh, file.nFileSizeLow),
                    .identity = std::pair(file.dwVolumeSerialNumber,
                                          join(file.nFileIndexHigh, file.nFileIndexLow))};
}

// The code page belongs to the console, which outlives the program.
void restore_code_page() { SetConsoleOutputCP(original_code_page); }

// Returning FALSE passes the event to the default handler, which ends the process.
BOOL WINAPI handle_console_event(DWORD /*event*/) {
  termination_handler.load()();
  restore_code_page();
  return FALSE;
}

}  // namespace

std::optional<FileStatus> get_file_status(const std::string& path) {
  // Without FILE_FLAG_BACKUP_SEMANTICS a directory does not open.
  const HANDLE handle = CreateFileA(path.c_str(), 0, kShareAll, nullptr, OPEN_EXISTING,
                                    FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return std::nullopt;
  const std::optional<FileStatus> status = get_handle_status(handle);
  CloseHandle(handle);
  return status;
}

std::optional<FileStatus> get_stream_status(std::FILE* stream) {
  return get_handle_status(get_handle(stream));
}

std::expected<TemporaryFile, std::error_code> create_temporary_file(
    const std::filesystem::path& destination) {
  std::random_device entropy;
  const std::filesystem::path path =
      destination.parent_path() /
      (".verikern-" + std::to_string(entropy()) + std::to_string(entropy()));
  const HANDLE handle = CreateFileW(path.c_str(), GENERIC_WRITE, kShareAll, nullptr, CREATE_NEW,
                                    FILE_ATTRIBUTE_NORMAL, nullptr);
  if (handle == INVALID_HANDLE_VALUE) return std::unexpected(get_last_error_code());
  const int descriptor = _open_osfhandle(reinterpret_cast<std::intptr_t>(handle), _O_WRONLY);
  std::FILE* stream = descriptor < 0 ? nullptr : _fdopen(descriptor, "wb");
  if (stream != nullptr) return TemporaryFile{path.string(), stream};
  const std::error_code error(errno, std::generic_category());
  descriptor < 0 ? CloseHandle(handle) : _close(descriptor);
  DeleteFileW(path.c_str());
  return std::unexpected(error);
}

std::error_code commit_temporary_file(const TemporaryFile& file,
                                      const std::filesystem::path& destination) {
  std::error_code error;
  if (FlushFileBuffers(get_handle(file.stream)) == 0) error = get_last_error_code();
  if (std::fclose(file.stream) != 0 && !error) error = {errno, std::generic_category()};
  if (error) return error;
  const std::filesystem::path source(file.path);
  if (!get_file_status(destination.string())) {
    std::filesystem::rename(source, destination, error);
    return error;
  }
  // Unlike a rename, this keeps the destination's access control list.
  const BOOL is_replaced = ReplaceFileW(destination.c_str(), source.c_str(), nullptr,
                                        REPLACEFILE_IGNORE_MERGE_ERRORS, nullptr, nullptr);
  return is_replaced != 0 ? std::error_code() : get_last_error_code();
}

void prepare_standard_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  original_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(nullptr);
    restore_code_page();
  });
}

void set_termination_handler(void (*clean_up)()) {
  termination_handler = clean_up;
  SetConsoleCtrlHandler(handle_console_event, TRUE);
}

}  // namespace verikern::cli

#endif
