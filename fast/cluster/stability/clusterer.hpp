// The clusterer under test: HDBSCAN, or the caller's callback.
#pragma once

#include "cluster/stability/plan.hpp"
#include "cluster/stability/subsamples.hpp"

namespace verikern::fast::cluster::stability {

struct Labeling {
  /// From 0 to cluster_count - 1, or -1 for noise. Each cluster has a row.
  Buffer<std::int64_t> labels;
  std::size_t cluster_count;
};

class Clusterer {
 public:
  Clusterer(Call& call, const verikern_stability_options& options, const Plan& plan);

  bool is_callback() const { return options_.clusterer != nullptr; }
  Labeling label_data(MatrixView<double> x) const { return run_clusterer(x, plan_.parameters); }
  /// Calls visit(index, labeling) for each subsample of `x`, from any thread.
  void label_subsamples(MatrixView<double> x, std::span<const std::vector<Index>> subsamples,
                        hdbscan::ProgressRange progress,
                        FunctionRef<void(std::size_t, const Labeling&)> visit) const;

 private:
  Labeling run_clusterer(MatrixView<double> x, const hdbscan::Parameters& parameters) const;
  Labeling label_rows(MatrixView<double> x, std::span<const Index> rows) const;

  Call& call_;
  const verikern_stability_options& options_;
  const Plan& plan_;
  hdbscan::Parameters subsample_parameters_;
};

}  // namespace verikern::fast::cluster::stability
