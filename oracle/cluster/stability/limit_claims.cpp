// The stability test's sizes, budgets and distance tables, and the errors that no option's range
// covers.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "oracle/cluster/call_checks.hpp"
#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "verikern/hdbscan.hpp"
#include "verikern/stability.hpp"

namespace verikern::oracle::stability_limit_claims {
namespace {

constexpr const char *kTable = "cluster.distance_table",
                     *kParallelReplicates = "cluster.parallel_null_replicates";

// The first column has two distant clusters, and the others are constant.
Matrix<double> make_two_clusters(std::size_t rows, std::size_t cols) {
  const Matrix<double> noise = make_gaussian_points(rows, 1);
  Matrix<double> x(rows, cols);
  for (std::size_t i = 0; i < rows; ++i) x(i, 0) = noise(i, 0) + (i % 2 == 0 ? 0 : 1000);
  return x;
}

auto make_test_job(const Matrix<double>& x, StabilityOptions options, std::int32_t threads = 1,
                   double max_bytes = 0) {
  return [=, &x](Context context) {
    context.threads = threads;
    if (max_bytes != 0) context.max_bytes = max_bytes;
    return cluster_stability(x.view(), 0, {}, options, context);
  };
}

int label_all_as_noise(void*, verikern_matrix x, std::int64_t* labels) {
  std::fill_n(labels, x.rows, -1);
  return 0;
}

void check_sizes() {
  StabilityOptions options{.n_subsamples = 1, .n_null = 0};
  for (const std::int64_t rows : {100, 101, 120, 121, 280, 281, 400}) {
    const Stability actual =
        require_success(make_test_job(make_two_clusters(rows, 1), options)({}));
    const std::int64_t expected = std::min<std::int64_t>(15, (rows + 19) / 20);
    require(actual.min_cluster_size == expected && actual.min_samples == expected,
            "{} rows have the sizes {} and {}", rows, actual.min_cluster_size, actual.min_samples);
  }
  options.clusterer = label_all_as_noise;
  const Stability actual = require_success(make_test_job(make_two_clusters(9, 1), options)({}));
  require(actual.min_cluster_size == 0 && actual.min_samples == 0,
          "a clusterer has HDBSCAN's sizes");
}

void check_budgets() {
  // A table has a distance for each pair of rows, and at most twice as many bytes besides.
  constexpr double kMinTableBytes = 8 * 40 * 40, kMaxTableBytes = 3 * kMinTableBytes;
  const Matrix<double> x = make_two_clusters(40, 1);
  StabilityOptions options{
      .min_cluster_size = 15, .min_samples = 1, .n_subsamples = 3, .n_null = 0};
  for (const std::int32_t threads : {1, 2}) {
    options.n_null = 3;
    const StabilityOptions callback_options{
        .n_subsamples = 3, .n_null = 3, .clusterer = label_all_as_noise};
    const double base_bytes =
        find_min_budget(&Context::max_bytes, make_test_job(x, callback_options, threads));
    const auto make_job_with_extra_bytes = [&](double extra_bytes) {
      return make_test_job(x, options, threads, base_bytes + extra_bytes);
    };
    require_tiers("a budget for a table", {kTable}, {kParallelReplicates},
                  make_job_with_extra_bytes(kMaxTableBytes));
    require_tiers("no budget for a table", {}, {kTable}, make_job_with_extra_bytes(kMinTableBytes));
    if (threads == 1) continue;
    require_tiers("a budget for two tables", {kParallelReplicates}, {},
                  make_job_with_extra_bytes(2 * kMaxTableBytes));
    options.n_null = 2;
    require_tiers("the last null replicates", {}, {kParallelReplicates},
                  make_test_job(x, options, threads));
  }
}

// The Jaccard values need memory in proportion to the clusters that are found.
void check_result_budget() {
  const auto label_by_index = [](void*, verikern_matrix x, std::int64_t* labels) {
    std::iota(labels, labels + x.rows, 0);
    return 0;
  };
  const Matrix<double> x = make_two_clusters(20, 1);
  StabilityOptions options{.n_subsamples = 20, .n_null = 0, .clusterer = label_all_as_noise};
  const double max_bytes = find_min_budget(&Context::max_bytes, make_test_job(x, options));
  options.clusterer = label_by_index;
  require_error(make_test_job(x, options, 1, max_bytes)({}), Status::over_budget, "max_bytes");
}

void check_table_sizes() {
  StabilityOptions options{.min_samples = 2, .n_subsamples = 1, .n_null = 0};
  require_tiers("94 rows", {kTable}, {}, make_test_job(make_two_clusters(94, 2), options));
  require_tiers("95 rows", {}, {kTable}, make_test_job(make_two_clusters(95, 2), options));
  require_tiers("8,001 wide rows", {}, {kTable},
                make_test_job(make_two_clusters(8001, 230), options));
  options.n_components = 1;
  require_tiers("one component", {}, {kTable}, make_test_job(make_two_clusters(94, 2), options));

  // No cluster is that large, so no table is built.
  options = {
      .min_cluster_size = 2000, .min_samples = 2, .n_subsamples = 1, .n_null = 3, .full_null = 1};
  require_tiers("a table of 16 MiB", {kParallelReplicates}, {},
                make_test_job(make_two_clusters(1174, 40), options, 2));
  require_tiers("a larger table", {}, {kParallelReplicates},
                make_test_job(make_two_clusters(1175, 40), options, 2));
}

// A column of integers is dithered only if its step is not small beside the spacing of the rows.
void check_dither_tier() {
  Matrix<double> x = make_gaussian_points(40, 2);
  for (std::size_t row = 0; row < x.rows; ++row) x(row, 0) = static_cast<double>(row % 4);
  const StabilityOptions options{.n_subsamples = 1, .n_null = 0};
  require_tiers("coarse integers", {"cluster.dither"}, {}, make_test_job(x, options));
  for (std::size_t row = 0; row < x.rows; ++row) x(row, 1) *= 1000;
  require_tiers("fine integers", {}, {"cluster.dither"}, make_test_job(x, options));
}

// The callback counts the subsamples of the one null data set.
void check_test_subsample_counts() {
  const auto label_by_sign = [](void* call_count, verikern_matrix x, std::int64_t* labels) {
    ++*static_cast<int*>(call_count);
    for (std::size_t i = 0; i < x.rows; ++i) labels[i] = x.data[i] > 1 ? 1 : 0;
    return 0;
  };
  for (const auto& [rows, expected] :
       {std::pair(600, 60), {601, 50}, {2000, 15}, {2142, 15}, {2143, 14}, {20000, 3}}) {
    int call_count = 0;
    const StabilityOptions options{
        .n_subsamples = 60, .n_null = 1, .clusterer = label_by_sign, .clusterer_user = &call_count};
    require_success(make_test_job(make_two_clusters(rows, 1), options)({}));
    require(call_count == 62 + expected, "{} rows take {} fits", rows, call_count);
  }
}

void check_progress() {
  const Matrix<double> x = make_two_clusters(40, 1);
  for (const std::int64_t nulls : {0, 6}) {
    require_smooth_progress("a test", make_test_job(x, {.n_subsamples = 6, .n_null = nulls}));
  }
}

void check_errors() {
  constexpr Status kInvalid = Status::invalid_argument;
  Matrix<double> x = make_two_clusters(20, 2);
  const auto require_rejection = [&](const StabilityOptions& options, Status status,
                                     const char* mention) {
    require_error(make_test_job(x, options)({}), status, mention);
  };
  require_rejection({.min_cluster_size = 2, .clusterer = label_all_as_noise}, kInvalid,
                    "cannot be used with");
  require_rejection({.min_samples = 1, .clusterer = label_all_as_noise}, kInvalid,
                    "cannot be used with");
  require_rejection({.clusterer = [](void*, verikern_matrix, std::int64_t*) { return 1; }},
                    Status::cancelled, "clusterer");
  require_rejection({.n_components = 3}, kInvalid, "from 1 to 2, not 3");
  const std::int64_t group = 0;
  require_error(cluster_stability(x.view(), 0, {&group, 1}), kInvalid, "groups has 1 entries");
  for (double& value : x.values) value = value > 500 ? 1.7e308 : -1.7e308;
  require_rejection({.clusterer = label_all_as_noise, .full_null = 1}, Status::unsupported,
                    "overflow");

  const double nulls[] = {0.5, NAN};
  double p = 7;
  const auto p_value = VERIKERN_CALL(stability_p_value);
  const verikern_vector one{nulls, 1, 1}, two{nulls, 2, 1}, very_long{nulls, SIZE_MAX / 4, 0};
  require_errors(
      {make_invalid_call(kInvalid, "statistic is not finite", p_value, HUGE_VAL, one, &p),
       make_invalid_call(kInvalid, "NaN at index 1", p_value, 0.5, two, &p),
       make_invalid_call(kInvalid, "p_value is a null", p_value, 0.5, one, nullptr),
       make_invalid_call(Status::over_budget, "max_bytes", p_value, 0.5, very_long, &p)},
      [&] { return p == 7; });

  verikern_stability out{.n_rows = 7};
  VERIKERN_CALL(stability_free)(&out);
  VERIKERN_CALL(stability_free)(nullptr);
  require(out.n_rows == 0, "a freed result is not cleared");
}

void check_limits(const Case&, Trial&) {
  check_sizes();
  check_budgets();
  check_result_budget();
  check_table_sizes();
  check_dither_tier();
  check_test_subsample_counts();
  check_progress();
  check_errors();
}

const Registration registration{
    {.name = "cluster.stability_limits",
     .statement = "The stability test has the stated sizes and budgets, uses a distance table "
                  "exactly where the manual says, and reports smooth progress",
     .generate = generate_empty_case,
     .check = check_limits,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::stability_limit_claims
