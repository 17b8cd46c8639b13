// The contents of a matrix certificate. docs/certificates/matrix.md defines every field.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "decision/certificate/integer_matrix.hpp"
#include "decision/certificate/numbers.hpp"

namespace verikern::fast::decision::certificate {

/// In the order of verikern_certificate_kind.
enum class Kind { inertia, exact_rank, matrix_rank, gram_rank, decrement };
constexpr std::array kKindNames = {"inertia", "exact_rank", "matrix_rank", "gram_rank",
                                   "decrement"};

/// What a certificate claims. The counts are from 0 to kMaxCount, and the reals are not negative or
/// NaN. Only sigma_r, the margins and `upper` may be infinite. Fields of other kinds are 0.
struct Statement {
  static constexpr std::int64_t kMaxCount = 999'999'999'999'999;

  Kind kind = Kind::inertia;
  std::int64_t rows = 0, cols = 0;
  double tol = 0, gap = 0;
  std::int64_t positive = 0, zero = 0, negative = 0;
  /// For exact_rank, both are the rank.
  std::int64_t rank_floor = 0, rank_ceil = 0;
  double sigma_r = 0, sigma_next = 0, margin_high = 0, margin_low = 0;
  double lower = 0, upper = 0;
  /// Empty, or one for each column.
  std::vector<double> column_scales = {};
  std::vector<std::int64_t> droppable = {};

  bool is_rank_decision() const { return kind == Kind::matrix_rank || kind == Kind::gram_rank; }
  bool has_symmetric_input() const { return kind != Kind::exact_rank && kind != Kind::matrix_rank; }
  /// Whether the pencil is known only between two bounds, which weight_denominator determines.
  bool has_rounded_weights() const { return kind == Kind::matrix_rank && rows < cols; }
  /// The order of the pencil.
  std::int64_t get_order() const {
    return kind == Kind::decrement ? cols + 1 : std::min(rows, cols);
  }
  /// The order of the matrix that Certificate::definite proves positive definite.
  std::int64_t get_definite_order() const {
    return kind == Kind::decrement ? cols : is_rank_decision() ? rank_ceil : 0;
  }

  Fraction get_high_edge() const { return Fraction(tol) * get_band_factor(); }
  Fraction get_low_edge() const {
    const Fraction factor = get_band_factor();
    return Fraction(tol) * Fraction(factor.denominator, factor.numerator);
  }

 private:
  Fraction get_band_factor() const {
    Fraction factor(gap);
    factor.numerator += factor.denominator;
    return factor;
  }
};

/// Bases of subspaces on which G - shift D is positive definite, zero and negative definite.
struct Block {
  Fraction shift;
  IntegerMatrix above = {}, equal = {}, below = {};
};

struct Certificate {
  Statement statement;
  Integer weight_denominator = 1;
  IntegerMatrix definite = {};
  std::vector<Block> blocks = {};
};

}  // namespace verikern::fast::decision::certificate
