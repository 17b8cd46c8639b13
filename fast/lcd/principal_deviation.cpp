#include "lcd/principal_deviation.hpp"

#include <cmath>
#include <utility>

#include "core/polling.hpp"
#include "linalg/blas1.hpp"
#include "linalg/lanczos.hpp"
#include "random/random.hpp"

namespace verikern::fast::lcd {

double compute_principal_deviation(Call& call, const PointSet& set) {
  Buffer<double> start(simd::pad_count(set.dim), 0.0);
  random::Generator generator = random::seed_generator(0);
  random::fill_normals(call, generator, start.data(), set.dim);

  const Buffer<double> projections(set.stride);
  const auto multiply_by_covariance = [&](const double* x, double* product) {
    fill_polling(call, projections.data(), set.stride, 0);
    for_each_polled_index(call, set.dim, set.stride, [&](std::size_t k) {
      linalg::axpy(call, x[k], set.column(k), projections.data(), set.stride);
    });
    for (std::size_t i = 0; i < set.stored_count; ++i) projections[i] *= set.weights[i];
    for_each_polled_index(call, set.dim, set.stride, [&](std::size_t k) {
      product[k] =
          linalg::dot(call, set.column(k), projections.data(), set.stride) / set.total_weight;
    });
  };
  return std::sqrt(
      linalg::compute_max_eigenvalue(call, set.dim, std::move(start), multiply_by_covariance));
}

}  // namespace verikern::fast::lcd
