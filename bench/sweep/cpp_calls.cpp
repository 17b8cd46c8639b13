#include "bench/sweep/calls.hpp"

#define CALL(key, expression) {#key, [](const Argument* a) { return (expression).ok(); }}

namespace verikern::sweep {
namespace {

const Predictor& get_predictor(const Argument* arguments) {
  return compute_once(arguments, [](const Argument* a) {
    return create_predictor(a[0].matrix(), get_fit(a).get_hierarchy());
  });
}

AssignmentOptions make_gated_options(const Argument& unmatched_cost) {
  return {.unmatched_row_cost = unmatched_cost.reals,
          .unmatched_col_cost = unmatched_cost.reals,
          .nan_policy = NanPolicy::forbid};
}

bool fit_with_centers(const Argument* a) {
  const auto x = a[0].matrix();
  const auto fit = hdbscan(x);
  if (!fit) return false;
  const std::size_t cluster_count = fit->cluster_persistence.size();
  return cluster_centroids(x, fit->labels, fit->probabilities, cluster_count).ok() &&
         cluster_medoids(x, fit->labels, fit->probabilities, cluster_count).ok();
}

}  // namespace

const Calls& cpp_calls() {
  static Generator stream(1);
  static const Calls calls = {
      CALL(linear_sum_assignment, solve_assignment(a[0].matrix(), {.pairs_only = true})),
      CALL(solve_assignment, solve_assignment(a[0].matrix())),
      CALL(solve_verified_assignment, solve_assignment(a[0].matrix(), {.verify = true})),
      CALL(solve_max_cardinality_assignment,
           solve_assignment(a[0].matrix(), {.max_cardinality = true})),
      CALL(solve_gated_assignment, solve_assignment(a[0].matrix(), make_gated_options(a[1]))),
      CALL(solve_capacitated_assignment,
           solve_assignment(a[0].matrix(), {.col_capacities = a[1].integers})),
      CALL(solve_bottleneck_assignment, solve_bottleneck_assignment(a[0].matrix())),
      CALL(solve_assignments, solve_assignments(a[0].batch())),
      CALL(best_assignments, best_assignments(a[0].matrix(), a[1].count())),
      CALL(best_gated_assignments,
           best_assignments(a[0].matrix(), a[2].count(), make_gated_options(a[1]))),
      CALL(check_assignment, check_assignment(a[0].matrix(), a[1].integers, a[2].integers)),
      CALL(exact_sum, exact_sum(a[0].reals)),
      CALL(exact_dot, exact_dot(a[0].reals, a[1].reals)),
      CALL(exact_column_sums, exact_row_sums(a[0].matrix().transposed())),
      CALL(exact_row_sums, exact_row_sums(a[0].matrix())),
      CALL(ExactSum, ExactSum().push(a[0].reals)),
      CALL(ShadowSum, ShadowSum().push(a[0].reals)),
      CALL(summation_floor, summation_floor(a[0].reals[0], a[1].count())),
      CALL(matrix_rank, matrix_rank(a[0].matrix())),
      CALL(matrix_rank_with_scales,
           matrix_rank(a[0].matrix(), {.tol = {}, .column_scales = a[1].reals})),
      CALL(exact_rank, exact_rank(a[0].matrix())),
      CALL(singular_value_bounds, singular_value_bounds(a[0].matrix())),
      CALL(certified_rank, certified_rank(a[0].reals, 1, 1)),
      CALL(gram_rank, gram_rank(a[0].matrix(), {.tol = {}, .n_rows = a[1].integers[0]})),
      CALL(equilibrate_gram, equilibrate_gram(a[0].matrix())),
      CALL(inertia, inertia(a[0].matrix())),
      CALL(inertia_with_tolerance, inertia(a[0].matrix(), a[1].reals[0])),
      CALL(newton_step, newton_step(a[0].matrix(), a[1].reals)),
      CALL(newton_decrement, newton_decrement(a[0].matrix(), a[1].reals)),
      CALL(newton_decrement_enclosure, newton_decrement_enclosure(a[0].reals[0], 1e-9, 1e-18, 1)),
      CALL(enclose_solution, enclose_solution(a[0].matrix(), a[1].matrix())),
      CALL(enclose_log_determinant, enclose_log_determinant(a[0].matrix())),
      CALL(make_inertia_certificate, make_inertia_certificate(a[0].matrix(), get_inertia(a))),
      CALL(make_exact_rank_certificate,
           make_exact_rank_certificate(a[0].matrix(), get_exact_rank(a))),
      CALL(make_matrix_rank_certificate,
           make_matrix_rank_certificate(a[0].matrix(), get_matrix_rank(a))),
      CALL(make_gram_rank_certificate, make_gram_rank_certificate(a[0].matrix(), get_gram_rank(a))),
      CALL(make_decrement_certificate,
           make_decrement_certificate(a[0].matrix(), a[1].reals, get_decrement(a))),
      CALL(check_matrix_certificate,
           check_matrix_certificate(get_inertia_certificate(a), a[0].matrix())),
      CALL(random_raw, stream.random_raw(a[0].count())),
      CALL(standard_normal, stream.standard_normal(a[0].count())),
      CALL(permutation, stream.permutation(a[0].count())),
      CALL(spawn, stream.spawn(a[0].count())),
      CALL(random_permutations, random_permutations(a[0].count(), a[1].count(), 1)),
      CALL(random_multivariate_normal,
           random_multivariate_normal(a[0].reals, a[1].matrix(), a[2].count(), 1)),
      CALL(random_multivariate_normal_from_factor,
           random_multivariate_normal_from_factor(a[0].reals, a[1].matrix(), a[2].count(), 1)),
      CALL(covariance_factor, covariance_factor(a[0].matrix())),
      CALL(cluster_jaccard_matrix, cluster_jaccard_matrix(a[0].integers, a[1].integers)),
      CALL(adjusted_rand_score, adjusted_rand_score(a[0].integers, a[1].integers)),
      CALL(hdbscan, hdbscan(a[0].matrix())),
      CALL(hdbscan_cosine, hdbscan(a[0].matrix(), {.metric = VERIKERN_METRIC_COSINE})),
      CALL(hdbscan_manhattan, hdbscan(a[0].matrix(), {.metric = VERIKERN_METRIC_MANHATTAN})),
      CALL(hdbscan_spanning_tree, hdbscan(a[0].matrix(), {.with_spanning_tree = 1})),
      {"hdbscan_centers", fit_with_centers},
      CALL(hdbscan_predict, get_predictor(a).predict(a[1].matrix())),
      CALL(hdbscan_predict_memberships, get_predictor(a).predict(a[1].matrix(), true)),
      CALL(hdbscan_cut, hdbscan_cut(get_fit(a).get_hierarchy(), a[1].reals[0])),
      CALL(plot_condensed_tree, plot_condensed_tree(get_fit(a).condensed_tree, get_fit(a).labels)),
      CALL(cluster_stability, cluster_stability(a[0].matrix(), 0, {}, {.n_null = 3})),
      CALL(gaussian_lcd_samples, gaussian_lcd_samples(a[0].count(), a[1].count())),
      CALL(gaussian_lcd_samples_from_factor,
           gaussian_lcd_samples(a[0].rows, a[1].count(), {.factor = to_c(a[0].matrix())})),
      CALL(reduce_samples, reduce_samples(a[0].matrix(), a[1].count())),
      CALL(lcd_distance, lcd_distance(a[0].matrix())),
      CALL(lcd_distance_between, lcd_distance_between(a[0].matrix(), a[1].matrix())),
      CALL(lcd_objective, lcd_objective(a[0].matrix(), a[1].count())),
  };
  return calls;
}

}  // namespace verikern::sweep
