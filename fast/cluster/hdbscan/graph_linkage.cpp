// The dendrogram of sparse distances, by Prim's algorithm with a binary heap. It is that of the
// dense matrix with infinity for each absent pair.
#include <algorithm>
#include <numeric>
#include <queue>

#include "cluster/hdbscan/given_distances.hpp"
#include "cluster/hdbscan/linkage.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "cluster/read_once.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

class Graph {
 public:
  Graph(Call& call, MatrixView<double> edges, const Parameters& parameters)
      : call_(call), parameters_(parameters), row_count_(parameters.graph_row_count) {
    const auto edge_count = static_cast<double>(edges.rows);
    // A growing heap briefly takes three times its size.
    call.check_budget(
        300 * static_cast<double>(row_count_) + 160 * edge_count + parameters.reserved_bytes,
        32 * edge_count, kJobName);
    store_arcs(read_edges(edges));
    merge_repeated_arcs();
  }

  Buffer<double> take_core_distances() { return std::move(core_distances_); }

  // Calls visit(row, weight, key) for each row as it is added. The weight is infinite for the first
  // row of a component. Among equal weights, arbitrary ties take the least row.
  void grow_forest(EdgeTies ties, FunctionRef<void(Index, double, const TieKey&)> visit) const {
    struct Candidate {
      double weight = kInfinity;
      TieKey key;
      Index row = 0;

      auto operator<=>(const Candidate&) const = default;
    };
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> heap;
    const Buffer<Candidate> best(row_count_, {});
    const Buffer<bool> is_added(row_count_, false);
    PollCounter poll_counter(call_);
    for (Index start = 0; start < row_count_; ++start) {
      for (heap.push({.row = start}); !heap.empty();) {
        const Candidate added = heap.top();
        heap.pop();
        poll_counter.add_work(32);
        if (std::exchange(is_added[added.row], true)) continue;
        visit(added.row, added.weight, added.key);
        for (const Arc& arc : get_arcs(added.row)) {
          poll_counter.add_work(4);
          if (is_added[arc.row]) continue;
          Candidate candidate{.weight = get_weight(added.row, arc), .row = arc.row};
          if (ties == EdgeTies::canonical)
            candidate.key = TieKey::make(arc.distance, added.row, arc.row);
          if (candidate.weight < kInfinity && candidate < best[arc.row])
            heap.push(best[arc.row] = candidate);
        }
      }
    }
  }

 private:
  struct Arc {
    double distance;
    Index row;
  };

  std::span<Arc> get_arcs(std::size_t row) const {
    return {arcs_.data() + starts_[row], arcs_.data() + starts_[row + 1]};
  }

  double get_weight(Index row, const Arc& arc) const {
    const double weight = std::max({core_distances_[row], core_distances_[arc.row],
                                    divide_by_alpha(arc.distance, parameters_.alpha)});
    return weight == kInfinity && parameters_.max_distance != 0 ? parameters_.max_distance : weight;
  }

  // Reads each entry once. Loops and infinite distances are dropped.
  std::vector<Edge> read_edges(MatrixView<double> edges) const {
    std::vector<Edge> valid_edges;
    valid_edges.reserve(edges.rows);
    for_each_polled_index(call_, edges.rows, [&](std::size_t index) {
      const auto read_row = [&](std::size_t col) {
        const double value = read_once(edges(index, col));
        if (!(value >= 0 && value < static_cast<double>(row_count_) &&
              value == std::trunc(value))) {
          fail(Status::invalid_argument,
               "edge %zu of x names row %g, which is not an integer from 0 to %zu", index, value,
               row_count_ - 1);
        }
        return static_cast<Index>(value);
      };
      const Index from = read_row(0), to = read_row(1);
      if (from == to) return;
      const double distance = accept_distance(read_once(edges(index, 2)), from, to);
      if (distance < kInfinity) valid_edges.push_back({from, to, distance});
    });
    return valid_edges;
  }

  // A counting sort by row, with an arc in each direction.
  void store_arcs(const std::vector<Edge>& edges) {
    starts_ = allocate_zeros<std::size_t>(call_, row_count_ + 1);
    for_each_polled_index(call_, edges.size(), [&](std::size_t i) {
      ++starts_[edges[i].from];
      ++starts_[edges[i].to];
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    arcs_ = Buffer<Arc>(2 * edges.size());
    for_each_polled_index(call_, edges.size(), [&](std::size_t i) {
      const auto [from, to, distance] = edges[i];
      arcs_[--starts_[from]] = {distance, to};
      arcs_[--starts_[to]] = {distance, from};
    });
  }

  // Keeps the least distance of each pair, and selects the core distances among those.
  void merge_repeated_arcs() {
    core_distances_ = Buffer<double>(row_count_);
    const Buffer<double> distances(row_count_);
    const Buffer<std::size_t> slots(row_count_, SIZE_MAX);
    PollCounter poll_counter(call_);
    std::size_t end = 0;
    for (std::size_t row = 0; row < row_count_; ++row) {
      const std::span<const Arc> listed = get_arcs(row);
      const std::size_t begin = starts_[row] = end;
      for (const Arc arc : listed) {
        if (std::size_t& slot = slots[arc.row]; slot >= begin && slot < end) {
          arcs_[slot].distance = std::min(arcs_[slot].distance, arc.distance);
        } else {
          arcs_[slot = end++] = arc;
        }
      }
      distances[0] = 0;
      for (std::size_t i = begin; i < end; ++i) distances[1 + i - begin] = arcs_[i].distance;
      const std::size_t count = 1 + end - begin, k = parameters_.min_samples;
      core_distances_[row] =
          count < k ? kInfinity : select_by_rank({distances.data(), count}, k - 1);
      poll_counter.add_work(4 * listed.size() + 1);
    }
    starts_[row_count_] = end;
  }

  Call& call_;
  const Parameters& parameters_;
  std::size_t row_count_;
  Buffer<std::size_t> starts_;
  Buffer<Arc> arcs_;
  Buffer<double> core_distances_;
};

}  // namespace

Dendrogram link_edge_list(Call& call, MatrixView<double> edges, const Parameters& parameters) {
  Graph graph(call, edges, parameters);
  Dendrogram dendrogram(parameters.graph_row_count);
  std::size_t position = 0;
  graph.grow_forest(EdgeTies::arbitrary, [&](Index row, double weight, const TieKey& /*key*/) {
    dendrogram.rows[position] = row;
    dendrogram.levels[position] = position == 0 ? 0 : weight;
    ++position;
  });
  dendrogram.core_distances = graph.take_core_distances();
  normalize_levels(dendrogram);
  return dendrogram;
}

std::vector<Edge> span_edge_list(Call& call, MatrixView<double> edges,
                                 const Parameters& parameters) {
  std::vector<Edge> forest;
  Graph(call, edges, parameters)
      .grow_forest(EdgeTies::canonical, [&](Index /*row*/, double weight, const TieKey& key) {
        if (weight < kInfinity) forest.push_back({key.low_row, key.high_row, weight});
      });
  return forest;
}

}  // namespace verikern::fast::cluster::hdbscan
