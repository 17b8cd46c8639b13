#include "lcd/point_set.hpp"

#include "core/polling.hpp"
#include "lcd/compensated_sum.hpp"

namespace verikern::fast::lcd {

PointSet::PointSet(Call& call, PointSetShape shape)
    : PointSetShape(shape),
      stored_count(free_count + get_origin_count()),
      stride(get_column_stride(stored_count)),
      coordinates(allocate_zeros<double>(call, dim * stride)),
      weights(stride),
      squared_norms(stride),
      total_weight(static_cast<double>(get_point_count())) {
  VERIKERN_ASSERT(dim > 0 && free_count > 0);
  fill_polling(call, weights.data(), free_count, 1);
  std::fill(weights.begin() + free_count, weights.end(), 0.0);
  if (get_origin_count() != 0) weights[free_count] = 0.5;
}

Buffer<double> export_rows(Call& call, const PointSet& set) {
  Buffer<double> rows(set.get_point_count() * set.dim);
  double* const free_rows = std::fill_n(rows.data(), set.get_origin_count() * set.dim, 0.0);
  double* const mirrored_rows = free_rows + set.free_count * set.dim;
  for_each_polled_index(call, set.free_count, set.dim, [&](std::size_t i) {
    for (std::size_t k = 0; k < set.dim; ++k) {
      free_rows[i * set.dim + k] = set.at(i, k);
      if (set.is_mirrored()) mirrored_rows[i * set.dim + k] = -set.at(i, k);
    }
  });
  return rows;
}

double compute_weighted_mean(Call& call, const PointSet& set, const double* values, double offset) {
  CompensatedSum sum;
  for_each_polled_index(call, set.stored_count, 1,
                        [&](std::size_t i) { sum.add(set.weights[i] * (values[i] - offset)); });
  return static_cast<double>(set.get_multiplicity()) * sum.get_value() / set.total_weight;
}

}  // namespace verikern::fast::lcd
