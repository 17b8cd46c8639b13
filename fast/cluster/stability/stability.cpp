// Stability under subsampling: A. Ben-Hur, A. Elisseeff and I. Guyon, A stability based method for
// discovering structure in clustered data, Pacific Symposium on Biocomputing 2002. The Monte Carlo
// p-value: B. Phipson and G. Smyth, Permutation p-values should never be zero, Statistical
// Applications in Genetics and Molecular Biology 9(1), 2010.
#include "cluster/stability/stability.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/stability/agreement.hpp"
#include "cluster/stability/dither.hpp"
#include "cluster/stability/null_model.hpp"
#include "cluster/stability/plan.hpp"

namespace verikern::fast::cluster::stability {
namespace {

using hdbscan::ProgressRange;

double compute_median(std::span<const double> values) {
  const Buffer<double> sorted(values);
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

// `jaccard` has a row for each subsample and a column for each cluster.
Buffer<double> compute_appearance(Call& call, MatrixView<double> jaccard, double threshold) {
  Buffer<double> appearance(jaccard.cols);
  for_each_polled_index(call, jaccard.cols, jaccard.rows, [&](std::size_t cluster) {
    double drawn_count = 0, appeared_count = 0;
    for (std::size_t subsample = 0; subsample < jaccard.rows; ++subsample) {
      drawn_count += std::isnan(jaccard(subsample, cluster)) ? 0 : 1;
      appeared_count += jaccard(subsample, cluster) > threshold ? 1 : 0;
    }
    appearance[cluster] =
        drawn_count == 0 ? std::numeric_limits<double>::quiet_NaN() : appeared_count / drawn_count;
  });
  return appearance;
}

// Measures the observed data and the null data with the same subsamples.
class StabilityTest {
 public:
  StabilityTest(Call& call, const Plan& plan, const SamplingUnits& units,
                const random::Generator& generator, const verikern_stability_options& options)
      : call_(call),
        plan_(plan),
        generator_(generator),
        options_(options),
        clusterer_(call, options, plan),
        subsamples_(draw_subsamples(call, units, static_cast<std::size_t>(options.n_subsamples),
                                    options.subsample_fraction, generator)) {}

  // HDBSCAN is invariant under scaling, but a callback needs the units of the input.
  ScaledData to_clusterer_units(ScaledData data) const {
    if (!clusterer_.is_callback()) return data;
    set_exponent(call_, data, 0);
    if (std::ranges::any_of(data.values, [](double value) { return std::isinf(value); })) {
      fail(Status::unsupported,
           "the data derived from x for the clusterer overflow a double; scale x down");
    }
    return data;
  }

  // Fills labels, jaccard, agreements, statistic and appearance.
  void measure_observed_data(MatrixView<double> x, const std::optional<DitheredData>& dithered,
                             ProgressRange progress, TestResult& result) const {
    Labeling full = clusterer_.label_data(x);
    if (dithered) unify_repeated_rows(call_, *dithered, full);
    const std::size_t subsample_count = subsamples_.rows.size(), cluster_count = full.cluster_count;
    call_.check_budget(
        plan_.bytes + sizeof(double) * static_cast<double>(subsample_count) * cluster_count, 0,
        kJobName);
    result.jaccard = Buffer<double>(subsample_count * cluster_count);
    result.agreements = Buffer<double>(subsample_count, 0);
    const auto compare_labelings = [&](std::size_t index, const Labeling& subsample) {
      const std::vector<Index>& rows = subsamples_.rows[index];
      result.agreements[index] =
          compute_agreement(call_, full, rows, subsample, options_.min_shared_rows);
      match_clusters(call_, full, rows, subsample, options_.matching == VERIKERN_MATCH_ASSIGNMENT,
                     &result.jaccard[index * cluster_count]);
    };
    if (cluster_count > 0)
      clusterer_.label_subsamples(x, subsamples_.rows, progress, compare_labelings);
    result.statistic = compute_median({result.agreements.data(), plan_.test_subsample_count});
    result.appearance =
        compute_appearance(call_, {result.jaccard.data(), subsample_count, cluster_count},
                           options_.appearance_threshold);
    result.labels = std::move(full.labels);
  }

  // A replicate with fewer than two clusters has the statistic 0. The threads first take one
  // replicate each to find those, and then divide the subsamples of each remaining replicate. A
  // thread with its own table finishes its replicate at once, unless that is one of the last.
  Buffer<double> compute_null_statistics(const NullModel& model, ProgressRange progress) const {
    const auto count = static_cast<std::size_t>(options_.n_null);
    const auto draw_replicate = [&](std::size_t k) {
      const auto number = static_cast<std::uint32_t>(options_.first_null + k);
      return to_clusterer_units(model.draw_data(call_, random::spawn_child(generator_, number)));
    };
    Buffer<double> statistics(count, 0);
    const Buffer<bool> is_pending(count, true);
    if (call_.threads() > 1 && !clusterer_.is_callback()) {
      const double first_pass_fraction = plan_.has_table_per_thread ? 0.9 : 0.5;
      call_.parallel_for(count, [&](std::size_t k, std::size_t /*worker*/) {
        progress.get_subrange(0, first_pass_fraction).report(call_, k, count);
        if (plan_.has_table_per_thread && k + call_.threads() < count) {
          call_.record_tier("cluster.parallel_null_replicates");
          statistics[k] = compute_statistic(draw_replicate(k).get_view(), {});
          is_pending[k] = false;
        } else {
          is_pending[k] = clusterer_.label_data(draw_replicate(k).get_view()).cluster_count > 1;
        }
      });
      progress = progress.get_subrange(first_pass_fraction, 1);
    }
    const double step = 1 / static_cast<double>(count);
    for (std::size_t k = 0; k < count; ++k) {
      progress.report(call_, k, count);
      if (!is_pending[k]) continue;
      statistics[k] = compute_statistic(draw_replicate(k).get_view(),
                                        progress.get_subrange(k * step, (k + 1) * step));
    }
    return statistics;
  }

  Buffer<std::int64_t> release_subsample_units() && { return std::move(subsamples_.units); }

 private:
  double compute_statistic(MatrixView<double> x, ProgressRange progress) const {
    const Labeling full = clusterer_.label_data(x);
    if (full.cluster_count < 2) return 0;
    const Buffer<double> agreements(plan_.test_subsample_count);
    clusterer_.label_subsamples(x, {subsamples_.rows.data(), agreements.size()}, progress,
                                [&](std::size_t index, const Labeling& subsample) {
                                  agreements[index] =
                                      compute_agreement(call_, full, subsamples_.rows[index],
                                                        subsample, options_.min_shared_rows);
                                });
    return compute_median(agreements);
  }

  Call& call_;
  const Plan& plan_;
  const random::Generator& generator_;
  const verikern_stability_options& options_;
  Clusterer clusterer_;
  Subsamples subsamples_;
};

}  // namespace

TestResult run_test(Call& call, MatrixView<double> x, VectorView<std::int64_t> groups,
                    const random::Generator& generator, const verikern_stability_options& options) {
  const Plan plan = make_plan(call, x, groups.size, options);
  const SamplingUnits units(call, x.rows, groups);
  if (units.count < 2)
    fail(Status::invalid_argument, "groups must have at least 2 distinct values");
  ScaledData data = center_data(call, x);
  PrincipalAxes axes = compute_principal_axes(call, data);
  TestResult result;
  ScaledData projection = project_data(call, data, axes, 2);
  set_exponent(call, projection, 0);
  result.projection = std::move(projection.values);

  StabilityTest test(call, plan, units, generator, options);
  std::optional<DitheredData> dithered;
  if (options.no_dither == 0) dithered = dither_rounded_columns(call, x, units);
  if (dithered) {
    data = center_data(call, dithered->data.get_view());
    data.exponent += dithered->data.exponent;
    axes = compute_principal_axes(call, data);
  }
  const ProgressRange observed_progress{0, options.n_null == 0 ? 1 : 0.1};
  if (options.n_components != 0) {
    const auto component_count = static_cast<std::size_t>(options.n_components);
    test.measure_observed_data(
        test.to_clusterer_units(project_data(call, data, axes, component_count)).get_view(),
        dithered, observed_progress, result);
    data = project_data(call, data, axes, component_count);
    axes = compute_principal_axes(call, data);
  } else {
    if (dithered) dithered->data = test.to_clusterer_units(std::move(dithered->data));
    test.measure_observed_data(dithered ? dithered->data.get_view() : x, dithered,
                               observed_progress, result);
  }
  // The statistic 0 is no evidence of clusters. With no null statistics, the p-value is 1.
  if (result.statistic != 0 || options.full_null != 0) {
    const NullModel model = units.count == x.rows ? NullModel(data, units, axes, options.ridge)
                                                  : NullModel(call, std::move(data), units);
    result.null_statistics = test.compute_null_statistics(model, {observed_progress.end, 1});
  }
  result.subsamples = std::move(test).release_subsample_units();
  if (options.clusterer == nullptr) {
    result.min_cluster_size = static_cast<std::int64_t>(plan.parameters.min_cluster_size);
    result.min_samples = static_cast<std::int64_t>(plan.parameters.min_samples);
  }
  call.report_progress(1);
  return result;
}

double compute_p_value(double statistic, VectorView<double> null_statistics) {
  double extreme_count = 1;  // the observed statistic counts as one
  for (std::size_t k = 0; k < null_statistics.size; ++k) {
    extreme_count += null_statistics[k] >= statistic ? 1 : 0;
  }
  return extreme_count / (static_cast<double>(null_statistics.size) + 1);
}

}  // namespace verikern::fast::cluster::stability
