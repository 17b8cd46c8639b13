#pragma once

#include "core/buffer.hpp"
#include "random/generator.hpp"

namespace verikern::fast::random {

/// Returns `count` draws as the rows of a row-major matrix. Validates `mean`, `cov` and the budget.
Buffer<double> draw_multivariate_normal(Call& call, Generator& generator, VectorView<double> mean,
                                        MatrixView<double> cov, std::size_t count);

/// The same, with any matrix `factor` in place of the Cholesky factor of a covariance.
Buffer<double> draw_normal_from_factor(Call& call, Generator& generator, VectorView<double> mean,
                                       MatrixView<double> factor, std::size_t count);

}  // namespace verikern::fast::random
