#include "oracle/cluster/hdbscan/metric_cases.hpp"

#include <algorithm>
#include <cmath>

#include "oracle/harness/doubles.hpp"

namespace verikern::oracle {
namespace {

// Rows that are nearly parallel to a few directions, down to angles that only the floor resolves.
void make_rows_nearly_parallel(Source& source, Matrix<double>& x) {
  const Matrix<double> directions = x;
  const std::size_t direction_count = std::min<std::size_t>(x.rows, 1 + source.draw_index(3));
  const int exponent = source.pick({-12, -24, -36, -52, -100, -300, -1000});
  const bool is_near_axis = source.draw_one_in(2);
  for (std::size_t i = 0; i < x.rows; ++i) {
    const std::size_t direction = source.draw_index(direction_count);
    const double factor = source.pick({1.0, 3.0, 0.1, -1.0});
    for (std::size_t j = 0; j < x.cols; ++j) {
      const double base = is_near_axis ? (j == direction ? 1 : 0) : directions(direction, j);
      x(i, j) =
          factor * base + std::ldexp(source.draw_one_in(4) ? 0 : source.draw_normal(), exponent);
    }
  }
}

// From (1, 0, 0), the row (1, 2^54, 0) is just above the distance 1 - 2^-54, which is a midpoint.
void make_cosine_midpoints(Source& source, Matrix<double>& x) {
  x = Matrix<double>(x.rows, 3, 0);
  for (std::size_t i = 0; i < x.rows; ++i) {
    x(i, 0) = i % 2 == 0 ? 1 : source.pick({1, 3, -2, -6});
    x(i, 1) = i % 2 == 0 ? 0 : 0x1p54;
    x(i, 2) = i % 2 == 0 ? 0 : static_cast<double>(source.draw_integer(0, 2));
  }
}

// (3, 4, 5) t has the 3-norm 6 t, and eight equal differences have the 1.5-norm 4 t. Both can be
// midpoints, and a tiny coordinate moves them to either side.
void make_minkowski_midpoints(Source& source, Matrix<double>& x, double p) {
  x = Matrix<double>(x.rows, 9, 0);
  for (std::size_t i = 0; i < x.rows; ++i) {
    const auto t = static_cast<double>((std::int64_t{3} << 49) + source.draw_integer(0, 1 << 20));
    for (std::size_t j = 0; j < 8; ++j) {
      if (p == 3) x(i, j) = j >= 3 ? 0 : (3.0 + j) * (i % 2 == 0 ? t : 0.5);
      if (p != 3) x(i, j) = i % 2 == 0 ? 4 * t : 0.5;
    }
    x(i, 8) = source.pick({0.0, 0.0, 0x1p-20, 1.0});
  }
}

// The sum of the first two differences is a midpoint, and a third one, too small for the tail of a
// double-word sum, moves it to either side.
void make_manhattan_midpoints(Source& source, Matrix<double>& x) {
  x = Matrix<double>(x.rows, 2, 0);
  for (std::size_t i = 0; i < x.rows; ++i) {
    x(i, 0) = i % 2 == 0 ? offset_by_ulps(1, source.draw_integer(0, 3)) : 0;
    x(i, 1) = i % 2 == 0 ? 0x1p-53 : 0x1p-200 * source.draw_integer(-1, 1);
  }
}

}  // namespace

MetricCase generate_metric_points(Source& source, std::size_t rows, std::size_t cols) {
  verikern_hdbscan_options options{
      .metric = source.pick<std::int32_t>({VERIKERN_METRIC_COSINE, VERIKERN_METRIC_COSINE,
                                           VERIKERN_METRIC_MANHATTAN, VERIKERN_METRIC_CHEBYSHEV,
                                           VERIKERN_METRIC_MINKOWSKI, VERIKERN_METRIC_EUCLIDEAN})};
  if (options.metric == VERIKERN_METRIC_MINKOWSKI) {
    options.p = source.pick<double>({3, 3, 4, 7, 1.5, 1.5, 1 + 9 * source.draw_uniform(),
                                     source.pick<double>({1, 2, 64, 63.5, INFINITY})});
    if (options.p != std::trunc(options.p) || options.p == 64)
      rows = std::min<std::size_t>(rows, 12);
  }
  Matrix<double> x = generate_points(source, rows, cols);
  const std::size_t variant = source.draw_index(6);
  Source bulk = source.fork();
  if (options.metric == VERIKERN_METRIC_COSINE && variant >= 4) make_rows_nearly_parallel(bulk, x);
  if (options.metric == VERIKERN_METRIC_COSINE && variant == 3 && rows < 30)
    make_cosine_midpoints(bulk, x);
  if (options.metric == VERIKERN_METRIC_MANHATTAN && variant == 5)
    make_manhattan_midpoints(bulk, x);
  if ((options.p == 3 || options.p == 1.5) && variant >= 4)
    make_minkowski_midpoints(bulk, x, options.p);
  return {randomize_scale(source, x), options};
}

MetricCase generate_point_case(Source& source, std::size_t max_rows) {
  const bool is_wide = source.draw_one_in(8);
  const std::size_t rows = source.draw_size(2, is_wide ? max_rows / 2 : max_rows, 4 * max_rows);
  const MetricCase points = generate_metric_points(
      source, rows, is_wide ? source.draw_integer(5, 40) : source.draw_integer(1, 4));
  MetricCase result{points.x, generate_hdbscan_options(source, points.x, points.options.metric)};
  result.options.p = points.options.p;
  if (source.draw_one_in(4)) result.options.alpha = source.pick({0.5, 1.3, 3.0, 0x1p-20, 0x1p20});
  Matrix<double>& x = result.x;
  for (std::size_t count = source.draw_one_in(6) ? 3 : 0; count > 0; --count) {
    const double filler = x.values.back();
    const auto first =
        x.values.insert(x.values.begin() + source.draw_index(++x.rows) * x.cols, x.cols, filler);
    for (int i = 0; i < 2; ++i) first[source.draw_index(x.cols)] = draw_non_finite_double(source);
  }
  return result;
}

MetricCase generate_distance_case(Source& source, std::size_t max_rows) {
  Matrix<double> x = randomize_scale(
      source, generate_distance_matrix(source, source.draw_size(2, max_rows, 4 * max_rows)));
  verikern_hdbscan_options options =
      generate_hdbscan_options(source, x, VERIKERN_METRIC_PRECOMPUTED);
  if (source.draw_one_in(4)) options.alpha = source.pick({0.5, 1.3, 3.0, 0x1p-20, 0x1p20});
  const double absent_fraction = source.pick({0.0, 0.3, 0.8, 0.95});
  const std::size_t component_count = source.pick({1, 1, 2, 3});
  const bool is_edge_list = source.draw_one_in(2), has_max_distance = source.draw_one_in(3);
  Source bulk = source.fork();
  Matrix<double> edges(0, 3);
  for (std::size_t i = 0; i < x.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (bulk.draw_one_in(100)) x(i, j) = bulk.pick({-0x1p-18, -0x1p-53});
      if (bulk.draw_uniform() < absent_fraction || i % component_count != j % component_count)
        x(i, j) = INFINITY;
      // A pair is listed in either order, and at times again with a greater distance or as a loop.
      const auto a = static_cast<double>(i), b = static_cast<double>(j);
      if (x(i, j) < INFINITY)
        edges.values.insert(edges.values.end(),
                            {(i + j) % 2 == 0 ? a : b, (i + j) % 2 == 0 ? b : a, x(i, j)});
      if (bulk.draw_one_in(9))
        edges.values.insert(edges.values.end(), {b, bulk.pick({a, b}), 2 * std::fabs(x(i, j))});
    }
  }
  if (!is_edge_list) return {x, options};
  edges.rows = edges.values.size() / 3;
  options.metric = VERIKERN_METRIC_EDGE_LIST;
  options.n_rows = static_cast<std::int64_t>(x.rows);
  if (has_max_distance && edges.rows != 0 && std::isfinite(edges(0, 2)) && edges(0, 2) > 0)
    options.max_distance = edges(0, 2);
  return {edges, options};
}

}  // namespace verikern::oracle
