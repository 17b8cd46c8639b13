// D. Ruiz, "A scaling algorithm to equilibrate both rows and columns norms in matrices", Rutherford
// Appleton Laboratory, RAL-TR-2001-034, 2001. It runs on exponents here, so nothing overflows.
#pragma once

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

constexpr int kTopBitOfZero = INT_MIN / 2;

/// Raises the maximum of each column j < i to the scaled row[j]. Returns the maximum of that row.
inline int update_top_bits(const int* __restrict row, const int* __restrict exponents,
                           std::size_t i, int* __restrict maxima) {
  const int row_exponent = exponents[i];
  int row_maximum = row[i] + 2 * row_exponent;
  for (std::size_t j = 0; j < i; ++j) {
    const int top_bit = row[j] + row_exponent + exponents[j];
    row_maximum = std::max(row_maximum, top_bit);
    maxima[j] = std::max(maxima[j], top_bit);
  }
  return row_maximum;
}

/// Returns exponents e for which 2^(e_i + e_j) scales the largest entry of each nonzero row of a
/// symmetric matrix to the order of 1, and no entry above 4 in magnitude. get_top_bit(i, j), for
/// j <= i, is as arith::get_top_bit for that entry, or kTopBitOfZero.
std::vector<int> balance_exponents(Call& call, std::size_t order, const auto& get_top_bit) {
  // Each iteration halves the imbalance: the spread of the row maxima, in bits.
  constexpr int kMaxIterations = 14, kImbalanceTolerance = 8;
  const Buffer<int> top_bits(order * (order + 1) / 2);
  for (std::size_t i = 0, k = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) top_bits[k++] = get_top_bit(i, j);
    if (k > kEntriesPerPoll) call.poll();
  }
  std::vector<int> exponents(order), row_top_bits(order);
  int imbalance = order > 0 ? kImbalanceTolerance : 0;
  for (int iteration = 0; iteration < kMaxIterations && imbalance >= kImbalanceTolerance;
       ++iteration) {
    const int* row = top_bits.data();
    for (std::size_t i = 0; i < order; row += ++i) {
      row_top_bits[i] = update_top_bits(row, exponents.data(), i, row_top_bits.data());
      if (i * i > kEntriesPerPoll) call.poll();
    }
    const int max_top_bit = std::ranges::max(row_top_bits);
    imbalance = 0;
    for (std::size_t i = 0; i < order; ++i) {
      if (row_top_bits[i] < kTopBitOfZero / 2) continue;
      exponents[i] -= row_top_bits[i] >> 1;
      imbalance = std::max(imbalance, max_top_bit - row_top_bits[i]);
    }
  }
  return exponents;
}

}  // namespace verikern::fast::linalg
