// The rules that every C function shares, tested through the simplest kernel.
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include "oracle/harness/claim.hpp"
#include "verikern/c/sums.h"

namespace verikern::oracle::core_context_claims {
namespace {

constexpr double kUntouched = 12345;
constexpr std::array kTerms = {1.0, 2.0, 4.0};
constexpr verikern_vector kThreeTerms{kTerms.data(), kTerms.size(), 1};

// Also holds the call to its rules for the output and for a null error.
Result<double> compute_sum(const Context& context, verikern_vector x) {
  double sum = kUntouched, again = kUntouched;
  Result<double> result(
      [&](verikern_error* error) { return VERIKERN_CALL(exact_sum)(&context, x, &sum, error); },
      [&] { return sum; });
  require(result.ok() || sum == kUntouched, "a rejection changed the output");
  require(static_cast<Status>(VERIKERN_CALL(exact_sum)(&context, x, &again, nullptr)) ==
              result.status(),
          "the status depends on whether an error is asked for");
  return result;
}

// One field is drawn and the others keep their defaults, so that no rejection hides another.
Case generate_context(Source& source) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (source.draw_index(3)) {
    case 0:
      return Case().set_real(source.pick({"max_bytes", "max_work"}),
                             source.pick({0.0, -0.0, 0.5, 1e300, kInfinity, -0x1p-1074, -1.0,
                                          -kInfinity, std::nan("")}));
    case 1:
      return Case().set_integer("threads",
                                source.pick({0, 1, 2, 1024, 1025, -1, INT32_MIN, INT32_MAX}));
    default:
      const std::uint64_t bit = std::uint64_t{1} << source.draw_index(64);
      return Case().set_integer(
          "simd_target", static_cast<std::int64_t>(source.pick({bit, bit - 1, bit | bit << 1})));
  }
}

void check_context(const Case& input, Trial& trial) {
  require_success(compute_sum(trial.make_context(), kThreeTerms));
  require(!trial.get_tiers().empty(), "on_tier was never called");
  const Context context{.max_bytes = input.get_real_or("max_bytes", 0),
                        .max_work = input.get_real_or("max_work", 0),
                        .threads = static_cast<std::int32_t>(input.get_integer_or("threads", 0)),
                        .simd_target = input.get_integer_or("simd_target", 0)};
  const auto target = static_cast<std::uint64_t>(context.simd_target);
  const Result<double> result = compute_sum(context, kThreeTerms);
  if (!(context.max_bytes >= 0 && context.max_work >= 0)) {
    require_error(result, Status::invalid_argument, "budget");
  } else if (context.threads < 0 || context.threads > 1024) {
    require_error(result, Status::invalid_argument, "threads");
  } else if ((target & (target - 1)) != 0 || (target & ~VERIKERN_CALL(simd_targets)()) != 0) {
    require_error(result, Status::unsupported, "simd_target");
  } else {
    require(require_success(result) == 7, "1 + 2 + 4 is not 7");
  }
}

struct ViewCase {
  std::ptrdiff_t byte_offset;  // from the terms; negative for a null pointer
  std::size_t size;
  std::ptrdiff_t stride;
  const char* expected_error;  // null if the view is accepted
  double sum;
};

constexpr std::array<ViewCase, 14> kViews = {{
    {-1, 0, 1, nullptr, 0},
    {-1, 1, 1, "null pointer"},
    {1, 0, PTRDIFF_MAX, nullptr, 0},
    {1, 1, 1, "aligned"},
    {2, 1, 1, "aligned"},
    {4, 1, 1, "aligned"},
    {8, 1, PTRDIFF_MIN, nullptr, 2},
    {8, 5, 0, nullptr, 10},
    {16, 2, -2, nullptr, 5},
    {0, 2, PTRDIFF_MAX / 8 + 1, "address space"},
    {0, 2, PTRDIFF_MIN, "address space"},
    {0, PTRDIFF_MAX / 4, -1, "address space"},
    {0, SIZE_MAX / 2 + 1, 0, "address space"},
    {0, SIZE_MAX, 1, "address space"},
}};

Case generate_view(Source& source) {
  return Case().set_integer("view", source.draw_integer(0, kViews.size() - 1));
}

void check_view(const Case& input, Trial&) {
  const ViewCase& view = kViews.at(input.get_integer("view"));
  const char* bytes = view.byte_offset < 0
                          ? nullptr
                          : reinterpret_cast<const char*>(kTerms.data()) + view.byte_offset;
  const Result<double> result =
      compute_sum({}, {reinterpret_cast<const double*>(bytes), view.size, view.stride});
  if (view.expected_error != nullptr) {
    require_error(result, Status::invalid_argument, view.expected_error);
  } else {
    require(require_success(result) == view.sum, "the sum is {}, not {}", *result, view.sum);
  }
  require(
      VERIKERN_CALL(exact_sum)(nullptr, kThreeTerms, nullptr, nullptr) == VERIKERN_INVALID_ARGUMENT,
      "a null output was not rejected");
}

const Registration registration{
    {.name = "core.context",
     .statement = "A context is rejected, by the field at fault, exactly when it is not valid",
     .generate = generate_context,
     .check = check_context,
     .cases = 1200},
    {.name = "core.views",
     .statement = "Null, misaligned and overflowing views are rejected, and unused strides ignored",
     .generate = generate_view,
     .check = check_view,
     .cases = kViews.size(),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::core_context_claims
