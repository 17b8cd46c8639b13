// Matrices of long integers, and their exact products.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/assert.hpp"
#include "core/call.hpp"
#include "decision/certificate/numbers.hpp"

namespace verikern::fast::decision::certificate {

/// Rejects, as over_budget, a job whose largest array has `count` integers of `bit_length` bits.
void check_integer_budget(const Call& call, double count, double bit_length);

/// Row-major. A basis is a matrix whose rows are its vectors.
class IntegerMatrix {
 public:
  IntegerMatrix() = default;
  /// The entries are zero. `bit_length` bounds those that the caller will store, for the budget.
  IntegerMatrix(Call& call, std::size_t rows, std::size_t cols, std::size_t bit_length = 0);

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  Integer& operator()(std::size_t i, std::size_t j) { return entries_[get_index(i, j)]; }
  const Integer& operator()(std::size_t i, std::size_t j) const {
    return entries_[get_index(i, j)];
  }
  std::span<Integer> entries() { return entries_; }
  std::span<const Integer> entries() const { return entries_; }
  std::size_t find_max_bit_length() const;

 private:
  std::size_t get_index(std::size_t i, std::size_t j) const {
    VERIKERN_ASSERT(i < rows_ && j < cols_);
    return i * cols_ + j;
  }

  std::size_t rows_ = 0, cols_ = 0;
  std::vector<Integer> entries_;
};

/// A factor of a product, split into signed digits so that the inner loop is a dot product of
/// machine words. A power of two that divides a whole row costs nothing.
class DigitMatrix {
 public:
  /// Column j is multiplied by 2^column_exponents[j], if those are given. It must stay integral.
  DigitMatrix(Call& call, const IntegerMatrix& matrix,
              std::span<const std::int64_t> column_exponents = {});

  /// Returns this matrix times the transpose of `other`. If `is_symmetric`, the caller knows that
  /// the result is symmetric, and only one triangle is computed.
  IntegerMatrix multiply_transposed(Call& call, const DigitMatrix& other,
                                    bool is_symmetric = false) const;

 private:
  /// The digits of one weight in a row. They are zero outside the columns [begin, end).
  struct Plane {
    std::size_t begin = 0, end = 0;
  };
  /// Entry j is 2^exponent times the sum of digits[k * cols_ + j] * 2^(kDigitBits * k).
  struct Row {
    std::int64_t exponent = 0;
    std::vector<Plane> planes;
    std::vector<std::int64_t> digits;
  };

  std::size_t cols_, max_bit_length_ = 0;
  double plane_count_ = 0, digit_count_ = 0;
  std::vector<Row> rows_;
};

/// Returns a b'. `is_symmetric` is as for DigitMatrix::multiply_transposed.
IntegerMatrix multiply_transposed(Call& call, const IntegerMatrix& a, const IntegerMatrix& b,
                                  bool is_symmetric = false);

IntegerMatrix transpose(Call& call, IntegerMatrix matrix);

/// Returns basis * form * basis', for a symmetric form.
IntegerMatrix restrict_form(Call& call, const IntegerMatrix& form, const IntegerMatrix& basis);

}  // namespace verikern::fast::decision::certificate
