// The tiers that each kind of input reaches in HDBSCAN, and their work.
#include <cmath>
#include <numeric>

#include "oracle/cluster/call_checks.hpp"
#include "oracle/cluster/hdbscan/checker.hpp"
#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_method_claims {
namespace {

auto make_fit_job(const Matrix<double>& x, HdbscanOptions options = {}, std::int32_t threads = 1) {
  return [=, &x](Context context) {
    context.threads = threads;
    return hdbscan(x.view(), options, context);
  };
}

Matrix<double> round_coordinates(Matrix<double> x, double steps) {
  for (double& value : x.values) value = std::round(value * steps) / steps;
  return x;
}

template <class GetCoordinate>
Matrix<double> make_line(std::size_t rows, GetCoordinate get_coordinate) {
  Matrix<double> x(rows, 1);
  for (int i = 0; i < std::ssize(x.values); ++i) x.values[i] = get_coordinate(i);
  return x;
}

void check_tiers() {
  for (const std::size_t cols : {1, 3, 8}) {
    require_tiers(
        "ordinary points", {},
        {"cluster.duplicate_points", "cluster.neighbour_list_overflow", "cluster.exact_distance",
         "cluster.exact_stability", "cluster.lattice", "cluster.vectorized_distance",
         "cluster.median_split", "cluster.neighbour_quickselect", "cluster.parallel_sort",
         "cluster.parallel_tree_build", "cluster.tiny_coordinates", "cluster.scaled_lattice"},
        make_fit_job(make_gaussian_points(cols == 3 ? 3000 : 300, cols), {.min_samples = 3}));
  }
  const Matrix<double> x = make_gaussian_points(300, 3);
  require_tiers("many points on threads", {"cluster.parallel_sort", "cluster.parallel_tree_build"},
                {"cluster.median_split"}, make_fit_job(make_gaussian_points(3000, 2), {}, 2));
  require_tiers("few points on threads", {},
                {"cluster.parallel_sort", "cluster.parallel_tree_build"}, make_fit_job(x, {}, 2));
  require_tiers("wide rows", {"cluster.vectorized_distance"}, {"cluster.exact_distance"},
                make_fit_job(make_gaussian_points(40, 37)));
  require_tiers("a large min_samples", {"cluster.neighbour_quickselect"}, {},
                make_fit_job(x, {.min_samples = 100}));
  require_tiers(
      "small integers", {"cluster.lattice"},
      {"cluster.neighbour_list_overflow", "cluster.exact_distance", "cluster.tiny_coordinates"},
      make_fit_job(scale_by_power_of_two(round_coordinates(x, 256), 8)));
  require_tiers("tied decimals", {"cluster.neighbour_list_overflow"}, {"cluster.lattice"},
                make_fit_job(round_coordinates(x, 5), {.min_samples = 8}));
  Matrix<double> one_hot(400, 40, 0);
  for (std::size_t row = 0; row < one_hot.rows; ++row)
    one_hot(row, row % 19) = one_hot(row, 19 + row % 21) = 0.7;
  require_tiers("scaled one-hot rows", {"cluster.scaled_lattice"},
                {"cluster.neighbour_list_overflow"}, make_fit_job(one_hot));
  require_tiers("scaled one-hot rows under Manhattan", {"cluster.scaled_lattice"},
                {"cluster.exact_manhattan"},
                make_fit_job(one_hot, {.metric = VERIKERN_METRIC_MANHATTAN}));
  require_tiers("ordinary angles", {},
                {"cluster.small_angle", "cluster.exact_cosine", "cluster.excluded_rows"},
                make_fit_job(x, {.metric = VERIKERN_METRIC_COSINE}));
  require_tiers("ordinary powers", {}, {"cluster.exact_minkowski"},
                make_fit_job(x, {.metric = VERIKERN_METRIC_MINKOWSKI, .p = 3}));
  Matrix<double> with_outlier = make_gaussian_points(2003, 1);
  with_outlier.values.back() = -1000;
  require_tiers("an outlier in the last row", {}, {"cluster.median_split"},
                make_fit_job(with_outlier));
  require_tiers("nested scales", {"cluster.median_split"}, {},
                make_fit_job(make_line(150, [](int i) { return std::ldexp(1, -2 * i); })));
}

Matrix<double> make_pair(double x, double y) {
  Matrix<double> pair(2, 2);
  pair.values = {1, 0, x, y};
  return pair;
}

void check_distance_tiers() {
  const auto make_job = [](const Matrix<double>& pair, std::int32_t metric) {
    return make_fit_job(pair, {.min_samples = 1, .metric = metric});
  };
  require_tiers("a midpoint along one axis", {}, {"cluster.exact_distance"},
                make_job(make_pair(-0x1p-53, 0), VERIKERN_METRIC_EUCLIDEAN));
  require_tiers("an ordinary sum", {}, {"cluster.exact_manhattan"},
                make_job(make_pair(0.3, 1e-7), VERIKERN_METRIC_MANHATTAN));
  require_tiers("a small angle", {"cluster.small_angle"}, {"cluster.exact_cosine"},
                make_job(make_pair(0.7, 1e-12), VERIKERN_METRIC_COSINE));
  Matrix<double> with_sentinels = make_gaussian_points(300, 2);
  for (std::size_t i = 0; i < with_sentinels.values.size(); i += 21)
    with_sentinels.values[i] = 1e30;
  require_tiers("distant rows", {"cluster.exact_box_distance"}, {}, make_fit_job(with_sentinels));
  require_tiers("tied angles", {}, {"cluster.exact_box_distance"},
                make_fit_job(round_coordinates(make_gaussian_points(300, 3), 2),
                             {.min_samples = 2, .metric = VERIKERN_METRIC_COSINE}));
}

void check_filter_tiers() {
  Matrix<double> x = make_gaussian_points(600, 40);
  require_tiers("ordinary wide rows", {"cluster.float_filter"},
                {"cluster.float_filter_abandoned", "cluster.float_candidate_overflow",
                 "cluster.separated_leaves"},
                make_fit_job(x));
  // Two distant groups, and a row with more copies than it has room for candidates.
  for (std::size_t i = 0; i < x.values.size() / 2; ++i) x.values[i] += 10;
  for (std::size_t row = 0; row < 33; ++row) std::fill_n(&x(row, 0), x.cols, 30);
  require_tiers("wide groups", {"cluster.separated_leaves", "cluster.float_candidate_overflow"},
                {"cluster.float_filter_abandoned"}, make_fit_job(x));
  for (std::size_t i = 0; i < x.values.size() / 2; ++i) x.values[i] += 1e6;
  require_tiers("wide groups beyond single precision", {"cluster.float_filter_abandoned"},
                {"cluster.float_filter"}, make_fit_job(x));
}

// Boxes with no double inside, or no width, that contain more points than a leaf.
void check_degenerate_boxes() {
  const Matrix<double> x = make_line(80, [](int i) { return 1 + i % 2 * 0x1p-52; });
  for (const std::int64_t samples : {39, 40, 41, 60}) {
    const HdbscanOptions options{.min_samples = samples};
    require_same_clustering(run_library_hdbscan(x.view(), options, {}),
                            reference::hdbscan(x, options));
  }
  require_tiers("duplicate points", {"cluster.duplicate_points"}, {"cluster.median_split"},
                make_fit_job(x));
}

void check_work() {
  // Prim's rule and a matrix compare every pair, and an edge list reads every edge.
  const Matrix<double> line = make_gaussian_points(2000, 1), square(40, 40, 1), loops(40, 3, 1);
  require_error(make_fit_job(line, {.ties = VERIKERN_TIES_PRIM})({.max_work = 1999.0 * 1000}),
                Status::over_budget, "max_work");
  require_error(make_fit_job(square, {.metric = VERIKERN_METRIC_PRECOMPUTED})({.max_work = 779}),
                Status::over_budget, "max_work");
  require_error(
      make_fit_job(loops, {.metric = VERIKERN_METRIC_EDGE_LIST, .n_rows = 5})({.max_work = 39}),
      Status::over_budget, "max_work");

  // Near-linear time: a scan of all pairs would compare each row with 8,000. The budgets for
  // distinct, tied and duplicate rows are about 1.5 times the work with the widest vectors.
  for (const auto& [steps, comparisons_per_row] :
       {std::pair{0x1p60, 350.0}, {10, 700}, {0.5, 20}}) {
    const Matrix<double> x = round_coordinates(make_gaussian_points(8000, 2), steps);
    require_success(make_fit_job(x)({.max_work = comparisons_per_row * 8000 * 2}));
  }

  // From a row with a sentinel, all ordinary rows are at the same rounded distance.
  Matrix<double> with_sentinels = make_gaussian_points(8000, 2);
  for (std::size_t i = 0; i < with_sentinels.values.size(); i += 21)
    with_sentinels.values[i] = 1e30;
  require_success(make_fit_job(with_sentinels)({.max_work = 350.0 * 8000 * 2}));
  for (const HdbscanOptions& options : {HdbscanOptions{.metric = VERIKERN_METRIC_COSINE},
                                        {.metric = VERIKERN_METRIC_MANHATTAN},
                                        {.metric = VERIKERN_METRIC_CHEBYSHEV},
                                        {.metric = VERIKERN_METRIC_MINKOWSKI, .p = 2.5}}) {
    require_success(make_fit_job(with_sentinels, options)({.max_work = 500.0 * 8000 * 2}));
  }
}

void check_progress() {
  require_smooth_progress("a fit", make_fit_job(make_gaussian_points(5000, 2)));
  require_smooth_progress("a fit by Prim's rule", make_fit_job(make_gaussian_points(1100, 2),
                                                               {.ties = VERIKERN_TIES_PRIM}));
  constexpr std::size_t kRows = 1100;
  std::vector<double> steps(2 * kRows);
  std::iota(steps.begin(), steps.end(), 0.0);
  require_smooth_progress("a precomputed fit", [&](const Context& context) {
    return hdbscan({&steps[kRows], kRows, kRows, 1, -1}, {.metric = VERIKERN_METRIC_PRECOMPUTED},
                   context);
  });
}

void check_methods(const Case&, Trial&) {
  check_tiers();
  check_distance_tiers();
  check_filter_tiers();
  check_degenerate_boxes();
  check_work();
  check_progress();
}

const Registration registration{
    {.name = "cluster.hdbscan_methods",
     .statement = "Each HDBSCAN tier runs for its intended inputs and no others, in near-linear "
                  "time and with smooth progress",
     .generate = generate_empty_case,
     .check = check_methods,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_method_claims
