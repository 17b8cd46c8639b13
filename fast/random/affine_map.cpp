#include "random/affine_map.hpp"

#include <algorithm>
#include <cmath>

#include "core/arguments.hpp"
#include "core/polling.hpp"
#include "random/covariance.hpp"

namespace verikern::fast::random {
namespace {

using linalg::reproducible::LowerTriangle;
using linalg::reproducible::PanelMatrix;

Buffer<double> copy_mean(VectorView<double> mean, std::size_t size) {
  VERIKERN_ASSERT(mean.size == 0 || mean.size == size);
  Buffer<double> padded_mean(size + LowerTriangle::kPanelRows, 0.0);
  for (std::size_t j = 0; j < mean.size; ++j) padded_mean[j] = mean[j];
  require_finite(VectorView<double>(padded_mean.data(), mean.size), "mean");
  return padded_mean;
}

}  // namespace

AffineMap AffineMap::from_covariance(Call& call, VectorView<double> mean, MatrixView<double> cov) {
  Buffer<double> padded_mean = copy_mean(mean, cov.rows);
  return {std::move(padded_mean), factor_covariance(call, cov), cov.rows, cov.rows};
}

AffineMap AffineMap::from_factor(Call& call, VectorView<double> mean, MatrixView<double> factor,
                                 std::size_t point_count) {
  const auto rows = static_cast<double>(factor.rows), cols = static_cast<double>(factor.cols);
  const auto points = static_cast<double>(point_count);
  const double padded_rows = rows + LowerTriangle::kPanelRows;
  call.check_budget(8 * (padded_rows * (cols + 1) + points * (rows + cols)),
                    (rows + 1) * (cols + 1) * (points + 1), "the factor with its output");
  Buffer<double> padded_mean = copy_mean(mean, factor.rows);
  PanelMatrix panels(call, factor.rows, factor.cols);
  for_each_polled_index(call, factor.rows, factor.cols, [&](std::size_t i) {
    for (std::size_t k = 0; k < factor.cols; ++k) {
      const double entry = panels(i, k) = factor(i, k);
      if (std::isfinite(entry)) continue;
      fail(Status::invalid_argument, "factor is %s at row %zu, column %zu",
           std::isnan(entry) ? "NaN" : "infinite", i, k);
    }
  });
  return {std::move(padded_mean), std::move(panels), factor.rows, factor.cols};
}

void AffineMap::map_rows(Call& call, const double* inputs, double* outputs,
                         std::size_t row_count) const {
  // The entries of a Cholesky factor are below 2^512, so it cannot overflow.
  if (const auto* triangle = std::get_if<LowerTriangle>(&factor_)) {
    return apply_affine_map(call, *triangle, padded_mean_.data(), inputs, outputs, row_count);
  }
  VERIKERN_ASSERT(inputs != outputs);
  apply_affine_map(call, std::get<PanelMatrix>(factor_), padded_mean_.data(), inputs, outputs,
                   row_count);
  for_each_polled_index(call, row_count * output_size_, [&](std::size_t entry) {
    if (std::isfinite(outputs[entry])) return;
    fail(Status::unsupported, "mean + factor z overflows a double in row %zu of factor",
         entry % output_size_);
  });
}

}  // namespace verikern::fast::random
