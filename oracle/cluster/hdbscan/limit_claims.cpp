// Both sides of each of HDBSCAN's stated limits.
#include <algorithm>
#include <cmath>

#include "oracle/cluster/hdbscan/checker.hpp"
#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_limit_claims {
namespace {

constexpr HdbscanOptions kSmallestSizes{.min_cluster_size = 2, .min_samples = 1};
constexpr double kResolution = 0x1p-868;

void require_exact(const Matrix<double>& x, const HdbscanOptions& options, Trial& trial) {
  require_same_clustering(run_library_hdbscan(x.view(), options, trial.make_context()),
                          reference::hdbscan(x, options));
}

// One row has the largest magnitude, 2^exponent, and the others are near the resolution.
Case generate_nearly_equal_rows(Source& source) {
  Matrix<double> x(source.draw_integer(3, 7), source.draw_integer(1, 3));
  for (double& value : x.values) {
    value = source.pick({1, -1}) * source.pick({0.0, 0x1p-950, offset_by_ulps(kResolution, -1),
                                                kResolution, kResolution, 0.5});
  }
  x(source.draw_index(x.rows), source.draw_index(x.cols)) = source.pick({1, -1});
  const int exponent = source.pick({0, -100, 1000});
  return Case().set("x", scale_by_power_of_two(x, exponent)).set_integer("exponent", exponent);
}

void check_separation(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const double resolution = std::ldexp(kResolution, static_cast<int>(c.get_integer("exponent")));
  const auto is_inseparable = [&](std::size_t a, std::size_t b) {
    double max_magnitude = 0;
    for (std::size_t j = 0; j < x.cols; ++j) {
      if (x(a, j) != x(b, j))
        max_magnitude = std::max({max_magnitude, std::fabs(x(a, j)), std::fabs(x(b, j))});
    }
    return max_magnitude > 0 && max_magnitude < resolution;
  };
  const Result<Clustering> result = hdbscan(x.view(), kSmallestSizes);
  const std::string_view message = result.message();
  bool has_inseparable_rows = false, is_named = false;
  for (std::size_t a = 0; a < x.rows; ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (!is_inseparable(a, b)) continue;
      has_inseparable_rows = true;
      is_named = is_named || message.starts_with(std::format("rows {} and {} ", b, a));
    }
  }
  if (!has_inseparable_rows) return require_exact(x, kSmallestSizes, trial);
  require_error(result, Status::unsupported, "differ only");
  require(is_named, "'{}' does not name two such rows", message);
}

void check_spans(Trial& trial) {
  for (const double sign : {1, -1}) {
    const auto make_points = [&](double max_magnitude, double small_magnitude) {
      Matrix<double> x(3, 2);
      x.values = {0, sign * small_magnitude, sign * max_magnitude / 2, 0, sign * max_magnitude, 0};
      return x;
    };
    require_exact(make_points(offset_by_ulps(0x1p471, -1), 0x1p-1074), kSmallestSizes, trial);
    for (const double max_magnitude : {0x1p471, 0x1p1023}) {
      const double min_magnitude = std::ldexp(max_magnitude, -1492);
      require_exact(make_points(max_magnitude, min_magnitude), kSmallestSizes, trial);
      require_error(hdbscan(make_points(max_magnitude, offset_by_ulps(min_magnitude, -1)).view(),
                            kSmallestSizes),
                    Status::unsupported, "span");
    }
  }
  HdbscanOptions options = kSmallestSizes;
  options.metric = VERIKERN_METRIC_PRECOMPUTED;
  for (const double min_magnitude : {0x1p-1070, 0x1p-787}) {
    Matrix<double> x(3, 3, std::ldexp(min_magnitude, 1810));
    x(1, 0) = min_magnitude;
    require_exact(x, options, trial);
    x(1, 0) = offset_by_ulps(min_magnitude, -1);
    require_error(hdbscan(x.view(), options), Status::unsupported, "span");
  }
}

// Under Prim's rule, a cluster born at exactly epsilon stays selected while the leaves of its
// sibling merge into the root.
void check_epsilon_tie(Trial& trial) {
  Matrix<double> x(6, 1);
  x.values = {0, 1, 9, 10, 12, 13};
  for (const std::int32_t ties : {VERIKERN_TIES_TOGETHER, VERIKERN_TIES_PRIM}) {
    require_exact(x,
                  {.min_cluster_size = 2,
                   .min_samples = 1,
                   .cluster_selection_epsilon = 8,
                   .cluster_selection_method = VERIKERN_SELECT_LEAF,
                   .allow_single_cluster = 1,
                   .ties = ties},
                  trial);
  }
}

// More rows than fit in a leaf have the same rounded unit vector, but are not parallel.
void check_nearly_parallel_rows(Trial& trial) {
  constexpr double kSlope = 0.7;
  Source source = Source::from_seed(0);
  Matrix<double> x(0, 2);
  while (x.rows < 40) {
    const double first = 1 + source.draw_uniform(), second = first * kSlope;
    if (second / first != kSlope) continue;
    x.values.insert(x.values.end(), {first, second});
    ++x.rows;
  }
  require_exact(x, {.min_samples = 2, .metric = VERIKERN_METRIC_COSINE}, trial);
}

// The root is the most stable cluster, and has four rows.
void check_root_size(Trial& trial) {
  Matrix<double> x(4, 1);
  x.values = {0, 8, 17, 25};
  for (const std::int32_t ties : {VERIKERN_TIES_TOGETHER, VERIKERN_TIES_PRIM}) {
    HdbscanOptions options = kSmallestSizes;
    options.allow_single_cluster = 1;
    options.ties = ties;
    for (const std::int64_t max_cluster_size : {3, 4}) {
      options.max_cluster_size = max_cluster_size;
      require_exact(x, options, trial);
    }
  }
}

// Two tight groups are split along the first axis, one leaf each. That puts the last row in one
// leaf and its neighbours in the other, so the leaves are separated in only one direction.
void check_partly_separated_leaves(Trial& trial) {
  Matrix<double> x = scale_by_power_of_two(make_gaussian_points(131, 17), -3);
  for (std::size_t row = x.rows / 2; row < x.rows; ++row) {
    for (std::size_t col = 1; col < x.cols; ++col) x(row, col) += 10;
    if (row + 1 < x.rows) x(row, 0) += 14;
  }
  const reference::Clustering expected = reference::hdbscan(x, {});
  require_same_clustering(run_library_hdbscan(x.view(), {}, trial.make_context()), expected);
  for (double& value : x.values) value = -value;
  require_same_clustering(run_library_hdbscan(x.view(), {}, trial.make_context()), expected);
}

void check_limits(const Case&, Trial& trial) {
  check_root_size(trial);
  check_partly_separated_leaves(trial);
  check_epsilon_tie(trial);
  check_nearly_parallel_rows(trial);
  check_spans(trial);
  const double one = 1;
  const auto fit = [&](std::size_t rows, std::size_t cols) {
    return hdbscan({&one, rows, cols, 0, 0}, kSmallestSizes, {.max_bytes = 1});
  };
  constexpr std::size_t kRows = 1 << 30, kCols = 1 << 24;
  require_error(fit(kRows, 1), Status::over_budget, "max_bytes");
  require_error(fit(kRows + 1, 1), Status::over_budget, "rows, over the limit");
  require_error(fit(2, kCols), Status::over_budget, "max_bytes");
  require_error(fit(2, kCols + 1), Status::over_budget, "columns, over the limit");

  verikern_clustering out;
  require(
      VERIKERN_CALL(hdbscan)(nullptr, {&one, 6, 1, 0, 0}, nullptr, &out, nullptr) == VERIKERN_OK &&
          out.n_rows == 6,
      "the default options are rejected");
  VERIKERN_CALL(clustering_free)(&out);
  VERIKERN_CALL(clustering_free)(nullptr);
  require(out.n_rows == 0 && out.labels == nullptr, "a freed clustering is not cleared");
}

const Registration registration{
    {.name = "cluster.hdbscan_separation",
     .statement = "Points are rejected exactly if two rows differ only below the stated resolution",
     .generate = generate_nearly_equal_rows,
     .check = check_separation,
     .cases = 800,
     .tiers = {"cluster.tiny_coordinates"}},
    {.name = "cluster.hdbscan_limits",
     .statement =
         "HDBSCAN is exact up to each limit on size and range, and rejects input just beyond it",
     .generate = generate_empty_case,
     .check = check_limits,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_limit_claims
