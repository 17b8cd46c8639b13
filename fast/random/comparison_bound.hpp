#pragma once

#include "core/call.hpp"
#include "linalg/reproducible/lower_triangle.hpp"

namespace verikern::fast::random {

/// `factor` is the completed Cholesky factorization of a matrix with its finite diagonal entries in
/// [1, 4), whose computed sum is `trace`. Returns true only if that matrix is positive definite. It
/// takes order^2 operations, and fails if the variables are strongly correlated: Lemma
/// (comparison-bound) in docs/theory/random.md.
bool verify_definite_from_factor(Call& call, const linalg::reproducible::LowerTriangle& factor,
                                 double trace);

}  // namespace verikern::fast::random
