// Which kept columns each dropped one depends on. This is an estimate: no decision rests on it.
#pragma once

#include <optional>
#include <vector>

#include "decision/rank/scaled_matrix.hpp"

namespace verikern::fast::decision::approx {

/// Dropped column k depends on columns[starts[k]] to columns[starts[k + 1] - 1], which ascend.
struct CandidateDependencies {
  std::vector<std::size_t> starts{0}, columns;
};

/// Regresses each of the ascending `dropped` columns of the input of z on all the others, and lists
/// those that the fit needs to be within about `tol`. `gram`, if present, approximates the upper
/// triangle of Z'Z. Requires z.is_in_safe_range().
CandidateDependencies estimate_dependencies(Call& call, const ScaledMatrix& z,
                                            const std::vector<std::size_t>& dropped, double tol,
                                            std::optional<linalg::Matrix>& gram);

}  // namespace verikern::fast::decision::approx
