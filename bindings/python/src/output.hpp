// Results as NumPy arrays. All are C-ordered and writeable.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "interpreter.hpp"

namespace verikern::python {

using Shape = std::initializer_list<std::size_t>;

/// Called once, when the extension loads.
void create_allocation_type();

/// Returns an object that calls `release(memory)` when the last array over that memory is gone.
nb::object create_owner(void* memory, void (*release)(void*));

/// An array over `indices`, which are in the memory of `owner`.
nb::object view_indices(std::span<const std::int64_t> indices, nb::handle owner);

/// Not NumPy's characters, whose meaning depends on the width of `long`.
enum class OutputType { float64, int64, uint64 };

/// Takes ownership of `data`, an array that the library returned.
nb::object adopt_array(void* data, OutputType type, Shape shape);

template <class T>
nb::object to_numpy(Array<T>&& array, Shape shape) {
  static_assert(std::is_same_v<T, double> || (std::is_integral_v<T> && sizeof(T) == 8));
  constexpr OutputType kInteger = std::is_signed_v<T> ? OutputType::int64 : OutputType::uint64;
  return adopt_array(array.release(), std::is_integral_v<T> ? kInteger : OutputType::float64,
                     shape);
}
template <class T>
nb::object to_numpy(Array<T>&& array) {
  const std::size_t size = array.size();
  return to_numpy(std::move(array), {size});
}

/// An uninitialised int64 array.
struct IndexArray {
  explicit IndexArray(Shape shape);

  nb::object array;
  std::int64_t* data;
};

nb::object copy_to_numpy(std::span<const std::int64_t> indices);

}  // namespace verikern::python
