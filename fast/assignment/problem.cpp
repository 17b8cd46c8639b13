#include "assignment/problem.hpp"

#include <bit>
#include <cmath>

#include "assignment/dense_copy.hpp"
#include "assignment/row_minima.hpp"
#include "assignment/row_scans.hpp"
#include "assignment/sparse_input.hpp"
#include "assignment/units.hpp"
#include "core/arguments.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {
namespace {

// The columns and the dummy columns together must fit an Index, with padding.
constexpr double kMaxRowsAndCols = 0x1p31 - 64;
// The matching, the duals and one search's arrays in the narrowest type. The arena meters the rest.
constexpr double kBytesPerRowOrCol = 96;

void validate_enums(const verikern_costs& cost, const verikern_assignment_options& options) {
  if (cost.type < VERIKERN_FLOAT64 || cost.type > VERIKERN_INT64) {
    fail(Status::invalid_argument, "cost has the unknown type %d", cost.type);
  }
  if (options.ties != VERIKERN_TIES_SCIPY && options.ties != VERIKERN_TIES_ANY) {
    fail(Status::invalid_argument, "ties has the unknown value %d", options.ties);
  }
  if (options.nan_policy != VERIKERN_NAN_RAISE && options.nan_policy != VERIKERN_NAN_FORBID) {
    fail(Status::invalid_argument, "nan_policy has the unknown value %d", options.nan_policy);
  }
}

void check_size(const Call& call, const verikern_costs& cost, bool has_capacities) {
  const auto rows = static_cast<double>(cost.rows), cols = static_cast<double>(cost.cols);
  const auto entries = static_cast<double>(cost.entries);
  const double bytes = kBytesPerRowOrCol * (rows + cols);
  if (cost.row_starts != nullptr) {
    call.check_budget(bytes + entries * sizeof(Edge), entries, "the assignment");
  } else {
    call.check_budget(bytes, rows * cols * (has_capacities ? 1 : std::min(rows, cols)),
                      "the assignment");
  }
  if (rows + cols > kMaxRowsAndCols) {
    fail(Status::unsupported, "cost is %zu x %zu; rows and columns together must stay below 2^31",
         cost.rows, cost.cols);
  }
}

template <class T>
[[noreturn]] void reject_first_invalid_cost(Call& call, MatrixView<T> cost, double sign,
                                            bool forbids_nan) {
  PollCounter poller(call);
  for (std::size_t i = 0; i < cost.rows; ++i) {
    for (std::size_t j = 0; j < cost.cols; ++j) {
      if (!(forbids_nan && std::isnan(cost(i, j)))) validate_cost(cost(i, j), sign, i, j);
    }
    poller.add_work(cost.cols);
  }
  fail_modified_input();
}

// Makes the problem's costs a copy in which each NaN is forbidden. `copy` may be null, or hold
// them.
template <class T>
void forbid_nan(Call& call, Arena& scratch, T* copy, Problem& problem) {
  const std::size_t row_count = problem.row_count, col_count = problem.col_count;
  if (copy == nullptr) copy = scratch.allocate<T>(row_count * col_count);
  const auto forbidden = static_cast<T>(problem.sign * kInfinity);
  for_each_polled_index(call, row_count, col_count, [&](std::size_t row) {
    const T* costs = static_cast<const T*>(problem.dense) +
                     static_cast<std::ptrdiff_t>(row) * problem.row_stride;
    std::transform(costs, costs + col_count, copy + row * col_count,
                   [=](T cost) { return std::isnan(cost) ? forbidden : cost; });
  });
  problem.dense = copy;
  problem.row_stride = problem.col_count;
}

template <class T>
void read_dense(Call& call, Arena& scratch, MatrixView<T> cost, bool forbids_nan,
                Problem& problem) {
  const MatrixView<T> oriented = problem.is_transposed ? cost.transposed() : cost;
  T* const copy = oriented.col_stride != 1 ? copy_to_row_major(call, scratch, oriented) : nullptr;
  problem.dense = copy != nullptr ? copy : oriented.data;
  problem.row_stride = copy != nullptr ? problem.col_count : oriented.row_stride;
  DenseScan scan = scan_dense_costs(call, scratch, problem);
  if constexpr (std::is_floating_point_v<T>) {
    if (!scan.is_valid && forbids_nan) {
      forbid_nan(call, scratch, copy, problem);
      scan = scan_dense_costs(call, scratch, problem);
    }
    if (!scan.is_valid) reject_first_invalid_cost(call, cost, problem.sign, forbids_nan);
  }
  problem.unit_exponent = std::min(problem.unit_exponent, scan.unit_exponent);
  problem.row_minima = scan.row_minima;
}

// Returns a signed copy with `count` values, and lowers the problem's unit to divide each.
const double* read_unmatched_costs(Arena& scratch, const verikern_vector& argument,
                                   std::size_t count, const char* name, Problem& problem) {
  if (argument.size == 0) return scratch.allocate(count, 0.0);
  const VectorView<double> costs = validate_view(argument, name);
  if (costs.size != 1 && costs.size != count) {
    fail(Status::invalid_argument, "%s has %zu values, but needs 1 or %zu", name, costs.size,
         count);
  }
  auto* copy = scratch.allocate<double>(std::max(count, costs.size));
  for (std::size_t i = 0; i < costs.size; ++i) {
    const double value = read_once(costs[i]);
    copy[i] = problem.sign * value;
    if (!(copy[i] > -kInfinity))
      fail(Status::invalid_argument, "%s is %s at index %zu", name, describe_invalid_cost(value),
           i);
    if (copy[i] == kInfinity) {
      problem.has_infinite_gates = true;
      continue;
    }
    problem.max_gate_magnitude = std::max(problem.max_gate_magnitude, std::fabs(value));
    problem.unit_exponent = std::min(problem.unit_exponent, get_unit_exponent(copy[i]));
  }
  if (costs.size < count) std::fill_n(copy, count, double{copy[0]});
  return copy;
}

// Lemma (cardinality-penalty): returns e such that 2^e >= 2 * rows * max|cost|.
int compute_penalty_exponent(Call& call, const Problem& problem) {
  const double max_magnitude = find_max_term(call, problem);
  if (max_magnitude == 0) return problem.unit_exponent;
  const auto row_count_bits =
      static_cast<int>(std::bit_width(static_cast<unsigned>(problem.row_count)));
  return arith::get_top_bit(max_magnitude) + 1 + row_count_bits;
}

void read_gates(Arena& scratch, const verikern_costs& cost,
                const verikern_assignment_options& options, Problem& problem) {
  if (options.unmatched_row_cost.size == 0 && options.unmatched_col_cost.size == 0) return;
  if (options.max_cardinality != 0) {
    fail(Status::invalid_argument, "give either unmatched costs or max_cardinality, not both");
  }
  problem.has_dummy_cols = true;
  problem.has_uniform_gates =
      options.unmatched_row_cost.size <= 1 && options.unmatched_col_cost.size <= 1;
  problem.unmatched_row_cost = read_unmatched_costs(scratch, options.unmatched_row_cost, cost.rows,
                                                    "unmatched_row_cost", problem);
  problem.unmatched_col_cost = read_unmatched_costs(scratch, options.unmatched_col_cost, cost.cols,
                                                    "unmatched_col_cost", problem);
  if (problem.is_transposed) std::swap(problem.unmatched_row_cost, problem.unmatched_col_cost);
}

}  // namespace

double find_max_term(Call& call, const Problem& problem) {
  double max_term =
      problem.dense != nullptr ? compute_cost_statistics(call, problem).max_magnitude : 0;
  PollCounter poller(call);
  for (Index row = 0; problem.sparse != nullptr && row < problem.row_count; ++row) {
    for (const Edge& edge : problem.sparse[row])
      max_term = std::max(max_term, std::fabs(edge.cost));
    poller.add_work(problem.sparse[row].count);
  }
  return std::max(max_term, problem.max_gate_magnitude);
}

// A total has at most one term for each row and each column.
int get_total_range_exponent(const Problem& problem, double max_term) {
  const auto member_count = static_cast<unsigned>(problem.row_count + problem.col_count);
  return arith::get_top_bit(max_term) + static_cast<int>(std::bit_width(member_count)) + 1;
}

Problem read_form(Call& call, Arena& scratch, const verikern_costs& cost,
                  const verikern_assignment_options& options) {
  validate_enums(cost, options);
  check_size(call, cost, options.col_capacities.size != 0);
  const bool is_transposed = cost.rows > cost.cols && options.col_capacities.size == 0;
  Problem problem{.row_count = static_cast<Index>(is_transposed ? cost.cols : cost.rows),
                  .col_count = static_cast<Index>(is_transposed ? cost.rows : cost.cols),
                  .is_transposed = is_transposed,
                  .sign = options.maximize != 0 ? -1.0 : 1.0,
                  .unit_exponent = kMaxUnitExponent,
                  .type = cost.type};
  read_gates(scratch, cost, options, problem);
  return problem;
}

void read_costs(Call& call, Arena& scratch, const verikern_costs& cost,
                const verikern_assignment_options& options, Problem& problem) {
  const bool forbids_nan = options.nan_policy == VERIKERN_NAN_FORBID;
  if (cost.row_starts != nullptr) {
    read_sparse(call, scratch, cost, forbids_nan, problem);
  } else if (cost.rows != 0 && cost.cols != 0) {
    visit_costs(cost.data, cost.type, [&](const auto* data) {
      const MatrixView view(data, cost.rows, cost.cols, cost.row_stride, cost.col_stride);
      read_dense(call, scratch, validate_view(view, "cost"), forbids_nan, problem);
    });
  } else {
    problem.unit_exponent = std::min(problem.unit_exponent, 0);
    if (problem.is_gated())
      problem.sparse = scratch.allocate(problem.row_count, EdgeList{.bound = kInfinity});
  }
  if (options.max_cardinality != 0) {
    problem.has_dummy_cols = true;
    problem.penalty_exponent = compute_penalty_exponent(call, problem);
  }
}

}  // namespace verikern::fast::assignment
