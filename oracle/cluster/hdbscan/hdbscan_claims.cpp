// HDBSCAN against the reference and against its definition.
#include <algorithm>
#include <cmath>

#include "oracle/cluster/hdbscan/checker.hpp"
#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/layout.hpp"

namespace verikern::oracle::hdbscan_claims {
namespace {

Case randomize_options(Source& source, Matrix<double> x, std::int32_t metric) {
  const verikern_hdbscan_options options = generate_hdbscan_options(source, x, metric);
  return make_hdbscan_case(std::move(x), options)
      .set_integer("layout", source.draw_index(kLayoutCount));
}

Case generate_small_case(Source& source) {
  const bool is_wide = source.draw_one_in(12);
  const std::size_t rows = 2 + source.draw_index(is_wide ? 10 : 30),
                    cols = is_wide ? source.draw_integer(14, 40) : source.draw_size(1, 5);
  Matrix<double> x = generate_points(source, rows, cols);
  if (source.draw_one_in(10)) {
    // A column of tiny values, beside one that separates the rows.
    x = Matrix<double>(rows, 2);
    for (std::size_t i = 0; i < rows; ++i) {
      x(i, 0) = static_cast<double>(4 * i + source.draw_index(4)) / 10;
      x(i, 1) = draw_double_in_binades(source, -1074, -900);
    }
  }
  return randomize_options(source, randomize_scale(source, x), VERIKERN_METRIC_EUCLIDEAN);
}

Case generate_search_case(Source& source) {
  const std::size_t rows = source.draw_size(26, 170, 900);
  const std::size_t cols =
      source.draw_one_in(8) ? source.draw_integer(5, 20) : source.draw_integer(1, 4);
  return randomize_options(source, randomize_scale(source, generate_points(source, rows, cols)),
                           VERIKERN_METRIC_EUCLIDEAN);
}

Case generate_precomputed_case(Source& source) {
  Matrix<double> x = generate_distance_matrix(source, source.draw_size(2, 70, 500));
  if (source.draw_one_in(8)) {
    // Tiny distances, and the largest double for "not connected".
    x = scale_by_power_of_two(x, -760);
    std::fill_n(&x(x.rows - 1, 0), x.rows - 1, std::numeric_limits<double>::max());
  }
  return randomize_options(source, randomize_scale(source, x), VERIKERN_METRIC_PRECOMPUTED);
}

void check_fixture_fields(const Case& c, const reference::Clustering& actual) {
  if (c.has("expected_labels")) {
    require(actual.labels == c.get_integers("expected_labels"),
            "the labels differ from expected_labels");
  }
  if (c.has("expected_probabilities")) {
    require(actual.probabilities == c.get_reals("expected_probabilities"),
            "the probabilities differ from expected_probabilities");
  }
  if (c.has("expected_outlier_scores")) {
    require(actual.outlier_scores == c.get_reals("expected_outlier_scores"),
            "the outlier scores differ from expected_outlier_scores");
  }
}

void check_against_reference(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const verikern_hdbscan_options options = read_hdbscan_options(c);
  const reference::Clustering expected = reference::hdbscan(x, options);
  check_fixture_fields(c, expected);
  for (const auto* scores :
       {&expected.probabilities, &expected.outlier_scores, &expected.cluster_persistence}) {
    for (const double score : *scores) require(score >= 0 && score <= 1, "a score is {}", score);
  }
  const StridedCopy<double> laid_out(x.view(), c.get_integer_or("layout", 0));
  trial.for_each_target([&](const Context& context) {
    require_same_clustering(run_library_hdbscan(laid_out.matrix(), options, context), expected);
  });
}

Case generate_definition_case(Source& source) {
  const std::size_t rows = source.draw_size(2, 32, 40), cols = source.draw_size(1, 3);
  const auto n = static_cast<std::int64_t>(rows);
  return make_hdbscan_case(
      generate_points(source, rows, cols),
      {source.draw_integer(2, 5), source.draw_integer(1, std::min<std::int64_t>(n, 4))});
}

void check_definition(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const verikern_hdbscan_options options = read_hdbscan_options(c);
  const reference::Clustering actual = run_library_hdbscan(x.view(), options, trial.make_context());
  check_hdbscan(x, options.min_cluster_size, options.min_samples, actual);
  require_same_clustering(reference::hdbscan(x, options), actual);
}

const Registration registration{
    {.name = "cluster.hdbscan_exact",
     .statement =
         "Every output of HDBSCAN has the reference's bits, at any scale, with any options",
     .generate = generate_small_case,
     .check = check_against_reference,
     .cases = 2400,
     .tiers = {"cluster.exact_distance", "cluster.lattice", "cluster.scaled_lattice",
               "cluster.tiny_coordinates"}},
    {.name = "cluster.hdbscan_search",
     .statement =
         "The k-d tree's searches miss no neighbour or edge, even among ties and duplicates",
     .generate = generate_search_case,
     .check = check_against_reference,
     .cases = 400,
     .tiers = {"cluster.duplicate_points", "cluster.neighbour_list_overflow",
               "cluster.vectorized_distance", "cluster.exact_box_distance", "cluster.median_split",
               "cluster.neighbour_quickselect"}},
    {.name = "cluster.hdbscan_precomputed",
     .statement =
         "HDBSCAN of precomputed distances reads the lower triangle and equals the reference",
     .generate = generate_precomputed_case,
     .check = check_against_reference,
     .cases = 1000,
     .tiers = {"cluster.exact_stability"}},
    {.name = "cluster.hdbscan_definition",
     .statement = "The tree is that of HDBSCAN*, no flat cut of it is more stable than the labels, "
                  "and the scores follow from it",
     .generate = generate_definition_case,
     .check = check_definition,
     .cases = 600},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_claims
