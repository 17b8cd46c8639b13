// Claims about equilibrate_gram.
#include <bit>
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"

namespace verikern::oracle::decision_equilibrate_claims {
namespace {

Case generate_gram(Source& source) {
  const std::size_t n = source.draw_size(0, source.draw_one_in(8) ? 18 : 4, 40);
  Matrix<double> g = draw_degenerate_symmetric(source, n);
  for (std::size_t i = 0; i < n && n <= 4; ++i) {
    if (source.draw_one_in(2)) g(i, i) = std::fabs(draw_finite_double(source));
  }
  Case input = Case().set("g", g).set_integer("exact", source.draw_one_in(3) ? 1 : 0);
  return add_layout_and_threads(source, input.set_integer("shift", source.draw_integer(-40, 40)));
}

/// Infinity counts as the double after the largest finite one.
std::uint64_t count_ulps_between(double a, double b) {
  const auto x = std::bit_cast<std::uint64_t>(a), y = std::bit_cast<std::uint64_t>(b);
  return std::max(x, y) - std::min(x, y);
}

/// Multiplies the first row and column by 2^shift. Returns whether that was exact.
bool rescale_first_variable(Matrix<double>& g, int shift) {
  bool is_exact = g.rows > 0 && g(0, 0) > 0;
  for (std::size_t i = 0; is_exact && i < g.rows; ++i) {
    const int exponent = i == 0 ? 2 * shift : shift;
    const double scaled = std::ldexp(g(i, 0), exponent);
    is_exact = std::ldexp(scaled, -exponent) == std::exchange(g(i, 0), scaled);
  }
  return is_exact;
}

void check_equilibration(const Case& input, Trial& trial) {
  Matrix<double> g = input.get_matrix("g");
  const std::size_t n = g.rows;
  const bool exact = input.get_integer_or("exact", 0) != 0;
  const auto truth = reference::equilibrate_gram(g.view(), exact);
  const bool is_rescaled =
      rescale_first_variable(g, static_cast<int>(input.get_integer_or("shift", 1)));
  run_on_each_target(input, trial, "g", Triangle::lower, [&](auto view, const Context& context) {
    auto result = equilibrate_gram(view, exact, context);
    if (!truth) return require_error(result, Status::unsupported, "g at row");
    const auto [c, s] = require_success(std::move(result));
    require(std::vector(s.begin(), s.end()) == truth->s && c.size() == n * n,
            "the scales are wrong");
    std::uint64_t max_error = 0;
    for (std::size_t k = 0; k < n * n; ++k) {
      const std::uint64_t error = count_ulps_between(c[k], truth->c.values[k]);
      require(error <= (exact || k % (n + 1) == 0 ? 0 : 4) &&
                  count_ulps_between(c[k], c[k % n * n + k / n]) == 0,
              "c is {} at row {}, column {}, not {}", c[k], k / n, k % n, truth->c.values[k]);
      max_error = std::max(max_error, error);
    }
    trial.record_tightness(static_cast<double>(max_error) / 4);
    if (!is_rescaled) return;
    const Array<double> rescaled_c = require_success(equilibrate_gram(g.view(), exact, context)).c;
    require(std::equal(c.begin(), c.end(), rescaled_c.begin()),
            "scaling g by a power of two changes c");
  });
}

const Registration registration{
    {.name = "decision.equilibrate_gram",
     .statement = "The diagonal is 1 and entries are within 4 ulp, or exact, at any scale",
     .generate = generate_gram,
     .check = check_equilibration,
     .cases = 3200},
};

}  // namespace
}  // namespace verikern::oracle::decision_equilibrate_claims
