#include "assignment/capacity/witness.hpp"

#include "assignment/verify/certificate.hpp"

namespace verikern::fast::assignment::capacity {
namespace {

std::span<const std::int64_t> list_indices(Arena& output, std::span<const bool> flags) {
  auto* indices = output.allocate<std::int64_t>(std::ranges::count(flags, true));
  std::size_t count = 0;
  for (std::size_t k = 0; k < flags.size(); ++k) {
    if (flags[k]) indices[count++] = static_cast<std::int64_t>(k);
  }
  return {indices, count};
}

const char* get_plural_suffix(double count) { return count == 1 ? "" : "s"; }

}  // namespace

verikern_assignment_witness make_witness(Arena& output, std::span<const bool> has_row,
                                         std::span<const bool> has_col) {
  const std::span rows = list_indices(output, has_row), cols = list_indices(output, has_col);
  return {rows.size(), cols.size(), rows.data(), cols.data()};
}

void fail_with_witness(Call& call, const verikern_costs& cost, const Options& options,
                       const std::int64_t* capacities, const bool* has_row, const bool* has_col,
                       verikern_assignment_witness* witness) {
  Arena output(call);
  const verikern_assignment_witness sets =
      make_witness(output, {has_row, cost.rows}, {has_col, cost.cols});
  if (options.verify != 0) verify::verify_witness(call, cost, options, sets);
  if (witness != nullptr) {
    *witness = sets;
    witness->storage = output.release();
  }
  // The sum is exact up to 2^53, which exceeds any number of rows.
  double capacity = 0;
  for (std::size_t k = 0; k < sets.col_count; ++k)
    capacity += static_cast<double>(capacities[sets.cols[k]]);
  const auto row_count = static_cast<double>(sets.row_count);
  const char* row_suffix = get_plural_suffix(row_count);
  const char* col_suffix = get_plural_suffix(static_cast<double>(sets.col_count));
  // The messages start as SciPy's does, because callers match on it.
  if (row_count > capacity) {
    fail(Status::infeasible,
         "cost matrix is infeasible: a set of %zu row%s, with row %lld, allows only %zu column%s "
         "of total capacity %.0f",
         sets.row_count, row_suffix, static_cast<long long>(sets.rows[0]), sets.col_count,
         col_suffix, capacity);
  }
  VERIKERN_ASSERT(row_count < capacity);
  fail(Status::infeasible,
       "cost matrix is infeasible: a set of %zu column%s, with column %lld, must take %.0f row%s "
       "but allows only %zu",
       sets.col_count, col_suffix, static_cast<long long>(sets.cols[0]), capacity,
       get_plural_suffix(capacity), sets.row_count);
}

}  // namespace verikern::fast::assignment::capacity
