#include "cluster/stability/dither.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "arith/double_bits.hpp"
#include "cluster/hdbscan/linkage.hpp"
#include "cluster/hdbscan/points.hpp"

namespace verikern::fast::cluster::stability {
namespace {

/// Admits lattices that were standardised, and then saved with few digits.
constexpr double kStepTolerance = 0.01;
/// With noise any finer, distinct points could be closer than hdbscan::Points allows.
constexpr double kMinStep = 0x1p-370;

/// Returns the step of the lattice that holds the column's values, or 0 if there is none.
double find_lattice_step(Call& call, std::span<const double> column) {
  const Buffer<double> values(column);
  PollCounter poll_counter(call);
  std::sort(values.begin(), values.end(), make_polling_comparator(poll_counter, std::less()));
  const auto distinct_count =
      static_cast<std::size_t>(std::unique(values.begin(), values.end()) - values.begin());
  if (distinct_count < 3 || distinct_count == column.size()) return 0;
  std::adjacent_difference(values.begin(), values.begin() + distinct_count, values.begin());
  const std::span<const double> gaps(values.data() + 1, distinct_count - 1);
  const double step = std::ranges::min(gaps);
  if (step < kMinStep) return 0;
  const bool is_lattice = std::ranges::all_of(gaps, [step](double gap) {
    const double multiple = std::floor(gap / step + 0.5);
    return std::fabs(gap / step - multiple) <= kStepTolerance * multiple;
  });
  return is_lattice ? step : 0;
}

/// The lower quartile of the spanning tree's weights: the spacing of points in dense regions.
double measure_dense_spacing(Call& call, const hdbscan::Points& points) {
  const std::size_t size = std::min(get_default_size(points.count), points.count);
  const MatrixView<double> view(points.get_column(0), points.count, points.dimension, 1,
                                static_cast<std::ptrdiff_t>(points.stride));
  const hdbscan::Dendrogram dendrogram =
      hdbscan::link_points(call, view, {.min_cluster_size = size, .min_samples = size}, {});
  double* const quartile = dendrogram.levels.begin() + 1 + (points.count - 1) / 4;
  std::nth_element(dendrogram.levels.begin() + 1, quartile, dendrogram.levels.end());
  return arith::scale_by_power_of_two(*quartile, -dendrogram.exponent);
}

/// Identical rows are in the order of their units, and then of their indices.
void sort_rows(Call& call, const SamplingUnits& units, DitheredData& dithered) {
  const ScaledData& data = dithered.data;
  PollCounter poll_counter(call);
  const auto compare_rows = [&](Index a, Index b) {
    poll_counter.add_work(data.cols);
    return std::lexicographical_compare_three_way(data.get_row(a), data.get_row(a + 1),
                                                  data.get_row(b), data.get_row(b + 1));
  };
  const Buffer<Index>& rows = dithered.sorted_rows;
  std::iota(rows.begin(), rows.end(), 0);
  std::sort(rows.begin(), rows.end(), [&](Index a, Index b) {
    const std::partial_ordering order = compare_rows(a, b);
    if (std::is_neq(order)) return std::is_lt(order);
    return std::pair(units.unit_of_row[a], a) < std::pair(units.unit_of_row[b], b);
  });
  for (std::size_t rank = 1; rank < rows.size(); ++rank) {
    dithered.repeats_previous[rank] = std::is_eq(compare_rows(rows[rank - 1], rows[rank]));
  }
}

/// The midpoint of one of 2^20 equal parts of [-1/2, 1/2].
double to_centered_uniform(std::uint64_t word) {
  return (static_cast<double>(word >> 44) + 0.5) * 0x1p-20 - 0.5;
}

}  // namespace

std::optional<DitheredData> dither_rounded_columns(Call& call, MatrixView<double> x,
                                                   const SamplingUnits& units) {
  const hdbscan::Points points = hdbscan::normalize_points(call, x);
  const std::size_t rows = points.count, cols = points.dimension;
  const Buffer<double> steps(cols);
  for_each_polled_index(call, cols, rows, [&](std::size_t col) {
    steps[col] = find_lattice_step(call, {points.get_column(col), rows});
  });
  if (std::ranges::max(steps) == 0) return std::nullopt;
  const double spacing = measure_dense_spacing(call, points);
  std::ranges::replace_if(steps, [spacing](double step) { return 2 * step < spacing; }, 0.0);
  if (std::ranges::max(steps) == 0) return std::nullopt;

  call.record_tier("cluster.dither");
  DitheredData dithered{ScaledData(call, rows, cols, -points.exponent), Buffer<Index>(rows),
                        Buffer<bool>(rows, false)};
  for_each_polled_index(call, rows, cols, [&](std::size_t row) {
    for (std::size_t col = 0; col < cols; ++col) {
      dithered.data.get_row(row)[col] = points.get_column(col)[row];
    }
  });
  sort_rows(call, units, dithered);
  // A fixed stream keeps the clusters independent of the seed.
  random::Generator generator = random::seed_generator(std::uint64_t{0});
  const Buffer<std::uint64_t> words(cols);
  for_each_polled_index(call, rows, cols, [&](std::size_t rank) {
    random::fill_words(call, generator, words.data(), cols);
    double* const row = dithered.data.get_row(dithered.sorted_rows[rank]);
    for (std::size_t col = 0; col < cols; ++col) {
      row[col] += steps[col] * to_centered_uniform(words[col]);
    }
  });
  return dithered;
}

// The majority vote of R. Boyer and J. Moore, "MJRTY: a fast majority vote algorithm", 1991.
void unify_repeated_rows(Call& call, const DitheredData& dithered, Labeling& labeling) {
  const Buffer<std::int64_t>& labels = labeling.labels;
  for (std::size_t begin = 0, end = 0; begin < labels.size(); begin = end) {
    for (++end; end < labels.size() && dithered.repeats_previous[end];) ++end;
    const std::span<const Index> copies(&dithered.sorted_rows[begin], end - begin);
    std::int64_t leader = -1, margin = 0;
    for (const Index row : copies) {
      if (margin == 0) leader = labels[row];
      margin += labels[row] == leader ? 1 : -1;
    }
    const auto vote_count =
        std::ranges::count(copies, leader, [&](Index row) { return labels[row]; });
    for (const Index row : copies) labels[row] = 2 * vote_count > std::ssize(copies) ? leader : -1;
  }
  labeling.cluster_count = replace_by_ranks(call, labels, 0);
}

}  // namespace verikern::fast::cluster::stability
