#include "verikern/c/build_info.h"

#include "build_settings.hpp"

const char* verikern_version(void) { return kVersion; }

verikern_build verikern_build_info(void) {
  return {kVersion, kCompiler, kFlags, kPlatform, kDependencies};
}

const char* verikern_build_families(void) { return kFamilies; }
