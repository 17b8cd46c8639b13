#include "output.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "numpy_api.hpp"

namespace verikern::python {
namespace {

/// The base object of an array over the library's memory. NumPy lets a caller set an array's
/// WRITEABLE flag, as SciPy's sparse indexing does, only if its base exports a writeable buffer. An
/// empty buffer suffices.
struct Allocation {
  PyObject header;
  void* memory;
  void (*release)(void*);
};

PyTypeObject* allocation_type = nullptr;

void free_allocation(PyObject* self) {
  const auto* allocation = reinterpret_cast<Allocation*>(self);
  allocation->release(allocation->memory);
  PyObject_Free(self);
  Py_DECREF(allocation_type);
}

int export_buffer(PyObject* self, Py_buffer* view, int flags) {
  return PyBuffer_FillInfo(view, self, self, /*len=*/0, /*readonly=*/0, flags);
}

/// With null `data`, NumPy allocates.
nb::object create_array(void* data, int type, Shape shape) {
  std::array<npy_intp, 2> dimensions{};
  std::ranges::copy(shape, dimensions.begin());
  const auto ndim = static_cast<int>(shape.size());
  return steal_or_throw(data == nullptr
                            ? PyArray_SimpleNew(ndim, dimensions.data(), type)
                            : PyArray_SimpleNewFromData(ndim, dimensions.data(), type, data));
}

nb::object view_array(void* data, int type, Shape shape, nb::handle owner) {
  nb::object array = create_array(data, type, shape);
  if (data != nullptr && PyArray_SetBaseObject(as_ndarray(array), owner.inc_ref().ptr()) < 0) {
    throw nb::python_error();
  }
  return array;
}

}  // namespace

void create_allocation_type() {
  static PyType_Slot slots[] = {{Py_tp_dealloc, reinterpret_cast<void*>(free_allocation)},
                                {Py_bf_getbuffer, reinterpret_cast<void*>(export_buffer)},
                                {0, nullptr}};
  static PyType_Spec spec = {"verikern._native.Allocation", sizeof(Allocation), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  allocation_type =
      reinterpret_cast<PyTypeObject*>(steal_or_throw(PyType_FromSpec(&spec)).release().ptr());
}

nb::object create_owner(void* memory, void (*release)(void*)) {
  Allocation* allocation = PyObject_New(Allocation, allocation_type);
  if (allocation == nullptr) {
    release(memory);
    throw nb::python_error();
  }
  allocation->memory = memory;
  allocation->release = release;
  return nb::steal(&allocation->header);
}

nb::object view_indices(std::span<const std::int64_t> indices, nb::handle owner) {
  return view_array(const_cast<std::int64_t*>(indices.data()), NPY_INT64, {indices.size()}, owner);
}

nb::object adopt_array(void* data, OutputType type, Shape shape) {
  constexpr std::array<int, 3> kNumpyTypes = {NPY_FLOAT64, NPY_INT64, NPY_UINT64};
  return view_array(data, kNumpyTypes[std::to_underlying(type)], shape,
                    create_owner(data, verikern_free));
}

IndexArray::IndexArray(Shape shape)
    : array(create_array(nullptr, NPY_INT64, shape)),
      data(static_cast<std::int64_t*>(PyArray_DATA(as_ndarray(array)))) {}

nb::object copy_to_numpy(std::span<const std::int64_t> indices) {
  IndexArray copy({indices.size()});
  std::ranges::copy(indices, copy.data);
  return std::move(copy.array);
}

}  // namespace verikern::python
