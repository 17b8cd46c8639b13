// Each pair of leaves is compared once, for the points of both. A pair is skipped if projections on
// the direction between the leaves show that it has no neighbours.
#include <algorithm>
#include <array>

#include "cluster/hdbscan/policy.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "cluster/hdbscan/wide/wide_search.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

constexpr std::size_t kMaxLeafSize = LeafTable::kMaxLeafSize;
// Leaves are compared in groups of this many, which stay in the cache.
constexpr std::size_t kGroupSize = 8;
static_assert(kGroupSize % FloatKernels::kRowGroupSize == 0);
static_assert(kMaxLeafSize <= 256, "A TileEntry has 8-bit indices");

// For each position, the points whose values are below its limit, as keys of those values. The
// limit is beyond the band of the k-th smallest estimate, where k is `kept_count`.
class Candidates {
 public:
  Candidates(const KdTree& tree, const LeafTable& table, std::size_t kept_count)
      : model_(tree.model),
        kept_count_(kept_count),
        capacity_(2 * kept_count + 20),
        keys_(tree.count * capacity_),
        states_(tree.count, {}) {
    double absolute_error = 0;
    for (const double error : tree.absolute_errors)
      absolute_error = std::max(absolute_error, error);
    margin_ = table.get_error() + table.to_value_limit(4 * absolute_error);
  }

  float get_limit(Index position) const { return states_[position].limit; }
  /// Whether some candidates were dropped for lack of room.
  bool has_overflowed(Index position) const { return states_[position].has_overflowed; }
  std::size_t count_overflows() const { return overflow_count_; }
  std::span<double> get_keys(Index position) const {
    return {&keys_[position * capacity_], states_[position].size};
  }

  std::size_t get_kept_count() const { return kept_count_; }
  /// At least get_kept_count() points must have a value of at most `value` from `position`.
  void set_initial_limit(Index position, float value) {
    states_[position].limit = std::max(value, 0.0F) + margin_;
  }

  void add_value(Index position, Index target, float value) {
    State& state = states_[position];
    if (value >= state.limit) return;
    keys_[position * capacity_ + state.size++] = model_.make_key(value > 0 ? value : 0, target);
    if (state.size == capacity_) lower_limit(position);
  }

  void lower_limit(Index position) {
    State& state = states_[position];
    if (state.size < kept_count_) return;
    const std::span<double> keys = get_keys(position);
    state.limit = std::min(
        state.limit,
        static_cast<float>(model_.get_estimate(select_by_rank(keys, kept_count_ - 1))) + margin_);
    std::size_t count = kept_count_;
    for (const double key : keys.subspan(kept_count_)) {
      keys[count] = key;
      count += model_.get_estimate(key) < state.limit ? 1 : 0;
    }
    if (count + 4 > capacity_) {
      count = kept_count_;
      if (!std::exchange(state.has_overflowed, true)) ++overflow_count_;
    }
    state.size = static_cast<std::uint16_t>(count);
  }

 private:
  struct State {
    float limit = std::numeric_limits<float>::infinity();
    std::uint16_t size = 0;
    bool has_overflowed = false;
  };

  EstimateModel model_;
  std::size_t kept_count_, capacity_;
  float margin_ = 0;
  Buffer<double> keys_;
  Buffer<State> states_;
  std::atomic<std::size_t> overflow_count_ = 0;
};

// One thread's comparisons. It must be the only one to use the leaves that it is given.
class LeafComparer {
 public:
  LeafComparer(Call& call, const KdTree& tree, const LeafTable& table, Candidates& candidates)
      : call_(call),
        tree_(tree),
        table_(table),
        kernels_(table.get_kernels()),
        leaves_(table.get_leaves()),
        candidates_(candidates),
        values_(kMaxLeafSize * kMaxLeafSize),
        entries_(kMaxLeafSize * kMaxLeafSize) {}

  // A leaf must be compared with itself first.
  void compare_leaves(std::size_t row_leaf, std::size_t column_leaf) {
    const LeafTable::Leaf &rows = leaves_[row_leaf], &columns = leaves_[column_leaf];
    const Panel panel = table_.get_panel(column_leaf);
    call_.consume_work(
        static_cast<double>(rows.size() * columns.size()) * static_cast<double>(panel.dimension),
        kJobName);
    std::array<const float*, kMaxLeafSize> row_data;
    for (std::size_t r = 0; r < rows.size(); ++r) row_data[r] = table_.get_row(rows.begin + r);
    kernels_.compute_values(panel, {row_data.data(), rows.size()},
                            static_cast<float>(tree_.metric.p), values_.data());
    std::array<float, kMaxLeafSize> row_minima, column_minima;
    kernels_.write_minima(values_.data(), rows.size(), panel.width, row_minima.data(),
                          column_minima.data());
    std::array<float, kMaxLeafSize> column_limits;
    if (row_leaf == column_leaf) {
      kernels_.bound_column_ranks(values_.data(), rows.size(), panel.width,
                                  candidates_.get_kept_count(), column_limits.data());
      for (Index c = 0; c < columns.size(); ++c)
        candidates_.set_initial_limit(columns.begin + c, column_limits[c]);
    }
    std::array<Index, kMaxLeafSize> indices;
    for (Index r = 0; r < rows.size(); ++r) {
      const Index position = rows.begin + r;
      table_.set_bound(position, column_leaf, row_minima[r]);
      const float* row_values = &values_[r * panel.width];
      if (row_minima[r] >= candidates_.get_limit(position)) continue;
      const std::size_t count = kernels_.find_values_below(
          row_values, panel.width, candidates_.get_limit(position), indices.data());
      for (const Index c : std::span(indices.data(), count))
        candidates_.add_value(position, columns.begin + c, row_values[c]);
    }
    if (row_leaf == column_leaf) return;
    for (Index c = 0; c < columns.size(); ++c) {
      table_.set_bound(columns.begin + c, row_leaf, column_minima[c]);
      column_limits[c] = candidates_.get_limit(columns.begin + c);
    }
    std::fill(column_limits.begin() + columns.size(), column_limits.begin() + panel.width, 0.0F);
    const std::size_t count =
        kernels_.find_entries_below(values_.data(), rows.size(), panel.width, column_minima.data(),
                                    column_limits.data(), entries_.data());
    for (const auto [r, c] : std::span(entries_.data(), count))
      candidates_.add_value(columns.begin + c, rows.begin + r, values_[r * panel.width + c]);
  }

  // Compares each leaf of one group with each later leaf of the other, which may be the same group.
  void compare_groups(std::size_t first_group, std::size_t second_group) {
    const std::size_t first = first_group * kGroupSize, second = second_group * kGroupSize;
    const std::size_t first_count = std::min(kGroupSize, leaves_.size() - first);
    const std::size_t second_count = std::min(kGroupSize, leaves_.size() - second);
    const std::size_t vector_size = table_.get_vector_size();
    duals_.resize(kGroupSize * kGroupSize * vector_size);
    dots_.resize(2 * kGroupSize * kGroupSize * kMaxLeafSize);
    const auto get_dual = [&](std::size_t a, std::size_t b) {
      return &duals_[(a * kGroupSize + b) * vector_size];
    };
    const auto get_dots = [&](std::size_t slot) {
      return &dots_[slot * kGroupSize * kMaxLeafSize];
    };
    std::array<const float*, kGroupSize> rows;
    for (std::size_t a = 0; a < first_count; ++a) {
      for (std::size_t b = 0; b < second_count; ++b) {
        kernels_.write_dual_vector(tree_.metric, table_.get_centre(first + a),
                                   table_.get_centre(second + b), tree_.dimension, get_dual(a, b));
        rows[b] = get_dual(a, b);
      }
      kernels_.compute_dots(table_.get_panel(first + a), {rows.data(), second_count}, 0,
                            get_dots(a));
    }
    for (std::size_t b = 0; b < second_count; ++b) {
      call_.consume_work(
          static_cast<double>(2 * first_count * leaves_[second + b].size() * tree_.dimension),
          kJobName);
      for (std::size_t a = 0; a < first_count; ++a) rows[a] = get_dual(a, b);
      const Panel panel = table_.get_panel(second + b);
      kernels_.compute_dots(panel, {rows.data(), first_count}, 0, get_dots(kGroupSize));
      for (std::size_t a = 0; a < first_count && first + a < second + b; ++a) {
        const float* near_dots = get_dots(a) + b * table_.get_panel(first + a).width;
        if (!separate_leaves(first + a, near_dots, second + b,
                             get_dots(kGroupSize) + a * panel.width))
          compare_leaves(first + a, second + b);
      }
    }
  }

 private:
  // The dots are with a dual vector from the low leaf to the high one. Returns whether the bounds
  // that they give exclude every candidate.
  bool separate_leaves(std::size_t low_leaf, const float* low_dots, std::size_t high_leaf,
                       const float* high_dots) const {
    const LeafTable::Leaf &low = leaves_[low_leaf], &high = leaves_[high_leaf];
    const auto set_bounds = [&](const LeafTable::Leaf& leaf, std::size_t other_leaf, auto get_gap) {
      for (Index i = 0; i < leaf.size(); ++i) {
        const float bound = table_.to_bound(get_gap(i));
        if (bound < candidates_.get_limit(leaf.begin + i)) return false;
        table_.set_bound(leaf.begin + i, other_leaf, bound);
      }
      return true;
    };
    const float high_min = std::ranges::min(std::span(high_dots, high.size()));
    if (!set_bounds(low, high_leaf, [&](Index i) { return high_min - low_dots[i]; })) return false;
    const float low_max = std::ranges::max(std::span(low_dots, low.size()));
    if (!set_bounds(high, low_leaf, [&](Index i) { return high_dots[i] - low_max; })) return false;
    call_.record_tier("cluster.separated_leaves");
    return true;
  }

  Call& call_;
  const KdTree& tree_;
  const LeafTable& table_;
  const FloatKernels& kernels_;
  std::span<const LeafTable::Leaf> leaves_;
  Candidates& candidates_;
  Buffer<float> values_;
  Buffer<TileEntry> entries_;
  std::vector<float> duals_, dots_;
};

// Returns false as soon as too many positions have overflowed.
bool collect_candidates(Call& call, const KdTree& tree, const LeafTable& table,
                        Candidates& candidates, ProgressRange progress) {
  std::vector<LeafComparer> comparers;
  comparers.reserve(call.threads());
  while (comparers.size() < call.threads()) comparers.emplace_back(call, tree, table, candidates);
  const auto is_precise_enough = [&] {
    return candidates.count_overflows() <= tree.count / policy::kPointsPerOverflow;
  };
  const std::size_t leaf_count = table.get_leaves().size(),
                    group_count = (leaf_count + kGroupSize - 1) / kGroupSize;
  call.parallel_for(leaf_count, [&](std::size_t leaf, std::size_t worker) {
    if (is_precise_enough()) comparers[worker].compare_leaves(leaf, leaf);
  });
  // A round has the pairs of groups with one sum modulo group_count, which are disjoint.
  for (std::size_t round = 0; round < group_count && is_precise_enough(); ++round) {
    progress.report(call, round, group_count);
    call.parallel_for(group_count, [&](std::size_t group, std::size_t worker) {
      const std::size_t partner = (round + group_count - group) % group_count;
      if (group <= partner && is_precise_enough()) comparers[worker].compare_groups(group, partner);
    });
  }
  return is_precise_enough();
}

void list_targets(const KdTree& tree, const LeafTable& table, const Candidates& candidates,
                  Index position, std::vector<Index>& targets) {
  targets.clear();
  if (!candidates.has_overflowed(position)) {
    for (const double key : candidates.get_keys(position))
      targets.push_back(tree.model.get_position(key));
    return;
  }
  for (std::size_t leaf = 0; leaf < table.get_leaves().size(); ++leaf) {
    if (table.get_bound(position, leaf) >= candidates.get_limit(position)) continue;
    for (Index target = table.get_leaves()[leaf].begin; target < table.get_leaves()[leaf].end;
         ++target)
      targets.push_back(target);
  }
}

}  // namespace

bool search_wide_neighbours(Call& call, const KdTree& tree, const LeafTable& table,
                            std::size_t min_samples, Neighbours& neighbours,
                            ProgressRange progress) {
  constexpr double kFilterProgress = 0.9;
  Candidates candidates(tree, table, std::max(min_samples + 1, policy::kMinWideListSize));
  if (!collect_candidates(call, tree, table, candidates,
                          progress.get_subrange(0, kFilterProgress))) {
    call.record_tier("cluster.float_filter_abandoned");
    return false;
  }
  call.record_tier("cluster.float_filter");
  call.parallel_for(table.get_leaves().size(), [&](std::size_t leaf, std::size_t /*worker*/) {
    progress.get_subrange(kFilterProgress, 1).report(call, leaf, table.get_leaves().size());
    PairEstimator estimator(call, tree);
    std::vector<Index> targets;
    for (Index position = table.get_leaves()[leaf].begin; position < table.get_leaves()[leaf].end;
         ++position) {
      candidates.lower_limit(position);
      if (candidates.has_overflowed(position)) call.record_tier("cluster.float_candidate_overflow");
      list_targets(tree, table, candidates, position, targets);
      const std::span<double> keys = estimator.compute_keys(position, targets);
      std::ranges::sort(keys);
      VERIKERN_ASSERT(keys.size() > min_samples);
      // The smallest keys are all there, as many as the candidates keep. Others may be missing.
      const std::size_t list_size = std::min(keys.size(), Neighbours::kListCapacity);
      std::copy_n(keys.begin(), list_size, neighbours.get_list(position));
      neighbours.list_sizes[position] = static_cast<std::uint8_t>(list_size);
      const double missing_bound =
          (candidates.get_limit(position) - 2.0 * table.get_error()) / table.get_scale();
      neighbours.unlisted_bounds[position] = std::min(
          missing_bound, tree.model.get_estimate(keys[std::min(list_size, keys.size() - 1)]));
      neighbours.core_distances[position] = compute_core_distance(
          call, tree, position, keys, min_samples, tree.model.get_estimate(keys[min_samples - 1]));
    }
  });
  return true;
}

}  // namespace verikern::fast::cluster::hdbscan
