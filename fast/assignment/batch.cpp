#include <deque>

#include "assignment/operations.hpp"
#include "assignment/policy.hpp"

namespace verikern::fast::assignment {
namespace {

struct WorkerArenas {
  explicit WorkerArenas(const Call& call) : scratch(call), output(call) {}
  InlineArena scratch;
  Arena output;
};

// Checks the results' memory and the work, summed over the batch. Returns the number of entries.
double check_batch_budget(const Call& call, VectorView<verikern_costs> costs,
                          VectorView<Options> options) {
  constexpr double kResultBytesPerRowOrCol = 24, kDerivedBytesPerRowOrCol = 16;
  double bytes = static_cast<double>(costs.size) * sizeof(verikern_assignment);
  double work = 0, total_entries = 0;
  call.check_budget(bytes, work, "the batch");
  for (std::size_t k = 0; k < costs.size; ++k) {
    const auto rows = static_cast<double>(costs[k].rows), cols = static_cast<double>(costs[k].cols);
    const bool is_sparse = costs[k].row_starts != nullptr;
    const double entries = is_sparse ? static_cast<double>(costs[k].entries) : rows * cols;
    bytes += kResultBytesPerRowOrCol * (rows + cols);
    if (options[k].omit_derived == 0) bytes += kDerivedBytesPerRowOrCol * (rows + cols);
    work +=
        is_sparse || options[k].col_capacities.size != 0 ? entries : entries * std::min(rows, cols);
    total_entries += entries;
  }
  call.check_budget(bytes, work, "the batch");
  return total_entries;
}

}  // namespace

verikern_assignment_list solve_batch(Call& call, VectorView<verikern_costs> costs,
                                     VectorView<Options> options) {
  const double entry_count = check_batch_budget(call, costs, options);
  const std::size_t problems_per_task =
      policy::get_problems_per_task(static_cast<double>(costs.size), entry_count);
  const std::size_t task_count = (costs.size + problems_per_task - 1) / problems_per_task;
  Arena output(call);
  auto* results = output.allocate<verikern_assignment>(costs.size);
  std::deque<WorkerArenas> workers;
  while (workers.size() < call.threads()) workers.emplace_back(call);
  call.parallel_for(task_count, [&](std::size_t task, std::size_t worker_index) {
    WorkerArenas& arenas = workers[worker_index];
    const std::size_t end = std::min(costs.size, (task + 1) * problems_per_task);
    for (std::size_t k = task * problems_per_task; k < end; ++k) {
      arenas.scratch.reset();
      try {
        results[k] =
            solve_assignment(call, arenas.scratch, arenas.output, costs[k], options[k], nullptr);
      } catch (const Failure& failure) {
        if (failure.status == Status::cancelled) throw;
        fail(failure.status, "problem %zu: %s", k, failure.error.message);
      }
    }
    call.report_progress(static_cast<double>(task + 1) / static_cast<double>(task_count));
  });
  for (WorkerArenas& arenas : workers) output.merge(arenas.output);
  return {costs.size, results, output.release()};
}

}  // namespace verikern::fast::assignment
