// The comparison of Lemma (tight-graph), which the proofs trace. Compiled once for each SIMD
// target.
#if defined(VERIKERN_ASSIGNMENT_NEAR_TIGHT) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_ASSIGNMENT_NEAR_TIGHT
#undef VERIKERN_ASSIGNMENT_NEAR_TIGHT
#else
#define VERIKERN_ASSIGNMENT_NEAR_TIGHT
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {

template <class Vector>
HWY_INLINE auto is_near_tight(Vector cost, Vector price, Vector level) {
  return hwy::HWY_NAMESPACE::Le(cost - price, level);
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
