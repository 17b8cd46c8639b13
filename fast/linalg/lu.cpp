// Gaussian elimination, blocked by recursion on the columns: S. Toledo, "Locality of reference in
// LU decomposition with partial pivoting", SIAM Journal on Matrix Analysis and Applications 18(4),
// 1997.
#include "linalg/lu.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/polling.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/product.hpp"
#include "linalg/transpose.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::linalg {
namespace {

using simd::kMaxLanes;

/// Overwrites b with l^-1 b. Reads l below its diagonal, and takes the diagonal as 1.
void solve_unit_lower(Call& call, Block l, Block b) {
  if (l.rows <= kMaxLanes) {
    SubstitutionTile tile;
    for (std::size_t i = 0; i < l.rows; ++i) {
      std::copy_n(l.row(i), i, tile[i]);
      tile[i][i] = 1;
    }
    substitute_rows(call, tile, b.data, static_cast<std::ptrdiff_t>(b.stride), l.rows, b.cols);
    return;
  }
  const std::size_t top = get_split_index(l.rows), bottom = l.rows - top;
  const Block b_bottom = b.submatrix(top, 0, bottom, b.cols);
  solve_unit_lower(call, l.submatrix(0, 0, top, top), b.top_rows(top));
  add_product(call, b_bottom, l.submatrix(top, 0, bottom, top).view(), b.top_rows(top),
              {.subtract = true});
  solve_unit_lower(call, l.submatrix(top, top, bottom, bottom), b_bottom);
}

std::size_t find_pivot_index(const double* values, std::size_t count) {
  std::size_t index = 0;
  double max_magnitude = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::fabs(values[i]) > max_magnitude) [[unlikely]] {
      max_magnitude = std::fabs(values[i]);
      index = i;
    }
  }
  return index;
}

/// Overwrites factors.upper with U, and with L below the diagonal.
struct Elimination {
  Call& call;
  LuFactors& factors;
  double min_pivot;
  /// The columns of a panel, each as a row that is followed by at least kMaxLanes zeros.
  Matrix panel_columns{kMaxLanes, factors.upper.rows + kMaxLanes};

  void swap_rows(std::size_t i, std::size_t k) const {
    const Block a = factors.upper;
    for (std::size_t j = 0; j < a.cols; j += kMaxLanes) {
      double line[kMaxLanes];
      std::memcpy(line, &a(i, j), sizeof line);
      std::memcpy(&a(i, j), &a(k, j), sizeof line);
      std::memcpy(&a(k, j), line, sizeof line);
    }
    for (std::size_t j = 0; j < kMaxLanes; ++j) std::swap(panel_columns(j, i), panel_columns(j, k));
    std::swap(factors.row_order[i], factors.row_order[k]);
    factors.permutation_sign = -factors.permutation_sign;
  }

  /// As factor_columns, for at most kMaxLanes columns.
  void factor_panel(std::size_t first, std::size_t count) const {
    const std::size_t order = factors.upper.rows;
    const Block panel = factors.upper.submatrix(first, first, order - first, count);
    const Block columns = panel_columns.submatrix(0, first, count, panel.rows);
    copy_strided(call, columns, panel.view().transposed());
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t offset = find_pivot_index(&columns(k, k), panel.rows - k);
      if (offset != 0) swap_rows(first + k, first + k + offset);
      if (!(std::fabs(columns(k, k)) >= min_pivot)) {
        columns(k, k) = min_pivot;
        factors.is_perturbed = true;
      }
      const double reciprocal = 1 / columns(k, k);
      const Block multipliers = columns.submatrix(k, k + 1, 1, panel.rows - k - 1);
      copy_scaled(call, multipliers, multipliers.view(), &reciprocal);
      for (std::size_t j = k + 1; j < count; ++j) {
        axpy(call, -columns(j, k), multipliers.data, &columns(j, k + 1), multipliers.cols);
      }
    }
    copy_strided(call, panel, columns.view().transposed());
  }

  /// Factors `count` columns, from which the products of all earlier ones have been subtracted.
  void factor_columns(std::size_t first, std::size_t count) const {
    if (count <= kMaxLanes) return factor_panel(first, count);
    const Block a = factors.upper;
    const std::size_t left = get_split_index(count), right = count - left, middle = first + left;
    factor_columns(first, left);
    const Block top_right = a.submatrix(first, middle, left, right);
    solve_unit_lower(call, a.submatrix(first, first, left, left), top_right);
    add_product(call, a.submatrix(middle, middle, a.rows - middle, right),
                a.submatrix(middle, first, a.rows - middle, left).view(), top_right,
                {.subtract = true});
    factor_columns(middle, right);
  }
};

}  // namespace

LuFactors factor_lu(Call& call, Block a, double min_pivot) {
  VERIKERN_ASSERT(a.rows == a.cols && a.rows > 0 && min_pivot > 0);
  const std::size_t order = a.rows;
  LuFactors factors{{}, copy_matrix(call, a.view()), std::vector<std::size_t>(order)};
  std::iota(factors.row_order.begin(), factors.row_order.end(), 0);
  Elimination{call, factors, min_pivot}.factor_columns(0, order);
  factors.lower_transposed = copy_matrix(call, factors.upper.view().transposed());
  for_each_polled_index(call, order, order, [&](std::size_t i) {
    std::fill_n(factors.upper.row(i), i, 0.0);
    std::fill_n(factors.lower_transposed.row(i), i, 0.0);
    factors.lower_transposed(i, i) = 1;
  });
  return factors;
}

void permute_rows(Call& call, Block out, const LuFactors& factors, Block b) {
  for_each_polled_index(call, b.rows, b.cols, [&](std::size_t i) {
    std::copy_n(b.row(factors.row_order[i]), b.cols, out.row(i));
  });
}

}  // namespace verikern::fast::linalg
