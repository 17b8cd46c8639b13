// Places a new point in the condensed tree of a fit, as docs/hdbscan.md defines it. The method is
// that of the hdbscan package's approximate_predict and membership_vector.
#pragma once

#include "cluster/hdbscan/selection.hpp"

namespace verikern::fast::cluster::hdbscan {

/// A fitted row, and its distance from a new point in the units of the levels.
struct Neighbour {
  Index row;
  double distance;
};

/// A new point joins the tree at `lambda`, beside rows that leave `cluster` at `exit_lambda`.
struct Attachment {
  Index cluster = CondensedTree::kRoot;
  double exit_lambda = 0, lambda = 0;
};

class FittedTree {
 public:
  FittedTree(Call& call, const Dendrogram& dendrogram, const Parameters& parameters);

  std::size_t get_cluster_count() const { return selection_.clusters.size(); }
  std::size_t get_node_count() const { return tree_.clusters.size(); }
  /// A new point is attached to one of this many nearest rows, or to a row that ties with them.
  std::size_t get_neighbour_count() const { return neighbour_count_; }

  /// `neighbours` includes all of those rows. `scratch` has a slot for each.
  Attachment attach_point(std::span<const Neighbour> neighbours, double* scratch) const;

  /// Returns the label and the probability.
  std::pair<std::int64_t, double> label_point(const Attachment& attachment) const;

  /// The rows that remain longest in the leaves below the selected clusters, with their labels.
  struct Exemplar {
    Index row, label;
  };
  std::span<const Exemplar> get_exemplars() const { return exemplars_; }

  /// `memberships` has the distance to each cluster's nearest exemplar on entry. `scratch` has a
  /// slot for each node.
  void write_memberships(const Attachment& attachment, double* memberships, double* scratch) const;

 private:
  double get_birth_lambda(Index cluster) const {
    return to_lambda(tree_.clusters[cluster].birth_level);
  }
  double get_death_lambda(Index cluster) const {
    return to_lambda(tree_.clusters[cluster].death_level);
  }
  double compute_end_lambda(Index cluster) const;
  void write_merge_lambdas(Index cluster, double lambda, double* merge_lambdas) const;

  std::size_t min_samples_, neighbour_count_;
  double alpha_;
  bool uses_prim_ties_;
  Buffer<double> core_distances_;
  CondensedTree tree_;
  Selection selection_;
  Buffer<double> end_lambdas_;
  Buffer<std::int64_t> node_labels_;
  std::vector<Exemplar> exemplars_;
};

}  // namespace verikern::fast::cluster::hdbscan
