// Column equilibration: A. van der Sluis, "Condition numbers and equilibration of matrices",
// Numerische Mathematik 14, 1969.
#include "decision/rank/scaled_matrix.hpp"

#include <algorithm>
#include <bit>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/arguments.hpp"
#include "decision/snapshot.hpp"
#include "linalg/accurate_product.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"
#include "linalg/product.hpp"
#include "linalg/scaling.hpp"

namespace verikern::fast::decision {
namespace {

constexpr std::size_t kMaxPartialSums = 8;
using linalg::kEntriesPerPoll;

/// Returns null for weights of 1.
const double* get_weights_from(const std::vector<double>& weights, std::size_t first) {
  return weights.empty() ? nullptr : weights.data() + first;
}

/// In this range a sum of squares has not overflowed, and has lost a negligible part to underflow.
bool is_safe_squared_norm(double squared_norm) {
  return squared_norm > 0x1p-400 && squared_norm < 0x1p400;
}

bool is_zero_vector(Call& call, VectorView<double> v) {
  for (std::size_t i = 0; i < v.size; ++i) {
    if (v[i] != 0) return false;
    if (i % kEntriesPerPoll == 0) call.poll();
  }
  return true;
}

/// Calls visit(i, j) for each entry of x, and polls for cancellation.
void visit_entries(Call& call, MatrixView<double> x, const auto& visit) {
  std::size_t visited_count = 0;
  for (std::size_t i = 0; i < x.rows; ++i) {
    for (std::size_t j = 0; j < x.cols; ++j) {
      visit(i, j);
      if (++visited_count % kEntriesPerPoll == 0) call.poll();
    }
  }
}

/// Weights, which are normal or zero, as powers of two times significands in [1, 2).
struct SplitWeights {
  std::vector<double> powers, significands;

  SplitWeights(const double* weights, std::size_t count) {
    for (std::size_t i = 0; weights != nullptr && i < count; ++i) {
      const bool is_positive = weights[i] > 0;
      const double power =
          is_positive ? arith::scale_by_power_of_two(1, arith::get_top_bit(weights[i]) - 1) : 0;
      powers.push_back(power);
      significands.push_back(is_positive ? weights[i] / power : 1);
    }
  }
};

}  // namespace

ScaledMatrix::ScaledMatrix(Call& call, MatrixView<double> x, Scaling scaling,
                           std::span<const double> column_scales)
    : call_(call),
      input_(x),
      column_scales_(column_scales),
      is_symmetric_(scaling == Scaling::unit_diagonal),
      is_transposed_(x.rows < x.cols),
      tall_(is_transposed_ ? x.transposed() : x),
      nonzero_column_count_(x.cols) {
  VERIKERN_ASSERT(x.rows > 0 && x.cols > 0 && (!is_symmetric_ || x.rows == x.cols));
  if (!column_scales.empty()) {
    VERIKERN_ASSERT(column_scales.size() == x.cols && scaling != Scaling::uniform);
    compute_given_weights();
  } else if (is_symmetric_) {
    compute_diagonal_weights();
  } else {
    compute_column_weights(scaling);
  }
}

void ScaledMatrix::compute_diagonal_weights() {
  const MatrixView<double> g = input_;
  std::vector<int> exponents(g.rows);
  bool needs_prescaling = false;
  for (std::size_t i = 0; i < g.rows; ++i) {
    const double entry = g(i, i);
    if (!(entry > 0) || is_safe_squared_norm(entry)) continue;
    needs_prescaling = true;
    if (std::isfinite(entry)) exponents[i] = -arith::get_half_exponent(entry);
  }
  if (needs_prescaling) {
    require_finite_lower(g, input_name());
    allocate_prescaled();
    linalg::copy_scaled_symmetric(call_, prescaled_, g, exponents);
    tall_ = prescaled_.view();
  }
  col_weights_.resize(g.rows);
  for (std::size_t i = 0; i < g.rows; ++i) {
    col_weights_[i] = g(i, i) > 0 ? 1 / std::sqrt(tall_(i, i)) : 1;
  }
  row_weights_ = col_weights_;
  // A square root and a division, for the row and for the column.
  weight_error_ = arith::UpperBound(arith::bound_relative_error(4));
  is_in_safe_range_ = std::ranges::all_of(
      compute_squared_column_norms(), [](double squared_norm) { return squared_norm < 0x1p200; });
  if (!is_in_safe_range_) require_finite_lower(g, input_name());
}

void ScaledMatrix::compute_column_weights(Scaling scaling) {
  std::vector<double> squared_norms = compute_squared_column_norms();
  bool needs_prescaling = false;
  for (std::size_t j = 0; j < input_.cols; ++j) {
    if (is_safe_squared_norm(squared_norms[j])) continue;
    if (squared_norms[j] == 0 && is_zero_vector(call_, input_.col(j))) {
      --nonzero_column_count_;
    } else {
      needs_prescaling = true;
    }
  }
  if (needs_prescaling) {
    prescale_columns(scaling);
    squared_norms = compute_squared_column_norms();
  }
  if (scaling == Scaling::uniform) {
    const double max_squared_norm = std::ranges::max(squared_norms);
    const int norm_exponent = max_squared_norm > 0 ? arith::get_half_exponent(max_squared_norm) : 0;
    exponent_ += norm_exponent;
    col_weights_.assign(cols(), std::ldexp(1.0, -norm_exponent));
    return;
  }
  std::vector<double>& weights = is_transposed_ ? row_weights_ : col_weights_;
  weights = std::move(squared_norms);
  for (double& weight : weights) weight = weight > 0 ? 1 / std::sqrt(weight) : 0;
  weight_error_ = arith::UpperBound(arith::bound_relative_error(input_.rows + 4));
}

void ScaledMatrix::compute_given_weights() {
  const auto require_finite_input = [&] {
    is_symmetric_ ? require_finite_lower(input_, input_name())
                  : require_finite_entries(call_, input_, input_name());
  };
  std::vector<double> weights(column_scales_.begin(), column_scales_.end());
  if (!std::ranges::all_of(weights, [](double s) { return is_safe_squared_norm(s * s); })) {
    require_finite_input();
    for (double& scale : weights) {
      prescaling_exponents_.push_back(arith::get_top_bit(scale));
      scale = arith::scale_by_power_of_two(scale, -prescaling_exponents_.back());
    }
    divide_by_powers_of_two();
  }
  for (double& weight : weights) weight = 1 / weight;
  if (is_symmetric_ || is_transposed_) row_weights_ = weights;
  if (!is_transposed_) col_weights_ = std::move(weights);
  // A division, for the row and for the column.
  weight_error_ = arith::UpperBound(arith::bound_relative_error(2));
  const std::vector<double> squared_norms = compute_squared_column_norms();
  is_in_safe_range_ = std::ranges::all_of(
      squared_norms, [](double squared_norm) { return squared_norm < 0x1p200; });
  if (!is_in_safe_range_) require_finite_input();
  for (std::size_t j = 0; j < input_.cols && !is_symmetric_; ++j) {
    if (squared_norms[j] == 0 && is_zero_vector(call_, input_.col(j))) --nonzero_column_count_;
  }
}

std::vector<double> ScaledMatrix::compute_log2_column_norms() const {
  VERIKERN_ASSERT(!is_symmetric_ && column_scales_.empty());
  std::vector<double> logarithms = is_transposed_ ? row_weights_ : col_weights_;
  for (std::size_t j = 0; j < logarithms.size(); ++j) {
    const int exponent = prescaling_exponents_.empty() ? 0 : prescaling_exponents_[j];
    logarithms[j] = logarithms[j] > 0 ? exponent - std::log2(logarithms[j]) : -HUGE_VAL;
  }
  return logarithms;
}

/// Scales the largest entry of each column, or of the whole matrix, into [1/2, 1).
void ScaledMatrix::prescale_columns(Scaling scaling) {
  const MatrixView<double> x = input_;
  require_finite_entries(call_, x, input_name());
  std::vector<double> max_magnitudes(x.cols);
  visit_entries(call_, x, [&](std::size_t i, std::size_t j) {
    max_magnitudes[j] = std::max(max_magnitudes[j], std::fabs(x(i, j)));
  });
  if (scaling == Scaling::uniform) max_magnitudes.assign(x.cols, std::ranges::max(max_magnitudes));
  prescaling_exponents_.resize(x.cols);
  for (std::size_t j = 0; j < x.cols; ++j) {
    if (max_magnitudes[j] > 0) prescaling_exponents_[j] = arith::get_top_bit(max_magnitudes[j]);
  }
  if (scaling == Scaling::uniform) exponent_ = prescaling_exponents_[0];
  divide_by_powers_of_two();
}

void ScaledMatrix::allocate_prescaled() {
  const auto rows = static_cast<double>(input_.rows);
  const auto stride = static_cast<double>(linalg::choose_stride(input_.cols));
  prescaled_memory_ = MemoryReservation(call_, 8 * rows * stride, "scaling");
  prescaled_ = linalg::Matrix(call_, input_.rows, input_.cols);
}

void ScaledMatrix::divide_by_powers_of_two() {
  const MatrixView<double> x = input_;
  allocate_prescaled();
  visit_entries(call_, x, [&](std::size_t i, std::size_t j) {
    if (is_symmetric_ && j > i) return;
    const int exponent = prescaling_exponents_[j] + (is_symmetric_ ? prescaling_exponents_[i] : 0);
    prescaled_(i, j) = arith::scale_by_power_of_two(x(i, j), -exponent);
  });
  tall_ = is_transposed_ ? prescaled_.view().transposed() : prescaled_.view();
}

/// For the columns of X, under the weights that have been set so far.
std::vector<double> ScaledMatrix::compute_squared_column_norms() const {
  if (is_transposed_) {
    std::vector<double> squared_norms(rows());
    sum_over_blocks(0, 0, [&](linalg::Block, linalg::Block block, std::size_t first_row) {
      copy_rows(block, first_row);
      for (std::size_t i = 0; i < block.rows; ++i) {
        squared_norms[first_row + i] = linalg::dot(call_, block.row(i), block.row(i), block.cols);
      }
    });
    return squared_norms;
  }
  const linalg::Matrix sums = sum_over_blocks(
      1, cols(), [&](linalg::Block sum, linalg::Block block, std::size_t first_row) {
        copy_rows(block, first_row);
        linalg::add_column_squares(call_, block, sum.data);
      });
  return {sums.data, sums.data + cols()};
}

std::size_t ScaledMatrix::rows_per_block() const {
  // A quarter of the rows limits the working memory.
  return std::clamp(simd::pad_count(rows() / 4), 4 * simd::kMaxLanes, linalg::kProductBlockTerms);
}

std::size_t ScaledMatrix::count_sum_roundings() const {
  return std::min(rows(), rows_per_block() + block_count() + kMaxPartialSums);
}

// The partial sums depend only on the shape. Their number is a power of two, which the usual
// numbers of threads divide.
linalg::Matrix ScaledMatrix::sum_over_blocks(std::size_t sum_rows, std::size_t sum_cols,
                                             BlockTerm term) const {
  const std::size_t block_rows = rows_per_block(), blocks = block_count();
  const std::size_t partial_count = std::bit_floor(
      std::clamp<std::size_t>(rows() / (4 * std::max(cols(), block_rows)), 1, kMaxPartialSums));
  std::vector<linalg::Matrix> partial_sums(partial_count);
  call_.parallel_for(partial_count, [&](std::size_t index, std::size_t) {
    partial_sums[index] = linalg::Matrix(call_, sum_rows, sum_cols);
    const linalg::Matrix scratch(std::min(block_rows, rows()), cols());
    for (std::size_t block = index; block < blocks; block += partial_count) {
      const std::size_t first_row = block * block_rows;
      term(partial_sums[index], scratch.top_rows(std::min(block_rows, rows() - first_row)),
           first_row);
      call_.poll();
    }
  });
  linalg::Matrix& total = partial_sums[0];
  for (std::size_t index = 1; index < partial_count; ++index) {
    linalg::axpy(call_, 1, partial_sums[index].data, total.data, sum_rows * total.stride);
  }
  return std::move(total);
}

void ScaledMatrix::copy_scaled_rows(linalg::Block out, std::size_t first_row,
                                    const double* row_factors, const double* col_factors) const {
  VERIKERN_ASSERT(first_row + out.rows <= rows() && out.cols == cols());
  // A symmetric matrix is stored only up to the diagonal.
  linalg::copy_scaled(
      call_, out,
      linalg::get_submatrix(tall_, first_row, 0, out.rows, is_symmetric_ ? first_row : cols()),
      row_factors, col_factors);
  if (!is_symmetric_) return;
  linalg::copy_with_symmetric_factors(
      call_, out.submatrix(0, first_row, out.rows, out.rows),
      linalg::get_submatrix(tall_, first_row, first_row, out.rows, out.rows), row_factors);
  const std::size_t stored_cols = first_row + out.rows;
  if (stored_cols == cols()) return;
  const MatrixView<double> right_part = linalg::get_submatrix(
      tall_.transposed(), first_row, stored_cols, out.rows, cols() - stored_cols);
  linalg::copy_scaled(call_, out.columns_from(stored_cols), right_part, row_factors,
                      col_factors + stored_cols);
}

void ScaledMatrix::copy_rows(linalg::Block out, std::size_t first_row) const {
  copy_scaled_rows(out, first_row, get_weights_from(row_weights_, first_row),
                   get_weights_from(col_weights_, 0));
}

linalg::Matrix ScaledMatrix::copy_columns(linalg::IndexSpan indices) const {
  linalg::Matrix columns(call_, indices.size(), input_.rows);
  // Each run of consecutive indices is one copy.
  for (std::size_t first = 0, end = 1; first < indices.size(); first = end++) {
    while (end < indices.size() && indices[end] == indices[end - 1] + 1) ++end;
    const linalg::Block run = columns.submatrix(first, 0, end - first, columns.cols);
    if (is_transposed_ || is_symmetric_) {
      copy_rows(run, indices[first]);
    } else {
      linalg::copy_scaled(
          call_, run,
          linalg::get_submatrix(tall_.transposed(), indices[first], 0, run.rows, rows()),
          &col_weights_[indices[first]]);
    }
  }
  return columns;
}

// The powers of two of the weights multiply X, exactly. Their significands multiply v and the
// image.
arith::UpperBound ScaledMatrix::multiply_rows_accurately(linalg::Block image, linalg::Block scratch,
                                                         std::size_t first_row,
                                                         linalg::Block v) const {
  const SplitWeights row_weights(get_weights_from(row_weights_, first_row), scratch.rows);
  const SplitWeights col_weights(get_weights_from(col_weights_, 0), cols());
  copy_scaled_rows(scratch, first_row, get_weights_from(row_weights.powers, 0),
                   get_weights_from(col_weights.powers, 0));
  const arith::UpperBound product_error = linalg::multiply_accurately(
      call_, image, scratch, v, {.row_factors = get_weights_from(col_weights.significands, 0)});
  if (!row_weights_.empty()) {
    linalg::copy_scaled(call_, image, image.view(), row_weights.significands.data());
  }
  // A factor below 2 for the significands of the rows, and 1 more for underflow in scaling X.
  return arith::UpperBound(3 * product_error);
}

}  // namespace verikern::fast::decision
