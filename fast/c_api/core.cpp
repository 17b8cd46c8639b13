#include "verikern/c/core.h"

#include <hwy/targets.h>

#include <array>

#include "arith/self_test.hpp"
#include "core/call.hpp"

const char* verikern_status_name(int status) {
  constexpr std::array kNames = {"ok",
                                 "invalid_argument",
                                 "infeasible",
                                 "not_positive_definite",
                                 "not_converged",
                                 "unsupported",
                                 "over_budget",
                                 "out_of_memory",
                                 "cancelled",
                                 "singular"};
  return static_cast<unsigned>(status) < kNames.size() ? kNames[status] : "unknown";
}

int64_t verikern_simd_targets(void) {
#if (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
  return HWY_TARGETS;
#else
  // Asked once, because CPUID traps to the hypervisor in a virtual machine.
  static const int64_t targets = (hwy::SupportedTargets() & HWY_TARGETS) | HWY_STATIC_TARGET;
  return targets;
#endif
}

const char* verikern_simd_target_name(int64_t target) { return hwy::TargetName(target); }

verikern_status verikern_self_test(verikern_error* error) {
  using namespace verikern::fast;
  return run_call(nullptr, error, [](Call&) { arith::self_test(); });
}
