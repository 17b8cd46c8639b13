// See Lemma (covariance-factor) in docs/theory/random.md.
#include "random/covariance.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/arguments.hpp"
#include "decision/decision.hpp"
#include "linalg/copy.hpp"
#include "linalg/definite.hpp"
#include "linalg/matrix.hpp"
#include "linalg/scaling.hpp"
#include "random/comparison_bound.hpp"
#include "random/precise_factor.hpp"

namespace verikern::fast::random {
namespace {

using linalg::reproducible::LowerTriangle;

/// Returns true only if `cov` is finite and positive definite.
bool verify_definite_in_doubles(Call& call, MatrixView<double> cov,
                                const std::vector<int>& exponents) {
  call.record_tier("random.shifted_cholesky");
  const auto order = static_cast<double>(cov.rows);
  call.check_budget(13 * order * (order + 16), 0, "proving cov positive definite");
  const linalg::Matrix scaled = linalg::make_scaled_symmetric(call, cov, exponents);
  // The margin covers underflow in the scaling.
  return linalg::verify_positive_definite(call, scaled, {scaled}, arith::kUnderflowBound);
}

/// `failed_row` is the result of the factorization in doubles.
[[noreturn]] void reject_indefinite(MatrixView<double> cov, std::size_t failed_row) {
  for (std::size_t i = 0; i < cov.rows; ++i) {
    if (cov(i, i) > 0) continue;
    fail(Status::not_positive_definite,
         "cov is not positive definite: it is %g at row %zu, column %zu", cov(i, i), i, i);
  }
  if (failed_row < cov.rows) {
    fail(Status::not_positive_definite,
         "cov is not positive definite: its Cholesky factorization breaks down at row %zu",
         failed_row);
  }
  fail(Status::not_positive_definite,
       "cov is not positive definite in exact arithmetic, although its Cholesky factorization in "
       "doubles succeeds");
}

/// The factorization in doubles of cov_ij * 2^(exponents_i + exponents_j). With its diagonal in
/// [1, 4), a positive definite matrix cannot overflow.
class ScaledFactorization {
 public:
  ScaledFactorization(Call& call, MatrixView<double> cov, const std::vector<int>& exponents)
      : scales_(cov.rows), factor_(call, cov.rows) {
    for (std::size_t i = 0; i < cov.rows; ++i) scales_[i] = arith::make_power_of_two(exponents[i]);
    for (std::size_t first = 0; first < cov.rows; first += LowerTriangle::kPanelRows) {
      const linalg::Block panel = factor_.get_transposed_panel(first);
      linalg::copy_scaled(call, panel,
                          linalg::get_submatrix(cov.transposed(), 0, first, panel.rows, panel.cols),
                          scales_.data(), &scales_[first]);
      if (first * first > linalg::kEntriesPerPoll) call.poll();
    }
    for (std::size_t i = 0; i < cov.rows; ++i) trace_ += factor_(i, i);
    failed_row_ = linalg::reproducible::factor_cholesky(call, factor_);
  }

  /// The first row whose pivot is not positive, or the order if there is none.
  std::size_t failed_row() const { return failed_row_; }

  /// That of the scaled matrix, as computed.
  double trace() const { return trace_; }

  const LowerTriangle& get_factor() const { return factor_; }
  void replace_factor(LowerTriangle factor) { factor_ = std::move(factor); }

  /// Returns the factor of `cov` itself.
  LowerTriangle unscale_factor(Call& call) && {
    for (double& scale : scales_) scale = 1 / scale;
    for (std::size_t first = 0; first < factor_.order(); first += LowerTriangle::kPanelRows) {
      const linalg::Block panel = factor_.get_transposed_panel(first);
      linalg::copy_scaled(call, panel, panel.view(), nullptr, &scales_[first]);
      if (first * first > linalg::kEntriesPerPoll) call.poll();
    }
    return std::move(factor_);
  }

 private:
  Buffer<double> scales_;
  LowerTriangle factor_;
  double trace_ = 0;
  std::size_t failed_row_;
};

/// For a matrix that is nearly singular or invalid. `cov` must not change during the call, since
/// factor_in_fixed_point does not terminate on a matrix that is not positive definite.
LowerTriangle factor_with_exact_decision(Call& call, MatrixView<double> cov) {
  call.record_tier("random.inertia");
  const bool is_definite = decision::is_positive_definite(call, cov, "cov");
  const std::vector<int> exponents = linalg::compute_diagonal_exponents(cov);
  ScaledFactorization factorization(call, cov, exponents);
  if (!is_definite) reject_indefinite(cov, factorization.failed_row());
  if (factorization.failed_row() < cov.rows) {
    factorization.replace_factor(factor_in_fixed_point(call, cov, exponents));
  }
  return std::move(factorization).unscale_factor(call);
}

}  // namespace

void check_covariance_budget(Call& call, MatrixView<double> cov, std::size_t output_rows) {
  require_square(cov, "cov");
  const auto order = static_cast<double>(cov.rows);
  const double total_rows = order + static_cast<double>(output_rows);
  call.check_budget(8 * order * total_rows, order * order * total_rows,
                    "the covariance with its output");
}

LowerTriangle factor_covariance(Call& call, MatrixView<double> cov) {
  if (cov.rows == 0) return LowerTriangle(call, 0);
  const std::vector<int> exponents = linalg::compute_diagonal_exponents(cov);
  if (ScaledFactorization factorization(call, cov, exponents);
      factorization.failed_row() == cov.rows &&
      (verify_definite_from_factor(call, factorization.get_factor(), factorization.trace()) ||
       verify_definite_in_doubles(call, cov, exponents))) {
    return std::move(factorization).unscale_factor(call);
  }
  return factor_with_exact_decision(call, linalg::make_symmetric(call, cov).view());
}

Buffer<double> unpack_factor(Call& call, const LowerTriangle& factor) {
  const std::size_t order = factor.order();
  Buffer<double> square(order * order);
  for (std::size_t first = 0; first < order; first += LowerTriangle::kPanelRows) {
    const MatrixView<double> rows = factor.get_transposed_panel(first).view().transposed();
    for (std::size_t i = first; i < first + rows.rows; ++i) {
      std::fill_n(&square[i * order] + rows.cols, order - rows.cols, 0.0);
    }
    linalg::copy_scaled(call, {&square[first * order], rows.rows, rows.cols, order}, rows);
    if (first * order > linalg::kEntriesPerPoll) call.poll();
  }
  return square;
}

}  // namespace verikern::fast::random
