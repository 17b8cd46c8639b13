#pragma once

#include <cstddef>
#include <vector>

#include "verikern/types.hpp"

namespace verikern::reference {

/// A row-major matrix that owns its entries.
template <class T>
struct Matrix {
  std::size_t rows = 0, cols = 0;
  std::vector<T> values;

  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t col_count, const T& fill = T())
      : rows(row_count), cols(col_count), values(row_count * col_count, fill) {}
  /// Copies a view, converting each entry.
  template <class U>
  explicit Matrix(MatrixView<U> view) : Matrix(view.rows, view.cols) {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < cols; ++j) (*this)(i, j) = T(view(i, j));
    }
  }

  T& operator()(std::size_t i, std::size_t j) { return values[i * cols + j]; }
  const T& operator()(std::size_t i, std::size_t j) const { return values[i * cols + j]; }
  MatrixView<T> view() const { return {values.data(), rows, cols}; }
  Matrix transposed() const { return Matrix(view().transposed()); }
  bool operator==(const Matrix&) const = default;
};

}  // namespace verikern::reference
