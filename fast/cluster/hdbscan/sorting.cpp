#include "cluster/hdbscan/sorting.hpp"

#include <algorithm>
#include <bit>

#include "cluster/hdbscan/policy.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// Lomuto's partition, without branches. Returns the end of the values that satisfy `predicate`.
template <class Predicate>
double* partition_values(double* begin, const double* end, Predicate predicate) {
  double* middle = begin;
  for (double* next = begin; next != end; ++next) {
    const double value = *next;
    *next = *middle;
    *middle = value;
    middle += predicate(value) ? 1 : 0;
  }
  return middle;
}

// Bucket b ends at order[ends[b]]. Bucket 0 has equal values, and is skipped.
template <class Less>
void sort_large_buckets(Call& call, std::span<const Index> ends, Index* order, Less is_less) {
  PollCounter poll_counter(call);
  const auto is_less_polling = make_polling_comparator(poll_counter, is_less);
  for_each_polled_index(call, ends.size() - 1, [&](std::size_t previous_bucket) {
    if (ends[previous_bucket + 1] - ends[previous_bucket] <= policy::kMaxInsertionSortSize) return;
    Index *begin = order + ends[previous_bucket], *end = order + ends[previous_bucket + 1];
    if (!std::is_sorted(begin, end, is_less_polling)) std::sort(begin, end, is_less_polling);
  });
}

}  // namespace

// Introselect: D. Musser, Introspective sorting and selection algorithms, Software: Practice and
// Experience 27(8), 1997.
double select_by_rank(std::span<double> values, std::size_t rank) {
  VERIKERN_ASSERT(rank < values.size());
  double *begin = values.data(), *end = begin + values.size();
  double* const target = begin + rank;
  for (auto rounds_left = 2 * std::bit_width(values.size()); rounds_left > 0; --rounds_left) {
    const double first = *begin, centre = begin[(end - begin) / 2], last = end[-1];
    const double pivot = std::max(std::min(first, centre), std::min(std::max(first, centre), last));
    double* middle = partition_values(begin, end, [=](double value) { return value < pivot; });
    if (middle == begin) {
      middle = partition_values(begin, end, [=](double value) { return value == pivot; });
      if (target < middle) return pivot;
    }
    (target < middle ? end : begin) = middle;
  }
  std::nth_element(begin, target, end);
  return *target;
}

// A bucket sort on the bit patterns, over which distances are spread smoothly. Bucket 0 has the
// zeros.
void sort_indices(Call& call, std::span<const double> values, Index* order) {
  // Subtracting 1 wraps zero to the maximum, so bits_offset is 1 below the least nonzero pattern.
  std::uint64_t bits_offset = UINT64_MAX, max_bits = 0;
  for_each_polled_index(call, values.size(), [&](std::size_t i) {
    bits_offset = std::min(bits_offset, get_magnitude_bits(values[i]) - 1);
    max_bits = std::max(max_bits, get_magnitude_bits(values[i]));
  });
  bits_offset = std::min(bits_offset, max_bits);
  const auto shift = std::bit_width((max_bits - bits_offset) / (2 * values.size() + 1));
  const auto get_bucket = [=](double value) -> std::size_t {
    return value == 0 ? 0 : 1 + ((get_magnitude_bits(value) - bits_offset) >> shift);
  };
  const auto bucket_count = static_cast<std::size_t>((max_bits - bits_offset) >> shift) + 2;

  // Each entry is a bucket's size, then its start, and finally its end.
  const auto offsets = allocate_zeros<Index>(call, bucket_count);
  for_each_polled_index(call, values.size(),
                        [&](std::size_t i) { ++offsets[get_bucket(values[i])]; });
  Index total = 0, max_bucket_size = 0;
  for_each_polled_index(call, bucket_count, [&](std::size_t bucket) {
    max_bucket_size = std::max(max_bucket_size, offsets[bucket]);
    total += std::exchange(offsets[bucket], total);
  });
  for_each_polled_index(call, values.size(), [&](std::size_t i) {
    order[offsets[get_bucket(values[i])]++] = static_cast<Index>(i);
  });

  const auto is_less = [=](Index a, Index b) { return values[a] < values[b]; };
  if (max_bucket_size > policy::kMaxInsertionSortSize)
    sort_large_buckets(call, offsets, order, is_less);
  for_each_polled_index(call, values.size(), [&](std::size_t slot) {
    const Index inserted = order[slot];
    for (; slot > 0 && is_less(inserted, order[slot - 1]); --slot) order[slot] = order[slot - 1];
    order[slot] = inserted;
  });
  VERIKERN_ASSERT(std::is_sorted(order, order + values.size(), is_less));
}

}  // namespace verikern::fast::cluster::hdbscan
