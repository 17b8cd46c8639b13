#include "bench/sweep/calls.hpp"

#define CALL(key, Output, expression)             \
  {#key, [](const Argument* a) {                  \
     using Out = Output;                          \
     Out out{};                                   \
     const bool ok = (expression) == VERIKERN_OK; \
     release(out);                                \
     return ok;                                   \
   }}

namespace verikern::sweep {
namespace {

template <class T>
const T* address(const T& temporary) {
  return &temporary;
}

template <class T>
void release(T& out) {
  if constexpr (std::is_pointer_v<T>) verikern_free(out);
  if constexpr (requires { out.storage; }) verikern_assignment_free(out.storage);
}
void release(verikern_rank& out) { verikern_free(out.droppable); }
void release(verikern_jaccard_matrix& out) { verikern_free(out.values); }
void release(verikern_clustering& out) { verikern_clustering_free(&out); }
void release(verikern_stability& out) { verikern_stability_free(&out); }
void release(verikern_lcd_samples& out) { verikern_lcd_samples_free(&out); }
void release(verikern_reduced_samples& out) { verikern_reduced_samples_free(&out); }
void release(verikern_spectrum& out) {
  verikern_free(out.lower);
  verikern_free(out.upper);
}
void release(verikern_equilibrated& out) {
  verikern_free(out.c);
  verikern_free(out.s);
}

void release(verikern_bottleneck_assignment& out) { release(out.assignment); }
void release(verikern_solution_enclosure& out) {
  verikern_free(out.lower);
  verikern_free(out.upper);
}
void release(verikern_certificate& out) { verikern_free(out.text); }
void release(verikern_prediction& out) { verikern_prediction_free(&out); }

verikern_assignment_options make_gated_options(const Argument& unmatched_cost) {
  return {.unmatched_row_cost = to_c(unmatched_cost.reals),
          .unmatched_col_cost = to_c(unmatched_cost.reals),
          .nan_policy = static_cast<std::int32_t>(NanPolicy::forbid)};
}

/// It lasts until the process ends.
const verikern_predictor* get_predictor(const Argument* a) {
  static verikern_predictor predictor{};
  if (predictor.state == nullptr) {
    const HierarchyView hierarchy = get_fit(a).get_hierarchy();
    verikern_predictor_create(nullptr, to_c(a[0].matrix()), to_c(hierarchy.triples),
                              hierarchy.exponent, nullptr, &predictor, nullptr);
  }
  return &predictor;
}

bool fit_with_centers(const Argument* a) {
  const verikern_matrix x = to_c(a[0].matrix());
  verikern_clustering fit;
  if (verikern_hdbscan(nullptr, x, nullptr, &fit, nullptr) != VERIKERN_OK) return false;
  const verikern_int_vector labels = {fit.labels, fit.n_rows, 1};
  const verikern_vector weights = {fit.probabilities, fit.n_rows, 1};
  double* centroids = nullptr;
  std::int64_t* medoids = nullptr;
  const bool ok = verikern_cluster_centroids(nullptr, x, labels, weights, fit.n_clusters,
                                             &centroids, nullptr) == VERIKERN_OK &&
                  verikern_cluster_medoids(nullptr, x, labels, weights, fit.n_clusters, nullptr,
                                           &medoids, nullptr) == VERIKERN_OK;
  release(centroids);
  release(medoids);
  release(fit);
  return ok;
}

}  // namespace

const Calls& c_calls() {
  static verikern_generator stream = Generator(1).state();
  static double distance = 0;
  static verikern_enclosure decrement{};
  static const Calls calls = {
      CALL(linear_sum_assignment, verikern_assignment,
           verikern_solve_assignment(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     address(verikern_assignment_options{.pairs_only = 1}), &out,
                                     nullptr, nullptr)),
      CALL(solve_assignment, verikern_assignment,
           verikern_solve_assignment(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     nullptr, &out, nullptr, nullptr)),
      CALL(solve_verified_assignment, verikern_assignment,
           verikern_solve_assignment(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     address(verikern_assignment_options{.verify = 1}), &out,
                                     nullptr, nullptr)),
      CALL(solve_max_cardinality_assignment, verikern_assignment,
           verikern_solve_assignment(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     address(verikern_assignment_options{.max_cardinality = 1}),
                                     &out, nullptr, nullptr)),
      CALL(solve_gated_assignment, verikern_assignment,
           verikern_solve_assignment(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     address(make_gated_options(a[1])), &out, nullptr, nullptr)),
      CALL(solve_capacitated_assignment, verikern_assignment,
           verikern_solve_assignment(
               nullptr, address<verikern_costs>(Costs(a[0].matrix())),
               address(verikern_assignment_options{.col_capacities = to_c(a[1].integers)}), &out,
               nullptr, nullptr)),
      CALL(solve_bottleneck_assignment, verikern_bottleneck_assignment,
           verikern_solve_bottleneck_assignment(nullptr,
                                                address<verikern_costs>(Costs(a[0].matrix())),
                                                nullptr, &out, nullptr, nullptr)),
      CALL(solve_assignments, verikern_assignment_list,
           verikern_solve_assignments(nullptr, a[0].batch().data(), a[0].rows / a[0].cols, nullptr,
                                      &out, nullptr)),
      CALL(best_assignments, verikern_assignment_list,
           verikern_best_assignments(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     a[1].count(), nullptr, &out, nullptr)),
      CALL(best_gated_assignments, verikern_assignment_list,
           verikern_best_assignments(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     a[2].count(), address(make_gated_options(a[1])), &out,
                                     nullptr)),
      CALL(check_assignment, verikern_assignment_verdict,
           verikern_check_assignment(nullptr, address<verikern_costs>(Costs(a[0].matrix())),
                                     to_c(a[1].integers), to_c(a[2].integers), nullptr, &out,
                                     nullptr)),
      CALL(exact_sum, double, verikern_exact_sum(nullptr, to_c(a[0].reals), &out, nullptr)),
      CALL(exact_dot, double,
           verikern_exact_dot(nullptr, to_c(a[0].reals), to_c(a[1].reals), &out, nullptr)),
      CALL(exact_column_sums, double*,
           verikern_exact_row_sums(nullptr, to_c(a[0].matrix().transposed()), &out, nullptr)),
      CALL(exact_row_sums, double*,
           verikern_exact_row_sums(nullptr, to_c(a[0].matrix()), &out, nullptr)),
      CALL(ExactSum, verikern_exact_accumulator,
           verikern_exact_accumulator_push(nullptr, to_c(a[0].reals), &out, nullptr)),
      CALL(ShadowSum, verikern_shadow_sum,
           verikern_shadow_sum_push(nullptr, to_c(a[0].reals), &out, nullptr)),
      CALL(summation_floor, double,
           verikern_summation_floor(a[0].reals[0], a[1].count(), 0x1p-53, &out, nullptr)),
      CALL(matrix_rank, verikern_rank,
           verikern_matrix_rank(nullptr, to_c(a[0].matrix()), nullptr, &out, nullptr)),
      CALL(matrix_rank_with_scales, verikern_rank,
           verikern_matrix_rank(nullptr, to_c(a[0].matrix()),
                                address(verikern_rank_options{.column_scales = to_c(a[1].reals)}),
                                &out, nullptr)),
      CALL(exact_rank, std::size_t,
           verikern_exact_rank(nullptr, to_c(a[0].matrix()), &out, nullptr)),
      CALL(singular_value_bounds, verikern_spectrum,
           verikern_singular_value_bounds(nullptr, to_c(a[0].matrix()), &out, nullptr)),
      CALL(certified_rank, verikern_rank,
           verikern_certified_rank(nullptr, to_c(a[0].reals), 1, 1, &out, nullptr)),
      CALL(gram_rank, verikern_rank,
           verikern_gram_rank(nullptr, to_c(a[0].matrix()),
                              address(verikern_rank_options{.n_rows = a[1].integers[0]}), &out,
                              nullptr)),
      CALL(equilibrate_gram, verikern_equilibrated,
           verikern_equilibrate_gram(nullptr, to_c(a[0].matrix()), 0, &out, nullptr)),
      CALL(inertia, verikern_signs, verikern_inertia(nullptr, to_c(a[0].matrix()), &out, nullptr)),
      CALL(inertia_with_tolerance, verikern_signs,
           verikern_inertia_with_tolerance(nullptr, to_c(a[0].matrix()), a[1].reals[0], &out,
                                           nullptr)),
      CALL(newton_step, double*,
           verikern_newton_step(nullptr, to_c(a[0].matrix()), to_c(a[1].reals), nullptr, &decrement,
                                &out, nullptr)),
      CALL(newton_decrement, verikern_enclosure,
           verikern_newton_decrement(nullptr, to_c(a[0].matrix()), to_c(a[1].reals), nullptr, &out,
                                     nullptr)),
      CALL(newton_decrement_enclosure, verikern_enclosure,
           verikern_newton_decrement_enclosure(nullptr, a[0].reals[0], 1e-9, 1e-18, 1, &out,
                                               nullptr)),
      CALL(enclose_solution, verikern_solution_enclosure,
           verikern_enclose_solution(nullptr, to_c(a[0].matrix()), to_c(a[1].matrix()), &out,
                                     nullptr)),
      CALL(enclose_log_determinant, verikern_log_determinant,
           verikern_enclose_log_determinant(nullptr, to_c(a[0].matrix()), &out, nullptr)),
      CALL(make_inertia_certificate, verikern_certificate,
           verikern_make_inertia_certificate(nullptr, to_c(a[0].matrix()), get_inertia(a), 0, &out,
                                             nullptr)),
      CALL(make_exact_rank_certificate, verikern_certificate,
           verikern_make_exact_rank_certificate(nullptr, to_c(a[0].matrix()), get_exact_rank(a),
                                                &out, nullptr)),
      CALL(make_matrix_rank_certificate, verikern_certificate,
           verikern_make_matrix_rank_certificate(nullptr, to_c(a[0].matrix()),
                                                 address(detail::to_c_decision(get_matrix_rank(a))),
                                                 {}, &out, nullptr)),
      CALL(make_gram_rank_certificate, verikern_certificate,
           verikern_make_gram_rank_certificate(nullptr, to_c(a[0].matrix()),
                                               address(detail::to_c_decision(get_gram_rank(a))), {},
                                               &out, nullptr)),
      CALL(make_decrement_certificate, verikern_certificate,
           verikern_make_decrement_certificate(nullptr, to_c(a[0].matrix()), to_c(a[1].reals),
                                               get_decrement(a), &out, nullptr)),
      CALL(check_matrix_certificate, verikern_certificate_verdict,
           verikern_check_matrix_certificate(nullptr, get_inertia_certificate(a).data(),
                                             get_inertia_certificate(a).size(), to_c(a[0].matrix()),
                                             nullptr, &out, nullptr)),
      CALL(random_raw, std::uint64_t*,
           verikern_random_raw(nullptr, &stream, a[0].count(), &out, nullptr)),
      CALL(standard_normal, double*,
           verikern_standard_normal(nullptr, &stream, a[0].count(), &out, nullptr)),
      CALL(permutation, std::int64_t*,
           verikern_random_permutations(nullptr, &stream, a[0].count(), 1, &out, nullptr)),
      CALL(spawn, verikern_generator*,
           verikern_generator_spawn(nullptr, &stream, a[0].count(), &out, nullptr)),
      CALL(random_permutations, std::int64_t*,
           verikern_random_permutations(nullptr, &stream, a[0].count(), a[1].count(), &out,
                                        nullptr)),
      CALL(random_multivariate_normal, double*,
           verikern_random_multivariate_normal(nullptr, &stream, to_c(a[0].reals),
                                               to_c(a[1].matrix()), a[2].count(), &out, nullptr)),
      CALL(random_multivariate_normal_from_factor, double*,
           verikern_random_multivariate_normal_from_factor(nullptr, &stream, to_c(a[0].reals),
                                                           to_c(a[1].matrix()), a[2].count(), &out,
                                                           nullptr)),
      CALL(covariance_factor, double*,
           verikern_covariance_factor(nullptr, to_c(a[0].matrix()), &out, nullptr)),
      CALL(cluster_jaccard_matrix, verikern_jaccard_matrix,
           verikern_cluster_jaccard_matrix(nullptr, to_c(a[0].integers), to_c(a[1].integers),
                                           nullptr, &out, nullptr)),
      CALL(adjusted_rand_score, double,
           verikern_adjusted_rand_score(nullptr, to_c(a[0].integers), to_c(a[1].integers), nullptr,
                                        &out, nullptr)),
      CALL(hdbscan, verikern_clustering,
           verikern_hdbscan(nullptr, to_c(a[0].matrix()), nullptr, &out, nullptr)),
      CALL(hdbscan_cosine, verikern_clustering,
           verikern_hdbscan(nullptr, to_c(a[0].matrix()),
                            address(verikern_hdbscan_options{.metric = VERIKERN_METRIC_COSINE}),
                            &out, nullptr)),
      CALL(hdbscan_manhattan, verikern_clustering,
           verikern_hdbscan(nullptr, to_c(a[0].matrix()),
                            address(verikern_hdbscan_options{.metric = VERIKERN_METRIC_MANHATTAN}),
                            &out, nullptr)),
      CALL(hdbscan_spanning_tree, verikern_clustering,
           verikern_hdbscan(nullptr, to_c(a[0].matrix()),
                            address(verikern_hdbscan_options{.with_spanning_tree = 1}), &out,
                            nullptr)),
      {"hdbscan_centers", fit_with_centers},
      CALL(hdbscan_predict, verikern_prediction,
           verikern_hdbscan_predict(nullptr, get_predictor(a), to_c(a[1].matrix()), 0, &out,
                                    nullptr)),
      CALL(hdbscan_predict_memberships, verikern_prediction,
           verikern_hdbscan_predict(nullptr, get_predictor(a), to_c(a[1].matrix()), 1, &out,
                                    nullptr)),
      CALL(hdbscan_cut, std::int64_t*,
           verikern_hdbscan_cut(nullptr, to_c(get_fit(a).get_hierarchy().triples),
                                get_fit(a).hierarchy_exponent, a[1].reals[0], 5, &out, nullptr)),
      CALL(plot_condensed_tree, char*,
           verikern_plot_condensed_tree(
               nullptr, get_fit(a).condensed_tree.data(), get_fit(a).condensed_tree.size(),
               to_c(VectorView<std::int64_t>(get_fit(a).labels)), nullptr, &out, nullptr)),
      CALL(cluster_stability, verikern_stability,
           verikern_cluster_stability(nullptr, to_c(a[0].matrix()), {}, &stream,
                                      address(verikern_stability_options{.n_null = 3}), &out,
                                      nullptr)),
      CALL(gaussian_lcd_samples, verikern_lcd_samples,
           verikern_gaussian_lcd_samples(nullptr, a[0].count(), a[1].count(), nullptr, &out,
                                         nullptr)),
      CALL(gaussian_lcd_samples_from_factor, verikern_lcd_samples,
           verikern_gaussian_lcd_samples(
               nullptr, a[0].rows, a[1].count(),
               address(verikern_lcd_options{.factor = to_c(a[0].matrix())}), &out, nullptr)),
      CALL(reduce_samples, verikern_reduced_samples,
           verikern_reduce_samples(nullptr, to_c(a[0].matrix()), nullptr, a[1].count(), nullptr,
                                   &out, nullptr)),
      CALL(lcd_distance, double,
           verikern_lcd_distance(nullptr, to_c(a[0].matrix()), nullptr, 70, &out, nullptr)),
      CALL(lcd_distance_between, double,
           verikern_lcd_distance_between(nullptr, to_c(a[0].matrix()), nullptr, to_c(a[1].matrix()),
                                         nullptr, 0, &out, nullptr)),
      CALL(lcd_objective, double*,
           verikern_lcd_objective(nullptr, to_c(a[0].matrix()), a[1].count(), 70, &distance, &out,
                                  nullptr)),
  };
  return calls;
}

}  // namespace verikern::sweep
