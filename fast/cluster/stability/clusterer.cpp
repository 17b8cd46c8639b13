#include "cluster/stability/clusterer.hpp"

#include <algorithm>
#include <optional>

#include "cluster/hdbscan/hdbscan.hpp"
#include "cluster/stability/distance_table.hpp"
#include "cluster/stability/scaled_data.hpp"
#include "core/float_environment.hpp"

namespace verikern::fast::cluster::stability {
namespace {

Labeling to_labeling(hdbscan::Selection selection) {
  return {std::move(selection.labels), selection.clusters.size()};
}

hdbscan::Parameters scale_parameters(const hdbscan::Parameters& parameters, double fraction) {
  return {.min_cluster_size =
              std::max<std::size_t>(2, ceil_fraction(parameters.min_cluster_size, fraction)),
          .min_samples = ceil_fraction(parameters.min_samples, fraction)};
}

}  // namespace

Clusterer::Clusterer(Call& call, const verikern_stability_options& options, const Plan& plan)
    : call_(call),
      options_(options),
      plan_(plan),
      subsample_parameters_(scale_parameters(plan.parameters, options.subsample_fraction)) {}

Labeling Clusterer::run_clusterer(MatrixView<double> x,
                                  const hdbscan::Parameters& parameters) const {
  if (!is_callback()) return to_labeling(hdbscan::compute_labels(call_, x, parameters));
  Buffer<std::int64_t> labels(x.rows, -1);
  {
    const FloatEnvironment undo_changes_by_callback;
    if (options_.clusterer(options_.clusterer_user, to_c(x), labels.data()) != 0) {
      fail(Status::cancelled, "cancelled by the caller's clusterer");
    }
  }
  const std::size_t cluster_count = replace_by_ranks(call_, labels, 0);
  return {std::move(labels), cluster_count};
}

Labeling Clusterer::label_rows(MatrixView<double> x, std::span<const Index> rows) const {
  const Buffer<double> gathered(rows.size() * x.cols);
  for_each_polled_index(call_, rows.size(), x.cols, [&](std::size_t i) {
    for (std::size_t col = 0; col < x.cols; ++col) gathered[i * x.cols + col] = x(rows[i], col);
  });
  return run_clusterer({gathered.data(), rows.size(), x.cols}, subsample_parameters_);
}

void Clusterer::label_subsamples(MatrixView<double> x,
                                 std::span<const std::vector<Index>> subsamples,
                                 hdbscan::ProgressRange progress,
                                 FunctionRef<void(std::size_t, const Labeling&)> visit) const {
  std::optional<DistanceTable> table;
  if (plan_.uses_distance_table) table.emplace(call_, x);
  const std::size_t min_samples = subsample_parameters_.min_samples;
  const auto label_subsample = [&](std::span<const Index> rows) -> Labeling {
    if (!is_callback() && rows.size() < std::max<std::size_t>(2, min_samples)) {
      return {Buffer<std::int64_t>(rows.size(), -1), 0};
    }
    if (!table) return label_rows(x, rows);
    return to_labeling(hdbscan::compute_labels(call_, table->link_rows(call_, rows, min_samples),
                                               subsample_parameters_));
  };
  const std::size_t subsample_count = subsamples.size();
  const auto task = [&](std::size_t index, std::size_t /*worker*/) {
    progress.report(call_, index, subsample_count);
    visit(index, label_subsample(subsamples[index]));
  };
  if (!is_callback()) return call_.parallel_for(subsample_count, task);
  for (std::size_t index = 0; index < subsample_count; ++index) task(index, 0);
}

}  // namespace verikern::fast::cluster::stability
