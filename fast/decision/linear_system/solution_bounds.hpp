// The result of a verified solve, which the tiers fill one right side at a time.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
#include "decision/linear_system/equilibration.hpp"

namespace verikern::fast::decision {

/// The interval [lower, upper] * 2^exponent.
struct ScaledInterval {
  double lower, upper;
  int exponent = 0;
};

/// Row-major, with the shape of the right side.
struct SolutionEnclosure {
  Buffer<double> lower, upper;
};

/// Different threads may work on different columns.
class SolutionBounds {
 public:
  SolutionBounds(Call& call, const EquilibratedMatrix& a, const EquilibratedMatrix& b);

  /// From now on, intervals are for this equilibration of the same system, which must outlive them.
  void set_equilibration(const EquilibratedMatrix& a, const EquilibratedMatrix& b) {
    a_exponents_ = a.col_exponents;
    b_exponents_ = b.col_exponents;
  }

  bool is_open(std::size_t column) const { return is_open_[column] != 0; }
  bool is_complete() const;

  /// `intervals` contains a column of the solution of the equilibrated system. If it is narrow
  /// enough after unscaling, stores it, closes the column and returns true.
  bool try_close(std::size_t column, std::span<const ScaledInterval> intervals);

  SolutionEnclosure release() && { return std::move(enclosure_); }

 private:
  std::span<const int> a_exponents_, b_exponents_;
  /// A zero column is never open.
  std::vector<char> is_open_;
  SolutionEnclosure enclosure_;
};

}  // namespace verikern::fast::decision
