// In many dimensions, bounding boxes prune little. Searches then compare whole leaves of the k-d
// tree in single precision, and compute an estimate only where that filter cannot decide. A *value*
// is such a single-precision estimate: Lemma (float-filter).
#pragma once

#include <atomic>
#include <memory>

#include "cluster/hdbscan/kd_tree.hpp"
#include "cluster/hdbscan/norm_estimates.hpp"
#include "cluster/hdbscan/wide/float_kernels.hpp"

namespace verikern::fast::cluster::hdbscan {

/// The points in single precision, and a lower bound from each point to each leaf.
class LeafTable {
 public:
  /// A multiple of every block width.
  static constexpr std::size_t kMaxLeafSize = 128;

  struct Leaf {
    Index node, begin, end;
    /// The index of its first point among the padded ones of all panels.
    std::size_t panel_begin;

    std::size_t size() const { return end - begin; }
  };

  /// Returns null unless the filter suits `tree`, and fits the budget beside `used_bytes`. The
  /// bounds are not set yet.
  static std::unique_ptr<LeafTable> create(Call& call, const KdTree& tree, std::size_t min_samples,
                                           double used_bytes);
  LeafTable(Call& call, const KdTree& tree, std::vector<Leaf> leaves);

  const FloatKernels& get_kernels() const { return kernels_; }
  std::span<const Leaf> get_leaves() const { return leaves_; }
  Panel get_panel(std::size_t leaf) const;
  const float* get_row(std::size_t position) const { return &rows_[position * (dimension_ + 1)]; }
  /// The mean of a leaf, padded to get_vector_size().
  const float* get_centre(std::size_t leaf) const { return &centres_[leaf * get_vector_size()]; }
  std::size_t get_vector_size() const { return pad_to_blocks(dimension_); }

  /// A value differs by less than this from get_scale() times any estimate of the same pair.
  float get_error() const { return error_; }
  double get_scale() const { return scale_; }
  /// A value of at least this belongs to an estimate of at least `estimate`.
  float to_value_limit(double estimate) const {
    return static_cast<float>(std::min(estimate * scale_, 0x1p100)) + 2 * error_;
  }
  /// Converts the difference of two dot products with a dual vector to a bound.
  float to_bound(float gap) const {
    const float distance = std::max(gap - dot_error_, 0.0F);
    return (is_squared_ ? distance * distance : distance) - error_;
  }

  /// At most the value from `position` to each point of `leaf` that is in another component.
  /// Threads may tighten it concurrently.
  float get_bound(std::size_t position, std::size_t leaf) const {
    return bounds_[position * leaves_.size() + leaf].load(std::memory_order_relaxed);
  }
  void set_bound(std::size_t position, std::size_t leaf, float bound) const {
    bounds_[position * leaves_.size() + leaf].store(bound, std::memory_order_relaxed);
  }

 private:
  std::size_t pad_to_blocks(std::size_t count) const {
    return (count + kernels_.block_width - 1) / kernels_.block_width * kernels_.block_width;
  }
  double convert_leaf(const KdTree& tree, std::size_t leaf, const double* origin,
                      double factor) const;

  FloatKernels kernels_;
  std::vector<Leaf> leaves_;
  std::size_t dimension_;
  bool is_squared_;
  Buffer<float> rows_, blocks_, offsets_, centres_;
  Buffer<std::atomic<float>> bounds_;
  double scale_ = 1;
  float error_ = 0, dot_error_ = 0;
};

/// Computes estimates from one position to a list of others. Each thread needs its own.
class PairEstimator {
 public:
  PairEstimator(Call& call, const KdTree& tree);

  /// Returns a key for each target, valid until the next call.
  std::span<double> compute_keys(Index source, std::span<const Index> targets);

 private:
  Call& call_;
  const KdTree& tree_;
  EstimateKernels kernels_;
  std::vector<double> keys_;
};

}  // namespace verikern::fast::cluster::hdbscan
