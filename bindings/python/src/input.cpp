// verikern/_conversion.py defines the conversion. This file holds shortcuts for the common inputs
// whose exactness is cheap to establish, and passes everything else to it, errors included.
#include "input.hpp"

#include <array>
#include <bit>
#include <format>
#include <optional>
#include <span>
#include <utility>

#include "nested_lists.hpp"
#include "numpy_api.hpp"
#include "object_access.hpp"

namespace verikern::python {
namespace {

/// A larger array is converted in chunks, between which Ctrl-C is served.
constexpr npy_intp kMaxSingleCastSize = 1 << 23;

bool requires_integers(Kind kind) {
  return kind == Kind::integer || kind == Kind::label || kind == Kind::group;
}

/// NumPy's type number for an array of booleans, integers or floats of at most 8 bytes.
std::optional<int> select_target_type(PyArrayObject* array, Kind kind) {
  if (PyArray_ISINTEGER(array) || PyArray_ISBOOL(array)) {
    return kind == Kind::real ? NPY_FLOAT64 : NPY_INT64;
  }
  if (!PyArray_ISFLOAT(array) || PyArray_ITEMSIZE(array) > 8 || requires_integers(kind)) return {};
  return kind == Kind::real || PyArray_ITEMSIZE(array) == 8 ? NPY_FLOAT64 : NPY_FLOAT32;
}

double get_epsilon(PyArrayObject* array) {
  if (PyArray_TYPE(array) == NPY_FLOAT32) return 0x1p-23;
  return PyArray_TYPE(array) == NPY_FLOAT16 ? 0x1p-10 : 0;
}

/// Whether the cast of 64-bit integers that gave the contiguous array `cast` may have changed one:
/// a double of at least 2^53 in magnitude, or an unsigned integer that became negative. The tests
/// are on bits, so that the compiler vectorises them.
bool may_have_changed_integers(PyArrayObject* cast) {
  const std::span words(static_cast<const std::uint64_t*>(PyArray_DATA(cast)), PyArray_SIZE(cast));
  constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;
  constexpr std::uint64_t kMaxSafeMagnitude = std::bit_cast<std::uint64_t>(0x1p53) - 1;
  std::uint64_t flags = 0;
  if (PyArray_ISFLOAT(cast)) {
    for (const std::uint64_t word : words) flags |= kMaxSafeMagnitude - (word & ~kSignBit);
  } else {
    for (const std::uint64_t word : words) flags |= word;
  }
  return (flags & kSignBit) != 0;
}

std::optional<Input> read_ndarray(Call& call, nb::handle object, const char* name, Kind kind) {
  PyArrayObject* source = as_ndarray(object);
  const std::optional<int> target = select_target_type(source, kind);
  if (!target) return {};
  const bool is_int64 = PyArray_ISSIGNED(source) && PyArray_ITEMSIZE(source) == 8;
  const bool has_target_type = *target == NPY_INT64 ? is_int64 : PyArray_TYPE(source) == *target;
  if (has_target_type && PyArray_ISBEHAVED_RO(source)) {
    return Input(nb::borrow(object), name, get_epsilon(source));
  }
  if (PyArray_SIZE(source) > kMaxSingleCastSize) return {};
  const auto bytes = static_cast<double>(PyArray_SIZE(source) * (*target == NPY_FLOAT32 ? 4 : 8));
  if (!(bytes < call.get_available_bytes())) return {};

  std::optional<DefaultFloatEnvironment> environment;
  if (PyArray_ISFLOAT(source)) environment.emplace();
  nb::object cast = steal_or_throw(enter_interpreter([&] {
    return PyArray_FROM_OTF(object.ptr(), *target, NPY_ARRAY_ALIGNED | NPY_ARRAY_FORCECAST);
  }));
  const bool is_widening = has_target_type || PyArray_ITEMSIZE(source) < 8;
  if (!is_widening && may_have_changed_integers(as_ndarray(cast))) return {};
  call.charge_bytes(bytes, name);
  return Input(std::move(cast), name, get_epsilon(source));
}

std::optional<Input> read_builtin_numbers(Call& call, nb::handle object, const char* name,
                                          Kind kind) {
  const NestedLists lists(object);
  if (!lists.starts_with_number() || !(lists.get_bytes() < call.get_available_bytes())) return {};
  nb::object array;
  if (kind != Kind::real) array = lists.copy_as_int64();
  if (!array && !requires_integers(kind)) array = lists.copy_as_float64();
  if (!array) return {};
  call.charge_bytes(lists.get_bytes(), name);
  return Input(std::move(array), name, 0);
}

Input convert_in_python(Call& call, nb::handle object, const char* name, Kind kind) {
  constexpr std::array kKindNames = {"real", "integer", "number", "label", "group"};
  const bool is_labeling = kind == Kind::label || kind == Kind::group;
  const nb::object convert = is_labeling
                                 ? import_attribute("verikern._labels", "encode_labels")
                                 : import_attribute("verikern._conversion", "convert_array");
  const DefaultFloatEnvironment environment;
  const nb::object converted = call_python(
      convert, object, name, kKindNames[std::to_underlying(kind)], call.get_available_bytes());
  call.charge_bytes(nb::cast<double>(converted[1]), name);
  return {converted[0], name, nb::cast<double>(converted[2])};
}

}  // namespace

Input::Input(nb::object array, const char* name, double epsilon)
    : array_(std::move(array)), name_(name), epsilon_(epsilon) {
  // Not by the type number: where long double has 64 bits, NumPy passes it for float64 uncast.
  const PyArrayObject* source = as_ndarray(array_);
  type_ = !PyArray_ISFLOAT(source)        ? ElementType::int64
          : PyArray_ITEMSIZE(source) == 8 ? ElementType::float64
                                          : ElementType::float32;
}

std::size_t Input::ndim() const { return PyArray_NDIM(as_ndarray(array_)); }

std::size_t Input::size() const { return PyArray_SIZE(as_ndarray(array_)); }

std::size_t Input::shape(std::size_t axis) const { return PyArray_DIMS(as_ndarray(array_))[axis]; }

std::ptrdiff_t Input::stride(std::size_t axis) const {
  return PyArray_STRIDES(as_ndarray(array_))[axis] >> (type_ == ElementType::float32 ? 2 : 3);
}

const void* Input::data() const { return PyArray_DATA(as_ndarray(array_)); }

void Input::require_ndim(std::size_t expected) const {
  if (ndim() == expected) return;
  constexpr std::array kNouns = {"a scalar", "a vector", "a matrix", "a stack of matrices"};
  raise_error(Status::invalid_argument,
              std::format("{}: expected {} ({}-D array), got a {}-D array", name_, kNouns[expected],
                          expected, ndim()));
}

Input read_array(Call& call, nb::handle object, const char* name, Kind kind) {
  const bool is_ndarray = PyArray_CheckExact(object.ptr());
  if (!is_ndarray && PyIter_Check(object.ptr()) != 0) {
    // Before the floating-point environment changes, because a generator runs the caller's code.
    const nb::object items = call_python(import_attribute("verikern._containers", "collect_items"),
                                         object, name, call.get_available_bytes());
    return read_array(call, items, name, kind);
  }
  std::optional<Input> input = is_ndarray ? read_ndarray(call, object, name, kind)
                                          : read_builtin_numbers(call, object, name, kind);
  return input ? *std::move(input) : convert_in_python(call, object, name, kind);
}

Input read_samples(Call& call, nb::handle object) {
  if (PyArray_Check(object.ptr()) && PyArray_ISCOMPLEX(as_ndarray(object))) {
    raise_error(Status::invalid_argument, "Complex data not supported");
  }
  Input samples = read_array(call, object, "x", Kind::real);
  if (samples.ndim() != 2) {
    raise_error(Status::invalid_argument,
                std::format("x must be a matrix with a row for each sample, not a {}-D array. "
                            "Reshape your data with x.reshape(-1, 1) if it has a single feature",
                            samples.ndim()));
  }
  const std::size_t row_count = samples.shape(0), col_count = samples.shape(1);
  const auto require_at_least = [&](std::size_t count, std::size_t min_count, const char* noun) {
    if (count >= min_count) return;
    raise_error(Status::invalid_argument,
                std::format("x has {} {}(s) (shape=({}, {})) while a minimum of {} is required.",
                            count, noun, row_count, col_count, min_count));
  };
  require_at_least(row_count, 2, "sample");
  require_at_least(col_count, 1, "feature");
  return samples;
}

double read_real(nb::handle object, const char* name) {
  if (PyFloat_Check(object.ptr())) return get_float_value(object.ptr());
  if (double value = 0; read_builtin_number(object.ptr(), value)) return value;
  Call call;
  const Input input = read_array(call, object, name, Kind::real);
  if (input.ndim() != 0) {
    throw nb::type_error(std::format("{} must be a number, not an array", name).c_str());
  }
  return *static_cast<const double*>(input.data());
}

}  // namespace verikern::python
