// The verifier's two integer types. The narrow one is exact or throws.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "assignment/verify/big_integer.hpp"

namespace verikern::fast::assignment::verify {

struct IntegerOverflow {};

class NarrowInteger {
 public:
  __extension__ using Raw = __int128;

  NarrowInteger(Raw raw = 0) : raw_(raw) {}
  Raw get_raw() const { return raw_; }

  friend bool operator==(const NarrowInteger&, const NarrowInteger&) = default;
  friend auto operator<=>(const NarrowInteger&, const NarrowInteger&) = default;
  friend NarrowInteger operator+(NarrowInteger a, NarrowInteger b) {
    if (__builtin_add_overflow(a.raw_, b.raw_, &a.raw_)) throw IntegerOverflow();
    return a;
  }
  friend NarrowInteger operator-(NarrowInteger a, NarrowInteger b) {
    if (__builtin_sub_overflow(a.raw_, b.raw_, &a.raw_)) throw IntegerOverflow();
    return a;
  }
  friend NarrowInteger operator*(NarrowInteger a, std::int64_t b) {
    if (__builtin_mul_overflow(a.raw_, Raw{b}, &a.raw_)) throw IntegerOverflow();
    return a;
  }
  NarrowInteger operator-() const { return NarrowInteger() - *this; }
  NarrowInteger& operator+=(NarrowInteger other) { return *this = *this + other; }

 private:
  Raw raw_;
};

inline BigInteger to_big_integer(BigInteger value) { return value; }
inline BigInteger to_big_integer(NarrowInteger value) {
  return BigInteger(std::vector{static_cast<std::uint64_t>(value.get_raw()),
                                static_cast<std::uint64_t>(value.get_raw() >> 64)});
}

/// Returns value * 2^shift. Requires a shift that is not negative.
template <class Integer>
Integer make_shifted(std::int64_t value, int shift) {
  if constexpr (std::is_same_v<Integer, NarrowInteger>) {
    const auto bit_count = std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value));
    if (shift + static_cast<int>(bit_count) > 127) throw IntegerOverflow();
    return NarrowInteger::Raw{value} << shift;
  } else {
    return BigInteger::from_shifted(value, static_cast<std::size_t>(shift));
  }
}

/// `words` is in two's complement, least significant first, and is not empty.
template <class Integer>
Integer load_integer(std::span<const std::uint64_t> words) {
  if constexpr (std::is_same_v<Integer, NarrowInteger>) {
    if (words.size() == 1) return static_cast<std::int64_t>(words[0]);
    const auto high = static_cast<std::int64_t>(words[1]);
    for (const std::uint64_t word : words.subspan(2)) {
      if (static_cast<std::int64_t>(word) != high >> 63) throw IntegerOverflow();
    }
    return NarrowInteger::Raw{high} << 64 | words[0];
  } else {
    return BigInteger(std::vector(words.begin(), words.end()));
  }
}

/// A magnitude's leading 53 bits, which are the magnitude divided by 2^shift and rounded down.
struct LeadingBits {
  std::uint64_t bits;
  int shift;
  bool is_inexact;
};

/// These require a nonzero value.
inline LeadingBits get_leading_bits(const BigInteger& value) {
  const BigInteger magnitude = value < 0 ? -value : value;
  const std::span<const std::uint64_t> words = magnitude.get_words();
  // If the last word is zero, the highest bit of the word before it is set.
  const int bit_count = static_cast<int>(64 * words.size()) - std::countl_zero(words.back());
  const int shift = std::max(0, bit_count - 53);
  const auto index = static_cast<std::size_t>(shift / 64);
  const auto window = NarrowInteger::Raw{magnitude.get_word(index + 1)} << 64 | words[index];
  const auto leading = static_cast<std::int64_t>(window >> shift % 64);
  return {static_cast<std::uint64_t>(leading), shift,
          make_shifted<BigInteger>(leading, shift) != magnitude};
}
inline LeadingBits get_leading_bits(NarrowInteger value) {
  const NarrowInteger::Raw magnitude = (value < 0 ? -value : value).get_raw();
  const auto high = static_cast<std::uint64_t>(magnitude >> 64);
  const auto bit_count =
      static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                 : std::bit_width(static_cast<std::uint64_t>(magnitude)));
  const int shift = std::max(0, bit_count - 53);
  const NarrowInteger::Raw leading = magnitude >> shift;
  return {static_cast<std::uint64_t>(leading), shift, leading << shift != magnitude};
}

}  // namespace verikern::fast::assignment::verify
