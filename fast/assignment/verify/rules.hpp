// What the caller's options mean: which pairs are allowed, and what each row and column may do.
// docs/certificates/assignment.md defines the same rules for certificate files.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "core/arguments.hpp"
#include "verikern/c/assignment.h"

namespace verikern::fast::assignment::verify {

/// The rows or the columns.
struct SideRules {
  const char* name;
  std::size_t size;
  /// Whether the form of the problem lets members stay unmatched.
  bool is_optional;
  /// Each has no number, one for all members, or one for each.
  VectorView<double> unmatched_costs;
  VectorView<std::int64_t> capacities = {};

  /// What each unused unit of the member's capacity adds to the total.
  double get_unmatched_cost(std::size_t index) const {
    return unmatched_costs.size == 0 ? 0 : unmatched_costs[unmatched_costs.size == 1 ? 0 : index];
  }
  /// Whether the member must use its whole capacity.
  bool is_required(std::size_t index) const {
    return !is_optional || std::isinf(get_unmatched_cost(index));
  }
  std::int64_t get_capacity(std::size_t index) const {
    if (capacities.size == 0) return 1;
    if (capacities.size == 1) index = 0;
    const std::int64_t capacity = capacities[index];
    if (capacity >= 0) return capacity;
    fail(Status::invalid_argument, "col_capacities[%zu] is %lld; it must not be negative", index,
         static_cast<long long>(capacity));
  }
};

/// A cost of the matrix, in the field of its type, and with the caller's sign.
struct CostLimit {
  double real = 0;
  std::int64_t integer = 0;
  /// Whether that cost is itself excluded.
  bool is_strict = false;

  template <class T>
  static CostLimit from_cost(T value) {
    if constexpr (std::is_integral_v<T>) {
      return {.integer = value};
    } else {
      return {.real = value};
    }
  }
  template <class T>
  bool excludes(T value, double sign) const {
    const T limit = std::is_integral_v<T> ? static_cast<T>(integer) : static_cast<T>(real);
    return value == limit ? is_strict : (value > limit) == (sign > 0);
  }
};

struct Rules {
  Rules(const verikern_costs& cost, const verikern_assignment_options& options)
      : sign(options.maximize != 0 ? -1 : 1),
        is_max_cardinality(options.max_cardinality != 0),
        forbids_nan(options.nan_policy == VERIKERN_NAN_FORBID),
        is_tall(cost.rows > cost.cols && options.col_capacities.size == 0),
        rows{"row", cost.rows, is_tall,
             validate_view(options.unmatched_row_cost, "unmatched_row_cost")},
        cols{"column", cost.cols, cost.cols > cost.rows || options.col_capacities.size != 0,
             validate_view(options.unmatched_col_cost, "unmatched_col_cost"),
             validate_view(options.col_capacities, "col_capacities")} {
    if (is_max_cardinality || rows.unmatched_costs.size != 0 || cols.unmatched_costs.size != 0)
      rows.is_optional = cols.is_optional = true;
    if (cols.capacities.size > 1 && cols.capacities.size != cost.cols) {
      fail(Status::invalid_argument, "col_capacities has %zu values, but needs 1 or %zu",
           cols.capacities.size, cost.cols);
    }
  }

  template <class T>
  bool is_forbidden(T value) const {
    const double cost = sign * static_cast<double>(value);
    if (std::isnan(cost)) return forbids_nan;
    return cost == std::numeric_limits<double>::infinity() ||
           (limit && limit->excludes(value, sign));
  }

  /// -1 when maximizing.
  double sign;
  bool is_max_cardinality, forbids_nan;
  /// Whether the columns are the shorter side, which they never are with capacities.
  bool is_tall;
  SideRules rows, cols;
  /// The bottleneck, if there is one.
  std::optional<CostLimit> limit;
};

}  // namespace verikern::fast::assignment::verify
