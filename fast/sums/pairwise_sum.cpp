// Pairwise summation of the terms and of their magnitudes. The tree is defined on 8 lanes whatever
// the target's vector width, so every target adds the same pairs. The padding is -0, the identity
// of addition.
//
// N. J. Higham, "The accuracy of floating point summation", SIAM J. Sci. Comput. 14(4), 1993.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/assert.hpp"
#include "simd/strided.hpp"
#include "sums/shadow_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sums/pairwise_sum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::sums::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

constexpr std::size_t kTreeLanes = 8, kTileRows = 16, kTileSize = kTileRows * kTreeLanes;
static_assert(kTreeLanes % kLanes == 0);
/// Terms are gathered this many at a time, so that the stores complete before the loads.
constexpr std::size_t kGatherSize = 8 * kTileSize;
constexpr std::size_t kTermsPerPoll = 1 << 21;
/// One core reads main memory faster from several distant addresses than from one. So a long vector
/// is summed in groups of kStreamCount subtrees, each of 2^kStreamLevel tiles, which take turns.
constexpr std::size_t kMinInterleavedSize = 1 << 19, kStreamCount = 4;
constexpr int kStreamLevel = 8;
constexpr std::size_t kStreamSize = kTileSize << kStreamLevel;

constexpr std::size_t kVectorsPerRow = kTreeLanes / kLanes;

/// A node in each lane of the tree.
struct Node {
  Vector sum[kVectorsPerRow], abs_sum[kVectorsPerRow];
};

HWY_INLINE Node merge_nodes(const Node& a, const Node& b) {
  Node merged;
  VERIKERN_UNROLL for (std::size_t k = 0; k < kVectorsPerRow; ++k) {
    merged.sum[k] = a.sum[k] + b.sum[k];
    merged.abs_sum[k] = a.abs_sum[k] + b.abs_sum[k];
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // Keeps GCC from reordering the loads of a tile, which would defeat the hardware prefetcher.
    asm volatile("" : "+v"(merged.sum[k].raw), "+v"(merged.abs_sum[k].raw));
#endif
  }
  return merged;
}

template <std::size_t kRowCount>
HWY_INLINE Node sum_tile_rows(const double* x) {
  if constexpr (kRowCount == 1) {
    Node leaf;
    VERIKERN_UNROLL for (std::size_t k = 0; k < kVectorsPerRow; ++k) {
      leaf.sum[k] = hn::LoadU(kTag, x + k * kLanes);
      leaf.abs_sum[k] = hn::Abs(leaf.sum[k]);
    }
    return leaf;
  } else {
    constexpr std::size_t kHalf = kRowCount / 2;
    const Node first_half = sum_tile_rows<kHalf>(x);
    return merge_nodes(first_half, sum_tile_rows<kHalf>(x + kHalf * kTreeLanes));
  }
}

HWY_INLINE double sum_tree_lanes(const Vector (&vectors)[kVectorsPerRow]) {
  HWY_ALIGN double v[kTreeLanes];
  for (std::size_t k = 0; k < kVectorsPerRow; ++k) hn::Store(vectors[k], kTag, v + k * kLanes);
  return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
}

void require_representable(VectorView<std::int64_t> x, std::size_t start, std::size_t end) {
  for (std::size_t i = start; i < end; ++i) {
    const std::int64_t term = x[i];
    const auto rounded = static_cast<double>(term);
    if (rounded < 0x1p63 && static_cast<std::int64_t>(rounded) == term) continue;
    fail(Status::unsupported, "x[%zu] = %lld has no exact float64 value", i,
         static_cast<long long>(term));
  }
}

/// As simd::make_contiguous, for terms of any type.
template <class T>
HWY_INLINE const double* gather_doubles(VectorView<T> x, std::size_t start, std::size_t size,
                                        double* scratch) {
  if constexpr (std::is_same_v<T, double>) {
    return simd::make_contiguous(x, start, size, scratch);
  } else {
    Vector max_magnitude = hn::Zero(kTag);
    const std::size_t vectorized_size = x.stride == 1 ? size - size % kLanes : 0;
    for (std::size_t i = 0; i < vectorized_size; i += kLanes) {
      const Vector terms = load_doubles(kTag, x.data + start + i);
      hn::Store(terms, kTag, scratch + i);
      max_magnitude = hn::Max(max_magnitude, hn::Abs(terms));
    }
    for (std::size_t i = vectorized_size; i < size; ++i) {
      scratch[i] = static_cast<double>(x[start + i]);
    }
    if constexpr (std::is_integral_v<T>) {
      const bool is_prefix_exact = hn::AllTrue(kTag, max_magnitude < broadcast(0x1p53));
      require_representable(x, start + (is_prefix_exact ? vectorized_size : 0), start + size);
    }
    return scratch;
  }
}

/// The sum of the tiles so far. As in a binary counter, levels_[k] holds the sum of 2^k tiles while
/// bit k of their number is set.
template <int kLevelCount>
class TileTree {
 public:
  /// Appends the root of a subtree of 2^level tiles. The number of tiles so far must be a multiple
  /// of that.
  HWY_INLINE void append_subtree(int level, const Node& root) {
    const int end_level = level + std::countr_one(tile_count_ >> level);
    VERIKERN_ASSERT(tile_count_ % (std::size_t{1} << level) == 0 && end_level < kLevelCount);
    Node node = root;
    for (int k = level; k < end_level; ++k) node = merge_nodes(levels_[k], node);
    Node& stored = levels_[end_level];
    // One store for each vector: a copy of the structure may use narrower ones, which stall loads.
    VERIKERN_UNROLL for (std::size_t k = 0; k < kVectorsPerRow; ++k) {
      stored.sum[k] = node.sum[k];
      stored.abs_sum[k] = node.abs_sum[k];
    }
    tile_count_ += std::size_t{1} << level;
  }
  HWY_INLINE void append_tile(const double* terms) {
    append_subtree(0, sum_tile_rows<kTileRows>(terms));
  }

  HWY_INLINE Node compute_root() const {
    VERIKERN_ASSERT(tile_count_ != 0);
    Node root = levels_[std::countr_zero(tile_count_)];
    for (std::size_t bits = tile_count_ & (tile_count_ - 1); bits != 0; bits &= bits - 1)
      root = merge_nodes(levels_[std::countr_zero(bits)], root);
    return root;
  }

 private:
  Node levels_[kLevelCount];
  std::size_t tile_count_ = 0;
};

using RootTree = TileTree<64>;

/// Appends kStreamCount * kStreamSize terms to `tree`.
void append_interleaved_streams(RootTree& tree, const double* terms) {
  TileTree<kStreamLevel + 1> subtrees[kStreamCount];
  for (std::size_t offset = 0; offset < kStreamSize; offset += kTileSize) {
    for (std::size_t stream = 0; stream < kStreamCount; ++stream)
      subtrees[stream].append_tile(terms + stream * kStreamSize + offset);
  }
  for (const auto& subtree : subtrees) tree.append_subtree(kStreamLevel, subtree.compute_root());
}

template <class T>
ShadowSum sum_tiles(Call& call, VectorView<T> x) {
  if (x.size == 0) return {};
  RootTree tree;
  std::size_t start = 0;
  if constexpr (std::is_same_v<T, double>) {
    constexpr std::size_t kGroupSize = kStreamCount * kStreamSize;
    const bool is_interleaved = x.stride == 1 && x.size >= kMinInterleavedSize;
    for (; is_interleaved && x.size - start >= kGroupSize; start += kGroupSize) {
      if (start != 0 && start % kTermsPerPoll == 0) call.poll();
      append_interleaved_streams(tree, x.data + start);
    }
  }
  HWY_ALIGN double scratch[kGatherSize];
  const double* gathered = nullptr;
  for (; start < x.size; start += kTileSize) {
    const std::size_t remaining = x.size - start;
    if (start % kGatherSize == 0) {
      if (start != 0 && start % kTermsPerPoll == 0) call.poll();
      gathered = gather_doubles(x, start, std::min(remaining, kGatherSize), scratch);
    }
    const double* terms = gathered + start % kGatherSize;
    if (remaining < kTileSize) {
      std::memmove(scratch, terms, remaining * sizeof(double));
      std::fill(scratch + remaining, scratch + kTileSize, -0.0);
      terms = scratch;
    }
    tree.append_tile(terms);
  }
  const Node root = tree.compute_root();
  return {.sum = sum_tree_lanes(root.sum),
          .abs_sum = sum_tree_lanes(root.abs_sum),
          .count = x.size,
          .depth = static_cast<std::uint64_t>(std::bit_width(x.size - 1))};
}

// HWY_EXPORT takes no template arguments.
constexpr auto& sum_double_tiles = sum_tiles<double>;
constexpr auto& sum_float_tiles = sum_tiles<float>;
constexpr auto& sum_integer_tiles = sum_tiles<std::int64_t>;

}  // namespace
}  // namespace verikern::fast::sums::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::sums {

HWY_EXPORT(sum_double_tiles);
HWY_EXPORT(sum_float_tiles);
HWY_EXPORT(sum_integer_tiles);

ShadowSum sum_pairwise(Call& call, VectorView<double> x) {
  if (x.size != 1) return VERIKERN_DISPATCH(call, sum_double_tiles)(call, x);
  ShadowSum sum{};
  add_term(sum, x[0]);
  return sum;
}
ShadowSum sum_pairwise(Call& call, VectorView<float> x) {
  return VERIKERN_DISPATCH(call, sum_float_tiles)(call, x);
}
ShadowSum sum_pairwise(Call& call, VectorView<std::int64_t> x) {
  return VERIKERN_DISPATCH(call, sum_integer_tiles)(call, x);
}

}  // namespace verikern::fast::sums
#endif
