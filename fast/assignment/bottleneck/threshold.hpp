#pragma once

#include <compare>

#include "assignment/problem.hpp"

namespace verikern::fast::assignment::bottleneck {

/// An upper limit on costs. The lexicographic order of an Edge's cost and remainder is the order of
/// the exact costs.
struct Threshold {
  double cost;
  std::int32_t remainder;

  static Threshold from_edge(const Edge& edge) { return {edge.cost, edge.remainder}; }
  auto operator<=>(const Threshold&) const = default;

  bool admits(const Edge& edge) const {
    return edge.cost < cost || (edge.cost == cost && edge.remainder <= remainder);
  }
  /// Returns the threshold that admits exactly the smaller costs.
  Threshold get_predecessor() const { return {cost, remainder - 1}; }
};

constexpr Threshold kAdmitsNone{-kInfinity, 0}, kAdmitsAll{kInfinity, 0};

}  // namespace verikern::fast::assignment::bottleneck
