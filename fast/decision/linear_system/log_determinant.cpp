// The determinant of the factors, corrected to first order in their residual. See Lemma
// (log-determinant) in docs/theory/linear_system.md, and S. M. Rump, "Verified bounds for the
// determinant of real or complex point or interval matrices", Journal of Computational and Applied
// Mathematics 372, 2020.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "arith/error_bounds.hpp"
#include "core/arguments.hpp"
#include "decision/linear_system/fixed_point.hpp"
#include "decision/linear_system/linear_system.hpp"
#include "decision/linear_system/preconditioning.hpp"
#include "exact/rank.hpp"
#include "linalg/accurate_residual.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/magnitudes.hpp"
#include "linalg/norms.hpp"
#include "linalg/product.hpp"

namespace verikern::fast::decision {
namespace {

using linalg::Matrix;
using linalg::Structure;

/// The documented width, relative to max(1, |log |det||), with a margin for rounding.
constexpr double kMaxRelativeWidth = 0.99e-10;
/// The lemma's limit on both of its norms.
constexpr double kMaxPerturbation = 0.25;
/// A residual in working precision takes a third of the time of an accurate one, and gives a wider
/// interval. It is tried from this order on.
constexpr std::size_t kMinPlainOrder = 256;
/// Shorter sums have a smaller error bound, and make the product slower.
constexpr std::size_t kChunkTerms = 64;

void check_determinant_budget(Call& call, MatrixView<double> a, double matrix_count) {
  const auto order = static_cast<double>(a.rows);
  const double panel_bytes =
      64 * std::min(static_cast<double>(call.threads()), order) + 8 * kChunkTerms;
  call.check_budget(order * (8 * matrix_count * (order + 32) + panel_bytes),
                    2 * order * order * order, "enclose_log_determinant");
}

double bound_vector_norm(Call& call, const std::vector<double>& v) {
  return arith::bound_norm(linalg::dot(call, v.data(), v.data(), v.size()), v.size());
}

/// The error radii rows[i] * cols[j], both padded.
struct OuterRadii {
  std::vector<double> rows, cols;
};

/// Entry (i, j) of X P m - U is within its radius, and 4 n + 4 roundings, of entries(i, j).
struct Residual {
  Matrix entries;
  OuterRadii radii;
};

std::vector<double> bound_column_norms(Call& call, linalg::Block a) {
  std::vector<double> norms(simd::pad_count(a.cols));
  linalg::add_column_squares(call, a, norms.data());
  for (std::size_t j = 0; j < a.cols; ++j) norms[j] = arith::bound_norm(norms[j], a.rows);
  return norms;
}

/// c += X P b, with at most kChunkTerms + ceil(n / kChunkTerms) roundings in a term.
void add_reduced_rows(Call& call, linalg::Block c, const Factorization& factorization,
                      linalg::Block b) {
  const MatrixView<double> x = factorization.lower_inverse_transposed.view().transposed();
  const Matrix chunk(std::min(kChunkTerms, b.rows), b.cols);
  for (std::size_t first = 0; first < b.rows; first += kChunkTerms) {
    const std::size_t count = std::min(kChunkTerms, b.rows - first), height = b.rows - first;
    for (std::size_t k = 0; k < count; ++k) {
      std::copy_n(b.row(factorization.factors.row_order[first + k]), b.cols, chunk.row(k));
    }
    linalg::add_product(call, c.submatrix(first, 0, height, c.cols),
                        linalg::get_submatrix(x, first, first, height, count),
                        chunk.top_rows(count));
  }
}

/// For compute_plain_residual, by the Cauchy-Schwarz inequality. m.low is empty.
OuterRadii bound_plain_radii(Call& call, const ColumnBall& m, const Factorization& factorization) {
  const std::size_t order = m.high.rows;
  const double gamma = arith::bound_relative_error(kChunkTerms + order / kChunkTerms + 1);
  OuterRadii radii{bound_column_norms(call, factorization.lower_inverse_transposed),
                   bound_column_norms(call, m.high)};
  for (std::size_t j = 0; j < order; ++j) {
    radii.cols[j] =
        arith::inflate_upper_bound(gamma * radii.cols[j] + static_cast<double>(order) * m.radii[j]);
  }
  return radii;
}

Matrix compute_plain_residual(Call& call, const ColumnBall& m, const Factorization& factorization) {
  Matrix residual(call, m.high.rows, m.high.cols);
  add_reduced_rows(call, residual, factorization, m.high);
  linalg::axpy(call, -1, factorization.factors.upper.data, residual.data,
               residual.rows * residual.stride);
  return residual;
}

Residual compute_accurate_residual(Call& call, const ColumnBall& m,
                                   const Factorization& factorization) {
  const std::size_t order = m.high.rows;
  const Matrix permuted(call, order, order);
  linalg::permute_rows(call, permuted, factorization.factors, m.high);
  Matrix residual(call, order, order);
  linalg::axpy(call, -1, factorization.factors.upper.data, residual.data, order * residual.stride);
  std::vector<double> errors = linalg::add_product_accurately(
      call, residual,
      linalg::copy_matrix(call, factorization.lower_inverse_transposed.view().transposed()),
      permuted, {.lower_left_factor = true});
  std::vector<double> low_maxima(order);
  if (m.low.data != nullptr) {
    add_reduced_rows(call, residual, factorization, m.low);
    low_maxima = linalg::find_column_maxima(call, m.low);
  }
  // Each row sum of |X| is at least 1.
  const double gamma = arith::bound_relative_error(4 * order + 4);
  for (std::size_t j = 0; j < order; ++j) {
    errors[j] = arith::inflate_upper_bound(errors[j] + m.radii[j] + gamma * low_maxima[j]);
  }
  return {std::move(residual), {factorization.lower_inverse_sums, std::move(errors)}};
}

/// Returns the trace of e y for an upper triangular y, with at most 2 n roundings in a term.
double compute_trace(Call& call, linalg::Block e, linalg::Block y) {
  double trace = 0;
  for (std::size_t first = 0; first < e.rows; first += simd::kMaxLanes) {
    const std::size_t end = std::min(e.rows, first + simd::kMaxLanes);
    double diagonal[simd::kMaxLanes] = {};
    for (std::size_t j = 0; j < end; ++j) {
      for (std::size_t i = first; i < end; ++i) diagonal[i - first] += e(i, j) * y(j, i);
    }
    for (const double entry : diagonal) trace += entry;
    call.poll();
  }
  return trace;
}

/// Lemma (log-determinant) for one factorization, and for any residual of it.
class DeterminantVerifier {
 public:
  /// The results are for `factor` times the determinant of the matrix that was factored.
  DeterminantVerifier(Call& call, const Factorization& factorization, ScaledProduct factor)
      : call_(call),
        factorization_(factorization),
        order_(factorization.upper_inverse.rows),
        product_(factor),
        inverse_defect_(
            arith::inflate_upper_bound(arith::bound_relative_error(order_ + 1) *
                                       bound_vector_norm(call, factorization.upper_product_sums))) {
    if (!is_applicable()) return;
    product_.multiply(factorization.factors.permutation_sign);
    for (std::size_t i = 0; i < order_; ++i) product_.multiply(factorization.factors.upper(i, i));
  }

  bool is_applicable() const {
    return factorization_.is_in_safe_range && inverse_defect_ <= kMaxPerturbation;
  }

  /// Whether a residual with these radii could give a narrow enclosure.
  bool are_radii_small(const OuterRadii& radii) const {
    return enclose_if_narrow(radii, 0, 0).has_value();
  }

  std::optional<SignedLogarithm> enclose_if_narrow(const Residual& residual) const {
    const std::vector<double> row_sums = linalg::bound_magnitude_product(
        call_, residual.entries, Structure::full, factorization_.upper_inverse_sums);
    return enclose_if_narrow(residual.radii, bound_vector_norm(call_, row_sums),
                             compute_trace(call_, residual.entries, factorization_.upper_inverse));
  }

 private:
  std::optional<SignedLogarithm> enclose_if_narrow(const OuterRadii& radii, double residual_norm,
                                                   double trace) const {
    VERIKERN_ASSERT(is_applicable());
    const std::vector<double> weights = linalg::bound_transposed_magnitude_product(
        call_, factorization_.upper_inverse, Structure::upper, radii.cols);
    const double gamma = arith::bound_relative_error(6 * order_ + 4);
    const double perturbation = arith::inflate_upper_bound((1 + gamma) * residual_norm +
                                                           bound_vector_norm(call_, radii.rows) *
                                                               bound_vector_norm(call_, weights));
    if (!(perturbation <= kMaxPerturbation)) return std::nullopt;
    const double trace_error =
        arith::bound_sum(linalg::dot(call_, radii.rows.data(), weights.data(), order_), order_) +
        gamma * std::sqrt(static_cast<double>(order_)) * residual_norm;
    const SignedLogarithm result = product_.enclose_logarithm(
        trace, arith::UpperBound(arith::inflate_upper_bound(
                   trace_error + 1.5 * perturbation * (inverse_defect_ + perturbation))));
    const double max_width = kMaxRelativeWidth * std::max({1.0, result.lower, -result.upper});
    return result.upper - result.lower <= max_width ? std::optional(result) : std::nullopt;
  }

  Call& call_;
  const Factorization& factorization_;
  std::size_t order_;
  ScaledProduct product_;
  double inverse_defect_;
};

/// Encloses the logarithm of `factor` times the determinant of m, if the result is narrow enough.
std::optional<SignedLogarithm> enclose_by_factors(Call& call, const ColumnBall& m,
                                                  const Factorization& factorization,
                                                  ScaledProduct factor) {
  const DeterminantVerifier verifier(call, factorization, factor);
  if (!verifier.is_applicable()) return std::nullopt;
  if (m.high.rows >= kMinPlainOrder && m.low.data == nullptr) {
    OuterRadii radii = bound_plain_radii(call, m, factorization);
    if (verifier.are_radii_small(radii)) {
      call.record_tier("decision.plain_residual");
      const auto result = verifier.enclose_if_narrow(
          {compute_plain_residual(call, m, factorization), std::move(radii)});
      if (result) return result;
    }
  }
  if (!verifier.are_radii_small({factorization.lower_inverse_sums, m.radii})) return std::nullopt;
  return verifier.enclose_if_narrow(compute_accurate_residual(call, m, factorization));
}

/// Returns e such that the determinant is 2^e times that of the equilibrated matrix.
std::int64_t sum_exponents(const EquilibratedMatrix& a) {
  return std::accumulate(a.row_exponents.begin(), a.row_exponents.end(), std::int64_t{0}) +
         std::accumulate(a.col_exponents.begin(), a.col_exponents.end(), std::int64_t{0});
}

std::optional<SignedLogarithm> enclose_in_floating_point(Call& call, const EquilibratedMatrix& a,
                                                         FunctionRef<bool()> is_singular) {
  call.record_tier("decision.lu");
  ScaledProduct scale;
  scale.scale_by_power_of_two(sum_exponents(a));
  std::optional<Factorization> factorization(std::in_place, call, a.entries, kMinEquilibratedPivot);
  // L is not used again, and the residual then takes its memory without page faults.
  factorization->factors.lower_transposed = {};
  std::optional<SignedLogarithm> result =
      enclose_by_factors(call, make_point_ball(a.entries), *factorization, scale);
  if (result) return result;
  auto preconditioner =
      approx::propose_right_preconditioner(std::move(factorization->upper_inverse));
  factorization.reset();  // lowers the peak memory

  if (is_singular()) return SignedLogarithm{0, -HUGE_VAL, -HUGE_VAL};
  const auto try_finish = [&](const PreconditionedMatrix& matrix) {
    // Lemma (right-preconditioning): det a = det(a v) / det v.
    ScaledProduct factor = scale;
    for (std::size_t i = 0; i < matrix.v.rows; ++i) factor.divide(matrix.v(i, i));
    result = enclose_by_factors(call, matrix.product, matrix.factorization, factor);
    return result.has_value();
  };
  run_preconditioned(call, a.entries, std::move(preconditioner), try_finish);
  return result;
}

}  // namespace

SignedLogarithm enclose_log_determinant(Call& call, MatrixView<double> a) {
  require_square(a, "a");
  if (a.rows == 0) return {1, 0, 0};
  check_determinant_budget(call, a, 8);
  const EquilibratedMatrix scaled = equilibrate_matrix(call, a);
  std::optional<Snapshot> exact_a;
  const auto is_singular = [&] {
    check_determinant_budget(call, a, 13);
    exact_a = Snapshot::copy_general(call, a, "a");
    return exact::compute_rank(call, exact_a->view()) < a.rows;
  };
  if (const auto result = enclose_in_floating_point(call, scaled, is_singular)) return *result;

  call.consume_work(2 * std::pow(static_cast<double>(a.rows), 3), "enclose_log_determinant");
  if (const auto result = enclose_in_floating_point(
          call, equilibrate_by_matching(call, exact_a.value(), scaled), [] { return false; })) {
    return *result;
  }

  auto [determinant, error] = compute_determinant_in_fixed_point(call, {exact_a.value(), scaled});
  determinant.scale_by_power_of_two(sum_exponents(scaled));
  return determinant.enclose_logarithm(0, error);
}

}  // namespace verikern::fast::decision
