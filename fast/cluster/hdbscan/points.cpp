#include "cluster/hdbscan/points.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/coordinate_scans.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/policy.hpp"
#include "core/arguments.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// A double of at least this magnitude differs from every other double by at least 2^-451.
constexpr double kMinSeparatingMagnitude = 0x1p-398;
constexpr int kMinNormalExponent = -1022;

struct ColumnStatistics {
  std::size_t index;
  double min, max, min_nonzero_magnitude;
};

Points allocate_points(std::size_t count, std::size_t dimension) {
  // An odd number of cache lines keeps the columns in different cache sets.
  Points points{count, dimension, simd::pad_count(count) | simd::kMaxLanes};
  points.values = Buffer<double>(points.stride * (dimension + 1));
  return points;
}

void number_rows(Call& call, const Points& points) {
  for_each_polled_index(call, points.stride, [row_numbers = points.get_row_numbers()](auto row) {
    row_numbers[row] = static_cast<Index>(row);
  });
}

// The last coordinate of a direction is dropped if no row needs it, unless `keeps_all_axes`.
Points make_unit_vectors(Call& call, MatrixView<double> x, bool keeps_all_axes) {
  Directions directions(x.rows, x.cols);
  for_each_chunk(call, x.rows, [&](std::size_t begin, std::size_t end) {
    for_each_polled_index(call, end - begin, x.cols, [&](std::size_t offset) {
      directions.store_row(call, begin + offset, x.row(begin + offset));
    });
  });
  for_each_polled_index(call, x.rows, [&](std::size_t row) {
    keeps_all_axes = keeps_all_axes || directions.is_zero_row(row);
  });
  Points points = allocate_points(x.rows, x.cols + (keeps_all_axes ? 1 : 0));
  points.absolute_errors = Buffer<double>(x.rows);
  for_each_chunk(call, points.stride, [&](std::size_t chunk_begin, std::size_t chunk_end) {
    constexpr std::size_t kTileRows = simd::kMaxLanes;
    const std::size_t width = simd::pad_count(directions.get_dimension());
    const Buffer<double> tile(kTileRows * width);
    for_each_polled_index(
        call, (chunk_end - chunk_begin) / kTileRows, tile.size(), [&](std::size_t index) {
          const std::size_t begin = chunk_begin + index * kTileRows;
          for (std::size_t row = begin; row < begin + kTileRows; ++row) {
            double* coordinates = &tile[(row - begin) * width];
            if (row < x.rows) {
              points.absolute_errors[row] = directions.write_unit_vector(call, row, coordinates);
            } else {
              std::fill_n(coordinates, width, 0.0);
            }
          }
          for (std::size_t axis = 0; axis < points.dimension; ++axis) {
            double* column = points.get_column(axis) + begin;
            for (std::size_t i = 0; i < kTileRows; ++i) column[i] = tile[i * width + axis];
          }
        });
  });
  points.directions = std::move(directions);
  number_rows(call, points);
  return points;
}

Points copy_points(Call& call, MatrixView<double> x) {
  Points points = allocate_points(x.rows, x.cols);
  for_each_chunk(call, points.stride, [&, x](std::size_t chunk_begin, std::size_t chunk_end) {
    PollCounter poll_counter(call);
    for (std::size_t begin = chunk_begin; begin < chunk_end; begin += policy::kPointTileRows) {
      const std::size_t end = std::min(chunk_end, begin + policy::kPointTileRows);
      const std::size_t padding_begin = std::min(end, x.rows);
      for (std::size_t col = 0; col < x.cols; ++col) {
        double* column = points.get_column(col);
        std::size_t row = begin;
        for (; row < padding_begin; ++row) column[row] = x(row, col);
        for (; row < end; ++row) column[row] = 0;
        poll_counter.add_work(policy::kPointTileRows);
      }
    }
  });
  return points;
}

// Rejects NaN and infinity.
Buffer<ColumnStatistics> measure_columns(Call& call, const Points& points) {
  Buffer<ColumnStatistics> statistics(points.dimension);
  bool is_finite = true;
  for_each_polled_index(call, points.dimension, points.count, [&](std::size_t col) {
    const ValueRange range = measure_range(call, {points.get_column(col), points.count});
    statistics[col] = {col, range.min, range.max, range.min_nonzero_magnitude};
    is_finite = is_finite && range.is_finite;
  });
  if (!is_finite) {
    require_finite(MatrixView<double>(points.get_column(0), points.count, points.dimension, 1,
                                      static_cast<std::ptrdiff_t>(points.stride)),
                   "x");
  }
  return statistics;
}

// Scales the listed columns exactly, and moves them to the front.
void keep_scaled_columns(Call& call, std::span<const ColumnStatistics> columns, int top_exponent,
                         Points& points) {
  double max_magnitude = 0, min_magnitude = kInfinity;
  for (const ColumnStatistics& column : columns) {
    max_magnitude = std::max({max_magnitude, std::fabs(column.min), std::fabs(column.max)});
    min_magnitude = std::min(min_magnitude, column.min_nonzero_magnitude);
  }
  if (max_magnitude == 0) max_magnitude = min_magnitude = 1;
  const int exponent = top_exponent - std::ilogb(max_magnitude);
  if (exponent < 0 && std::ilogb(min_magnitude) + exponent < kMinNormalExponent) {
    fail(Status::unsupported, "the magnitudes in x, from %g to %g, span more than 2^%d",
         min_magnitude, max_magnitude, top_exponent + 1020);
  }
  const auto scale = [=](double value) { return arith::scale_by_power_of_two(value, exponent); };
  points.dimension = columns.size();
  points.exponent = exponent;
  points.min_magnitude = scale(min_magnitude);
  for (const ColumnStatistics& column : columns) {
    const double width = scale(column.max) - scale(column.min);
    points.squared_diameter += width * width;
  }
  for_each_chunk(call, points.count, [&](std::size_t begin, std::size_t end) {
    PollCounter poll_counter(call);
    for (std::size_t axis = 0; axis < columns.size(); ++axis) {
      const double* source = points.get_column(columns[axis].index);
      std::transform(source + begin, source + end, points.get_column(axis) + begin, scale);
      poll_counter.add_work(end - begin);
    }
  });
}

// Rejects two rows that differ only in coordinates below kMinSeparatingMagnitude.
void require_separation(Call& call, const Points& points) {
  PollCounter poll_counter(call);
  const auto compare_rows = [&](Index a, Index b, double min_compared_magnitude) {
    poll_counter.add_work(points.dimension);
    for (std::size_t axis = 0; axis < points.dimension; ++axis) {
      const double u = points.get_column(axis)[a], v = points.get_column(axis)[b];
      if (u != v && std::max(std::fabs(u), std::fabs(v)) >= min_compared_magnitude) {
        return u < v ? -1 : 1;
      }
    }
    return 0;
  };
  const Buffer<Index> order(points.count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](Index a, Index b) { return compare_rows(a, b, kMinSeparatingMagnitude) < 0; });
  for (std::size_t rank = 1; rank < points.count; ++rank) {
    const Index a = order[rank - 1], b = order[rank];
    if (compare_rows(a, b, kMinSeparatingMagnitude) == 0 && compare_rows(a, b, 0) != 0) {
      fail(Status::unsupported,
           "rows %u and %u of x differ only in values under 2^-860 of its largest magnitude", a, b);
    }
  }
}

}  // namespace

Points normalize_points(Call& call, MatrixView<double> x, const Metric& metric) {
  if (metric.is_cosine()) return make_unit_vectors(call, x, false);
  Points points = copy_points(call, x);
  const Buffer<ColumnStatistics> statistics = measure_columns(call, points);
  // A constant column may have any magnitude, so it is dropped before the scale is chosen.
  const std::span<const ColumnStatistics> varying_columns(
      statistics.begin(),
      std::remove_if(statistics.begin(), statistics.end(),
                     [](const auto& column) { return column.min == column.max; }));
  if (varying_columns.empty()) {
    points.dimension = 1;
    std::fill_n(points.get_column(0), points.count, 0.0);
  } else {
    keep_scaled_columns(call, varying_columns, kMaxCoordinateExponent, points);
    if (points.min_magnitude < kMinSeparatingMagnitude) {
      call.record_tier("cluster.tiny_coordinates");
      require_separation(call, points);
    }
  }
  number_rows(call, points);
  return points;
}

Points scale_points(Call& call, MatrixView<double> x, const Metric& metric) {
  if (metric.is_cosine()) return make_unit_vectors(call, x, true);
  Points points = copy_points(call, x);
  keep_scaled_columns(call, measure_columns(call, points), kIndexedCoordinateExponent, points);
  number_rows(call, points);
  return points;
}

}  // namespace verikern::fast::cluster::hdbscan
