// HDBSCAN's tuning thresholds. They affect only speed, and never the answer.
#pragma once

#include <cstddef>

namespace verikern::fast::cluster::hdbscan::policy {

/// The number of points in one parallel task, if each point takes little work.
constexpr std::size_t kChunkSize = 1024;

/// The same for a k-d tree search from each point, which is slower in more dimensions.
constexpr std::size_t get_search_chunk_size(std::size_t dimension) {
  return dimension <= 4 ? kChunkSize : kChunkSize / 4;
}

/// Bounding boxes prune less in more dimensions, so leaves are larger there.
constexpr std::size_t get_leaf_size(std::size_t dimension) {
  if (dimension <= 4) return 24;
  return dimension <= 16 ? 48 : 128;
}

/// Whether to compare whole leaves in single precision, in place of traversing the k-d tree.
constexpr bool suits_float_filter(std::size_t dimension, std::size_t min_samples) {
  return dimension > 16 && min_samples < 128;
}
/// The exception: a small table whose distances come from a few columns of large scale.
constexpr bool suits_box_pruning(std::size_t point_count, std::size_t dimension,
                                 double effective_dimension) {
  return point_count * dimension < 20'000 && effective_dimension < 2;
}
/// That filter needs a table with an entry for each point and leaf, and so large leaves.
constexpr std::size_t kMinMeanLeafSize = 24;
constexpr double kMaxTableBytes = 0x1p30;
/// It is abandoned once more than one of this many points has too many near ties.
constexpr std::size_t kPointsPerOverflow = 16;
/// It finds at least this many neighbours, and is skipped for up to this many pairs of two leaves.
constexpr std::size_t kMinWideListSize = 6, kMaxUnfilteredPairs = 32;

/// Insertion into a sorted list takes one step a slot, so longer lists give way to quickselect.
constexpr std::size_t kMaxSortedListLength = 48;

/// Each thread that sorts edges reads all of them, so few threads take part.
constexpr std::size_t kMaxSortThreads = 4;

/// A larger bucket is sorted by std::sort, and a smaller one by insertion.
constexpr std::size_t kMaxInsertionSortSize = 16;

/// Inputs are read in tiles of this many rows, so that any memory layout uses whole cache lines.
constexpr std::size_t kPointTileRows = 64;
constexpr std::size_t kDistanceTileRows = 64;

}  // namespace verikern::fast::cluster::hdbscan::policy
