#include "oracle/harness/metadata.hpp"

#include <gmp.h>
#include <mpfr.h>
#include <sys/utsname.h>
#include <format>

#include <boost/version.hpp>
#include <fstream>

#include "oracle/harness/files.hpp"
#include "oracle/harness/join.hpp"
#include "oracle/harness/theorems.hpp"
#include "provenance.hpp"
#include "verikern/c/build_info.h"

namespace verikern::oracle {
namespace {

Metadata get_library_metadata(const std::optional<std::string>& path) {
  const verikern_build build = VERIKERN_CALL(build_info)();
  Metadata metadata = {{"version", build.version},
                       {"compiler", build.compiler},
                       {"flags", build.flags},
                       {"platform", build.platform},
                       {"dependencies", build.dependencies},
                       {"families", VERIKERN_CALL(build_families)()}};
  if (path) {
    metadata["file"] = std::filesystem::path(*path).filename();
    metadata["checksum"] = std::format("{:016x}", hash_bytes(0, read_file(*path)));
  } else {
    metadata["revision"] = kRevision;
  }
  return metadata;
}

Metadata get_checker_metadata() {
  return {
      {"revision", kRevision},
      {"compiler", verikern_build_info().compiler},
      {"dependencies", std::format("GMP {}, MPFR {}, Boost {}.{}", gmp_version, mpfr_get_version(),
                                   BOOST_VERSION / 100000, BOOST_VERSION / 100 % 1000)}};
}

// On aarch64, Linux gives the part's number and no name.
std::string read_processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name") || line.starts_with("CPU part")) {
      return line.substr(line.find(':') + 2);
    }
  }
  return "unknown";
}

Metadata get_machine_metadata() {
  std::vector<const char*> targets;
  Trial().for_each_target([&](const Context& context) {
    targets.push_back(VERIKERN_CALL(simd_target_name)(context.simd_target));
  });
  utsname system{};
  uname(&system);
  return {{"cpu", read_processor_name()},
          {"simd_targets", join(targets, ", ")},
          {"system", std::format("{} {} {}", system.sysname, system.release, system.machine)}};
}

}  // namespace

void add_metadata(Report& report, const std::optional<std::string>& library_path) {
  report.library = get_library_metadata(library_path);
  report.checker = get_checker_metadata();
  report.machines = {get_machine_metadata()};
  auto theorems = parse_theorem_tables(kSoundnessPage);
  for (ClaimReport& claim : report.claims) claim.theorems = theorems[claim.name];
}

}  // namespace verikern::oracle
