#include "arith/self_test.hpp"

#include <cmath>
#include <limits>

#include "arith/error_free.hpp"
#include "core/failure.hpp"

namespace verikern::fast::arith {
namespace {

// Hides a constant, so that the compiler treats it as it would a caller's data.
double hide_constant(double value) {
  const volatile double hidden = value;
  return hidden;
}

void expect(bool condition, const char* message) {
  if (!condition) fail(Status::unsupported, "self-test failed: %s", message);
}

}  // namespace

void self_test() {
  const double one = hide_constant(1), tiny = hide_constant(0x1p-60),
               near_one = hide_constant(1 + 0x1p-30);
  expect(one + tiny == 1 && hide_constant(one - tiny) == 1, "arithmetic does not round to nearest");
  expect(two_sum(one, tiny).error == 0x1p-60,
         "sums are reordered (-ffast-math, -funsafe-math-optimizations or -fassociative-math)");
  expect(near_one * near_one - hide_constant(1 + 0x1p-29) == 0,
         "products are fused into sums (-ffp-contract=fast)");
  expect(two_product(hide_constant(near_one), near_one).error == 0x1p-60,
         "fma does not round once");
  expect(hide_constant(5) / 3 == 0x1.aaaaaaaaaaaabp0,
         "division uses reciprocals (-freciprocal-math)");
  const double subnormal = hide_constant(hide_constant(std::numeric_limits<double>::min()) / 4);
  expect(subnormal * 0x1p60 == 0x1p-964, "subnormals are flushed to zero");
  expect(std::fma(hide_constant(0x1.8p-28), -0x1.8p-27, 1) == 1 - 0x1p-53 &&
             two_product(hide_constant(0x1.1732d18p-676), 0x1p-374).error == 0,
         "the C library's fma is not correctly rounded");
  expect(std::ldexp(hide_constant(1.75), static_cast<int>(hide_constant(-1074))) == 0x1p-1073,
         "the C library's ldexp does not round subnormals to nearest");
  const double infinity = hide_constant(std::numeric_limits<double>::infinity());
  expect(std::isinf(infinity) && std::isnan(infinity - hide_constant(infinity)),
         "NaN and infinity are assumed away (-ffinite-math-only)");
}

}  // namespace verikern::fast::arith
