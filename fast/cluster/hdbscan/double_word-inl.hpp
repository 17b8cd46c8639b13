// Vectors of unevaluated sums of two doubles: M. Joldes, J.-M. Muller and V. Popescu, Tight and
// rigorous error bounds for basic building blocks of double-word arithmetic, ACM TOMS 44(2), 2017.
// Each operation has a relative error below 16 u^2, and the same bits on every target, barring
// underflow. Highway compiles this once for each SIMD target.
#if defined(VERIKERN_HDBSCAN_DOUBLE_WORD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_HDBSCAN_DOUBLE_WORD_INL
#undef VERIKERN_HDBSCAN_DOUBLE_WORD_INL
#else
#define VERIKERN_HDBSCAN_DOUBLE_WORD_INL
#endif

#include <hwy/highway.h>

#include "arith/error_free.hpp"
#include "arith/outward.hpp"
#include "arith/product_error-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {

using namespace simd::HWY_NAMESPACE;

struct DoubleWord {
  Vector head, tail;
};

HWY_INLINE DoubleWord make_word(double head, double tail = 0) {
  return {broadcast(head), broadcast(tail)};
}
HWY_INLINE DoubleWord add_exactly(Vector a, Vector b) {
  const auto sum = arith::two_sum<VectorOperand>(a, b);
  return {sum.value.raw, sum.error.raw};
}
/// Requires |head| >= |tail|, or head == 0.
HWY_INLINE DoubleWord normalize_word(Vector head, Vector tail) {
  const auto sum = arith::fast_two_sum<VectorOperand>(head, tail);
  return {sum.value.raw, sum.error.raw};
}
HWY_INLINE DoubleWord multiply_exactly(Vector a, Vector b) {
  const Vector product = a * b;
  return {product, arith::HWY_NAMESPACE::product_error(a, b, product)};
}

HWY_INLINE DoubleWord negate_word(const DoubleWord& a) {
  return {hn::Neg(a.head), hn::Neg(a.tail)};
}
HWY_INLINE DoubleWord add_words(const DoubleWord& a, Vector b) {
  const DoubleWord sum = add_exactly(a.head, b);
  return normalize_word(sum.head, sum.tail + a.tail);
}
HWY_INLINE DoubleWord add_words(const DoubleWord& a, const DoubleWord& b) {
  const DoubleWord heads = add_exactly(a.head, b.head), tails = add_exactly(a.tail, b.tail);
  const DoubleWord partial = normalize_word(heads.head, heads.tail + tails.head);
  return normalize_word(partial.head, partial.tail + tails.tail);
}
HWY_INLINE DoubleWord multiply_words(const DoubleWord& a, Vector b) {
  const DoubleWord product = multiply_exactly(a.head, b);
  return normalize_word(product.head, product.tail + a.tail * b);
}
HWY_INLINE DoubleWord multiply_words(const DoubleWord& a, const DoubleWord& b) {
  const DoubleWord product = multiply_exactly(a.head, b.head);
  return normalize_word(product.head, product.tail + (a.head * b.tail + a.tail * b.head));
}
HWY_INLINE DoubleWord divide_words(const DoubleWord& a, const DoubleWord& b) {
  const Vector quotient = a.head / b.head;
  const DoubleWord product = multiply_words(b, quotient);
  return normalize_word(quotient, ((a.head - product.head) + (a.tail - product.tail)) / b.head);
}

/// Adds `term` to a compensated sum, whose tail is not normalized.
HWY_INLINE void accumulate_word(DoubleWord& sum, const DoubleWord& term) {
  const DoubleWord heads = add_exactly(sum.head, term.head);
  sum = {heads.head, sum.tail + (heads.tail + term.tail)};
}

/// Returns the total of the lanes of a compensated sum, in every lane.
HWY_INLINE DoubleWord reduce_word(const DoubleWord& sum) {
  HWY_ALIGN double heads[kLanes];
  hn::Store(sum.head, kTag, heads);
  double head = heads[0], tail = reduce_sum(sum.tail);
  for (std::size_t lane = 1; lane < kLanes; ++lane) {
    const auto [value, error] = arith::two_sum(head, heads[lane]);
    head = value;
    tail += error;
  }
  return add_exactly(broadcast(head), broadcast(tail));
}

/// Rounds the ends of the interval of radius `margin` around lane 0.
HWY_INLINE arith::Enclosure<double> enclose_word(const DoubleWord& x, double margin) {
  const double head = hn::GetLane(x.head), tail = hn::GetLane(x.tail);
  return {head + (tail - margin), head + (tail + margin)};
}

/// Loads up to `count` values and fills the other lanes with 0. A whole vector must be readable.
HWY_INLINE Vector load_first(const double* values, std::size_t count) {
  return hn::IfThenElseZero(hn::FirstN(kTag, count < kLanes ? count : kLanes),
                            hn::LoadU(kTag, values));
}

}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
