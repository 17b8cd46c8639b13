#pragma once

#include <cstddef>
#include <optional>

#include "core/buffer.hpp"
#include "core/call.hpp"
#include "random/random.hpp"
#include "verikern/c/lcd.h"

namespace verikern::fast::lcd {

/// The dimension of the standard Gaussian that is sampled: the columns of options.factor if it is
/// given, else `dim`. Rejects shapes that do not match `dim`.
std::size_t resolve_standard_dimension(std::size_t dim, const verikern_lcd_options& options);

/// The map z -> mean + L z from the standard Gaussian to another. L is options.factor, the Cholesky
/// factor of options.cov, or I.
class ColoringTransform {
 public:
  /// Validates the entries. Requires a successful resolve_standard_dimension.
  ColoringTransform(Call& call, std::size_t point_count, const verikern_lcd_options& options);

  /// Maps points in row-major order.
  Buffer<double> map_rows(Call& call, Buffer<double> rows) const;

 private:
  std::size_t point_count_;
  /// The mean, if there is no L.
  Buffer<double> translation_;
  std::optional<random::AffineMap> map_;
};

}  // namespace verikern::fast::lcd
