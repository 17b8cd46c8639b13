// Clusterwise Jaccard stability: C. Hennig, Cluster-wise assessment of cluster stability,
// Computational Statistics & Data Analysis 52(1), 2007.
#include "cluster/stability/agreement.hpp"

#include <algorithm>
#include <functional>

#include "assignment/assignment.hpp"
#include "cluster/comparison/comparison.hpp"
#include "cluster/stability/scaled_data.hpp"

namespace verikern::fast::cluster::stability {

double compute_agreement(Call& call, const Labeling& full, std::span<const Index> rows,
                         const Labeling& subsample, std::int64_t min_shared_rows) {
  // The labels of the shared rows: those that are noise in neither labeling.
  const Buffer<std::int64_t> a(rows.size()), b(rows.size());
  std::size_t shared_count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    a[shared_count] = full.labels[rows[i]];
    b[shared_count] = subsample.labels[i];
    shared_count += (a[shared_count] | b[shared_count]) >= 0 ? 1 : 0;
  }
  const auto has_several_clusters = [&](const std::int64_t* labels) {
    const std::int64_t* end = labels + shared_count;
    return std::adjacent_find(labels, end, std::not_equal_to()) != end;
  };
  if (static_cast<std::int64_t>(shared_count) < min_shared_rows ||
      !has_several_clusters(a.data()) || !has_several_clusters(b.data())) {
    return 0;
  }
  const double rand_index = comparison::compute_adjusted_rand_score(
      call, {a.data(), shared_count}, {b.data(), shared_count}, false);
  return rand_index * (static_cast<double>(shared_count) / static_cast<double>(rows.size()));
}

void match_clusters(Call& call, const Labeling& full, std::span<const Index> rows,
                    const Labeling& subsample, bool is_one_to_one, double* jaccard) {
  std::fill_n(jaccard, full.cluster_count, std::numeric_limits<double>::quiet_NaN());
  const Buffer<std::int64_t> full_labels(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    full_labels[i] = full.labels[rows[i]];
    if (full_labels[i] >= 0) jaccard[full_labels[i]] = 0;
  }
  if (full.cluster_count == 0 || subsample.cluster_count == 0) return;
  // Every cluster of the subsample has a row, so no value is NaN.
  const comparison::JaccardMatrix matrix = comparison::compute_jaccard_matrix(
      call, full_labels, subsample.labels, static_cast<std::int64_t>(full.cluster_count),
      static_cast<std::int64_t>(subsample.cluster_count));
  const MatrixView<double> values(matrix.values.data(), matrix.rows, matrix.cols);
  // The comparison is false for NaN, so a cluster with no drawn row keeps it.
  const auto record_match = [&](std::size_t i, std::size_t j) {
    if (values(i, j) > jaccard[i]) jaccard[i] = values(i, j);
  };
  if (is_one_to_one) {
    const Buffer<assignment::Index> matched_cols(values.rows);
    assignment::match_rows(call, values, true, matched_cols.data());
    for (std::size_t i = 0; i < values.rows; ++i) {
      if (matched_cols[i] != assignment::kNone) record_match(i, matched_cols[i]);
    }
    return;
  }
  for_each_polled_index(call, values.rows, values.cols, [&](std::size_t i) {
    for (std::size_t j = 0; j < values.cols; ++j) record_match(i, j);
  });
}

}  // namespace verikern::fast::cluster::stability
