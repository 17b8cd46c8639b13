#include <array>
#include <cfenv>
#include <set>

#include "oracle/harness/claim.hpp"

namespace verikern::oracle::core_claims {
namespace {

constexpr std::array kRoundings = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
constexpr std::array kFlags = {0, FE_INEXACT, FE_ALL_EXCEPT};

Case generate_environment(Source& source) {
  const std::int64_t choice = source.draw_integer(0, kRoundings.size() * kFlags.size() - 1);
  return Case()
      .set_integer("rounding", choice % std::ssize(kRoundings))
      .set_integer("flags", choice / std::ssize(kRoundings));
}

void check_self_test(const Case& input, Trial&) {
  const int rounding = kRoundings.at(input.get_integer("rounding"));
  std::fenv_t own, before, after;
  std::fegetenv(&own);
  std::fesetround(rounding);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::feraiseexcept(kFlags.at(input.get_integer("flags")));
  const int flags = std::fetestexcept(FE_ALL_EXCEPT);
  std::fegetenv(&before);
  Result<Done> result = self_test();
  std::fegetenv(&after);
  const bool kept = std::fetestexcept(FE_ALL_EXCEPT) == flags && std::fegetround() == rounding;
  std::fesetenv(&own);
  require_success(result);
  require(kept, "the caller's rounding mode or exception flags changed");
#ifdef __x86_64__
  require(before.__mxcsr == after.__mxcsr, "MXCSR went from {:#x} to {:#x}", before.__mxcsr,
          after.__mxcsr);
#endif
}

constexpr std::array kStatusNames = {"ok",
                                     "invalid_argument",
                                     "infeasible",
                                     "not_positive_definite",
                                     "not_converged",
                                     "unsupported",
                                     "over_budget",
                                     "out_of_memory",
                                     "cancelled",
                                     "singular"};

Case generate_status(Source& source) {
  return Case().set_integer("status", source.draw_integer(-1, kStatusNames.size()));
}

void check_names(const Case& input, Trial& trial) {
  const std::int64_t status = input.get_integer("status");
  const bool known = status >= 0 && status < std::ssize(kStatusNames);
  const std::string_view name = VERIKERN_CALL(status_name)(static_cast<int>(status));
  require(name == (known ? kStatusNames[status] : "unknown"), "status {} is named {}", status,
          name);
  std::set<std::string_view> targets;
  trial.for_each_target([&](const Context& context) {
    require(targets.insert(VERIKERN_CALL(simd_target_name)(context.simd_target)).second,
            "two SIMD targets share a name");
  });
  require(!targets.empty(), "there is no SIMD target");
}

const Registration registration{
    {.name = "core.self_test",
     .statement = "Arithmetic is IEEE-754 in any rounding mode, and the caller's state is kept",
     .generate = generate_environment,
     .check = check_self_test,
     .cases = kRoundings.size() * kFlags.size(),
     .exhaustive = true},
    {.name = "core.names",
     .statement = "Every status and every SIMD target has its own name",
     .generate = generate_status,
     .check = check_names,
     .cases = kStatusNames.size() + 2,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::core_claims
