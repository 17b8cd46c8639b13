// Matrix operations in the arithmetic of the entries' own type.
#pragma once

#include "reference/core/matrix.hpp"

namespace verikern::reference {

template <class T>
Matrix<T> product(const Matrix<T>& a, const Matrix<T>& b) {
  Matrix<T> c(a.rows, b.cols, T(0));
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = 0; k < a.cols; ++k) {
      for (std::size_t j = 0; j < b.cols; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

/// Each column less its mean.
template <class T>
Matrix<T> centred(Matrix<T> x) {
  for (std::size_t j = 0; j < x.cols; ++j) {
    T sum(0);
    for (std::size_t i = 0; i < x.rows; ++i) sum += x(i, j);
    for (std::size_t i = 0; i < x.rows; ++i) x(i, j) -= sum / x.rows;
  }
  return x;
}

}  // namespace verikern::reference
