// One-sided Jacobi rotations, started from the eigenvectors of the Gram matrix, which are already
// accurate for the larger singular values. A tall matrix is first reduced to a triangular factor:
// Z. Drmac and K. Veselic, "New fast and accurate Jacobi SVD algorithm. I", SIAM Journal on Matrix
// Analysis and Applications 29(4), 2008.
#include "decision/approx/singular_vectors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "arith/error_bounds.hpp"
#include "linalg/approx/cholesky.hpp"
#include "linalg/approx/symmetric_eigen.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/copy.hpp"
#include "linalg/product.hpp"

namespace verikern::fast::decision::approx {
namespace {

/// The typical rounding error of an image, relative to the norms of the columns that it combines.
constexpr double kRelativeNoise = 0x1p-51;
/// Above this ratio of column norms, the images have rounding errors of different sizes.
constexpr double kMaxUniformNormRatio = 0x1p10;
/// Above this ratio, eigenvectors would lose the short columns in the errors of the long ones.
constexpr double kMaxEigenvectorNormRatio = 0x1p20;

/// From this ratio of rows to columns, the rotations are applied to a triangular factor.
constexpr std::size_t kMinTallAspectRatio = 4;

/// Orthonormal rows, and an estimate of the rounding error in the image of each.
struct StartingVectors {
  linalg::Matrix rows;
  std::vector<double> image_errors;
  bool has_nearly_orthogonal_images = true;
  /// Whether some images may be far below the rounding errors of others, and still be accurate.
  bool is_graded = false;
  /// The singular values of the first rows, which need no refinement and have no image_errors.
  std::vector<double> accepted_values = {};
};

std::vector<double> combine_column_errors(linalg::Block vectors,
                                          const std::vector<double>& column_errors) {
  std::vector<double> errors(vectors.rows);
  for (std::size_t i = 0; i < vectors.rows; ++i) {
    for (std::size_t j = 0; j < vectors.cols; ++j) {
      errors[i] += std::fabs(vectors(i, j)) * column_errors[j];
    }
  }
  return errors;
}

/// Returns the singular values whose eigenvectors of the Gram matrix are accurate enough. Their
/// errors disturb a small singular value by a few roundings of the largest, which would be most of
/// it if the matrix were ill conditioned. Refining a small matrix costs little.
std::vector<double> select_accepted_values(const std::vector<double>& eigenvalues) {
  constexpr std::size_t kMinCount = 64;
  std::vector<double> values;
  if (eigenvalues.size() < kMinCount || !(eigenvalues.back() > 0x1p-36 * eigenvalues[0])) return {};
  for (const double eigenvalue : eigenvalues) {
    if (!(eigenvalue > 0x1p-8 * eigenvalues[0])) break;
    values.push_back(std::sqrt(eigenvalue));
  }
  return values;
}

/// Jacobi rotations do not lose the short columns. For a tall Z, most of them can be applied to a
/// factor of the Gram matrix.
StartingVectors choose_graded_vectors(Call& call, const ScaledMatrix& z, linalg::Matrix gram,
                                      std::vector<double> column_errors) {
  const std::size_t count = z.cols();
  if (z.rows() >= kMinTallAspectRatio * count) {
    for (std::size_t j = 0; j < count; ++j) gram(j, j) += arith::kUnderflowBound;
    const linalg::Matrix u(call, count, count);
    if (linalg::approx::approx_cholesky(call, u, {gram}, static_cast<double>(count) * 0x1p-51)) {
      gram = {};  // lowers the peak memory
      const linalg::Matrix columns =
          linalg::approx::refine_singular_vectors(call, linalg::make_identity(call, count),
                                                  linalg::copy_matrix(call, u.view().transposed()),
                                                  column_errors, {})
              .columns;
      linalg::Matrix rows = linalg::copy_matrix(call, columns.view().transposed());
      std::vector<double> image_errors = combine_column_errors(rows, column_errors);
      return {.rows = std::move(rows), .image_errors = std::move(image_errors), .is_graded = true};
    }
  }
  gram = {};  // lowers the peak memory
  return {linalg::make_identity(call, count), std::move(column_errors), false};
}

StartingVectors choose_starting_vectors(Call& call, const ScaledMatrix& z, linalg::Matrix gram) {
  const std::size_t count = z.cols();
  std::vector<double> column_errors(count);
  double min_error = HUGE_VAL, max_error = 0;
  for (std::size_t j = 0; j < count; ++j) {
    column_errors[j] = kRelativeNoise * std::sqrt(gram(j, j));
    max_error = std::max(max_error, column_errors[j]);
    if (column_errors[j] > 0) min_error = std::min(min_error, column_errors[j]);
  }
  if (max_error > kMaxEigenvectorNormRatio * min_error) {
    return choose_graded_vectors(call, z, std::move(gram), std::move(column_errors));
  }
  const bool has_uniform_norms = max_error <= kMaxUniformNormRatio * min_error;
  // The eigenvectors of a symmetric Z itself also resolve the small values, which squaring loses.
  const bool is_unsquared = z.is_symmetric() && has_uniform_norms;
  if (is_unsquared) z.copy_rows(gram, 0);
  auto [magnitudes, vectors] = linalg::approx::compute_eigensystem(call, std::move(gram));
  const double z_norm = is_unsquared ? magnitudes[0] : std::sqrt(magnitudes[0]);
  std::vector<double> image_errors = has_uniform_norms
                                         ? std::vector<double>(count, kRelativeNoise * z_norm)
                                         : combine_column_errors(vectors, column_errors);
  std::vector<double> accepted_values;
  if (has_uniform_norms && !is_unsquared) accepted_values = select_accepted_values(magnitudes);
  image_errors.resize(count - accepted_values.size());
  return {std::move(vectors), std::move(image_errors), true, false, std::move(accepted_values)};
}

/// Returns the block of rows of Z v that starts at `first_row`.
linalg::Matrix multiply_rows(Call& call, const ScaledMatrix& z, linalg::Block scratch,
                             std::size_t first_row, linalg::Block v) {
  linalg::Matrix image(scratch.rows, v.cols);
  z.copy_rows(scratch, first_row);
  linalg::add_product(call, image, scratch.view(), v);
  return image;
}

/// Returns the transpose of the triangular factor in a Cholesky QR of Z v, if that exists.
std::optional<linalg::Matrix> compute_triangular_images(Call& call, const ScaledMatrix& z,
                                                        linalg::Block v,
                                                        const StartingVectors& start) {
  const linalg::Matrix u = z.sum_over_blocks(
      v.cols, v.cols, [&](linalg::Block sum, linalg::Block scratch, std::size_t first_row) {
        const linalg::Matrix image = multiply_rows(call, z, scratch, first_row, v);
        linalg::add_product(call, sum, image.view().transposed(), image, {.upper_result = true});
      });
  // Below the rounding errors of the images, and enough to factor dependent ones.
  const double uniform_shift = 0x1p-104 * u(0, 0);
  for (std::size_t j = 0; j < u.rows; ++j) {
    const double error = start.image_errors[j];
    u(j, j) += (start.is_graded ? error * error / 4 : uniform_shift) + arith::kUnderflowBound;
  }
  if (linalg::factor_cholesky(call, u, linalg::SmallPivotPolicy::fail).empty()) return std::nullopt;
  call.record_tier("decision.preconditioned_jacobi");
  return linalg::copy_matrix(call, u.view().transposed());
}

/// Returns rows with the same inner products as the images of the vectors that need refinement.
linalg::Matrix compute_images(Call& call, const ScaledMatrix& z, const StartingVectors& start) {
  if (start.image_errors.empty()) return {};
  const linalg::Block rows =
      start.rows.submatrix(start.accepted_values.size(), 0, start.image_errors.size(), z.cols());
  const linalg::Matrix v = linalg::copy_matrix(call, rows.view().transposed());
  if (start.has_nearly_orthogonal_images && z.rows() >= kMinTallAspectRatio * z.cols()) {
    if (auto images = compute_triangular_images(call, z, v, start)) return *std::move(images);
  }
  linalg::Matrix images(call, v.cols, z.rows());
  z.sum_over_blocks(0, 0, [&](linalg::Block, linalg::Block scratch, std::size_t first_row) {
    linalg::copy_scaled(call, images.columns_from(first_row),
                        multiply_rows(call, z, scratch, first_row, v).view().transposed());
  });
  return images;
}

}  // namespace

linalg::approx::CandidateSingularVectors propose_singular_vectors(Call& call, const ScaledMatrix& z,
                                                                  linalg::Matrix gram) {
  StartingVectors start = choose_starting_vectors(call, z, std::move(gram));
  linalg::Matrix images = compute_images(call, z, start);
  // refine_singular_vectors passes its result through corrupt_candidate.
  return linalg::approx::refine_singular_vectors(call, start.rows, std::move(images),
                                                 std::move(start.image_errors),
                                                 std::move(start.accepted_values));
}

}  // namespace verikern::fast::decision::approx
