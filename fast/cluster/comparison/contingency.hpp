#pragma once

#include <cstddef>
#include <cstdint>

#include "cluster/comparison/labels.hpp"
#include "core/assert.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::comparison {

/// The number of data rows with each pair of labels. Table rows belong to `a`, columns to `b`.
class ContingencyTable {
 public:
  /// A table of zeros.
  ContingencyTable(Call& call, std::size_t row_count, std::size_t col_count)
      : row_count_(row_count),
        col_count_(col_count),
        counts_(allocate_zeros<std::uint64_t>(call, row_count * col_count)) {}

  /// Counts the labels. The last row and the last column count the unassigned ones.
  ContingencyTable(Call& call, Labels a, LabelIndexer indexer_a, Labels b, LabelIndexer indexer_b);

  void increment(std::size_t row, std::size_t col) {
    VERIKERN_ASSERT(row < row_count_ && col < col_count_);
    ++counts_[row * col_count_ + col];
  }
  std::size_t get_row_count() const { return row_count_; }
  std::size_t get_col_count() const { return col_count_; }
  std::uint64_t operator()(std::size_t row, std::size_t col) const {
    return counts_[row * col_count_ + col];
  }

 private:
  std::size_t row_count_, col_count_;
  Buffer<std::uint64_t> counts_;
};

}  // namespace verikern::fast::cluster::comparison
