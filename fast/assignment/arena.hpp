// Bump allocation: a small problem needs no heap allocation, and a result is freed with one call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "core/assert.hpp"
#include "core/call.hpp"

namespace verikern::fast::assignment {

/// Allocates cache-line aligned arrays that live until reset(), and counts them against max_bytes
/// together with those of the call's other arenas.
class Arena {
 public:
  explicit Arena(const Call& call) : call_(call) {}
  Arena(const Arena&) = delete;
  ~Arena() {
    if (chunks_ != nullptr) free_own_chunks();
  }

  /// The elements are uninitialized.
  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::size_t bytes = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (count > kMaxArrayBytes / sizeof(T) || bytes >= static_cast<std::size_t>(end_ - next_)) {
      return static_cast<T*>(allocate_in_new_chunk(count, sizeof(T)));
    }
    return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes));
  }
  template <class T>
  T* allocate(std::size_t count, const T& value) {
    T* array = allocate<T>(count);
    std::fill_n(array, count, value);
    return array;
  }

  double get_heap_bytes() const { return static_cast<double>(heap_bytes_); }
  /// Invalidates every array. The memory is reused, so a sequence of similar problems stops
  /// allocating.
  void reset();
  /// Takes ownership of the arrays of `other`.
  void merge(Arena& other);
  /// Transfers ownership of the arrays to the caller, who passes the result to free_chunks.
  void* release() { return std::exchange(chunks_, nullptr); }
  static void free_chunks(void* chunks);

 protected:
  static constexpr std::size_t kAlignment = 64;
  void set_current_chunk(std::byte* memory, std::size_t bytes);

 private:
  struct Chunk {
    Chunk* next;
  };
  static constexpr std::size_t kMaxArrayBytes = ~std::size_t{0} / 4;
  void* allocate_in_new_chunk(std::size_t count, std::size_t element_size);
  std::byte* add_chunk(std::size_t bytes);
  void free_own_chunks();
  std::size_t get_capacity() const { return heap_bytes_ + static_cast<std::size_t>(end_ - begin_); }

  const Call& call_;
  Chunk* chunks_ = nullptr;
  std::byte *begin_ = nullptr, *next_ = nullptr, *end_ = nullptr;
  std::size_t heap_bytes_ = 0;
  bool has_grown_ = false;
};

/// An arena whose first 12 KiB are stored inline.
class InlineArena : public Arena {
 public:
  explicit InlineArena(const Call& call) : Arena(call) {
    set_current_chunk(inline_chunk_, sizeof inline_chunk_);
  }

 private:
  alignas(kAlignment) std::byte inline_chunk_[12 << 10];
};

/// A growable array in an arena.
template <class T>
class ArenaVector {
 public:
  explicit ArenaVector(Arena& arena) : arena_(arena) {}

  void push_back(const T& value) {
    if (end_ == capacity_end_) [[unlikely]] {
      grow();
    }
    *end_++ = value;
  }
  T pop_back() {
    VERIKERN_ASSERT(!empty());
    return *--end_;
  }
  void clear() { end_ = begin_; }
  bool empty() const { return end_ == begin_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  T* begin() const { return begin_; }
  T* end() const { return end_; }
  T& operator[](std::size_t index) const { return begin_[index]; }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t capacity = std::max<std::size_t>(16, 2 * size());
    T* array = arena_.allocate<T>(capacity);
    end_ = std::copy(begin_, end_, array);
    begin_ = array;
    capacity_end_ = array + capacity;
  }

  Arena& arena_;
  T *begin_ = nullptr, *end_ = nullptr, *capacity_end_ = nullptr;
};

}  // namespace verikern::fast::assignment
