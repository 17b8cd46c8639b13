#include <algorithm>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/sums/checker.hpp"
#include "oracle/sums/generators.hpp"
#include "reference/sums/sums.hpp"
#include "verikern/sums.hpp"

namespace verikern::oracle::sums_exact_claims {
namespace {

Case generate_sum(Source& source) {
  return Case()
      .set("x", draw_adversarial_terms(source, draw_term_count(source)))
      .set_integer("layout", source.pick({0, 0, 4, 8}));
}

void check_sum(const Case& input, Trial& trial) {
  const StridedCopy x(input.get_reals("x"), input.get_integer_or("layout", 0));
  const double expected = compute_expected_sum(x.vector());
  require_identical(expected, input.get_real_or("expected_sum", expected), "MPFR's sum");
  trial.for_each_target([&](const Context& context) {
    require_identical(require_success(exact_sum(x.vector(), context)), expected, "the sum");
  });
}

Case generate_dot(Source& source) {
  const std::size_t count = draw_term_count(source), half = count / 2;
  std::vector<double> x = draw_adversarial_terms(source, count),
                      y = draw_adversarial_terms(source, count);
  if (source.draw_one_in(8)) {  // products that are -0, except possibly for one
    x.assign(count, -0.0);
    y.assign(count, 1);
    if (count != 0) y[count - 1 - source.draw_index(count)] = source.pick({-1, -1, 0});
    return Case().set("x", x).set("y", y).set_integer("layout", source.draw_index(kLayoutCount));
  }
  if (const std::uint64_t pattern = source.draw_index(4); pattern != 0) {
    // Products within the range of exact splitting, or at either of its limits.
    const int target = pattern == 1 ? source.pick({-968, -975, -1060, 1021}) : 0;
    Source element_source = source.fork();
    for (std::size_t i = 0; i < count; ++i) {
      const int x_exponent = std::isnormal(x[i]) ? std::ilogb(x[i]) : -1022;
      const int exponent = std::clamp(target - (pattern == 3 ? 0 : x_exponent), -1074, 1022);
      y[i] = draw_double_in_binades(element_source, exponent, exponent + 1);
    }
  }
  // The products cancel exactly, or except for their rounding errors.
  for (std::size_t i = 0, pattern = source.draw_index(3); pattern != 0 && i < half; ++i) {
    const bool rounded = pattern == 1 && std::isfinite(x[i] * y[i]);
    x[half + i] = rounded ? x[i] * y[i] : y[i];
    y[half + i] = rounded ? -1 : -x[i];
  }
  return Case().set("x", x).set("y", y).set_integer("layout", source.draw_index(kLayoutCount));
}

void check_dot(const Case& input, Trial& trial) {
  const std::int64_t layout = input.get_integer_or("layout", 0);
  const StridedCopy x(input.get_reals("x"), layout & 1 ? layout : 0),
      y(input.get_reals("y"), layout & 2 ? layout : 0);
  const double expected = compute_mpfr_dot(x.vector(), y.vector());
  require_identical(expected, input.get_real_or("expected_dot", expected), "MPFR's dot product");
  require_identical(reference::exact_dot(x.vector(), y.vector()), expected,
                    "the reference's dot product");
  trial.for_each_target([&](const Context& context) {
    require_identical(require_success(exact_dot(x.vector(), y.vector(), context)), expected,
                      "the dot product");
  });
}

const Registration registration{
    "sums",
    {
        {.name = "decision.exact_sum",
         .statement =
             "exact_sum is MPFR's correctly rounded sum, signed zeros and infinities included",
         .generate = generate_sum,
         .check = check_sum,
         .cases = 2000,
         .tiers = {"sums.double_double", "sums.repeated_extraction", "sums.exponent_bins"}},
        {.name = "decision.exact_dot",
         .statement = "exact_dot is the correctly rounded sum of the exact products",
         .generate = generate_dot,
         .check = check_dot,
         .cases = 800,
         .tiers = {"sums.repeated_extraction", "sums.exponent_bins"}},
    }};

}  // namespace
}  // namespace verikern::oracle::sums_exact_claims
