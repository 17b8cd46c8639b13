// The budget and the progress callback, tested through the simplest kernel that has both.
#include <algorithm>
#include <cfenv>
#include <cstdint>
#include <thread>

#include "oracle/harness/claim.hpp"
#include "verikern/c/random.h"

namespace verikern::oracle::core_budget_claims {
namespace {

Result<Array<std::uint64_t>> draw_words(const Context& context, std::size_t count) {
  verikern_generator generator;
  VERIKERN_CALL(generator_seed)({}, &generator, nullptr);
  const std::uint64_t state = generator.state_low;
  std::uint64_t* words = nullptr;
  Result<Array<std::uint64_t>> result(
      [&](verikern_error* error) {
        return VERIKERN_CALL(random_raw)(&context, &generator, count, &words, error);
      },
      [&] { return Array(words, count); });
  require(result.ok() || (words == nullptr && generator.state_low == state),
          "a rejection changed an output");
  return result;
}

Case generate_count(Source& source) {
  return Case().set_integer("count", source.draw_integer(2, 5000));
}

void check_budget(const Case& input, Trial&) {
  const auto count = static_cast<std::size_t>(input.get_integer("count"));
  const auto work = static_cast<double>(count), bytes = work * sizeof(std::uint64_t);
  const auto words = require_success(draw_words({.max_bytes = bytes, .max_work = work}, count));
  require(reinterpret_cast<std::uintptr_t>(words.data()) % alignof(std::max_align_t) == 0,
          "the array is not aligned");
  require_error(draw_words({.max_bytes = bytes - 1}, count), Status::over_budget, "max_bytes");
  require_error(draw_words({.max_bytes = bytes, .max_work = work - 1}, count), Status::over_budget,
                "max_work");
  require_error(draw_words({}, (std::size_t{1} << 29) + count), Status::over_budget,
                "4.29e+09 (max_bytes)");
  require_error(draw_words({.max_bytes = 1e300}, (std::size_t{1} << 50) + count),
                Status::over_budget, "1e+14 (max_work)");
  require_error(draw_words({.max_bytes = 1e300, .max_work = 1e300}, SIZE_MAX - count),
                Status::over_budget, "max_bytes");
}

struct ProgressRecorder {
  std::size_t cancel_at = 0;  // counting from 1
  std::vector<double> fractions;
  std::thread::id caller = std::this_thread::get_id();
  bool on_other_thread = false, rounded_upward = false;

  // Leaves the rounding mode changed, as a careless host might.
  static int report(void* user, double fraction) {
    auto& recorder = *static_cast<ProgressRecorder*>(user);
    recorder.on_other_thread |= std::this_thread::get_id() != recorder.caller;
    recorder.fractions.push_back(fraction);
    const volatile double tiny = 0x1p-60;
    recorder.rounded_upward |= 1 + tiny > 1;
    std::fesetround(FE_UPWARD);
    return recorder.fractions.size() == recorder.cancel_at ? 1 : 0;
  }
};

Case generate_cancel(Source& source) {
  return Case().set_integer("cancel_at", source.draw_integer(0, 2));
}

void check_progress(const Case& input, Trial&) {
  constexpr std::size_t kLongDraw = std::size_t{1} << 22;
  ProgressRecorder recorder{.cancel_at = static_cast<std::size_t>(input.get_integer("cancel_at"))};
  auto result = draw_words({.threads = 2, .progress = ProgressRecorder::report, .user = &recorder},
                           kLongDraw);
  std::fesetround(FE_TONEAREST);  // also resets the x87 unit, which the library never uses
  require(!recorder.rounded_upward, "the call continued in the callback's rounding mode");
  require(!recorder.on_other_thread, "progress was reported on another thread");
  require(recorder.fractions.size() >= std::max<std::size_t>(recorder.cancel_at, 1),
          "a long call reported too little progress");
  require(std::ranges::is_sorted(recorder.fractions) && recorder.fractions.front() >= 0 &&
              recorder.fractions.back() <= 1,
          "the fractions do not rise within [0, 1]");
  if (recorder.cancel_at == 0) {
    require_success(std::move(result));
    require(recorder.fractions.back() > recorder.fractions.front(), "the fraction never moved");
  } else {
    require_error(result, Status::cancelled, "cancelled");
    require(recorder.fractions.size() == recorder.cancel_at,
            "the call continued after it was cancelled");
  }
}

const Registration registration{
    {.name = "core.budget",
     .statement =
         "A job that just fits its budget runs; one beyond it is rejected, outputs untouched",
     .generate = generate_count,
     .check = check_budget,
     .cases = 100},
    {.name = "core.progress",
     .statement = "Progress rises on the caller's thread, and a nonzero return cancels at once",
     .generate = generate_cancel,
     .check = check_progress,
     .cases = 3,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::core_budget_claims
