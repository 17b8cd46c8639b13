// Reads built-in objects: by macro where possible, and by function call under the stable ABI.
// None of these runs Python code.
#pragma once

#include "interpreter.hpp"

namespace verikern::python {

/// Requires PyFloat_Check(object).
inline double get_float_value(PyObject* object) {
#ifdef Py_LIMITED_API
  return PyFloat_AsDouble(object);
#else
  return PyFloat_AS_DOUBLE(object);
#endif
}

/// Returns a borrowed reference. Requires an exact list or tuple, and index < Py_SIZE(sequence).
inline PyObject* get_sequence_item(PyObject* sequence, Py_ssize_t index) {
#ifdef Py_LIMITED_API
  return PyList_CheckExact(sequence) ? PyList_GetItem(sequence, index)
                                     : PyTuple_GetItem(sequence, index);
#else
  return PySequence_Fast_GET_ITEM(sequence, index);
#endif
}

}  // namespace verikern::python
