// Tasks run in parallel batches, each task into a gradient of its own. Their results are then added
// in the order of the tasks.
#include "lcd/pair_sums.hpp"

#include <algorithm>
#include <optional>

#include "core/polling.hpp"
#include "lcd/compensated_sum.hpp"
#include "lcd/panels.hpp"
#include "lcd/vector_kernels.hpp"
#include "linalg/blas1.hpp"

namespace verikern::fast::lcd {
namespace {

constexpr double kPairWorkPerReport = 4e6;
/// From this dimension, a block's columns span too many pages to be read in place.
constexpr std::size_t kMinPackedDimension = 48;
/// Two blocks of packed coordinates, and the run_scratch of sum_tile.
constexpr std::size_t kScratchBlocksPerWorker = 3;

std::size_t get_batch_size(std::size_t thread_count) {
  return thread_count == 1 ? 1 : 4 * thread_count;
}

void reserve_entries(Buffer<double>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer = Buffer<double>(size);
}

/// The outputs of a task. A diagonal task has no separate column gradient.
struct TaskGradients {
  double *rows = nullptr, *cols = nullptr;
};

/// A worker's scratch memory. A pointer is null if the sum does not need it.
struct WorkerScratch {
  double *packed_coordinates = nullptr, *runs = nullptr;
};

double sum_panel_pair(const Call& call, const PairPotential& potential, PairAccuracy accuracy,
                      const Panels& rows, std::size_t first_row, const Panels& cols,
                      std::size_t first_col, TaskGradients gradients, WorkerScratch scratch) {
  const bool is_same_set = &rows.set == &cols.set;
  if (gradients.rows != nullptr) std::fill_n(gradients.rows, rows.get_panel_entries(), 0.0);
  if (gradients.cols != nullptr) std::fill_n(gradients.cols, cols.get_panel_entries(), 0.0);
  if (is_same_set && first_row == first_col) gradients.cols = gradients.rows;
  double* const packed = scratch.packed_coordinates;
  CompensatedSum value;
  rows.for_each_block(first_row, gradients.rows, [&](PointBlock row_block) {
    if (packed != nullptr) row_block.pack_coordinates(packed);
    cols.for_each_block(first_col, gradients.cols, [&](PointBlock col_block) {
      if (is_same_set && col_block.first > row_block.first) return;
      if (packed != nullptr) col_block.pack_coordinates(packed + rows.get_block_entries());
      value.add(sum_tile(call, potential, accuracy, row_block, col_block, scratch.runs));
    });
  });
  return value.get_value();
}

/// The blocked sum of the tasks' gradients: Lemma (blocked-sum).
class GradientAccumulator {
 public:
  GradientAccumulator(Call& call, const Panels& panels, std::size_t run_length, double* gradient)
      : call_(call),
        panels_(panels),
        // A task's own plain additions count against the run length.
        tasks_per_run_(std::max(run_length, panels.get_panel_size() + kMinTasksPerRun) -
                       panels.get_panel_size()),
        runs_(gradient),
        task_counts_(panels.get_panel_count(), 0) {}

  /// Adds a task's gradient for the panel at point `first`.
  void add_panel(std::size_t first, double* panel_gradient) {
    const PointSet& set = panels_.set;
    const bool ends_run = ++task_counts_[first / panels_.get_panel_size()] % tasks_per_run_ == 0;
    if (ends_run && totals_.empty())
      totals_ = allocate_zeros<double>(call_, set.coordinates.size());
    panels_.for_each_block(first, panel_gradient, [&](const PointBlock& block) {
      const std::size_t count = simd::pad_count(block.count);
      for (std::size_t k = 0; k < set.dim; ++k) {
        const std::size_t offset = k * set.stride + block.first;
        linalg::axpy(call_, 1, block.gradient_column(k), runs_ + offset, count);
        if (ends_run) merge_runs(call_, &totals_[offset], runs_ + offset, count);
      }
    });
  }

  /// Leaves the complete sum in the constructor's `gradient`.
  void finish_sum() { linalg::axpy(call_, 1, totals_.data(), runs_, totals_.size()); }

 private:
  static constexpr std::size_t kMinTasksPerRun = 4;

  Call& call_;
  const Panels& panels_;
  std::size_t tasks_per_run_;
  double* runs_;
  /// Empty until a run ends.
  Buffer<double> totals_;
  Buffer<std::size_t> task_counts_;
};

}  // namespace

double PairSums::bound_bytes(double dim, double pair_count, std::size_t thread_count) {
  const std::size_t worker_count =
      is_parallel_work(count_pair_work(pair_count, dim)) ? thread_count : 1;
  const std::size_t block_count =
      2 * Panels::get_max_blocks_per_panel(dim) * get_batch_size(worker_count) +
      kScratchBlocksPerWorker * worker_count;
  const std::size_t block_stride = get_column_stride(Panels::get_max_block_size(dim));
  return 8 * dim * static_cast<double>(block_stride * block_count);
}

double PairSums::sum_pairs(const PairPotential& potential, PairAccuracy accuracy,
                           const PointSet& row_set, const PointSet& col_set, double* gradient) {
  const bool is_same_set = &row_set == &col_set;
  const bool has_col_gradient = gradient != nullptr && is_same_set;
  const Panels rows(row_set), cols(col_set);
  const bool needs_runs = has_col_gradient && std::min(rows.get_panel_size(),
                                                       row_set.stored_count) > accuracy.run_length;
  if (gradient != nullptr) fill_polling(call_, gradient, row_set.coordinates.size(), 0);
  if (rows.block_count == 1 && cols.block_count == 1) {
    if (needs_runs) reserve_entries(worker_scratch_, col_set.coordinates.size());
    const PointBlock row_block(row_set, 0, row_set.stored_count, gradient, row_set.stride);
    const PointBlock col_block(col_set, 0, col_set.stored_count,
                               has_col_gradient ? gradient : nullptr, col_set.stride);
    return sum_tile(call_, potential, accuracy, row_block, col_block,
                    needs_runs ? worker_scratch_.data() : nullptr);
  }
  if (cols.blocks_per_panel > 1) call_.record_tier("lcd.multi_block_panels");

  const auto count_work = [&](std::size_t row_count, std::size_t col_count) {
    const double pair_count = static_cast<double>(row_count * row_set.get_multiplicity()) *
                              static_cast<double>(col_count);
    return count_pair_work(pair_count, static_cast<double>(row_set.dim));
  };
  const double total_work =
      count_work(row_set.stored_count, col_set.stored_count) / (is_same_set ? 2 : 1);
  const double task_work = count_work(rows.get_panel_size(), cols.get_panel_size());
  const std::size_t batch_size = get_batch_size(is_parallel_work(total_work) ? thread_count_ : 1);

  const std::size_t task_entries =
      gradient == nullptr ? 0 : rows.get_panel_entries() * (is_same_set ? 2 : 1);
  reserve_entries(task_gradients_, batch_size * task_entries);
  const auto get_task_gradients = [&](std::size_t index) -> TaskGradients {
    if (gradient == nullptr) return {};
    double* const row_gradient = &task_gradients_[index * task_entries];
    const bool has_cols = is_same_set && batch_[index].first_row != batch_[index].first_col;
    return {row_gradient, has_cols ? row_gradient + rows.get_panel_entries() : nullptr};
  };

  const std::size_t packed_entries =
      row_set.dim < kMinPackedDimension ? 0 : rows.get_block_entries() + cols.get_block_entries();
  const std::size_t worker_entries = packed_entries + (needs_runs ? cols.get_block_entries() : 0);
  reserve_entries(worker_scratch_, (batch_size == 1 ? 1 : call_.threads()) * worker_entries);
  const auto get_worker_scratch = [&](std::size_t worker) -> WorkerScratch {
    double* const scratch = worker_scratch_.data() + worker * worker_entries;
    return {packed_entries != 0 ? scratch : nullptr,
            needs_runs ? scratch + packed_entries : nullptr};
  };

  CompensatedSum value;
  std::optional<GradientAccumulator> accumulator;
  if (gradient != nullptr) accumulator.emplace(call_, rows, accuracy.run_length, gradient);
  double completed_work = 0, reported_work = 0;
  const auto run_batch = [&] {
    call_.parallel_for(batch_.size(), [&](std::size_t index, std::size_t worker) {
      Task& task = batch_[index];
      task.value =
          sum_panel_pair(call_, potential, accuracy, rows, task.first_row, cols, task.first_col,
                         get_task_gradients(index), get_worker_scratch(worker));
    });
    for (std::size_t index = 0; index < batch_.size(); ++index) {
      const Task& task = batch_[index];
      const TaskGradients gradients = get_task_gradients(index);
      value.add(task.value);
      if (gradients.rows != nullptr) accumulator->add_panel(task.first_row, gradients.rows);
      if (gradients.cols != nullptr) accumulator->add_panel(task.first_col, gradients.cols);
      completed_work += task_work;
    }
    batch_.clear();
    if (completed_work - reported_work < kPairWorkPerReport) return;
    reported_work = completed_work;
    call_.report_progress(reports_progress_ ? std::min(completed_work / total_work, 1.0) : 0);
  };
  const auto enqueue_task = [&](std::size_t first_row, std::size_t first_col) {
    batch_.push_back({first_row, first_col, 0});
    if (batch_.size() == batch_size) run_batch();
  };

  for (std::size_t row = 0; row < row_set.stored_count; row += rows.get_panel_size()) {
    const std::size_t col_end = is_same_set ? row : col_set.stored_count;
    for (std::size_t col = 0; col < col_end; col += cols.get_panel_size()) enqueue_task(row, col);
  }
  // Diagonal tasks have half the work, so they come last, where they balance the threads' loads.
  for (std::size_t row = 0; is_same_set && row < row_set.stored_count;
       row += rows.get_panel_size()) {
    enqueue_task(row, row);
  }
  run_batch();
  if (accumulator) accumulator->finish_sum();
  return value.get_value();
}

}  // namespace verikern::fast::lcd
