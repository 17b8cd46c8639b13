#include "core/call.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <stdexcept>

#include "core/float_environment.hpp"
#include "core/thread_pool.hpp"

namespace verikern::fast {
namespace {

constexpr double kDefaultBytes = 0x1p32;
constexpr double kDefaultWork = 1e14;
constexpr std::int32_t kMaxThreads = 1024;

const void* get_thread_identity() {
  static thread_local char marker;
  return &marker;
}

verikern_status report_failure(Status status, const char* message, verikern_error* error) {
  if (error != nullptr) std::memcpy(error->message, message, std::strlen(message) + 1);
  return static_cast<verikern_status>(status);
}

}  // namespace

Call::Call(const Context* context) : context_(context != nullptr ? *context : Context{}) {
  if (!(context_.max_bytes >= 0 && context_.max_work >= 0)) {
    fail(Status::invalid_argument,
         "the budget must not be negative or NaN: max_bytes %g, max_work %g", context_.max_bytes,
         context_.max_work);
  }
  if (context_.threads < 0 || context_.threads > kMaxThreads) {
    fail(Status::invalid_argument, "threads must be from 1 to %d, not %d", kMaxThreads,
         context_.threads);
  }
  const std::int64_t available = verikern_simd_targets();
  if (context_.simd_target == 0) {
    context_.simd_target = available & -available;
  } else if (!std::has_single_bit(static_cast<std::uint64_t>(context_.simd_target)) ||
             (context_.simd_target & available) == 0) {
    fail(Status::unsupported, "simd_target %lld is not one of verikern_simd_targets()",
         static_cast<long long>(context_.simd_target));
  }
  if (context_.max_bytes == 0) context_.max_bytes = kDefaultBytes;
  // Whatever passes the budget then has a size that fits size_t, on 32-bit targets too.
  context_.max_bytes = std::min(context_.max_bytes, static_cast<double>(PTRDIFF_MAX));
  if (context_.max_work == 0) context_.max_work = kDefaultWork;
  if (context_.threads == 0) context_.threads = 1;
  if (context_.progress != nullptr) caller_thread_ = get_thread_identity();
}

Call::~Call() = default;

void Call::reject_over_budget(double bytes, double work, const char* job) const {
  if (!(bytes <= context_.max_bytes)) {
    fail(Status::over_budget, "%s needs %.3g bytes of memory, over the budget of %.3g (max_bytes)",
         job, bytes, context_.max_bytes);
  }
  fail(Status::over_budget, "%s needs %.3g operations, over the budget of %.3g (max_work)", job,
       work, context_.max_work);
}

void Call::reserve_bytes(double bytes, const char* job) const {
  double reserved = reserved_bytes();
  do {
    if (!(reserved + bytes <= context_.max_bytes)) reject_over_budget(reserved + bytes, 0, job);
  } while (!reserved_bytes_.compare_exchange_weak(reserved, reserved + bytes,
                                                  std::memory_order_relaxed));
}

void Call::consume_work(double work, const char* job) {
  check_budget(0, consumed_work_.fetch_add(work, std::memory_order_relaxed) + work, job);
  poll();
}

void Call::invoke_progress_callback(double fraction) {
  if (get_thread_identity() == caller_thread_ && !cancelled_.load(std::memory_order_relaxed)) {
    fraction_ = std::clamp(fraction, fraction_, 1.0);
    const FloatEnvironment undo_changes_by_callback;
    if (context_.progress(context_.user, fraction_) != 0) cancelled_.store(true);
  }
  if (cancelled_.load(std::memory_order_relaxed))
    fail(Status::cancelled, "cancelled by the caller");
}

void Call::parallel_for(std::size_t count, FunctionRef<void(std::size_t, std::size_t)> task) {
  if (threads() == 1 || count <= 1 || in_parallel_) {
    for (std::size_t index = 0; index < count; ++index) task(index, 0);
    return;
  }
  if (!pool_) pool_ = std::make_unique<ThreadPool>(threads());
  in_parallel_ = true;
  // Only this thread may invoke the callback. Workers see a cancellation when they next poll.
  const std::exception_ptr failure = pool_->run(count, task, [this] {
    try {
      poll();
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): thrown again below
    }
  });
  in_parallel_ = false;
  if (failure) std::rethrow_exception(failure);
  if (cancelled_.load(std::memory_order_relaxed)) poll();
}

verikern_status run_call(const Context* context, verikern_error* error,
                         FunctionRef<void(Call&)> body) noexcept {
  const FloatEnvironment environment;
  try {
    Call call(context);
    body(call);
    return VERIKERN_OK;
  } catch (const Failure& failure) {
    return report_failure(failure.status, failure.error.message, error);
  } catch (const std::bad_alloc&) {
    return report_failure(Status::out_of_memory, "out of memory", error);
  } catch (const std::length_error&) {
    return report_failure(Status::out_of_memory, "out of address space", error);
  }
}

}  // namespace verikern::fast
