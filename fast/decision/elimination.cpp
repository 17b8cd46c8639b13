// Jacobi's rule for the inertia: F. R. Gantmacher, "The Theory of Matrices", volume 1, Chelsea,
// 1959.
#include "decision/elimination.hpp"

#include <algorithm>
#include <vector>

#include "arith/double_bits.hpp"
#include "core/assert.hpp"
#include "decision/symmetric/integer_ball.hpp"
#include "exact/integer.hpp"
#include "exact/minors.hpp"

namespace verikern::fast::decision {
namespace {

using exact::count_words;
using exact::Integer;
using exact::kEliminationJob;
using exact::SymmetricMatrix;

/// Returns x / 2^unit_exponent, which must be an integer.
Integer convert_to_integer(double x, int unit_exponent) {
  if (x == 0) return 0;
  const arith::Dyadic dyadic(x);
  VERIKERN_ASSERT(dyadic.exponent >= unit_exponent);
  return exact::make_power_of_two(dyadic.exponent - unit_exponent) * dyadic.odd;
}

/// Returns exponents e for which each a_ij / 2^(e_i + e_j) is an integer. The lengths of those
/// integers do not grow under a diagonal scaling of a.
std::vector<int> compute_unit_exponents(Call& call, MatrixView<double> a) {
  std::vector<int> exponents(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) exponents[i] = arith::Dyadic(a(i, i)).exponent >> 1;
  int lowest_bit = 0;
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (a(i, j) == 0) continue;
      const int bit = arith::Dyadic(a(i, j)).exponent - exponents[i] - exponents[j];
      lowest_bit = std::min(lowest_bit, bit);
    }
    call.poll();
  }
  for (int& exponent : exponents) exponent += lowest_bit >> 1;
  return exponents;
}

/// Returns a matrix of `order` rows, with a_ij / 2^(e_i + e_j) in its leading block.
SymmetricMatrix convert_to_integers(Call& call, MatrixView<double> a,
                                    const std::vector<int>& unit_exponents, std::size_t order) {
  SymmetricMatrix integers(call, order);
  double word_count = 0;
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      integers(i, j) = convert_to_integer(a(i, j), unit_exponents[i] + unit_exponents[j]);
      word_count += count_words(integers(i, j));
    }
    call.check_budget(8 * word_count, 0, kEliminationJob);
    call.poll();
  }
  return integers;
}

/// Each change of sign in the sequence of leading minors is a negative eigenvalue.
Inertia compute_integer_inertia(Call& call, SymmetricMatrix matrix) {
  Inertia counts{.zero = matrix.order()};
  int previous_sign = 1;
  for (const Integer& minor : exact::compute_leading_minors(call, std::move(matrix), 0)) {
    ++(minor.sign() == previous_sign ? counts.positive : counts.negative);
    --counts.zero;
    previous_sign = minor.sign();
  }
  return counts;
}

/// The denominator is positive.
struct Fraction {
  Integer numerator, denominator;
};

Fraction convert_to_fraction(double x) {
  const int unit_exponent = std::min(arith::Dyadic(x).exponent, 0);
  return {convert_to_integer(x, unit_exponent), convert_to_integer(1, unit_exponent)};
}

Fraction compute_edge(const Band& band, BandEdge edge) {
  VERIKERN_ASSERT(band.tol > 0);
  const Fraction tol = convert_to_fraction(band.tol);
  Fraction factor = convert_to_fraction(band.gap);
  factor.numerator += factor.denominator;
  if (edge == BandEdge::low) factor.numerator.swap(factor.denominator);
  return {tol.numerator * factor.numerator, tol.denominator * factor.denominator};
}

void multiply_entries(Call& call, SymmetricMatrix& matrix, const Integer& factor) {
  for (std::size_t i = 0; i < matrix.order(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) matrix(i, j) *= factor;
    call.poll();
  }
}

/// The matrix pencil `matrix` - t * diag(diagonal), with a positive diagonal.
struct IntegerPencil {
  SymmetricMatrix matrix;
  std::vector<Integer> diagonal;
};

Inertia compute_pencil_inertia(Call& call, IntegerPencil pencil, const Fraction& shift) {
  const auto size = static_cast<double>(pencil.matrix.order());
  call.check_budget(4 * size * size * count_words(shift.denominator), 0, kEliminationJob);
  multiply_entries(call, pencil.matrix, shift.denominator);
  for (std::size_t i = 0; i < pencil.matrix.order(); ++i) {
    pencil.matrix(i, i) -= shift.numerator * pencil.diagonal[i];
  }
  // The usual case is an eigenvalue near the shift, and not at it.
  if (const std::optional<SignCounts> counts = count_nonzero_signs(call, pencil.matrix)) {
    return {counts->positive, 0, counts->negative};
  }
  return compute_integer_inertia(call, std::move(pencil.matrix));
}

/// matrix += weight * v v'.
void add_outer_product(Call& call, SymmetricMatrix& matrix, const std::vector<Integer>& v,
                       const Integer& weight) {
  double max_words = 0;
  for (const Integer& entry : v) max_words = std::max(max_words, count_words(entry));
  const auto size = static_cast<double>(matrix.order());
  call.check_budget(4 * size * size * (2 * max_words + count_words(weight)), 0, kEliminationJob);
  call.consume_work(size * size * max_words * (max_words + count_words(weight)), kEliminationJob);
  for (std::size_t i = 0; i < matrix.order(); ++i) {
    const Integer weighted = v[i] * weight;
    for (std::size_t j = 0; j <= i; ++j) matrix(i, j) += weighted * v[j];
    if (i % 64 == 63) call.poll();
  }
}

using Scales = std::span<const double>;

/// Lowers `unit_exponent` until the scale of column j, if there is one, is an integer too.
int include_scale(int unit_exponent, Scales scales, std::size_t j) {
  return scales.empty() ? unit_exponent
                        : std::min(unit_exponent, arith::Dyadic(scales[j]).exponent);
}

Integer square_scale(double scale, int unit_exponent) {
  const Integer integer = convert_to_integer(scale, unit_exponent);
  return integer * integer;
}

/// For a tall x: X'X, and its diagonal or the squared scales. A zero column gets a 1 there, and so
/// counts below any edge.
IntegerPencil make_column_pencil(Call& call, MatrixView<double> x, Scales scales) {
  std::vector<int> unit_exponents(x.cols);
  for (std::size_t j = 0; j < x.cols; ++j) {
    unit_exponents[j] = include_scale(arith::find_lowest_bit(x.col(j)), scales, j);
    call.poll();
  }
  IntegerPencil pencil{SymmetricMatrix(call, x.cols), {}};
  std::vector<Integer> row(x.cols);
  for (std::size_t i = 0; i < x.rows; ++i) {
    for (std::size_t j = 0; j < x.cols; ++j) {
      row[j] = convert_to_integer(x(i, j), unit_exponents[j]);
    }
    add_outer_product(call, pencil.matrix, row, 1);
  }
  for (std::size_t j = 0; j < x.cols; ++j) {
    const Integer divisor =
        scales.empty() ? pencil.matrix(j, j) : square_scale(scales[j], unit_exponents[j]);
    pencil.diagonal.push_back(divisor != 0 ? divisor : 1);
  }
  return pencil;
}

/// For a wide x: the sum of c c' / c'c over the nonzero columns c, and the identity, both times a
/// common denominator. A squared scale replaces c'c.
IntegerPencil make_row_pencil(Call& call, MatrixView<double> x, Scales scales) {
  SymmetricMatrix sum(call, x.rows);
  Integer denominator = 1;
  std::vector<Integer> column(x.rows);
  for (std::size_t j = 0; j < x.cols; ++j) {
    const int unit_exponent = include_scale(arith::find_lowest_bit(x.col(j)), scales, j);
    Integer squared_norm = 0;
    for (std::size_t i = 0; i < x.rows; ++i) {
      column[i] = convert_to_integer(x(i, j), unit_exponent);
      squared_norm += column[i] * column[i];
    }
    call.poll();
    if (squared_norm == 0) continue;
    if (!scales.empty()) squared_norm = square_scale(scales[j], unit_exponent);
    if (denominator % squared_norm != 0) {
      denominator *= squared_norm;
      multiply_entries(call, sum, squared_norm);
    }
    add_outer_product(call, sum, column, denominator / squared_norm);
  }
  return {std::move(sum), std::vector<Integer>(x.rows, denominator)};
}

/// g and its diagonal, with 1 for the entries that are not positive, under one diagonal congruence.
/// The squared scales replace the diagonal.
IntegerPencil make_gram_pencil(Call& call, MatrixView<double> g, Scales scales) {
  std::vector<int> unit_exponents = compute_unit_exponents(call, g);
  std::vector<Integer> diagonal(g.rows);
  for (std::size_t i = 0; i < g.rows; ++i) {
    if (!scales.empty()) {
      unit_exponents[i] = include_scale(unit_exponents[i], scales, i);
      diagonal[i] = square_scale(scales[i], unit_exponents[i]);
      continue;
    }
    // The scaled 1 must be an integer too.
    if (g(i, i) <= 0) unit_exponents[i] = std::min(unit_exponents[i], 0);
    diagonal[i] = convert_to_integer(g(i, i) > 0 ? g(i, i) : 1, 2 * unit_exponents[i]);
  }
  return {convert_to_integers(call, g, unit_exponents, g.rows), std::move(diagonal)};
}

}  // namespace

Inertia compute_inertia_exactly(Call& call, const Snapshot& a, double shift) {
  const MatrixView<double> view = a.view();
  std::vector<int> unit_exponents = compute_unit_exponents(call, view);
  if (shift != 0) {
    const int max_exponent = arith::Dyadic(shift).exponent >> 1;
    for (int& exponent : unit_exponents) exponent = std::min(exponent, max_exponent);
  }
  SymmetricMatrix integers = convert_to_integers(call, view, unit_exponents, view.rows);
  for (std::size_t i = 0; i < view.rows; ++i) {
    integers(i, i) += convert_to_integer(shift, 2 * unit_exponents[i]);
  }
  return compute_integer_inertia(call, std::move(integers));
}

EdgeCounts count_design_values_exactly(Call& call, const Snapshot& x, Scales scales,
                                       const Band& band, BandEdge edge) {
  const MatrixView<double> view = x.view();
  const auto [numerator, denominator] = compute_edge(band, edge);
  const auto make_pencil = view.cols <= view.rows ? make_column_pencil : make_row_pencil;
  const Inertia signs = compute_pencil_inertia(call, make_pencil(call, view, scales),
                                               {numerator * numerator, denominator * denominator});
  return {signs.positive, signs.zero};
}

EdgeCounts count_gram_values_exactly(Call& call, const Snapshot& g, Scales scales, const Band& band,
                                     BandEdge edge) {
  const auto [numerator, denominator] = compute_edge(band, edge);
  // Building the pencil twice halves the memory that a copy would take.
  const auto count_signs = [&](const Fraction& shift) {
    return compute_pencil_inertia(call, make_gram_pencil(call, g.view(), scales), shift);
  };
  const Inertia right = count_signs({numerator, denominator});
  const Inertia left = count_signs({-numerator, denominator});
  return {right.positive + left.negative, right.zero + left.zero};
}

ScaledEnclosure enclose_decrement_exactly(Call& call, const PositiveDefiniteMatrix& h,
                                          VectorView<double> g) {
  const std::size_t order = g.size;
  const std::vector<int> unit_exponents = compute_unit_exponents(call, h.view());
  int g_unit_exponent = 0;
  for (std::size_t i = 0; i < order; ++i) {
    g_unit_exponent = std::min(g_unit_exponent, arith::Dyadic(g[i]).exponent - unit_exponents[i]);
  }
  SymmetricMatrix bordered = convert_to_integers(call, h.view(), unit_exponents, order + 1);
  for (std::size_t i = 0; i < order; ++i) {
    bordered(order, i) = convert_to_integer(g[i], g_unit_exponent + unit_exponents[i]);
  }
  // The determinant of [h g; g' 0] is -det(h) g' h^-1 g, so no leading minor is zero.
  const std::vector<Integer> minors =
      exact::compute_leading_minors(call, std::move(bordered), order + 1);
  VERIKERN_ASSERT(minors.size() == order + 1 && minors[order] < 0 && minors[order - 1] > 0);
  Integer dividend = -minors[order], divisor = minors[order - 1];
  // After this shift the quotient has 52 or 53 bits, so it and its successor are doubles.
  const int shift = 52 - static_cast<int>(msb(dividend)) + static_cast<int>(msb(divisor));
  (shift > 0 ? dividend : divisor) <<= std::abs(shift);
  const auto quotient = static_cast<double>((dividend / divisor).convert_to<std::int64_t>());
  const bool is_exact = dividend % divisor == 0;
  return {{quotient, quotient + (is_exact ? 0 : 1)}, 2 * g_unit_exponent - shift};
}

}  // namespace verikern::fast::decision
