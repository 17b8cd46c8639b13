// N. J. Higham, "Accuracy and Stability of Numerical Algorithms", 2nd edition, SIAM, 2002, sections
// 8.3 and 10.1.
#include "random/comparison_bound.hpp"

#include <algorithm>
#include <cmath>

#include "arith/error_bounds.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/comparison_bound.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::random::HWY_NAMESPACE {
namespace {

using namespace simd::HWY_NAMESPACE;

/// Returns whether the computed |y|^2 times `error_bound` is below 1.
bool test_comparison_bound(Call& call, const linalg::reproducible::LowerTriangle& factor,
                           double error_bound) {
  constexpr std::size_t kPanelRows = linalg::reproducible::LowerTriangle::kPanelRows;
  constexpr std::size_t kVectorCount = kPanelRows / kLanes;
  const std::size_t order = factor.order();
  // Solves M y = 1, where the comparison matrix M has the factor's diagonal, and minus the
  // magnitudes of its other entries. Only nonnegative numbers are added.
  const Buffer<double> solution(order);
  double squared_norm = 0;
  for (std::size_t first = 0; first < order; first += kPanelRows) {
    if (first * first > linalg::kEntriesPerPoll) call.poll();
    const double* column = &factor(first, 0);
    Vector vector_sums[kVectorCount];
    VERIKERN_UNROLL for (Vector& sum : vector_sums) sum = broadcast(1);
    for (std::size_t k = 0; k < first; ++k, column += kPanelRows) {
      VERIKERN_UNROLL for (std::size_t v = 0; v < kVectorCount; ++v) {
        vector_sums[v] += hn::Abs(hn::Load(kTag, column + v * kLanes)) * broadcast(solution[k]);
      }
    }
    double sums[kPanelRows];
    VERIKERN_UNROLL for (std::size_t v = 0; v < kVectorCount; ++v) {
      hn::StoreU(vector_sums[v], kTag, sums + v * kLanes);
    }
    const std::size_t row_count = std::min(kPanelRows, order - first);
    for (std::size_t k = 0; k < row_count; ++k, column += kPanelRows) {
      const double entry = solution[first + k] = sums[k] / column[k];
      squared_norm += entry * entry;
      if (!(squared_norm * error_bound < 1)) return false;
      for (std::size_t i = k + 1; i < row_count; ++i) sums[i] += std::fabs(column[i]) * entry;
    }
  }
  return true;
}

}  // namespace
}  // namespace verikern::fast::random::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::random {

HWY_EXPORT(test_comparison_bound);

bool verify_definite_from_factor(Call& call, const linalg::reproducible::LowerTriangle& factor,
                                 double trace) {
  const auto order = static_cast<double>(factor.order());
  // The norm of the factorization's backward error, enlarged by the rounding errors of |y|^2. It is
  // infinite if a diagonal entry was not finite.
  const double error_bound = arith::inflate_upper_bound(
      arith::bound_relative_error(order + 2) * arith::bound_sum(trace, order) *
      arith::bound_sum(1, order * (order + 6) + 3));
  return VERIKERN_DISPATCH(call, test_comparison_bound)(call, factor, error_bound);
}

}  // namespace verikern::fast::random
#endif
