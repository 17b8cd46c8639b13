#include "cluster/hdbscan/parameters.hpp"

#include <algorithm>
#include <cinttypes>
#include <cmath>

#include "core/failure.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

std::size_t resolve_size(std::int64_t value, std::int64_t min_value, std::size_t default_value,
                         const char* name) {
  if (value == 0) return default_value;
  if (value < min_value) {
    fail(Status::invalid_argument, "%s must be at least %" PRId64 ", not %" PRId64, name, min_value,
         value);
  }
  return static_cast<std::size_t>(std::min<std::uint64_t>(value, SIZE_MAX));
}

// Returns `value`, which must belong to an enumeration of 0 and 1.
std::int32_t validate_enum(std::int32_t value, const char* name) {
  if (value != 0 && value != 1) {
    fail(Status::invalid_argument, "%s must be 0 or 1, not %d", name, value);
  }
  return value;
}

Metric validate_metric(std::int32_t kind, double p) {
  if (kind < VERIKERN_METRIC_EUCLIDEAN || kind > VERIKERN_METRIC_EDGE_LIST) {
    fail(Status::invalid_argument, "metric must be from 0 to %d, not %d", VERIKERN_METRIC_EDGE_LIST,
         kind);
  }
  if (kind != VERIKERN_METRIC_MINKOWSKI) {
    if (p != 0) fail(Status::invalid_argument, "p applies only to the Minkowski metric");
    return {static_cast<verikern_metric>(kind)};
  }
  if (p == 0 || p == 2) return {VERIKERN_METRIC_EUCLIDEAN};
  if (p == 1) return {VERIKERN_METRIC_MANHATTAN};
  if (p == INFINITY) return {VERIKERN_METRIC_CHEBYSHEV};
  if (!(p > 1 && p <= kMaxMinkowskiExponent)) {
    fail(Status::invalid_argument, "p must be from 1 to %g, or infinity, not %g",
         kMaxMinkowskiExponent, p);
  }
  return {VERIKERN_METRIC_MINKOWSKI, p};
}

double validate_distance(double value, const char* name) {
  if (!std::isfinite(value) || value < 0) {
    fail(Status::invalid_argument, "%s must be finite and not negative, not %g", name, value);
  }
  return value;
}

}  // namespace

Parameters validate_options(const verikern_hdbscan_options& options) {
  const double alpha = options.alpha == 0 ? 1 : options.alpha;
  if (!(alpha >= 0x1p-20 && alpha <= 0x1p20)) {
    fail(Status::invalid_argument, "alpha must be from 2^-20 to 2^20, not %g", alpha);
  }
  if (options.metric != VERIKERN_METRIC_EDGE_LIST &&
      (options.n_rows != 0 || options.max_distance != 0)) {
    fail(Status::invalid_argument, "n_rows and max_distance apply only to sparse distances");
  }
  const std::size_t min_cluster_size =
      resolve_size(options.min_cluster_size, 2, Parameters{}.min_cluster_size, "min_cluster_size");
  return {
      .min_cluster_size = min_cluster_size,
      .min_samples = resolve_size(options.min_samples, 1, min_cluster_size, "min_samples"),
      .max_cluster_size = resolve_size(options.max_cluster_size, 1, SIZE_MAX, "max_cluster_size"),
      .epsilon = validate_distance(options.cluster_selection_epsilon, "cluster_selection_epsilon"),
      .metric = validate_metric(options.metric, options.p),
      .selects_leaves = validate_enum(options.cluster_selection_method,
                                      "cluster_selection_method") == VERIKERN_SELECT_LEAF,
      .allow_single_cluster = options.allow_single_cluster != 0,
      .uses_prim_ties = validate_enum(options.ties, "ties") == VERIKERN_TIES_PRIM,
      .alpha = alpha,
      .graph_row_count = resolve_size(options.n_rows, 2, 0, "n_rows"),
      .max_distance = validate_distance(options.max_distance, "max_distance"),
      .with_spanning_tree = options.with_spanning_tree != 0};
}

std::size_t validate_shape(MatrixView<double> x, const Parameters& parameters) {
  const bool is_edge_list = parameters.metric.kind == VERIKERN_METRIC_EDGE_LIST;
  const std::size_t row_count = is_edge_list ? parameters.graph_row_count : x.rows;
  if (is_edge_list && row_count == 0) fail(Status::invalid_argument, "an edge list needs n_rows");
  if (is_edge_list && x.rows != 0 && x.cols != 3) {
    fail(Status::invalid_argument, "an edge list has 3 columns, and x has %zu", x.cols);
  }
  if (row_count < 2) {
    fail(Status::invalid_argument, "HDBSCAN needs at least 2 rows, and x has %zu", row_count);
  }
  if (x.cols == 0 && !is_edge_list) fail(Status::invalid_argument, "x has no columns");
  if (parameters.min_samples > row_count) {
    fail(Status::invalid_argument,
         "min_samples (%zu) must be at most the %zu rows of x; by default it is min_cluster_size",
         parameters.min_samples, row_count);
  }
  if (row_count > kMaxRows) {
    fail(Status::over_budget, "x has %zu rows, over the limit of %zu", row_count, kMaxRows);
  }
  if (x.cols > kMaxColumns) {
    fail(Status::over_budget, "x has %zu columns, over the limit of %zu", x.cols, kMaxColumns);
  }
  return row_count;
}

}  // namespace verikern::fast::cluster::hdbscan
