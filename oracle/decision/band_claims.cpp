// Claims about certified_rank.
#include <algorithm>
#include <cmath>

#include "oracle/decision/matrix_checkers.hpp"
#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/layout.hpp"

namespace verikern::oracle::decision_band_claims {
namespace {

using reference::Rounding;

Case generate_values_near_edges(Source& source) {
  std::vector<double> values(source.draw_one_in(100) ? source.draw_integer(500, 1100)
                                                     : source.draw_size(0, 20));
  double tol = std::fabs(draw_finite_double(source)), gap = std::fabs(draw_finite_double(source));
  // Here tol * gap or a distance from tol rounds, so their rounding errors decide the comparison.
  if (source.draw_one_in(4)) {
    tol = 1 + source.draw_uniform();
    gap = std::ldexp(source.pick({1.0, 1 + source.draw_uniform()}),
                     static_cast<int>(source.draw_index(56)));
  }
  const Rational factor = 1 + Rational(gap);
  const std::uint64_t arbitrary_value_odds = values.size() > 20 ? 1 + source.draw_index(2) : 4;
  for (double& value : values) {
    const Rational edge = source.draw_one_in(2) ? Rational(tol) * factor : Rational(tol) / factor;
    value = offset_by_ulps(to_double(edge, Rounding::down),
                           static_cast<int>(source.draw_integer(-1, 2)));
    if (source.draw_one_in(arbitrary_value_odds)) value = draw_finite_double(source);
  }
  return add_layout_and_threads(
      source, Case().set("values", values).set_real("tol", tol).set_real("gap", gap));
}

void check_given_values(const Case& input, Trial& trial) {
  const std::vector<double>& values = input.get_reals("values");
  const double tol = input.get_real("tol"), gap = input.get_real("gap");
  const TrueSpectrum truth = TrueSpectrum::from_values(values);
  check_rank_range(truth, tol, gap, reference::certified_rank(values, tol, gap));
  const StridedCopy<double> laid_out(values, input.get_integer_or("layout", 0));
  const RankDecision decision =
      require_success(certified_rank(laid_out.vector(), tol, gap, trial.make_context()));
  check_decision(truth, decision);
  check_expected_fields(input, decision);
  std::vector<double> magnitudes = {HUGE_VAL, 0};  // sentinels
  for (const double value : values) magnitudes.push_back(std::fabs(value));
  std::ranges::sort(magnitudes, std::greater{});
  require(decision.sigma_r == magnitudes[decision.rank_floor] &&
              decision.sigma_next == magnitudes[decision.rank_ceil + 1] &&
              (decision.certified || decision.sigma_in_band == magnitudes[decision.rank_floor + 1]),
          "sigma_r, sigma_next or sigma_in_band is not the value adjacent to its edge");
}

const Registration registration{
    {.name = "decision.certified_rank",
     .statement = "Given values are compared exactly with the edges of the band",
     .generate = generate_values_near_edges,
     .check = check_given_values,
     .cases = 9000},
};

}  // namespace
}  // namespace verikern::oracle::decision_band_claims
