// R. Campello, D. Moulavi and J. Sander, Density-based clustering based on hierarchical density
// estimates, PAKDD 2013.
#include "reference/cluster/hdbscan/tree.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

namespace verikern::reference {
namespace {

struct Edge {
  std::size_t from, to;
  Integer weight;
};

// Prim's algorithm on mutual reachability, from row 0. A tie goes to the lowest row.
std::vector<Edge> find_spanning_tree(const ReachabilityGraph& graph) {
  std::vector<Edge> tree, frontier;
  for (std::size_t row = 1; row < graph.count_rows(); ++row) {
    frontier.push_back({0, row, graph.get_weight(0, row)});
  }
  while (!frontier.empty()) {
    const auto lightest = std::ranges::min_element(frontier, {}, &Edge::weight);
    tree.push_back(*lightest);
    frontier.erase(lightest);
    const std::size_t added_row = tree.back().to;
    for (Edge& edge : frontier) {
      const Integer& weight = graph.get_weight(added_row, edge.to);
      if (weight < edge.weight) edge = {added_row, edge.to, weight};
    }
  }
  return tree;
}

// A connected piece of the spanning tree: one row, and the edges that add the others in Prim's
// order.
struct Component {
  std::size_t first_row;
  std::vector<Edge> edges;
  std::size_t cluster = ClusterTree::kRoot;

  std::size_t count_rows() const { return edges.size() + 1; }
  std::vector<std::size_t> list_rows() const {
    std::vector<std::size_t> rows{first_row};
    for (const Edge& edge : edges) rows.push_back(edge.to);
    std::ranges::sort(rows);
    return rows;
  }
};

// Of equal edges, the last that Prim's algorithm added.
const Edge& find_heaviest_edge(const Component& component) {
  return *std::ranges::max_element(component.edges.rbegin(), component.edges.rend(), {},
                                   &Edge::weight);
}

std::vector<Component> split_component(const Component& component, bool uses_prim_ties) {
  const Edge& heaviest = find_heaviest_edge(component);
  std::vector<Component> pieces{{component.first_row}};
  std::map<std::size_t, std::size_t> piece_of_row{{component.first_row, 0}};
  for (const Edge& edge : component.edges) {
    const bool is_removed = uses_prim_ties ? &edge == &heaviest : edge.weight == heaviest.weight;
    if (is_removed) {
      piece_of_row[edge.to] = pieces.size();
      pieces.push_back({edge.to});
    } else {
      piece_of_row[edge.to] = piece_of_row.at(edge.from);
      pieces[piece_of_row[edge.to]].edges.push_back(edge);
    }
  }
  return pieces;
}

void number_by_first_row(ClusterTree& tree) {
  std::vector<std::size_t> order(tree.clusters.size()), new_numbers(order.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t c) { return tree.clusters[c].rows[0]; });
  std::vector<ClusterTree::Cluster> sorted;
  for (const std::size_t old_number : order) {
    new_numbers[old_number] = sorted.size();
    sorted.push_back(tree.clusters[old_number]);
    sorted.back().parent = new_numbers[sorted.back().parent];
  }
  tree.clusters = sorted;
  for (std::size_t& cluster : tree.last_clusters) cluster = new_numbers[cluster];
}

}  // namespace

Rational to_lambda(const Rational& level) {
  if (level == 0) return get_infinity();
  return level == get_infinity() ? 0 : round_to_53_bits(1 / level);
}

ClusterTree build_cluster_tree(const ReachabilityGraph& graph, std::size_t min_cluster_size,
                               bool uses_prim_ties) {
  const std::size_t row_count = graph.count_rows();
  std::deque<Component> queue{{0, find_spanning_tree(graph)}};
  ClusterTree tree{.clusters = {{ClusterTree::kRoot, queue.front().list_rows(), get_infinity()}},
                   .last_clusters = std::vector<std::size_t>(row_count),
                   .exit_levels = std::vector<Rational>(row_count)};
  const auto is_large = [&](const Component& piece) {
    return piece.count_rows() >= min_cluster_size;
  };

  for (; !queue.empty(); queue.pop_front()) {
    const Component& component = queue.front();
    const Rational level = graph.to_level(find_heaviest_edge(component).weight);
    tree.clusters[component.cluster].death_level = level;
    std::vector<Component> pieces = split_component(component, uses_prim_ties);
    const bool has_children = std::ranges::count_if(pieces, is_large) > 1;
    for (Component& piece : pieces) {
      if (is_large(piece)) {
        piece.cluster = has_children ? tree.clusters.size() : component.cluster;
        if (has_children) tree.clusters.push_back({component.cluster, piece.list_rows(), level});
        queue.push_back(std::move(piece));
        continue;
      }
      for (const std::size_t row : piece.list_rows()) {
        tree.last_clusters[row] = component.cluster;
        tree.exit_levels[row] = level;
      }
    }
  }
  if (!uses_prim_ties) number_by_first_row(tree);
  for (std::size_t c = ClusterTree::kRoot + 1; c < tree.clusters.size(); ++c) {
    tree.clusters[tree.clusters[c].parent].children.push_back(c);
  }
  return tree;
}

}  // namespace verikern::reference
