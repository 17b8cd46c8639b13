// A running sum of doubles in each lane, at four additions a term. Compiled once for each SIMD
// target.
//
// Terms are added to an anchor that starts at 1.5625 * 2^E, and the exact errors of those additions
// to `low_`. A chunk that moves the anchor out of [1.5, 1.625) * 2^E is added again with a larger
// E. Lemma (anchored-sum) bounds the error of `low_`. Terms that are not finite have a sum of their
// own: Lemma (non-finite-terms).
//
// The anchor is the offset sigma of S. M. Rump, "Ultimately fast accurate summation", SIAM J. Sci.
// Comput. 31(5), 2009.
#if defined(VERIKERN_SUMS_ANCHORED_SUM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_SUMS_ANCHORED_SUM_INL
#undef VERIKERN_SUMS_ANCHORED_SUM_INL
#else
#define VERIKERN_SUMS_ANCHORED_SUM_INL
#endif

#include <cstdint>
#include <limits>

#include "core/assert.hpp"
#include "simd/strided.hpp"
#include "sums/chunk-inl.hpp"
#include "sums/lane_sums.hpp"
#include "sums/steps.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::sums::HWY_NAMESPACE {

/// With kIsSingleSum, the lanes are parts of one sum and have the same E.
template <bool kIsSingleSum>
class AnchoredSum {
 public:
  /// Discards the terms, and sets E to its minimum.
  HWY_INLINE void reset() {
    anchor_ = broadcast(kMinAnchor);
    discard_terms();
  }
  /// Keeps E.
  HWY_INLINE void discard_terms() {
    anchor_ = get_initial_anchor(anchor_);
    low_ = non_finite_sum_ = hn::Zero(kTag);
    min_magnitude_ = broadcast(std::numeric_limits<double>::max());
  }

  /// `is_first` marks the first chunk after `reset`, for which E is almost always too small.
  HWY_INLINE void add_chunk(const Chunk<double>& terms, bool is_first) {
    VERIKERN_ASSERT(terms.size <= kMaxChunkSize);
    const AnchoredSum previous = *this;
    if (!is_first && try_add_chunk(terms)) return;
    *this = previous;
    increase_exponent(terms, is_first);
    if (!try_add_chunk(terms)) [[unlikely]] {
      add_non_finite_terms(terms);
      // A lane whose sum is not finite needs its anchor only to detect more such terms.
      const Mask is_finite = get_non_finite_sum() == hn::Zero(kTag);
      anchor_ = hn::IfThenElse(is_finite, anchor_, get_initial_anchor(broadcast(kDetectorAnchor)));
      low_ = hn::IfThenElseZero(is_finite, low_);
    }
  }

  /// Whether further terms cannot change the result, because it is NaN in every lane.
  HWY_INLINE bool is_nan() const {
    const Mask is_number = non_finite_sum_ == non_finite_sum_;
    return kIsSingleSum ? !hn::AllTrue(kTag, is_number) : hn::AllFalse(kTag, is_number);
  }

  /// Returns the correctly rounded sum of `term_count` terms, or kUndecidedSum.
  HWY_INLINE Vector round_sum(std::size_t term_count) const {
    const Vector initial = get_initial_anchor(anchor_);
    Vector high = anchor_ - initial, low = low_, min_magnitude = min_magnitude_;
    if constexpr (kIsSingleSum) {
      high = hn::SumOfLanes(kTag, high);  // exact: at most 8 terms of at most 2^(E-4)
      low = hn::SumOfLanes(kTag, low);
      min_magnitude = hn::MinOfLanes(kTag, min_magnitude);
    }
    // Lemma (anchored-sum): at most 3 errors of 2^(E-102) a term, those of low +- error_bound
    // included, and none unless a nonzero term is below 2^(E-48).
    const Mask is_exact = min_magnitude >= initial * broadcast(0x1p-48);
    const Vector error_bound = hn::IfThenZeroElse(
        is_exact, initial * broadcast(static_cast<double>(term_count) * 0x1p-101));
    const Vector lower = high + (low - error_bound), upper = high + (low + error_bound);
    const Vector sum = hn::IfThenElse(lower == upper, upper, broadcast(kUndecidedSum));
    if (hn::AllTrue(kTag, non_finite_sum_ == hn::Zero(kTag))) [[likely]] {
      return sum;
    }
    const Vector total = get_non_finite_sum();
    const Vector result = hn::IfThenElse(total == hn::Zero(kTag), sum, total);
    return hn::IfThenElse(total == total, result,
                          broadcast(std::numeric_limits<double>::quiet_NaN()));
  }

 private:
  using WordTag = hn::RebindToUnsigned<Tag>;
  /// Keeps the error bound from underflowing.
  static constexpr double kMinAnchor = 0x1p-900;
  /// Few finite terms move an anchor this large.
  static constexpr double kDetectorAnchor = 0x1p1000;

  static HWY_INLINE Vector broadcast_bits(std::uint64_t bits) {
    return hn::BitCast(kTag, hn::Set(WordTag(), bits));
  }
  /// Returns 1.5625 * 2^E, where E is the exponent of `x`.
  static HWY_INLINE Vector get_initial_anchor(Vector x) {
    return hn::OrAnd(broadcast_bits(std::uint64_t{9} << 48), x,
                     broadcast_bits(0x7ff0'0000'0000'0000));
  }
  static HWY_INLINE Vector extract_lanes(Vector& anchor, Vector term) {
    VectorOperand wrapped_anchor = anchor;
    const Vector remainder = extract<VectorOperand>(wrapped_anchor, term).raw;
    anchor = wrapped_anchor.raw;
    return remainder;
  }
  /// Returns a lower bound on |term|, or 2^1023 for a zero, whose bits wrap around.
  static HWY_INLINE Vector bound_nonzero_magnitude(Vector term) {
    const auto decremented = hn::BitCast(WordTag(), term) - hn::Set(WordTag(), 1);
    return hn::BitCast(kTag, decremented) & broadcast_bits(0x7fe0'0000'0000'0000);
  }

  /// Returns whether the anchor is finite, and kept its sign, its exponent and its 3 leading
  /// fraction bits. It ignores lanes whose sum is already NaN.
  HWY_INLINE bool try_add_chunk(const Chunk<double>& terms) {
    const Vector previous = anchor_;
    Vector anchor = anchor_, low = low_, min_magnitude = min_magnitude_;
    Vector changed_bits = hn::Zero(kTag);
    for (std::size_t j = 0; j < terms.size; ++j) {
      const Vector term = terms[j];
      if constexpr (!kIsSingleSum) simd::prefetch_ahead(terms.get_address(j), 4 * kLanes);
      low += extract_lanes(anchor, term);
      changed_bits |= anchor ^ previous;
      min_magnitude = hn::Min(min_magnitude, bound_nonzero_magnitude(term));
    }
    low_ = extract_lanes(anchor, low);
    changed_bits |=
        (anchor ^ previous) | (previous - previous);  // NOLINT(misc-redundant-expression)
    changed_bits = hn::IfThenElseZero(non_finite_sum_ == non_finite_sum_, changed_bits);
    anchor_ = anchor;
    min_magnitude_ = min_magnitude;
    const auto leading_changes = hn::ShiftRight<49>(hn::BitCast(WordTag(), changed_bits));
    return hn::AllTrue(WordTag(), leading_changes == hn::Zero(WordTag()));
  }

  HWY_INLINE Vector get_non_finite_sum() const {
    return kIsSingleSum ? hn::SumOfLanes(kTag, non_finite_sum_) : non_finite_sum_;
  }
  HWY_INLINE void add_non_finite_terms(const Chunk<double>& terms) {
    const Vector infinity = broadcast(std::numeric_limits<double>::infinity());
    for (std::size_t j = 0; j < terms.size; ++j)
      non_finite_sum_ += hn::IfThenZeroElse(hn::Abs(terms[j]) < infinity, terms[j]);
  }

  /// Makes 2^E exceed 2^13 times the sum so far and each of `terms`. A factor of 2^9 would suffice
  /// for this chunk; the excess lets the sum grow before E must increase again.
  HWY_INLINE void increase_exponent(const Chunk<double>& terms, bool is_first) {
    const Vector high = anchor_ - get_initial_anchor(anchor_);
    Vector max_magnitude = hn::Abs(high);
    for (std::size_t j = 0; j < terms.size; ++j) {
      max_magnitude = hn::Max(max_magnitude, hn::Abs(terms[j]));
    }
    if constexpr (kIsSingleSum) max_magnitude = hn::MaxOfLanes(kTag, max_magnitude);
    Vector anchor = get_initial_anchor(hn::Max(max_magnitude * broadcast(0x1p14), anchor_));
    // Lanes that hold only zeros take the largest E, or sparse rows would each repeat a chunk.
    if (!kIsSingleSum && !is_first) {
      const Mask is_empty = anchor == get_initial_anchor(broadcast(kMinAnchor));
      const Vector ordinary = hn::IfThenElseZero(anchor < broadcast(kDetectorAnchor), anchor);
      anchor = hn::IfThenElse(is_empty, hn::MaxOfLanes(kTag, ordinary), anchor);
    }
    low_ += extract_lanes(anchor, high);
    anchor_ = anchor;
  }

  Vector anchor_, low_;
  /// The sum of the terms that are not finite, or 0.
  Vector non_finite_sum_;
  /// A lower bound on the magnitudes of the nonzero terms.
  Vector min_magnitude_;
};

}  // namespace verikern::fast::sums::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
