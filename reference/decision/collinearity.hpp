// The specification of what a rank decision says about columns, in rational arithmetic.
#pragma once

#include <cstdint>
#include <vector>

#include "reference/decision/matrices.hpp"

namespace verikern::reference {

/// The rank decision on x diag(1 / scales), or on g_ij / (scales[i] scales[j]) for a symmetric g. A
/// scale of 0 stands for 1.
RankRange decide_scaled_rank(MatrixView<double> x, bool is_gram, const std::vector<double>& scales,
                             double tol, double gap);

/// The nonzero columns whose norm, or diagonal entry, is below `tol` times the largest.
std::vector<std::int64_t> find_negligible_columns(MatrixView<double> x, bool is_gram, double tol);

/// The columns that are exact combinations of earlier ones. For each, the earlier columns that are
/// not droppable and have a nonzero coefficient in it.
struct ExactDependencies {
  std::vector<std::int64_t> droppable;
  std::vector<std::vector<std::int64_t>> dependencies;
};
ExactDependencies find_exact_dependencies(Matrix<Rational> x);

}  // namespace verikern::reference
