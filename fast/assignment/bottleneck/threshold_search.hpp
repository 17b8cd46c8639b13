#pragma once

#include <optional>

#include "assignment/bottleneck/threshold.hpp"

namespace verikern::fast::assignment::bottleneck {

struct LeastThreshold {
  /// The least cost that admits an assignment.
  Threshold threshold;
  /// A list for each row, which contains every admitted edge.
  const EdgeList* lists;
  /// The members of a witness for the smaller costs.
  const bool *is_violator_row, *is_violator_col;
};

/// Returns nothing if there is no assignment. Requires a problem that has rows.
std::optional<LeastThreshold> find_least_threshold(Call& call, Arena& scratch,
                                                   const Problem& problem,
                                                   const std::int64_t* capacities);

}  // namespace verikern::fast::assignment::bottleneck
