// The centers of one cluster, whose rows are those of `x`. All distances must be finite.
#pragma once

#include <vector>

#include "reference/core/matrix.hpp"
#include "verikern/c/hdbscan.h"

namespace verikern::reference {

std::vector<double> compute_centroid(const Matrix<double>& x, const std::vector<double>& weights);

std::size_t find_medoid(const Matrix<double>& x, const std::vector<double>& weights,
                        const verikern_hdbscan_options& options);

}  // namespace verikern::reference
