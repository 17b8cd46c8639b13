// LU factorization with partial pivoting. See Lemma (lu-residual) in docs/theory/linear_system.md.
#pragma once

#include <cstddef>
#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

/// L U approximates P a, where L has a unit diagonal. Both matrices are zero below the diagonal.
struct LuFactors {
  Matrix lower_transposed, upper;
  /// Row i of P a is row row_order[i] of a.
  std::vector<std::size_t> row_order;
  /// The determinant of P.
  int permutation_sign = 1;
  /// Whether a pivot was replaced, in which case Lemma (lu-residual) does not apply.
  bool is_perturbed = false;
};

/// Factors the square a. A pivot that is below `min_pivot` in magnitude, or NaN, is replaced by it.
LuFactors factor_lu(Call& call, Block a, double min_pivot);

/// out = P b.
void permute_rows(Call& call, Block out, const LuFactors& factors, Block b);

}  // namespace verikern::fast::linalg
