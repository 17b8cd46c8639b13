#include "oracle/cluster/hdbscan/generators.hpp"

#include <algorithm>
#include <cmath>

#include "oracle/harness/doubles.hpp"

namespace verikern::oracle {
namespace {

template <class GetEntry>
Matrix<double> make_matrix(std::size_t rows, std::size_t cols, GetEntry get_entry) {
  Matrix<double> x(rows, cols);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) x(i, j) = get_entry(i, j);
  }
  return x;
}

Matrix<double> generate_blobs(Source& source, std::size_t rows, std::size_t cols,
                              int exponent_step) {
  const std::size_t count = 1 + source.draw_index(6);
  const Matrix<double> centres =
      make_matrix(count, cols, [&](std::size_t, std::size_t) { return 6 * source.draw_normal(); });
  std::size_t blob = 0;
  return make_matrix(rows, cols, [&](std::size_t, std::size_t j) {
    if (j == 0) blob = source.draw_index(count);
    const int exponent = exponent_step * static_cast<int>(blob);
    return std::ldexp(centres(blob, j) + source.draw_normal(), -exponent);
  });
}

// Multiples of (3, 4) t, whose lengths 5 t have 54 bits, with a tiny third coordinate that moves
// a length off the rounding midpoint by far less than double-double arithmetic resolves.
Matrix<double> generate_rounding_midpoints(Source& source, std::size_t rows, std::size_t cols) {
  return make_matrix(rows, cols, [&, t = 0.0](std::size_t i, std::size_t j) mutable {
    if (j == 0) t = static_cast<double>((std::int64_t{13} << 47) + source.draw_integer(0, 1 << 20));
    const double multiple = i % 2 == 0              ? t
                            : source.draw_one_in(3) ? 0x1p-70 * source.draw_integer(-1, 1)
                                                    : 0;
    return j < 2                   ? (3.0 + j) * multiple
           : source.draw_one_in(2) ? 0x1p-30 * source.draw_integer(-2, 2)
                                   : 0.0;
  });
}

Matrix<double> add_sentinels(Source& source, Matrix<double> x) {
  const double sentinel = source.pick({1e30, -1e17, 1e15, 1e13});
  for (double& value : x.values) value = source.draw_one_in(4) ? sentinel : value;
  return x;
}

Matrix<double> generate_points_of_kind(Source& source, std::uint64_t kind, std::size_t rows,
                                       std::size_t cols) {
  const auto generate_rounded_blobs = [&](double steps) {
    Matrix<double> x = generate_blobs(source, rows, cols, 0);
    for (double& value : x.values) value = std::round(value * steps) / steps;
    return x;
  };
  const auto span = static_cast<std::int64_t>(cols == 1 ? 2 * rows : 2 + source.draw_index(12));
  const auto generate_grid = [&](auto to_coordinate) {
    return make_matrix(rows, cols, [&](std::size_t, std::size_t) {
      return to_coordinate(static_cast<double>(source.draw_integer(0, span)));
    });
  };
  switch (kind) {
    case 0:
      return generate_grid([](double step) { return step; });
    case 1:
      return generate_blobs(source, rows, cols, 0);
    case 2:
      return generate_rounded_blobs(source.pick({1.0, 10.0, 0x1p14, 0x1p17, 0x1p22}));
    case 3:
      return generate_grid([](double step) { return step / 10; });
    case 4:  // near ties, up to the edges of the band in which estimates cannot order them
      return generate_grid([&, ulps = source.pick({2, 2, 20, 100, 400})](double step) {
        return offset_by_ulps(step + 1, source.draw_integer(-ulps, ulps));
      });
    case 5:
      return generate_blobs(source, rows, cols, source.pick({2, 20, 50}));
    case 6:
      return generate_rounding_midpoints(source, rows, cols);
    case 7:
      return make_matrix(rows, cols, [&](std::size_t i, std::size_t) {
        return std::ldexp(1 + source.draw_uniform(), 90 - static_cast<int>(i % 200 * 2));
      });
    case 8:  // one far sentinel value, from which distances to the other points tie
      return add_sentinels(source, generate_blobs(source, rows, cols, 0));
    case 9:  // exact multiples of a number that is not a power of two
      return make_matrix(rows, cols,
                         [&, factor = 1 + source.draw_uniform()](std::size_t, std::size_t) {
                           return factor * source.pick({0, 0, 1, -1, 2, 4, -8, 64});
                         });
    default:  // sparse: most distances are equal
      return make_matrix(rows, cols,
                         [&, value = source.pick({1.0, 0.1})](std::size_t, std::size_t) {
                           return source.draw_one_in(cols + 1) ? value : source.pick({0.0, -0.0});
                         });
  }
}

// Eight groups in a balanced tree. Each half of the tree is about as stable as its four groups, to
// within a few ulps, and more so than its two pairs of groups.
Matrix<double> generate_tied_stabilities(Source& source, std::size_t rows) {
  const double jitter = source.draw_one_in(2) ? source.draw_uniform() : 0;
  const double top = 1 / (1 + jitter),
               half = jitter == 0 ? 1 / 3.0 : 1 / (3 + source.draw_uniform());
  const double pair = 1 / (1 / half + 1);
  const double group =
      offset_by_ulps(1 / (1 / pair + (1 / half - 1 / top)), source.draw_integer(-2, 2));
  return make_matrix(rows, rows, [&](std::size_t i, std::size_t j) -> double {
    return j > i            ? NAN
           : i % 2 != j % 2 ? top
           : i % 4 != j % 4 ? half
           : i % 8 != j % 8 ? pair
                            : group;
  });
}

}  // namespace

Matrix<double> generate_points(Source& source, std::size_t rows, std::size_t cols) {
  const std::uint64_t kind = source.draw_index(11);
  const bool has_duplicates = source.draw_one_in(5);
  Source bulk = source.fork();
  Matrix<double> x = generate_points_of_kind(bulk, kind, rows, cols);
  const std::size_t original_count = 1 + bulk.draw_index(4);
  for (std::size_t i = original_count; has_duplicates && i < rows; ++i) {
    if (!bulk.draw_one_in(3)) std::copy_n(&x(bulk.draw_index(original_count), 0), cols, &x(i, 0));
  }
  return x;
}

Matrix<double> make_gaussian_points(std::size_t rows, std::size_t cols) {
  Source source = Source::from_seed(rows);
  return make_matrix(rows, cols, [&](std::size_t, std::size_t) { return source.draw_normal(); });
}

Matrix<double> generate_distance_matrix(Source& source, std::size_t rows) {
  const std::size_t groups = 1 + source.draw_index(5);
  const std::uint64_t kind = source.draw_index(6);
  Source bulk = source.fork();
  if (kind >= 4) return generate_tied_stabilities(bulk, rows);
  return make_matrix(rows, rows, [&](std::size_t i, std::size_t j) -> double {
    if (j >= i) return j == i ? bulk.pick({0.0, 1.0, -1.0}) : NAN;
    const double separation =
        i % groups == j % groups ? 1 : 2 + static_cast<double>(i % groups % 2);
    if (kind == 0) return std::ldexp(1.0, static_cast<int>(2 * separation + bulk.draw_index(2)));
    if (kind == 1) return separation * (bulk.draw_one_in(20) ? -0.0 : 0.5 + bulk.draw_uniform());
    if (kind == 2)
      return offset_by_ulps(std::ldexp(3.0, static_cast<int>(separation)),
                            bulk.draw_integer(-2, 2));
    return separation * static_cast<double>(bulk.draw_integer(1, 8));
  });
}

Matrix<double> scale_by_power_of_two(Matrix<double> x, int exponent) {
  for (double& value : x.values) value = std::ldexp(value, exponent);
  return x;
}

Matrix<double> randomize_scale(Source& source, Matrix<double> x) {
  double max_magnitude = 0;
  for (const double value : x.values) {
    if (std::isfinite(value)) max_magnitude = std::max(max_magnitude, std::fabs(value));
  }
  if (max_magnitude == 0 || !source.draw_one_in(3)) return x;
  const auto target_exponent =
      source.pick<std::int64_t>({1023, -1022, -1060, source.draw_integer(-1074, 1023)});
  return scale_by_power_of_two(std::move(x),
                               static_cast<int>(target_exponent) - std::ilogb(max_magnitude));
}

Case make_hdbscan_case(Matrix<double> x, const verikern_hdbscan_options& options) {
  Case c;
  return c.set("x", std::move(x))
      .set_integer("min_cluster_size", options.min_cluster_size)
      .set_integer("min_samples", options.min_samples)
      .set_real("cluster_selection_epsilon", options.cluster_selection_epsilon)
      .set_integer("max_cluster_size", options.max_cluster_size)
      .set_integer("metric", options.metric)
      .set_integer("cluster_selection_method", options.cluster_selection_method)
      .set_integer("allow_single_cluster", options.allow_single_cluster)
      .set_integer("ties", options.ties)
      .set_real("p", options.p)
      .set_real("alpha", options.alpha)
      .set_integer("n_rows", options.n_rows)
      .set_real("max_distance", options.max_distance)
      .set_integer("with_spanning_tree", options.with_spanning_tree);
}

verikern_hdbscan_options read_hdbscan_options(const Case& c) {
  const auto read_enum = [&](const char* name) {
    return static_cast<std::int32_t>(c.get_integer_or(name, 0));
  };
  return {c.get_integer_or("min_cluster_size", 0),
          c.get_integer_or("min_samples", 0),
          c.get_real_or("cluster_selection_epsilon", 0),
          c.get_integer_or("max_cluster_size", 0),
          read_enum("metric"),
          read_enum("cluster_selection_method"),
          read_enum("allow_single_cluster"),
          read_enum("ties"),
          c.get_real_or("p", 0),
          c.get_real_or("alpha", 0),
          c.get_integer_or("n_rows", 0),
          c.get_real_or("max_distance", 0),
          read_enum("with_spanning_tree")};
}

verikern_hdbscan_options generate_hdbscan_sizes(Source& source, std::size_t rows) {
  if (rows >= 5 && source.draw_one_in(8)) return {};
  const auto n = static_cast<std::int64_t>(rows);
  const std::int64_t size = source.draw_integer(2, source.draw_one_in(8) ? n + 1 : 6);
  const std::int64_t samples =
      source.draw_integer(1, std::min<std::int64_t>(n, source.pick({3, 8, 8, 100})));
  return {size, size <= std::min<std::int64_t>(n, 100) && source.draw_one_in(4) ? 0 : samples};
}

verikern_hdbscan_options generate_hdbscan_options(Source& source, const Matrix<double>& x,
                                                  std::int32_t metric) {
  verikern_hdbscan_options options = generate_hdbscan_sizes(source, x.rows);
  options.metric = metric;
  options.ties = source.draw_one_in(3) ? VERIKERN_TIES_PRIM : VERIKERN_TIES_TOGETHER;
  options.cluster_selection_method =
      source.draw_one_in(4) ? VERIKERN_SELECT_LEAF : VERIKERN_SELECT_EOM;
  options.allow_single_cluster = source.draw_one_in(3) ? 1 : 0;
  if (source.draw_one_in(4)) options.max_cluster_size = source.draw_integer(1, x.rows);
  if (source.draw_one_in(3)) {
    // Often a level of the tree exactly, where the data are integers or distances.
    const double entry = x(1 + source.draw_index(x.rows - 1), 0);
    const double distance =
        std::fabs(metric == VERIKERN_METRIC_PRECOMPUTED ? entry : entry - x(0, 0));
    const double epsilon =
        source.pick({distance, distance / 4, 1.0, 2.0, 3.0, std::fabs(draw_edge_double(source))});
    options.cluster_selection_epsilon = std::isfinite(epsilon) ? epsilon : 1;
  }
  return options;
}

}  // namespace verikern::oracle
