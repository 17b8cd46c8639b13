// The min-max characterization of singular values: R. A. Horn and C. R. Johnson, "Matrix Analysis",
// 2nd edition, Cambridge University Press, 2013, section 7.3.
#include "decision/rank/null_space.hpp"

#include "arith/error_bounds.hpp"
#include "decision/approx/null_vectors.hpp"
#include "decision/rank/gram.hpp"

namespace verikern::fast::decision {
namespace {

/// Bounds the `count` smallest singular values, and refines the vectors while the bound falls.
std::optional<arith::UpperBound> bound_by_null_vectors(Call& call, const ScaledMatrix& z,
                                                       const approx::CandidateColumnSplit& split,
                                                       std::size_t count, double target) {
  constexpr int kMaxIterations = 5;
  constexpr double kMaxBoundRatio = 0.25;
  std::optional<approx::CandidateNullVectors> vectors =
      approx::propose_null_vectors(call, split, count);
  if (!vectors) return std::nullopt;
  VERIKERN_ASSERT(vectors->columns.rows == z.cols() && vectors->columns.cols == count);
  double previous_bound = HUGE_VAL;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    const arith::UpperBound defect = bound_orthonormality_defect(call, vectors->columns);
    if (!(defect < 1)) break;
    const double min_singular_value =
        arith::deflate_lower_bound(std::sqrt(arith::deflate_lower_bound(1 - defect)));
    const ImageNorm image = bound_image_norm(call, z, vectors->columns, split.normal_matrix);
    const double bound = arith::inflate_upper_bound(image.norm / min_singular_value);
    if (bound <= target) return arith::UpperBound(bound);
    if (!(bound < kMaxBoundRatio * previous_bound)) break;
    previous_bound = bound;
    approx::refine_null_vectors(call, split, image.residual, *vectors);
  }
  return std::nullopt;
}

}  // namespace

std::optional<arith::UpperBound> bound_smallest_singular_values(
    Call& call, const ScaledMatrix& z, const approx::CandidateColumnSplit& split, double target) {
  call.record_tier("decision.null_space");
  // A few vectors show cheaply that a matrix is ill conditioned and not rank deficient.
  constexpr std::size_t kSampleSize = simd::kMaxLanes;
  const std::size_t count = split.dependent_columns.size();
  if (count > 2 * kSampleSize && !bound_by_null_vectors(call, z, split, kSampleSize, target)) {
    return std::nullopt;
  }
  return bound_by_null_vectors(call, z, split, count, target);
}

}  // namespace verikern::fast::decision
