// Another thread may write to the matrix, so a SIMD filter only chooses the entries to read again,
// and each of those is checked after it is loaded.
#include "cluster/hdbscan/matrix_cores.hpp"

#include <algorithm>

#include "cluster/hdbscan/given_distances.hpp"
#include "cluster/hdbscan/policy.hpp"
#include "cluster/hdbscan/sorting.hpp"
#include "cluster/read_once.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cluster/hdbscan/matrix_cores.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

namespace verikern::fast::cluster::hdbscan {
/// Names the first invalid entry in row order, whichever thread found one.
[[noreturn]] void reject_matrix(Call& call, MatrixView<double> distances);
}  // namespace verikern::fast::cluster::hdbscan

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

// Finds the k-th smallest distance of each row in [begin, end). When a row's storage is full, it
// keeps the k smallest.
class CoreSelector {
 public:
  CoreSelector(Call& call, MatrixView<double> distances, std::size_t k, std::size_t begin,
               std::size_t end)
      : call_(call),
        distances_(distances),
        k_(k),
        capacity_(2 * k + 8),
        begin_(begin),
        end_(end),
        storage_((end - begin) * capacity_),
        upper_bounds_(end - begin, kInfinity),
        sizes_(end - begin, 0) {}

  // A line is a row, or a column of a column-major matrix. Each distance of a row is either along
  // its own line, or across the line of the other row.
  HWY_INLINE void write_core_distances(double* core_distances) {
    const bool is_column_major = distances_.row_stride == 1 && distances_.col_stride != 1;
    const MatrixView<double> lines = is_column_major ? distances_.transposed() : distances_;
    const std::size_t count = lines.rows;
    for (std::size_t row = begin_; row < end_; ++row) {
      if (std::isnan(lines(row, row))) reject_matrix(call_, distances_);
      add_value(row, 0);
      scan_line<true>(lines, row, is_column_major ? row + 1 : 0, is_column_major ? count : row);
    }
    constexpr std::size_t kPrefetchLines = 4;
    for (std::size_t line = is_column_major ? 0 : begin_ + 1;
         line < (is_column_major ? end_ : count); ++line) {
      for (std::size_t i = begin_; i < end_ && line + kPrefetchLines < count;
           i += simd::kMaxLanes) {
        __builtin_prefetch(&lines(line + kPrefetchLines, i));
      }
      scan_line<false>(lines, line, is_column_major ? std::max(begin_, line + 1) : begin_,
                       is_column_major ? end_ : std::min(end_, line));
    }
    for (std::size_t row = begin_; row < end_; ++row) {
      core_distances[row] = sizes_[row - begin_] < k_ ? kInfinity : select_kth(row - begin_);
    }
  }

 private:
  // With kIsAlong the entries go to the row `line`, and otherwise each to the row of its index.
  template <bool kIsAlong>
  HWY_INLINE void scan_line(MatrixView<double> lines, std::size_t line, std::size_t begin,
                            std::size_t end) {
    const VectorView<double> entries = lines.row(line);
    const double* bounds = upper_bounds_.data();
    std::size_t i = begin;
    for (; entries.stride == 1 && i + kLanes <= end; i += kLanes) {
      const Vector bound =
          kIsAlong ? broadcast(bounds[line - begin_]) : hn::LoadU(kTag, bounds + (i - begin_));
      // NaN and negative values do not pass.
      const Mask is_skipped = hn::LoadU(kTag, entries.data + i) >= bound;
      if (HWY_LIKELY(hn::AllTrue(kTag, is_skipped))) continue;
      for (unsigned lanes = get_mask_bits(hn::Not(is_skipped)); lanes != 0; lanes &= lanes - 1) {
        const std::size_t index = i + std::countr_zero(lanes);
        add_value(kIsAlong ? line : index, read_once(entries[index]));
      }
    }
    for (; i < end; ++i) add_value(kIsAlong ? line : i, read_once(entries[i]));
  }

  HWY_INLINE void add_value(std::size_t row, double value) {
    const std::size_t slot = row - begin_;
    if (value >= upper_bounds_[slot]) return;
    if (!(value >= kMinAcceptedDistance)) reject_matrix(call_, distances_);
    storage_[slot * capacity_ + sizes_[slot]++] = value > 0 ? value : 0;
    if (sizes_[slot] == capacity_) select_kth(slot);
  }

  HWY_NOINLINE double select_kth(std::size_t slot) {
    return upper_bounds_[slot] = select_by_rank(
               {&storage_[slot * capacity_], std::exchange(sizes_[slot], k_)}, k_ - 1);
  }

  Call& call_;
  MatrixView<double> distances_;
  std::size_t k_, capacity_, begin_, end_;
  Buffer<double> storage_, upper_bounds_;
  Buffer<std::size_t> sizes_;
};

void write_core_distances(Call& call, MatrixView<double> distances, std::size_t k,
                          std::size_t begin, std::size_t end, double* core_distances) {
  CoreSelector(call, distances, k, begin, end).write_core_distances(core_distances);
}

}  // namespace
}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::cluster::hdbscan {

HWY_EXPORT(write_core_distances);

void reject_matrix(Call& call, MatrixView<double> distances) {
  for (std::size_t row = 0; row < distances.rows; ++row) {
    call.poll();
    for (std::size_t col = 0; col < row; ++col) accept_distance(distances(row, col), row, col);
    if (std::isnan(distances(row, row))) reject_distance(NAN, row, row);
  }
  fail(Status::invalid_argument, "x was modified during the call");
}

Buffer<double> find_matrix_core_distances(Call& call, MatrixView<double> distances,
                                          std::size_t min_samples, double used_bytes,
                                          ProgressRange progress) {
  constexpr std::size_t kTileRows = policy::kDistanceTileRows;
  const std::size_t row_count = distances.rows;
  const auto n = static_cast<double>(row_count);
  const double bytes_per_thread = kTileRows * (16 * static_cast<double>(min_samples) + 96);
  call.check_budget(used_bytes + static_cast<double>(call.threads()) * bytes_per_thread, n * n,
                    kJobName);
  Buffer<double> core_distances(row_count);
  const std::size_t tile_count = (row_count + kTileRows - 1) / kTileRows;
  call.parallel_for(tile_count, [&](std::size_t tile, std::size_t /*worker*/) {
    progress.report(call, tile, tile_count);
    VERIKERN_DISPATCH(call, write_core_distances)(call, distances, min_samples, tile * kTileRows,
                                                  std::min(row_count, (tile + 1) * kTileRows),
                                                  core_distances.data());
  });
  return core_distances;
}

}  // namespace verikern::fast::cluster::hdbscan
#endif
