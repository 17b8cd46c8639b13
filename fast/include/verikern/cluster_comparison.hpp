// Comparing two labelings. verikern/c/cluster_comparison.h states each contract.
#pragma once

#include "verikern/c/cluster_comparison.h"
#include "verikern/core.hpp"

namespace verikern {

using JaccardOptions = verikern_jaccard_options;
using RandOptions = verikern_rand_options;

/// A row for each cluster of a, and a column for each of b.
struct JaccardMatrix {
  Array<double> values;
  std::size_t rows, cols;

  MatrixView<double> view() const { return {values.data(), rows, cols}; }
};

inline Result<JaccardMatrix> cluster_jaccard_matrix(VectorView<std::int64_t> a,
                                                    VectorView<std::int64_t> b,
                                                    const JaccardOptions& options = {},
                                                    const Context& context = {}) {
  verikern_jaccard_matrix out{};
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(cluster_jaccard_matrix)(&context, to_c(a), to_c(b), &options, &out,
                                                         error);
          },
          [&] { return JaccardMatrix{{out.values, out.rows * out.cols}, out.rows, out.cols}; }};
}

inline Result<double> adjusted_rand_score(VectorView<std::int64_t> a, VectorView<std::int64_t> b,
                                          const RandOptions& options = {},
                                          const Context& context = {}) {
  double score = 0;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(adjusted_rand_score)(&context, to_c(a), to_c(b), &options, &score,
                                                      error);
          },
          [&] { return score; }};
}

}  // namespace verikern
