// The a priori bounds on the factors and their inverses follow S. Oishi and S. M. Rump, "Fast
// verification of solutions of matrix equations", Numerische Mathematik 90, 2002.
#include "decision/linear_system/factorization.hpp"

#include <algorithm>

#include "arith/error_bounds.hpp"
#include "linalg/blas1.hpp"
#include "linalg/magnitudes.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::decision {
namespace {

using linalg::bound_magnitude_product;
using linalg::bound_transposed_magnitude_product;
using linalg::Structure;

std::vector<double> make_padded_vector(std::size_t size, double value) {
  std::vector<double> v(simd::pad_count(size));
  std::fill_n(v.begin(), size, value);
  return v;
}

}  // namespace

ColumnBall make_point_ball(linalg::Block entries) {
  return {entries, {}, make_padded_vector(entries.cols, arith::kUnderflowBound)};
}

Factorization::Factorization(Call& call, linalg::Block a, double min_pivot)
    : factors(linalg::factor_lu(call, a, min_pivot)),
      lower_inverse_transposed(linalg::invert_upper(call, factors.lower_transposed)),
      upper_inverse(linalg::invert_upper(call, factors.upper)) {
  const std::vector<double> ones = make_padded_vector(a.rows, 1);
  lower_inverse_sums = bound_lower_inverse_product(call, ones);
  upper_inverse_sums = bound_magnitude_product(call, upper_inverse, Structure::upper, ones);
  lower_product_sums = bound_lower_inverse_product(
      call,
      bound_transposed_magnitude_product(call, factors.lower_transposed, Structure::upper, ones));
  upper_product_sums =
      bound_magnitude_product(call, factors.upper, Structure::upper, upper_inverse_sums);
  // The row sums of |X| |L| are at least those of |X| and of |L|.
  is_in_safe_range =
      std::max({std::ranges::max(lower_product_sums), std::ranges::max(upper_inverse_sums),
                std::ranges::max(bound_magnitude_product(call, factors.upper, Structure::upper,
                                                         ones))}) < 0x1p200;
}

std::vector<double> Factorization::bound_lower_inverse_product(Call& call,
                                                               const std::vector<double>& v) const {
  return bound_transposed_magnitude_product(call, lower_inverse_transposed, Structure::upper, v);
}

std::optional<std::vector<double>> bound_inverse(Call& call, const ColumnBall& m,
                                                 const Factorization& factorization) {
  constexpr double kMaxDefect = 0.875;
  if (factorization.factors.is_perturbed || !factorization.is_in_safe_range) return std::nullopt;
  const std::size_t order = m.high.rows;
  // Lemma (lu-residual), and two more roundings for m.low.
  const double gamma = arith::bound_relative_error(order + 4);
  const double lower_inverse_norm = std::ranges::max(factorization.lower_inverse_sums);
  const double lower_defect = gamma * std::ranges::max(factorization.lower_product_sums);
  const double upper_defect = gamma * std::ranges::max(factorization.upper_product_sums);
  const std::vector<double> residual_sums = factorization.bound_lower_inverse_product(
      call, bound_transposed_magnitude_product(call, factorization.factors.lower_transposed,
                                               Structure::upper, factorization.upper_product_sums));
  const double radius_sum = arith::bound_sum(
      linalg::dot(call, m.radii.data(), factorization.upper_inverse_sums.data(), order), order);
  const double defect = arith::inflate_upper_bound(
      lower_defect + upper_defect + lower_defect * upper_defect +
      gamma * std::ranges::max(residual_sums) + lower_inverse_norm * radius_sum);
  if (!(defect < kMaxDefect)) return std::nullopt;
  std::vector<double> weights = factorization.upper_inverse_sums;
  for (std::size_t i = 0; i < order; ++i) {
    weights[i] = arith::inflate_upper_bound(weights[i] * lower_inverse_norm / (1 - defect));
  }
  return weights;
}

}  // namespace verikern::fast::decision
