#include "oracle/harness/library.hpp"

#include <dlfcn.h>
#include <format>

#include <array>
#include <cfenv>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/linked_archive.hpp"
#include "verikern/c/build_info.h"
#include "verikern/core.hpp"

namespace verikern::oracle {
namespace {

struct {
  void* handle = nullptr;
  std::string path, prefix;
} loaded;

// The claims about the core, each with a family through which it tests the core. Between them,
// cluster and lcd depend on every other family.
constexpr auto kFamiliesOfCoreClaims =
    std::to_array<std::pair<std::string_view, std::string_view>>({
        {"core.budget", "random"},
        {"core.cancelling", "cluster"},
        {"core.context", "sums"},
        {"core.costs", "cluster"},
        {"core.costs", "lcd"},
        {"core.first_failure", "assignment"},
        {"core.long_jobs", "cluster"},
        {"core.long_jobs", "lcd"},
        {"core.progress", "random"},
        {"core.views", "sums"},
    });

bool has_family(std::string_view family) {
  const std::string families = std::format(" core {} ", VERIKERN_CALL(build_families)());
  return families.contains(std::format(" {} ", family));
}

void* find_in_loaded(const char* name) {
  void* function = dlsym(loaded.handle, (loaded.prefix + name).c_str());
  if (function != nullptr) return function;
  throw std::invalid_argument(
      std::format("{} has no function {}{}", loaded.path, loaded.prefix, name));
}

}  // namespace

void load_library(const std::string& path, const std::string& prefix) {
  const std::string_view own_version = version();
  // Absolute, or dlopen would search the system's directories for a bare name.
  std::filesystem::path shared_path = std::filesystem::absolute(path);
  std::optional<LinkedArchive> archive;
  if (is_static_archive(shared_path)) shared_path = archive.emplace(shared_path).get_path();
  // Loading code that was linked with -ffast-math sets flush-to-zero, which would break the
  // checkers.
  std::fenv_t environment;
  std::fegetenv(&environment);
  void* handle = dlopen(shared_path.c_str(), RTLD_NOW | RTLD_LOCAL);
  std::fesetenv(&environment);
  if (handle == nullptr) throw std::invalid_argument(std::format("cannot load {}", dlerror()));
  loaded = {handle, path, prefix + "verikern_"};
  find_entry_point = find_in_loaded;
  if (version() != own_version) {
    throw std::invalid_argument(std::format("{} is version {}, but these claims are of version {}",
                                            path, version(), own_version));
  }
  VERIKERN_CALL(free)(nullptr);  // found now, because a destructor could not report its absence
}

std::optional<std::string_view> find_missing_family(const Claim& claim) {
  if (!has_family(claim.get_family())) return claim.get_family();
  for (const auto& [name, family] : kFamiliesOfCoreClaims) {
    if (name == claim.name && !has_family(family)) return family;
  }
  return std::nullopt;
}

void require_families(const Claim& claim) {
  if (const auto family = find_missing_family(claim)) {
    throw std::invalid_argument(std::format("{} needs the family {}, but {} has only: {}",
                                            claim.name, *family, loaded.path,
                                            VERIKERN_CALL(build_families)()));
  }
}

}  // namespace verikern::oracle
