#pragma once

#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::linalg::approx {

struct CandidateSingularVectors {
  /// Column k is the right singular vector of the k-th largest singular value.
  Matrix columns;
  /// Estimates of those singular values.
  std::vector<double> values;
};

/// Refines the orthonormal rows of `vectors` to right singular vectors of a matrix z. Unlike the
/// eigenvectors of z'z, these resolve small singular values to high relative accuracy.
///
/// The first rows of `vectors` are accepted as they are, with the `accepted_values`. Row i of
/// `images` is z times the i-th of the other rows, in any orthonormal coordinates, with a rounding
/// error of norm about image_errors[i]. `vectors` is overwritten.
CandidateSingularVectors refine_singular_vectors(Call& call, Block vectors, Matrix images,
                                                 std::vector<double> image_errors,
                                                 std::vector<double> accepted_values = {});

}  // namespace verikern::fast::linalg::approx
