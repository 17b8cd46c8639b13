#include "decision/linear_system/equilibration.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <cstdint>
#include <utility>

#include "arith/double_bits.hpp"
#include "core/arguments.hpp"
#include "core/polling.hpp"
#include "decision/linear_system/approx/matching_scaling.hpp"
#include "linalg/copy.hpp"

namespace verikern::fast::decision {
namespace {

/// Returns the largest magnitude, or a NaN. Magnitudes are ordered like their bit patterns.
double find_max_magnitude(const double* values, std::size_t count) {
  std::uint64_t max_bits = 0;
  for (std::size_t j = 0; j < count; ++j) {
    max_bits = std::max(max_bits, std::bit_cast<std::uint64_t>(values[j]) << 1);
  }
  return std::bit_cast<double>(max_bits >> 1);
}

/// Works on exponents, so that an entry which its row's factor alone would underflow is not lost.
EquilibratedMatrix scale_columns(Call& call, linalg::Matrix x, std::vector<int> row_exponents) {
  std::vector<int> col_exponents(x.cols, INT_MIN);
  for_each_polled_index(call, x.rows, x.cols, [&](std::size_t i) {
    const double* const row = x.row(i);
    const int row_exponent = row_exponents[i];
    for (std::size_t j = 0; j < x.cols; ++j) {
      if (row[j] == 0) continue;
      col_exponents[j] = std::max(col_exponents[j], arith::get_top_bit(row[j]) - row_exponent);
    }
  });
  std::ranges::replace(col_exponents, INT_MIN, 0);
  for_each_polled_index(call, x.rows, x.cols, [&](std::size_t i) {
    double* const row = x.row(i);
    const int row_exponent = row_exponents[i];
    for (std::size_t j = 0; j < x.cols; ++j) {
      row[j] = arith::scale_by_power_of_two(row[j], -row_exponent - col_exponents[j]);
    }
  });
  return {std::move(x), std::move(row_exponents), std::move(col_exponents)};
}

}  // namespace

EquilibratedMatrix equilibrate_matrix(Call& call, MatrixView<double> a) {
  linalg::Matrix copy = linalg::copy_matrix(call, a);
  std::vector<int> row_exponents(a.rows);
  for_each_polled_index(call, a.rows, a.cols, [&](std::size_t i) {
    const double max_magnitude = find_max_magnitude(copy.row(i), a.cols);
    if (!std::isfinite(max_magnitude)) require_finite(copy.view(), "a");
    if (max_magnitude != 0) row_exponents[i] = arith::get_top_bit(max_magnitude);
  });
  return scale_columns(call, std::move(copy), std::move(row_exponents));
}

EquilibratedMatrix equilibrate_by_matching(Call& call, const Snapshot& a,
                                           const EquilibratedMatrix& first) {
  // Any exponents give an equivalent system. With this limit, their sums fit an int.
  constexpr int kMaxExponent = 1 << 24;
  call.record_tier("decision.matching_scaling");
  std::vector<int> exponents =
      approx::propose_matching_scaling(call, a, first.row_exponents).exponents;
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    exponents[i] = first.row_exponents[i] + std::clamp(exponents[i], -kMaxExponent, kMaxExponent);
  }
  return scale_columns(call, linalg::copy_matrix(call, a.view()), std::move(exponents));
}

EquilibratedMatrix equilibrate_right_sides(Call& call, const EquilibratedMatrix& a,
                                           MatrixView<double> b) {
  return scale_columns(call, linalg::copy_matrix(call, b), a.row_exponents);
}

}  // namespace verikern::fast::decision
