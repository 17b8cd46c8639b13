// Two visitors for a Packet, which collect the smallest keys of each lane.
// Highway compiles this once for each SIMD target.
#if defined(VERIKERN_HDBSCAN_NEAREST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef VERIKERN_HDBSCAN_NEAREST_INL
#undef VERIKERN_HDBSCAN_NEAREST_INL
#else
#define VERIKERN_HDBSCAN_NEAREST_INL
#endif

#include <array>

#include "cluster/hdbscan/packet-inl.hpp"
#include "cluster/hdbscan/policy.hpp"
#include "cluster/hdbscan/sorting.hpp"

HWY_BEFORE_NAMESPACE();
namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE {

/// Each lane's band ends at its k-th estimate times `factor`, plus its offset.
struct PacketBands {
  HWY_ALIGN double offsets[kPacketSize] = {};
  double factor = 1;
};

/// An unsorted record of whole packets of keys, for when near ties overflow a sorted list.
class KeyLog {
 public:
  void clear() { size_ = 0; }
  HWY_INLINE void append_if(bool condition, Vector first, Vector second) {
    if (HWY_UNLIKELY(size_ == keys_.size())) double_capacity();
    double* slot = keys_.data() + std::exchange(size_, size_ + (condition ? kPacketSize : 0));
    store_packet(first, second, slot);
  }

  /// The result is valid until the next call.
  HWY_NOINLINE std::span<double> collect_keys_below(std::size_t lane, double limit) {
    collected_.resize(size_ / kPacketSize);
    double* end = collected_.data();
    for (std::size_t i = lane; i < size_; i += kPacketSize) {
      *end = keys_[i];
      end += *end < limit ? 1 : 0;
    }
    return {collected_.data(), end};
  }

 private:
  HWY_NOINLINE void double_capacity() {
    Buffer<double> larger(std::max(2 * size_, 128 * kPacketSize));
    std::ranges::copy(keys_, larger.begin());
    keys_ = std::move(larger);
  }

  Buffer<double> keys_;
  std::size_t size_ = 0;
  std::vector<double> collected_;
};

/// Keeps the `length` smallest keys of each lane in ascending order, by branchless insertion. With
/// kIsLogged, `log` also receives every key up to the top of the band of the k-th smallest.
template <bool kIsLogged>
class SortedLists {
 public:
  SortedLists(const EstimateModel& model, const PacketBands& bands, std::size_t k,
              std::size_t length, KeyLog& log)
      : log_(log),
        k_(k),
        length_(length),
        position_mask_(std::bit_cast<double>(model.position_mask)),
        bands_(bands) {
    VERIKERN_ASSERT(k < length && length <= policy::kMaxSortedListLength);
    log.clear();
    std::fill_n(keys_, length * kPacketSize, kInfinity);
  }
  /// Infinite if the lane has no more than `rank` keys.
  double get_key(std::size_t lane, std::size_t rank) const {
    return keys_[rank * kPacketSize + lane];
  }

  HWY_INLINE bool should_enter(Index /*node*/, Vector first, Vector second) const {
    return is_any_below_limit(first, second);
  }
  HWY_INLINE void visit_point(Index position, Vector first, Vector second) {
    if constexpr (kIsLogged) {
      log_.append_if(is_any_below_limit(first, second), make_keys(position, first),
                     make_keys(position, second));
    }
    const Mask is_inserted =
        hn::Or(first < load_estimates(length_ - 1, 0), second < load_estimates(length_ - 1, 1));
    if (hn::AllFalse(kTag, is_inserted)) return;
    first = make_keys(position, first);
    second = make_keys(position, second);
    Vector carry_first = first, carry_second = second;
    for (double *slot = keys_, *end = slot + length_ * kPacketSize; slot != end;
         slot += kPacketSize) {
      const Vector old_first = hn::Load(kTag, slot), old_second = hn::Load(kTag, slot + kLanes);
      store_packet(hn::Min(old_first, carry_first), hn::Min(old_second, carry_second), slot);
      carry_first = hn::Max(old_first, first);
      carry_second = hn::Max(old_second, second);
    }
  }

 private:
  HWY_INLINE Vector clear_position_bits(Vector keys) const {
    return hn::AndNot(broadcast(position_mask_), keys);
  }
  HWY_INLINE Vector make_keys(Index position, Vector estimates) const {
    return hn::Or(clear_position_bits(estimates),
                  broadcast(std::bit_cast<double>(std::uint64_t{position})));
  }
  HWY_INLINE Vector load_estimates(std::size_t rank, std::size_t half) const {
    return clear_position_bits(hn::Load(kTag, keys_ + rank * kPacketSize + half * kLanes));
  }
  // An estimate of at least this value belongs neither in the list nor in the log.
  HWY_INLINE Vector get_limits(std::size_t half) const {
    const Vector last = load_estimates(length_ - 1, half);
    if constexpr (!kIsLogged) return last;
    return hn::Max(last, load_estimates(k_ - 1, half) * broadcast(bands_.factor) +
                             hn::Load(kTag, bands_.offsets + half * kLanes));
  }
  HWY_INLINE bool is_any_below_limit(Vector first, Vector second) const {
    return !hn::AllFalse(kTag, hn::Or(first < get_limits(0), second < get_limits(1)));
  }

  HWY_ALIGN double keys_[policy::kMaxSortedListLength * kPacketSize];
  KeyLog& log_;
  std::size_t k_, length_;
  double position_mask_;
  const PacketBands& bands_;
};

/// Appends each lane's keys to a buffer, for any k. When one is full, quickselect discards its keys
/// beyond the band of the k-th smallest.
class SelectionBuffers {
 public:
  SelectionBuffers(const EstimateModel& model, const PacketBands& bands, std::size_t k)
      : model_(model), bands_(bands), k_(k) {}

  void clear() {
    for (std::size_t lane = 0; lane < kPacketSize; ++lane) {
      if (buffers_[lane].empty()) buffers_[lane].resize(2 * k_ + 2 * kPacketSize);
      sizes_[lane] = 0;
      limits_[lane] = kInfinity;
    }
  }

  /// Requires k keys in the lane. Returns the remaining keys, partitioned around the k-th smallest.
  std::span<double> trim_lane(std::size_t lane) {
    std::vector<double>& buffer = buffers_[lane];
    const double kth_key = select_by_rank({buffer.data(), sizes_[lane]}, k_ - 1);
    limits_[lane] = model_.get_estimate(kth_key) * bands_.factor + bands_.offsets[lane];
    std::size_t kept_count = k_;
    for (std::size_t i = k_; i < sizes_[lane]; ++i) {
      buffer[kept_count] = buffer[i];
      kept_count += model_.get_estimate(buffer[i]) < limits_[lane] ? 1 : 0;
    }
    sizes_[lane] = kept_count;
    if (3 * kept_count > 2 * buffer.size()) buffer.resize(2 * kept_count);
    return {buffer.data(), kept_count};
  }

  HWY_INLINE bool should_enter(Index /*node*/, Vector first, Vector second) const {
    return find_lanes_below(first, second, limits_) != 0;
  }
  HWY_INLINE void visit_point(Index position, Vector first, Vector second) {
    unsigned lanes = find_lanes_below(first, second, limits_);
    if (lanes == 0) return;
    HWY_ALIGN double estimates[kPacketSize];
    store_packet(first, second, estimates);
    for (; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(lanes));
      buffers_[lane][sizes_[lane]++] = model_.make_key(estimates[lane], position);
      if (sizes_[lane] == buffers_[lane].size()) trim_lane(lane);
    }
  }

 private:
  HWY_ALIGN double limits_[kPacketSize] = {};
  std::array<std::vector<double>, kPacketSize> buffers_;
  std::size_t sizes_[kPacketSize] = {};
  EstimateModel model_;
  const PacketBands& bands_;
  std::size_t k_;
};

}  // namespace verikern::fast::cluster::hdbscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
