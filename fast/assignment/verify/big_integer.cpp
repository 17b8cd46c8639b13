#include "assignment/verify/big_integer.hpp"

#include <algorithm>
#include <utility>

namespace verikern::fast::assignment::verify {
namespace {

__extension__ using Int128 = __int128;

}  // namespace

BigInteger::BigInteger(std::vector<std::uint64_t> words) : words_(std::move(words)) {
  while (words_.size() > 1 && words_.back() == 0 - (words_[words_.size() - 2] >> 63))
    words_.pop_back();
}

BigInteger BigInteger::from_shifted(std::int64_t value, std::size_t shift) {
  const Int128 shifted = Int128{value} << shift % 64;
  std::vector<std::uint64_t> words(shift / 64 + 2);
  words[shift / 64] = static_cast<std::uint64_t>(shifted);
  words.back() = static_cast<std::uint64_t>(shifted >> 64);
  return BigInteger(std::move(words));
}

std::strong_ordering BigInteger::operator<=>(const BigInteger& other) const {
  std::size_t index = std::max(words_.size(), other.words_.size()) - 1;
  // Only the most significant word is signed.
  std::strong_ordering order = static_cast<std::int64_t>(get_word(index)) <=>
                               static_cast<std::int64_t>(other.get_word(index));
  while (std::is_eq(order) && index-- != 0) order = get_word(index) <=> other.get_word(index);
  return order;
}

// Operands of n words are at most 2^(64 n - 1) in magnitude, so the result fits n + 1 words. The
// carry stays in [-2^63, 2^63), so the sum stays in [-2^127, 2^127).
BigInteger BigInteger::add_multiple(const BigInteger& other, std::int64_t factor) const {
  std::vector<std::uint64_t> words(std::max(words_.size(), other.words_.size()) + 1);
  Int128 sum = 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    sum = (sum >> 64) + get_word(index) + Int128{other.get_word(index)} * factor;
    words[index] = static_cast<std::uint64_t>(sum);
  }
  return BigInteger(std::move(words));
}

}  // namespace verikern::fast::assignment::verify
