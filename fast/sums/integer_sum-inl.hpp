// A running sum of 64-bit integers in each lane: the sum modulo 2^64, and the sum of the terms'
// high halves. Lemma (integer-sum) recovers the exact sum. Compiled once for each SIMD target.
#if defined(VERIKERN_SUMS_INTEGER_SUM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_SUMS_INTEGER_SUM_INL
#undef VERIKERN_SUMS_INTEGER_SUM_INL
#else
#define VERIKERN_SUMS_INTEGER_SUM_INL
#endif

#include <cstdint>

#include "sums/chunk-inl.hpp"
#include "sums/lane_sums.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::sums::HWY_NAMESPACE {

/// Has the interface of AnchoredSum.
template <bool kIsSingleSum>
class IntegerSum {
 public:
  HWY_INLINE void reset() { wrapped_sum_ = high_sum_ = hn::Zero(IntegerTag()); }
  HWY_INLINE void discard_terms() { reset(); }

  HWY_INLINE void add_chunk(const Chunk<std::int64_t>& terms, bool /*is_first*/) {
    for (std::size_t j = 0; j < terms.size; ++j) {
      const auto term = terms[j];
      wrapped_sum_ += term;
      high_sum_ += hn::ShiftRight<32>(term);
    }
  }

  HWY_INLINE bool is_nan() const { return false; }

  HWY_INLINE Vector round_sum(std::size_t term_count) const {
    const Vector undecided = broadcast(kUndecidedSum);
    if (term_count > INT32_MAX) return undecided;
    const IntegerTag tag;
    const auto wrapped_sum = kIsSingleSum ? hn::SumOfLanes(tag, wrapped_sum_) : wrapped_sum_;
    const auto high_sum = kIsSingleSum ? hn::SumOfLanes(tag, high_sum_) : high_sum_;
    const auto carry = hn::ShiftRight<32>(wrapped_sum - hn::ShiftLeft<32>(high_sum));
    const Vector high = hn::ConvertTo(kTag, high_sum + carry);
    const Vector low = hn::ConvertTo(kTag, wrapped_sum & hn::Set(tag, UINT32_MAX));
    const Mask is_high_exact = hn::Abs(high) < broadcast(0x1p53);
    return hn::IfThenElse(is_high_exact, high * broadcast(0x1p32) + low, undecided);
  }

 private:
  using IntegerTag = hn::RebindToSigned<Tag>;
  hn::Vec<IntegerTag> wrapped_sum_, high_sum_;
};

}  // namespace verikern::fast::sums::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
