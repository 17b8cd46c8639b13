#include "decision/rank/negligible.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "arith/double_bits.hpp"
#include "arith/exact_accumulator.hpp"
#include "core/polling.hpp"
#include "exact/integer.hpp"

namespace verikern::fast::decision {
namespace {

using exact::Integer;

std::vector<std::size_t> find_negligible_diagonal(MatrixView<double> g, double tol) {
  // Each entry is read once, since another thread may write to g.
  std::vector<double> diagonal(g.rows);
  for (std::size_t j = 0; j < g.rows; ++j) {
    const double entry = g(j, j);
    diagonal[j] = std::isfinite(entry) ? std::max(entry, 0.0) : 0;
  }
  const double max_entry = std::ranges::max(diagonal);
  std::vector<std::size_t> indices;
  for (std::size_t j = 0; j < g.rows; ++j) {
    if (diagonal[j] == 0 || diagonal[j] > tol * max_entry) continue;
    arith::ExactAccumulator difference;
    difference.add_product(tol, max_entry);
    difference.add(-diagonal[j]);
    if (difference.sign() > 0) indices.push_back(j);
  }
  return indices;
}

/// Returns (x * 2^1074)^2.
Integer square_exactly(double x) {
  const arith::Dyadic entry(x);
  return Integer(entry.odd) * entry.odd << 2 * (entry.exponent - arith::kMinUnitExponent);
}

Integer sum_squares_exactly(Call& call, VectorView<double> column) {
  Integer sum = 0;
  for_each_polled_index(call, column.size, 64,
                        [&](std::size_t i) { sum += square_exactly(column[i]); });
  return sum;
}

/// z has unit columns. Logarithms decide all but the columns that are very near the threshold.
std::vector<std::size_t> find_negligible_norms(Call& call, const ScaledMatrix& z, double tol) {
  const MatrixView<double> x = z.input();
  const double margin = 0x1p-30 + 4 * z.weight_error();
  const std::vector<double> logarithms = z.compute_log2_column_norms();
  const double max_logarithm = std::ranges::max(logarithms);
  const double threshold = max_logarithm + std::log2(tol);
  std::optional<Integer> exact_threshold;
  const auto is_below_exact_threshold = [&](std::size_t column) {
    if (!exact_threshold) {
      Integer max_sum = 0;
      for (std::size_t j = 0; j < x.cols; ++j) {
        if (logarithms[j] < max_logarithm - margin) continue;
        max_sum = std::max(max_sum, sum_squares_exactly(call, x.col(j)));
        call.poll();
      }
      exact_threshold = max_sum * square_exactly(tol);
    }
    call.poll();
    return sum_squares_exactly(call, x.col(column)) * square_exactly(1) < *exact_threshold;
  };
  std::vector<std::size_t> indices;
  for (std::size_t j = 0; j < x.cols; ++j) {
    if (std::isinf(logarithms[j]) || !(logarithms[j] <= threshold + margin)) continue;
    if (logarithms[j] < threshold - margin || is_below_exact_threshold(j)) indices.push_back(j);
  }
  return indices;
}

}  // namespace

std::vector<std::size_t> find_negligible_columns(Call& call, const ScaledMatrix& z, double tol) {
  if (tol == 0) return {};
  if (z.is_symmetric()) return find_negligible_diagonal(z.input(), tol);
  if (z.column_scales().empty()) return find_negligible_norms(call, z, tol);
  return find_negligible_norms(call, ScaledMatrix(call, z.input(), Scaling::unit_columns), tol);
}

}  // namespace verikern::fast::decision
