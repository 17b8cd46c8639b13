// Planted answers with thousands of rows, clusters, subsamples or null replicates.
#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/cluster/indexed_checks.hpp"
#include "oracle/cluster/stability/checker.hpp"

namespace verikern::oracle::stability_large_claims {
namespace {

constexpr std::size_t kLargeCount = 2008;

template <class GetValue>
Matrix<double> make_column(std::size_t rows, GetValue get_value) {
  Matrix<double> x(rows, 1);
  for (std::size_t row = 0; row < rows; ++row) x(row, 0) = static_cast<double>(get_value(row));
  return x;
}

/// With subsamples of all rows, a clustering without noise agrees with itself completely.
Stability require_perfect_stability(const Matrix<double>& x, StabilityOptions options,
                                    std::size_t cluster_count, Trial& trial) {
  options.n_subsamples = 1;
  options.subsample_fraction = 1;
  options.min_shared_rows = 0;
  options.no_dither = 1;
  Stability actual =
      require_success(cluster_stability(x.view(), 0, {}, options, trial.make_context()));
  const std::vector<double> ones(cluster_count, 1);
  require_same_values(actual.jaccard, ones, "jaccard");
  require_same_values(actual.appearance, ones, "appearance");
  require(actual.statistic == 1, "the statistic is {}", actual.statistic);
  return actual;
}

// The large min_samples selects the table of distances.
void check_many_rows(Trial& trial) {
  const Matrix<double> x =
      make_column(kLargeCount, [](std::size_t row) { return row + row % 2 * 100'000; });
  require_perfect_stability(x, {.min_cluster_size = 600, .min_samples = 170, .n_null = 0}, 2,
                            trial);
  require(trial.get_tiers().contains("cluster.distance_table"), "no table of distances was built");
}

int label_by_index(void*, verikern_matrix x, std::int64_t* labels) {
  for (std::size_t row = 0; row < x.rows; ++row) labels[row] = static_cast<std::int64_t>(row / 2);
  return 0;
}

void check_many_clusters(Trial& trial) {
  const Matrix<double> x = make_column(2 * kLargeCount, [](std::size_t row) { return row; });
  require_perfect_stability(x, {.n_null = 0, .clusterer = label_by_index}, kLargeCount, trial);
}

void check_many_null_replicates(Trial& trial) {
  const Matrix<double> x = make_column(4, [](std::size_t row) { return row; });
  const Stability actual =
      require_perfect_stability(x, {.n_null = kLargeCount, .clusterer = label_by_index}, 2, trial);
  require_same_values(actual.null_statistics, std::vector<double>(kLargeCount, 1),
                      "null_statistics");
  require(actual.p_value == 1, "the p-value is {}", actual.p_value);
}

// The clusterer finds one cluster in the data and in every other subsample.
void check_many_subsamples(Trial& trial) {
  const auto label_alternately = [](void* call_count, verikern_matrix x, std::int64_t* labels) {
    std::fill_n(labels, x.rows, -((*static_cast<int*>(call_count))++ % 2));
    return 0;
  };
  int call_count = 0;
  const StabilityOptions options{.n_subsamples = kLargeCount,
                                 .n_null = 0,
                                 .clusterer = label_alternately,
                                 .clusterer_user = &call_count};
  const Matrix<double> x = make_column(5, [](std::size_t row) { return row; });
  const Stability actual =
      require_success(cluster_stability(x.view(), 0, {}, options, trial.make_context()));
  require_same_values(actual.appearance, std::array{0.5}, "appearance");
}

// The clusterer mislabels the last copy of the greatest value, which the other copies outvote.
void check_many_repeated_rows(Trial& trial) {
  const auto label_by_value = [](void*, verikern_matrix x, std::int64_t* labels) {
    for (std::size_t row = 0; row < x.rows; ++row) labels[row] = std::lround(x.data[row]);
    labels[x.rows - 1] = 0;
    return 0;
  };
  const Matrix<double> x = make_column(kLargeCount, [](std::size_t row) { return row % 4; });
  const Stability actual = require_success(cluster_stability(
      x.view(), 0, {}, {.n_subsamples = 1, .n_null = 0, .clusterer = label_by_value},
      trial.make_context()));
  require(std::ranges::equal(actual.labels, x.values), "equal rows have different labels");
}

constexpr std::array kChecks = {check_many_rows, check_many_clusters, check_many_null_replicates,
                                check_many_subsamples, check_many_repeated_rows};

const Registration registration{
    {.name = "cluster.stability_large",
     .statement = "The stability test counts each of thousands of rows, clusters, subsamples or "
                  "null replicates",
     .generate = generate_index_case<kChecks.size()>,
     .check = run_indexed_check<kChecks>,
     .cases = kChecks.size(),
     .tiers = {"cluster.distance_table", "cluster.dither"},
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::stability_large_claims
