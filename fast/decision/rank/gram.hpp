// Gram matrices and norms of Z and of its images Z v, with error bounds. See Lemma (scaled-gram) in
// docs/theory/decision.md. In each bound, v stands for v with each entry rounded once.
#pragma once

#include "arith/bound.hpp"
#include "decision/approx/factors.hpp"
#include "decision/rank/scaled_matrix.hpp"

namespace verikern::fast::decision {

/// The upper triangle of Y'Y, for some Y within `absolute_error` of the intended matrix in the
/// 2-norm. Entry (i, j) has an error of at most relative_error * sqrt(entries(i, i) entries(j, j)).
struct GramEnclosure {
  linalg::Matrix entries;
  arith::UpperBound relative_error, absolute_error;
  /// This many first columns of Y have a further error, of `plain_error` in the 2-norm.
  std::size_t plain_count = 0;
  arith::UpperBound plain_error{0};
};

GramEnclosure enclose_gram(Call& call, const ScaledMatrix& z);

/// For the image Z v. Its first `plain_count` columns, a multiple of simd::kMaxLanes, are computed
/// in working precision, which takes a third of the time.
GramEnclosure enclose_image_gram(Call& call, const ScaledMatrix& z, linalg::Block v,
                                 std::size_t plain_count = 0);

/// The error of a product in working precision with `term_count` terms and rounded factors,
/// relative to the product of their Frobenius norms.
arith::UpperBound bound_plain_product_error(std::size_t term_count);

struct ImageNorm {
  /// The Frobenius norm of Z v.
  arith::UpperBound norm;
  /// An approximation of the normal matrix times v.
  linalg::Matrix residual;
};
ImageNorm bound_image_norm(Call& call, const ScaledMatrix& z, linalg::Block v,
                           approx::NormalMatrix normal_matrix);

/// Bounds the 2-norm of v'v - I. Infinite if an entry of v is not finite.
arith::UpperBound bound_orthonormality_defect(Call& call, linalg::Block v);

}  // namespace verikern::fast::decision
