#include <format>

#include "assignment.hpp"

namespace verikern::python {
namespace {

constexpr std::size_t kInputsPerPoll = 1 << 16;

/// Returns whether `choice` is the string `second`, and raises unless it is that or `first`.
[[gnu::always_inline]] inline bool read_choice(nb::handle choice, const char* name,
                                               const char* first, const char* second) {
  Py_ssize_t length = 0;
  if (const char* data = PyUnicode_AsUTF8AndSize(choice.ptr(), &length)) {
    const std::string_view text(data, length);
    if (text == first || text == second) return text == second;
  }
  PyErr_Clear();  // set if `choice` is not a string, or has no UTF-8 encoding
  const nb::object text = call_python(import_attribute("builtins", "repr"), choice);
  raise_error(Status::invalid_argument,
              std::format(R"({} must be "{}" or "{}", not {})", name, first, second,
                          nb::borrow<nb::str>(text).c_str()));
}

/// Calls read(k) for each problem k, and names the problem in an error.
template <class Reader>
void read_problems(std::size_t count, const Reader& read) {
  std::size_t index = 0;
  try {
    for (; index < count; ++index) {
      read(index);
      if ((index + 1) % kInputsPerPoll == 0) poll_interpreter();
    }
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError)) throw;
    PyErr_Format(error.type().ptr(), "problem %zu: %S", index, error.value().ptr());
    throw nb::python_error();
  }
}

}  // namespace

Costs view_dense_costs(const Input& input) {
  return input.visit([&]<class T>(const T*) { return Costs(input.as_matrix<T>()); });
}

/// The reference is valid until the next call.
const Input& CostReader::retain(nb::handle object, const char* name, Kind kind) {
  return inputs_.emplace_back(read_array(call_, object, name, kind));
}

Costs CostReader::read_matrix(nb::handle cost) {
  const bool is_dense = PyObject_CheckBuffer(cost.ptr()) != 0 || PyList_Check(cost.ptr()) ||
                        !has_attribute(cost, "tocsr");
  return is_dense ? view_dense_costs(retain(cost, "cost", Kind::number)) : read_sparse(cost);
}

Costs CostReader::read_sparse(nb::handle cost) {
  const nb::object csr = [&] {
    const DefaultFloatEnvironment environment;
    return call_python(import_attribute("verikern._sparse", "extract_csr"), cost,
                       call_.get_available_bytes());
  }();
  const auto row_count = nb::cast<std::size_t>(csr[0]), col_count = nb::cast<std::size_t>(csr[1]);
  call_.charge_bytes(nb::cast<double>(csr[5]), "cost");
  const auto row_starts = retain(csr[2], "cost.indptr", Kind::integer).as_vector<std::int64_t>();
  const auto columns = retain(csr[3], "cost.indices", Kind::integer).as_vector<std::int64_t>();
  return retain(csr[4], "cost.data", Kind::number).visit([&]<class T>(const T* values) {
    return Costs(
        SparseView<T>{row_count, col_count, row_starts.data, columns.data, values, columns.size});
  });
}

template <class T>
std::vector<T> CostReader::reserve_items(std::size_t count) {
  call_.charge_bytes(static_cast<double>(count) * sizeof(T), "costs");
  std::vector<T> items;
  items.reserve(count);
  return items;
}

std::vector<Costs> CostReader::read_tuple(const nb::tuple& costs) {
  std::vector<Costs> views = reserve_items<Costs>(costs.size());
  inputs_.reserve(costs.size());
  read_problems(costs.size(), [&](std::size_t k) { views.push_back(read_matrix(costs[k])); });
  return views;
}

std::vector<Costs> CostReader::read_stack(nb::handle costs) {
  const Input& stack = retain(costs, "costs", Kind::number);
  stack.require_ndim(3);
  const std::size_t count = stack.shape(0);
  const std::ptrdiff_t problem_stride = stack.stride(0);
  std::vector<Costs> views = reserve_items<Costs>(count);
  stack.visit([&](const auto* data) {
    MatrixView view(data, stack.shape(1), stack.shape(2), stack.stride(1), stack.stride(2));
    for (std::size_t index = 0; index < count; ++index) {
      view.data = data + static_cast<std::ptrdiff_t>(index) * problem_stride;
      views.emplace_back(view);
      if (views.size() % kInputsPerPoll == 0) poll_interpreter();
    }
  });
  return views;
}

std::vector<Costs> CostReader::read_batch(nb::handle costs) {
  return PyTuple_Check(costs.ptr()) ? read_tuple(nb::borrow<nb::tuple>(costs)) : read_stack(costs);
}

/// One number for all rows or all columns, or one for each; or None. To the library an empty view
/// is an absent argument, so an empty array is checked here.
template <class T>
VectorView<T> CostReader::read_side_values(nb::handle values, const char* name,
                                           std::span<const Costs> problems, Count count) {
  if (values.is_none()) return {};
  if constexpr (std::is_same_v<T, double>) {
    if (PyFloat_Check(values.ptr()))
      return {&scalars_.emplace_front(PyFloat_AsDouble(values.ptr())), 1};
  }
  const Input& input = retain(values, name, std::is_same_v<T, double> ? Kind::real : Kind::integer);
  if (input.ndim() == 0) return {static_cast<const T*>(input.data()), 1};
  const VectorView<T> view = input.as_vector<T>();
  if (view.size != 0) return view;
  for (const Costs& problem : problems) {
    if (problem.*count != 0) {
      raise_error(Status::invalid_argument,
                  std::format("{} has 0 values, but needs 1 or {}", name, problem.*count));
    }
  }
  static constexpr T kZero = 0;
  return {&kZero, 1};
}

AssignmentOptions CostReader::read_options(nb::handle settings, std::span<const Costs> problems) {
  const auto items = nb::borrow<nb::tuple>(settings);
  return read_options(Settings{items[0], items[1], items[2], items[3], items[4], items[5], items[6],
                               items[7], items[8]},
                      problems);
}

AssignmentOptions CostReader::read_options(const Settings& settings,
                                           std::span<const Costs> problems) {
  AssignmentOptions options{
      .maximize = read_flag(settings.maximize),
      .ties = read_choice(settings.ties, "ties", "scipy", "any") ? Ties::any : Ties::scipy,
      .max_cardinality = read_flag(settings.max_cardinality),
      .verify = read_flag(settings.verify),
      .nan_policy = read_choice(settings.nan_policy, "nan_policy", "raise", "forbid")
                        ? NanPolicy::forbid
                        : NanPolicy::raise,
      .col_capacities = read_side_values<std::int64_t>(settings.col_capacities, "col_capacities",
                                                       problems, &Costs::cols),
      .omit_derived = true};
  const nb::handle both = settings.unmatched_cost;
  const bool is_pair = PyTuple_Check(both.ptr()) && Py_SIZE(both.ptr()) == 2;
  if (!is_pair && !both.is_none() && !PyFloat_Check(both.ptr()) && !PyLong_Check(both.ptr()))
    call_python(import_attribute("verikern._assignment", "_validate_unmatched_cost"), both);
  const auto read_side = [&](nb::handle cost, const char* name, int index, Count count) {
    if (!cost.is_none()) return read_side_values<double>(cost, name, problems, count);
    if (!is_pair) return read_side_values<double>(both, "unmatched_cost", problems, count);
    return read_side_values<double>(PyTuple_GetItem(both.ptr(), index),
                                    index == 0 ? "unmatched_cost[0]" : "unmatched_cost[1]",
                                    problems, count);
  };
  options.unmatched_row_cost =
      read_side(settings.unmatched_row_cost, "unmatched_row_cost", 0, &Costs::rows);
  options.unmatched_col_cost =
      read_side(settings.unmatched_col_cost, "unmatched_col_cost", 1, &Costs::cols);
  return options;
}

std::vector<AssignmentOptions> CostReader::read_batch_options(nb::handle settings,
                                                              std::span<const Costs> problems) {
  std::vector<AssignmentOptions> options = reserve_items<AssignmentOptions>(problems.size());
  read_problems(problems.size(), [&](std::size_t k) {
    options.push_back(read_options(nb::handle(settings[k]), problems.subspan(k, 1)));
  });
  return options;
}

}  // namespace verikern::python
