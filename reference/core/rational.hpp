// Exact numbers. Expression templates are off: they compile slowly and make `auto` dangle.
#pragma once

#include <boost/multiprecision/gmp.hpp>

namespace verikern::reference {

using Integer =
    boost::multiprecision::number<boost::multiprecision::gmp_int, boost::multiprecision::et_off>;
/// Constructing one from a finite double is exact.
using Rational = boost::multiprecision::number<boost::multiprecision::gmp_rational,
                                               boost::multiprecision::et_off>;

enum class Rounding { nearest, down, up };

/// Rounds once, subnormals and overflow included. Boost's own conversion misrounds subnormals.
double to_double(const Rational& value, Rounding rounding = Rounding::nearest);

Rational power_of_two(long exponent);

}  // namespace verikern::reference
