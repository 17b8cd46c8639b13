// What the heuristics return. An auditor may skip this directory: certify_candidate and
// solve_from_candidate accept any values in a candidate, and samples only select tiers.
#pragma once

#include "assignment/problem.hpp"
#include "core/corruption.hpp"

namespace verikern::fast::assignment {

/// A guess at an optimum and its column duals. Only the arrays' lengths are guaranteed.
struct CandidateAssignment {
  /// One element for each row. An unmatched row has its dummy column.
  const Index* col_of_row;
  /// One element for each column, from allocate_prices.
  const double* prices;
  /// How far from tight, under these prices, an edge of an optimum may be.
  double tolerance;
};

inline CandidateAssignment make_candidate(const Problem& problem, Index* col_of_row, double* prices,
                                          double tolerance = 0) {
  corrupt_candidate(std::span(col_of_row, problem.row_count));
  corrupt_candidate(std::span(prices, problem.col_count));
  corrupt_candidate(tolerance);
  return {col_of_row, prices, tolerance};
}

}  // namespace verikern::fast::assignment
