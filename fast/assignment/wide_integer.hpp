// Fixed-width integers. Unlike cpp_int they are two's complement, so a sum has no branch, and
// their words are the format in which exact numbers are stored and returned.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/assert.hpp"

namespace verikern::fast::assignment {

static_assert(std::endian::native == std::endian::little);

using Word = std::uint64_t;
__extension__ using Int128 = __int128;

/// All ones if the number whose top word is `top` is negative, and otherwise zero.
constexpr Word get_sign_extension(Word top) {
  return static_cast<Word>(static_cast<std::int64_t>(top) >> 63);
}

/// Copies a number to another width, in which it must fit.
inline void copy_words(Word* target, std::size_t target_limbs, const Word* source,
                       std::size_t source_limbs) {
  const Word sign = get_sign_extension(source[source_limbs - 1]);
  for (std::size_t k = 0; k < target_limbs; ++k) target[k] = k < source_limbs ? source[k] : sign;
}

/// sum += addend, or sum -= addend if `negate_mask` is all ones. The addend may be narrower.
inline void add_words(Word* sum, std::size_t limbs, const Word* addend, std::size_t addend_limbs,
                      Word negate_mask = 0) {
  const Word sign = get_sign_extension(addend[addend_limbs - 1]);
  unsigned long long carry = negate_mask & 1;
#pragma GCC unroll 8
  for (std::size_t k = 0; k < limbs; ++k) {
    const Word term = (k < addend_limbs ? addend[k] : sign) ^ negate_mask;
    sum[k] = __builtin_addcll(sum[k], term, carry, &carry);
  }
}

/// Returns the least b such that -2^b <= number < 2^b.
inline int count_magnitude_bits(const Word* words, std::size_t limbs) {
  const Word sign = get_sign_extension(words[limbs - 1]);
  std::size_t top = limbs - 1;
  while (top > 0 && words[top] == sign) --top;
  return static_cast<int>(64 * top + std::bit_width(words[top] ^ sign));
}

template <std::size_t kLimbs>
struct WideInteger {
  std::array<Word, kLimbs> words;

  WideInteger() = default;
  WideInteger(std::int64_t value) {
    words.fill(get_sign_extension(static_cast<Word>(value)));
    words[0] = static_cast<Word>(value);
  }

  // Unrolled, each is one chain of additions with carry.
  [[gnu::noinline]] friend WideInteger operator+(const WideInteger& a, const WideInteger& b) {
    WideInteger sum;
    unsigned long long carry = 0;
#pragma GCC unroll 64
    for (std::size_t k = 0; k < kLimbs; ++k)
      sum.words[k] = __builtin_addcll(a.words[k], b.words[k], carry, &carry);
    return sum;
  }
  [[gnu::noinline]] friend WideInteger operator-(const WideInteger& a, const WideInteger& b) {
    WideInteger difference;
    unsigned long long borrow = 0;
#pragma GCC unroll 64
    for (std::size_t k = 0; k < kLimbs; ++k)
      difference.words[k] = __builtin_subcll(a.words[k], b.words[k], borrow, &borrow);
    return difference;
  }
  friend WideInteger operator-(const WideInteger& a) { return WideInteger(0) - a; }
  friend bool operator==(const WideInteger& a, const WideInteger& b) {
    return std::equal(a.words.rbegin(), a.words.rend(), b.words.rbegin());
  }
  friend bool operator<(const WideInteger& a, const WideInteger& b) {
    std::size_t k = kLimbs - 1;
    if (a.words[k] != b.words[k])
      return static_cast<std::int64_t>(a.words[k]) < static_cast<std::int64_t>(b.words[k]);
    while (k > 0 && a.words[k] == b.words[k]) --k;
    return a.words[k] < b.words[k];
  }
};

template <class Integer>
constexpr std::size_t kLimbsOf = sizeof(Integer) / sizeof(Word);

/// The number must fit an Integer.
template <class Integer>
Integer load_words(const Word* words, std::size_t limbs) {
  VERIKERN_ASSERT(count_magnitude_bits(words, limbs) < static_cast<int>(64 * kLimbsOf<Integer>));
  std::array<Word, kLimbsOf<Integer>> resized;
  copy_words(resized.data(), resized.size(), words, limbs);
  return std::bit_cast<Integer>(resized);
}

/// Returns value * 2^shift, which must fit an Integer.
template <class Integer>
[[gnu::always_inline]] constexpr Integer shift_left(std::int64_t value, int shift) {
  VERIKERN_ASSERT(shift >= 0 && shift < static_cast<int>(64 * kLimbsOf<Integer>));
  if constexpr (kLimbsOf<Integer> <= 2) {
    return static_cast<Integer>(value) << shift;
  } else {
    const auto low = std::bit_cast<std::array<Word, 2>>(static_cast<Int128>(value) << (shift % 64));
    const auto word_shift = static_cast<std::size_t>(shift / 64);
    Integer result;
    const Word sign = get_sign_extension(low[1]);
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kLimbsOf<Integer>; ++k) result.words[k] = k > word_shift ? sign : 0;
    result.words[word_shift] = low[0];
    if (word_shift + 1 < kLimbsOf<Integer>) result.words[word_shift + 1] = low[1];
    return result;
  }
}

}  // namespace verikern::fast::assignment
