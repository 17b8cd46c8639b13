// Products that are accumulated in twice the working precision and rounded once. See Lemma
// (accurate-product) in docs/theory/linalg.md.
#pragma once

#include "arith/bound.hpp"
#include "core/call.hpp"
#include "linalg/matrix.hpp"
#include "linalg/steps.hpp"

namespace verikern::fast::linalg {

/// The error of an entry with `term_count` terms, before its final rounding, relative to
/// |row| * |column|.
inline arith::UpperBound bound_accurate_product_error(std::size_t term_count) {
  return arith::UpperBound(compute_accurate_product_error(static_cast<double>(term_count)));
}

struct AccurateMultiplication {
  /// Row k of b is first multiplied by row_factors[k], and rounded. Null stands for factors of 1.
  const double* row_factors = nullptr;
  /// Writes only the upper triangle of c, with its diagonal tiles in full.
  bool upper_result = false;
};

/// c = a b.
/// Returns a bound on the Frobenius norm of the error before the final rounding of each entry.
arith::UpperBound multiply_accurately(Call& call, Block c, Block a, Block b,
                                      AccurateMultiplication options = {});

/// r -= h z, for a symmetric h of order n with both triangles stored. Requires
/// scales[i] >= max(|r[i]| + |row i of h| * |z|, 2^-500). Before its final rounding, r[i] has an
/// error of at most bound_accurate_product_error(n) * scales[i].
void subtract_product_accurately(Call& call, double* r, Block h, const double* z,
                                 const double* scales);

}  // namespace verikern::fast::linalg
