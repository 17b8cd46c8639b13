#include "cluster/hdbscan/hierarchy.hpp"

#include <algorithm>
#include <cinttypes>

#include "cluster/hdbscan/parallel.hpp"
#include "cluster/hdbscan/parameters.hpp"
#include "cluster/read_once.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

struct Triple {
  Index row;
  double level, core_distance;

  bool is_excluded() const { return core_distance < 0; }
};

Triple read_triple(MatrixView<double> triples, std::size_t position) {
  const double row = read_once(triples(position, 0)), level = read_once(triples(position, 1));
  const double core_distance = read_once(triples(position, 2));
  const bool is_row = row >= 0 && row < static_cast<double>(triples.rows) && row == std::trunc(row);
  const bool is_level =
      level == 0 || level == kInfinity || (level >= kMinLevel && level <= kMaxLevel);
  const bool is_label =
      core_distance == int{VERIKERN_LABEL_INFINITE} || core_distance == int{VERIKERN_LABEL_MISSING};
  if (!is_row || !is_level || !(core_distance >= 0 || is_label)) {
    fail(Status::invalid_argument, "row %zu of hierarchy, (%g, %g, %g), is not from a fit",
         position, row, level, core_distance);
  }
  return {static_cast<Index>(row), level + 0.0, core_distance + 0.0};
}

}  // namespace

Buffer<double> write_hierarchy(Call& call, const Hierarchy& hierarchy) {
  const auto& [dendrogram, partition] = hierarchy;
  Buffer<double> triples(3 * hierarchy.count_input_rows());
  const auto write_triple = [&](std::size_t position, Index row, double level,
                                double core_distance) {
    triples[3 * position] = row;
    triples[3 * position + 1] = level;
    triples[3 * position + 2] = core_distance;
  };
  for_each_chunk(call, dendrogram.rows.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t position = begin; position < end; ++position) {
      const Index index = dendrogram.rows[position];
      write_triple(position, partition.get_input_row(index), dendrogram.levels[position],
                   dendrogram.core_distances[index]);
    }
  });
  for_each_polled_index(call, partition.excluded.size(), [&](std::size_t i) {
    write_triple(dendrogram.rows.size() + i, partition.excluded[i].row, kInfinity,
                 partition.excluded[i].label);
  });
  return triples;
}

Hierarchy read_hierarchy(Call& call, MatrixView<double> triples, int exponent) {
  constexpr int kMaxExponent = 2048;
  const std::size_t row_count = triples.rows;
  if (triples.cols != 3 || row_count < 2 || row_count > kMaxRows) {
    fail(Status::invalid_argument,
         "hierarchy must have 3 columns and from 2 to 2^30 rows, but is %zu x %zu", row_count,
         triples.cols);
  }
  if (exponent < -kMaxExponent || exponent > kMaxExponent) {
    fail(Status::invalid_argument, "hierarchy_exponent %d is not from a fit", exponent);
  }
  call.check_budget(100 * static_cast<double>(row_count), static_cast<double>(row_count), kJobName);
  constexpr Index kAbsent = UINT32_MAX;
  const Buffer<Triple> parsed(row_count);
  const Buffer<Index> positions(row_count, kAbsent);
  std::size_t included_count = 0;
  for_each_polled_index(call, row_count, [&](std::size_t position) {
    const Triple triple = parsed[position] = read_triple(triples, position);
    if (std::exchange(positions[triple.row], static_cast<Index>(position)) != kAbsent) {
      fail(Status::invalid_argument, "hierarchy lists row %u twice", triple.row);
    }
    if (!triple.is_excluded() && included_count++ != position) {
      fail(Status::invalid_argument, "row %zu of hierarchy follows an excluded row", position);
    }
  });
  if (included_count < 2)
    fail(Status::invalid_argument, "hierarchy has fewer than 2 included rows");

  Hierarchy hierarchy{Dendrogram(included_count), {}};
  Dendrogram& dendrogram = hierarchy.dendrogram;
  RowPartition& partition = hierarchy.partition;
  dendrogram.exponent = exponent;
  dendrogram.core_distances = Buffer<double>(included_count);
  for_each_polled_index(call, row_count, [&](std::size_t row) {
    const Triple& triple = parsed[positions[row]];
    if (triple.is_excluded())
      return partition.excluded.push_back({triple.row, static_cast<int>(triple.core_distance)});
    const auto index = static_cast<Index>(partition.included.size());
    dendrogram.rows[positions[row]] = index;
    dendrogram.levels[positions[row]] = triple.level;
    dendrogram.core_distances[index] = triple.core_distance;
    partition.included.push_back(triple.row);
  });
  return hierarchy;
}

Buffer<std::int64_t> cut_hierarchy(Call& call, const Hierarchy& hierarchy, double cut_distance,
                                   std::int64_t min_cluster_size) {
  if (!(cut_distance >= 0))
    fail(Status::invalid_argument, "cut_distance must be at least 0, not %g", cut_distance);
  if (min_cluster_size < 1) {
    fail(Status::invalid_argument, "min_cluster_size must be at least 1, not %" PRId64,
         min_cluster_size);
  }
  const Dendrogram& dendrogram = hierarchy.dendrogram;
  const std::size_t count = dendrogram.rows.size();
  // Clamping beyond the range of the nonzero levels changes no comparison with one.
  const double cut_level =
      cut_distance == 0 ? 0
                        : std::max(std::ldexp(cut_distance, dendrogram.exponent), kMinLevel / 4);
  // A component is identified by its first position.
  const Buffer<Index> components(count), sizes(count, 0);
  Index component = 0;
  for_each_polled_index(call, count, [&](std::size_t position) {
    if (dendrogram.levels[position] >= cut_level) component = static_cast<Index>(position);
    components[dendrogram.rows[position]] = component;
    ++sizes[component];
  });
  Buffer<std::int64_t> labels(hierarchy.count_input_rows());
  const Buffer<std::int64_t> component_labels(count, VERIKERN_LABEL_NOISE);
  std::int64_t label_count = 0;
  for_each_polled_index(call, count, [&](std::size_t index) {
    std::int64_t& label = component_labels[components[index]];
    if (label < 0 && sizes[components[index]] >= min_cluster_size) label = label_count++;
    labels[hierarchy.partition.get_input_row(index)] = label;
  });
  for (const auto [row, label] : hierarchy.partition.excluded) labels[row] = label;
  return labels;
}

}  // namespace verikern::fast::cluster::hdbscan
