// Floating-point lower bounds on a row's reduced costs: Lemma (capacity-bound).
#pragma once

#include <span>

#include "assignment/problem.hpp"

namespace verikern::fast::assignment::capacity {

/// The two least estimates of a row, and the position of the least. They are +infinity where the
/// row allows too few columns.
struct TwoMinima {
  double least, second;
  Index position;
};

struct RowSelection {
  std::span<const Index> positions;
  /// The least estimate of the other edges, or +infinity if there is none.
  double next_estimate;
};

/// A position is a column of a dense row, or an index into a sparse row's list.
class RowScanner {
 public:
  RowScanner(const Call& call, Arena& scratch, const Problem& problem);

  /// Requires an upper bound on the column's price.
  void set_price(Index col, double price) { prices_[col] = price; }

  /// Estimates each edge's cost minus its column's price. The exact difference is above the double
  /// that precedes the estimate, and a double that is not below it is not below the estimate.
  TwoMinima scan_row(Index row);
  /// For the last row scanned. It is +infinity only if the pair is forbidden.
  double get_estimate(Index position) const { return estimates_[position]; }

  /// Scans the row, and returns up to `max_count` edges with the least estimates. Ties go to the
  /// first position from `first`, cyclically. The result is valid until the next call.
  RowSelection select_edges(Index row, Index max_count, Index first);

  Index count_positions(Index row) const {
    return problem_.sparse != nullptr ? problem_.sparse[row].count : problem_.col_count;
  }
  Index get_col(Index row, Index position) const {
    return problem_.sparse != nullptr ? problem_.sparse[row].edges[position].col : position;
  }
  Edge get_edge(Index row, Index position) const {
    return problem_.sparse != nullptr ? problem_.sparse[row].edges[position]
                                      : problem_.get_edge(row, position);
  }

 private:
  const Call& call_;
  const Problem& problem_;
  double *prices_, *estimates_;
  /// An estimate, and its position counted from `first`.
  std::pair<double, Index>* candidates_;
  Index* selected_;
};

}  // namespace verikern::fast::assignment::capacity
