// The verifier's integer of unlimited width. It shares no code with the solver's integers.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace verikern::fast::assignment::verify {

/// Two's complement, least significant word first, in the fewest words that hold the value.
class BigInteger {
 public:
  BigInteger(std::int64_t value = 0) : words_{static_cast<std::uint64_t>(value)} {}
  /// Requires at least one word.
  explicit BigInteger(std::vector<std::uint64_t> words);

  /// Returns value * 2^shift.
  static BigInteger from_shifted(std::int64_t value, std::size_t shift);

  std::span<const std::uint64_t> get_words() const { return words_; }
  /// Beyond the last word, returns the sign's extension.
  std::uint64_t get_word(std::size_t index) const {
    return index < words_.size() ? words_[index] : 0 - (words_.back() >> 63);
  }

  bool operator==(const BigInteger&) const = default;
  std::strong_ordering operator<=>(const BigInteger& other) const;
  BigInteger operator+(const BigInteger& other) const { return add_multiple(other, 1); }
  BigInteger operator-(const BigInteger& other) const { return add_multiple(other, -1); }
  BigInteger operator*(std::int64_t factor) const {
    return BigInteger().add_multiple(*this, factor);
  }
  BigInteger operator-() const { return *this * -1; }
  BigInteger& operator+=(const BigInteger& other) { return *this = *this + other; }

 private:
  /// Returns *this + other * factor.
  BigInteger add_multiple(const BigInteger& other, std::int64_t factor) const;

  std::vector<std::uint64_t> words_;
};

}  // namespace verikern::fast::assignment::verify
