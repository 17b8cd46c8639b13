// An LU factorization with the inverses of its factors, and the bound on an inverse that they give.
// See Lemma (inverse-bound) in docs/theory/linear_system.md.
#pragma once

#include <optional>
#include <vector>

#include "core/call.hpp"
#include "linalg/lu.hpp"

namespace verikern::fast::decision {

/// A real square matrix whose entry (i, j) is within radii[j] of high(i, j) + low(i, j). `low` is
/// at most half an ulp of `high`, and is empty for zeros. `radii` is padded.
struct ColumnBall {
  linalg::Block high, low;
  std::vector<double> radii;
};

/// Returns the ball of a matrix whose entries are exact but for underflow.
ColumnBall make_point_ball(linalg::Block entries);

/// X approximates the inverse of L, and Y that of U.
struct Factorization {
  /// Factors a, as linalg::factor_lu does.
  Factorization(Call& call, linalg::Block a, double min_pivot);

  /// Returns an upper bound on |X| v.
  std::vector<double> bound_lower_inverse_product(Call& call, const std::vector<double>& v) const;

  linalg::LuFactors factors;
  /// X' and Y.
  linalg::Matrix lower_inverse_transposed, upper_inverse;
  /// Upper bounds on the row sums of |X|, |Y|, |X| |L| and |U| |Y|, padded.
  std::vector<double> lower_inverse_sums, upper_inverse_sums, lower_product_sums,
      upper_product_sums;
  /// Whether every entry of the factors and their inverses is below 2^200, as the lemmas require.
  bool is_in_safe_range;
};

/// For the factorization of m.high. Returns w such that |m^-1 r| <= w max |r| for every r, which
/// proves that m is nonsingular.
std::optional<std::vector<double>> bound_inverse(Call& call, const ColumnBall& m,
                                                 const Factorization& factorization);

}  // namespace verikern::fast::decision
