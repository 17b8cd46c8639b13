#include "cluster/hdbscan/given_distances.hpp"

#include "arith/double_bits.hpp"

namespace verikern::fast::cluster::hdbscan {

void reject_distance(double value, std::size_t row, std::size_t col) {
  if (std::isnan(value)) {
    fail(Status::invalid_argument,
         "x is NaN at row %zu, column %zu; use infinity for rows that are not connected", row, col);
  }
  fail(Status::invalid_argument, "x has the negative distance %g at row %zu, column %zu", value,
       row, col);
}

void normalize_levels(Dendrogram& dendrogram) {
  // Centred exponents of this span lie between those of kMinLevel and kMaxLevel.
  constexpr int kMaxExponentSpan = 1810;
  double min_level = kInfinity, max_level = 0;
  for (const double level : dendrogram.levels) {
    if (level == 0 || level == kInfinity) continue;
    min_level = std::min(min_level, level);
    max_level = std::max(max_level, level);
  }
  if (max_level == 0) min_level = max_level = 1;
  if (std::ilogb(max_level) - std::ilogb(min_level) > kMaxExponentSpan) {
    fail(Status::unsupported, "the distances in x, from %g to %g, span more than 2^1800", min_level,
         max_level);
  }
  dendrogram.exponent = -(std::ilogb(max_level) + std::ilogb(min_level)) / 2;
  for (const Buffer<double>* distances : {&dendrogram.levels, &dendrogram.core_distances}) {
    for (double& distance : *distances) {
      distance = std::fabs(arith::scale_by_power_of_two(distance, dendrogram.exponent));
    }
  }
}

}  // namespace verikern::fast::cluster::hdbscan
