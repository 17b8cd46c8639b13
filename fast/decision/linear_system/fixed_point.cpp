// The error analysis of elimination with exact inner products is from J. H. Wilkinson, "Error
// analysis of direct methods of matrix inversion", Journal of the ACM 8(3), 1961. The bound on a
// triangular inverse by its comparison matrix is in N. J. Higham, "Accuracy and Stability of
// Numerical Algorithms", 2nd edition, SIAM, 2002, section 8.3.
#include "decision/linear_system/fixed_point.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <span>
#include <vector>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/polling.hpp"
#include "exact/integer.hpp"

namespace verikern::fast::decision {
namespace {

using exact::Integer;
using IntegerRow = std::vector<Integer>;

constexpr const char* kFixedPointJob = "elimination in fixed point";
constexpr int kInitialPrecision = 192;
/// Bit counts up to a few times this fit an int.
constexpr int kMaxPrecision = 1 << 26;

int count_bits(const Integer& x) { return static_cast<int>(exact::get_bit_length(x)); }

/// Returns entry (i, j) of the equilibrated matrix in units of 2^-fraction_bits, truncated.
Integer convert_entry(ExactOperand x, std::size_t i, std::size_t j, int fraction_bits) {
  const arith::Dyadic entry(x.entries.view()(i, j));
  const int shift =
      entry.exponent - x.scaling.row_exponents[i] - x.scaling.col_exponents[j] + fraction_bits;
  if (shift >= 0) return exact::make_power_of_two(shift) * entry.odd;
  return entry.odd / (std::int64_t{1} << std::min(-shift, 62));
}

/// Returns the largest integer that is at most x / 2^shift, which must be below 2^53 in magnitude.
double shift_down(const Integer& x, int shift) {
  const Integer unit = exact::make_power_of_two(shift), quotient = x / unit;
  return static_cast<double>(quotient.convert_to<std::int64_t>() - (quotient * unit > x ? 1 : 0));
}

/// The factors of [a b] with partial pivoting, in units of 2^-precision. Entries that are not yet
/// final are exact, in units of 2^(-2 precision).
class FixedPointLu {
 public:
  /// `append_right_side(i, fraction_bits, row)` appends the `right_side_count` entries of row i.
  FixedPointLu(Call& call, ExactOperand a, int precision, std::size_t right_side_count,
               const auto& append_right_side)
      : call_(call), order_(a.entries.view().rows), precision_(precision), rows_(order_) {
    const auto size = static_cast<double>(order_);
    const double entry_count = size * (size + static_cast<double>(right_side_count) + 4);
    // An entry has twice the precision, and as much spare capacity.
    call.check_budget(entry_count * (sizeof(Integer) + 64 + precision / 2.0), 0, kFixedPointJob);
    if (precision > kMaxPrecision) {
      fail(Status::unsupported, "%s needs more than %d bits", kFixedPointJob, kMaxPrecision);
    }
    for (std::size_t i = 0; i < order_; ++i) {
      consume_products(order_ + right_side_count);
      rows_[i].reserve(order_ + right_side_count);
      for (std::size_t j = 0; j < order_; ++j) {
        rows_[i].push_back(convert_entry(a, i, j, 2 * precision));
      }
      append_right_side(i, 2 * precision, rows_[i]);
    }
  }

  /// Returns e such that the perturbation phi of the lemma is below 2^e, or nothing if a pivot is
  /// 0.
  std::optional<int> eliminate() {
    int max_pivot_bits = precision_;
    for (std::size_t k = 0; k < order_; ++k) {
      select_pivot(k);
      IntegerRow& pivot_row = rows_[k];
      for (std::size_t j = k; j < pivot_row.size(); ++j) pivot_row[j] >>= precision_;
      if (pivot_row[k] == 0) return std::nullopt;
      max_pivot_bits = std::max(max_pivot_bits, count_bits(pivot_row[k]));
      for (std::size_t i = k + 1; i < order_; ++i) eliminate_entry(rows_[i], k);
    }
    const int entry_error_exponent = max_pivot_bits + 1 - 2 * precision_;
    return static_cast<int>(std::bit_width(order_)) + entry_error_exponent +
           bound_inverse_exponent();
  }

  /// Encloses the solution for a right side, where phi < 2^perturbation_exponent <= 1/2.
  std::vector<ScaledInterval> enclose_solution(std::size_t index, int perturbation_exponent) {
    IntegerRow x(order_);
    int max_bits = precision_;
    for (std::size_t i = order_; i-- > 0;) {
      consume_products(order_ - i);
      Integer remainder = rows_[i][order_ + index] * unit_;
      for (std::size_t j = i + 1; j < order_; ++j) remainder -= rows_[i][j] * x[j];
      x[i] = remainder / rows_[i][i];
      max_bits = std::max(max_bits, count_bits(x[i]));
    }
    // 8 phi max(1, |x|), and at least one unit.
    const Integer radius =
        exact::make_power_of_two(std::max(0, max_bits + perturbation_exponent + 3));
    std::vector<ScaledInterval> intervals(order_);
    for (std::size_t i = 0; i < order_; ++i) {
      const int shift = std::max(0, count_bits(abs(x[i]) + radius) - 53);
      intervals[i] = {shift_down(x[i] - radius, shift), -shift_down(-x[i] - radius, shift),
                      shift - precision_};
    }
    return intervals;
  }

  /// Each pivot is rounded to 53 bits.
  ScaledProduct multiply_pivots() const {
    ScaledProduct product;
    product.multiply(permutation_sign_);
    for (std::size_t k = 0; k < order_; ++k) {
      const int shift = std::max(0, count_bits(rows_[k][k]) - 53);
      product.multiply(shift_down(rows_[k][k], shift));
      product.scale_by_power_of_two(shift - precision_);
    }
    return product;
  }

 private:
  void consume_products(std::size_t count) {
    const double words = 4 + precision_ / 64.0, work = static_cast<double>(count) * words * words;
    call_.consume_work(work, kFixedPointJob);
    poll_counter_.add_work(static_cast<std::size_t>(std::min<double>(work, kPollInterval)));
  }

  void select_pivot(std::size_t k) {
    const auto pivot = std::ranges::max_element(std::span(rows_).subspan(k), {},
                                                [k](const IntegerRow& row) { return abs(row[k]); });
    if (&*pivot == &rows_[k]) return;
    pivot->swap(rows_[k]);
    permutation_sign_ = -permutation_sign_;
  }

  void eliminate_entry(IntegerRow& row, std::size_t k) {
    const IntegerRow& pivot_row = rows_[k];
    row[k] /= pivot_row[k];
    if (row[k] == 0) return;
    consume_products(row.size() - k);
    Integer product;
    for (std::size_t j = k + 1; j < row.size(); ++j) {
      multiply(product, row[k], pivot_row[j]);
      row[j] -= product;
    }
  }

  /// Returns e such that the infinity norm of (L U)^-1 is below 2^e. Substitutes with the
  /// magnitudes of the factors, rounding up to integers.
  int bound_inverse_exponent() {
    IntegerRow bounds(order_);
    const auto substitute = [&](std::size_t i, const Integer& right_side, std::size_t first,
                                std::size_t end, const Integer& diagonal) {
      consume_products(end - first + 1);
      Integer sum = right_side * unit_;
      for (std::size_t j = first; j < end; ++j) sum += abs(rows_[i][j]) * bounds[j];
      bounds[i] = sum / diagonal + 1;
    };
    for (std::size_t i = 0; i < order_; ++i) substitute(i, 1, 0, i, unit_);
    for (std::size_t i = order_; i-- > 0;) {
      substitute(i, bounds[i], i + 1, order_, abs(rows_[i][i]));
      // The precision is certainly too low, and the bounds could become much longer.
      if (count_bits(bounds[i]) > precision_) return precision_;
    }
    return count_bits(std::ranges::max(bounds));
  }

  Call& call_;
  PollCounter poll_counter_{call_};
  std::size_t order_;
  int precision_, permutation_sign_ = 1;
  Integer unit_ = exact::make_power_of_two(precision_);
  std::vector<IntegerRow> rows_;
};

}  // namespace

void solve_in_fixed_point(Call& call, ExactOperand a, ExactOperand b, SolutionBounds& bounds) {
  call.record_tier("decision.fixed_point_lu");
  for (int precision = kInitialPrecision; !bounds.is_complete(); precision *= 2) {
    std::vector<std::size_t> columns;
    for (std::size_t k = 0; k < b.entries.view().cols; ++k) {
      if (bounds.is_open(k)) columns.push_back(k);
    }
    FixedPointLu lu(call, a, precision, columns.size(),
                    [&](std::size_t i, int fraction_bits, IntegerRow& row) {
                      for (const std::size_t k : columns) {
                        row.push_back(convert_entry(b, i, k, fraction_bits));
                      }
                    });
    const std::optional<int> perturbation_exponent = lu.eliminate();
    if (!perturbation_exponent || *perturbation_exponent >= 0) continue;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      bounds.try_close(columns[index], lu.enclose_solution(index, *perturbation_exponent));
    }
  }
}

DeterminantEstimate compute_determinant_in_fixed_point(Call& call, ExactOperand a) {
  call.record_tier("decision.fixed_point_lu");
  for (int precision = kInitialPrecision;; precision *= 2) {
    FixedPointLu lu(call, a, precision, 0, [](std::size_t, int, IntegerRow&) {});
    const std::optional<int> perturbation_exponent = lu.eliminate();
    if (!perturbation_exponent || *perturbation_exponent > -60) continue;
    // For each pivot, 2 phi and the rounding to 53 bits.
    const auto order = static_cast<double>(a.entries.view().rows);
    return {lu.multiply_pivots(), arith::UpperBound(order * (0x1p-52 + 0x1p-58))};
  }
}

}  // namespace verikern::fast::decision
