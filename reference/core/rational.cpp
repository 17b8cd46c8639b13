#include "reference/core/rational.hpp"

#include <mpfr.h>

namespace verikern::reference {

double to_double(const Rational& value, Rounding rounding) {
  // Rounding to odd at a higher precision makes the second rounding the only one that counts.
  constexpr mpfr_prec_t kPrecision = 64;
  mpfr_t x;
  mpfr_init2(x, kPrecision);
  const bool inexact = mpfr_set_q(x, value.backend().data(), MPFR_RNDZ) != 0;
  if (inexact && mpfr_min_prec(x) < kPrecision) (value > 0 ? mpfr_nextabove : mpfr_nextbelow)(x);
  const mpfr_rnd_t directed = rounding == Rounding::down ? MPFR_RNDD : MPFR_RNDU;
  const double rounded = mpfr_get_d(x, rounding == Rounding::nearest ? MPFR_RNDN : directed);
  mpfr_clear(x);
  return rounded;
}

Rational power_of_two(long exponent) {
  const Rational magnitude(Integer(1) << (exponent < 0 ? -exponent : exponent));
  return exponent < 0 ? 1 / magnitude : magnitude;
}

}  // namespace verikern::reference
