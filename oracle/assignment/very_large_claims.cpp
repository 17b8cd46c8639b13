// Problems with over 2,000 rows. Their costs are small integers, so that the certificate can be
// checked in doubles without rounding.
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "verikern/assignment.hpp"

namespace verikern::oracle::assignment_very_large_claims {
namespace {

// Each form takes a different route.
enum class Form { independent, distances, gated, max_cardinality };
constexpr std::size_t kFormCount = 4;
constexpr std::uint64_t kCostLimit = 1 << 24;
// About 1% of the pairs are better than staying unmatched.
constexpr double kUnmatchedCost = 80'000;

// The matrix comes from a seed, because it is too large for a case file.
Case generate_very_large_case(Source& source) {
  const auto form = static_cast<std::int64_t>(source.draw_index(kFormCount));
  return Case().set_integer("form", form).set_integer("rows", 2049 + 21 * form);
}

Matrix<double> make_costs(Form form, std::size_t n) {
  Source source = Source::from_seed(n);
  Matrix<double> cost(n, n);
  if (form != Form::distances) {
    for (double& entry : cost.values) entry = static_cast<double>(source.draw_word() % kCostLimit);
    return cost;
  }
  Matrix<double> points(2 * n, 2);
  for (double& coordinate : points.values) coordinate = kCostLimit * source.draw_uniform();
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      const double dx = points(i, 0) - points(n + j, 0), dy = points(i, 1) - points(n + j, 1);
      cost(i, j) = std::floor(std::sqrt(dx * dx + dy * dy));
    }
  }
  return cost;
}

// Any feasible duals prove a lower bound, so it does not matter if the conversion rounds. Their
// sum must not round.
std::vector<double> convert_duals(const ExactArray& duals, std::size_t count, double max_dual) {
  require(duals.size == count, "there are {} duals, not {}", duals.size, count);
  std::vector<double> values(count);
  for (std::size_t k = 0; k < count; ++k) {
    values[k] = duals.rounded(k);
    require(values[k] == std::floor(values[k]) && values[k] > -0x1p39 && values[k] <= max_dual,
            "dual {} is {}", k, values[k]);
  }
  return values;
}

void check_very_large(const Case& c, Trial& trial) {
  const auto form = static_cast<Form>(c.get_integer("form"));
  const auto n = static_cast<std::size_t>(c.get_integer("rows"));
  const Matrix<double> cost = make_costs(form, n);
  AssignmentOptions options{.max_cardinality = form == Form::max_cardinality};
  if (form == Form::gated)
    options.unmatched_row_cost = options.unmatched_col_cost = {&kUnmatchedCost, 1};
  const Assignment result =
      require_success(solve_assignment(cost.view(), options, trial.make_context()));

  require(form == Form::gated || result.rows.size() == n, "{} of {} rows are matched",
          result.rows.size(), n);
  std::vector<bool> is_row_matched(n), is_col_matched(n);
  double total = 2 * kUnmatchedCost * static_cast<double>(n - result.rows.size());
  for (std::size_t k = 0; k < result.rows.size(); ++k) {
    const auto row = static_cast<std::size_t>(result.rows[k]);
    const auto col = static_cast<std::size_t>(result.cols[k]);
    require(row < n && col < n && !is_row_matched[row] && !is_col_matched[col],
            "pair {} is out of range or repeats a row or column", k);
    is_row_matched[row] = is_col_matched[col] = true;
    total += cost(row, col);
  }
  require(result.total.rounded() == total, "the total is {}, not {}", total,
          result.total.rounded());

  const double max_dual = form == Form::gated ? kUnmatchedCost : 0x1p39;
  const std::vector<double> row_duals = convert_duals(result.row_duals, n, max_dual);
  const std::vector<double> col_duals = convert_duals(result.col_duals, n, max_dual);
  double lower_bound = 0;
  for (std::size_t i = 0; i < n; ++i) {
    lower_bound += row_duals[i] + col_duals[i];
    for (std::size_t j = 0; j < n; ++j) {
      if (row_duals[i] + col_duals[j] > cost(i, j))
        require(false, "the duals exceed the cost at row {}, column {}", i, j);
    }
  }
  require(lower_bound == total, "the duals prove {}, but the total is {}", lower_bound, total);
  require_success(verify_assignment(cost.view(), result, options, trial.make_context()));
}

const Registration registration{
    {.name = "assignment.very_large",
     .statement = "The exact optimum with valid duals, in each form, above 2,000 rows",
     .generate = generate_very_large_case,
     .check = check_very_large,
     .cases = kFormCount,
     .tiers = {"assignment.candidate_accepted", "assignment.epsilon_scaling",
               "assignment.plain_form"},
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::assignment_very_large_claims
