#include "replay.hpp"

namespace replay {
namespace {

void replay_adjusted_rand(Case& input) {
  const std::vector<std::int64_t>& repeats = input.get_field("repeats").integers;
  std::vector<std::int64_t> a, b;
  for (std::size_t k = 0; k < repeats.size(); ++k) {
    a.resize(a.size() + repeats[k], input.get_field("a").integers[k]);
    b.resize(b.size() + repeats[k], input.get_field("b").integers[k]);
  }
  const verikern_rand_options options{input.get_enumerator("ignore_unassigned")};
  double score = 0;
  input.call(verikern_adjusted_rand_score, verikern_int_vector{a.data(), a.size(), 1},
             verikern_int_vector{b.data(), b.size(), 1}, &options, &score);
  print_real("score", score);
}

void replay_jaccard(Case& input) {
  const verikern_jaccard_options options{input.get_integer("n_clusters_a"),
                                         input.get_integer("n_clusters_b")};
  verikern_jaccard_matrix matrix;
  input.call(verikern_cluster_jaccard_matrix, input.get_int_vector("a"), input.get_int_vector("b"),
             &options, &matrix);
  print_reals("jaccard", matrix.values, matrix.rows * matrix.cols);
  verikern_free(matrix.values);
}

void replay_hdbscan(Case& input) {
  const verikern_hdbscan_options options{
      .min_cluster_size = input.get_integer("min_cluster_size"),
      .min_samples = input.get_integer("min_samples"),
      .cluster_selection_epsilon = input.get_real("cluster_selection_epsilon"),
      .max_cluster_size = input.get_integer("max_cluster_size"),
      .metric = input.get_enumerator("metric"),
      .cluster_selection_method = input.get_enumerator("cluster_selection_method"),
      .allow_single_cluster = input.get_enumerator("allow_single_cluster"),
      .ties = input.get_enumerator("ties")};
  verikern_clustering clustering;
  input.call(verikern_hdbscan, input.get_matrix("x"), &options, &clustering);
  print_integers("labels", clustering.labels, clustering.n_rows);
  print_reals("probabilities", clustering.probabilities, clustering.n_rows);
  print_reals("outlier_scores", clustering.outlier_scores, clustering.n_rows);
  print_reals("persistence", clustering.cluster_persistence, clustering.n_clusters);
  verikern_clustering_free(&clustering);
}

void replay_stability(Case& input) {
  const verikern_generator generator = create_generator(input);
  const verikern_stability_options options{.n_null = input.get_integer("n_null"), .full_null = 1};
  verikern_stability stability;
  input.call(verikern_cluster_stability, input.get_matrix("x"), input.get_int_vector("groups"),
             &generator, &options, &stability);
  print_integers("labels", stability.labels, stability.n_rows);
  print_reals("appearance", stability.appearance, stability.n_clusters);
  print_real("statistic", stability.statistic);
  print_reals("null_statistics", stability.null_statistics, stability.n_null);
  print_real("p_value", stability.p_value);
  verikern_stability_free(&stability);
}

const Registration cluster_registration{{"cluster.adjusted_rand", replay_adjusted_rand},
                                        {"cluster.jaccard", replay_jaccard},
                                        {"cluster.hdbscan_exact", replay_hdbscan},
                                        {"cluster.hdbscan_precomputed", replay_hdbscan},
                                        {"cluster.stability_protocol", replay_stability}};

}  // namespace
}  // namespace replay
