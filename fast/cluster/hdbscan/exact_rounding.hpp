// Rounds a distance by exact comparisons with the midpoints between doubles. Each function requires
// an enclosure of the rounded result, with a positive lower end.
#pragma once

#include <span>

#include "arith/outward.hpp"
#include "core/call.hpp"

namespace verikern::fast::cluster::hdbscan {

/// Neither point is zero.
double round_cosine_exactly(Call& call, std::span<const double> a, std::span<const double> b,
                            arith::Enclosure<double> enclosure);

double round_minkowski_exactly(Call& call, std::span<const double> a, std::span<const double> b,
                               unsigned p, arith::Enclosure<double> enclosure);

}  // namespace verikern::fast::cluster::hdbscan
