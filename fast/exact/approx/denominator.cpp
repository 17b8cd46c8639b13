// P. S. Wang, M. J. T. Guy and J. H. Davenport, "P-adic reconstruction of rational numbers", ACM
// SIGSAM Bulletin 16(2), 1982.
#include "exact/approx/denominator.hpp"

#include <cstdlib>
#include <utility>

#include "core/corruption.hpp"
#include "exact/integer.hpp"

namespace verikern::fast::exact::approx {
namespace {

/// Runs the extended Euclidean algorithm until the remainder, which is the numerator, is at most
/// `max_numerator`. Its cofactor is then the denominator.
template <class T>
T find_denominator(const T& residue, const T& modulus, const T& max_numerator) {
  using std::abs;
  T previous_remainder = modulus, remainder = abs(residue);
  T previous_cofactor = 0, cofactor = 1;
  while (remainder > max_numerator) {
    const T quotient = previous_remainder / remainder;
    previous_remainder = std::exchange(remainder, previous_remainder - quotient * remainder);
    previous_cofactor = std::exchange(cofactor, previous_cofactor - quotient * cofactor);
  }
  return abs(cofactor);
}

}  // namespace

CandidateDenominator reconstruct_denominator(const double* low_digits, const double* high_digits,
                                             std::size_t count, std::int64_t prime) {
  const std::int64_t modulus = prime * prime, max_denominator = prime / 16;
  std::int64_t denominator = 1;
  for (std::size_t k = 0; k < count; ++k) {
    const auto residue =
        static_cast<std::int64_t>(low_digits[k] + static_cast<double>(prime) * high_digits[k]);
    const std::int64_t factor =
        find_denominator(residue * denominator % modulus, modulus, 4 * prime);
    if (factor > max_denominator / denominator) {
      denominator = 0;
      break;
    }
    denominator *= factor;
  }
  corrupt_candidate(denominator);
  return {denominator};
}

CandidateLongDenominator reconstruct_long_denominator(Call& call,
                                                      std::span<const linalg::Matrix> digits,
                                                      std::int64_t prime) {
  Integer modulus = 1, denominator = 1;
  for (std::size_t k = 0; k < digits.size(); ++k) modulus *= prime;
  // A random residue is unlikely to have both a numerator and a denominator below this.
  const Integer limit = make_power_of_two(static_cast<unsigned>(get_bit_length(modulus) / 2 - 6));
  for (std::size_t i = 0; i < digits[0].rows; ++i) {
    for (std::size_t j = 0; j < digits[0].cols; ++j) {
      Integer residue = 0;
      for (std::size_t k = digits.size(); k-- > 0;) {
        residue *= prime;
        residue += static_cast<std::int64_t>(digits[k](i, j));
      }
      denominator *= find_denominator<Integer>(residue * denominator % modulus, modulus, limit);
      if (denominator > limit) return {};
    }
    call.poll();
  }
  CandidateLongDenominator result;
  // A random combination of rows may happen to cancel a small factor.
  for (denominator *= 12; denominator != 0; denominator /= prime) {
    result.digits.push_back((denominator % prime).convert_to<std::int64_t>());
  }
  corrupt_candidate(std::span(result.digits));
  return result;
}

}  // namespace verikern::fast::exact::approx
