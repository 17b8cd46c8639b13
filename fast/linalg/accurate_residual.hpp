// A matrix product that updates its result in twice the working precision, so that a residual
// survives the cancellation. See Lemma (accurate-product) in docs/theory/linalg.md.
#pragma once

#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg {

struct AccurateProductOptions {
  /// Computes c -= a b.
  bool subtract = false;
  /// a is zero above its diagonal.
  bool lower_left_factor = false;
  /// b is zero below its diagonal.
  bool upper_factor = false;
  /// If not empty, receives the error of the final rounding of each entry of c.
  Block low_parts = {};
};

/// c += a b. Returns, for each column of c, a bound on the error of its entries before their final
/// rounding. The bounds are padded.
std::vector<double> add_product_accurately(Call& call, Block c, Block a, Block b,
                                           const AccurateProductOptions& options);

}  // namespace verikern::fast::linalg
