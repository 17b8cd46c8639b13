// The operands are split into fixed-point digits whose products are exact: K. Ozaki, T. Ogita, S.
// Oishi and S. M. Rump, "Error-free transformations of matrix multiplication by using fast routines
// of matrix multiplication and its applications", Numerical Algorithms 59, 2012. Here a product of
// digits is accumulated in two doubles, so a digit has 44 bits instead of about 21.
#include "linalg/digit_product.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "linalg/norms.hpp"
#include "linalg/transpose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/digit_product.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/offset_sum-inl.hpp"
#include "simd/lanes-inl.hpp"

#ifndef VERIKERN_LINALG_DIGIT_PRODUCT_TYPES
#define VERIKERN_LINALG_DIGIT_PRODUCT_TYPES
namespace verikern::fast::linalg {
namespace {

/// The number of products that are summed between two carries.
constexpr std::size_t kChunkTerms = 64;
/// A task computes this many columns, which is an integer number of tiles on every target.
constexpr std::size_t kBandCols = 4 * simd::kMaxLanes;

/// Digit d is a multiple of the unit 2^(top_unit_exponent - kDigitBits d).
struct DigitGrid {
  DigitGrid(int top_unit_exponent, std::size_t digit_count) : count(digit_count) {
    VERIKERN_ASSERT(count >= 1 && count <= kMaxDigitCount);
    for (std::size_t d = 0; d < count; ++d, top_unit_exponent -= kDigitBits) {
      offsets[d] = 0x1.8p52 * arith::make_power_of_two(top_unit_exponent);
    }
  }

  std::size_t count;
  /// Adding offsets[d] to a value of at most 2^51 units rounds it to a multiple of unit d.
  std::array<double, kMaxDigitCount> offsets{};
};

struct DigitProduct {
  /// Digits on c_grid.
  std::span<const Matrix> c;
  /// One matrix for each digit. It is empty if that digit is zero.
  std::span<const Matrix> a;
  /// Terms, which are split on b_grid.
  std::span<const Matrix> b;
  DigitGrid c_grid, b_grid;
  ProductShape shape;
};

}  // namespace
}  // namespace verikern::fast::linalg
#endif

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;
/// A tile is part of one row, so that a product with a single row wastes no lanes.
constexpr std::size_t kTileVectors = 4, kTileCols = kTileVectors * kLanes;
constexpr std::size_t kPanelSize = kChunkTerms * kTileCols;
using TileDigits = Vector[kMaxDigitCount][kTileVectors];

HWY_INLINE Vector round_to_unit(Vector x, double offset) {
  return (x + broadcast(offset)) - broadcast(offset);
}

/// Reduces each digit but the first to at most 2^43 units, without changing their sum.
HWY_INLINE void propagate_carries(const DigitGrid& grid, TileDigits& digits) {
  for (std::size_t d = grid.count - 1; d > 0; --d) {
    VERIKERN_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      const Vector carry = round_to_unit(digits[d][v], grid.offsets[d - 1]);
      digits[d][v] = digits[d][v] - carry;
      digits[d - 1][v] = digits[d - 1][v] + carry;
    }
  }
}

/// The hardware does not predict a walk down a band of columns.
HWY_INLINE void prefetch_later_row(std::span<const Matrix> matrices, std::size_t i, std::size_t j,
                                   std::size_t col_count) {
  constexpr std::size_t kRowsAhead = 6;
  for (const Block& x : matrices) {
    if (i + kRowsAhead >= x.rows) continue;
    const double* const row = x.row(i + kRowsAhead);
    const std::size_t end = std::min(x.cols, j + col_count);
    for (std::size_t k = j; k < end; k += simd::kMaxLanes) hwy::Prefetch(row + k);
  }
}

/// Loads the tile at (i, j), with zeros beyond the padding.
HWY_INLINE void load_digit_tile(const Block& x, std::size_t i, std::size_t j,
                                Vector (&tile)[kTileVectors]) {
  VERIKERN_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v, j += kLanes) {
    tile[v] = j < x.cols ? hn::LoadU(kTag, &x(i, j)) : hn::Zero(kTag);
  }
}

HWY_INLINE void store_digits(const TileDigits& digits, std::span<const Matrix> out, std::size_t i,
                             std::size_t j) {
  for (std::size_t d = 0; d < out.size(); ++d) {
    VERIKERN_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      if (j + v * kLanes < out[d].cols) hn::StoreU(digits[d][v], kTag, &out[d](i, j + v * kLanes));
    }
  }
}

/// Splits the tile at (i, j) of a sum into digits. Each term is rounded to the last unit.
HWY_INLINE void split_tile(const DigitGrid& grid, std::span<const Matrix> terms, std::size_t i,
                           std::size_t j, TileDigits& digits) {
  for (std::size_t t = 0; t < terms.size(); ++t) {
    Vector rest[kTileVectors];
    load_digit_tile(terms[t], i, j, rest);
    for (std::size_t d = 0; d < grid.count; ++d) {
      VERIKERN_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        const Vector digit = round_to_unit(rest[v], grid.offsets[d]);
        rest[v] = rest[v] - digit;
        digits[d][v] = t == 0 ? digit : digits[d][v] + digit;
      }
    }
  }
  if (terms.size() > 1) propagate_carries(grid, digits);
}

/// Writes the digits of row i of a nonzero sum, from the tile that contains `first_col` on.
void split_row(const DigitGrid& grid, std::span<const Matrix> terms, std::size_t i,
               std::size_t first_col, std::span<const Matrix> out) {
  for (std::size_t j = first_col / kTileCols * kTileCols; j < out[0].cols; j += kTileCols) {
    TileDigits digits;
    split_tile(grid, terms, i, j, digits);
    store_digits(digits, out, i, j);
  }
}

/// Writes one panel for each digit of `term_count` tiles of b, from (first_term, j) downwards, and
/// negates them. Returns the set of the digits that are not zero, as bits.
unsigned pack_panels(const DigitProduct& product, std::size_t first_term, std::size_t term_count,
                     std::size_t j, double* panels) {
  const std::size_t digit_count = product.b_grid.count;
  Vector all_bits[kMaxDigitCount];
  for (std::size_t d = 0; d < digit_count; ++d) all_bits[d] = hn::Zero(kTag);
  for (std::size_t k = 0; k < term_count; ++k) {
    TileDigits digits;
    prefetch_later_row(product.b, first_term + k, j, kTileCols);
    split_tile(product.b_grid, product.b, first_term + k, j, digits);
    for (std::size_t d = 0; d < digit_count; ++d) {
      Vector bits = all_bits[d];
      VERIKERN_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
        bits = hn::Or(bits, digits[d][v]);
        hn::Store(hn::Neg(digits[d][v]), kTag,
                  panels + d * kPanelSize + k * kTileCols + v * kLanes);
      }
      all_bits[d] = bits;
    }
  }
  unsigned nonzero_digits = 0;
  for (std::size_t d = 0; d < digit_count; ++d) {
    if (!hn::AllTrue(kTag, all_bits[d] == hn::Zero(kTag))) nonzero_digits |= 1U << d;
  }
  return nonzero_digits;
}

/// Adds row * panel to digits[0] and digits[1], exactly, or else to digits[0] alone, with each term
/// rounded. `offset` is that of digits[0].
template <bool kIsExact>
HWY_NOINLINE void add_panel_product(const double* row, const double* panel, std::size_t term_count,
                                    double offset, Vector (*digits)[kTileVectors]) {
  OffsetSum<Vector> sums[kTileVectors];
  VERIKERN_UNROLL for (OffsetSum<Vector>& sum : sums) sum = {broadcast(offset), hn::Zero(kTag)};
  for (std::size_t k = 0; k < term_count; ++k, panel += kTileCols) {
    const Vector factor = broadcast(row[k]);
    VERIKERN_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
      const Vector entries = hn::Load(kTag, panel + v * kLanes);
      if constexpr (kIsExact) {
        sums[v].add(factor, entries);
      } else {
        sums[v].high = hn::MulAdd(factor, entries, sums[v].high);
      }
    }
  }
  VERIKERN_UNROLL for (std::size_t v = 0; v < kTileVectors; ++v) {
    digits[0][v] = digits[0][v] + (sums[v].high - broadcast(offset));
    if constexpr (kIsExact) digits[1][v] = digits[1][v] + sums[v].low;
  }
}

/// Subtracts the chunk of terms from `first_term` on, in the band of columns from `first_col` on.
void subtract_chunk(const DigitProduct& product, std::size_t first_term, std::size_t first_col,
                    double* panels) {
  const std::size_t digit_count = product.c_grid.count;
  const Block& shape = product.c[0];
  const std::size_t term_count = std::min(kChunkTerms, product.b[0].rows - first_term);
  for (std::size_t j = first_col; j < std::min(shape.cols, first_col + kBandCols); j += kTileCols) {
    const unsigned nonzero_b_digits = pack_panels(product, first_term, term_count, j, panels);
    const std::size_t end_row =
        product.shape == ProductShape::symmetric ? std::min(shape.rows, j + kTileCols) : shape.rows;
    for (std::size_t i = 0; i < end_row && nonzero_b_digits != 0; ++i) {
      TileDigits digits;
      prefetch_later_row(product.c, i, j, kTileCols);
      prefetch_later_row(product.a, i, first_term, term_count);
      for (std::size_t d = 0; d < digit_count; ++d) load_digit_tile(product.c[d], i, j, digits[d]);
      for (std::size_t p = 0; p < digit_count; ++p) {
        if (product.a[p].rows == 0) continue;
        for (std::size_t q = 0; p + q < digit_count; ++q) {
          if ((nonzero_b_digits >> q & 1) == 0) continue;
          const auto add =
              p + q + 1 < digit_count ? add_panel_product<true> : add_panel_product<false>;
          add(&product.a[p](i, first_term), panels + q * kPanelSize, term_count,
              product.c_grid.offsets[p + q], digits + p + q);
        }
      }
      propagate_carries(product.c_grid, digits);
      store_digits(digits, product.c, i, j);
    }
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg {

HWY_EXPORT(split_row);
HWY_EXPORT(subtract_chunk);

namespace {

/// With this limit, every unit is a normal number.
constexpr int kMinExponent = -450;

/// Returns an e with `bound` < 2^e, and with room for the rounding of a first digit.
int choose_exponent(double bound) {
  VERIKERN_ASSERT(bound < 0x1p400);
  return std::max(arith::get_top_bit(bound * (1 + 0x1p-20)), kMinExponent);
}

std::vector<Matrix> split_into_digits(Call& call, const DigitGrid& grid, const MatrixSum& x,
                                      ProductShape shape) {
  std::vector<Matrix> digits(grid.count);
  for (Matrix& digit : digits) digit = Matrix(call, x.rows(), x.cols());
  for (std::size_t i = 0; i < x.rows() && !x.terms().empty(); ++i) {
    const std::size_t first_col = shape == ProductShape::symmetric ? i : 0;
    VERIKERN_DISPATCH(call, split_row)(grid, x.terms(), i, first_col, digits);
    if (i * x.cols() * grid.count > kEntriesPerPoll) call.poll();
  }
  return digits;
}

void subtract_all_chunks(Call& call, const DigitProduct& product) {
  constexpr double kMinParallelWork = 1e6;
  const std::size_t term_count = product.b[0].rows, col_count = product.b[0].cols;
  const std::size_t band_count = (col_count + kBandCols - 1) / kBandCols;
  const auto subtract_band = [&](std::size_t task, std::size_t) {
    const Buffer<double> panels(product.b_grid.count * kChunkTerms * kBandCols);
    for (std::size_t first_term = 0; first_term < term_count; first_term += kChunkTerms) {
      // From the right, so that the longest tasks of a symmetric product start first.
      VERIKERN_DISPATCH(call, subtract_chunk)(product, first_term,
                                              (band_count - 1 - task) * kBandCols, panels.data());
      if (product.c[0].rows > kChunkTerms) call.poll();
    }
  };
  const auto digit_count = static_cast<double>(product.c_grid.count);
  const double work = static_cast<double>(product.c[0].rows * col_count) *
                      static_cast<double>(term_count) * digit_count * digit_count;
  call.consume_work(work, "a product in higher precision");
  if (work > kMinParallelWork) return call.parallel_for(band_count, subtract_band);
  for (std::size_t task = 0; task < band_count; ++task) subtract_band(task, 0);
}

}  // namespace

double count_panel_bytes(const Call& call, std::size_t col_count, double digit_count) {
  const std::size_t task_count = std::min(call.threads(), col_count / kBandCols + 1);
  return 8 * static_cast<double>(task_count * kChunkTerms * kBandCols) * digit_count;
}

ProductResult subtract_products(Call& call, const MatrixSum& c,
                                std::initializer_list<Factors> products, double tolerance,
                                ProductShape shape) {
  VERIKERN_ASSERT(tolerance >= 0x1p-600);
  // The first digit of a factor has at most 2^43 units, and that of a partial sum 2^50.
  double sum_bound = c.bound_entries(), inner_count = 0;
  auto rounding_count = static_cast<double>(c.terms().size());
  int product_exponent = 2 * kMinExponent;
  for (const auto& [a, b] : products) {
    VERIKERN_ASSERT(c.rows() == a.rows() && a.cols() == b.rows() && b.cols() == c.cols());
    const auto size = static_cast<double>(a.cols());
    sum_bound += size * a.bound_entries() * b.bound_entries();
    inner_count += size;
    rounding_count += size * static_cast<double>(a.terms().size() + b.terms().size());
    product_exponent = std::max(
        product_exponent, choose_exponent(a.bound_entries()) + choose_exponent(b.bound_entries()));
  }
  product_exponent = std::max(product_exponent, choose_exponent(sum_bound) - 8);
  const int c_unit_exponent = product_exponent - 42;

  const auto bound_error = [&](std::size_t digit_count) {
    const int last_unit_exponent = c_unit_exponent - kDigitBits * static_cast<int>(digit_count - 1);
    return arith::UpperBound((inner_count * static_cast<double>(digit_count) + rounding_count) *
                             arith::make_power_of_two(last_unit_exponent));
  };
  std::size_t digit_count = 1;
  while (digit_count < kMaxDigitCount && bound_error(digit_count) > tolerance) ++digit_count;

  const DigitGrid c_grid(c_unit_exponent, digit_count);
  std::vector<Matrix> c_digits = split_into_digits(call, c_grid, c, shape);
  for (const auto& [a, b] : products) {
    if (a.terms().empty() || b.terms().empty()) continue;
    const int b_exponent = choose_exponent(b.bound_entries());
    const DigitGrid a_grid(product_exponent - b_exponent - 43, digit_count);
    std::vector<Matrix> a_digits = split_into_digits(call, a_grid, a, ProductShape::general);
    for (Matrix& digit : a_digits) {
      if (find_max_magnitude(call, digit) == 0) digit = {};
    }
    subtract_all_chunks(
        call, {c_digits, a_digits, b.terms(), c_grid, {b_exponent - 43, digit_count}, shape});
  }
  ProductResult result{{c.rows(), c.cols()}, bound_error(digit_count)};
  for (Matrix& digit : c_digits) {
    if (shape == ProductShape::symmetric) mirror_upper_triangle(call, digit);
    result.value.add_term(call, std::move(digit));
  }
  return result;
}

}  // namespace verikern::fast::linalg
#endif
