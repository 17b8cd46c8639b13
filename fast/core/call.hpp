// One call into the library: its budget, threads, SIMD target and callbacks.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "core/failure.hpp"
#include "core/function_ref.hpp"
#include "verikern/types.hpp"

namespace verikern::fast {

class ThreadPool;

/// Every member may be used from the tasks of parallel_for.
class Call {
 public:
  explicit Call(const Context* context);
  ~Call();

  /// Rejects, as over_budget, a job that will need `work` operations, or `bytes` at once beside the
  /// reserved ones. Callers compute both in doubles, which cannot overflow, before they allocate or
  /// scan anything.
  void check_budget(double bytes, double work, const char* job) const {
    const double total_bytes = reserved_bytes() + bytes;
    if (!(total_bytes <= context_.max_bytes && work <= context_.max_work))
      reject_over_budget(total_bytes, work, job);
  }
  /// Meters work that could not be known beforehand.
  void consume_work(double work, const char* job);
  /// As check_budget, and counts `bytes`, an integer, in every later check until they are released.
  /// For allocators: other code uses a MemoryReservation.
  void reserve_bytes(double bytes, const char* job) const;
  void release_bytes(double bytes) const {
    reserved_bytes_.fetch_sub(bytes, std::memory_order_relaxed);
  }
  /// Never exceeds max_bytes().
  double reserved_bytes() const { return reserved_bytes_.load(std::memory_order_relaxed); }
  double max_bytes() const { return context_.max_bytes; }
  double remaining_work() const {
    return context_.max_work - consumed_work_.load(std::memory_order_relaxed);
  }

  /// Reports progress, and throws `cancelled` if the caller asked to stop. Long loops call this or
  /// poll every millisecond or so.
  void report_progress(double fraction) {
    if (context_.progress != nullptr) invoke_progress_callback(fraction);
  }
  /// As report_progress, for code that does not know the progress of the whole call.
  void poll() { report_progress(-1); }

  /// Records that a kernel ran `tier`, a name from core/tiers.txt.
  void record_tier(const char* tier) const {
    if (context_.on_tier != nullptr) context_.on_tier(context_.user, tier);
  }

  std::int64_t simd_target() const { return context_.simd_target; }
  std::size_t threads() const { return static_cast<std::size_t>(context_.threads); }

  /// Runs task(index, worker) for each index below `count`; worker < threads() selects scratch
  /// space. If tasks fail, the failure of the lowest index is thrown, as it would be on one thread.
  /// The threads last as long as the call. A nested parallel_for runs inline, as worker 0.
  void parallel_for(std::size_t count, FunctionRef<void(std::size_t, std::size_t)> task);

 private:
  [[noreturn]] void reject_over_budget(double bytes, double work, const char* job) const;
  void invoke_progress_callback(double fraction);

  Context context_;
  const void* caller_thread_ = nullptr;
  double fraction_ = 0;
  std::atomic<double> consumed_work_ = 0;
  mutable std::atomic<double> reserved_bytes_ = 0;
  std::atomic<bool> cancelled_ = false;
  bool in_parallel_ = false;
  std::unique_ptr<ThreadPool> pool_;
};

/// Memory that is held while other code runs, whose budget checks cannot know about it.
class MemoryReservation {
 public:
  MemoryReservation() = default;
  MemoryReservation(const Call& call, double bytes, const char* job) : call_(&call), bytes_(bytes) {
    call.reserve_bytes(bytes, job);
  }
  MemoryReservation(MemoryReservation&& other) noexcept
      : call_(std::exchange(other.call_, nullptr)), bytes_(other.bytes_) {}
  MemoryReservation& operator=(MemoryReservation&& other) noexcept {
    std::swap(call_, other.call_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MemoryReservation() {
    if (call_ != nullptr) call_->release_bytes(bytes_);
  }

 private:
  const Call* call_ = nullptr;
  double bytes_ = 0;
};

/// The boundary that every C function crosses: guards the floating-point environment and turns
/// each failure into a status. `body` writes its outputs last, once nothing can fail.
verikern_status run_call(const Context* context, verikern_error* error,
                         FunctionRef<void(Call&)> body) noexcept;

}  // namespace verikern::fast
