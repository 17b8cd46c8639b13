// Loops that poll for cancellation, so that no call delays an interrupt.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "core/buffer.hpp"
#include "core/call.hpp"

namespace verikern::fast {

/// The number of elementary operations between two polls: about a millisecond.
constexpr std::size_t kPollInterval = std::size_t{1} << 18;

/// Polls whenever the work since the last poll reaches kPollInterval. Each thread needs its own.
class PollCounter {
 public:
  explicit PollCounter(Call& call) : call_(call) {}

  void add_work(std::size_t operation_count) {
    pending_work_ += operation_count;
    if (pending_work_ < kPollInterval) [[likely]]
      return;
    pending_work_ = 0;
    call_.poll();
  }

 private:
  Call& call_;
  std::size_t pending_work_ = 0;
};

/// Calls visit(begin, end) on consecutive ranges that cover [0, count), and polls between them.
template <class Visit>
[[gnu::always_inline]] inline void for_each_polled_range(Call& call, std::size_t count,
                                                         Visit visit) {
  for (std::size_t begin = 0; begin < count; begin += kPollInterval) {
    if (begin != 0) call.poll();
    visit(begin, std::min(count, begin + kPollInterval));
  }
}

/// Calls visit(index) for each index below `count`, in ascending order.
template <class Visit>
[[gnu::always_inline]] inline void for_each_polled_index(Call& call, std::size_t count,
                                                         Visit visit) {
  for (std::size_t begin = 0; begin < count; begin += kPollInterval) {
    if (begin != 0) call.poll();
    const std::size_t end = std::min(count, begin + kPollInterval);
    for (std::size_t index = begin; index < end; ++index) visit(index);
  }
}

/// As above, where one visit costs about `work_per_index` operations.
template <class Visit>
void for_each_polled_index(Call& call, std::size_t count, std::size_t work_per_index,
                           const Visit& visit) {
  PollCounter counter(call);
  for (std::size_t index = 0; index < count; ++index) {
    visit(index);
    counter.add_work(work_per_index);
  }
}

/// Touching gigabytes of new pages takes seconds, so this polls.
template <class T>
void fill_polling(Call& call, T* values, std::size_t count, std::type_identity_t<T> value) {
  for_each_polled_range(call, count, [=](std::size_t begin, std::size_t end) {
    std::fill(values + begin, values + end, value);
  });
}

template <class T>
Buffer<T> allocate_zeros(Call& call, std::size_t size) {
  Buffer<T> buffer(size);
  fill_polling(call, buffer.data(), size, T{});
  return buffer;
}

/// Wraps a comparator so that a standard sort polls. Cancellation leaves the elements unspecified.
template <class Less>
auto make_polling_comparator(PollCounter& counter, Less is_less) {
  return [&counter, is_less](const auto& a, const auto& b) {
    counter.add_work(1);
    return is_less(a, b);
  };
}

}  // namespace verikern::fast
