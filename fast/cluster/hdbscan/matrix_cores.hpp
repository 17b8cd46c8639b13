#pragma once

#include "cluster/hdbscan/common.hpp"

namespace verikern::fast::cluster::hdbscan {

/// Validates a square matrix of distances on and below its diagonal, and returns each row's core
/// distance. `used_bytes` is the other memory of the call.
Buffer<double> find_matrix_core_distances(Call& call, MatrixView<double> distances,
                                          std::size_t min_samples, double used_bytes,
                                          ProgressRange progress);

}  // namespace verikern::fast::cluster::hdbscan
