// Matrix products to any accuracy. See Lemma (digit-product) in docs/theory/linalg.md.
#pragma once

#include <initializer_list>

#include "arith/bound.hpp"
#include "core/call.hpp"
#include "linalg/matrix_sum.hpp"

namespace verikern::fast::linalg {

/// Each digit of a product adds this many bits of accuracy.
constexpr int kDigitBits = 44;
constexpr std::size_t kMaxDigitCount = 10;

struct ProductResult {
  /// Has at most kMaxDigitCount terms. Their magnitudes add up to less than 4 times that of their
  /// sum, in each entry.
  MatrixSum value;
  arith::UpperBound entry_error;
};

enum class ProductShape {
  general,
  /// Computes the upper triangle, and copies it to the lower one.
  symmetric,
};

struct Factors {
  const MatrixSum &a, &b;
};

/// The scratch memory of subtract_products, for a result with this many columns and digits.
double count_panel_bytes(const Call& call, std::size_t col_count, double digit_count);

/// Returns c minus each product a b, with the fewest digits that keep entry_error below
/// `tolerance`, or with kMaxDigitCount. Requires entries below 2^180, and a tolerance of at least
/// 2^-600.
ProductResult subtract_products(Call& call, const MatrixSum& c,
                                std::initializer_list<Factors> products, double tolerance,
                                ProductShape shape = ProductShape::general);

}  // namespace verikern::fast::linalg
