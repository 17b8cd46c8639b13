// Detects memory errors in a build that has no sanitizer.
#pragma once

#include <cstddef>
#include <functional>

namespace verikern::oracle {

/// From now on, a block of up to 256 pages from operator new starts out as NaN, and ends within 15
/// bytes of a page that faults. That holds for a checker's inputs and for the library's own arrays.
void enable_guard_pages();

/// The blocks that have been allocated since then, less those that have been freed.
std::ptrdiff_t count_live_blocks();

/// The most heap memory that `job` holds at once, on all threads. It is 0 under AddressSanitizer.
double measure_peak_bytes(const std::function<void()>& job);

}  // namespace verikern::oracle
