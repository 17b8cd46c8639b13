#include "random/multivariate.hpp"

#include <algorithm>

#include "random/affine_map.hpp"
#include "random/covariance.hpp"

namespace verikern::fast::random {
namespace {

void require_matching_mean(VectorView<double> mean, MatrixView<double> matrix, const char* name) {
  if (mean.size == matrix.rows) return;
  fail(Status::invalid_argument, "mean has %zu entries but %s is %zu x %zu", mean.size, name,
       matrix.rows, matrix.cols);
}

Buffer<double> draw_mapped_normals(Call& call, Generator& generator, const AffineMap& map,
                                   std::size_t count) {
  const std::size_t dimension = map.get_output_size(), normal_count = map.get_input_size();
  if (dimension == 0) return {};
  // A block of normals is transformed while it is in the cache. The stream is sequential, so
  // threads help only in high dimensions, where the product is most of the work.
  constexpr std::size_t kBlockEntries = 1 << 14, kRowMultiple = 64, kMinParallelDimension = 128;
  const std::size_t block_rows =
      kRowMultiple * (1 + kBlockEntries / (kRowMultiple * std::max(dimension, normal_count)));
  const std::size_t batch_rows =
      block_rows * (dimension >= kMinParallelDimension ? call.threads() : 1);
  Buffer<double> draws(count * dimension), scratch;
  if (!map.can_map_in_place()) scratch = Buffer<double>(std::min(batch_rows, count) * normal_count);
  for (std::size_t first = 0; first < count; first += batch_rows) {
    if (first != 0) call.report_progress(static_cast<double>(first) / static_cast<double>(count));
    const std::size_t row_count = std::min(batch_rows, count - first);
    double* const batch = &draws[first * dimension];
    double* const normals = map.can_map_in_place() ? batch : scratch.data();
    fill_normals(call, generator, normals, row_count * normal_count);
    const std::size_t block_count = (row_count + block_rows - 1) / block_rows;
    call.parallel_for(block_count, [&](std::size_t block, std::size_t) {
      const std::size_t first_row = block * block_rows;
      map.map_rows(call, normals + first_row * normal_count, batch + first_row * dimension,
                   std::min(block_rows, row_count - first_row));
    });
  }
  return draws;
}

}  // namespace

Buffer<double> draw_multivariate_normal(Call& call, Generator& generator, VectorView<double> mean,
                                        MatrixView<double> cov, std::size_t count) {
  check_covariance_budget(call, cov, count);
  require_matching_mean(mean, cov, "cov");
  return draw_mapped_normals(call, generator, AffineMap::from_covariance(call, mean, cov), count);
}

Buffer<double> draw_normal_from_factor(Call& call, Generator& generator, VectorView<double> mean,
                                       MatrixView<double> factor, std::size_t count) {
  require_matching_mean(mean, factor, "factor");
  return draw_mapped_normals(call, generator, AffineMap::from_factor(call, mean, factor, count),
                             count);
}

}  // namespace verikern::fast::random
