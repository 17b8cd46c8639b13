// The stored form of a dendrogram, as verikern_clustering::hierarchy describes it.
#pragma once

#include <vector>

#include "cluster/hdbscan/dendrogram.hpp"

namespace verikern::fast::cluster::hdbscan {

/// Which rows of the input take part in a fit.
struct RowPartition {
  struct ExcludedRow {
    Index row;
    int label;
  };

  /// Ascending. It may be empty if no row is excluded.
  std::vector<Index> included;
  std::vector<ExcludedRow> excluded;

  /// The row of the input that has this index in the fit.
  Index get_input_row(std::size_t index) const {
    return excluded.empty() ? static_cast<Index>(index) : included[index];
  }
};

struct Hierarchy {
  /// Of the included rows, numbered from 0.
  Dendrogram dendrogram;
  RowPartition partition;

  std::size_t count_input_rows() const {
    return dendrogram.rows.size() + partition.excluded.size();
  }
};

Buffer<double> write_hierarchy(Call& call, const Hierarchy& hierarchy);

/// Reads each entry once, and rejects whatever no fit could have written.
Hierarchy read_hierarchy(Call& call, MatrixView<double> triples, int exponent);

/// The labels of verikern_hdbscan_cut.
Buffer<std::int64_t> cut_hierarchy(Call& call, const Hierarchy& hierarchy, double cut_distance,
                                   std::int64_t min_cluster_size);

}  // namespace verikern::fast::cluster::hdbscan
