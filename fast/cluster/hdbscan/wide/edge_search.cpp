#include <algorithm>
#include <array>

#include "cluster/hdbscan/policy.hpp"
#include "cluster/hdbscan/wide/wide_search.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

// Searches the unlisted edges from the positions of one leaf.
class LeafEdgeSearch {
 public:
  LeafEdgeSearch(Call& call, Forest& forest, const LeafTable& table, std::size_t leaf)
      : call_(call),
        forest_(forest),
        table_(table),
        leaves_(table.get_leaves()),
        leaf_(leaf),
        estimator_(call, forest.tree) {}

  // The nearest leaves come first, since they lower the limits most.
  void search_leaves() {
    std::vector<std::pair<float, Index>> order(leaves_.size(), {kFloatInfinity, 0});
    for (Index position = leaves_[leaf_].begin; position < leaves_[leaf_].end; ++position) {
      if (forest_.neighbours.unlisted_bounds[position] >= forest_.get_estimate_limit(position))
        continue;
      const Source source = sources_.emplace_back(position, get_limit(position));
      for (Index leaf = 0; leaf < leaves_.size(); ++leaf) {
        if (may_improve(source, leaf))
          order[leaf] = {std::min(order[leaf].first, table_.get_bound(position, leaf)), leaf};
      }
    }
    std::erase_if(order, [](const auto& entry) { return entry.first == kFloatInfinity; });
    std::ranges::sort(order);
    for (const auto& [bound, leaf] : order) search_leaf(leaf);
  }

 private:
  struct Source {
    Index position;
    // It may be stale, and so too high.
    float limit;
  };

  float get_limit(Index position) const {
    const double limit = forest_.get_estimate_limit(position);
    return limit == 0 ? -kFloatInfinity : table_.to_value_limit(limit);
  }
  bool may_improve(const Source& source, std::size_t leaf) const {
    return table_.get_bound(source.position, leaf) < source.limit &&
           forest_.node_components[leaves_[leaf].node] != forest_.components[source.position];
  }
  bool is_eligible(Index source, Index target) const {
    return forest_.components[target] != forest_.components[source] &&
           forest_.neighbours.core_distances[target] < forest_.get_best_weight(source);
  }

  void search_leaf(std::size_t leaf) {
    std::array<Index, LeafTable::kMaxLeafSize> sources, targets;
    std::size_t source_count = 0, target_count = 0;
    float max_limit = 0;
    for (Source& source : sources_) {
      if (!may_improve(source, leaf)) continue;
      source.limit = get_limit(source.position);
      if (!may_improve(source, leaf)) continue;
      sources[source_count++] = source.position;
      max_limit = std::max(max_limit, source.limit);
    }
    for (Index target = leaves_[leaf].begin; source_count != 0 && target < leaves_[leaf].end;
         ++target) {
      targets[target_count] = target;
      target_count += table_.get_bound(target, leaf_) < max_limit ? 1 : 0;
    }
    if (source_count * target_count > policy::kMaxUnfilteredPairs)
      return filter_pairs({sources.data(), source_count}, leaf);
    for (const Index source : std::span(sources.data(), source_count))
      try_edges(source, {targets.data(), target_count});
  }

  void filter_pairs(std::span<const Index> sources, std::size_t leaf) {
    const Panel panel = table_.get_panel(leaf);
    const Index begin = leaves_[leaf].begin;
    call_.consume_work(
        static_cast<double>(sources.size() * panel.width) * static_cast<double>(panel.dimension),
        kJobName);
    std::array<const float*, LeafTable::kMaxLeafSize> rows;
    std::ranges::transform(sources, rows.begin(),
                           [&](Index source) { return table_.get_row(source); });
    if (values_.empty()) values_ = Buffer<float>(LeafTable::kMaxLeafSize * LeafTable::kMaxLeafSize);
    table_.get_kernels().compute_values(panel, {rows.data(), sources.size()},
                                        static_cast<float>(forest_.tree.metric.p), values_.data());
    std::array<Index, LeafTable::kMaxLeafSize> targets;
    for (const float* values = values_.data(); const Index source : sources) {
      float min_value = kFloatInfinity;
      Index nearest = begin;
      for (Index target = begin; target < leaves_[leaf].end; ++target) {
        if (values[target - begin] < min_value &&
            forest_.components[target] != forest_.components[source]) {
          min_value = values[target - begin];
          nearest = target;
        }
      }
      table_.set_bound(source, leaf, min_value);
      if (min_value < get_limit(source)) {
        try_edges(source, {&nearest, 1});
        const std::size_t count = table_.get_kernels().find_values_below(
            values, panel.width, get_limit(source), targets.data());
        for (std::size_t i = 0; i < count; ++i) targets[i] += begin;
        try_edges(source, {targets.data(), count});
      }
      values += panel.width;
    }
  }

  void try_edges(Index source, std::span<const Index> targets) {
    for (const Index target : targets) {
      if (!is_eligible(source, target)) continue;
      const double key = estimator_.compute_keys(source, {&target, 1})[0];
      try_edge(call_, forest_, source, target, forest_.tree.model.get_estimate(key));
    }
  }

  Call& call_;
  Forest& forest_;
  const LeafTable& table_;
  std::span<const LeafTable::Leaf> leaves_;
  std::size_t leaf_;
  PairEstimator estimator_;
  std::vector<Source> sources_;
  Buffer<float> values_;
};

}  // namespace

void search_wide_edges(Call& call, Forest& forest, const LeafTable& table, ProgressRange progress) {
  const std::size_t leaf_count = table.get_leaves().size();
  call.parallel_for(leaf_count, [&](std::size_t leaf, std::size_t /*worker*/) {
    progress.report(call, leaf, leaf_count);
    LeafEdgeSearch(call, forest, table, leaf).search_leaves();
  });
}

}  // namespace verikern::fast::cluster::hdbscan
