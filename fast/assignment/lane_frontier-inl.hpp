// The frontier of a search that scans whole dense rows. Compiled once for each SIMD target.
#if defined(VERIKERN_ASSIGNMENT_LANE_FRONTIER) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_ASSIGNMENT_LANE_FRONTIER
#undef VERIKERN_ASSIGNMENT_LANE_FRONTIER
#else
#define VERIKERN_ASSIGNMENT_LANE_FRONTIER
#endif

#include "assignment/lane_numbers.hpp"
#include "assignment/search.hpp"
#include "assignment/tie_breaker-inl.hpp"
#include "simd/load_doubles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {

/// Columns are scanned in memory order, and SciPy's list is used only on a tie. A popped or padding
/// column has the price -infinity and the distance +infinity, so no cost can make it the nearest.
template <class Arithmetic, class Cost>
class LaneFrontier : public Arithmetic {
 public:
  using Number = typename Arithmetic::Number;

  LaneFrontier(Arena& scratch, const Problem& problem, const Cost* costs, const SearchState& state,
               const PathSearch<Number>& search)
      : Arithmetic(problem),
        costs_(costs),
        row_stride_(problem.row_stride),
        sign_(problem.sign),
        col_count_(problem.col_count),
        vectors_per_row_((col_count_ + kLanes - 1) / kLanes),
        min_cols_(problem.row_minima.cols),
        row_of_col_(state.row_of_col),
        steps_(search.steps),
        tie_breaker_(scratch, state) {
    const std::size_t width = vectors_per_row_ * kLanes;
    const std::size_t low_width = kHasLowLimb ? width : 0;
    prices_ = scratch.allocate<double>(2 * (width + low_width) + width / kVectorsPerBlock + kLanes);
    distances_ = prices_ + width;
    low_prices_ = distances_ + width;
    low_distances_ = low_prices_ + low_width;
    block_minima_ = low_distances_ + low_width;
    nearest_set_ = scratch.allocate<std::uint64_t>(vectors_per_row_ / kVectorsPerBlock + 1);
    improved_bits_ =
        scratch.allocate<std::uint8_t>(problem.row_count * vectors_per_row_ + simd::kMaxLanes);
    for (std::size_t j = 0; j < width; j += kLanes) {
      const Mask is_col = hn::FirstN(kTag, std::min(kLanes, col_count_ - j));
      hn::Store(hn::IfThenElse(is_col, broadcast(this->initial_price), broadcast(-kInfinity)), kTag,
                prices_ + j);
      if constexpr (kHasLowLimb) hn::Store(hn::Zero(kTag), kTag, low_prices_ + j);
    }
  }

  /// Lemma (row-minimum).
  Index find_row_minimum(Index row, Number& cost) const {
    if (min_cols_ == nullptr || row_of_col_[min_cols_[row]] != kNone) return kNone;
    const Index col = min_cols_[row];
    const Number minimum = this->get_initial_reduced_cost(
        sign_ * static_cast<double>(costs_[row * row_stride_ + col]));
    if (!this->is_in_range(minimum)) return kNone;
    cost = minimum;
    return col;
  }

  void relax(Index step, Index row, Number offset) {
    const Cost* costs = costs_ + row * row_stride_;
    step_ = step;
    if (step == 0) {
      tie_breaker_.reset();
      scan_row<true>(costs, offset, improved_bits_);
      return;
    }
    mark_visited(steps_[step - 1].col);
    scan_row<false>(costs, offset, improved_bits_ + step * vectors_per_row_);
  }

  Index pop_nearest(Number& distance) {
    if (hn::GetLane(min_distance_) == kInfinity) return kNone;
    const Index col = find_nearest_col();
    if constexpr (kHasLowLimb) {
      distance = {distances_[col], low_distances_[col]};
    } else {
      distance = distances_[col];
    }
    return col;
  }

  Index get_predecessor(Index col, Index step) const {
    const std::uint8_t* improved_bits = improved_bits_ + static_cast<std::size_t>(col) / kLanes;
    const unsigned lane_bit = 1U << (static_cast<std::size_t>(col) % kLanes);
    while (step > 0 && (improved_bits[step * vectors_per_row_] & lane_bit) == 0) --step;
    return step;
  }

  void set_price(Index col, Number price) {
    if constexpr (kHasLowLimb) {
      prices_[col] = price.high;
      low_prices_[col] = price.low;
    } else {
      prices_[col] = price;
    }
  }

 private:
  static constexpr bool kHasLowLimb = std::is_same_v<Number, Limbs>;

  // Whole-vector stores can be forwarded to the next scan's loads; scalar stores would stall them.
  void mark_visited(Index col) {
    constexpr double kOther = kInfinity, kVisited = -kInfinity;
    alignas(128) static constexpr double kWindow[] = {kOther, kOther, kOther,   kOther, kOther,
                                                      kOther, kOther, kVisited, kOther, kOther,
                                                      kOther, kOther, kOther,   kOther, kOther};
    const std::size_t lane = static_cast<std::size_t>(col) % kLanes, j = col - lane;
    const Vector window = hn::LoadU(kTag, kWindow + (simd::kMaxLanes - 1 - lane));
    hn::Store(hn::Min(hn::Load(kTag, prices_ + j), window), kTag, prices_ + j);
    hn::Store(hn::Max(hn::Load(kTag, distances_ + j), hn::Neg(window)), kTag, distances_ + j);
  }

  // Relaxes the row's edges, and sets the bits of the columns whose distance decreased.
  template <bool kIsFirstStep>
  void scan_row(const Cost* costs, Number offset, std::uint8_t* HWY_RESTRICT improved_bits) {
    const double *const prices = prices_, *const low_prices = low_prices_;
    double *const distances = distances_, *const low_distances = low_distances_;
    double* const block_minima = block_minima_;
    const std::size_t col_count = col_count_;
    const Vector sign = broadcast(sign_), infinity = broadcast(kInfinity);
    Vector high_offset, low_offset = sign, splitter = sign;
    if constexpr (kHasLowLimb) {
      high_offset = broadcast(offset.high);
      low_offset = broadcast(offset.low);
      splitter = broadcast(this->splitter);
    } else {
      high_offset = broadcast(offset);
    }
    // Returns the columns' distances, each rounded once, which preserves their order.
    const auto relax_vector = [&](std::size_t j, Vector cost) HWY_ATTR {
      if constexpr (kHasLowLimb) {
        const Vector high_cost = hn::MulAdd(cost, sign, splitter) - splitter;
        const Vector low_cost = hn::MulSub(cost, sign, high_cost);
        Vector high = (high_cost - hn::Load(kTag, prices + j)) + high_offset;
        Vector low = low_cost + (low_offset - hn::Load(kTag, low_prices + j));
        if constexpr (kIsFirstStep) {
          low = hn::IfThenElseZero(hn::Lt(high, infinity), low);
        } else {
          const Vector old_high = hn::Load(kTag, distances + j);
          const Vector old_low = hn::Load(kTag, low_distances + j);
          const Mask is_shorter = hn::Lt(high - old_high, old_low - low);
          hn::StoreMaskBits(kTag, is_shorter, improved_bits + j / kLanes);
          high = hn::IfThenElse(is_shorter, high, old_high);
          low = hn::IfThenElse(is_shorter, low, old_low);
        }
        hn::Store(high, kTag, distances + j);
        hn::Store(low, kTag, low_distances + j);
        return high + low;
      } else {
        Vector distance = hn::MulSub(cost, sign, hn::Load(kTag, prices + j)) + high_offset;
        if constexpr (!kIsFirstStep) {
          const Vector old_distance = hn::Load(kTag, distances + j);
          hn::StoreMaskBits(kTag, hn::Lt(distance, old_distance), improved_bits + j / kLanes);
          distance = hn::Min(distance, old_distance);
        }
        hn::Store(distance, kTag, distances + j);
        return distance;
      }
    };
    Vector minimum = infinity;
    std::size_t j = 0;
    for (; j + kColsPerBlock <= col_count; j += kColsPerBlock) {
      Vector block_minimum = relax_vector(j, load_doubles(kTag, costs + j));
      VERIKERN_UNROLL
      for (std::size_t k = kLanes; k < kColsPerBlock; k += kLanes) {
        block_minimum =
            hn::Min(block_minimum, relax_vector(j + k, load_doubles(kTag, costs + j + k)));
      }
      hn::Store(block_minimum, kTag, block_minima + j / kVectorsPerBlock);
      minimum = hn::Min(minimum, block_minimum);
    }
    for (; j + kLanes <= col_count; j += kLanes)
      minimum = hn::Min(minimum, relax_vector(j, load_doubles(kTag, costs + j)));
    if (j < col_count)
      minimum = hn::Min(minimum, relax_vector(j, load_doubles(kTag, costs + j, col_count - j)));
    min_distance_ = hn::MinOfLanes(kTag, minimum);
  }

  // Selects the columns from j on whose rounded distance is the minimum.
  Mask is_at_minimum(std::size_t j) const {
    const Vector high = hn::Load(kTag, distances_ + j);
    return hn::Eq(kHasLowLimb ? high + hn::Load(kTag, low_distances_ + j) : high, min_distance_);
  }

  Index find_nearest_col() {
    const bool skips_blocks = col_count_ > policy::kMaxBlocksWithoutSkipping * kColsPerBlock;
    std::size_t j = 0;
    std::size_t col_sum = 0;  // the nearest column, if there is only one
    int count = 0;
    const auto record_block = [&](std::uint64_t bits) HWY_ATTR {
      nearest_set_[j / kColsPerBlock] = bits;
      count += std::popcount(bits);
      col_sum += (j + std::countr_zero(bits)) & -static_cast<std::size_t>(bits != 0);
    };
    for (; j + kColsPerBlock <= col_count_; j += kColsPerBlock) {
      const double* block_minimum = block_minima_ + j / kVectorsPerBlock;
      if (skips_blocks &&
          hn::AllFalse(kTag, hn::Eq(hn::Load(kTag, block_minimum), min_distance_))) {
        nearest_set_[j / kColsPerBlock] = 0;
        continue;
      }
      std::uint64_t bits = 0;
      VERIKERN_UNROLL
      for (std::size_t k = 0; k < kColsPerBlock; k += kLanes)
        bits |= std::uint64_t{get_mask_bits(is_at_minimum(j + k))} << k;
      record_block(bits);
    }
    std::uint64_t tail_bits = 0;
    for (std::size_t k = 0; j + k < col_count_; k += kLanes)
      tail_bits |= std::uint64_t{get_mask_bits(is_at_minimum(j + k))} << k;
    record_block(tail_bits);
    if (count == 1) [[likely]] {
      return static_cast<Index>(col_sum);
    }
    // After a concurrent write of NaN, the set may be empty or include popped columns.
    if (count == 0 || !hn::AllTrue(kTag, hn::Lt(min_distance_, broadcast(kInfinity))))
      fail_modified_input();
    const std::span nearest_set(nearest_set_, j / kColsPerBlock + 1);
    if constexpr (kHasLowLimb) keep_exact_minima(nearest_set);
    tie_breaker_.update_order(steps_, step_);
    return tie_breaker_.choose_col(nearest_set);
  }

  // Distances that round to the same double may still differ. Their exact rounding errors decide.
  void keep_exact_minima(std::span<std::uint64_t> nearest_set) const {
    const auto compute_errors = [&](std::size_t j) HWY_ATTR {
      const Vector errors =
          (hn::Load(kTag, distances_ + j) - min_distance_) + hn::Load(kTag, low_distances_ + j);
      return hn::IfThenElse(is_at_minimum(j), errors, broadcast(kInfinity));
    };
    Vector min_error = broadcast(kInfinity), max_error = broadcast(-kInfinity);
    for_each_vector(nearest_set, [&](std::size_t j, std::uint64_t) HWY_ATTR {
      const Vector errors = compute_errors(j);
      min_error = hn::Min(min_error, errors);
      max_error = hn::Max(max_error, hn::IfThenElse(is_at_minimum(j), errors, max_error));
    });
    min_error = hn::MinOfLanes(kTag, min_error);
    if (hn::AllFalse(kTag, hn::Gt(max_error, min_error))) return;
    for_each_vector(nearest_set, [&](std::size_t j, std::uint64_t) HWY_ATTR {
      const std::uint64_t farther_bits = get_mask_bits(hn::Gt(compute_errors(j), min_error));
      nearest_set[j / kColsPerBlock] &= ~(farther_bits << (j % kColsPerBlock));
    });
  }

  const Cost* costs_;
  std::ptrdiff_t row_stride_;
  double sign_;
  std::size_t col_count_, vectors_per_row_;
  const Index *min_cols_, *row_of_col_;
  const SearchStep<Number>* steps_;
  Index step_ = 0;
  TieBreaker tie_breaker_;
  double *prices_, *low_prices_, *distances_, *low_distances_, *block_minima_;
  /// The columns at the minimum distance.
  std::uint64_t* nearest_set_;
  /// One bit for each step and column, set if that step decreased the column's distance.
  std::uint8_t* improved_bits_;
  Vector min_distance_;
};

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
