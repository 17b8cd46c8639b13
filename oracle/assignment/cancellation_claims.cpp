// Each pass over the costs polls for cancellation. In each job, one pass does nearly all the work.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "oracle/harness/claim.hpp"
#include "verikern/assignment.hpp"

namespace verikern::oracle::assignment_cancellation_claims {
namespace {

constexpr std::size_t kOrder = 2048;
constexpr int kPollsBeforeCancelling = 3;

// Entry (i, j) is values[i + j], so a large matrix takes little memory.
template <class T>
MatrixView<T> make_hankel_view(const std::vector<T>& values) {
  return {values.data(), kOrder, kOrder, 1, 1};
}

Status validate_dense_costs(const Context& context) {
  std::vector<double> values(2 * kOrder - 1);
  values.back() = std::nan("");
  return solve_assignment(make_hankel_view(values), {}, context).status();
}

// The last row has a duplicate column, so the call ends with the validation.
Status validate_sparse_costs(const Context& context) {
  constexpr std::size_t kRows = 1024;
  std::vector<std::int64_t> row_starts(kRows + 1), columns(kRows * kOrder);
  for (std::size_t row = 0; row <= kRows; ++row)
    row_starts[row] = static_cast<std::int64_t>(row * kOrder);
  for (std::size_t k = 0; k + 1 < columns.size(); ++k)
    columns[k] = static_cast<std::int64_t>(k % kOrder);
  const SparseView<std::int64_t> cost{kRows,          kOrder,         row_starts.data(),
                                      columns.data(), columns.data(), columns.size()};
  return solve_assignment(cost, {}, context).status();
}

// Integers need no validation, and no pair is within the gate.
Status scan_gated_costs(const Context& context) {
  const std::vector<std::int64_t> values(2 * kOrder - 1, 1);
  const double unmatched_cost = 0;
  const AssignmentOptions options{.unmatched_row_cost = {&unmatched_cost, 1},
                                  .unmatched_col_cost = {&unmatched_cost, 1}};
  return solve_assignment(make_hankel_view(values), options, context).status();
}

Status verify_zero_duals(const Context& context) {
  const std::vector<std::int64_t> values(2 * kOrder - 1);
  const std::vector<std::uint64_t> zeros(kOrder);
  std::vector<std::int64_t> diagonal(kOrder);
  std::iota(diagonal.begin(), diagonal.end(), 0);
  const Assignment certificate({.pairs = kOrder,
                                .rows = diagonal.data(),
                                .cols = diagonal.data(),
                                .total = {zeros.data(), 1, 1, 0},
                                .row_duals = {zeros.data(), kOrder, 1, 0},
                                .col_duals = {zeros.data(), kOrder, 1, 0}});
  return verify_assignment(make_hankel_view(values), certificate, {}, context).status();
}

// The optimum is the diagonal. The second best needs a long path search for every row.
Status partition_first_node(const Context& context) {
  constexpr std::size_t kRows = 250;
  Matrix<std::int64_t> cost(kRows, kRows, 1000);
  for (std::size_t i = 0; i < kRows; ++i) std::fill_n(&cost(i, i), kRows - i, 0);
  return best_assignments(cost.view(), 2, {}, context).status();
}

constexpr std::array kJobs = {validate_dense_costs, validate_sparse_costs, scan_gated_costs,
                              verify_zero_duals, partition_first_node};

Case generate_job(Source& source) {
  return Case().set_integer("job", static_cast<std::int64_t>(source.draw_index(kJobs.size())));
}

void check_cancellation(const Case& c, Trial& /*trial*/) {
  int poll_count = 0;
  const auto count_poll = [](void* user, double /*fraction*/) {
    return ++*static_cast<int*>(user) == kPollsBeforeCancelling ? 1 : 0;
  };
  const Status status =
      kJobs.at(c.get_integer("job"))({.progress = count_poll, .user = &poll_count});
  require(status == Status::cancelled, "the job ended as {} after {} polls", status_name(status),
          poll_count);
}

const Registration registration{
    {.name = "assignment.cancellation",
     .statement = "Validation, gating, verification and Murty's partition can each be cancelled",
     .generate = generate_job,
     .check = check_cancellation,
     .cases = kJobs.size(),
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::assignment_cancellation_claims
