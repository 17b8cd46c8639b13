#include "assignment/arena.hpp"

#include <hwy/base.h>

#include "core/buffer.hpp"

namespace verikern::fast::assignment {
namespace {

// AddressSanitizer detects an overrun only if each array is a separate allocation.
constexpr bool kSeparateArrays = HWY_IS_ASAN;
constexpr const char* kArenaJobName = "the assignment";
constexpr std::size_t kMinChunkBytes = 512;
constexpr std::size_t kLargeArrayBytes = 1 << 18;
constexpr std::size_t kMaxSharedChunkBytes = 1 << 24;

}  // namespace

void Arena::set_current_chunk(std::byte* memory, std::size_t bytes) {
  if (kSeparateArrays) return;
  begin_ = next_ = memory;
  end_ = memory + bytes;
}

std::byte* Arena::add_chunk(std::size_t bytes) {
  const auto chunk_bytes = static_cast<double>(bytes + 2 * kAlignment);
  call_.reserve_bytes(chunk_bytes, kArenaJobName);
  auto* memory = static_cast<std::byte*>(fast::allocate(bytes + kAlignment, 1));
  chunks_ = new (memory) Chunk{chunks_};
  heap_bytes_ += bytes + 2 * kAlignment;
  return memory + kAlignment;
}

void* Arena::allocate_in_new_chunk(std::size_t count, std::size_t element_size) {
  const double required_bytes =
      static_cast<double>(count) * static_cast<double>(element_size) + 4 * kAlignment;
  call_.check_budget(required_bytes, 0, kArenaJobName);
  has_grown_ = true;
  const std::size_t bytes = count * element_size;
  if (kSeparateArrays || bytes > kMaxSharedChunkBytes / 2) return add_chunk(bytes);
  // The spare room serves later arrays. One chunk of 16 MiB gets huge pages, and few chunks stay
  // below the threshold at which malloc returns memory that the next call would fault in again.
  const std::size_t preferred_bytes = bytes > kLargeArrayBytes
                                          ? kMaxSharedChunkBytes - bytes
                                          : std::max({kMinChunkBytes, bytes, get_capacity()});
  // Another thread may have reserved memory since the check.
  const double available_bytes =
      std::max(0.0, call_.max_bytes() - call_.reserved_bytes() - required_bytes);
  const auto spare_bytes = static_cast<std::size_t>(
      std::min({static_cast<double>(std::min(preferred_bytes, kMaxSharedChunkBytes)),
                call_.max_bytes() / 64, available_bytes}));
  const std::size_t chunk_bytes = bytes + 2 * kAlignment + spare_bytes;
  set_current_chunk(add_chunk(chunk_bytes), chunk_bytes);
  return allocate<std::byte>(bytes);
}

void Arena::reset() {
  next_ = begin_;
  if (!std::exchange(has_grown_, false)) return;
  const std::size_t bytes = std::min(2 * get_capacity(), kMaxSharedChunkBytes);
  free_own_chunks();
  begin_ = next_ = end_ = nullptr;
  if (!kSeparateArrays &&
      static_cast<double>(bytes) < (call_.max_bytes() - call_.reserved_bytes()) / 16)
    set_current_chunk(add_chunk(bytes), bytes);
}

void Arena::free_own_chunks() {
  free_chunks(release());
  call_.release_bytes(static_cast<double>(std::exchange(heap_bytes_, 0)));
}

void Arena::merge(Arena& other) {
  heap_bytes_ += std::exchange(other.heap_bytes_, 0);
  while (other.chunks_ != nullptr) {
    Chunk* chunk = std::exchange(other.chunks_, other.chunks_->next);
    chunk->next = std::exchange(chunks_, chunk);
  }
}

void Arena::free_chunks(void* chunks) {
  for (auto* chunk = static_cast<Chunk*>(chunks); chunk != nullptr;) {
    verikern_free(std::exchange(chunk, chunk->next));
  }
}

}  // namespace verikern::fast::assignment
