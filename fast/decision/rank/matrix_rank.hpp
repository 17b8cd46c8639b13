// The rank decision on the true singular values of a scaled matrix, and the exact rank.
#pragma once

#include "core/call.hpp"
#include "decision/rank/band.hpp"
#include "decision/rank/rank_decision.hpp"

namespace verikern::fast::decision {

/// The options of a decision on a matrix, beside its band.
struct RankRequest {
  /// Empty, or a divisor for each column in place of its norm.
  VectorView<double> column_scales;
  bool needs_negligible_columns = false, needs_dependencies = false;
};

/// For x with its nonzero columns scaled to unit length.
RankDecision decide_matrix_rank(Call& call, MatrixView<double> x, const Band& band,
                                const RankRequest& request = {});

/// For the symmetric g, read from its lower triangle, with each positive diagonal entry scaled
/// to 1.
RankDecision decide_gram_rank(Call& call, MatrixView<double> g, const Band& band,
                              const RankRequest& request = {});

std::size_t compute_exact_rank(Call& call, MatrixView<double> x);

}  // namespace verikern::fast::decision
