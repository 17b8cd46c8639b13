#include "cluster/stability/distance_table.hpp"

#include <algorithm>
#include <numeric>

#include "cluster/hdbscan/distance.hpp"
#include "cluster/hdbscan/prim.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::stability {

using hdbscan::Index;

DistanceTable::DistanceTable(Call& call, MatrixView<double> x)
    : row_count_(x.rows),
      stride_(simd::pad_count(row_count_)),
      distances_(allocate_zeros<double>(call, row_count_ * stride_)),
      ranks_(stride_),
      sorted_neighbours_(row_count_ * row_count_) {
  call.record_tier("cluster.distance_table");
  std::iota(ranks_.begin(), ranks_.end(), 0.0);
  const hdbscan::Points points = hdbscan::normalize_points(call, x);
  const auto for_each_row_in_parallel = [&](auto task) {
    constexpr std::size_t kRowsPerTask = 16;
    const std::size_t task_count = (row_count_ + kRowsPerTask - 1) / kRowsPerTask;
    call.parallel_for(task_count, [&](std::size_t index, std::size_t /*worker*/) {
      call.poll();
      PollCounter poll_counter(call);
      const std::size_t end = std::min(row_count_, (index + 1) * kRowsPerTask);
      for (std::size_t row = index * kRowsPerTask; row < end; ++row) {
        task(row);
        poll_counter.add_work(row * points.dimension);
      }
    });
  };
  const auto n = static_cast<double>(row_count_);
  call.consume_work(n * n * static_cast<double>(points.dimension) / 2, hdbscan::kJobName);
  for_each_row_in_parallel([&](std::size_t row) {
    hdbscan::compute_distance_row(call, points, row, row, &distances_[row * stride_]);
  });
  for_each_row_in_parallel([&](std::size_t row) {
    double* distances = &distances_[row * stride_];
    for (std::size_t col = row + 1; col < row_count_; ++col) {
      distances[col] = distances_[col * stride_ + row];
    }
    hdbscan::sort_indices(call, {distances, row_count_}, &sorted_neighbours_[row * row_count_]);
  });
}

hdbscan::Dendrogram DistanceTable::link_rows(Call& call, std::span<const Index> rows,
                                             std::size_t min_samples) const {
  VERIKERN_ASSERT(min_samples >= 1 && min_samples <= rows.size());
  call.consume_work(static_cast<double>(rows.size() * row_count_), hdbscan::kJobName);
  constexpr Index kNotDrawn = UINT32_MAX;
  const Buffer<Index> index_of_row(row_count_, kNotDrawn);
  for (Index index = 0; index < rows.size(); ++index) index_of_row[rows[index]] = index;

  hdbscan::PrimState state(row_count_);
  for (const Index row : rows) {
    // Advances to just past the min_samples-th drawn neighbour, in steps that cannot overshoot.
    const Index* neighbour = &sorted_neighbours_[row * row_count_];
    for (std::size_t missing_count = min_samples; missing_count > 0;) {
      for (const Index* end = neighbour + missing_count; neighbour != end; ++neighbour) {
        missing_count -= index_of_row[*neighbour] != kNotDrawn ? 1 : 0;
      }
    }
    state.core_distances[row] = distances_[row * stride_ + neighbour[-1]];
  }
  const auto get_distances = [&](std::size_t row, double /*core_distance*/) -> const double* {
    return &distances_[row * stride_];
  };
  hdbscan::Dendrogram dendrogram =
      hdbscan::link_by_prim(call, state, rows.size(), ranks_.data(), get_distances, {});
  for (Index& row : dendrogram.rows) row = index_of_row[row];
  return dendrogram;
}

}  // namespace verikern::fast::cluster::stability
