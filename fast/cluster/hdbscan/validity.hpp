#pragma once

#include "cluster/hdbscan/selection.hpp"

namespace verikern::fast::cluster::hdbscan {

/// verikern_clustering::relative_validity. The weights of `forest` are finite levels.
double compute_relative_validity(Call& call, std::span<const Edge> forest,
                                 const Selection& selection);

}  // namespace verikern::fast::cluster::hdbscan
