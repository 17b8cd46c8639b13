// A small problem, solved by enumeration, fills the last rows and columns of one with over 2,000.
// The other rows have one good partner each, so the large answer follows from the small one.
#include <numeric>

#include "oracle/assignment/checkers.hpp"
#include "oracle/harness/claim.hpp"
#include "verikern/bottleneck.hpp"

namespace verikern::oracle::assignment_padded_claims {
namespace {

constexpr std::size_t kPaddingCount = 2049;
constexpr double kForbidden = std::numeric_limits<double>::infinity();
/// Exceeds every total of the small problem.
constexpr double kPaddingGate = 1000;

/// The finite entries of a square matrix, added row by row.
struct SparseRows {
  void add_entry(std::size_t col, double value) {
    cols.push_back(static_cast<std::int64_t>(col));
    values.push_back(value);
  }
  void end_row() { starts.push_back(std::ssize(cols)); }
  std::size_t get_order() const { return starts.size() - 1; }
  Costs get_costs() const {
    return SparseView<double>{get_order(), get_order(),   starts.data(),
                              cols.data(), values.data(), values.size()};
  }
  Matrix<double> make_dense(double missing_cost) const {
    Matrix<double> dense(get_order(), get_order(), missing_cost);
    for (std::size_t i = 0; i < dense.rows; ++i) {
      for (std::int64_t k = starts[i]; k < starts[i + 1]; ++k) dense(i, cols[k]) = values[k];
    }
    return dense;
  }

  std::vector<std::int64_t> starts = {0}, cols;
  std::vector<double> values;
};

Case generate_padded_case(Source& source) {
  const std::size_t order = source.draw_size(2, 4);
  Matrix<double> block(order, order);
  for (double& entry : block.values) entry = static_cast<double>(source.draw_integer(1, 30));
  Case input = Case().set("block", block);
  if (source.draw_one_in(4)) input.set_real("missing_cost", source.pick({1e4, 1e300, kForbidden}));
  if (source.draw_one_in(3)) input.set_integer("gate", source.draw_integer(4, 16));
  return input;
}

/// With `has_full_last_row`, the last row also has a useless entry in every column of the padding.
SparseRows pad_block(const Matrix<double>& block, bool has_full_last_row) {
  SparseRows rows;
  for (std::size_t i = 0; i < kPaddingCount; ++i) {
    rows.add_entry(i, 0);
    rows.end_row();
  }
  for (std::size_t i = 0; i < block.rows; ++i) {
    for (std::size_t j = 0; has_full_last_row && i + 1 == block.rows && j < kPaddingCount; ++j) {
      rows.add_entry(j, 10 * kPaddingGate);
    }
    for (std::size_t j = 0; j < block.cols; ++j) rows.add_entry(kPaddingCount + j, block(i, j));
    rows.end_row();
  }
  return rows;
}

void require_total(const ExactArray& actual, const Rational& expected, const char* name) {
  require(actual.rounded() == expected, "{} is {}, not {}", name, actual.rounded(), expected.str());
}

double find_least_maximum(const Matrix<double>& block) {
  std::vector<std::size_t> cols(block.rows);
  std::ranges::iota(cols, 0);
  double least_maximum = kForbidden;
  do {
    double maximum = 0;
    for (std::size_t i = 0; i < block.rows; ++i) maximum = std::max(maximum, block(i, cols[i]));
    least_maximum = std::min(least_maximum, maximum);
  } while (std::ranges::next_permutation(cols).found);
  return least_maximum;
}

void check_padded_case(const Case& input, Trial& trial) {
  const Matrix<double> block = input.get_matrix("block");
  const std::size_t order = kPaddingCount + block.rows;
  AssignmentProblem small{.cost = reference::CostMatrix(block.view())};
  AssignmentOptions options;
  std::vector<double> gates(kPaddingCount, kPaddingGate);
  if (input.has("gate")) {
    gates.resize(order, static_cast<double>(input.get_integer("gate")));
    options.unmatched_row_cost = options.unmatched_col_cost = gates;
    const std::vector<Rational> small_gates(block.rows, gates.back());
    small.unmatched = {small_gates, small_gates};
  }
  const std::vector<Rational> totals = enumerate_totals(small);
  SparseRows sparse = pad_block(block, !input.has("missing_cost"));
  Matrix<double> dense = input.has("missing_cost")
                             ? sparse.make_dense(input.get_real("missing_cost"))
                             : Matrix<double>();
  const Costs cost = dense.rows != 0 ? Costs(dense.view()) : sparse.get_costs();
  const Context context = trial.make_context();

  const std::size_t count = std::min<std::size_t>(3, totals.size());
  const AssignmentList ranking = require_success(best_assignments(cost, count, options, context));
  require(ranking.size() == count, "there are {} assignments, not {}", ranking.size(), count);
  for (std::size_t k = 0; k < count; ++k) {
    require_total(ranking[k].total, totals[k], "a ranked total");
  }
  const auto check_excess = [&](const Assignment& pairs, const Rational& expected) {
    const AssignmentVerdict verdict =
        require_success(check_assignment(cost, pairs.rows, pairs.cols, options, context));
    require(verdict.feasible, "the pairs are not feasible");
    require_total(verdict.excess, expected, "the excess");
  };
  check_excess(ranking[1], totals[1] - totals[0]);
  options.pairs_only = true;
  const Assignment pairs = require_success(solve_assignment(cost, options, context));
  options.pairs_only = false;
  check_excess(pairs, 0);
  require(pairs.rows.size() + pairs.unmatched_rows.size() == order &&
              pairs.rows.size() + pairs.unmatched_cols.size() == order,
          "the unmatched rows or columns are incomplete");
  if (!input.has("gate")) {
    require_total(
        require_success(solve_bottleneck_assignment(cost, {.verify = true}, context)).bottleneck,
        find_least_maximum(block), "the bottleneck");
  }
  if (dense.rows == 0) {
    const std::vector<std::int64_t> capacities(order, 1);
    AssignmentOptions with_capacities = options;
    with_capacities.col_capacities = capacities;
    require_total(require_success(solve_assignment(cost, with_capacities, context)).total,
                  totals[0], "the total with capacities");
  }

  // A better cost in the last row refutes the duals.
  const Assignment optimum = ranking[0];
  const std::size_t offset = std::cmp_equal(optimum.col_of_row.back(), order - 1) ? 2 : 1;
  std::vector<double>& values = dense.rows != 0 ? dense.values : sparse.values;
  values[values.size() - offset] = -1e6;
  require_error(verify_assignment(cost, optimum, options, context), Status::invalid_argument,
                "verification failed");
}

/// Row i allows the columns i - 1 and i, except that the last column is never allowed. No proper
/// subset of the rows violates Hall's condition.
void check_long_witness(const Context& context) {
  SparseRows chain;
  for (std::size_t i = 0; i < kPaddingCount; ++i) {
    if (i > 0) chain.add_entry(i - 1, 1);
    if (i + 1 < kPaddingCount) chain.add_entry(i, 1);
    chain.end_row();
  }
  const double zero = 0;
  const std::int64_t one = 1;
  std::vector<std::int64_t> indices(kPaddingCount);
  std::ranges::iota(indices, 0);
  for (const AssignmentOptions& options :
       {AssignmentOptions{},
        {.unmatched_row_cost = {&kForbidden, 1}, .unmatched_col_cost = {&zero, 1}},
        {.col_capacities = {&one, 1}}}) {
    AssignmentWitness witness;
    require_error(solve_assignment(chain.get_costs(), options, context, &witness),
                  Status::infeasible);
    require(std::ranges::equal(witness.rows, indices) &&
                std::ranges::equal(witness.cols, std::span(indices).first(kPaddingCount - 1)),
            "the witness has {} rows and {} columns", witness.rows.size(), witness.cols.size());
  }
}

/// Only the last pair, or its absence, makes the pairs infeasible.
void check_last_pair(const Context& context) {
  const SparseRows identity = pad_block({}, false);
  std::vector<std::int64_t> rows(kPaddingCount);
  std::ranges::iota(rows, 0);
  std::vector<double> gates(kPaddingCount, 1);
  gates.back() = kForbidden;
  const AssignmentOptions options{.unmatched_row_cost = gates,
                                  .unmatched_col_cost = {gates.data(), 1}};
  const auto is_feasible = [&](std::size_t first, std::size_t count, std::int64_t last_col) {
    std::vector<std::int64_t> cols(&rows[first], &rows[first] + count);
    cols.back() = last_col;
    return require_success(check_assignment(identity.get_costs(), {&rows[first], count}, cols,
                                            options, context))
        .feasible;
  };
  require(is_feasible(1, kPaddingCount - 1, rows.back()), "a gated first row is infeasible");
  require(!is_feasible(1, kPaddingCount - 1, 0), "a forbidden last pair is feasible");
  require(!is_feasible(0, kPaddingCount - 1, rows.back() - 1), "a required last row is missing");
}

void check_last_entry(const Context& context) {
  Matrix<double> cost(kPaddingCount, 2);
  cost.values.back() = std::numeric_limits<double>::quiet_NaN();
  require_error(solve_assignment(cost.view(), {}, context), Status::invalid_argument,
                std::format("row {}, column 1", kPaddingCount - 1));
}

/// Each row's least cost is in a column of its own.
void check_distinct_minima(const Context& context) {
  const Matrix<double> cost = pad_block({}, false).make_dense(1);
  const Assignment result =
      require_success(solve_assignment(cost.view(), {.pairs_only = true}, context));
  require(result.rows.size() == kPaddingCount && std::ranges::equal(result.rows, result.cols),
          "the pairs are not the diagonal");
}

void check_long_batch(const Context& context) {
  std::vector<double> values(kPaddingCount);
  std::ranges::iota(values, 1);
  std::vector<Costs> costs;
  costs.reserve(values.size());
  for (const double& value : values) costs.emplace_back(MatrixView(&value, 1, 1));
  for (const std::int32_t threads : {1, 2}) {
    Context threaded = context;
    threaded.threads = threads;
    const AssignmentList results = require_success(solve_assignments(costs, {}, threaded));
    for (std::size_t k = 0; k < values.size(); ++k) {
      require_total(results[k].total, values[k], "a total of the batch");
    }
  }
}

constexpr std::array kLastRowChecks = {check_long_witness, check_last_pair, check_last_entry,
                                       check_distinct_minima, check_long_batch};

Case generate_last_row_check(Source& source) {
  return Case().set_integer("check", source.draw_integer(0, std::ssize(kLastRowChecks) - 1));
}

void check_last_row(const Case& input, Trial& trial) {
  kLastRowChecks.at(input.get_integer("check"))(trial.make_context());
}

const Registration registration{
    {.name = "assignment.padded",
     .statement = "A small problem keeps its totals in the last rows of one with thousands",
     .generate = generate_padded_case,
     .check = check_padded_case,
     .cases = 40},
    {.name = "assignment.last_row",
     .statement = "Witnesses, verdicts, errors and batches include the last of thousands of rows",
     .generate = generate_last_row_check,
     .check = check_last_row,
     .cases = kLastRowChecks.size(),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::assignment_padded_claims
