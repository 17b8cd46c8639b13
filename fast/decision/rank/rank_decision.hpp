#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "arith/bound.hpp"

namespace verikern::fast::decision {

/// Droppable column k depends on columns[starts[k]] to columns[starts[k + 1] - 1].
struct Dependencies {
  std::vector<std::size_t> starts, columns;
};

/// The fields are those of verikern_rank. The defaults describe an empty list of values.
struct RankDecision {
  std::size_t floor = 0, ceil = 0;
  /// A bound on every kept value.
  arith::LowerBound sigma_r{HUGE_VAL};
  /// A bound on every dropped value.
  arith::UpperBound sigma_next{0};
  double sigma_in_band = NAN;
  std::vector<std::size_t> droppable;
  /// The over_budget message if the budget ran out. `floor` and `ceil` are then only bounds.
  std::string unfinished;
  std::vector<std::size_t> negligible_columns;
  std::optional<Dependencies> dependencies;
};

}  // namespace verikern::fast::decision
