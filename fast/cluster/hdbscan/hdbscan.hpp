// HDBSCAN*: R. Campello, D. Moulavi and J. Sander, Density-based clustering based on hierarchical
// density estimates, PAKDD 2013. The stages are the dendrogram of mutual reachability
// (linkage.hpp), the condensed tree, the selection of clusters, and the scores. The lemmas that
// this directory cites are in docs/theory/cluster.md.
#pragma once

#include "cluster/hdbscan/scores.hpp"
#include "verikern/c/hdbscan.h"

namespace verikern::fast::cluster::hdbscan {

/// The fields of verikern_clustering.
struct Clustering {
  Buffer<std::int64_t> labels;
  Scores scores;
  Buffer<verikern_condensed_edge> condensed_tree;
  Buffer<double> hierarchy;
  int hierarchy_exponent = 0;
  Buffer<double> spanning_tree;
  double relative_validity = 0;
};

Clustering compute_clustering(Call& call, MatrixView<double> x, Parameters parameters);

/// The labels alone, as one step of a longer call: it polls, but does not advance the progress.
/// Rejects points that are not finite.
Selection compute_labels(Call& call, MatrixView<double> x, const Parameters& parameters);
Selection compute_labels(Call& call, const Dendrogram& dendrogram, const Parameters& parameters);

}  // namespace verikern::fast::cluster::hdbscan
