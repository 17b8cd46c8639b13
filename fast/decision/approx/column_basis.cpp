// Block Gram-Schmidt. A projection is repeated if it cancels much of a column: J. W. Daniel, W. B.
// Gragg, L. Kaufman and G. W. Stewart, "Reorthogonalization and stable algorithms for updating the
// Gram-Schmidt QR factorization", Mathematics of Computation 30(136), 1976.
#include "decision/approx/column_basis.hpp"

#include <algorithm>
#include <utility>

#include "core/polling.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/product.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::decision::approx {
namespace {

constexpr std::size_t kBasisBatchColumns = 48;

double compute_norm(Call& call, const double* x, std::size_t size) {
  return std::sqrt(linalg::dot(call, x, x, size));
}

}  // namespace

ColumnBasis::ColumnBasis(Call& call, const ScaledMatrix& z, std::size_t capacity)
    : call_(call), z_(z) {
  const MatrixView<double> x = z.input();
  const auto rows = static_cast<double>(x.rows + 2 * simd::kMaxLanes);
  const auto count = static_cast<double>(capacity);
  // Only a second batch is copied twice.
  const auto batch_rows =
      static_cast<double>(x.cols > kBasisBatchColumns ? 2 * kBasisBatchColumns : x.cols);
  call.check_budget(8 * (rows * (count + batch_rows) + count * (count + 3 * kBasisBatchColumns)) +
                        40 * static_cast<double>(x.cols),
                    0, "selecting droppable columns");
  q_transposed_ = linalg::Matrix(call, capacity, x.rows);
  r_ = linalg::Matrix(call, capacity, capacity);
  corrections_ = Buffer<double>(capacity);
}

/// Removes from each row of `batch` its part in the span of Q. Returns the coordinates of those
/// parts, one in each column.
linalg::Matrix ColumnBasis::project_batch(linalg::Block batch) const {
  const MatrixView<double> q = q_transposed().view().transposed();
  linalg::Matrix total(call_, q.cols, batch.rows);
  if (q.cols == 0) return total;
  const linalg::Matrix columns = linalg::copy_matrix(call_, batch.view().transposed());
  for (int pass = 0; pass < 2; ++pass) {
    const linalg::Matrix coordinates(call_, q.cols, batch.rows);
    linalg::add_product(call_, coordinates, q.transposed(), columns);
    linalg::add_product(call_, columns, q, coordinates, {.subtract = true});
    linalg::axpy(call_, 1, coordinates.data, total.data, total.rows * total.stride);
  }
  linalg::copy_scaled(call_, batch, columns.view().transposed());
  return total;
}

/// As project_batch, for one column that is orthogonal to Q before index `first`. Returns the norm
/// of what remains.
double ColumnBasis::project_column(std::size_t first, double* column, double* coordinates) const {
  constexpr int kMaxPasses = 3;
  const std::size_t size = q_transposed_.cols;
  double norm = compute_norm(call_, column, size);
  for (int pass = 0; pass < kMaxPasses; ++pass, first = 0) {
    // All the coordinates first, so that no dot product waits for the previous update.
    const std::size_t count = selected_.size() - first;
    for_each_polled_index(call_, count, size, [&](std::size_t k) {
      corrections_[k] = linalg::dot(call_, q_transposed_.row(first + k), column, size);
    });
    for_each_polled_index(call_, count, size, [&](std::size_t k) {
      linalg::axpy(call_, -corrections_[k], q_transposed_.row(first + k), column, size);
      coordinates[first + k] += corrections_[k];
    });
    const double previous_norm = std::exchange(norm, compute_norm(call_, column, size));
    if (!(norm < previous_norm / 2 && norm > previous_norm * kCombinationNoise)) break;
  }
  return norm;
}

/// Overwrites `coordinates` with the coefficients on the selected columns.
ColumnSeparation ColumnBasis::measure_separation(double norm, double distance,
                                                 double* coordinates) const {
  if (!(distance > kCombinationNoise * norm)) return {distance, distance, true};
  linalg::solve_upper(call_, r(), coordinates);
  double squared_coefficients = 1, squared_terms = norm * norm;
  for (std::size_t k = 0; k < selected_.size(); ++k) {
    const double term = coordinates[k] * selected_norms_[k];
    squared_coefficients += coordinates[k] * coordinates[k];
    squared_terms += term * term;
  }
  return {distance, distance / std::sqrt(squared_coefficients),
          !(distance > kCombinationNoise * std::sqrt(squared_terms))};
}

void ColumnBasis::scan_columns(linalg::IndexSpan candidates,
                               FunctionRef<ColumnChoice(const ColumnSeparation&)> choose) {
  std::vector<double> coordinates(simd::pad_count(r_.rows)), coefficients,
      norms(kBasisBatchColumns);
  for (std::size_t first = 0; first < candidates.size(); first += kBasisBatchColumns) {
    const linalg::Matrix batch = z_.copy_columns(
        candidates.subspan(first, std::min(kBasisBatchColumns, candidates.size() - first)));
    for (std::size_t j = 0; j < batch.rows; ++j) {
      norms[j] = compute_norm(call_, batch.row(j), batch.cols);
    }
    const linalg::Matrix batch_coordinates = project_batch(batch);
    for (std::size_t j = 0; j < batch.rows; ++j) {
      std::ranges::fill(coordinates, 0.0);
      for (std::size_t k = 0; k < batch_coordinates.rows; ++k) {
        coordinates[k] = batch_coordinates(k, j);
      }
      const double distance =
          project_column(batch_coordinates.rows, batch.row(j), coordinates.data());
      coefficients = coordinates;
      const ColumnChoice choice =
          choose(measure_separation(norms[j], distance, coefficients.data()));
      if (choice == ColumnChoice::stop) return;
      if (choice == ColumnChoice::skip) continue;
      const std::size_t index = selected_.size();
      VERIKERN_ASSERT(index < r_.rows);
      linalg::axpy(call_, 1 / distance, batch.row(j), q_transposed_.row(index), batch.cols);
      for (std::size_t k = 0; k < index; ++k) r_(k, index) = coordinates[k];
      r_(index, index) = distance;
      selected_.push_back(candidates[first + j]);
      selected_norms_.push_back(norms[j]);
    }
    call_.poll();
  }
}

}  // namespace verikern::fast::decision::approx
