#pragma once

#include <optional>
#include <vector>

#include "reference/core/matrix.hpp"

namespace verikern::reference {

/// The exact Cholesky factor of the lower triangle with its entries rounded, or nothing if the
/// matrix is not positive definite.
std::optional<Matrix<double>> covariance_factor(const Matrix<double>& cov);

/// factor * z + mean for each row z of `normals`, with the roundings that the library makes.
Matrix<double> multivariate_normal(const std::vector<double>& mean, const Matrix<double>& factor,
                                   const Matrix<double>& normals);

}  // namespace verikern::reference
