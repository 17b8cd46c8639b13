// The errors of dot products: N. J. Higham, "Accuracy and Stability of Numerical Algorithms", 2nd
// edition, SIAM, 2002, chapter 3.
#include "decision/rank/gram.hpp"

#include <numeric>
#include <utility>

#include "arith/error_bounds.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"
#include "linalg/product.hpp"

namespace verikern::fast::decision {
namespace {

void add_gram(Call& call, linalg::Block sum, linalg::Block y) {
  linalg::add_product(call, sum, y.view().transposed(), y, {.upper_result = true});
}

/// Counts the roundings of the sum, and two in each factor of a product.
arith::UpperBound bound_gram_relative_error(const ScaledMatrix& z) {
  return arith::UpperBound(arith::bound_relative_error(z.count_sum_roundings() + 4));
}

/// Combines bounds on the Frobenius norms of the blocks of a matrix.
arith::UpperBound combine_block_norms(const std::vector<double>& norms) {
  const double sum_of_squares = std::inner_product(norms.begin(), norms.end(), norms.begin(), 0.0);
  return arith::UpperBound(arith::bound_norm(sum_of_squares, norms.size()));
}

}  // namespace

GramEnclosure enclose_gram(Call& call, const ScaledMatrix& z) {
  const auto add_term = [&](linalg::Block sum, linalg::Block block, std::size_t first_row) {
    z.copy_rows(block, first_row);
    add_gram(call, sum, block);
  };
  return {z.sum_over_blocks(z.cols(), z.cols(), add_term), bound_gram_relative_error(z),
          arith::UpperBound(arith::kUnderflowBound)};
}

arith::UpperBound bound_plain_product_error(std::size_t term_count) {
  // Lemma (blocked-product), and two roundings of the factors.
  constexpr std::size_t kBlockTerms = linalg::kProductBlockTerms;
  return arith::UpperBound(arith::bound_relative_error(
      std::min(term_count, kBlockTerms + term_count / kBlockTerms + 1) + 2));
}

GramEnclosure enclose_image_gram(Call& call, const ScaledMatrix& z, linalg::Block v,
                                 std::size_t plain_count) {
  VERIKERN_ASSERT(plain_count <= v.cols && plain_count % simd::kMaxLanes == 0);
  const linalg::Block plain_v = v.submatrix(0, 0, v.rows, plain_count);
  std::vector<double> block_errors(z.block_count()), block_norms(z.block_count());
  const auto add_term = [&](linalg::Block sum, linalg::Block block, std::size_t first_row) {
    const std::size_t index = first_row / z.rows_per_block();
    const linalg::Matrix image(block.rows, v.cols);
    if (plain_count > 0) {
      z.copy_rows(block, first_row);
      block_norms[index] = linalg::bound_frobenius_norm(call, block);
      linalg::add_product(call, image.submatrix(0, 0, image.rows, plain_count), block.view(),
                          plain_v);
    }
    block_errors[index] = z.multiply_rows_accurately(image.columns_from(plain_count), block,
                                                     first_row, v.columns_from(plain_count));
    add_gram(call, sum, image);
  };
  GramEnclosure gram{z.sum_over_blocks(v.cols, v.cols, add_term), bound_gram_relative_error(z),
                     combine_block_norms(block_errors), plain_count};
  if (plain_count > 0) {
    gram.plain_error = arith::UpperBound(arith::inflate_upper_bound(
        bound_plain_product_error(v.rows) * combine_block_norms(block_norms) *
        linalg::bound_frobenius_norm(call, plain_v)));
  }
  return gram;
}

ImageNorm bound_image_norm(Call& call, const ScaledMatrix& z, linalg::Block v,
                           approx::NormalMatrix normal_matrix) {
  std::vector<double> block_norms(z.block_count());
  const auto add_term = [&](linalg::Block sum, linalg::Block block, std::size_t first_row) {
    const linalg::Matrix image(block.rows, v.cols);
    const arith::UpperBound error = z.multiply_rows_accurately(image, block, first_row, v);
    block_norms[first_row / z.rows_per_block()] =
        arith::inflate_upper_bound(linalg::bound_frobenius_norm(call, image) + error);
    if (normal_matrix == approx::NormalMatrix::direct) {
      linalg::copy_scaled(call, sum.submatrix(first_row, 0, image.rows, image.cols), image.view());
    } else {
      z.copy_rows(block, first_row);
      linalg::add_product(call, sum, block.view().transposed(), image);
    }
  };
  linalg::Matrix residual = z.sum_over_blocks(z.cols(), v.cols, add_term);
  return {combine_block_norms(block_norms), std::move(residual)};
}

arith::UpperBound bound_orthonormality_defect(Call& call, linalg::Block v) {
  const linalg::Matrix defect(call, v.cols, v.cols);
  add_gram(call, defect, v);
  double trace = 0;
  for (std::size_t j = 0; j < v.cols; ++j) {
    trace += defect(j, j);
    defect(j, j) -= 1;
  }
  const double product_error = bound_plain_product_error(v.rows) * arith::bound_sum(trace, v.cols);
  // Mirroring the upper triangle multiplies its Frobenius norm by at most sqrt(2) < 1.5.
  return arith::UpperBound(
      arith::inflate_upper_bound(1.5 * linalg::bound_frobenius_norm(call, defect) + product_error));
}

}  // namespace verikern::fast::decision
