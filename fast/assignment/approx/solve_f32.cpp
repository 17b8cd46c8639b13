// Jonker and Volgenant's algorithm in floats: column reduction, bidding (their augmenting row
// reduction), and shortest paths for the last rows. If bidding leaves many rows unmatched, the
// paths would be long, so epsilon scaling first brings the prices near the optimum's.
//
// R. Jonker and A. Volgenant, "A shortest augmenting path algorithm for dense and sparse linear
// assignment problems", Computing 38, 1987. D. P. Bertsekas, "The auction algorithm: a distributed
// relaxation method for the assignment problem", Annals of Operations Research 14, 1988.
#include "assignment/approx/solve_f32.hpp"

#include <bit>
#include <cmath>

#include "arith/double_bits.hpp"
#include "assignment/policy.hpp"
#include "assignment/row_scans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "assignment/approx/solve_f32.cpp"
#include <hwy/foreach_target.h>

#include "assignment/approx/float_matrix-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::assignment::HWY_NAMESPACE {
namespace {

constexpr hn::RebindToSigned<decltype(kFloatTag)> kKeyTag;
constexpr Index kMaxKey = std::numeric_limits<Index>::max();
constexpr float kMaxFiniteCost = kCostClamp / 4;

// A column's key is the bits of a non-negative float, with the lowest replaced by a tag: whether
// the column is matched, and then its index. So one integer minimum finds the best column, prefers
// an unmatched one among equals, and does not depend on the order of the lanes.
class Float32Solver {
 public:
  Float32Solver(Call& call, Arena& scratch, const Problem& problem)
      : schedule_(policy::get_float32_schedule(problem)),
        matrix_(call, scratch, problem, schedule_.compares_reductions),
        call_(call),
        scratch_(scratch),
        poller_(call),
        row_count_(problem.row_count),
        col_count_(problem.col_count),
        width_(matrix_.width),
        matched_bit_(Index{1} << std::bit_width(static_cast<unsigned>(col_count_))),
        value_mask_(kMaxKey & -(2 * matched_bit_)),
        prices_(matrix_.col_minima),
        tags_(scratch.allocate<Index>(width_)),
        row_of_col_(scratch.allocate(width_, kNone)),
        col_of_row_(scratch.allocate(width_, kNone)),
        bidders_(scratch.allocate<Index>(col_count_ + 1)),
        min_duals_(scratch.allocate(width_, 0.0F)),
        violations_(scratch.allocate(width_, 0.0F)) {
    const Index reduced_count = row_count_ == col_count_ ? col_count_ : 0;
    for (std::size_t j = 0; j < width_; j += kFloatLanes) {
      const auto cols = hn::Iota(kKeyTag, 0) + hn::Set(kKeyTag, static_cast<Index>(j));
      const auto is_reduced = hn::Lt(cols, hn::Set(kKeyTag, reduced_count));
      hn::Store(hn::IfThenElseZero(hn::RebindMask(kFloatTag, is_reduced),
                                   hn::Load(kFloatTag, prices_ + j)),
                kFloatTag, prices_ + j);
      hn::Store(hn::IfThenElse(hn::Lt(cols, hn::Set(kKeyTag, col_count_)), cols,
                               hn::Set(kKeyTag, kMaxKey)),
                kKeyTag, tags_ + j);
    }
  }

  bool solve() {
    typical_gap_ = sample_gap();
    if (schedule_.compares_reductions) choose_reduction();
    start_phase(0);
    run_bids(0, schedule_.first_bids_per_row, 0);
    SearchStatus status = SearchStatus::work_limit_exceeded;
    for (const ScalingSchedule& scaling : policy::kScalingSchedules) {
      status = augment_unmatched_rows(typical_gap_ > 0 ? scaling.min_step_factor *
                                                             schedule_.max_steps_without_scaling
                                                       : kInfinity);
      if (status != SearchStatus::work_limit_exceeded) break;
      scale_epsilon(scaling);
    }
    if (status == SearchStatus::work_limit_exceeded) status = augment_unmatched_rows(kInfinity);
    return status == SearchStatus::solved;
  }

  CandidateAssignment make_result(const Problem& problem);

 private:
  struct Bid {
    Index col;
    /// The column's price, and its margin over the second best, when the row was scanned.
    float price, gap;
    /// 0 or 1. A bool would leave padding, whose copy stalls on store forwarding.
    Index was_matched;
  };
  struct Step {
    const float* costs;
    /// A path through the row reaches a column at the distance offset + cost - price.
    float offset;
    /// For the popped column, its least offset + cost.
    float sum;
    Index row, col;
  };

  float get_value(Index key) const { return std::bit_cast<float>(key & value_mask_); }
  // The relative error of get_value.
  float get_key_precision() const { return 0x1p-22F * static_cast<float>(matched_bit_); }

  // Each row breaks ties in its own order of the columns. In one order, indifferent rows would bid
  // for the same column, and each path would revisit the rows that led nowhere before.
  Index get_scramble(Index row) const {
    return static_cast<Index>(static_cast<std::uint32_t>(row) * 0x9e3779b9 >> 8) &
           (matched_bit_ - 1);
  }
  Index get_col(Index key, Index scramble) const {
    return std::min((key ^ scramble) & (matched_bit_ - 1), col_count_ - 1);
  }

  // A scalar store would stall the next scan's load of the whole vector.
  void mark_popped(Index col) {
    const std::size_t lane = static_cast<std::size_t>(col) % kFloatLanes, j = col - lane;
    const auto is_col = hn::Eq(hn::Iota(kKeyTag, 0), hn::Set(kKeyTag, static_cast<Index>(lane)));
    hn::Store(hn::IfThenElse(is_col, hn::Set(kKeyTag, kMaxKey), hn::Load(kKeyTag, tags_ + j)),
              kKeyTag, tags_ + j);
  }

  // The median, over a few rows, of the least positive cost; or 0.
  float sample_gap() const {
    constexpr Index kSampleCount = 7;
    float gaps[kSampleCount];
    Index count = 0;
    for (Index sample = 0; sample < kSampleCount; ++sample) {
      const float* costs =
          matrix_.get_row(static_cast<Index>(std::int64_t{row_count_} * sample / kSampleCount));
      auto minimum = hn::Set(kFloatTag, kCostClamp);
      for (std::size_t j = 0; j < width_; j += kFloatLanes) {
        const auto cost = hn::Load(kFloatTag, costs + j);
        minimum =
            hn::Min(minimum, hn::IfThenElse(hn::Gt(cost, hn::Zero(kFloatTag)), cost, minimum));
      }
      gaps[count] = hn::GetLane(hn::MinOfLanes(kFloatTag, minimum));
      count += gaps[count] < kMaxFiniteCost ? 1 : 0;
    }
    float median = 0;
    for (Index k = 0; k < count; ++k) {
      Index rank = 0;
      for (Index other = 0; other < count; ++other) rank += gaps[other] < gaps[k] ? 1 : 0;
      median = std::max(median, 2 * rank <= count ? gaps[k] : 0);
    }
    return median;
  }

  // The prices so far come from reducing the rows and then the columns. This switches to the other
  // order if a sample of the rows shows that to give a greater lower bound.
  void choose_reduction() {
    constexpr Index kSampleCount = 24;
    float* const raw_prices = matrix_.raw_col_minima;
    std::fill(raw_prices + col_count_, raw_prices + width_, 0.0F);
    double gain = 0;
    for (Index k = 0; k < col_count_; ++k)
      gain += static_cast<double>(raw_prices[k]) - prices_[k] - matrix_.row_shifts[k];
    for (Index sample = 0; sample < kSampleCount; ++sample) {
      const auto row = static_cast<Index>(std::int64_t{row_count_} * sample / kSampleCount);
      const double slack = find_min_reduced_cost(row, raw_prices) + matrix_.row_shifts[row];
      gain += slack * row_count_ / kSampleCount;
    }
    if (!(gain > 0)) return;
    std::copy_n(raw_prices, col_count_, prices_);
    for (Index row = 0; row < row_count_; ++row) min_duals_[row] = -matrix_.row_shifts[row];
  }

  float find_min_reduced_cost(Index row, const float* prices) const {
    const float* const costs = matrix_.get_row(row);
    auto minimum = hn::Set(kFloatTag, kCostClamp);
    for (std::size_t j = 0; j < width_; j += kFloatLanes)
      minimum = hn::Min(minimum, hn::Load(kFloatTag, costs + j) - hn::Load(kFloatTag, prices + j));
    return hn::GetLane(hn::MinOfLanes(kFloatTag, minimum));
  }

  float find_max_price_magnitude() const {
    auto maximum = hn::Zero(kFloatTag);
    for (std::size_t j = 0; j < width_; j += kFloatLanes)
      maximum = hn::Max(maximum, hn::Abs(hn::Load(kFloatTag, prices_ + j)));
    return hn::GetLane(hn::MaxOfLanes(kFloatTag, maximum));
  }

  // Adding the bias to each value makes the keys ignore the rounding errors of the prices. It lies
  // midway between two keys, so that errors of either sign vanish.
  void update_bias() {
    const float scale = std::max({find_max_price_magnitude(), typical_gap_, 0x1p-90F});
    const float magnitude = scale * 0x1p-20F / get_key_precision();
    bias_ = std::bit_cast<float>((std::bit_cast<Index>(magnitude) & 0x7f80'0000) | matched_bit_);
  }

  // Unmatches the rows whose column may be more than `epsilon` worse than their best.
  void start_phase(float epsilon) {
    update_bias();
    bidder_count_ = 0;
    for (Index row = 0; row < row_count_; ++row) {
      const Index col = col_of_row_[row];
      if (col != kNone) {
        if (violations_[row] <= epsilon) continue;
        row_of_col_[col] = col_of_row_[row] = kNone;
        tags_[col] = col;
      }
      bidders_[bidder_count_++] = row;
    }
  }

  Bid find_bid(Index row) {
    const float *const costs = matrix_.get_row(row), *const prices = prices_;
    const Index* const tags = tags_;
    const Index scramble = get_scramble(row);
    const auto offset = hn::Set(kFloatTag, bias_ - min_duals_[row]);
    const auto mask = hn::Set(kKeyTag, value_mask_), scrambles = hn::Set(kKeyTag, scramble);
    auto best = hn::Set(kKeyTag, kMaxKey), second = best;
#pragma GCC unroll 2
    for (std::size_t j = 0; j < width_; j += kFloatLanes) {
      const auto value =
          (hn::Load(kFloatTag, costs + j) - hn::Load(kFloatTag, prices + j)) + offset;
      const auto key = hn::OrAnd(hn::Xor(hn::Load(kKeyTag, tags + j), scrambles),
                                 hn::BitCast(kKeyTag, value), mask);
      second = hn::Min(second, hn::Max(best, key));
      best = hn::Min(best, key);
    }
    const auto best_key = hn::MinOfLanes(kKeyTag, best);
    second = hn::MinOfLanes(kKeyTag, hn::IfThenElse(hn::Eq(best, best_key), second, best));
    const Index key = hn::GetLane(best_key);
    const Index col = get_col(key, scramble), second_col = get_col(hn::GetLane(second), scramble);
    const float dual = min_duals_[row] = costs[col] - prices[col];
    const bool is_tied = ((key ^ hn::GetLane(second)) & value_mask_) == 0;
    const float gap = std::max(0.0F, (costs[second_col] - prices[second_col]) - dual);
    return {col, prices[col], gap * static_cast<float>(!is_tied),
            (key & matched_bit_) != 0 ? 1 : 0};
  }

  // Unmatched rows bid until `target_count` of them are left, or the bids run out. A bid lowers the
  // price by at least `epsilon`. Returns the number of bids per row that this forced up.
  float run_bids(float epsilon, float bids_per_row, Index target_count) {
    constexpr Index kBatchSize = 8;
    // A round of few bids takes as long as one with this many more.
    constexpr Index kRoundOverhead = 2;
    const float max_increment = schedule_.max_increment_in_gaps * typical_gap_;
    const float max_bid_count = bids_per_row * static_cast<float>(row_count_);
    const float fractions[] = {schedule_.first_bid_fraction, 1};
    std::int64_t bid_count = 0, forced_count = 0;
    while (bidder_count_ > target_count && static_cast<float>(bid_count) < max_bid_count) {
      Index next_count = 0;
      // The scans of a batch are independent, so the processor overlaps them.
      for (Index first = 0; first < bidder_count_; first += kBatchSize) {
        const Index batch_size = std::min(kBatchSize, bidder_count_ - first);
        Bid bids[kBatchSize];
        for (Index k = 0; k < batch_size; ++k) bids[k] = find_bid(bidders_[first + k]);
        for (Index k = 0; k < batch_size; ++k) {
          const Index row = bidders_[first + k], col = bids[k].col, owner = row_of_col_[col];
          const float gap = bids[k].gap;
          const float increment =
              std::max(epsilon, std::min(fractions[bids[k].was_matched] * gap, max_increment));
          const float price = bids[k].price - increment;
          forced_count += gap < epsilon ? 1 : 0;
          if (!(price < prices_[col] || (price == prices_[col] && owner == kNone))) [[unlikely]] {
            // A row that cannot lower the price is left to the path search.
            bidders_[next_count] = row;
            next_count += price < bids[k].price || bids[k].was_matched == 0 ? 1 : 0;
            continue;
          }
          prices_[col] = price;
          tags_[col] = col | matched_bit_;
          violations_[row] = increment - gap;
          col_of_row_[owner == kNone ? row : owner] = kNone;
          col_of_row_[row] = col;
          row_of_col_[col] = row;
          bidders_[next_count] = owner;
          next_count += owner != kNone ? 1 : 0;
        }
        poller_.add_work(batch_size * width_);
      }
      bid_count += bidder_count_ + kRoundOverhead;
      bidder_count_ = next_count;
    }
    return static_cast<float>(forced_count) / static_cast<float>(row_count_);
  }

  // Epsilon first grows until nearly all rows find a column, which needs no estimate of the costs'
  // range. It then shrinks until it seldom exceeds a row's own bid.
  void scale_epsilon(const ScalingSchedule& scaling) {
    call_.record_tier("assignment.epsilon_scaling");
    // A column that a phase leaves unmatched has too low a price, unless a dummy row takes it.
    row_count_ = col_count_;
    kept_epsilon_ = max_key_error_ = 0;
    const auto target_count = static_cast<Index>(scaling.target_fraction * col_count_);
    float epsilon = schedule_.first_epsilon_in_gaps * typical_gap_;
    for (int phase = 0; phase < schedule_.max_growth_phases; ++phase) {
      start_phase(epsilon);
      run_bids(epsilon, scaling.growth_bids_per_row, target_count);
      if (bidder_count_ <= scaling.growth_target_fraction * col_count_) break;
      epsilon *= schedule_.epsilon_growth;
    }
    for (int phase = 0; phase < schedule_.max_phases; ++phase) {
      // With many ties, epsilon reaches the keys' resolution, and the violations are then kept.
      const float resolution = bias_ * get_key_precision();
      epsilon = std::max(epsilon / schedule_.epsilon_divisor, resolution);
      start_phase(epsilon);
      const float forced_bids_per_row = run_bids(epsilon, scaling.phase_bids_per_row, target_count);
      if (epsilon == resolution) {
        kept_epsilon_ = epsilon;
        return;
      }
      if (forced_bids_per_row < schedule_.min_forced_bids_per_row) break;
    }
    level_dummy_cols();
    start_phase(0);
    run_bids(0, schedule_.last_bids_per_row, 0);
  }

  // Gives one price to as many of the highest-priced columns as there are dummy rows, so that each
  // dummy row needs one bid.
  void level_dummy_cols() {
    const Index dummy_count = col_count_ - matrix_.row_count;
    if (dummy_count == 0) return;
    auto* sorted = scratch_.allocate<float>(col_count_);
    std::copy_n(prices_, col_count_, sorted);
    std::nth_element(sorted, sorted + matrix_.row_count, sorted + col_count_);
    const float level = sorted[matrix_.row_count];
    for (Index col = 0; col < col_count_; ++col) {
      if (prices_[col] <= level) continue;
      prices_[col] = level;
      if (row_of_col_[col] != kNone) violations_[row_of_col_[col]] = kCostClamp;
    }
  }

  // Returns the least key of the columns that are not yet popped.
  template <bool kIsFirstStep>
  Index scan_row(const Step& step, float* sums) const {
    const float *const costs = step.costs, *const prices = prices_;
    const Index* const tags = tags_;
    const auto offset = hn::Set(kFloatTag, step.offset);
    const auto mask = hn::Set(kKeyTag, value_mask_);
    auto best = hn::Set(kKeyTag, kMaxKey);
    const std::size_t width = width_;
#pragma GCC unroll 2
    for (std::size_t j = 0; j < width; j += kFloatLanes) {
      auto sum = hn::Load(kFloatTag, costs + j) + offset;
      if constexpr (!kIsFirstStep) sum = hn::Min(sum, hn::Load(kFloatTag, sums + j));
      hn::Store(sum, kFloatTag, sums + j);
      const auto distance = hn::BitCast(kKeyTag, sum - hn::Load(kFloatTag, prices + j));
      best = hn::Min(best, hn::OrAnd(hn::Load(kKeyTag, tags + j), distance, mask));
    }
    return hn::GetLane(hn::MinOfLanes(kKeyTag, best));
  }

  // A second call undoes the first.
  void scramble_tags(Index scramble) {
    Index* const tags = tags_;
    for (std::size_t j = 0; j < width_; j += kFloatLanes)
      hn::Store(hn::Xor(hn::Load(kKeyTag, tags + j), hn::Set(kKeyTag, scramble)), kKeyTag,
                tags + j);
  }

  // Truncated keys may pop columns out of order, which leaves some prices too high for the path.
  void measure_key_error(const float* sums, float length) {
    auto error = hn::Set(kFloatTag, max_key_error_);
    for (std::size_t j = 0; j < width_; j += kFloatLanes) {
      const auto max_price = hn::Load(kFloatTag, sums + j) - hn::Set(kFloatTag, length);
      error = hn::Max(error, hn::Load(kFloatTag, prices_ + j) - max_price);
    }
    max_key_error_ = hn::GetLane(hn::MaxOfLanes(kFloatTag, error));
  }

  // Dijkstra's algorithm. It stores no predecessors: a column's is the step that gives its sum.
  // Returns the number of steps, or 0 if there is no path.
  Index augment_from(Index row, Step* steps, float* sums) {
    const Index scramble = get_scramble(row);
    scramble_tags(scramble);
    Step* step = steps;
    *step = {.costs = matrix_.get_row(row), .offset = bias_ - min_duals_[row], .row = row};
    for (Index key = scan_row<true>(*step, sums);; key = scan_row<false>(*step, sums)) {
      if (!(get_value(key) < kMaxFiniteCost)) return 0;
      const Index col = get_col(key, scramble), owner = row_of_col_[col];
      const float sum = sums[col];
      step->col = col;
      step->sum = sum;
      if (owner == kNone) break;
      mark_popped(col);
      ++step;
      step->row = owner;
      step->costs = matrix_.get_row(owner);
      step->offset = sum - step->costs[col];
    }
    poller_.add_work(static_cast<std::size_t>(step - steps + 1) * width_);
    const float length = step->sum - prices_[step->col];
    scramble_tags(scramble);
    tags_[step->col] |= matched_bit_;
    for (const Step& popped : std::span(steps, step)) {
      prices_[popped.col] = std::min(prices_[popped.col], popped.sum - length);
      tags_[popped.col] = popped.col | matched_bit_;
    }
    measure_key_error(sums, length);
    for (std::ptrdiff_t k = step - steps; k >= 0; --k) {
      const Index col = steps[k].col;
      const float sum = steps[k].sum;
      while (k > 0 && steps[k].costs[col] + steps[k].offset != sum) --k;
      col_of_row_[steps[k].row] = col;
      row_of_col_[col] = steps[k].row;
    }
    return static_cast<Index>(step - steps + 1);
  }

  // Stops if the remaining rows, at the recent steps per path, would exceed `max_step_count`.
  SearchStatus augment_unmatched_rows(double max_step_count) {
    auto* steps = scratch_.allocate<Step>(row_count_);
    auto* sums = scratch_.allocate<float>(width_);
    Index count = 0;
    for (Index row = 0; row < row_count_; ++row) {
      bidders_[count] = row;
      count += col_of_row_[row] == kNone ? 1 : 0;
    }
    double steps_per_path = 0;
    for (Index k = 0; k < count; ++k) {
      if (steps_per_path * (count - k) > max_step_count) return SearchStatus::work_limit_exceeded;
      const Index step_count = augment_from(bidders_[k], steps, sums);
      if (step_count == 0) return SearchStatus::infeasible;
      steps_per_path += (step_count - steps_per_path) / 4;
    }
    return SearchStatus::solved;
  }

  const Float32Schedule schedule_;
  const FloatMatrix matrix_;
  Call& call_;
  Arena& scratch_;
  PollCounter poller_;
  /// Includes the dummy rows, once there are any.
  Index row_count_;
  const Index col_count_;
  const std::size_t width_;
  const Index matched_bit_, value_mask_;
  float* const prices_;
  Index *const tags_, *const row_of_col_, *const col_of_row_, *const bidders_;
  Index bidder_count_ = 0;
  /// Each row's least reduced cost at its last scan. Keys are relative to it, for precision.
  float* const min_duals_;
  /// An upper bound on the reduced cost of each row's column, minus that of its best column.
  float* const violations_;
  float typical_gap_ = 0, bias_ = 0, kept_epsilon_ = 0, max_key_error_ = 0;
};

CandidateAssignment Float32Solver::make_result(const Problem& problem) {
  float max_cost = 0;
  for (Index row = 0; row < problem.row_count; ++row)
    max_cost = std::max(max_cost, matrix_.get_row(row)[col_of_row_[row]]);
  double tolerance = schedule_.relative_tolerance * std::max(max_cost, find_max_price_magnitude()) +
                     schedule_.key_tolerance * (get_key_precision() * bias_ + max_key_error_) +
                     schedule_.epsilon_tolerance * kept_epsilon_;
  const double inverse_scale = 1 / matrix_.scale;
  tolerance *= inverse_scale;

  double* prices = allocate_prices(scratch_, col_count_);
  const double shift = problem.is_square() ? 0 : *std::max_element(prices_, prices_ + col_count_);
  for (Index col = 0; col < col_count_; ++col) {
    Index& row = row_of_col_[col];
    const double col_cost = problem.get_unmatched_col_cost(col);
    if (row >= problem.row_count) row = kNone;
    if (problem.has_dummy_cols && row != kNone &&
        problem.get_cost(row, col) - col_cost > problem.unmatched_row_cost[row]) {
      col_of_row_[row] = col_count_ + row;
      row = kNone;
    }
    prices[col] = col_cost + (row == kNone ? 0 : (prices_[col] - shift) * inverse_scale);
    tolerance = std::max(tolerance, 0x1p-48 * std::fabs(col_cost));
  }

  // Rounding all prices down keeps them optimal, since the costs are multiples of the unit. The
  // offset is far from the simple fractions of a unit, which errors would round both ways.
  const double unit = arith::scale_by_power_of_two(1, problem.unit_exponent);
  if (unit > schedule_.min_unit_in_tolerances * tolerance) {
    for (Index col = 0; col < col_count_; ++col)
      prices[col] = unit * std::floor(prices[col] * (1 / unit) + 0.3819660112501051);
    tolerance = -unit / 2;
  } else {
    tolerance += unit;
  }
  return make_candidate(problem, col_of_row_, prices, tolerance);
}

}  // namespace

std::optional<CandidateAssignment> solve_f32_on_target(Call& call, Arena& scratch,
                                                       const Problem& problem) {
  Float32Solver solver(call, scratch, problem);
  if (!solver.solve()) return std::nullopt;
  return solver.make_result(problem);
}

}  // namespace verikern::fast::assignment::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verikern::fast::assignment {

HWY_EXPORT(solve_f32_on_target);

std::optional<CandidateAssignment> approx_solve_f32(Call& call, Arena& scratch,
                                                    const Problem& problem) {
  call.record_tier("assignment.approx_float32");
  return VERIKERN_DISPATCH(call, solve_f32_on_target)(call, scratch, problem);
}

}  // namespace verikern::fast::assignment
#endif
