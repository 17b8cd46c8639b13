#pragma once

#include <span>
#include <vector>

#include "decision/snapshot.hpp"

namespace verikern::fast::decision::approx {

struct CandidateRowScaling {
  /// Row i is to be divided by a further 2^exponents[i].
  std::vector<int> exponents;
};

/// Proposes a scaling under which the entries of a permutation are each the largest of their
/// column. It undoes a scaling of the rows and columns of a sparse matrix, which their maxima do
/// not show. The rows of the square a have been divided by 2^row_exponents.
CandidateRowScaling propose_matching_scaling(Call& call, const Snapshot& a,
                                             std::span<const int> row_exponents);

}  // namespace verikern::fast::decision::approx
