// The dendrogram of a matrix of distances, which is read below its diagonal and is not copied.
// Another thread may write to it, so every value is checked or clamped after it is loaded.
#include <algorithm>
#include <numeric>

#include "cluster/hdbscan/given_distances.hpp"
#include "cluster/hdbscan/linkage.hpp"
#include "cluster/hdbscan/matrix_cores.hpp"
#include "cluster/hdbscan/prim.hpp"
#include "cluster/read_once.hpp"
#include "core/arguments.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// Changes no valid distance but a negative one, and turns NaN into 0.
double read_distance(MatrixView<double> distances, std::size_t row, std::size_t col) {
  const double value = read_once(distances(row, col));
  return value > 0 ? value : 0;
}

Buffer<double> find_core_distances(Call& call, MatrixView<double> distances,
                                   const Parameters& parameters, ProgressRange progress) {
  require_square(distances, "a precomputed x");
  const double bytes =
      (parameters.with_spanning_tree ? 300 : 200) * static_cast<double>(distances.rows);
  return find_matrix_core_distances(call, distances, parameters.min_samples,
                                    bytes + parameters.reserved_bytes, progress);
}

}  // namespace

Dendrogram link_distance_matrix(Call& call, MatrixView<double> distances,
                                const Parameters& parameters, ProgressRange progress) {
  constexpr double kCoreProgress = 0.4;
  const std::size_t row_count = distances.rows;
  Buffer<double> core_distances =
      find_core_distances(call, distances, parameters, progress.get_subrange(0, kCoreProgress));
  PrimState state(row_count);
  std::ranges::copy(core_distances, state.core_distances.begin());

  const Buffer<double> ranks(simd::pad_count(row_count)), gathered(ranks.size(), 0);
  std::iota(ranks.begin(), ranks.end(), 0.0);
  const Buffer<Index> improvable_rows(row_count);
  const auto gather_distances = [&, distances](std::size_t vertex,
                                               double core_distance) -> const double* {
    // A read down a column misses the cache, so it is skipped where the core distances alone reach
    // min_weights. A stale entry there cannot lower min_weights either.
    std::size_t count = 0;
    for (std::size_t row = vertex + 1; row < row_count; ++row) {
      improvable_rows[count] = static_cast<Index>(row);
      count += std::max(core_distance, state.core_distances[row]) < state.min_weights[row] ? 1 : 0;
    }
    for (const Index row : std::span(improvable_rows.data(), count)) {
      gathered[row] = read_distance(distances, row, vertex);
    }
    for (std::size_t col = 0; col < vertex; ++col)
      gathered[col] = read_distance(distances, vertex, col);
    if (parameters.alpha != 1) {
      for (double& distance : gathered) distance = divide_by_alpha(distance, parameters.alpha);
    }
    return gathered.data();
  };
  Dendrogram dendrogram = link_by_prim(call, state, row_count, ranks.data(), gather_distances,
                                       progress.get_subrange(kCoreProgress, 1));
  dendrogram.core_distances = std::move(core_distances);
  normalize_levels(dendrogram);
  return dendrogram;
}

// Prim's algorithm under the total order of Lemma (canonical-tree).
std::vector<Edge> span_distance_matrix(Call& call, MatrixView<double> distances,
                                       const Parameters& parameters) {
  struct Candidate {
    double weight = kInfinity;
    TieKey key;
    Index row = 0;

    bool operator<(const Candidate& other) const {
      return weight < other.weight || (weight == other.weight && key < other.key);
    }
  };
  const Buffer<double> core_distances = find_core_distances(call, distances, parameters, {});
  std::vector<Candidate> frontier(distances.rows);
  for (Index row = 0; row < distances.rows; ++row) frontier[row].row = row;
  std::vector<Edge> forest;
  forest.reserve(distances.rows);
  while (!frontier.empty()) {
    call.poll();
    const auto least = std::min_element(frontier.begin(), frontier.end());
    const Candidate added = *least;
    frontier.erase(least);
    if (added.weight < kInfinity)
      forest.push_back({added.key.low_row, added.key.high_row, added.weight});
    for (Candidate& candidate : frontier) {
      const double max_core = std::max(core_distances[added.row], core_distances[candidate.row]);
      if (max_core > candidate.weight) continue;
      TieKey key = TieKey::make(0, added.row, candidate.row);
      key.distance = read_distance(distances, key.high_row, key.low_row);
      const double weight = std::max(max_core, divide_by_alpha(key.distance, parameters.alpha));
      candidate = std::min(candidate, Candidate{weight, key, candidate.row});
    }
  }
  return forest;
}

}  // namespace verikern::fast::cluster::hdbscan
