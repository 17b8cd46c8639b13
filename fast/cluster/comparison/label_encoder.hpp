#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/polling.hpp"

namespace verikern::fast::cluster::comparison {

using LabelCode = std::uint32_t;
constexpr LabelCode kNoCode = std::numeric_limits<LabelCode>::max();

/// Gives labels the codes 0, 1, ... in order of first appearance. It is a hash table with linear
/// probing, and is at most half full.
class LabelEncoder {
 public:
  LabelEncoder(Call& call, int log2_slot_count)
      : call_(call),
        slots_(std::size_t{1} << log2_slot_count, Slot{}),
        hash_shift_(64 - log2_slot_count) {}

  LabelCode get_code_count() const { return code_count_; }
  void prefetch_slot(std::int64_t label) const { __builtin_prefetch(&slots_[hash_label(label)]); }

  [[gnu::always_inline]] LabelCode encode_label(std::int64_t label) {
    Slot& slot = find_slot(label);
    if (slot.code != kNoCode) [[likely]]
      return slot.code;
    slot = {label, code_count_++};
    if (code_count_ > slots_.size() / 2) double_capacity();
    return code_count_ - 1;
  }

 private:
  struct [[gnu::packed]] Slot {
    std::int64_t label = 0;
    LabelCode code = kNoCode;
  };

  // Two rounds of multiplicative hashing: with one, some arithmetic progressions collide.
  std::size_t hash_label(std::int64_t label) const {
    constexpr std::uint64_t kMultiplier = 0x9e3779b97f4a7c15;
    const std::uint64_t mixed = static_cast<std::uint64_t>(label) * kMultiplier;
    return static_cast<std::size_t>((mixed ^ mixed >> 32) * kMultiplier >> hash_shift_);
  }

  // Returns the slot that has `label`, or else the empty slot for it.
  [[gnu::always_inline]] Slot& find_slot(std::int64_t label) {
    std::size_t index = hash_label(label);
    while (slots_[index].label != label && slots_[index].code != kNoCode) {
      index = (index + 1) & (slots_.size() - 1);
    }
    return slots_[index];
  }

  [[gnu::noinline]] void double_capacity() {
    const Buffer<Slot> old_slots = std::exchange(slots_, Buffer<Slot>(2 * slots_.size()));
    --hash_shift_;
    for_each_polled_index(call_, slots_.size(), [&](std::size_t i) { slots_[i] = Slot{}; });
    for_each_polled_index(call_, old_slots.size(), [&](std::size_t i) {
      if (old_slots[i].code != kNoCode) find_slot(old_slots[i].label) = old_slots[i];
    });
  }

  Call& call_;
  Buffer<Slot> slots_;
  int hash_shift_;
  LabelCode code_count_ = 0;
};

}  // namespace verikern::fast::cluster::comparison
