// One optimum, in every form of the problem.
#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/assignment/generators.hpp"
#include "oracle/assignment/instance.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::assignment_optimum_claims {
namespace {

constexpr std::size_t kMaxEnumeratedEntries = 30, kMaxEntriesAlwaysSolved = 10000;

bool have_same_bits(const ExactArray& a, const ExactArray& b) {
  return a.exponent == b.exponent && a.limbs == b.limbs &&
         std::ranges::equal(std::span(a.words, a.size * a.limbs),
                            std::span(b.words, b.size * b.limbs));
}

bool have_same_pairs(const Assignment& a, const Assignment& b) {
  return std::ranges::equal(a.rows, b.rows) && std::ranges::equal(a.cols, b.cols);
}

// The message must give the witness's size and one of its members.
void check_message(std::string_view message, const AssignmentWitness& witness) {
  const bool is_tall = witness.cols.size() > witness.rows.size();
  const std::span<const std::int64_t> violators = is_tall ? witness.cols : witness.rows;
  const char *side = is_tall ? "column" : "row", *other = is_tall ? "row" : "column";
  const auto matches_message = [&](std::int64_t member) {
    const std::string cause =
        violators.size() == 1 ? std::format("{} {} allows no {}", side, member, other)
                              : std::format("{0} {1}s, among them {1} {2}, allow only {3} {4}{5}",
                                            violators.size(), side, member, violators.size() - 1,
                                            other, violators.size() == 2 ? "" : "s");
    return message == "cost matrix is infeasible: " + cause;
  };
  require(std::ranges::any_of(violators, matches_message),
          "the message '{}' does not match the witness", message);
}

// Solves on every target, and checks each distinct certificate. Empty if proved infeasible.
std::optional<AssignmentAnswer> solve_on_each_target(const AssignmentInstance& instance,
                                                     Trial& trial) {
  std::optional<Assignment> first;
  std::optional<AssignmentAnswer> answer;
  trial.for_each_target([&](const Context& context) {
    AssignmentWitness witness;
    Result<Assignment> result =
        solve_assignment(instance.costs, instance.options, context, &witness);
    if (result.status() == Status::infeasible && !instance.problem.unmatched &&
        !instance.problem.max_cardinality) {
      check_witness(instance.problem.cost, witness.rows, witness.cols);
      return check_message(result.message(), witness);
    }
    Assignment best = require_success(std::move(result));
    if (first && have_same_pairs(best, *first) && have_same_bits(best.total, first->total) &&
        have_same_bits(best.row_duals, first->row_duals) &&
        have_same_bits(best.col_duals, first->col_duals))
      return;
    require(!first || have_same_pairs(best, *first) || instance.options.ties == Ties::any,
            "the pairs depend on the SIMD target");
    answer = instance.check_and_convert(best);
    first = std::move(best);
  });
  if (!first || instance.options.ties == Ties::any) return answer;
  AssignmentOptions pairs_only = instance.options;
  pairs_only.pairs_only = true;
  require(have_same_pairs(
              require_success(solve_assignment(instance.costs, pairs_only, trial.make_context())),
              *first),
          "pairs_only changes the pairs");
  return answer;
}

void check_optimum(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const AssignmentProblem& problem = instance.problem;
  const std::optional<AssignmentAnswer> answer = solve_on_each_target(instance, trial);
  if (c.has("expected_cols")) {
    require(answer && answer->rows == c.get_integers("expected_rows") &&
                answer->cols == c.get_integers("expected_cols"),
            "the pairs differ from the fixture's");
  }
  require(!c.has("expected_status") || !answer, "the problem should be infeasible");
  const bool has_tie_rule = !problem.unmatched && !problem.max_cardinality &&
                            instance.costs.row_starts == nullptr &&
                            instance.options.ties == Ties::scipy;
  if (problem.cost.values.size() > kMaxEntriesAlwaysSolved) {
    // The certificate proves all but the choice among equal optima.
    if (!answer || !has_tie_rule) return;
    if (problem.cost.rows == problem.cost.cols && is_unique_optimum(problem.cost, *answer)) return;
  }
  const std::optional<AssignmentAnswer> expected = reference::solve_assignment(problem);
  require(expected.has_value() == answer.has_value(), "the reference disagrees about feasibility");
  if (!answer) return;
  require(expected->total == answer->total &&
              (!problem.max_cardinality || expected->rows.size() == answer->rows.size()),
          "the reference has a different optimum");
  require(!has_tie_rule || (expected->rows == answer->rows && expected->cols == answer->cols),
          "the reference breaks a tie differently");
  if (problem.cost.values.size() > kMaxEnumeratedEntries || problem.cost.values.empty()) return;
  check_by_enumeration(problem, *answer);
  if (has_tie_rule) check_certificate(problem, *expected);
}

// Square, or wide or tall by up to several SIMD blocks.
std::pair<std::size_t, std::size_t> draw_shape(Source& source, std::size_t typical_size) {
  const std::size_t shorter = source.draw_size(0, typical_size, 70);
  const std::size_t longer = shorter + source.pick<std::size_t>({0, 0, 1, source.draw_size(0, 8),
                                                                 source.draw_size(0, 260)});
  return source.draw_one_in(3) ? std::pair(longer, shorter) : std::pair(shorter, longer);
}

Case generate_dense_case(Source& source) {
  const auto [rows, cols] = draw_shape(source, source.draw_one_in(8) ? 70 : 12);
  return generate_any_costs(source, rows, cols).set_integer("ties_any", source.draw_one_in(8));
}

Case generate_medium_case(Source& source) {
  const std::size_t n = 12 + source.draw_index(60),
                    extra = source.draw_one_in(4) ? source.draw_size(1, 4) : 0;
  return (source.draw_one_in(3) ? generate_any_costs : generate_structured_costs)(source, n,
                                                                                  n + extra)
      .set_integer("ties_any", source.draw_one_in(8));
}

Case generate_large_price_case(Source& source) {
  const std::size_t n = source.draw_integer(30, 80);
  return generate_large_price_costs(source, n,
                                    n + (source.draw_one_in(4) ? source.draw_size(1, 4) : 0));
}

Case generate_large_case(Source& source) {
  const std::size_t n = source.draw_one_in(3) ? source.draw_size(400, 420, 700)
                                              : source.draw_size(160, 200),
                    extra = source.draw_one_in(6) ? source.draw_size(1, 10) : 0;
  return generate_structured_costs(source, n, n + extra)
      .set_integer("ties_any", source.draw_one_in(4));
}

// The search in floats keeps a column's index in a key's low bits, whose count changes at 512.
Case generate_independent_case(Source& source) {
  const std::size_t n = source.draw_size(400, 520, 1500) + (source.draw_one_in(2) ? 113 : 0);
  Source bulk = source.fork();
  Matrix<double> cost(n, n);
  for (double& entry : cost.values) entry = bulk.draw_uniform();
  return Case().set("cost", std::move(cost));
}

Case generate_gated_case(Source& source) {
  const auto [rows, cols] = draw_shape(source, source.draw_one_in(8) ? 50 : 10);
  Case c = generate_any_costs(source, rows, cols).set_integer("sparse", source.draw_one_in(3));
  if (source.draw_one_in(3)) return c.set_integer("max_cardinality", 1);
  add_unmatched_costs(source, c);
  return c;
}

Case generate_sparse_case(Source& source) {
  if (source.draw_one_in(12)) {
    const std::size_t n = source.draw_size(160, 400, 2000);
    return generate_sparse_costs(source, n, n);
  }
  const auto [rows, cols] = draw_shape(source, 20);
  return source.draw_one_in(2) ? generate_sparse_costs(source, rows, cols)
                               : generate_any_costs(source, rows, cols).set_integer("sparse", 1);
}

// The generators below put inputs at the threshold of one check each.

// Floats round these costs to a few bits or clamp them, so only the exact duals
// stand between the candidate and the answer.
Case generate_float_range_case(Source& source) {
  const auto n = static_cast<std::size_t>(source.draw_integer(12, 24));
  const auto exponent = static_cast<int>(source.draw_one_in(8) ? source.draw_integer(96, 104)
                                                               : source.draw_integer(-143, -136));
  Source bulk = source.fork();
  Matrix<double> cost(n, n + (source.draw_one_in(4) ? 2 : 0));
  for (double& entry : cost.values) entry = std::ldexp(bulk.draw_uniform(), exponent);
  return Case().set("cost", std::move(cost));
}

// Row i prefers column i + 1, but the last row of the chain forces each row back to column i. The
// duals then accumulate nearly 2 * rows of the largest ordinary costs. The row count and that cost
// are just below powers of two, where the margin of the big-M constant is least.
Case generate_sentinel_chain_case(Source& source) {
  const std::size_t n = source.pick<std::size_t>({7, 15, 31}) - source.draw_index(2);
  const double sentinel = source.pick({1e300, 1e40, std::numeric_limits<double>::max()});
  const auto draw_cost = [&] { return static_cast<double>(1023 - source.draw_index(64)); };
  Matrix<double> cost(n, n, sentinel);
  // Row 0 has only sentinels, so that the search overflows.
  for (std::size_t row = 1; row < n; ++row) {
    cost(row, row) = draw_cost();
    if (row + 1 < n) cost(row, row + 1) = -draw_cost();
  }
  return Case().set("cost", std::move(cost));
}

// Duplicate rows make the optimum tied. They come last, where no sample finds them before a
// heuristic has run.
void duplicate_last_rows(Matrix<double>& cost, std::size_t pair_count) {
  for (std::size_t row = cost.rows - 2 * pair_count; row < cost.rows; row += 2)
    std::copy_n(&cost(row, 0), cost.cols, &cost(row + 1, 0));
}

// Distances between shifted point sets need epsilon scaling, and products go to the Monge order.
Case generate_tied_candidate_case(Source& source) {
  const bool is_monge = source.draw_one_in(2);
  const auto n = static_cast<std::size_t>(source.draw_integer(0, 10) + (is_monge ? 70 : 160));
  Source bulk = source.fork();
  Matrix<double> points(2 * n, 2), cost(n, n);
  for (double& coordinate : points.values) coordinate = bulk.draw_uniform();
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      const double distance =
          std::hypot(points(i, 0) - points(n + j, 0) + 0.5, points(i, 1) - points(n + j, 1));
      cost(i, j) = std::round(0x1p40 * (is_monge ? points(i, 0) * points(n + j, 0) : distance));
    }
  }
  duplicate_last_rows(cost, is_monge ? 2 : 8);
  return Case().set("cost", std::move(cost));
}

// Integers with about one level per column have many optima but few tight edges, so the last rows
// are matched on short lists.
Case generate_tied_list_case(Source& source) {
  const auto n = static_cast<std::size_t>(source.draw_integer(400, 410));
  const std::size_t level_count = n * source.pick<std::size_t>({1, 2});
  Source bulk = source.fork();
  Matrix<double> cost(n, n + source.draw_index(2));
  for (double& entry : cost.values) entry = static_cast<double>(bulk.draw_index(level_count));
  duplicate_last_rows(cost, 8);
  return Case().set("cost", std::move(cost));
}

// Floats see a massive tie, which the last bits of the costs break, or costs far below the others.
// The tie may involve unmatched columns, and unmatched costs.
Case generate_near_tie_case(Source& source) {
  const auto rows = static_cast<std::size_t>(source.draw_integer(12, 36));
  const std::size_t cols = rows + source.pick<std::size_t>({0, 0, 1, 5, rows});
  const std::uint64_t kind = source.draw_index(4);
  const int noise_exponent = source.pick({-52, -45, -30, -22, -18});
  Source bulk = source.fork();
  Matrix<double> points(rows + cols, 2), cost(rows, cols);
  for (double& coordinate : points.values) coordinate = bulk.draw_uniform();
  const auto draw_cost = [&](std::size_t i, std::size_t j) {
    const double dx = points(i, 0) - points(rows + j, 0), dy = points(i, 1) - points(rows + j, 1);
    if (kind == 0) return static_cast<double>(1 + bulk.draw_index(2 * rows)) / 10;
    if (kind == 1) return std::fabs(dx + 0.7) + std::fabs(dy + 0.7);
    if (kind == 2) return -std::exp(-3000 * (dx * dx + dy * dy));
    return std::floor(3 * bulk.draw_uniform()) + std::ldexp(bulk.draw_uniform(), noise_exponent);
  };
  for (std::size_t k = 0; k < cost.values.size(); ++k)
    cost.values[k] = draw_cost(k / cols, k % cols);
  Case c;
  c.set("cost", std::move(cost)).set_integer("ties_any", source.draw_one_in(2));
  if (source.draw_one_in(4)) add_unmatched_costs(source, c);
  return c;
}

// The first pass tests each row against the unit of the earlier rows, in blocks of 64 columns. One
// cost, anywhere, has a finer bit than all others, and most rows have a minimum of their own.
Case generate_row_minimum_case(Source& source) {
  const auto rows = static_cast<std::size_t>(source.draw_integer(2, 20));
  const std::size_t cols =
      std::max(rows, source.pick<std::size_t>({16, 20, 64, 128})) + source.draw_index(3);
  const bool is_float32 = source.draw_one_in(3), maximize = source.draw_one_in(2);
  const int exponent = is_float32 ? source.pick({0, 30, -126, -127, -148})
                                  : source.pick({0, 30, -52, -1022, -1023, -1073});
  const double base =
      is_float32 ? 0 : source.pick({0.0, 0.0, 0x1p52, -0x1p52, 0x1p53 - 64, 0x1.8p53 - 64});
  const std::uint64_t level_count = source.pick<std::uint64_t>({2, 10, 1000});
  Source bulk = source.fork();
  Matrix<double> cost(rows, cols);
  for (double& entry : cost.values)
    entry = base + static_cast<double>(bulk.draw_index(level_count));
  cost.values[source.draw_index(cost.values.size())] = source.pick({0.5, -0.5, 1.5});
  for (double& entry : cost.values) entry = std::ldexp(maximize ? -entry : entry, exponent);
  Case c;
  return c.set("cost", std::move(cost))
      .set_integer("maximize", maximize)
      .set_integer("float32", is_float32);
}

// Rows prefer the same columns, so paths are long. Unmatched costs range from those that
// the duals of the plain problem exceed to those that no dual comes near.
Case generate_plain_form_case(Source& source) {
  const auto rows = static_cast<std::size_t>(source.draw_integer(160, 170));
  const std::uint64_t form = source.draw_index(3);
  const std::size_t cols = rows + (form == 0 ? 1 : 0) + source.draw_index(2);
  Source bulk = source.fork();
  Matrix<double> cost(rows, cols, std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < rows; ++i) {
    cost(i, i) = 1 + bulk.draw_uniform();
    for (int k = 0; k < 20; ++k) {
      const std::size_t j = bulk.draw_index(cols);
      cost(i, j) = bulk.draw_uniform() / 8 + static_cast<double>(j) / static_cast<double>(cols);
    }
  }
  Case c;
  c.set("cost", std::move(cost)).set_integer("sparse", 1).set_integer("max_cardinality", form == 1);
  if (form != 2) return c;
  const std::vector<double> gate{source.pick({0.45, 0.55, 0.7, 100.0})};
  return c.set("unmatched_row_cost", gate).set("unmatched_col_cost", gate);
}

// 4 + 16 + 64 + 16 + 256 + 4,096 + 64 + 4,096 + 262,144.
constexpr std::size_t kTinyMatrices = 270'756;

Case generate_tiny_case(Source& source) {
  std::uint64_t number = source.draw_index(kTinyMatrices);
  Matrix<double> cost;
  for (std::size_t shape = 0;; ++shape) {
    cost = {1 + shape / 3, 1 + shape % 3};
    const std::uint64_t count = std::uint64_t{1} << (2 * cost.values.size());
    if (number < count) break;
    number -= count;
  }
  constexpr std::array<double, 4> kValues = {0, 1, 2, std::numeric_limits<double>::infinity()};
  for (std::size_t k = 0; k < cost.values.size(); ++k)
    cost.values[k] = kValues[(number >> (2 * k)) % 4];
  return Case().set("cost", std::move(cost));
}

void check_tiny(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  const auto answer = solve_on_each_target(instance, trial),
             expected = reference::solve_assignment(instance.problem.cost);
  require(answer ? expected && expected->rows == answer->rows && expected->cols == answer->cols
                 : !expected,
          "the reference answers differently");
}

const Registration registration{
    {.name = "assignment.dense",
     .statement =
         "The exact optimum with SciPy's ties and valid duals, or a witness of infeasibility",
     .generate = generate_dense_case,
     .check = check_optimum,
     .cases = 4000,
     .tiers = {"assignment.row_minima", "assignment.one_double", "assignment.two_doubles",
               "assignment.big_m_reduction", "assignment.lists_64", "assignment.lists_128",
               "assignment.lists_384", "assignment.lists_1152", "assignment.lists_2240"}},
    {.name = "assignment.structured",
     .statement = "The same for products, distances and nearly Monge costs",
     .generate = generate_medium_case,
     .check = check_optimum,
     .cases = 300,
     .tiers = {"assignment.approx_float32", "assignment.refinement", "assignment.monge_order",
               "assignment.candidate_accepted"}},
    {.name = "assignment.coveted",
     .statement =
         "The same where doubles round the lists' price bounds by more than the costs differ",
     .generate = generate_large_price_case,
     .check = check_optimum,
     .cases = 140,
     .tiers = {"assignment.lists_128", "assignment.lists_384"}},
    {.name = "assignment.large",
     .statement = "The same at sizes where short lists and epsilon scaling are used",
     .generate = generate_large_case,
     .check = check_optimum,
     .cases = 14,
     .tiers = {"assignment.epsilon_scaling", "assignment.candidate_accepted"}},
    {.name = "assignment.independent",
     .statement = "The same for large matrices of independent costs",
     .generate = generate_independent_case,
     .check = check_optimum,
     .cases = 6},
    {.name = "assignment.float_range",
     .statement = "The same for costs at the limits of the range of float",
     .generate = generate_float_range_case,
     .check = check_optimum,
     .cases = 300,
     .tiers = {"assignment.approx_float32", "assignment.candidate_accepted"}},
    {.name = "assignment.sentinel_chain",
     .statement = "The same where the duals come closest to the constant that replaces a sentinel",
     .generate = generate_sentinel_chain_case,
     .check = check_optimum,
     .cases = 100,
     .tiers = {"assignment.big_m_reduction"}},
    {.name = "assignment.tied_candidate",
     .statement = "SciPy's ties hold where a heuristic finds one of several optima",
     .generate = generate_tied_candidate_case,
     .check = check_optimum,
     .cases = 12,
     .tiers = {"assignment.epsilon_scaling", "assignment.monge_order",
               "assignment.candidate_tied"}},
    {.name = "assignment.tied_lists",
     .statement = "SciPy's ties hold where a large dense problem is finished on short lists",
     .generate = generate_tied_list_case,
     .check = check_optimum,
     .cases = 3,
     .tiers = {"assignment.lists_64"}},
    {.name = "assignment.exhaustive",
     .statement = "Every matrix of 0, 1, 2 and infinity up to 3 x 3",
     .generate = generate_tiny_case,
     .check = check_tiny,
     .cases = kTinyMatrices,
     .exhaustive = true},
    {.name = "assignment.gated",
     .statement = "The exact optimum with unmatched costs or max_cardinality, with valid duals",
     .generate = generate_gated_case,
     .check = check_optimum,
     .cases = 1400,
     .tiers = {"assignment.lists_64", "assignment.lists_128", "assignment.lists_384",
               "assignment.lists_1152", "assignment.lists_2240"}},
    {.name = "assignment.sparse",
     .statement = "The exact optimum of sparse costs, with valid duals or a witness",
     .generate = generate_sparse_case,
     .check = check_optimum,
     .cases = 1000,
     .tiers = {"assignment.auction", "assignment.warm_start"}},
    {.name = "assignment.near_ties",
     .statement = "The same where only the last bits, or negligible costs, decide among candidates",
     .generate = generate_near_tie_case,
     .check = check_optimum,
     .cases = 200,
     .tiers = {"assignment.refinement", "assignment.candidate_accepted"}},
    {.name = "assignment.row_minima",
     .statement = "The same where most rows get their least cost, and one cost decides the unit",
     .generate = generate_row_minimum_case,
     .check = check_optimum,
     .cases = 300,
     .tiers = {"assignment.row_minima", "assignment.one_double", "assignment.two_doubles"}},
    {.name = "assignment.plain_form",
     .statement = "The same for sparse problems that differ little from a plain square one",
     .generate = generate_plain_form_case,
     .check = check_optimum,
     .cases = 24,
     .tiers = {"assignment.plain_form"}},
};

}  // namespace
}  // namespace verikern::oracle::assignment_optimum_claims
