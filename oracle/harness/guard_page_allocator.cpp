// Slots are reused with their guard pages: a system call for each block would take far too long.
#include "oracle/harness/guard_page_allocator.hpp"

#ifdef VERIKERN_SANITIZED
// AddressSanitizer has its own operator new, which sees more.
void verikern::oracle::enable_guard_pages() {}
std::ptrdiff_t verikern::oracle::count_live_blocks() { return 0; }
double verikern::oracle::measure_peak_bytes(const std::function<void()>& job) {
  job();
  return 0;
}
#else

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <system_error>
#include <utility>

namespace verikern::oracle {
namespace {

/// Size class k has slots of 2^k pages, each followed by a guard page.
class GuardPageAllocator {
 public:
  void reserve_region() {
    page_ = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* region = mmap(nullptr, kSizeClassCount * kBytesPerSizeClass, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED)
      throw std::system_error(errno, std::generic_category(), "cannot reserve the guarded heap");
    region_ = static_cast<std::byte*>(region);
  }

  void add_live_count(std::ptrdiff_t change) {
    if (region_ != nullptr) live_.fetch_add(change, std::memory_order_relaxed);
  }
  std::ptrdiff_t get_live_count() const { return live_; }

  /// Null if the block is too large, or its size class is full.
  void* allocate(std::size_t bytes) {
    if (region_ == nullptr || bytes == 0 || bytes > page_ << (kSizeClassCount - 1)) return nullptr;
    constexpr std::size_t kAlignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;
    bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
    const auto k = static_cast<std::size_t>(std::bit_width((bytes - 1) / page_));
    std::byte* const slot = allocate_slot(k);
    return slot == nullptr ? nullptr : std::memset(slot + (page_ << k) - bytes, 0xff, bytes);
  }

  /// False if the block is not from here.
  bool deallocate(void* block) {
    const auto [slot, k] = find_slot(block);
    if (slot == nullptr) return false;
    const std::lock_guard lock(mutex_);
    size_classes_[k].free = new (slot) FreeSlot{size_classes_[k].free};
    return true;
  }

  /// The usable size of a block from here or from malloc.
  std::ptrdiff_t get_block_size(void* block) const {
    const auto [slot, k] = find_slot(block);
    if (slot == nullptr) return static_cast<std::ptrdiff_t>(malloc_usable_size(block));
    return slot + (page_ << k) - static_cast<std::byte*>(block);
  }

 private:
  static constexpr std::size_t kSizeClassCount = 9, kBytesPerSizeClass = 16 << 20;
  struct FreeSlot {
    FreeSlot* next;
  };
  struct SizeClass {
    FreeSlot* free = nullptr;
    std::size_t used = 0;
  };

  std::size_t get_slot_stride(std::size_t k) const { return (page_ << k) + page_; }

  /// The slot that contains `block`, or null, and its size class.
  std::pair<std::byte*, std::size_t> find_slot(void* block) const {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(region_);
    if (region_ == nullptr || offset >= kSizeClassCount * kBytesPerSizeClass) return {nullptr, 0};
    const std::size_t k = offset / kBytesPerSizeClass;
    return {region_ + (offset - offset % kBytesPerSizeClass % get_slot_stride(k)), k};
  }

  std::byte* allocate_slot(std::size_t k) {
    const std::lock_guard lock(mutex_);
    SizeClass& size_class = size_classes_[k];
    if (size_class.free != nullptr)
      return reinterpret_cast<std::byte*>(std::exchange(size_class.free, size_class.free->next));
    if (size_class.used + get_slot_stride(k) > kBytesPerSizeClass) return nullptr;
    std::byte* const slot = region_ + k * kBytesPerSizeClass + size_class.used;
    size_class.used += get_slot_stride(k);
    return mprotect(slot, page_ << k, PROT_READ | PROT_WRITE) == 0 ? slot : nullptr;
  }

  std::byte* region_ = nullptr;
  std::size_t page_ = 0;
  std::array<SizeClass, kSizeClassCount> size_classes_{};
  std::mutex mutex_;
  std::atomic<std::ptrdiff_t> live_ = 0;
};

constinit GuardPageAllocator heap;

struct HeapMeter {
  std::atomic<bool> is_enabled = false;
  std::atomic<std::ptrdiff_t> live_bytes = 0, peak_bytes = 0;

  /// `sign` is 1 for an allocation and -1 for a deallocation.
  void record_block(void* block, std::ptrdiff_t sign) {
    if (!is_enabled.load(std::memory_order_relaxed)) return;
    const std::ptrdiff_t bytes = live_bytes += sign * heap.get_block_size(block);
    std::ptrdiff_t peak = peak_bytes;
    while (bytes > peak && !peak_bytes.compare_exchange_weak(peak, bytes)) {
    }
  }
};

constinit HeapMeter meter;

}  // namespace

void enable_guard_pages() { heap.reserve_region(); }

std::ptrdiff_t count_live_blocks() { return heap.get_live_count(); }

double measure_peak_bytes(const std::function<void()>& job) {
  meter.live_bytes = meter.peak_bytes = 0;
  meter.is_enabled = true;
  job();
  meter.is_enabled = false;
  return static_cast<double>(meter.peak_bytes);
}

}  // namespace verikern::oracle

void* operator new(std::size_t bytes) {
  using verikern::oracle::heap;
  void* block = heap.allocate(bytes);
  if (block == nullptr) block = std::malloc(bytes != 0 ? bytes : 1);
  if (block == nullptr) throw std::bad_alloc();
  heap.add_live_count(1);
  verikern::oracle::meter.record_block(block, 1);
  return block;
}

void operator delete(void* block) noexcept {
  using verikern::oracle::heap;
  if (block == nullptr) return;
  heap.add_live_count(-1);
  verikern::oracle::meter.record_block(block, -1);
  if (!heap.deallocate(block)) std::free(block);
}

void operator delete(void* block, std::size_t) noexcept { operator delete(block); }

#endif
