// The logarithm of a long product, without the C library, whose accuracy is not specified. See
// Lemma (product-logarithm) in docs/theory/linear_system.md.
#pragma once

#include <cstdint>

#include "arith/bound.hpp"

namespace verikern::fast::decision {

/// A sign, and bounds on the logarithm of a magnitude.
struct SignedLogarithm {
  int sign;
  double lower, upper;
};

/// A product of finite nonzero doubles and of powers of two, with an exponent that cannot overflow.
class ScaledProduct {
 public:
  void multiply(double factor);
  void divide(double divisor);
  void scale_by_power_of_two(std::int64_t exponent) { exponent_ += exponent; }

  /// Encloses log |product| + correction + [-error, error]. Both arguments are finite.
  SignedLogarithm enclose_logarithm(double correction, arith::UpperBound error) const;

 private:
  void store_significand(double rounded);

  /// Of a magnitude in [1/2, 1].
  double significand_ = 1;
  std::int64_t exponent_ = 0;
  double rounding_count_ = 0;
};

}  // namespace verikern::fast::decision
