// A wider integer gives the same answer, so only its tier shows that a narrower one was skipped.
#include <array>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "verikern/assignment.hpp"

namespace verikern::oracle::assignment_width_claims {
namespace {

struct Width {
  /// The bits between the highest and the lowest of the costs.
  int cost_bits;
  const char *list_tier, *capacity_tier;
};
constexpr std::array<Width, 5> kWidths = {{
    {30, "assignment.lists_64", "assignment.capacity_128"},
    {90, "assignment.lists_128", "assignment.capacity_128"},
    {300, "assignment.lists_384", "assignment.capacity_384"},
    {1000, "assignment.lists_1152", "assignment.capacity_2240"},
    {1900, "assignment.lists_2240", "assignment.capacity_2240"},
}};

Case generate_width(Source& source) {
  return Case().set_integer("width", source.draw_integer(0, std::ssize(kWidths) - 1));
}

/// Every row prefers the first column, and the duals need both the large and the small costs.
void check_width(const Case& input, Trial& trial) {
  const Width& width = kWidths.at(input.get_integer("width"));
  const double large = std::ldexp(1.0, width.cost_bits / 2), small = 1 / large;
  const std::array values = {small, large, 3 * small, 2 * large, 7 * small, 3 * large, 5 * large};
  const std::array<std::int64_t, 4> starts = {0, 2, 4, 7};
  const std::array<std::int64_t, 7> cols = {0, 1, 0, 1, 0, 1, 2};
  const Costs cost = SparseView<double>{3, 3, starts.data(), cols.data(), values.data(), 7};
  const std::int64_t capacity = 2;
  require_success(solve_assignment(cost, {.ties = Ties::any}, trial.make_context()));
  require_success(solve_assignment(cost, {.col_capacities = {&capacity, 1}}, trial.make_context()));
  const auto check_widest_tier = [&](const char* Width::* tier) {
    const char* widest = "none";
    for (const Width& other : kWidths) {
      if (trial.get_tiers().contains(other.*tier)) widest = other.*tier;
    }
    require(std::string_view(widest) == width.*tier, "costs of {} bits ended in {}, not in {}",
            width.cost_bits, widest, width.*tier);
  };
  check_widest_tier(&Width::list_tier);
  check_widest_tier(&Width::capacity_tier);
}

const Registration registration{
    {.name = "assignment.integer_widths",
     .statement = "A search ends in the narrowest integer that holds its duals",
     .generate = generate_width,
     .check = check_width,
     .cases = kWidths.size(),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::assignment_width_claims
