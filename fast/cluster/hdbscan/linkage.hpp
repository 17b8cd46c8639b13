// From the input to the dendrogram of mutual reachability. The core distance of a row is the
// distance to its min_samples-th nearest row, itself included. The mutual reachability of two rows
// is the maximum of their distance over alpha, and their two core distances.
#pragma once

#include <vector>

#include "cluster/hdbscan/dendrogram.hpp"
#include "cluster/hdbscan/parameters.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The peak memory of a Euclidean fit, apart from the nodes of its k-d tree.
double bound_euclidean_bytes(std::size_t rows, std::size_t cols, std::size_t min_samples,
                             std::size_t threads);
/// The same for any metric of points, with the reserved bytes.
double bound_point_bytes(std::size_t rows, std::size_t cols, const Parameters& parameters,
                         std::size_t threads);

Dendrogram link_points(Call& call, MatrixView<double> x, const Parameters& parameters,
                       ProgressRange progress);
Dendrogram link_distance_matrix(Call& call, MatrixView<double> distances,
                                const Parameters& parameters, ProgressRange progress);
Dendrogram link_edge_list(Call& call, MatrixView<double> edges, const Parameters& parameters);

// These return the canonical minimum spanning forest of the same input, after it has been linked.
// Its weights are in the units of the input, but for points in those of the dendrogram.
std::vector<Edge> span_points(Call& call, MatrixView<double> x, const Parameters& parameters);
std::vector<Edge> span_distance_matrix(Call& call, MatrixView<double> distances,
                                       const Parameters& parameters);
std::vector<Edge> span_edge_list(Call& call, MatrixView<double> edges,
                                 const Parameters& parameters);

}  // namespace verikern::fast::cluster::hdbscan
