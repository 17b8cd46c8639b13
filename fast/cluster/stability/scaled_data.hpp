#pragma once

#include "core/buffer.hpp"
#include "core/call.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::stability {

/// A row-major matrix that represents its values times 2^exponent. It starts as zeros.
struct ScaledData {
  ScaledData(Call& call, std::size_t row_count, std::size_t col_count, int scale_exponent = 0)
      : rows(row_count),
        cols(col_count),
        exponent(scale_exponent),
        values(allocate_zeros<double>(call, rows * cols)) {}

  double* get_row(std::size_t row) const { return values.data() + row * cols; }
  MatrixView<double> get_view() const { return {values.data(), rows, cols}; }

  std::size_t rows, cols;
  int exponent;
  Buffer<double> values;
};

/// Rescales the values so that data.exponent becomes `exponent`. They may overflow or underflow.
void set_exponent(Call& call, ScaledData& data, int exponent);

/// Rescales the values so that their largest magnitude is in [1, 2), unless all are zero.
void normalize_scale(Call& call, ScaledData& data);

void subtract_column_means(Call& call, ScaledData& data);

/// Returns `x` without its constant columns, centred and normalized. Scaling x by a power of two
/// changes only the exponent, and an exact translation changes nothing.
ScaledData center_data(Call& call, MatrixView<double> x);

}  // namespace verikern::fast::cluster::stability
