#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace verikern::oracle {

struct Claim;

/// From now on every VERIKERN_CALL goes to the shared library, Python extension or static archive
/// at `path`, built with the symbol prefix `prefix`. Call it once. Throws std::invalid_argument if
/// that is not a build of this version.
void load_library(const std::string& path, const std::string& prefix);

/// A family that `claim` calls, and that VERIKERN_FAMILIES omitted from the library under test.
std::optional<std::string_view> find_missing_family(const Claim& claim);
/// Throws std::invalid_argument if there is such a family.
void require_families(const Claim& claim);

}  // namespace verikern::oracle
