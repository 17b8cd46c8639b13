// A SIMD pass that discards the contiguous costs that are above a sum of bounds.
#pragma once

#include <optional>
#include <span>

#include "assignment/problem.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {

struct FilterOptions {
  /// The most entries that one call selects from.
  std::size_t max_size;
  double sign;
  /// One for each entry of a call, or null if all are 0.
  const double* entry_bounds;
  bool discards_nan;
};

/// The filter may write this many meaningless indices after the selected ones.
constexpr std::size_t kIndicesPerStore = 4;

class EntryFilter {
 public:
  /// `type` is the element type of `data`.
  EntryFilter(Call& call, Arena& scratch, const void* data, std::int32_t type,
              const FilterOptions& options);

  /// Lemma (gate): returns each j below `size`, ascending, for which the signed cost at offset + j
  /// is not above bound + entry_bounds[j], each rounded once. They are valid until the next call.
  std::span<const Index> select(std::ptrdiff_t offset, std::size_t size, double bound) {
    VERIKERN_ASSERT(size <= options_.max_size);
    poller_.add_work(size);
    return {selected_, kernel_(data_, offset, size, options_, bound, selected_)};
  }

  using Kernel = std::size_t (*)(const void* data, std::ptrdiff_t offset, std::size_t size,
                                 const FilterOptions& options, double bound, Index* selected);

 private:
  Kernel kernel_;
  const void* data_;
  FilterOptions options_;
  Index* selected_;
  PollCounter poller_;
};

/// Finds the allowed edges of a dense or sparse problem that may be near a bound.
class EdgeFilter {
 public:
  EdgeFilter(Call& call, Arena& scratch, const Problem& problem, const double* col_bounds)
      : problem_(problem), poller_(call) {
    if (problem.sparse != nullptr || problem.row_count == 0) return;
    entries_.emplace(
        call, scratch, problem.dense, problem.type,
        FilterOptions{static_cast<std::size_t>(problem.col_count), problem.sign, col_bounds, true});
  }

  /// Calls visit(edge) for each edge of `row` whose cost is at most row_bound + col_bounds[col],
  /// and for some others.
  template <class Visitor>
  void for_each_edge(Index row, double row_bound, const Visitor& visit) {
    if (!entries_) {
      for (const Edge& edge : problem_.sparse[row]) visit(edge);
      return poller_.add_work(problem_.sparse[row].count + 1);
    }
    for (const Index col :
         entries_->select(row * problem_.row_stride, problem_.col_count, row_bound)) {
      const Edge edge = problem_.get_edge(row, col);
      if (edge.cost < kInfinity) visit(edge);
    }
  }

 private:
  const Problem& problem_;
  std::optional<EntryFilter> entries_;
  PollCounter poller_;
};

}  // namespace verikern::fast::assignment
