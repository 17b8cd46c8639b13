// The simplified cluster tree of R. Campello, D. Moulavi and J. Sander, Density-based clustering
// based on hierarchical density estimates, PAKDD 2013.
#include "cluster/hdbscan/condensed_tree.hpp"

#include <algorithm>
#include <numeric>

#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// The Cartesian tree of a dendrogram's levels. A node is a position, and its range is cut before
// it. Of equal maxima the last is the root, as a stable sort of the edges would have it, so equal
// levels form a path of left children.
struct CartesianTree {
  static constexpr Index kNone = 0;

  CartesianTree(Call& call, const Buffer<double>& levels)
      : left(levels.size()), right(levels.size(), kNone) {
    const Buffer<Index> stack(levels.size());
    std::size_t height = 0;
    for_each_polled_index(call, levels.size() - 1, [&](std::size_t previous) {
      const auto position = static_cast<Index>(previous + 1);
      const double level = levels[position];
      VERIKERN_ASSERT(level == 0 || level == kInfinity ||
                      (level >= kMinLevel && level <= kMaxLevel));
      Index last_popped = kNone;
      while (height > 0 && levels[stack[height - 1]] <= level) last_popped = stack[--height];
      left[position] = last_popped;
      if (height > 0) right[stack[height - 1]] = position;
      stack[height++] = position;
    });
    root = stack[0];
  }

  Buffer<Index> left, right;
  Index root;
};

class CondensedTreeBuilder {
 public:
  CondensedTreeBuilder(Call& call, const Dendrogram& dendrogram, const Parameters& parameters)
      : call_(call),
        poll_counter_(call),
        dendrogram_(dendrogram),
        parameters_(parameters),
        cuts_(call, dendrogram.levels) {}

  CondensedTree build() && {
    const auto row_count = static_cast<Index>(dendrogram_.rows.size());
    tree_.last_clusters = Buffer<Index>(row_count);
    tree_.exit_levels = Buffer<double>(row_count);
    tree_.departures.reserve(row_count);
    tree_.clusters.push_back({CondensedTree::kRoot, row_count, kInfinity});
    components_.push_back({0, row_count, cuts_.root, 0});
    for (Index cluster = 0; cluster < tree_.clusters.size(); ++cluster) trace_cluster(cluster);
    number_clusters();
    return std::move(tree_);
  }

 private:
  // A range of positions, its node in cuts_, and the number of splits that led to it.
  struct Component {
    Index begin, end, cut, depth;

    Index size() const { return end - begin; }
  };

  // Splits `component` at its level. Pieces of min_cluster_size rows are appended to components_,
  // and the rows of smaller pieces leave `cluster`.
  void split_component(Index cluster, Component component) {
    const double level = dendrogram_.levels[component.cut];
    const auto add_piece = [&](Index begin, Index end, Index cut) {
      if (end - begin >= parameters_.min_cluster_size) {
        components_.push_back({begin, end, cut, component.depth + 1});
        return;
      }
      for (Index position = begin; position < end; ++position) {
        tree_.last_clusters[dendrogram_.rows[position]] = cluster;
        tree_.exit_levels[dendrogram_.rows[position]] = level;
      }
      poll_counter_.add_work(end - begin);
    };
    Index cut = component.cut, end = component.end;
    do {
      add_piece(cut, end, cuts_.right[cut]);
      end = std::exchange(cut, cuts_.left[cut]);
    } while (!parameters_.uses_prim_ties && cut != CartesianTree::kNone &&
             dendrogram_.levels[cut] == level);
    add_piece(component.begin, end, cut);
  }

  // Splits a cluster for as long as exactly one piece is large, and then appends its children.
  void trace_cluster(Index index) {
    VERIKERN_ASSERT(components_.size() == tree_.clusters.size());
    CondensedTree::Cluster& cluster = tree_.clusters[index];
    cluster.children_begin = static_cast<Index>(components_.size());
    cluster.departures_begin = static_cast<Index>(tree_.departures.size());
    for (Component component = components_[index];;) {
      cluster.death_level = dendrogram_.levels[component.cut];
      cluster.final_size = component.size();
      split_component(index, component);
      const bool continues = components_.size() == cluster.children_begin + 1;
      if (continues) component = components_.back();
      const Index departed_count = cluster.final_size - (continues ? component.size() : 0);
      tree_.departures.push_back(
          {to_lambda(cluster.death_level), static_cast<double>(departed_count)});
      if (!continues) break;
      components_.pop_back();
    }
    cluster.departures_end = static_cast<Index>(tree_.departures.size());
    cluster.children_end = static_cast<Index>(components_.size());
    const double birth_level = cluster.death_level;  // push_back invalidates `cluster`
    for (std::size_t child = cluster.children_begin; child < components_.size(); ++child) {
      tree_.clusters.push_back({index, components_[child].size(), birth_level});
    }
  }

  // By first row; or, as scikit-learn does, breadth first through the binary tree.
  void number_clusters() {
    const std::size_t cluster_count = tree_.clusters.size(), row_count = tree_.last_clusters.size();
    const Buffer<Index> first_rows(cluster_count, UINT32_MAX);
    for_each_polled_index(call_, row_count, [&](std::size_t index_from_end) {
      const auto row = static_cast<Index>(row_count - 1 - index_from_end);
      first_rows[tree_.last_clusters[row]] = row;
    });
    for (std::size_t cluster = cluster_count; cluster-- > 1;) {
      Index& parent_first_row = first_rows[tree_.clusters[cluster].parent];
      parent_first_row = std::min(parent_first_row, first_rows[cluster]);
    }
    const auto get_sort_key = [&](Index cluster) {
      return parameters_.uses_prim_ties
                 ? std::pair(components_[cluster].depth, components_[cluster].begin)
                 : std::pair(first_rows[cluster], cluster);
    };
    tree_.public_order = Buffer<Index>(cluster_count);
    std::iota(tree_.public_order.begin(), tree_.public_order.end(), 0);
    std::sort(tree_.public_order.begin(), tree_.public_order.end(),
              make_polling_comparator(poll_counter_, [&](Index a, Index b) {
                return get_sort_key(a) < get_sort_key(b);
              }));
  }

  Call& call_;
  PollCounter poll_counter_;
  const Dendrogram& dendrogram_;
  const Parameters& parameters_;
  CartesianTree cuts_;
  // components_[c] is cluster c at its birth. Later entries are pieces that await a decision.
  std::vector<Component> components_;
  CondensedTree tree_;
};

}  // namespace

CondensedTree condense_dendrogram(Call& call, const Dendrogram& dendrogram,
                                  const Parameters& parameters) {
  return CondensedTreeBuilder(call, dendrogram, parameters).build();
}

}  // namespace verikern::fast::cluster::hdbscan
