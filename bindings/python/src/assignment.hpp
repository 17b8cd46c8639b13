// The arguments and the results of the assignment functions.
#pragma once

#include <algorithm>
#include <forward_list>
#include <span>
#include <vector>

#include "input.hpp"
#include "verikern/assignment.hpp"

namespace verikern::python {

Costs view_dense_costs(const Input& input);

inline bool read_flag(nb::handle flag) {
  if (flag.is(Py_False)) return false;
  const int value = enter_interpreter([&] { return PyObject_IsTrue(flag.ptr()); });
  if (value < 0) throw nb::python_error();
  return value != 0;
}

/// The items of a verikern._assignment._Settings, in its order.
struct Settings {
  nb::handle maximize, ties, unmatched_cost, unmatched_row_cost, unmatched_col_cost,
      max_cardinality, nan_policy, col_capacities, verify;
};

/// Reads cost matrices and options, and keeps their arrays alive.
class CostReader {
 public:
  explicit CostReader(Call& call) : call_(call) {}

  Costs read_matrix(nb::handle cost);
  /// `costs` is a 3-D array, or a tuple of matrices.
  std::vector<Costs> read_batch(nb::handle costs);
  /// `settings` is a verikern._assignment._Settings for each of `problems`, and must outlive the
  /// options. They omit the derived fields, which verikern.Assignment computes on access.
  AssignmentOptions read_options(nb::handle settings, std::span<const Costs> problems);
  AssignmentOptions read_options(const Settings& settings, std::span<const Costs> problems);
  /// `settings` is a list with a _Settings for each problem.
  std::vector<AssignmentOptions> read_batch_options(nb::handle settings,
                                                    std::span<const Costs> problems);

 private:
  using Count = std::size_t verikern_costs::*;

  const Input& retain(nb::handle object, const char* name, Kind kind);
  Costs read_sparse(nb::handle cost);
  std::vector<Costs> read_tuple(const nb::tuple& costs);
  std::vector<Costs> read_stack(nb::handle costs);
  template <class T>
  std::vector<T> reserve_items(std::size_t count);
  template <class T>
  VectorView<T> read_side_values(nb::handle values, const char* name,
                                 std::span<const Costs> problems, Count count);

  Call& call_;
  std::vector<Input> inputs_;
  /// The costs that were given as one float. Options point to them, so they must not move.
  std::forward_list<double> scalars_;
};

nb::tuple to_tuple(std::span<const std::int64_t> indices);

/// Returns a verikern._assignment._PackedNumbers.
nb::tuple pack_numbers(const ExactArray& numbers);

/// Returns an instance of `type`, which is verikern.Assignment or a subclass, without calling its
/// __init__.
nb::object create_assignment(nb::handle type, const Assignment& result);

/// Runs `kernel(context, &witness)`, and attaches the witness to an InfeasibleError.
template <class Kernel>
auto run_with_witness(Call& call, const Costs& cost, const Kernel& kernel) {
  constexpr std::size_t kMaxSideWithGil = 512, kMaxEntriesWithGil = 512;
  const bool is_short = std::max(cost.rows, cost.cols) <= kMaxSideWithGil &&
                        cost.rows * cost.cols <= kMaxEntriesWithGil;
  AssignmentWitness witness;
  try {
    return call.run([&](const Context& context) { return kernel(context, &witness); },
                    is_short ? Gil::keep : Gil::release);
  } catch (nb::python_error& error) {
    if (witness.storage) {
      error.value().attr("rows") = to_tuple(witness.rows);
      error.value().attr("cols") = to_tuple(witness.cols);
    }
    throw;
  }
}

}  // namespace verikern::python
