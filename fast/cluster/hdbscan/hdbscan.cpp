#include "cluster/hdbscan/hdbscan.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/hierarchy.hpp"
#include "cluster/hdbscan/linkage.hpp"
#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/row_selection.hpp"
#include "cluster/hdbscan/validity.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

constexpr double kDendrogramProgress = 0.95;

Dendrogram compute_dendrogram(Call& call, MatrixView<double> x, const Parameters& parameters,
                              ProgressRange progress) {
  validate_shape(x, parameters);
  if (parameters.metric.kind == VERIKERN_METRIC_EDGE_LIST)
    return link_edge_list(call, x, parameters);
  const auto link = parameters.metric.is_precomputed() ? link_distance_matrix : link_points;
  return link(call, x, parameters, progress);
}

// The weights are in the units of the dendrogram, whose exponent is `level_exponent`.
std::vector<Edge> find_canonical_forest(Call& call, MatrixView<double> x,
                                        const Parameters& parameters, int level_exponent) {
  if (!parameters.metric.is_precomputed()) return span_points(call, x, parameters);
  const auto span =
      parameters.metric.kind == VERIKERN_METRIC_EDGE_LIST ? span_edge_list : span_distance_matrix;
  std::vector<Edge> forest = span(call, x, parameters);
  for (Edge& edge : forest) {
    edge.weight = arith::scale_by_power_of_two(edge.weight, level_exponent);
    if (edge.weight > kMaxLevel) fail(Status::invalid_argument, "x was modified during the call");
  }
  return forest;
}

RowPartition partition_points(Call& call, MatrixView<double> x, std::size_t min_samples) {
  RowPartition partition;
  for_each_polled_index(call, x.rows, x.cols, [&](std::size_t row) {
    if (const int label = classify_point(x.row(row)); label != 0) {
      partition.excluded.push_back({static_cast<Index>(row), label});
    } else {
      partition.included.push_back(static_cast<Index>(row));
    }
  });
  if (partition.included.size() < std::max<std::size_t>(2, min_samples)) {
    fail(Status::invalid_argument,
         "x has %zu rows without NaN or infinity, and needs at least 2 and at least min_samples "
         "(%zu)",
         partition.included.size(), min_samples);
  }
  return partition;
}

// Converts the tree to its public form, with lambdas in the units of the input. An excluded row
// leaves the root at a lambda of 0.
Buffer<verikern_condensed_edge> list_edges(Call& call, const CondensedTree& tree,
                                           const Hierarchy& hierarchy) {
  const std::size_t row_count = hierarchy.count_input_rows(), cluster_count = tree.clusters.size();
  const Buffer<std::int64_t> public_numbers(cluster_count);
  for (std::size_t rank = 0; rank < cluster_count; ++rank) {
    public_numbers[tree.public_order[rank]] = static_cast<std::int64_t>(row_count + rank);
  }
  const auto to_public_lambda = [exponent = hierarchy.dendrogram.exponent](double level) {
    return arith::scale_by_power_of_two(to_lambda(level), exponent);
  };
  Buffer<verikern_condensed_edge> edges(row_count + cluster_count - 1);
  for_each_chunk(call, tree.last_clusters.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const Index row = hierarchy.partition.get_input_row(index);
      edges[row] = {public_numbers[tree.last_clusters[index]], row,
                    to_public_lambda(tree.exit_levels[index]), 1};
    }
  });
  for (const RowPartition::ExcludedRow& excluded : hierarchy.partition.excluded) {
    edges[excluded.row] = {public_numbers[CondensedTree::kRoot], excluded.row, 0, 1};
  }
  for (std::size_t index = CondensedTree::kRoot + 1; index < cluster_count; ++index) {
    const CondensedTree::Cluster& cluster = tree.clusters[index];
    edges[public_numbers[index] - 1] = {public_numbers[cluster.parent], public_numbers[index],
                                        to_public_lambda(cluster.birth_level), cluster.size};
  }
  return edges;
}

Buffer<double> list_forest(Call& call, std::vector<Edge> forest, const Hierarchy& hierarchy) {
  for (Edge& edge : forest)
    edge = {std::min(edge.from, edge.to), std::max(edge.from, edge.to), edge.weight};
  PollCounter poll_counter(call);
  std::ranges::sort(forest, make_polling_comparator(poll_counter, [](const Edge& a, const Edge& b) {
                      return std::tie(a.weight, a.from, a.to) < std::tie(b.weight, b.from, b.to);
                    }));
  Buffer<double> triples(3 * forest.size());
  for_each_polled_index(call, forest.size(), [&](std::size_t i) {
    triples[3 * i] = hierarchy.partition.get_input_row(forest[i].from);
    triples[3 * i + 1] = hierarchy.partition.get_input_row(forest[i].to);
    triples[3 * i + 2] =
        arith::scale_by_power_of_two(forest[i].weight, -hierarchy.dendrogram.exponent);
  });
  return triples;
}

// Gives `values`, which has an entry for each included row, an entry for each row of the input.
template <class T>
void insert_excluded_rows(Call& call, Buffer<T>& values, const RowPartition& partition,
                          T for_infinite, T for_missing) {
  if (partition.excluded.empty()) return;
  Buffer<T> expanded(values.size() + partition.excluded.size());
  for_each_polled_index(call, values.size(),
                        [&](std::size_t i) { expanded[partition.included[i]] = values[i]; });
  for (const auto [row, label] : partition.excluded) {
    expanded[row] = label == VERIKERN_LABEL_MISSING ? for_missing : for_infinite;
  }
  values = std::move(expanded);
}

}  // namespace

Clustering compute_clustering(Call& call, MatrixView<double> x, Parameters parameters) {
  const auto row_count = static_cast<double>(validate_shape(x, parameters));
  parameters.reserved_bytes = 32 * row_count;  // for the hierarchy
  RowPartition partition;
  std::optional<GatheredRows> finite_points;
  if (!parameters.metric.is_precomputed()) {
    const double entry_count = row_count * static_cast<double>(x.cols);
    const auto check_budget = [&] {
      call.check_budget(bound_point_bytes(x.rows, x.cols, parameters, call.threads()), entry_count,
                        kJobName);
    };
    check_budget();
    if (!is_finite_matrix(call, x)) {
      call.record_tier("cluster.excluded_rows");
      parameters.reserved_bytes += 8 * entry_count + 32 * row_count;
      check_budget();
      partition = partition_points(call, x, parameters.min_samples);
      x = finite_points.emplace(call, x, partition.included).view;
    }
  }
  const ProgressRange progress{
      0, parameters.with_spanning_tree ? kDendrogramProgress / 2 : kDendrogramProgress};
  const Hierarchy hierarchy{compute_dendrogram(call, x, parameters, progress),
                            std::move(partition)};
  const int exponent = hierarchy.dendrogram.exponent;
  call.report_progress(progress.end);
  const CondensedTree tree = condense_dendrogram(call, hierarchy.dendrogram, parameters);
  Selection selection = select_clusters(call, tree, exponent, parameters);
  Clustering result{.hierarchy_exponent = exponent};
  if (parameters.with_spanning_tree) {
    std::vector<Edge> forest = find_canonical_forest(call, x, parameters, exponent);
    result.relative_validity = compute_relative_validity(call, forest, selection);
    result.spanning_tree = list_forest(call, std::move(forest), hierarchy);
  }
  result.scores = compute_scores(call, tree, selection, parameters);
  result.labels = std::move(selection.labels);
  result.condensed_tree = list_edges(call, tree, hierarchy);
  result.hierarchy = write_hierarchy(call, hierarchy);
  insert_excluded_rows<std::int64_t>(call, result.labels, hierarchy.partition,
                                     VERIKERN_LABEL_INFINITE, VERIKERN_LABEL_MISSING);
  insert_excluded_rows<double>(call, result.scores.probabilities, hierarchy.partition, 0, NAN);
  insert_excluded_rows<double>(call, result.scores.outlier_scores, hierarchy.partition, 1, NAN);
  call.report_progress(1);
  return result;
}

Selection compute_labels(Call& call, MatrixView<double> x, const Parameters& parameters) {
  return compute_labels(call, compute_dendrogram(call, x, parameters, {}), parameters);
}

Selection compute_labels(Call& call, const Dendrogram& dendrogram, const Parameters& parameters) {
  return select_clusters(call, condense_dendrogram(call, dendrogram, parameters),
                         dendrogram.exponent, parameters);
}

}  // namespace verikern::fast::cluster::hdbscan
