// One-sided Jacobi rotations: J. Demmel and K. Veselic, "Jacobi's method is more accurate than
// QR", SIAM Journal on Matrix Analysis and Applications 13(4), 1992.
#include "linalg/approx/jacobi.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "core/corruption.hpp"
#include "linalg/approx/symmetric_eigen.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"

namespace verikern::fast::linalg::approx {
namespace {

/// Rotates pairs of vectors and their images until the images are orthogonal to within their
/// errors.
class OneSidedJacobi {
 public:
  OneSidedJacobi(Call& call, Block vectors, Block images, std::vector<double> image_errors)
      : call_(call), vectors_(vectors), images_(images), errors_(std::move(image_errors)) {}

  /// Returns the norms of the images.
  std::vector<double> run_sweeps() {
    constexpr int kMaxSweeps = 40;
    const std::size_t count = vectors_.rows;
    for (std::size_t i = 0; i < count; ++i) norms_.push_back(compute_image_norm(i));
    std::vector<int> last_rotated_sweep(count, 0);
    bool has_rotated = true;
    for (int sweep = 1; sweep <= kMaxSweeps && has_rotated; ++sweep) {
      has_rotated = false;
      for (std::size_t i = 0; i < count; ++i) {
        double pair_count = 0;
        for (std::size_t j = i + 1; j < count; ++j) {
          if (std::max(last_rotated_sweep[i], last_rotated_sweep[j]) < sweep - 1) continue;
          ++pair_count;
          if (!rotate_pair(i, j)) continue;
          has_rotated = true;
          last_rotated_sweep[i] = last_rotated_sweep[j] = sweep;
        }
        call_.consume_work(4 * pair_count * static_cast<double>(images_.cols),
                           "a singular value decomposition");
      }
    }
    return norms_;
  }

 private:
  double compute_image_norm(std::size_t i) const {
    return std::sqrt(dot(call_, images_.row(i), images_.row(i), images_.cols));
  }

  /// Makes images i and j orthogonal. Returns false if they already were.
  bool rotate_pair(std::size_t i, std::size_t j) {
    const double norm_i = norms_[i], norm_j = norms_[j];
    const double product = dot(call_, images_.row(i), images_.row(j), images_.cols);
    const double tolerance = norm_i * errors_[j] + norm_j * errors_[i] + 0x1p-600;
    if (!(std::fabs(product) > tolerance)) return false;

    // Of twice the rotation angle.
    const double cotangent = (norm_j - norm_i) * (norm_j + norm_i) / (2 * product);
    const double magnitude = std::fabs(cotangent);
    const double cosecant = magnitude < 0x1p27 ? std::sqrt(1 + magnitude * magnitude) : magnitude;

    const double tangent = std::copysign(1.0, cotangent) / (magnitude + cosecant);
    double cosine = 1 / std::sqrt(1 + tangent * tangent), sine = cosine * tangent;
    // A further 90 degrees puts the longer image first, which speeds up convergence.
    if (norm_i < norm_j) cosine = std::exchange(sine, -cosine);
    apply_rotation(call_, images_.row(i), images_.row(j), cosine, sine, images_.cols);
    apply_rotation(call_, vectors_.row(i), vectors_.row(j), cosine, sine, vectors_.cols);

    const double variance_i = errors_[i] * errors_[i], variance_j = errors_[j] * errors_[j];
    errors_[i] = std::sqrt(cosine * cosine * variance_i + sine * sine * variance_j);
    errors_[j] = std::sqrt(sine * sine * variance_i + cosine * cosine * variance_j);
    norms_[i] = compute_image_norm(i);
    norms_[j] = compute_image_norm(j);
    return true;
  }

  Call& call_;
  Block vectors_, images_;
  std::vector<double> errors_, norms_;
};

}  // namespace

CandidateSingularVectors refine_singular_vectors(Call& call, Block vectors, Matrix images,
                                                 std::vector<double> image_errors,
                                                 std::vector<double> accepted_values) {
  std::vector<double> norms = std::move(accepted_values);
  VERIKERN_ASSERT(norms.size() + images.rows == vectors.rows && image_errors.size() == images.rows);
  const Block others = vectors.submatrix(norms.size(), 0, images.rows, vectors.cols);
  std::ranges::copy(OneSidedJacobi(call, others, images, std::move(image_errors)).run_sweeps(),
                    std::back_inserter(norms));
  images = {};  // lowers the peak memory
  Matrix columns =
      copy_matrix(call, sort_rows_descending(call, vectors, norms).view().transposed());
  corrupt_candidate(columns.data, columns.rows, columns.cols, columns.stride);
  corrupt_candidate(std::span(norms));
  return {std::move(columns), std::move(norms)};
}

}  // namespace verikern::fast::linalg::approx
