// Statuses and strided views.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>

#include "verikern/c/core.h"

namespace verikern {

using Context = verikern_context;

enum class Status {
  ok = VERIKERN_OK,
  invalid_argument = VERIKERN_INVALID_ARGUMENT,
  infeasible = VERIKERN_INFEASIBLE,
  not_positive_definite = VERIKERN_NOT_POSITIVE_DEFINITE,
  not_converged = VERIKERN_NOT_CONVERGED,
  unsupported = VERIKERN_UNSUPPORTED,
  over_budget = VERIKERN_OVER_BUDGET,
  out_of_memory = VERIKERN_OUT_OF_MEMORY,
  cancelled = VERIKERN_CANCELLED,
  singular = VERIKERN_SINGULAR,
};

/// Borrowed elements `stride` apart. Any contiguous container converts to one.
template <class T>
struct VectorView {
  const T* data = nullptr;
  std::size_t size = 0;
  std::ptrdiff_t stride = 1;

  VectorView() = default;
  VectorView(const T* first, std::size_t count, std::ptrdiff_t step = 1)
      : data(first), size(count), stride(step) {}
  template <class Container>
    requires requires(const Container& c) {
      { std::data(c) } -> std::convertible_to<const T*>;
    }
  VectorView(const Container& container) : data(std::data(container)), size(std::size(container)) {}

  const T& operator[](std::size_t i) const { return data[static_cast<std::ptrdiff_t>(i) * stride]; }
};

/// A borrowed matrix, row-major unless strides are given.
template <class T>
struct MatrixView {
  const T* data = nullptr;
  std::size_t rows = 0, cols = 0;
  std::ptrdiff_t row_stride = 0, col_stride = 1;

  MatrixView() = default;
  MatrixView(const T* first, std::size_t row_count, std::size_t col_count)
      : MatrixView(first, row_count, col_count, static_cast<std::ptrdiff_t>(col_count), 1) {}
  MatrixView(const T* first, std::size_t row_count, std::size_t col_count, std::ptrdiff_t row_step,
             std::ptrdiff_t col_step)
      : data(first), rows(row_count), cols(col_count), row_stride(row_step), col_stride(col_step) {}

  const T& operator()(std::size_t i, std::size_t j) const { return row(i)[j]; }
  VectorView<T> row(std::size_t i) const {
    return {data + static_cast<std::ptrdiff_t>(i) * row_stride, cols, col_stride};
  }
  VectorView<T> col(std::size_t j) const { return transposed().row(j); }
  MatrixView transposed() const { return {data, cols, rows, col_stride, row_stride}; }
};

inline verikern_vector to_c(VectorView<double> v) { return {v.data, v.size, v.stride}; }
inline verikern_int_vector to_c(VectorView<std::int64_t> v) { return {v.data, v.size, v.stride}; }
inline verikern_matrix to_c(MatrixView<double> m) {
  return {m.data, m.rows, m.cols, m.row_stride, m.col_stride};
}

}  // namespace verikern
