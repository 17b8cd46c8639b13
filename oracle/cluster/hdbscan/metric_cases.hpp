// Cases for every metric and option of HDBSCAN.
#pragma once

#include "oracle/cluster/hdbscan/generators.hpp"

namespace verikern::oracle {

struct MetricCase {
  Matrix<double> x;
  verikern_hdbscan_options options;
};

/// Finite points, in a shape that suits a drawn metric. Only `metric` and `p` are set. A fractional
/// p gets at most 12 rows, since its reference is slow.
MetricCase generate_metric_points(Source& source, std::size_t rows, std::size_t cols);

/// The same with every option, and at times with rows that are not finite.
MetricCase generate_point_case(Source& source, std::size_t max_rows);

/// A matrix or an edge list, with infinite, absent and slightly negative distances.
MetricCase generate_distance_case(Source& source, std::size_t max_rows);

}  // namespace verikern::oracle
