#include "cluster/hdbscan/wide/leaf_table.hpp"

#include <algorithm>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/policy.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// Lemma (float-filter) needs this limit.
constexpr std::size_t kMaxDimension = std::size_t{1} << 14;

// Returns the sum of get_term(value), with independent chains of additions.
template <class GetTerm>
double sum_terms(std::span<const float> values, GetTerm get_term) {
  double sums[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= values.size(); i += 4) {
    for (std::size_t k = 0; k < 4; ++k) sums[k] += get_term(double{values[i + k]});
  }
  for (; i < values.size(); ++i) sums[0] += get_term(double{values[i]});
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Returns the squared diagonal of the root's box, over the square of its longest side.
double measure_effective_dimension(const KdTree& tree) {
  double squared_diagonal = 0, max_squared_side = 0;
  for (std::size_t axis = 0; axis < tree.dimension; ++axis) {
    const double side = tree.get_box(0)[2 * axis + 1] - tree.get_box(0)[2 * axis];
    squared_diagonal += side * side;
    max_squared_side = std::max(max_squared_side, side * side);
  }
  return max_squared_side == 0 ? 0 : squared_diagonal / max_squared_side;
}

}  // namespace

std::unique_ptr<LeafTable> LeafTable::create(Call& call, const KdTree& tree,
                                             std::size_t min_samples, double used_bytes) {
  if (!policy::suits_float_filter(tree.dimension, min_samples) || tree.dimension > kMaxDimension ||
      tree.metric.p > kMaxFloatExponent)
    return nullptr;
  if (tree.metric.sums_squares() &&
      policy::suits_box_pruning(tree.count, tree.dimension, measure_effective_dimension(tree)))
    return nullptr;
  std::vector<Leaf> leaves;
  std::size_t point_count = 0;
  for (Index index = 0; index < tree.nodes.size(); ++index) {
    const KdTree::Node& node = tree.nodes[index];
    if (!node.is_leaf()) continue;
    if (node.end - node.begin > kMaxLeafSize) return nullptr;
    leaves.push_back({index, node.begin, node.end, 0});
    point_count += node.end - node.begin;
  }
  const auto n = static_cast<double>(tree.count), d = static_cast<double>(tree.dimension);
  const auto leaf_count = static_cast<double>(leaves.size());
  // The table, two copies of the points, the candidates and the nodes; then each thread's tiles.
  const double bytes = n * (4 * leaf_count + 8 * d + 16 * static_cast<double>(min_samples) + 320) +
                       leaf_count * (232 * d + 1024) +
                       static_cast<double>(call.threads()) * (260 * d + 32 * n + 0x1.4p17);
  if (point_count <= kMaxLeafSize || point_count < policy::kMinMeanLeafSize * leaves.size() ||
      4 * n * leaf_count > policy::kMaxTableBytes || used_bytes + bytes > call.max_bytes()) {
    return nullptr;
  }
  std::ranges::sort(leaves, {}, &Leaf::begin);
  return std::make_unique<LeafTable>(call, tree, std::move(leaves));
}

LeafTable::LeafTable(Call& call, const KdTree& tree, std::vector<Leaf> leaves)
    : kernels_(get_float_kernels(call, tree.metric)),
      leaves_(std::move(leaves)),
      dimension_(tree.dimension),
      is_squared_(tree.metric.sums_squares()),
      rows_(tree.count * (dimension_ + 1)),
      centres_(leaves_.size() * get_vector_size(), 0),
      bounds_(tree.count * leaves_.size()) {
  std::size_t padded_count = 0;
  for (Leaf& leaf : leaves_)
    leaf.panel_begin = std::exchange(padded_count, padded_count + pad_to_blocks(leaf.size()));
  blocks_ = Buffer<float>(padded_count * dimension_);
  offsets_ = Buffer<float>(padded_count, std::numeric_limits<float>::infinity());

  // The root's box is centred, and scaled into [-1, 1]. The lower limit keeps the scale finite.
  const Buffer<double> origin(dimension_);
  double radius = 0x1p-500;
  for (std::size_t axis = 0; axis < dimension_; ++axis) {
    const double min = tree.get_box(0)[2 * axis], max = tree.get_box(0)[2 * axis + 1];
    origin[axis] = (min + max) / 2;
    radius = std::max({radius, max - origin[axis], origin[axis] - min});
  }
  const double factor = arith::make_power_of_two(-arith::get_top_bit(radius));
  scale_ = is_squared_ ? factor * factor : factor;
  const Buffer<double> max_norms(leaves_.size());
  call.parallel_for(leaves_.size(), [&](std::size_t leaf, std::size_t /*worker*/) {
    call.poll();
    max_norms[leaf] = convert_leaf(tree, leaf, origin.data(), factor);
  });

  const double max_norm = std::max(std::ranges::max(max_norms), 0.5);
  const double rounding_error = static_cast<double>(dimension_ + 16) * 0x1p-22;
  const double power_error = tree.metric.kind == VERIKERN_METRIC_MINKOWSKI ? 0x1p-12 : 0;
  dot_error_ = static_cast<float>(rounding_error * max_norm);
  error_ = static_cast<float>((rounding_error + power_error + 16 * tree.model.relative_error) *
                              (is_squared_ ? max_norm * max_norm : max_norm));
}

// Returns an upper bound on the norms of the leaf's points.
double LeafTable::convert_leaf(const KdTree& tree, std::size_t leaf, const double* origin,
                               double factor) const {
  const auto [node, begin, end, panel_begin] = leaves_[leaf];
  const std::size_t dimension = dimension_, block_width = kernels_.block_width;
  float* centre = &centres_[leaf * get_vector_size()];
  const float weight = 1 / static_cast<float>(end - begin);
  double max_norm = 0;
  for (std::size_t i = 0; i < pad_to_blocks(end - begin); ++i) {
    float* lane = &blocks_[(panel_begin + i - i % block_width) * dimension + i % block_width];
    if (begin + i >= end) {
      for (std::size_t axis = 0; axis < dimension; ++axis) lane[axis * block_width] = 0;
      continue;
    }
    const double* point = tree.get_point(begin + i);
    float* row = &rows_[(begin + i) * (dimension + 1)];
    for (std::size_t axis = 0; axis < dimension; ++axis) {
      // Rounding to a multiple of 2^-40 keeps products out of the slow subnormal range.
      const auto coordinate =
          static_cast<float>(((point[axis] - origin[axis]) * factor + 0x1.8p12) - 0x1.8p12);
      lane[axis * block_width] = row[axis] = coordinate;
      centre[axis] += weight * coordinate;
    }
    const std::span<const float> coordinates(row, dimension);
    double offset = 0, norm = 1;
    if (tree.metric.kind == VERIKERN_METRIC_MANHATTAN) {
      offset = sum_terms(coordinates, [](double x) { return x; });
      norm = sum_terms(coordinates, [](double x) { return std::fabs(x); });
    } else if (is_squared_) {
      offset = sum_terms(coordinates, [](double x) { return x * x; });
      norm = std::sqrt(offset);
    } else if (tree.metric.kind == VERIKERN_METRIC_MINKOWSKI) {
      // No coordinate exceeds 1, so this bounds the sum of the powers.
      const bool is_above_two = tree.metric.p > 2;
      norm = std::pow(
          sum_terms(coordinates, [=](double x) { return is_above_two ? x * x : std::fabs(x); }),
          1 / tree.metric.p);
    }
    offsets_[panel_begin + i] = row[dimension] = static_cast<float>(offset);
    max_norm = std::max(max_norm, norm);
  }
  return max_norm;
}

Panel LeafTable::get_panel(std::size_t leaf) const {
  const std::size_t begin = leaves_[leaf].panel_begin;
  return {&blocks_[begin * dimension_], &offsets_[begin], pad_to_blocks(leaves_[leaf].size()),
          dimension_};
}

PairEstimator::PairEstimator(Call& call, const KdTree& tree)
    : call_(call), tree_(tree), kernels_(get_estimate_kernels(call, tree.metric)) {}

std::span<double> PairEstimator::compute_keys(Index source, std::span<const Index> targets) {
  call_.consume_work(static_cast<double>(targets.size()) * static_cast<double>(tree_.dimension),
                     kJobName);
  keys_.resize(targets.size());
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const double estimate = kernels_.estimate_pair(
        tree_.get_point(source), tree_.get_point(targets[i]), tree_.dimension, tree_.metric.p);
    keys_[i] = tree_.model.make_key(estimate, targets[i]);
  }
  return keys_;
}

}  // namespace verikern::fast::cluster::hdbscan
