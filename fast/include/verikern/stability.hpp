// The cluster stability test. verikern/c/stability.h describes the options and the fields.
#pragma once

#include "verikern/c/stability.h"
#include "verikern/random.hpp"

namespace verikern {

using StabilityOptions = verikern_stability_options;

struct Stability {
  std::size_t subsample_size;
  std::int64_t min_cluster_size, min_samples;
  double statistic, p_value;
  Array<std::int64_t> labels;
  /// One entry for each cluster.
  Array<double> appearance;
  /// These have a row for each subsample, and `agreements` has an entry.
  Array<std::int64_t> subsamples;
  Array<double> jaccard;
  Array<double> agreements;
  Array<double> null_statistics;
  Array<double> projection;
};

/// `seed` is an integer or a generator. `groups` is empty, or has a value for each row.
inline Result<Stability> cluster_stability(MatrixView<double> x, const Generator& seed,
                                           VectorView<std::int64_t> groups = {},
                                           const StabilityOptions& options = {},
                                           const Context& context = {}) {
  verikern_stability out;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(cluster_stability)(&context, to_c(x), to_c(groups), &seed.state(),
                                                    &options, &out, error);
          },
          [&] {
            return Stability{out.subsample_size,
                             out.min_cluster_size,
                             out.min_samples,
                             out.statistic,
                             out.p_value,
                             {out.labels, out.n_rows},
                             {out.appearance, out.n_clusters},
                             {out.subsamples, out.n_subsamples * out.subsample_size},
                             {out.jaccard, out.n_subsamples * out.n_clusters},
                             {out.agreements, out.n_subsamples},
                             {out.null_statistics, out.n_null},
                             {out.projection, 2 * out.n_rows}};
          }};
}

/// The p-value for null statistics that were computed in several ranges and joined.
inline Result<double> stability_p_value(double statistic, VectorView<double> null_statistics) {
  double p_value = 0;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(stability_p_value)(statistic, to_c(null_statistics), &p_value,
                                                    error);
          },
          [&] { return p_value; }};
}

}  // namespace verikern
