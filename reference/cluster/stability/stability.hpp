// The stability test: measure the data, measure each null data set (null_data.hpp) through the same
// subsamples, and compare the statistics.
#pragma once

#include <vector>

#include "reference/core/matrix.hpp"
#include "reference/random/generator.hpp"
#include "verikern/c/hdbscan.h"
#include "verikern/c/stability.h"

namespace verikern::reference {

/// The rank of each row's group; with no groups, the row numbers.
std::vector<std::int64_t> assign_units(const std::vector<std::int64_t>& groups, std::size_t rows);

/// The units of one subsample in each row.
Matrix<std::int64_t> draw_subsamples(const std::vector<std::int64_t>& units,
                                     const verikern_stability_options& options,
                                     Generator generator);

/// HDBSCAN's two sizes for all rows.
verikern_hdbscan_options resolve_full_sizes(std::size_t rows,
                                            const verikern_stability_options& options);
/// The same for a subsample.
verikern_hdbscan_options resolve_subsample_sizes(std::size_t rows,
                                                 const verikern_stability_options& options);

struct Measurement {
  std::vector<std::int64_t> labels;
  std::vector<double> appearance, jaccard, agreements;
  double statistic = 0;
};

/// `undithered` is the input, if `x` comes from dithering it.
Measurement measure_stability(const Matrix<double>& x, const std::vector<std::int64_t>& units,
                              const Matrix<std::int64_t>& subsamples,
                              const verikern_stability_options& options,
                              const Matrix<double>* undithered = nullptr);

double stability_p_value(double statistic, const std::vector<double>& null_statistics);

}  // namespace verikern::reference
