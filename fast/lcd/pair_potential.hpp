// The term of the distance for two points at squared distance z. With x = z / (4 b_max^2) it is
// (b_max^2 / 2) E2(x), whose constant part cancels against the other terms: Lemma (pair-potential).
//
// U. D. Hanebeck, "Optimal reduction of multivariate Dirac mixture densities",
// at - Automatisierungstechnik, 2015.
#pragma once

#include <array>
#include <cstddef>

#include "arith/error_free.hpp"

namespace verikern::fast::lcd {

constexpr arith::Rounded<double> kLn2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
constexpr arith::Rounded<double> kEulerMinusOne = {-0x1.b0ee6072093cep-2, -0x1.6cb90701fbfabp-58};

/// The power series are used up to this x, and the continued fraction of E1 above it.
constexpr double kMaxSeriesArgument = 2;

/// The potential is z (ln(z / z0) + offset + S(x)) / 8, and eight times its derivative is
/// ln(z / z0) + offset + 1 + T(x), with S = sum (-x)^m / (m (m+1)!) and T = sum (-x)^m / (m m!).
struct PairPotential {
  /// The compact form. It omits kappa z / 8, whose sum depends only on norms and means, so that it
  /// does not grow with b_max. Requires is_compact_form_valid(b_max, max_z).
  static PairPotential make_compact(double b_max, int log2_z0, double max_z);
  /// The bounded form, (b_max^2 / 2) (E2(x) - 1), which is valid for every z.
  static PairPotential make_bounded(double b_max, double max_z);

  bool is_bounded;
  /// 4 b_max^2.
  double z_scale;
  int log2_z0;
  double offset;
  std::size_t series_length;
  /// Whether update_squared_norms clamped no coordinate.
  bool are_norms_unclamped;
};

/// Returns ln(z0 / (4 b_max^2)) + Euler's constant - 1.
double compute_kappa(double b_max, int log2_z0);

/// `max_z` is an upper bound on the squared distance between any two points.
inline bool is_compact_form_valid(double b_max, double max_z) {
  return max_z <= kMaxSeriesArgument * 4 * b_max * b_max;
}

/// Returns the integer nearest to log2(z), for z > 0.
int round_log2(double z);

/// Returns the log2_z0 that keeps ln(z / z0) small for a typical pair, whose z is twice the
/// target's total variance.
int select_log2_z0(double total_variance);

struct SeriesCoefficients {
  double value, slope;
};

/// Entry m - 1 holds the coefficients of x^m in S and T: Lemma (pair-series).
inline constexpr auto kPairSeries = [] {
  std::array<SeriesCoefficients, 23> series{};
  double signed_factorial = 1;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const auto m = static_cast<double>(i + 1);
    signed_factorial *= -m;
    series[i] = {1 / (m * (m + 1) * signed_factorial), 1 / (m * signed_factorial)};
  }
  return series;
}();

}  // namespace verikern::fast::lcd
