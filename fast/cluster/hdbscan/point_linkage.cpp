#include <algorithm>
#include <numeric>

#include "cluster/hdbscan/boruvka.hpp"
#include "cluster/hdbscan/distance.hpp"
#include "cluster/hdbscan/linkage.hpp"
#include "cluster/hdbscan/norm_estimates.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/prim.hpp"
#include "cluster/hdbscan/row_selection.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// The points in tree order, and their neighbours.
struct PointSearch {
  PointSearch(Call& call, MatrixView<double> x, const Parameters& parameters,
              ProgressRange progress) {
    const Metric& metric = parameters.metric;
    const std::size_t min_samples = parameters.min_samples;
    const double bytes = bound_point_bytes(x.rows, x.cols, parameters, call.threads());
    const double min_pair_count =
        static_cast<double>(x.rows) *
        static_cast<double>(parameters.uses_prim_ties ? x.rows : min_samples);
    call.check_budget(bytes, min_pair_count * static_cast<double>(x.cols), kJobName);
    points = normalize_points(call, x, metric);
    // A distance over alpha is on no lattice.
    scale = parameters.alpha == 1 ? prepare_estimates(call, points, metric)
                                  : SearchScale{make_floating_point_model(points, metric)};
    tree = build_kd_tree(call, points, metric, scale.model, min_samples, bytes);
    neighbours = find_neighbours(call, tree, min_samples, bytes, progress);
  }

  Points points;
  SearchScale scale;
  KdTree tree;
  Neighbours neighbours;
};

// As compute_improving_distances, for any metric, and with each distance over alpha.
class ImprovingDistances {
 public:
  ImprovingDistances(Call& call, const PointSearch& search, double alpha)
      : call_(call),
        search_(search),
        alpha_(alpha),
        kernels_(get_estimate_kernels(call, search.tree.metric)),
        box_(2 * search.tree.dimension),
        estimates_(kernels_.packet_size) {}

  void compute_row(std::size_t source, double core_distance, const PrimState& state,
                   double* distances) {
    const KdTree& tree = search_.tree;
    EstimateModel model = tree.get_model(source);
    model.distance_factor *= alpha_;
    for (std::size_t i = 0; i < box_.size(); ++i) box_[i] = tree.get_point(source)[i / 2];
    const auto has_smaller_cores = [&](std::size_t j) {
      return std::max(core_distance, state.core_distances[j]) < state.min_weights[j];
    };
    std::fill_n(distances, simd::pad_count(tree.count), kInfinity);
    for (std::size_t first = 0; first < tree.count; first += estimates_.size()) {
      const std::size_t end = std::min(tree.count, first + estimates_.size());
      std::size_t j = first;
      while (j < end && !has_smaller_cores(j)) ++j;
      if (j == end) continue;
      // Lanes beyond a column read the next one.
      kernels_.estimate_box(
          {search_.points.get_column(0) + first, search_.points.stride, tree.dimension},
          tree.metric.p, box_.data(), estimates_.data());
      for (; j < end; ++j) {
        if (estimates_[j - first] < model.get_upper_threshold(state.min_weights[j]) &&
            has_smaller_cores(j)) {
          distances[j] =
              compute_distance(call_, tree, tree.get_exact_point(source), tree.get_exact_point(j)) /
              alpha_;
        }
      }
    }
  }

 private:
  Call& call_;
  const PointSearch& search_;
  double alpha_;
  EstimateKernels kernels_;
  Buffer<double> box_, estimates_;
};

// The points are in tree order, so whole vectors of them are in the tree or too far to matter.
Dendrogram link_with_prim_ties(Call& call, const PointSearch& search, double alpha,
                               ProgressRange progress) {
  const Points& points = search.points;
  PrimState state(points.count);
  std::ranges::copy(search.neighbours.core_distances, state.core_distances.begin());
  const Buffer<double> distances(simd::pad_count(points.count));
  ImprovingDistances general_distances(call, search, alpha);
  const auto compute_row = [&](std::size_t vertex, double core_distance) -> const double* {
    call.poll();
    if (search.tree.metric.kind == VERIKERN_METRIC_EUCLIDEAN && alpha == 1) {
      compute_improving_distances(call, points, search.tree.model, vertex, core_distance, state,
                                  distances.data());
    } else {
      general_distances.compute_row(vertex, core_distance, state, distances.data());
    }
    return distances.data();
  };
  return link_by_prim(call, state, points.count, points.get_row_numbers(), compute_row, progress);
}

Dendrogram link_with_grouped_ties(Call& call, PointSearch& search, double alpha,
                                  ProgressRange progress) {
  const Buffer<Edge> edges = find_spanning_tree(call, search.tree, search.neighbours, alpha,
                                                EdgeTies::arbitrary, progress);
  // The lists are freed before the edges are sorted.
  search.neighbours = {.core_distances = std::move(search.neighbours.core_distances)};
  Dendrogram dendrogram = build_dendrogram(call, edges);
  for_each_chunk(call, search.tree.count, [&](std::size_t begin, std::size_t end) {
    for (Index& row : std::span(dendrogram.rows).subspan(begin, end - begin))
      row = search.tree.rows[row];
  });
  return dendrogram;
}

}  // namespace

double bound_euclidean_bytes(std::size_t rows, std::size_t cols, std::size_t min_samples,
                             std::size_t threads) {
  const auto n = static_cast<double>(rows), d = static_cast<double>(cols);
  // Two copies of x and the state of the searches are shared. Each thread has a packet.
  const double shared_bytes = (n + 16) * (16 * d + 200);
  const double packet_bytes = 128 * d + 256 * static_cast<double>(min_samples);
  return shared_bytes + static_cast<double>(threads) * packet_bytes;
}

double bound_point_bytes(std::size_t rows, std::size_t cols, const Parameters& parameters,
                         std::size_t threads) {
  const bool is_cosine = parameters.metric.is_cosine();
  const double direction_bytes =
      is_cosine ? static_cast<double>(rows + 16) * (8 * static_cast<double>(cols) + 40) : 0;
  return bound_euclidean_bytes(rows, cols + (is_cosine ? 1 : 0), parameters.min_samples, threads) +
         direction_bytes + parameters.reserved_bytes;
}

Dendrogram link_points(Call& call, MatrixView<double> x, const Parameters& parameters,
                       ProgressRange progress) {
  const double neighbour_progress = parameters.uses_prim_ties ? 0.1 : 0.5;
  PointSearch search(call, x, parameters, progress.get_subrange(0, neighbour_progress));
  progress = progress.get_subrange(neighbour_progress, 1);
  Dendrogram dendrogram = parameters.uses_prim_ties
                              ? link_with_prim_ties(call, search, parameters.alpha, progress)
                              : link_with_grouped_ties(call, search, parameters.alpha, progress);
  dendrogram.core_distances = Buffer<double>(x.rows);
  for_each_chunk(call, x.rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t position = begin; position < end; ++position) {
      dendrogram.core_distances[search.tree.rows[position]] =
          search.neighbours.core_distances[position];
    }
  });
  if (search.scale.divisor != 1) {
    restore_distances(call, search.scale, dendrogram.levels);
    restore_distances(call, search.scale, dendrogram.core_distances);
  }
  dendrogram.exponent = search.points.exponent;
  return dendrogram;
}

// Sorting the points first makes the order of the rows in a TieKey independent of the input's.
std::vector<Edge> span_points(Call& call, MatrixView<double> x, const Parameters& parameters) {
  Parameters spanning_parameters = parameters;
  spanning_parameters.reserved_bytes +=
      static_cast<double>(x.rows) * (16 * static_cast<double>(x.cols) + 200);
  call.check_budget(bound_point_bytes(x.rows, x.cols, spanning_parameters, call.threads()), 0,
                    kJobName);
  const Buffer<Index> all_rows(x.rows);
  std::iota(all_rows.begin(), all_rows.end(), 0);
  const GatheredRows snapshot(call, x, all_rows);
  const Buffer<Index> order = sort_rows(call, snapshot.view);
  PointSearch search(call, GatheredRows(call, snapshot.view, order).view, spanning_parameters, {});
  const Buffer<Edge> edges = find_spanning_tree(call, search.tree, search.neighbours,
                                                parameters.alpha, EdgeTies::canonical, {});
  const Buffer<double> weights(edges.size());
  std::ranges::transform(edges, weights.begin(), &Edge::weight);
  if (search.scale.divisor != 1) restore_distances(call, search.scale, weights);
  std::vector<Edge> forest(edges.size());
  for_each_polled_index(call, edges.size(), [&](std::size_t i) {
    forest[i] = {order[search.tree.rows[edges[i].from]], order[search.tree.rows[edges[i].to]],
                 weights[i]};
  });
  return forest;
}

}  // namespace verikern::fast::cluster::hdbscan
