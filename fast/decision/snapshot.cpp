#include "decision/snapshot.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "core/arguments.hpp"
#include "core/assert.hpp"
#include "linalg/copy.hpp"
#include "linalg/scaling.hpp"

namespace verikern::fast::decision {
namespace {

using linalg::kEntriesPerPoll;

bool are_all_finite(Call& call, MatrixView<double> x) {
  // The inner loop follows the smaller stride.
  if (x.cols == 1 || (x.rows > 1 && std::abs(x.row_stride) < std::abs(x.col_stride))) {
    x = x.transposed();
  }
  std::size_t unpolled_count = 0;
  for (std::size_t i = 0; i < x.rows && x.cols != 0; ++i) {
    for (std::size_t first = 0; first < x.cols; first += kEntriesPerPoll) {
      const std::size_t end = std::min(x.cols, first + kEntriesPerPoll);
      for (std::size_t j = first; j < end; ++j) {
        if (!std::isfinite(x(i, j))) return false;
      }
      unpolled_count += end - first;
      if (unpolled_count < kEntriesPerPoll) continue;
      call.poll();
      unpolled_count = 0;
    }
  }
  return true;
}

}  // namespace

Snapshot::Snapshot(Call& call, std::size_t rows, std::size_t cols)
    : rows_(rows),
      cols_(cols),
      memory_(call, 8 * static_cast<double>(rows) * static_cast<double>(cols),
              "copying the matrix"),
      entries_(rows * cols) {}

Snapshot Snapshot::copy_general(Call& call, MatrixView<double> x, const char* name) {
  VERIKERN_ASSERT(x.rows > 0 && x.cols > 0);
  Snapshot copy(call, x.rows, x.cols);
  const std::size_t rows_per_poll = std::max(simd::kMaxLanes, kEntriesPerPoll / x.cols);
  for (std::size_t first = 0; first < x.rows; first += rows_per_poll) {
    const std::size_t count = std::min(rows_per_poll, x.rows - first);
    linalg::copy_scaled(call, {&copy.entries_[first * x.cols], count, x.cols, x.cols},
                        linalg::get_submatrix(x, first, 0, count, x.cols));
    call.poll();
  }
  require_finite_entries(call, copy.view(), name);
  return copy;
}

Snapshot Snapshot::copy_symmetric(Call& call, MatrixView<double> a, const char* name) {
  VERIKERN_ASSERT(a.rows == a.cols);
  const std::size_t order = a.rows;
  Snapshot copy(call, order, order);
  linalg::copy_scaled_symmetric(call, {copy.entries_.data(), order, order, order}, a,
                                std::vector<int>(order));
  if (!are_all_finite(call, copy.view())) require_finite_lower(copy.view(), name);
  return copy;
}

Snapshot Snapshot::copy_principal_submatrix(Call& call,
                                            std::span<const std::size_t> indices) const {
  VERIKERN_ASSERT(rows_ == cols_);
  Snapshot copy(call, indices.size(), indices.size());
  double* destination = copy.entries_.data();
  for (const std::size_t i : indices) {
    for (const std::size_t j : indices) *destination++ = entries_[i * cols_ + j];
  }
  return copy;
}

void require_finite_entries(Call& call, MatrixView<double> x, const char* name) {
  if (are_all_finite(call, x)) return;
  require_finite(x, name);
  reject_modified_input(name);
}

void reject_modified_input(const char* name) {
  fail(Status::invalid_argument, "%s was modified during the call", name);
}

}  // namespace verikern::fast::decision
