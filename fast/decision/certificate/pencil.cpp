#include "decision/certificate/pencil.hpp"

#include <algorithm>
#include <climits>
#include <span>

#include "core/buffer.hpp"
#include "core/polling.hpp"

namespace verikern::fast::decision::certificate {
namespace {

/// Every entry of a matrix is a multiple of 2^exponent, and below 2^(exponent + bit_length).
struct Unit {
  int exponent = 0;
  std::size_t bit_length = 0;
};

Unit find_unit(Call& call, MatrixView<double> x) {
  int min_exponent = INT_MAX, max_exponent = INT_MIN;
  for_each_polled_index(call, x.rows, 16 * x.cols + 1, [&](std::size_t i) {
    for (std::size_t j = 0; j < x.cols; ++j) {
      if (x(i, j) == 0) continue;
      const int exponent = SplitDouble(x(i, j)).exponent;
      min_exponent = std::min(min_exponent, exponent);
      max_exponent = std::max(max_exponent, exponent);
    }
  });
  if (min_exponent == INT_MAX) return {};
  return {min_exponent, static_cast<std::size_t>(max_exponent - min_exponent) + 53};
}

/// Returns x / 2^unit.exponent.
IntegerMatrix convert_to_integers(Call& call, MatrixView<double> x, Unit unit) {
  IntegerMatrix matrix(call, x.rows, x.cols, unit.bit_length);
  for_each_polled_index(call, x.rows, 32 * x.cols, [&](std::size_t i) {
    for (std::size_t j = 0; j < x.cols; ++j) {
      if (x(i, j) == 0) continue;
      const SplitDouble parts(x(i, j));
      matrix(i, j) = parts.significand;
      matrix(i, j) <<= parts.exponent - unit.exponent;
    }
  });
  return matrix;
}

/// Returns x diag(weights) x' / 4^unit.exponent, or x x' / 4^unit.exponent without weights. The
/// columns are converted in groups, so that memory does not grow with their number.
IntegerMatrix compute_gram(Call& call, MatrixView<double> x, Unit unit,
                           std::span<const Integer> weights = {}) {
  constexpr std::size_t kGroupSize = 1024;
  IntegerMatrix gram(call, x.rows, x.rows);
  for (std::size_t first = 0; first < x.cols && x.rows > 0; first += kGroupSize) {
    const std::size_t count = std::min(kGroupSize, x.cols - first);
    const IntegerMatrix group =
        convert_to_integers(call, {&x(0, first), x.rows, count, x.row_stride, x.col_stride}, unit);
    IntegerMatrix weighted;
    if (!weights.empty()) {
      const std::size_t weight_bits =
          get_bit_length(std::ranges::max(weights.subspan(first, count)));
      weighted = IntegerMatrix(call, x.rows, count, unit.bit_length + weight_bits);
      for_each_polled_index(call, x.rows, count * (weight_bits + 32), [&](std::size_t i) {
        for (std::size_t j = 0; j < count; ++j) weighted(i, j) = group(i, j) * weights[first + j];
      });
    }
    const IntegerMatrix term =
        multiply_transposed(call, weights.empty() ? group : weighted, group, true);
    for (std::size_t k = 0; k < term.entries().size(); ++k) gram.entries()[k] += term.entries()[k];
  }
  return gram;
}

/// Returns value * 2^exponent.
Fraction make_dyadic(const Integer& value, int exponent) {
  Fraction dyadic{value, 1};
  (exponent >= 0 ? dyadic.numerator : dyadic.denominator) <<= std::abs(exponent);
  return dyadic;
}

/// Returns d_j. `default_value` applies without column_scales. The denominator is a power of two.
Fraction select_squared_scale(const Statement& statement, std::size_t j, Fraction default_value) {
  Fraction value = std::move(default_value);
  if (!statement.column_scales.empty()) {
    const Fraction scale(statement.column_scales[j]);
    value = scale * scale;
  }
  return value.numerator.sign() > 0 ? value : Fraction(1.0);
}

/// Returns [x g; g' 0], row-major.
Buffer<double> make_bordered_matrix(const Input& input) {
  const std::size_t n = input.g.size;
  Buffer<double> entries((n + 1) * (n + 1), 0.0);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) entries[i * (n + 1) + j] = input.x(i, j);
    entries[i * (n + 1) + n] = entries[n * (n + 1) + i] = input.g[i];
  }
  return entries;
}

void multiply_by_power_of_two(Call& call, IntegerMatrix& matrix, int exponent) {
  check_integer_budget(call, static_cast<double>(matrix.entries().size()),
                       static_cast<double>(matrix.find_max_bit_length()) + exponent);
  for (Integer& entry : matrix.entries()) entry <<= exponent;
}

}  // namespace

std::vector<Fraction> compute_squared_scales(Call& call, const Statement& statement,
                                             MatrixView<double> x) {
  constexpr double kMaxSquareBits = 2 * 2098;
  check_integer_budget(call, static_cast<double>(x.cols), kMaxSquareBits / 4);
  std::vector<Fraction> squares;
  squares.reserve(x.cols);
  for (std::size_t j = 0; j < x.cols; ++j) {
    const MatrixView<double> column(x.col(j).data, 1, x.rows, 0, x.row_stride);
    const Unit unit = find_unit(call, column);
    squares.push_back(select_squared_scale(
        statement, j, make_dyadic(compute_gram(call, column, unit)(0, 0), 2 * unit.exponent)));
  }
  return squares;
}

Pencil::Pencil(Call& call, const Statement& statement, const Input& input,
               const Integer& weight_denominator) {
  const auto order = static_cast<std::size_t>(statement.get_order());
  check_integer_budget(call, static_cast<double>(order) * static_cast<double>(order), 0);
  if (order == 0) return;
  Buffer<double> bordered;
  MatrixView<double> x = input.x;
  if (statement.kind == Kind::decrement) {
    bordered = make_bordered_matrix(input);
    x = {bordered.data(), order, order};
  }
  const Unit unit = find_unit(call, x);

  // Until the last step the pencil is (form_ * 2^exponent, diagonal).
  int exponent = 2 * unit.exponent;
  std::vector<Fraction> diagonal(order, Fraction(1.0));
  if (statement.has_symmetric_input()) {
    form_ = convert_to_integers(call, x, unit);
    exponent = unit.exponent;
  } else if (statement.has_rounded_weights()) {
    constexpr std::size_t kMaxReciprocalBits = 2 * 1074;
    check_integer_budget(
        call, static_cast<double>(x.cols),
        static_cast<double>(get_bit_length(weight_denominator) + kMaxReciprocalBits) / 4);
    std::vector<Integer> lower_weights, upper_weights;
    for (const Fraction& square : compute_squared_scales(call, statement, x)) {
      call.poll();
      Integer quotient, remainder;
      divide_qr(weight_denominator * square.denominator, square.numerator, quotient, remainder);
      upper_weights.push_back(remainder.is_zero() ? quotient : quotient + 1);
      lower_weights.push_back(std::move(quotient));
    }
    form_ = compute_gram(call, x, unit, lower_weights);
    if (upper_weights != lower_weights) upper_form_ = compute_gram(call, x, unit, upper_weights);
    diagonal.assign(order, Fraction(weight_denominator, 1));
  } else {
    form_ = compute_gram(call, x.rows >= x.cols ? x.transposed() : x, unit);
  }
  if (statement.kind == Kind::decrement) {
    std::fill_n(diagonal.begin(), order - 1, Fraction());
  } else if (statement.is_rank_decision() && !statement.has_rounded_weights()) {
    for (std::size_t j = 0; j < order; ++j) {
      diagonal[j] = select_squared_scale(statement, j, make_dyadic(form_(j, j), exponent));
    }
  }

  // Every denominator is a power of two.
  int scale = std::max(-exponent, 0);
  for (const Fraction& d : diagonal) scale = std::max(scale, static_cast<int>(msb(d.denominator)));
  multiply_by_power_of_two(call, form_, scale + exponent);
  if (upper_form_) multiply_by_power_of_two(call, *upper_form_, scale + exponent);
  for (const Fraction& d : diagonal) {
    diagonal_.push_back(d.numerator << (scale - static_cast<int>(msb(d.denominator))));
  }
}

IntegerMatrix Pencil::make_shifted_form(Call& call, const Fraction& shift, Side side) const {
  const IntegerMatrix& form = side == Side::upper && upper_form_ ? *upper_form_ : form_;
  const std::size_t order = form.rows();
  const std::size_t bit_length = form.find_max_bit_length() + get_bit_length(shift.denominator);
  IntegerMatrix shifted(call, order, order, bit_length);
  for_each_polled_index(call, order, order * (bit_length + 32), [&](std::size_t i) {
    for (std::size_t j = 0; j < order; ++j) shifted(i, j) = form(i, j) * shift.denominator;
    shifted(i, i) -= shift.numerator * diagonal_[i];
  });
  return shifted;
}

IntegerMatrix make_definite_form(Call& call, const Statement& statement, const Input& input) {
  const MatrixView<double> x = input.x;
  if (statement.kind == Kind::decrement) return convert_to_integers(call, x, find_unit(call, x));
  const auto kept_count = static_cast<std::size_t>(statement.get_definite_order());
  if (kept_count == 0) return {};
  const Buffer<double> entries(kept_count * x.rows);
  double* next = entries.data();
  for_each_polled_index(call, x.cols, x.rows, [&](std::size_t j) {
    if (std::ranges::binary_search(statement.droppable, static_cast<std::int64_t>(j))) return;
    for (std::size_t i = 0; i < x.rows; ++i) *next++ = x(i, j);
  });
  VERIKERN_ASSERT(next == entries.end());
  const MatrixView<double> kept_columns(entries.data(), kept_count, x.rows);
  return compute_gram(call, kept_columns, find_unit(call, kept_columns));
}

}  // namespace verikern::fast::decision::certificate
