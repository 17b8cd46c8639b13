#include "cluster/hdbscan/centers.hpp"

#include <algorithm>
#include <cinttypes>

#include "arith/exact_accumulator.hpp"
#include "cluster/hdbscan/distance.hpp"
#include "cluster/hdbscan/given_distances.hpp"
#include "cluster/hdbscan/linkage.hpp"
#include "cluster/hdbscan/norm_estimates.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/row_selection.hpp"
#include "cluster/read_once.hpp"
#include "core/arguments.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

struct Members {
  std::vector<Index> rows;
  std::vector<double> weights;
};

// `bytes` is the other memory of the call.
std::vector<Members> group_rows(Call& call, MatrixView<double> x, VectorView<std::int64_t> labels,
                                VectorView<double> weights, std::size_t cluster_count,
                                double bytes) {
  if (labels.size != x.rows || weights.size != x.rows) {
    fail(Status::invalid_argument, "x has %zu rows, but there are %zu labels and %zu weights",
         x.rows, labels.size, weights.size);
  }
  if (cluster_count > x.rows)
    fail(Status::invalid_argument, "n_clusters (%zu) exceeds the %zu rows of x", cluster_count,
         x.rows);
  if (x.rows > kMaxRows || x.cols > kMaxColumns)
    fail(Status::over_budget, "x, %zu x %zu, is over the limit of 2^30 x 2^24", x.rows, x.cols);
  if (x.cols == 0) fail(Status::invalid_argument, "x has no columns");
  const auto n = static_cast<double>(x.rows);
  call.check_budget(bytes + 160 * n + 4096, n * static_cast<double>(x.cols), kJobName);
  std::vector<Members> clusters(cluster_count);
  for_each_polled_index(call, x.rows, [&](std::size_t row) {
    const std::int64_t label = read_once(labels[row]);
    if (label < 0) return;
    if (static_cast<std::uint64_t>(label) >= cluster_count) {
      fail(Status::invalid_argument, "labels[%zu] is %" PRId64 ", but n_clusters is %zu", row,
           label, cluster_count);
    }
    const double weight = read_once(weights[row]);
    if (!(weight >= 0 && weight <= 1))
      fail(Status::invalid_argument, "weights[%zu] is %g, outside [0, 1]", row, weight);
    clusters[static_cast<std::size_t>(label)].rows.push_back(static_cast<Index>(row));
    clusters[static_cast<std::size_t>(label)].weights.push_back(weight);
  });
  for (std::size_t label = 0; label < cluster_count; ++label) {
    if (std::ranges::none_of(clusters[label].weights, [](double weight) { return weight > 0; })) {
      fail(Status::invalid_argument, "cluster %zu has no row of positive weight", label);
    }
  }
  return clusters;
}

void require_finite_entry(double value, std::size_t row, std::size_t col) {
  if (!std::isfinite(value))
    fail(Status::invalid_argument, "x is %s at row %zu, column %zu",
         std::isnan(value) ? "NaN" : "infinite", row, col);
}

// Returns the first of `candidates` that has the least exact weighted sum of distances. An infinite
// distance exceeds any sum.
Index select_least_sum(Call& call, std::span<const Index> candidates,
                       std::span<const double> weights, std::size_t work_per_distance,
                       FunctionRef<double(Index, Index)> get_distance) {
  Index best = candidates[0];
  if (candidates.size() == 1) return best;
  arith::ExactAccumulator negated_best_sum;
  bool has_finite_sum = false;
  for (const Index candidate : candidates) {
    call.consume_work(static_cast<double>(weights.size()) * static_cast<double>(work_per_distance),
                      kJobName);
    arith::ExactAccumulator difference = negated_best_sum, negated_sum;
    bool is_finite = true;
    for_each_polled_index(call, weights.size(), 8 * work_per_distance, [&](std::size_t member) {
      const double distance =
          weights[member] == 0 ? 0 : get_distance(candidate, static_cast<Index>(member));
      is_finite = is_finite && distance < kInfinity;
      if (!is_finite) return;
      difference.add_product(weights[member], distance);
      negated_sum.add_product(-weights[member], distance);
    });
    if (!is_finite || (has_finite_sum && difference.sign() >= 0)) continue;
    best = candidate;
    negated_best_sum = negated_sum;
    has_finite_sum = true;
  }
  return best;
}

// Returns an approximate weighted sum of distances from each position, in the units of estimates.
// `weights` is by position and padded with zeros to whole blocks.
Buffer<double> estimate_distance_sums(Call& call, const Points& points, const KdTree& tree,
                                      const Buffer<double>& weights) {
  const EstimateKernels kernels = get_estimate_kernels(call, tree.metric);
  const std::size_t width = kernels.packet_size;
  Buffer<double> sums(tree.count + width, 0);
  call.parallel_for((tree.count + width - 1) / width, [&](std::size_t packet,
                                                          std::size_t /*worker*/) {
    call.consume_work(static_cast<double>(width * tree.count) * static_cast<double>(tree.dimension),
                      kJobName);
    const Buffer<double> estimates(KdTree::kBlockSize * width);
    double* packet_sums = &sums[packet * width];
    for (std::size_t block = 0; block < tree.count; block += KdTree::kBlockSize) {
      // Lanes beyond a column read the next one.
      kernels.estimate_block({points.get_column(0) + packet * width, points.stride, tree.dimension},
                             tree.metric.p, tree.get_point(block), estimates.data());
      for (std::size_t i = 0; i < KdTree::kBlockSize; ++i) {
        for (std::size_t lane = 0; lane < width; ++lane) {
          packet_sums[lane] +=
              weights[block + i] * tree.model.to_distance(estimates[i * width + lane]);
        }
      }
    }
  });
  return sums;
}

// Returns an index into `members`. Lemma (medoid-filter) leaves few candidates for exact sums.
Index find_point_medoid(Call& call, MatrixView<double> x, const Members& members,
                        const Metric& metric, double bytes) {
  const GatheredRows gathered(call, x, members.rows);
  const std::size_t count = members.rows.size();
  for_each_polled_index(call, count, x.cols, [&](std::size_t i) {
    for (std::size_t col = 0; col < x.cols; ++col)
      require_finite_entry(gathered.view(i, col), members.rows[i], col);
  });
  Points points = normalize_points(call, gathered.view, metric);
  const KdTree tree =
      build_kd_tree(call, points, metric, make_floating_point_model(points, metric), count, bytes);
  const Buffer<double> weights(count + KdTree::kBlockSize, 0);
  const Buffer<Index> positions(count);
  double absolute_error = 0x1p-1000;
  for (Index position = 0; position < count; ++position) {
    weights[position] = members.weights[tree.rows[position]];
    positions[tree.rows[position]] = position;
    absolute_error = std::max(absolute_error, tree.get_model(position).absolute_error);
  }
  const Buffer<double> sums = estimate_distance_sums(call, points, tree, weights);
  const auto n = static_cast<double>(count);
  const double limit = *std::min_element(sums.begin(), sums.begin() + count) *
                           (1 + 3 * (tree.model.relative_error + n * 0x1p-52)) +
                       3 * n * absolute_error;
  std::vector<Index> candidates;
  for (const Index index : sort_rows(call, gathered.view)) {
    const double* row = &gathered.values[index * x.cols];
    const bool is_copy =
        !candidates.empty() &&
        std::equal(row, row + x.cols, &gathered.values[tree.rows[candidates.back()] * x.cols]);
    if (sums[positions[index]] <= limit && !is_copy) candidates.push_back(positions[index]);
  }
  return tree.rows[select_least_sum(
      call, candidates, {weights.data(), count}, tree.dimension, [&](Index a, Index b) {
        return compute_distance(call, tree, tree.get_exact_point(a), tree.get_exact_point(b));
      })];
}

Index find_matrix_medoid(Call& call, MatrixView<double> distances, const Members& members) {
  std::vector<Index> candidates(members.rows.size());
  for (Index i = 0; i < candidates.size(); ++i) candidates[i] = i;
  return select_least_sum(call, candidates, members.weights, 1, [&](Index a, Index b) {
    const auto [col, row] = std::minmax(members.rows[a], members.rows[b]);
    return a == b ? 0 : accept_distance(read_once(distances(row, col)), row, col);
  });
}

}  // namespace

Buffer<double> compute_centroids(Call& call, MatrixView<double> x, VectorView<std::int64_t> labels,
                                 VectorView<double> weights, std::size_t cluster_count) {
  std::vector<Members> clusters =
      group_rows(call, x, labels, weights, cluster_count,
                 8 * static_cast<double>(cluster_count) * static_cast<double>(x.cols));
  Buffer<double> centroids(cluster_count * x.cols);
  call.parallel_for(cluster_count, [&](std::size_t label, std::size_t /*worker*/) {
    Members& members = clusters[label];
    arith::ExactAccumulator sum;
    for (const double weight : members.weights) sum.add(weight);
    for (const double total = sum.round(); double& weight : members.weights) weight /= total;
    for_each_polled_index(call, x.cols, 16 * members.rows.size(), [&](std::size_t col) {
      sum.clear();
      double min = kInfinity, max = -kInfinity;
      for_each_polled_index(call, members.rows.size(), [&](std::size_t i) {
        const double value = read_once(x(members.rows[i], col));
        require_finite_entry(value, members.rows[i], col);
        sum.add_product(value, members.weights[i]);
        min = std::min(min, value);
        max = std::max(max, value);
      });
      // The rounded weights need not add up to exactly 1.
      centroids[label * x.cols + col] = std::clamp(sum.round(), min, max) + 0.0;
    });
  });
  return centroids;
}

Buffer<std::int64_t> find_medoids(Call& call, MatrixView<double> x, VectorView<std::int64_t> labels,
                                  VectorView<double> weights, std::size_t cluster_count,
                                  const Metric& metric) {
  if (metric.kind == VERIKERN_METRIC_EDGE_LIST)
    fail(Status::invalid_argument,
         "medoids need points or a matrix of distances, not an edge list");
  if (metric.is_precomputed()) require_square(x, "a precomputed x");
  const double bytes = metric.is_precomputed()
                           ? 0
                           : bound_point_bytes(x.rows, x.cols, {.metric = metric}, call.threads()) +
                                 8 * static_cast<double>(x.rows) * static_cast<double>(x.cols);
  const std::vector<Members> clusters = group_rows(call, x, labels, weights, cluster_count, bytes);
  Buffer<std::int64_t> rows(cluster_count);
  for (std::size_t label = 0; label < cluster_count; ++label) {
    ProgressRange{0, 1}.report(call, label, cluster_count);
    const Members& members = clusters[label];
    rows[label] = members.rows[metric.is_precomputed()
                                   ? find_matrix_medoid(call, x, members)
                                   : find_point_medoid(call, x, members, metric,
                                                       bytes + 160 * static_cast<double>(x.rows))];
  }
  return rows;
}

}  // namespace verikern::fast::cluster::hdbscan
