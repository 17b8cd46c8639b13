// J. D. Dixon, "Exact solution of linear equations using p-adic expansions", Numerische Mathematik
// 40, 1982.
#include "exact/lifting.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/complement.hpp"
#include "exact/approx/denominator.hpp"
#include "exact/echelon.hpp"
#include "exact/modular.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/product.hpp"

namespace verikern::fast::exact {

using linalg::Block;
using linalg::Matrix;

DixonLifting::DixonLifting(Call& call, Block matrix, Orientation orientation,
                           std::vector<std::size_t> pivot_rows,
                           std::vector<std::size_t> pivot_columns, std::int64_t prime)
    : call_(call),
      x_(orientation == Orientation::rows ? matrix.view() : matrix.view().transposed()),
      pivot_rows_(std::move(pivot_rows)),
      pivot_columns_(std::move(pivot_columns)),
      other_rows_(complement(pivot_rows_, x_.rows)),
      prime_(prime),
      prime_bits_(std::ilogb(static_cast<double>(prime))),
      digit_stride_(simd::pad_count(x_.cols)) {
  const std::size_t rank = pivot_rows_.size();
  VERIKERN_ASSERT(rank > 0 && pivot_columns_.size() == rank && !other_rows_.empty());
  // Integers below this are residues of every prime.
  constexpr double kSingleDigitLimit = 256;
  const double max_integer = std::max(find_max_integer(call, matrix), 1.0);
  const BitLengths bit_lengths =
      max_integer < kSingleDigitLimit
          ? BitLengths{std::vector(x_.rows, arith::get_top_bit(max_integer)),
                       std::vector(x_.cols, arith::get_top_bit(max_integer))}
          : choose_unit_exponents(matrix, orientation);
  digit_count_ = std::ranges::max(bit_lengths.rows) / prime_bits_ + 1;
  max_steps_ = compute_max_steps(bit_lengths);

  const auto pivots = static_cast<double>(rank), rows = static_cast<double>(x_.rows);
  const auto digits = static_cast<double>(digit_count_), cols = static_cast<double>(digit_stride_);
  bytes_ = 8 * (rows * (cols * (digits + 2) + 3 * pivots) + 4 * pivots * pivots) +
           8 * static_cast<double>(matrix.rows * matrix.stride);
  call.check_budget(bytes_, 0, kRankJob);
  call.consume_work(2 * pivots * pivots * pivots + rows * cols * digits * digits, kRankJob);

  pivot_row_digits_ = Matrix(call, rank, digit_count_ * digit_stride_);
  const Matrix pivot_residues(call, rank, rank);
  for (std::size_t k = 0; k < rank; ++k) {
    convert_row(pivot_rows_[k], pivot_row_digits_.row(k));
    for (std::size_t j = 0; j < rank; ++j) {
      pivot_residues(k, j) = pivot_row_digits_(k, pivot_columns_[j]);
    }
  }
  inverse_ = invert_modulo_prime(call, pivot_residues, prime);
  residual_ = Matrix(call, other_rows_.size(), (digit_count_ + 1) * digit_stride_);
  coefficients_ = Matrix(call, other_rows_.size(), rank);
}

void DixonLifting::poll_if_large() const {
  if (x_.rows * x_.cols > linalg::kEntriesPerPoll / (digit_count_ * digit_count_)) call_.poll();
}

/// Scales `matrix` by powers of two to short integers. Its columns are scaled first, because they
/// are what has different units in a data set.
DixonLifting::BitLengths DixonLifting::choose_unit_exponents(Block matrix,
                                                             Orientation orientation) {
  for (std::size_t j = 0; j < matrix.cols; ++j) {
    col_unit_exponents_.push_back(arith::find_lowest_bit(matrix.view().col(j)));
    poll_if_large();
  }
  BitLengths bit_lengths{std::vector<int>(matrix.rows), std::vector<int>(matrix.cols)};
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    int row_exponent = INT_MAX;
    for (std::size_t j = 0; j < matrix.cols; ++j) {
      if (matrix(i, j) == 0) continue;
      const int exponent = arith::Dyadic(matrix(i, j)).exponent - col_unit_exponents_[j];
      row_exponent = std::min(row_exponent, exponent);
    }
    for (std::size_t j = 0; j < matrix.cols; ++j) {
      if (matrix(i, j) == 0) continue;
      const int length = arith::get_top_bit(matrix(i, j)) - row_exponent - col_unit_exponents_[j];
      bit_lengths.rows[i] = std::max(bit_lengths.rows[i], length);
      bit_lengths.cols[j] = std::max(bit_lengths.cols[j], length);
    }
    row_unit_exponents_.push_back(row_exponent != INT_MAX ? row_exponent : 0);
    poll_if_large();
  }
  if (orientation == Orientation::columns) {
    std::swap(row_unit_exponents_, col_unit_exponents_);
    std::swap(bit_lengths.rows, bit_lengths.cols);
  }
  return bit_lengths;
}

/// Returns a k such that prime^k exceeds every bordering minor, by Lemma (hadamard).
std::size_t DixonLifting::compute_max_steps(const BitLengths& bit_lengths) const {
  const int max_bits = std::ranges::max(bit_lengths.rows);
  double row_bits = max_bits, col_bits = max_bits;
  for (const std::size_t i : pivot_rows_) row_bits += bit_lengths.rows[i];
  for (const std::size_t j : pivot_columns_) col_bits += bit_lengths.cols[j];
  const auto order = static_cast<double>(pivot_rows_.size() + 1);
  const double minor_bits = std::min(row_bits, col_bits) + order * std::log2(order) / 2;
  // The extra bit covers the rounding errors of the logarithms.
  return static_cast<std::size_t>((minor_bits + 1) / std::log2(static_cast<double>(prime_))) + 1;
}

/// Reduces all digits but the last to residues, without changing the integers that they represent.
void DixonLifting::propagate_carries(double* digits, std::size_t digit_count) const {
  for (std::size_t digit = 1; digit < digit_count; ++digit, digits += digit_stride_) {
    reduce_entries(call_, digits, digit_stride_, static_cast<double>(prime_),
                   digits + digit_stride_);
  }
}

/// Converts row i of the scaled x from base 2^prime_bits_ to base prime_, by Horner's rule.
/// `digits` is zero on entry.
void DixonLifting::convert_row(std::size_t i, double* digits) const {
  poll_if_large();
  if (row_unit_exponents_.empty()) {
    linalg::copy_scaled(call_, {digits, 1, x_.cols}, linalg::get_submatrix(x_, i, 0, 1, x_.cols));
    return;
  }
  const std::uint64_t digit_mask = (std::uint64_t{1} << prime_bits_) - 1;
  for (std::size_t converted = 0; converted < digit_count_; ++converted) {
    // Multiplies by digit_mask + 1, and then adds the next binary digit.
    linalg::axpy(call_, static_cast<double>(digit_mask), digits, digits, converted * digit_stride_);
    const int digit_exponent =
        static_cast<int>(digit_count_ - 1 - converted) * prime_bits_ + row_unit_exponents_[i];
    for (std::size_t j = 0; j < x_.cols; ++j) {
      const arith::Dyadic entry(x_(i, j));
      if (entry.odd == 0) continue;
      const int shift =
          std::clamp(entry.exponent - col_unit_exponents_[j] - digit_exponent, -63, 63);
      const auto magnitude = static_cast<std::uint64_t>(std::abs(entry.odd));
      const std::uint64_t shifted = shift >= 0 ? magnitude << shift : magnitude >> -shift;
      digits[j] += std::copysign(static_cast<std::int32_t>(shifted & digit_mask), x_(i, j));
    }
    propagate_carries(digits, converted + 1);
  }
}

/// Restarts, with each of the other rows times its multiplier. A multiplier is an integer in
/// [1, prime), so it changes neither the row's dependence nor its divisibility by the prime.
void DixonLifting::reset_residual(const std::vector<double>& multipliers) {
  residual_.clear();
  for (std::size_t k = 0; k < other_rows_.size(); ++k) {
    VERIKERN_ASSERT(multipliers[k] >= 1 && multipliers[k] < static_cast<double>(prime_));
    double* const row = residual_.row(k);
    convert_row(other_rows_[k], row);
    linalg::axpy(call_, multipliers[k] - 1, row, row, residual_.cols);
    propagate_carries(row, digit_count_ + 1);
  }
  completed_steps_ = 0;
}

Dependence DixonLifting::lift_once(Block residual, Block coefficients) const {
  if (!inverse_) return Dependence::refuted;
  const std::size_t row_count = residual.rows, rank = pivot_rows_.size();
  const auto modulus = static_cast<double>(prime_);
  const auto is_zero = [](double x) { return x == 0; };
  call_.consume_work(
      static_cast<double>(row_count) * static_cast<double>(rank * (rank + pivot_row_digits_.cols)),
      kRankJob);
  // The next digit of C makes the residual divisible by the prime in the pivot columns.
  const Matrix right_side(call_, row_count, rank);
  for (std::size_t k = 0; k < row_count; ++k) {
    for (std::size_t j = 0; j < rank; ++j) right_side(k, j) = residual(k, pivot_columns_[j]);
    reduce_entries(call_, right_side.row(k), rank, modulus);
  }
  coefficients.clear();
  linalg::add_product(call_, coefficients, right_side.view(), *inverse_);
  for (std::size_t k = 0; k < row_count; ++k) {
    reduce_entries(call_, coefficients.row(k), rank, modulus);
  }
  linalg::add_product(call_, residual.submatrix(0, 0, row_count, pivot_row_digits_.cols),
                      coefficients.view(), pivot_row_digits_, {.subtract = true});

  // If the rows are dependent, it is divisible in every column. Dividing drops the lowest digit.
  bool is_residual_zero = true;
  for (std::size_t k = 0; k < row_count; ++k) {
    double *const row = residual.row(k), *const row_end = row + residual.cols;
    propagate_carries(row, residual.cols / digit_stride_);
    if (!std::all_of(row, row + digit_stride_, is_zero)) return Dependence::refuted;
    std::fill(std::copy(row + digit_stride_, row_end, row), row_end, 0.0);
    is_residual_zero = is_residual_zero && std::all_of(row, row_end, is_zero);
  }
  return is_residual_zero ? Dependence::proved : Dependence::undecided;
}

Dependence DixonLifting::lift_to(std::size_t step_count) {
  while (completed_steps_ < step_count) {
    const Dependence result = lift_once(residual_, coefficients_);
    if (result != Dependence::undecided) return result;
    if (++completed_steps_ >= max_steps_) return Dependence::proved;
  }
  return Dependence::undecided;
}

Dependence DixonLifting::try_small_coefficients() {
  call_.record_tier("decision.rational_reconstruction");
  std::vector<double> multipliers(other_rows_.size(), 1);
  reset_residual(multipliers);
  if (const Dependence result = lift_to(1); result != Dependence::undecided) return result;
  const Matrix low_digits = linalg::copy_matrix(call_, coefficients_.view());
  if (const Dependence result = lift_to(2); result != Dependence::undecided) return result;
  // With its denominators cleared, a row has integer coefficients, and its residual reaches zero.
  for (std::size_t k = 0; k < other_rows_.size(); ++k) {
    const approx::CandidateDenominator denominator = approx::reconstruct_denominator(
        low_digits.row(k), coefficients_.row(k), pivot_rows_.size(), prime_);
    if (denominator.value == 0) return Dependence::undecided;
    multipliers[k] =
        static_cast<double>(std::clamp<std::int64_t>(denominator.value, 1, prime_ - 1));
  }
  if (std::ranges::max(multipliers) > 1) reset_residual(multipliers);
  return lift_to(digit_count_ + 3);
}

/// Returns the digits of a few combinations of the other rows, with small pseudorandom weights.
Matrix DixonLifting::combine_other_rows() const {
  constexpr std::size_t kMaxSampleCount = 8;
  const Matrix row(1, residual_.cols);
  Matrix samples(std::min(kMaxSampleCount, other_rows_.size()), residual_.cols + digit_stride_);
  for (std::size_t k = 0; k < other_rows_.size(); ++k) {
    row.clear();
    convert_row(other_rows_[k], row.data);
    for (std::size_t i = 0; i < samples.rows; ++i) {
      const double weight =
          k < samples.rows ? static_cast<double>(k == i)
                           : std::floor(16 * arith::hash_to_unit_interval(k * samples.rows + i));
      linalg::axpy(call_, weight, row.data, samples.row(i), row.cols);
    }
  }
  for (std::size_t i = 0; i < samples.rows; ++i)
    propagate_carries(samples.row(i), digit_count_ + 2);
  return samples;
}

/// Lifts the other rows times a positive integer, of which `digits` is an untrusted proposal.
Dependence DixonLifting::verify_denominator(std::span<const std::int64_t> digits,
                                            std::size_t step_count) const {
  const std::size_t row_count = other_rows_.size(), total_digits = digit_count_ + digits.size() + 1;
  const auto entry_count = static_cast<double>(row_count * (digit_stride_ + 2 * simd::kMaxLanes));
  call_.check_budget(bytes_ + 8 * entry_count * static_cast<double>(total_digits + 2), 0, kRankJob);
  const Matrix residual(call_, row_count, total_digits * digit_stride_);
  const Matrix row(1, digit_count_ * digit_stride_),
      coefficients(call_, row_count, pivot_rows_.size());
  for (std::size_t k = 0; k < row_count; ++k) {
    row.clear();
    convert_row(other_rows_[k], row.data);
    for (std::size_t d = 0; d < digits.size(); ++d) {
      const std::int64_t min_digit = d + 1 == digits.size() ? 1 : 0;
      const auto digit = static_cast<double>(std::clamp(digits[d], min_digit, prime_ - 1));
      // A digit receives at most digit_count_ <= 211 products below 2^44.
      linalg::axpy(call_, digit, row.data, residual.row(k) + d * digit_stride_, row.cols);
    }
    propagate_carries(residual.row(k), total_digits);
  }
  for (std::size_t step = 0; step < step_count; ++step) {
    const Dependence result = lift_once(residual, coefficients);
    if (result != Dependence::undecided) return result;
  }
  return Dependence::undecided;
}

Dependence DixonLifting::try_common_denominator(std::size_t step_count) {
  call_.record_tier("decision.common_denominator");
  if (sample_digits_.empty()) sample_residual_ = combine_other_rows();
  const auto entry_count =
      static_cast<double>(sample_residual_.rows * (digit_stride_ + simd::kMaxLanes));
  bytes_ += 8 * entry_count * static_cast<double>(step_count + digit_count_ + 2);
  call_.check_budget(bytes_, 0, kRankJob);
  while (sample_digits_.size() < step_count) {
    const Block digit = sample_digits_.emplace_back(sample_residual_.rows, pivot_rows_.size());
    // A combination of dependent rows would be dependent.
    if (lift_once(sample_residual_, digit) == Dependence::refuted) return Dependence::refuted;
  }
  const approx::CandidateLongDenominator denominator =
      approx::reconstruct_long_denominator(call_, sample_digits_, prime_);
  if (denominator.digits.empty()) return Dependence::undecided;
  return verify_denominator(denominator.digits, step_count / 2 + 2);
}

Dependence DixonLifting::lift_to_hadamard_bound() {
  call_.record_tier("decision.dixon_lifting");
  return lift_to(max_steps_);
}

}  // namespace verikern::fast::exact
