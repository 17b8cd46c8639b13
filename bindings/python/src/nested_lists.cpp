#include "nested_lists.hpp"

#include <span>

#include "numpy_api.hpp"
#include "object_access.hpp"

namespace verikern::python {
namespace {

bool is_list_or_tuple(PyObject* object) {
  return PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

bool read_number(PyObject* object, std::int64_t& value) {
  if (!PyLong_CheckExact(object) && !PyBool_Check(object)) return false;
  int overflow = 0;
  value = PyLong_AsLongLongAndOverflow(object, &overflow);
  return overflow == 0;
}

/// Each returns false unless `value` holds the number exactly.
template <class T>
bool convert_number(T number, T& value) {
  value = number;
  return true;
}
bool convert_number(std::int64_t number, double& value) {
  constexpr std::int64_t kMaxExactInteger = std::int64_t{1} << 53;
  if (number < -kMaxExactInteger || number > kMaxExactInteger) return false;
  value = static_cast<double>(number);
  return true;
}

bool read_number(PyObject* object, double& value) {
  if (PyFloat_Check(object)) return convert_number(get_float_value(object), value);
  std::int64_t integer = 0;
  return read_number(object, integer) && convert_number(integer, value);
}

/// Returns `object` if it is a float64 or int64 vector that can be copied in one step.
PyArrayObject* get_row_array(PyObject* object) {
  constexpr npy_intp kMaxLength = 1 << 22;
  if (!PyArray_CheckExact(object)) return nullptr;
  PyArrayObject* array = as_ndarray(object);
  const bool has_kernel_type =
      PyArray_TYPE(array) == NPY_FLOAT64 || PyArray_TYPE(array) == NPY_INT64;
  const bool is_row = has_kernel_type && PyArray_NDIM(array) == 1 && PyArray_ISBEHAVED_RO(array);
  return is_row && PyArray_DIM(array, 0) <= kMaxLength ? array : nullptr;
}

template <class T>
class EntryWriter {
 public:
  explicit EntryWriter(T* output) : next_(output) {}

  /// Writes one entry for each index of `shape`, or returns false having written fewer.
  bool write(PyObject* node, std::span<const Py_ssize_t> shape) {
    if (shape.empty()) return read_number(node, *next_++);
    if (!is_list_or_tuple(node)) return shape.size() == 1 && write_row_array(node, shape[0]);
    // Other threads run during a poll, and may shorten this list or drop it from its parent.
    const nb::object owner = nb::borrow(node);
    for (Py_ssize_t index = 0; index < shape[0]; ++index) {
      if (++items_since_poll_ >= kPollInterval) {
        items_since_poll_ = 0;
        poll_interpreter();
      }
      if (Py_SIZE(node) != shape[0]) return false;
      PyObject* item = get_sequence_item(node, index);
      if (!(shape.size() == 1 ? read_number(item, *next_++) : write(item, shape.subspan(1)))) {
        return false;
      }
    }
    return Py_SIZE(node) == shape[0];
  }

 private:
  static constexpr std::size_t kPollInterval = 1 << 22;

  bool write_row_array(PyObject* node, Py_ssize_t length) {
    PyArrayObject* row = get_row_array(node);
    if (row == nullptr || PyArray_DIM(row, 0) != length) return false;
    items_since_poll_ += length;
    if (PyArray_TYPE(row) == NPY_INT64) return write_elements<std::int64_t>(row);
    if constexpr (std::same_as<T, double>) return write_elements<double>(row);
    return false;
  }

  template <class Element>
  bool write_elements(PyArrayObject* row) {
    const VectorView<Element> elements(static_cast<const Element*>(PyArray_DATA(row)),
                                       PyArray_DIM(row, 0), PyArray_STRIDE(row, 0) / 8);
    for (std::size_t k = 0; k < elements.size; ++k) {
      if (!convert_number(elements[k], *next_++)) return false;
    }
    return true;
  }

  T* next_;
  std::size_t items_since_poll_ = 0;
};

}  // namespace

bool read_builtin_number(PyObject* object, double& value) { return read_number(object, value); }

NestedLists::NestedLists(nb::handle root) : root_(root) {
  PyObject* node = root.ptr();
  while (is_list_or_tuple(node) && ndim_ < shape_.size()) {
    const Py_ssize_t length = shape_[ndim_++] = Py_SIZE(node);
    if (length == 0) {
      starts_with_number_ = true;
      return;
    }
    node = get_sequence_item(node, 0);
  }
  if (PyArrayObject* row = get_row_array(node); row != nullptr && ndim_ < shape_.size()) {
    shape_[ndim_++] = PyArray_DIM(row, 0);
    starts_with_number_ = true;
    starts_with_float_ = PyArray_ISFLOAT(row);
    return;
  }
  starts_with_float_ = PyFloat_Check(node);
  starts_with_number_ = starts_with_float_ || PyLong_Check(node);
}

double NestedLists::get_bytes() const {
  double bytes = 8;
  for (std::size_t axis = 0; axis < ndim_; ++axis) bytes *= static_cast<double>(shape_[axis]);
  return bytes;
}

template <class T>
nb::object NestedLists::copy_as(int numpy_type) const {
  nb::object array =
      steal_or_throw(PyArray_SimpleNew(static_cast<int>(ndim_), shape_.data(), numpy_type));
  EntryWriter writer(static_cast<T*>(PyArray_DATA(as_ndarray(array))));
  return writer.write(root_.ptr(), {shape_.data(), ndim_}) ? array : nb::object();
}

nb::object NestedLists::copy_as_int64() const {
  return starts_with_float_ ? nb::object() : copy_as<std::int64_t>(NPY_INT64);
}

nb::object NestedLists::copy_as_float64() const { return copy_as<double>(NPY_FLOAT64); }

}  // namespace verikern::python
