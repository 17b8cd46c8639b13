#include "decision/linear_system/solution_bounds.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/polling.hpp"
#include "linalg/magnitudes.hpp"

namespace verikern::fast::decision {
namespace {

/// Returns x * 2^exponent, rounded down.
double scale_down(double x, int exponent) {
  const double scaled = arith::scale_by_power_of_two(x, exponent);
  const bool is_exact = std::isnormal(scaled) && std::fabs(scaled) > 0x1p-1022;
  return is_exact ? scaled : arith::scale_rounding_down(x, exponent);
}

}  // namespace

SolutionBounds::SolutionBounds(Call& call, const EquilibratedMatrix& a, const EquilibratedMatrix& b)
    : a_exponents_(a.col_exponents),
      b_exponents_(b.col_exponents),
      is_open_(b.entries.cols),
      enclosure_{allocate_zeros<double>(call, b.entries.rows * b.entries.cols),
                 allocate_zeros<double>(call, b.entries.rows * b.entries.cols)} {
  const std::vector<double> maxima = linalg::find_column_maxima(call, b.entries);
  for (std::size_t k = 0; k < is_open_.size(); ++k) is_open_[k] = maxima[k] != 0 ? 1 : 0;
}

bool SolutionBounds::is_complete() const { return !std::ranges::contains(is_open_, 1); }

bool SolutionBounds::try_close(std::size_t column, std::span<const ScaledInterval> intervals) {
  // Each width is then below 2^-47 < 1e-14 of the largest component.
  constexpr int kMinCorrectBits = 48;
  int width_bits = INT_MIN / 2, magnitude_bits = INT_MIN / 2;
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const auto [lower, upper, exponent] = intervals[i];
    const double width = upper - lower, min_magnitude = std::max(lower, -upper);
    if (!std::isfinite(width)) return false;
    const int shift = exponent - a_exponents_[i];
    if (width > 0) width_bits = std::max(width_bits, arith::get_top_bit(width) + shift);
    if (min_magnitude > 0) {
      magnitude_bits = std::max(magnitude_bits, arith::get_top_bit(min_magnitude) + shift);
    }
  }
  if (width_bits > magnitude_bits - kMinCorrectBits) return false;
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const int shift = intervals[i].exponent - a_exponents_[i] + b_exponents_[column];
    const std::size_t index = i * is_open_.size() + column;
    enclosure_.lower[index] = scale_down(intervals[i].lower, shift);
    enclosure_.upper[index] = -scale_down(-intervals[i].upper, shift);
  }
  is_open_[column] = 0;
  return true;
}

}  // namespace verikern::fast::decision
