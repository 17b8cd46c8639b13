#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "linalg/matrix.hpp"

namespace verikern::fast::exact::approx {

struct CandidateDenominator {
  std::int64_t value;
};

/// Returns a common denominator of small fractions that are congruent to
/// low_digits[k] + prime * high_digits[k] modulo prime^2, or 0 if there is none up to prime / 16.
CandidateDenominator reconstruct_denominator(const double* low_digits, const double* high_digits,
                                             std::size_t count, std::int64_t prime);

struct CandidateLongDenominator {
  /// In base `prime`, least significant first. Empty if there is none.
  std::vector<std::int64_t> digits;
};

/// As reconstruct_denominator, for all entries of the sum of prime^k digits[k], and for numerators
/// and a denominator of almost half as many digits.
CandidateLongDenominator reconstruct_long_denominator(Call& call,
                                                      std::span<const linalg::Matrix> digits,
                                                      std::int64_t prime);

}  // namespace verikern::fast::exact::approx
