// Reads the caller's dense or sparse costs in place, in the caller's orientation and sign.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>

#include "core/call.hpp"
#include "verikern/c/assignment.h"

namespace verikern::fast::assignment::verify {

template <class T>
class CostReader {
 public:
  CostReader(Call& call, const verikern_costs& cost)
      : call_(call), cost_(cost), values_(static_cast<const T*>(cost.data)) {}

  /// Returns nothing if a sparse matrix has no such entry.
  std::optional<T> find_entry(std::size_t row, std::size_t col) const {
    if (cost_.row_starts == nullptr) return get_dense_view()(row, col);
    std::optional<T> entry;
    visit_sparse_row(row, [&](std::size_t, std::size_t entry_col, T value) {
      if (entry_col == col) entry = value;
    });
    return entry;
  }

  /// Calls visit(row, col, value) for every stored entry, in memory order.
  template <class Visitor>
  void for_each_entry(const Visitor& visit) const {
    for_each_entry(
        visit, [](bool, std::size_t, std::size_t, std::span<const T>) { return std::uint64_t{0}; });
  }

  /// As above, but may omit entries. For up to 64 contiguous values of a row or column, from its
  /// index `first` on, can_skip(is_row, line, first, values) has a bit set for each that may be.
  template <class Visitor, class Predicate>
  void for_each_entry(const Visitor& visit, const Predicate& can_skip) const {
    if (cost_.rows == 0 || cost_.cols == 0) return;
    if (cost_.row_starts != nullptr) {
      for (std::size_t row = 0; row < cost_.rows; ++row) visit_sparse_row(row, visit);
    } else if (cost_.rows > 1 && cost_.row_stride == 1) {
      visit_dense<false>(get_dense_view().transposed(), visit, can_skip);
    } else {
      visit_dense<true>(get_dense_view(), visit, can_skip);
    }
  }

 private:
  static constexpr std::size_t kMinFilteredSize = 4, kBlockSize = 64, kEntriesPerPoll = 1 << 17;

  MatrixView<T> get_dense_view() const {
    return {values_, cost_.rows, cost_.cols, cost_.row_stride, cost_.col_stride};
  }

  template <bool kIsRow, class Visitor, class Predicate>
  void visit_dense(MatrixView<T> matrix, const Visitor& visit, const Predicate& can_skip) const {
    for (std::size_t i = 0; i < matrix.rows; ++i) {
      const VectorView<T> line = matrix.row(i);
      const bool is_filtered = line.stride == 1 && line.size >= kMinFilteredSize;
      for (std::size_t j = 0; !is_filtered && j < line.size; ++j)
        visit(kIsRow ? i : j, kIsRow ? j : i, line[j]);
      for (std::size_t first = 0; is_filtered && first < line.size; first += kBlockSize) {
        const std::size_t size = std::min(kBlockSize, line.size - first);
        std::uint64_t bits = ~std::uint64_t{0} >> (kBlockSize - size);
        bits &= ~can_skip(kIsRow, i, first, {line.data + first, size});
        for (; bits != 0; bits &= bits - 1) {
          const std::size_t j = first + std::countr_zero(bits);
          visit(kIsRow ? i : j, kIsRow ? j : i, line[j]);
        }
      }
      count_entries(line.size);
    }
  }

  // The volatile reads ensure that each index is used as it was checked.
  template <class Visitor>
  void visit_sparse_row(std::size_t row, const Visitor& visit) const {
    const volatile std::int64_t *row_starts = cost_.row_starts, *columns = cost_.columns;
    const auto begin = static_cast<std::uint64_t>(row_starts[row]);
    const auto end = static_cast<std::uint64_t>(row_starts[row + 1]);
    if (begin > end || end > cost_.entries)
      fail(Status::invalid_argument, "row_starts was modified during the call");
    for (std::uint64_t k = begin; k < end; ++k) {
      const auto col = static_cast<std::uint64_t>(columns[k]);
      if (col >= cost_.cols) fail(Status::invalid_argument, "columns was modified during the call");
      visit(row, static_cast<std::size_t>(col), values_[k]);
    }
    count_entries(static_cast<std::size_t>(end - begin));
  }

  void count_entries(std::size_t count) const {
    entries_since_poll_ += count;
    if (entries_since_poll_ < kEntriesPerPoll) return;
    entries_since_poll_ = 0;
    call_.poll();
  }

  Call& call_;
  const verikern_costs& cost_;
  const T* values_;
  mutable std::size_t entries_since_poll_ = 0;
};

/// Calls `visitor` with the CostReader for the element type of `cost`.
template <class Visitor>
decltype(auto) visit_cost_reader(Call& call, const verikern_costs& cost, const Visitor& visitor) {
  if (cost.type == VERIKERN_FLOAT64) return visitor(CostReader<double>(call, cost));
  if (cost.type == VERIKERN_FLOAT32) return visitor(CostReader<float>(call, cost));
  return visitor(CostReader<std::int64_t>(call, cost));
}

}  // namespace verikern::fast::assignment::verify
