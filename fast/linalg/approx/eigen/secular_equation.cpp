// The roots of f(x) = 1 + the sum of z_j^2 / (pole_j - x), by the "middle way" of R.-C. Li,
// "Solving secular equations stably and efficiently", LAPACK Working Note 89. The correction
// of z that makes the eigenvectors orthogonal is from M. Gu and S. C. Eisenstat, "A
// divide-and-conquer algorithm for the symmetric tridiagonal eigenproblem", SIAM Journal on Matrix
// Analysis and Applications 16(1), 1995. Each lane holds a different root.
#include "linalg/approx/eigen/secular_equation.hpp"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/approx/eigen/secular_equation.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::linalg::approx::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

/// The terms of f and of its derivative, summed separately over the poles on each side of x.
struct SecularSums {
  Vector left_value, right_value, left_slope, right_slope;
};

HWY_INLINE SecularSums evaluate_sums(std::span<const double> poles, const double* z, Vector origin,
                                     Vector offset) {
  const Vector zero = hn::Zero(kTag);
  SecularSums sums{zero, zero, zero, zero};
  for (std::size_t j = 0; j < poles.size(); ++j) {
    const Vector distance = (broadcast(poles[j]) - origin) - offset;
    const Vector ratio = broadcast(z[j]) / distance;
    const Vector term = ratio * broadcast(z[j]), slope = ratio * ratio;
    const Mask is_left = distance < zero;
    sums.left_value += hn::IfThenElseZero(is_left, term);
    sums.right_value += hn::IfThenZeroElse(is_left, term);
    sums.left_slope += hn::IfThenElseZero(is_left, slope);
    sums.right_slope += hn::IfThenZeroElse(is_left, slope);
  }
  return sums;
}

/// Returns the root in (0, gap) of c - near_weight / s + far_weight / (gap - s), as a function of
/// s. At s = t, this model has the given value, and each of its fractions has the given slope.
HWY_INLINE Vector solve_rational_model(Vector t, Vector gap, Vector value, Vector near_slope,
                                       Vector far_slope) {
  const Vector far_distance = gap - t, two = broadcast(2);
  const Vector near_weight = t * t * near_slope;
  const Vector far_weight = far_distance * far_distance * far_slope;
  const Vector c = value + t * near_slope - far_distance * far_slope;
  // c s^2 - b s + near_weight gap = 0, with the discriminant as a sum of nonnegative terms.
  const Vector b = c * gap + far_weight + near_weight;
  const Vector difference = c * gap + far_weight - near_weight;
  const Vector root = hn::Sqrt(difference * difference + broadcast(4) * near_weight * far_weight);
  const Mask is_b_positive = b > hn::Zero(kTag);
  return hn::IfThenElse(is_b_positive, two * near_weight * gap, b - root) /
         hn::IfThenElse(is_b_positive, b + root, two * c);
}

/// Finds kLanes roots. Root i is between left_ends[i] and right_ends[i].
void find_roots(std::span<const double> poles, const double* z, const double* left_ends,
                const double* right_ends, double* origins, double* offsets) {
  // Two to six iterations are usual. A nearly double root of f (x - origin) takes up to about 60.
  constexpr int kMaxIterations = 200;
  const Vector zero = hn::Zero(kTag), one = broadcast(1), half = broadcast(0.5);
  const Vector left_end = hn::LoadU(kTag, left_ends), right_end = hn::LoadU(kTag, right_ends);
  const Vector gap = right_end - left_end;

  // The root is origin + direction * t, where direction * f increases with t.
  Vector t = half * gap, t_lower = zero, t_upper = t;
  SecularSums sums = evaluate_sums(poles, z, left_end, t);
  const Mask is_origin_right = one + sums.left_value + sums.right_value < zero;
  const Vector origin = hn::IfThenElse(is_origin_right, right_end, left_end);
  const Vector direction = hn::IfThenElse(is_origin_right, hn::Neg(one), one);

  Mask is_converged = one < zero;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    const Vector value = direction * (one + sums.left_value + sums.right_value);
    t_lower = hn::IfThenElse(value < zero, t, t_lower);
    t_upper = hn::IfThenElse(value < zero, t_upper, t);
    const Vector model_root = solve_rational_model(
        t, gap, value, hn::IfThenElse(is_origin_right, sums.right_slope, sums.left_slope),
        hn::IfThenElse(is_origin_right, sums.left_slope, sums.right_slope));

    // The value at model_root is about the present value times the relative step. The iteration
    // ends when that is below the rounding error of f.
    const Vector rounding_error = broadcast(0x1p-53) * (one - sums.left_value + sums.right_value);
    const Mask is_last_step =
        hn::Abs(value * (model_root - t)) < rounding_error * hn::Min(t, model_root);
    const Mask is_bracketed = hn::And(t_lower < model_root, model_root < t_upper);
    const Vector next_t =
        hn::IfThenElse(hn::Or(is_last_step, is_bracketed), model_root, half * (t_lower + t_upper));
    t = hn::IfThenElse(is_converged, t, next_t);
    is_converged = hn::Or(is_converged, is_last_step);
    if (hn::AllTrue(kTag, is_converged)) break;
    sums = evaluate_sums(poles, z, origin, direction * t);
  }
  hn::StoreU(origin, kTag, origins);
  hn::StoreU(direction * t, kTag, offsets);
}

/// For kLanes poles j, corrected_z_j^2 is the product of (eigenvalue_i - pole_j) over all i,
/// divided by the product of (pole_i - pole_j) over i != j. Writes the magnitudes.
void compute_corrected_z(std::span<const double> poles, const SecularSolution& solution,
                         const double* lane_poles, double* magnitudes) {
  const Vector pole = hn::LoadU(kTag, lane_poles), one = broadcast(1);
  Vector product = one;
  for (std::size_t i = 0; i < poles.size(); ++i) {
    const Vector numerator =
        (broadcast(solution.origins[i]) - pole) + broadcast(solution.offsets[i]);
    const Vector denominator = broadcast(poles[i]) - pole;
    product *= numerator / hn::IfThenElse(denominator == hn::Zero(kTag), one, denominator);
  }
  hn::StoreU(hn::Sqrt(hn::Abs(product)), kTag, magnitudes);
}

/// `left_ends` and `right_ends` are padded.
void solve_secular_equation(Call& call, std::span<const double> poles, const double* z,
                            const double* left_ends, const double* right_ends,
                            SecularSolution& solution) {
  const std::size_t padded_count = solution.origins.size();
  const bool is_long = poles.size() * poles.size() > kEntriesPerPoll;
  for (std::size_t i = 0; i < padded_count; i += kLanes) {
    find_roots(poles, z, left_ends + i, right_ends + i, &solution.origins[i], &solution.offsets[i]);
    if (is_long) call.poll();
  }
  for (std::size_t j = 0; j < padded_count; j += kLanes) {
    compute_corrected_z(poles, solution, left_ends + j, &solution.corrected_z[j]);
    if (is_long) call.poll();
  }
}

void compute_secular_eigenvectors(std::span<const double> poles, const SecularSolution& solution,
                                  IndexSpan pole_order, std::size_t first_index, Block out) {
  for (std::size_t i = 0; i < out.cols; i += kLanes) {
    const Vector origin = hn::LoadU(kTag, &solution.origins[first_index + i]);
    const Vector offset = hn::LoadU(kTag, &solution.offsets[first_index + i]);
    Vector sum_of_squares = hn::Zero(kTag);
    for (std::size_t k = 0; k < out.rows; ++k) {
      const std::size_t j = pole_order[k];
      const Vector component =
          broadcast(solution.corrected_z[j]) / ((broadcast(poles[j]) - origin) - offset);
      sum_of_squares = hn::MulAdd(component, component, sum_of_squares);
      hn::StoreU(component, kTag, &out(k, i));
    }
    const Vector scale = broadcast(1) / hn::Sqrt(sum_of_squares);
    for (std::size_t k = 0; k < out.rows; ++k) {
      hn::StoreU(hn::LoadU(kTag, &out(k, i)) * scale, kTag, &out(k, i));
    }
  }
}

}  // namespace
}  // namespace verikern::fast::linalg::approx::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::linalg::approx {

HWY_EXPORT(solve_secular_equation);
HWY_EXPORT(compute_secular_eigenvectors);

SecularSolution solve_secular_equation(Call& call, std::span<const double> poles,
                                       std::span<const double> z) {
  VERIKERN_ASSERT(!poles.empty() && z.size() == poles.size());
  const std::size_t padded_count = simd::pad_count(poles.size());
  double squared_norm = 0;
  for (const double entry : z) squared_norm += entry * entry;
  // The last root is at most |z|^2 beyond the last pole. Its interval is longer than that, and at
  // least a few ulps, so that the root is in the left half. The padding repeats that interval.
  const double last_gap = 4 * squared_norm + 0x1p-50 * std::fabs(poles.back());
  std::vector<double> left_ends(padded_count, poles.back());
  std::vector<double> right_ends(padded_count, poles.back() + last_gap);
  std::ranges::copy(poles, left_ends.begin());
  std::ranges::copy(poles.subspan(1), right_ends.begin());

  SecularSolution solution{std::vector<double>(padded_count), std::vector<double>(padded_count),
                           std::vector<double>(padded_count)};
  VERIKERN_DISPATCH(call, solve_secular_equation)(call, poles, z.data(), left_ends.data(),
                                                  right_ends.data(), solution);
  for (std::size_t j = 0; j < z.size(); ++j) {
    solution.corrected_z[j] = std::copysign(solution.corrected_z[j], z[j]);
  }
  return solution;
}

void compute_secular_eigenvectors(Call& call, std::span<const double> poles,
                                  const SecularSolution& solution, IndexSpan pole_order,
                                  std::size_t first_index, Block out) {
  VERIKERN_ASSERT(out.rows == poles.size() && first_index + out.cols <= poles.size());
  VERIKERN_DISPATCH(call, compute_secular_eigenvectors)(poles, solution, pole_order, first_index,
                                                        out);
}

}  // namespace verikern::fast::linalg::approx
#endif
