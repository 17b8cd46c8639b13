// Validates a stability test's arguments and checks its budget, before anything is allocated.
#pragma once

#include "cluster/hdbscan/parameters.hpp"
#include "core/call.hpp"
#include "verikern/c/stability.h"

namespace verikern::fast::cluster::stability {

constexpr const char* kJobName = "the stability test";

struct Plan {
  /// HDBSCAN's parameters for a full data set.
  hdbscan::Parameters parameters;
  /// The number of subsamples in a statistic.
  std::size_t test_subsample_count;
  /// The peak memory, apart from the Jaccard values and any DistanceTable.
  double bytes;
  /// These two affect only speed: whether the subsamples of a data set share a DistanceTable, and
  /// whether all threads may have one at once.
  bool uses_distance_table, has_table_per_thread;
};

/// The default of both of HDBSCAN's sizes.
std::size_t get_default_size(std::size_t row_count);

Plan make_plan(Call& call, MatrixView<double> x, std::size_t groups_size,
               const verikern_stability_options& options);

}  // namespace verikern::fast::cluster::stability
