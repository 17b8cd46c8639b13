#pragma once

#include <cmath>

#include "assignment/problem.hpp"

namespace verikern::fast::assignment {

/// For NaN, or the infinity that would be the best cost.
inline const char* describe_invalid_cost(double value) {
  return std::isnan(value) ? "NaN" : value < 0 ? "-inf when minimising" : "+inf when maximising";
}

/// Rejects NaN, and the infinity that would be the best cost. The message starts as SciPy's does,
/// because callers match on it.
inline void validate_cost(double value, double sign, std::size_t row, std::size_t col) {
  if (sign * value > -kInfinity) return;
  fail(Status::invalid_argument,
       "matrix contains invalid numeric entries: %s at row %zu, column %zu",
       describe_invalid_cost(value), row, col);
}

/// Validates a CSR view, copies it to problem.sparse, and lowers the unit to divide its costs.
void read_sparse(Call& call, Arena& scratch, const verikern_costs& cost, bool forbids_nan,
                 Problem& problem);

}  // namespace verikern::fast::assignment
