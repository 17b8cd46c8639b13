#pragma once

#include "oracle/harness/case.hpp"
#include "oracle/harness/source.hpp"
#include "verikern/c/hdbscan.h"

namespace verikern::oracle {

/// Points of magnitude below 2^100 that are multiples of 2^-400: blobs, grids, decimals,
/// duplicates, nested scales, sentinel values, scaled lattices, and distances at or next to the
/// midpoint of two doubles.
Matrix<double> generate_points(Source& source, std::size_t rows, std::size_t cols);

/// Standard normal points, which depend only on the shape.
Matrix<double> make_gaussian_points(std::size_t rows, std::size_t cols);

/// A square matrix with many ties, which need not be a metric. Its upper triangle is NaN.
Matrix<double> generate_distance_matrix(Source& source, std::size_t rows);

Matrix<double> scale_by_power_of_two(Matrix<double> x, int exponent);

/// Moves the largest finite magnitude to an end of the range of doubles, or anywhere in it, in one
/// case of three.
Matrix<double> randomize_scale(Source& source, Matrix<double> x);

/// Stores the options under the names of their fields.
Case make_hdbscan_case(Matrix<double> x, const verikern_hdbscan_options& options);
verikern_hdbscan_options read_hdbscan_options(const Case& c);

/// Returns valid sizes for `rows` rows, with every other option at its default.
verikern_hdbscan_options generate_hdbscan_sizes(Source& source, std::size_t rows);

/// Returns valid options of the selection and the tie rule too.
verikern_hdbscan_options generate_hdbscan_options(Source& source, const Matrix<double>& x,
                                                  std::int32_t metric);

}  // namespace verikern::oracle
