#include "cluster/stability/subsamples.hpp"

#include <algorithm>
#include <functional>

#include "core/polling.hpp"

namespace verikern::fast::cluster::stability {

std::size_t ceil_fraction(std::size_t total, double fraction) {
  const auto real_total = static_cast<double>(total);
  const double nearest = std::floor(fraction * real_total + 0.5);
  return static_cast<std::size_t>(nearest / real_total >= fraction ? nearest : nearest + 1);
}

std::size_t replace_by_ranks(Call& call, std::span<std::int64_t> values, std::int64_t min_value) {
  PollCounter poll_counter(call);
  std::vector<std::int64_t> distinct(values.begin(), values.end());
  std::sort(distinct.begin(), distinct.end(), make_polling_comparator(poll_counter, std::less()));
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  const auto first = std::ranges::lower_bound(distinct, min_value);
  for_each_polled_index(call, values.size(), [&](std::size_t i) {
    const std::int64_t value = values[i];
    values[i] = value < min_value ? -1 : std::lower_bound(first, distinct.end(), value) - first;
  });
  return static_cast<std::size_t>(distinct.end() - first);
}

SamplingUnits::SamplingUnits(Call& call, std::size_t row_count, VectorView<std::int64_t> groups)
    : unit_of_row(row_count), count(row_count) {
  for_each_polled_index(call, row_count, [&](std::size_t row) {
    unit_of_row[row] = groups.size == 0 ? static_cast<std::int64_t>(row) : groups[row];
  });
  if (groups.size != 0) count = replace_by_ranks(call, unit_of_row, INT64_MIN);
}

Subsamples draw_subsamples(Call& call, const SamplingUnits& units, std::size_t subsample_count,
                           double fraction, random::Generator generator) {
  const std::size_t subsample_size = ceil_fraction(units.count, fraction);
  const std::size_t row_count = units.unit_of_row.size();
  VERIKERN_ASSERT(subsample_size >= 1 && subsample_size <= units.count);
  Subsamples subsamples{Buffer<std::int64_t>(subsample_count * subsample_size),
                        std::vector<std::vector<Index>>(subsample_count)};
  const Buffer<std::int64_t> permutation(units.count);
  std::int64_t* next_unit = subsamples.units.data();
  for (std::vector<Index>& rows : subsamples.rows) {
    random::fill_permutations(call, generator, permutation.data(),
                              static_cast<std::uint32_t>(units.count), 1);
    const Buffer<bool> is_drawn(units.count, false);
    for_each_polled_index(call, subsample_size, [&](auto k) { is_drawn[permutation[k]] = true; });
    for_each_polled_index(call, units.count, [&](std::size_t unit) {
      if (is_drawn[unit]) *next_unit++ = static_cast<std::int64_t>(unit);
    });
    rows.reserve(row_count);
    for_each_polled_index(call, row_count, [&](std::size_t row) {
      if (is_drawn[units.unit_of_row[row]]) rows.push_back(static_cast<Index>(row));
    });
    call.poll();
  }
  return subsamples;
}

}  // namespace verikern::fast::cluster::stability
