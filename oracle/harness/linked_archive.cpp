#include "oracle/harness/linked_archive.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace verikern::oracle {
namespace {

// $1 is the archive and $2 the output. The shell splits the variables into words, as make does.
// -Bsymbolic keeps a statically linked Highway from binding to the checker's copy.
constexpr const char* kLinkScript = R"sh(
  highway=
  if nm --undefined-only "$1" | grep -q _ZN3hwy; then highway=-lhwy; fi
  exec ${CXX:-c++} -shared -pthread -Wl,-z,defs,-Bsymbolic $LDFLAGS -o "$2" \
    -Wl,--whole-archive "$1" -Wl,--no-whole-archive ${LDLIBS-$highway} >&2
)sh";

/// Returns whether kLinkScript succeeded.
bool run_linker(const std::filesystem::path& archive_path,
                const std::filesystem::path& output_path) {
  const std::array<const char*, 7> arguments = {
      "sh", "-c", kLinkScript, "sh", archive_path.c_str(), output_path.c_str(), nullptr};
  pid_t process = 0;
  int status = 0;
  return posix_spawn(&process, "/bin/sh", nullptr, nullptr,
                     const_cast<char* const*>(arguments.data()), environ) == 0 &&
         waitpid(process, &status, 0) == process && status == 0;
}

}  // namespace

bool is_static_archive(const std::filesystem::path& path) {
  std::string magic(8, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "!<arch>\n" || magic == "!<thin>\n";
}

LinkedArchive::LinkedArchive(const std::filesystem::path& archive_path) {
  std::string directory = std::filesystem::temp_directory_path() / "verikern-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + directory);
  }
  directory_ = directory;
  if (run_linker(archive_path, get_path())) return;
  remove_directory();
  throw std::invalid_argument(
      "cannot link the static archive " + archive_path.string() +
      ". Its code must be position-independent; CXX names the linker driver (default: c++), "
      "LDFLAGS its options, and LDLIBS the libraries that the archive needs (default: Highway)");
}

LinkedArchive::~LinkedArchive() { remove_directory(); }

void LinkedArchive::remove_directory() const noexcept {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

}  // namespace verikern::oracle
