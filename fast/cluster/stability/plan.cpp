#include "cluster/stability/plan.hpp"

#include <algorithm>
#include <cinttypes>

#include "cluster/hdbscan/linkage.hpp"
#include "cluster/stability/distance_table.hpp"

namespace verikern::fast::cluster::stability {
namespace {

constexpr double kMaxTableBytesPerThread = 0x1p24;

// A fit takes rows^2 steps with a table. A k-d tree is faster, but slows with cols and min_samples.
bool is_table_faster(std::size_t rows, std::size_t cols, std::size_t min_samples) {
  return rows <= std::min<std::size_t>(8000, 35 * std::min(cols, rows) + 12 * min_samples);
}

void require_in_range(std::int64_t value, std::int64_t min, std::int64_t max, const char* name) {
  if (value >= min && value <= max) return;
  fail(Status::invalid_argument, "%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, name,
       min, max, value);
}

void require_in_interval(bool is_inside, double value, const char* interval, const char* name) {
  if (!is_inside) fail(Status::invalid_argument, "%s must be in %s, not %g", name, interval, value);
}

void validate_options(MatrixView<double> x, const verikern_stability_options& options) {
  const double fraction = options.subsample_fraction, threshold = options.appearance_threshold;
  require_in_range(options.n_subsamples, 1, INT32_MAX, "n_subsamples");
  require_in_interval(fraction > 0 && fraction <= 1, fraction, "(0, 1]", "subsample_fraction");
  require_in_range(options.n_test_subsamples, 0, options.n_subsamples, "n_test_subsamples");
  require_in_range(options.matching, 0, 1, "matching");
  require_in_interval(threshold >= 0 && threshold < 1, threshold, "[0, 1)", "appearance_threshold");
  require_in_range(options.min_shared_rows, 0, INT64_MAX, "min_shared_rows");
  require_in_range(options.n_null, 0, INT32_MAX, "n_null");
  require_in_range(options.first_null, 0, INT32_MAX, "first_null");
  require_in_interval(options.ridge >= 0 && options.ridge <= 1, options.ridge, "[0, 1]", "ridge");
  if (options.n_components != 0) {
    require_in_range(options.n_components, 1, static_cast<std::int64_t>(std::min(x.rows, x.cols)),
                     "n_components");
  }
  if (options.clusterer != nullptr && (options.min_cluster_size != 0 || options.min_samples != 0)) {
    fail(Status::invalid_argument,
         "min_cluster_size and min_samples configure HDBSCAN, and cannot be used with a clusterer");
  }
}

hdbscan::Parameters resolve_parameters(MatrixView<double> x,
                                       const verikern_stability_options& options) {
  const auto default_size = static_cast<std::int64_t>(get_default_size(x.rows));
  hdbscan::Parameters parameters = hdbscan::validate_options(
      {.min_cluster_size = options.min_cluster_size != 0 ? options.min_cluster_size : default_size,
       .min_samples = options.min_samples});
  if (options.clusterer != nullptr) parameters.min_samples = 1;
  hdbscan::validate_shape(x, parameters);
  // This still exceeds hdbscan::kMaxRows, and is exact as a double.
  parameters.min_cluster_size = std::min<std::size_t>(parameters.min_cluster_size, INT32_MAX);
  return parameters;
}

// An agreement varies less as the rows grow, so fewer subsamples estimate the median as well.
std::size_t resolve_test_subsample_count(std::size_t row_count,
                                         const verikern_stability_options& options) {
  if (options.n_test_subsamples != 0) return static_cast<std::size_t>(options.n_test_subsamples);
  const auto subsample_count = static_cast<std::size_t>(options.n_subsamples);
  if (row_count <= 600) return subsample_count;
  return std::min(subsample_count, std::max<std::size_t>(3, 29'999 / row_count + 1));
}

}  // namespace

std::size_t get_default_size(std::size_t row_count) {
  return std::max<std::size_t>(5, (std::min<std::size_t>(row_count, 300) + 19) / 20);
}

Plan make_plan(Call& call, MatrixView<double> x, std::size_t groups_size,
               const verikern_stability_options& options) {
  const hdbscan::Parameters parameters = resolve_parameters(x, options);
  validate_options(x, options);
  if (groups_size != 0 && groups_size != x.rows) {
    fail(Status::invalid_argument, "groups has %zu entries for the %zu rows of x", groups_size,
         x.rows);
  }

  const auto n = static_cast<double>(x.rows), d = static_cast<double>(x.cols);
  const double order = std::min(n, d);
  const auto thread_count = static_cast<double>(call.threads());
  const auto subsample_count = static_cast<double>(options.n_subsamples);
  const auto null_count = static_cast<double>(options.n_null);
  // Each thread has one fit and three data sets. Six more and the eigensystem are shared.
  const double bytes_per_thread =
      hdbscan::bound_euclidean_bytes(
          x.rows, x.cols, std::max(parameters.min_samples, get_default_size(x.rows)), 1) +
      24 * n * d;
  const double bytes = thread_count * bytes_per_thread + 48 * n * d + 24 * order * order +
                       subsample_count * (12 * n + 64) + 16 * null_count;
  const double min_work =
      (n * d + 10 * order * order) * order + (subsample_count + null_count) * n * d;
  call.check_budget(bytes, min_work, kJobName);

  const auto clustered_cols =
      options.n_components != 0 ? static_cast<std::size_t>(options.n_components) : x.cols;
  const double table_bytes = DistanceTable::bound_bytes(x.rows);
  const double available_bytes = call.max_bytes() - bytes;
  const bool uses_table = options.clusterer == nullptr &&
                          is_table_faster(x.rows, clustered_cols, parameters.min_samples) &&
                          table_bytes <= available_bytes;
  const bool has_table_per_thread =
      uses_table &&
      table_bytes <= std::min(kMaxTableBytesPerThread, available_bytes / thread_count);
  return {parameters, resolve_test_subsample_count(x.rows, options), bytes, uses_table,
          has_table_per_thread};
}

}  // namespace verikern::fast::cluster::stability
