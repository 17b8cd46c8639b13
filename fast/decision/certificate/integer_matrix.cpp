// Classical multiplication of long integers, with the loop over the terms of a dot product
// innermost: D. E. Knuth, "The Art of Computer Programming", volume 2, section 4.3.1.
#include "decision/certificate/integer_matrix.hpp"

#include <algorithm>
#include <iterator>

#include "core/polling.hpp"

namespace verikern::fast::decision::certificate {
namespace {

/// A product of two digits is below 2^112 in magnitude, so a sum of kMaxTerms is below 2^126.
constexpr unsigned kDigitBits = 56;
constexpr std::size_t kMaxTerms = std::size_t{1} << 14;
constexpr std::int64_t kDigitMask = (std::int64_t{1} << kDigitBits) - 1;

/// An integer whose coefficient k has the weight 2^(kDigitBits * k), and is not yet a digit.
class Accumulator {
 public:
  /// Sets it to zero. `digit_count` is the sum of the lengths of the factors. Two more digits hold
  /// the carries of up to 2^112 terms, so the carry out of the last one is the sign.
  void reset(std::size_t digit_count) { coefficients_.assign(digit_count + 2, 0); }

  /// Each chunk adds less than 2^71 to a coefficient, so none can overflow.
  void add_dot_product(std::size_t index, const std::int64_t* x, const std::int64_t* y,
                       std::size_t begin, std::size_t end) {
    for (; begin < end; begin += kMaxTerms) {
      const std::size_t chunk_end = std::min(end, begin + kMaxTerms);
      __int128_t sum = 0;
      for (std::size_t j = begin; j < chunk_end; ++j) sum += __int128_t{x[j]} * y[j];
      coefficients_[index] += sum & kDigitMask;
      coefficients_[index + 1] += sum >> kDigitBits;
    }
  }

  Integer to_integer() {
    const bool is_negative = propagate_carries(1) < 0;
    if (is_negative) propagate_carries(-1);
    Integer result;
    import_bits(result, digits_.begin(), digits_.end(), kDigitBits, false);
    if (is_negative) result.backend().negate();
    return result;
  }

 private:
  /// Writes the digits of `sign` times the value, and returns the carry out of the last one.
  __int128_t propagate_carries(int sign) {
    digits_.clear();
    __int128_t carry = 0;
    for (const __int128_t coefficient : coefficients_) {
      carry += sign < 0 ? -coefficient : coefficient;
      digits_.push_back(static_cast<std::uint64_t>(carry & kDigitMask));
      carry >>= kDigitBits;
    }
    return carry;
  }

  std::vector<__int128_t> coefficients_;
  std::vector<std::uint64_t> digits_;
};

/// x must not be zero.
std::int64_t count_trailing_zeros(const Integer& x) {
  return static_cast<std::int64_t>(lsb(abs(x)));
}

/// Returns a b' from Boost's products, which take subquadratic time for long factors, and in which
/// a long entry does not lengthen its row. `bit_length` bounds the result's entries.
IntegerMatrix multiply_entry_by_entry(Call& call, const IntegerMatrix& a, const IntegerMatrix& b,
                                      std::size_t bit_length) {
  const auto count_words = [](const IntegerMatrix& matrix, std::size_t j) {
    double count = 0;
    for (std::size_t i = 0; i < matrix.rows(); ++i) {
      count += 1 + static_cast<double>(get_bit_length(matrix(i, j))) / 64;
    }
    return count;
  };
  double work = 0;
  for (std::size_t j = 0; j < a.cols(); ++j) work += count_words(a, j) * count_words(b, j);
  call.consume_work(work, kJob);
  IntegerMatrix product(call, a.rows(), b.rows(), bit_length);
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t k = 0; k < b.rows(); ++k) {
      for_each_polled_index(call, a.cols(), bit_length,
                            [&](std::size_t j) { product(i, k) += a(i, j) * b(k, j); });
      call.poll();
    }
  }
  return product;
}

}  // namespace

void check_integer_budget(const Call& call, double count, double bit_length) {
  // The same on every platform: the object, the header of its allocation, and its digits.
  constexpr double kOverheadBytes = 48, kLiveArrayCount = 12;
  call.check_budget(kLiveArrayCount * count * (kOverheadBytes + bit_length / 7), 0, kJob);
}

IntegerMatrix::IntegerMatrix(Call& call, std::size_t rows, std::size_t cols, std::size_t bit_length)
    : rows_(rows), cols_(cols) {
  check_integer_budget(call, static_cast<double>(rows) * static_cast<double>(cols),
                       static_cast<double>(bit_length));
  call.poll();
  entries_.resize(rows * cols);
}

std::size_t IntegerMatrix::find_max_bit_length() const {
  std::size_t max_length = 0;
  for (const Integer& entry : entries_) max_length = std::max(max_length, get_bit_length(entry));
  return max_length;
}

DigitMatrix::DigitMatrix(Call& call, const IntegerMatrix& matrix,
                         std::span<const std::int64_t> column_exponents)
    : cols_(matrix.cols()), rows_(matrix.rows()) {
  const auto get_exponent = [&](std::size_t j) {
    return column_exponents.empty() ? 0 : column_exponents[j];
  };
  PollCounter counter(call);
  std::vector<std::uint64_t> entry_digits;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    std::int64_t low_bit = INT64_MAX, high_bit = 0;
    for (std::size_t j = 0; j < cols_; ++j) {
      if (matrix(i, j).is_zero()) continue;
      const Integer magnitude = abs(matrix(i, j));
      low_bit = std::min(low_bit, static_cast<std::int64_t>(lsb(magnitude)) + get_exponent(j));
      high_bit = std::max(high_bit, static_cast<std::int64_t>(msb(magnitude)) + get_exponent(j));
    }
    if (low_bit == INT64_MAX) continue;
    VERIKERN_ASSERT(low_bit >= 0);
    max_bit_length_ = std::max(max_bit_length_, static_cast<std::size_t>(high_bit) + 1);
    check_integer_budget(call, static_cast<double>(matrix.entries().size()),
                         static_cast<double>(high_bit - low_bit));
    Row& row = rows_[i];
    row.exponent = low_bit;
    row.planes.resize(static_cast<std::size_t>(high_bit - low_bit) / kDigitBits + 1);
    row.digits.resize(row.planes.size() * cols_);
    for (std::size_t j = 0; j < cols_; ++j) {
      const int sign = matrix(i, j).sign();
      if (sign == 0) continue;
      const std::int64_t shift = get_exponent(j) - low_bit;
      Integer magnitude = abs(matrix(i, j));
      if (shift > 0) magnitude <<= shift;
      if (shift < 0) magnitude >>= -shift;
      entry_digits.clear();
      export_bits(magnitude, std::back_inserter(entry_digits), kDigitBits, false);
      VERIKERN_ASSERT(entry_digits.size() <= row.planes.size());
      for (std::size_t k = 0; k < entry_digits.size(); ++k) {
        if (entry_digits[k] == 0) continue;
        row.digits[k * cols_ + j] = sign * static_cast<std::int64_t>(entry_digits[k]);
        if (row.planes[k].end == 0) row.planes[k].begin = j;
        row.planes[k].end = j + 1;
      }
    }
    plane_count_ += static_cast<double>(row.planes.size());
    for (const auto [begin, end] : row.planes) digit_count_ += static_cast<double>(end - begin);
    counter.add_work(64 * row.digits.size());
  }
}

IntegerMatrix DigitMatrix::multiply_transposed(Call& call, const DigitMatrix& other,
                                               bool is_symmetric) const {
  VERIKERN_ASSERT(cols_ == other.cols_ && (!is_symmetric || rows_.size() == other.rows_.size()));
  call.consume_work((digit_count_ + plane_count_) * other.plane_count_, kJob);
  IntegerMatrix product(call, rows_.size(), other.rows_.size(),
                        max_bit_length_ + other.max_bit_length_ + 64);
  PollCounter counter(call);
  Accumulator sum;
  for (std::size_t i = 0; i < product.rows(); ++i) {
    for (std::size_t j = 0; j < (is_symmetric ? i + 1 : product.cols()); ++j) {
      const Row &x = rows_[i], &y = other.rows_[j];
      sum.reset(x.planes.size() + y.planes.size());
      for (std::size_t k = 0; k < x.planes.size(); ++k) {
        const auto [begin, end] = x.planes[k];
        if (begin == end) continue;
        for (std::size_t l = 0; l < y.planes.size(); ++l) {
          sum.add_dot_product(k + l, &x.digits[k * cols_], &y.digits[l * cols_],
                              std::max(begin, y.planes[l].begin), std::min(end, y.planes[l].end));
        }
        counter.add_work((end - begin + 16) * y.planes.size());
      }
      product(i, j) = sum.to_integer();
      product(i, j) <<= x.exponent + y.exponent;
      if (is_symmetric && j != i) product(j, i) = product(i, j);
      counter.add_work(64);
    }
  }
  return product;
}

IntegerMatrix multiply_transposed(Call& call, const IntegerMatrix& a, const IntegerMatrix& b,
                                  bool is_symmetric) {
  VERIKERN_ASSERT(a.cols() == b.cols());
  constexpr std::size_t kMaxSplitBits = 1 << 15;
  const std::size_t a_bits = a.find_max_bit_length();
  const std::size_t b_bits = &a == &b ? a_bits : b.find_max_bit_length();
  if (std::max(a_bits, b_bits) > kMaxSplitBits) {
    return multiply_entry_by_entry(call, a, b, a_bits + b_bits + 64);
  }
  if (&a == &b) {
    const DigitMatrix digits(call, a);
    return digits.multiply_transposed(call, digits, true);
  }
  // A basis cancels the diagonal scaling of its form. Moving the power of two in each column of b
  // to a therefore makes both short.
  std::vector<std::int64_t> exponents(b.cols(), INT64_MAX);
  for_each_polled_index(call, b.rows(), 32 * b.cols(), [&](std::size_t i) {
    for (std::size_t j = 0; j < b.cols(); ++j) {
      if (!b(i, j).is_zero()) exponents[j] = std::min(exponents[j], count_trailing_zeros(b(i, j)));
    }
  });
  std::ranges::replace(exponents, INT64_MAX, std::int64_t{0});
  const DigitMatrix left(call, a, exponents);
  for (std::int64_t& exponent : exponents) exponent = -exponent;
  return left.multiply_transposed(call, DigitMatrix(call, b, exponents), is_symmetric);
}

IntegerMatrix transpose(Call& call, IntegerMatrix matrix) {
  IntegerMatrix transposed(call, matrix.cols(), matrix.rows());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) transposed(j, i) = std::move(matrix(i, j));
  }
  return transposed;
}

IntegerMatrix restrict_form(Call& call, const IntegerMatrix& form, const IntegerMatrix& basis) {
  const IntegerMatrix images = transpose(call, multiply_transposed(call, form, basis));
  return multiply_transposed(call, images, basis, true);
}

}  // namespace verikern::fast::decision::certificate
