#include "verikern/sums.hpp"

#include "input.hpp"
#include "module.hpp"
#include "numpy_api.hpp"
#include "object_access.hpp"
#include "output.hpp"
#include "state_bytes.hpp"

namespace verikern::python::sums_module {
namespace {

using namespace nb::literals;

enum class Order { row_major, any };

Input read_terms(Call& call, nb::handle x, Kind kind) {
  // A set has no order, so read_array rejects it, but not its iterator.
  const bool is_set = PyAnySet_Check(x.ptr()) || PyDictKeys_Check(x.ptr());
  return is_set ? read_array(call, nb::iter(x), "x", kind) : read_array(call, x, "x", kind);
}

Input flatten(Input terms, Order order) {
  if (terms.ndim() == 1) return terms;
  constexpr std::size_t kMaxSingleCopySize = 1 << 23;
  const auto ravel = [&] {
    return PyArray_Ravel(as_ndarray(terms.array()),
                         order == Order::any ? NPY_KEEPORDER : NPY_CORDER);
  };
  nb::object flat = terms.size() <= kMaxSingleCopySize
                        ? steal_or_throw(enter_interpreter(ravel))
                        : call_python(import_attribute("verikern._chunks", "flatten_array"),
                                      terms.array(), order == Order::any);
  return {std::move(flat), "x", terms.epsilon()};
}

/// A vector counts as one row.
Array<double> sum_rows(Call& call, const Input& input, bool is_transposed = false) {
  return input.visit([&]<class T>(const T* data) {
    const MatrixView<T> matrix = input.ndim() == 1
                                     ? MatrixView(data, 1, input.shape(0), 0, input.stride(0))
                                     : input.as_matrix<T>();
    const MatrixView<T> terms = is_transposed ? matrix.transposed() : matrix;
    return call.run([&](const Context& context) { return exact_row_sums(terms, context); });
  });
}

double sum_all(nb::handle x) {
  Call call(Unbudgeted{});
  const Input input = flatten(read_terms(call, x, Kind::number), Order::any);
  if (input.type() != ElementType::float64) return sum_rows(call, input)[0];
  const VectorView<double> terms = input.as_vector();
  return call.run([&](const Context& context) { return exact_sum(terms, context); });
}

double compute_dot(nb::handle x, nb::handle y) {
  Call call(Unbudgeted{});
  const Input x_input = read_array(call, x, "x", Kind::real);
  const Input y_input = read_array(call, y, "y", Kind::real);
  const VectorView<double> x_view = x_input.as_vector(), y_view = y_input.as_vector();
  return call.run([&](const Context& context) { return exact_dot(x_view, y_view, context); });
}

// An array is summed separately and merged under the GIL, so threads may share an accumulator.
template <class Sum>
void push_terms(Sum& sum, nb::handle x) {
  if (PyFloat_Check(x.ptr()) && sum.push(get_float_value(x.ptr())) == Status::ok) return;
  Call call(Unbudgeted{});
  Sum partial_sum;
  const auto push_view = [&](auto terms) {
    call.run([&](const Context& context) { return partial_sum.push(terms, context); });
  };
  if constexpr (std::is_same_v<Sum, ShadowSum>) {
    // The kernel would locate an integer that no double holds by its index after flattening.
    Input terms = read_terms(call, x, Kind::number);
    if (terms.ndim() != 1 && terms.type() == ElementType::int64) {
      terms = read_terms(call, terms.array(), Kind::real);
    }
    const Input input = flatten(std::move(terms), Order::row_major);
    input.visit([&]<class T>(const T*) { push_view(input.as_vector<T>()); });
  } else {
    const Input input = flatten(read_terms(call, x, Kind::real), Order::any);
    push_view(input.as_vector());
  }
  unwrap(sum.merge(partial_sum));
}

template <class Sum, class State>
nb::class_<Sum> define_accumulator(nb::module_& module, const char* name) {
  return nb::class_<Sum>(module, name)
      .def(nb::init<>())
      .def("push", push_terms<Sum>, "x"_a.none(),
           nb::sig("def push(self, x: ArrayLike | Iterable[float]) -> None"),
           "Add a number, or every entry of an array or an iterable.")
      .def(
          "merge", [](Sum& sum, const Sum& other) { unwrap(sum.merge(other)); }, "other"_a,
          nb::sig("def merge(self, other: Self) -> None"),
          "Add the terms of another accumulator of the same class.")
      .def_prop_ro("sum", &Sum::sum, "The sum of the terms so far.")
      .def_prop_ro("count", &Sum::count, "The number of terms.")
      .def("__getstate__", [](const Sum& sum) { return serialize_state(sum.state()); })
      .def("__setstate__", [](Sum& sum, const nb::bytes& bytes) {
        Sum validated;
        unwrap(validated.merge(Sum(deserialize_state<State>(bytes))));
        new (&sum) Sum(validated);
      });
}

void define(nb::module_& module) {
  define_accumulator<ExactSum, verikern_exact_accumulator>(module, "ExactSum");
  define_accumulator<ShadowSum, verikern_shadow_sum>(module, "ShadowSum")
      .def_prop_ro("abs_sum", &ShadowSum::abs_sum, "The sum of the terms' magnitudes.")
      .def_prop_ro("depth", &ShadowSum::depth, "The maximum number of additions applied to a term.")
      .def("rounding_floor", &ShadowSum::rounding_floor,
           "Return a bound on the distance from `sum` to the exact sum. It is never NaN.");

  module.def("exact_sum", sum_all, "x"_a.none());
  module.def("exact_row_sums", [](nb::handle x, bool is_transposed) {
    Call call(Unbudgeted{});
    return to_numpy(sum_rows(call, read_array(call, x, "x", Kind::number), is_transposed));
  });
  module.def(
      "read_terms",
      [](nb::handle x) {
        Call call(Unbudgeted{});
        return read_array(call, x, "x", Kind::number).array();
      },
      "x"_a.none());
  module.def("exact_dot", compute_dot, "x"_a.none(), "y"_a.none());
  module.def(
      "summation_floor",
      [](nb::handle abs_sum, std::uint64_t depth, nb::handle unit_roundoff) {
        return unwrap(summation_floor(read_real(abs_sum, "abs_sum"), depth,
                                      read_real(unit_roundoff, "unit_roundoff")));
      },
      "abs_sum"_a.none(), "depth"_a, "unit_roundoff"_a.none());
}

const Submodule submodule("sums", define);

}  // namespace
}  // namespace verikern::python::sums_module
