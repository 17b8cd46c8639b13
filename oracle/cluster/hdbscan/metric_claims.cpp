// The other metrics, sparse distances, the spanning tree and the cut, against the reference.
#include <algorithm>
#include <cmath>

#include "oracle/cluster/hdbscan/checker.hpp"
#include "oracle/cluster/hdbscan/metric_cases.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/layout.hpp"
#include "reference/cluster/hdbscan/centers.hpp"
#include "reference/cluster/hdbscan/distances.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_metric_claims {
namespace {

Case complete_case(Source& source, MetricCase generated) {
  generated.options.with_spanning_tree = source.draw_one_in(2) ? 1 : 0;
  return make_hdbscan_case(std::move(generated.x), generated.options)
      .set_integer("layout", source.draw_index(kLayoutCount))
      .set_integer("threads", source.draw_integer(1, 2));
}

void check_fit(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const HdbscanOptions options = read_hdbscan_options(c);
  const reference::Clustering expected = reference::hdbscan(x, options);
  if (expected.is_ambiguous) return;
  const StridedCopy<double> laid_out(x.view(), c.get_integer_or("layout", 0));
  trial.for_each_target([&](Context context) {
    context.threads = static_cast<std::int32_t>(c.get_integer_or("threads", 1));
    require_same_clustering(run_library_hdbscan(laid_out.matrix(), options, context), expected);
  });
}

Case generate_pair(Source& source) {
  const MetricCase pair = generate_metric_points(source, 2, source.draw_size(1, 40, 400));
  return make_hdbscan_case(pair.x,
                           {.min_samples = 1, .metric = pair.options.metric, .p = pair.options.p});
}

// The one level of two rows is their distance.
void check_pair(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const HdbscanOptions options = read_hdbscan_options(c);
  const reference::FixedPointMatrix expected = reference::compute_distances(x, options);
  if (expected.is_ambiguous) return;
  trial.for_each_target([&](const Context& context) {
    const Clustering actual = require_success(hdbscan(x.view(), options, context));
    const double level = actual.get_hierarchy().triples(1, 1);
    const reference::Rational expected_level = expected.integers(1, 0) * expected.unit *
                                               reference::power_of_two(actual.hierarchy_exponent);
    require(expected_level == level, "the scaled distance is {}, not {}", level,
            reference::to_double(expected_level));
  });
}

MetricCase generate_any_case(Source& source) {
  return source.draw_one_in(3) ? generate_distance_case(source, 30)
                               : generate_point_case(source, 30);
}

Case generate_cut(Source& source) {
  const MetricCase generated = generate_any_case(source);
  return make_hdbscan_case(generated.x, generated.options)
      .set_integer("position", source.draw_index(1000))
      .set_integer("ulps", source.draw_integer(0, 1))
      .set_real("cut_distance", source.pick<double>({-1, -1, -1, 0, INFINITY, 0x1p-1074}))
      .set_integer("size", source.draw_integer(1, 5));
}

// A negative cut_distance stands for a level of the tree, or the double above it.
void check_cut(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const HdbscanOptions options = read_hdbscan_options(c);
  if (reference::hdbscan(x, options).is_ambiguous) return;
  const Clustering fit = require_success(hdbscan(x.view(), options, trial.make_context()));
  std::vector<double> levels(fit.labels.size());
  for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = fit.get_hierarchy().triples(i, 1);
  std::ranges::sort(levels);
  double cut = c.get_real("cut_distance");
  if (cut < 0)
    cut = std::ldexp(levels[c.get_integer("position") % levels.size()], -fit.hierarchy_exponent);
  if (c.get_integer("ulps") != 0) cut = std::nextafter(cut, INFINITY);
  const std::int64_t size = c.get_integer("size");
  require(std::ranges::equal(require_success(hdbscan_cut(fit.get_hierarchy(), cut, size)),
                             reference::hdbscan_cut(x, options, cut, size)),
          "the labels at {} differ", cut);
}

Case generate_cluster(Source& source) {
  MetricCase generated =
      generate_metric_points(source, source.draw_size(1, 30), source.draw_size(1, 6));
  if (generated.options.p != std::trunc(generated.options.p)) generated.options.p = 5;
  if (source.draw_one_in(6)) {
    generated = {generate_distance_matrix(source, generated.x.rows),
                 {.metric = VERIKERN_METRIC_PRECOMPUTED}};
  }
  std::vector<double> weights(generated.x.rows, 1);
  const bool has_equal_weights = source.draw_one_in(2);
  for (std::size_t i = 1; i < weights.size() && !has_equal_weights; ++i)
    weights[i] = source.pick({0.0, 0x1p-1074, 1.0, source.draw_uniform()});
  return make_hdbscan_case(generated.x, generated.options).set("weights", weights);
}

void check_centers(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const HdbscanOptions options = read_hdbscan_options(c);
  const std::vector<double>& weights = c.get_reals("weights");
  const std::vector<std::int64_t> labels(x.rows, 0);
  const std::size_t expected = reference::find_medoid(x, weights, options);
  trial.for_each_target([&](const Context& context) {
    const std::int64_t row =
        require_success(cluster_medoids(x.view(), labels, weights, 1, options, context))[0];
    require(std::cmp_equal(row, expected), "the medoid is row {}, not {}", row, expected);
  });
  if (!reference::has_points(options)) return;
  require(std::ranges::equal(require_success(cluster_centroids(x.view(), labels, weights, 1)),
                             reference::compute_centroid(x, weights)),
          "the centroid differs");
}

const Registration registration{
    {.name = "cluster.hdbscan_distances",
     .statement = "The distance in each metric is the exact one, rounded once",
     .generate = generate_pair,
     .check = check_pair,
     .cases = 3000,
     .tiers = {"cluster.exact_cosine", "cluster.exact_manhattan", "cluster.exact_minkowski",
               "cluster.small_angle"}},
    {.name = "cluster.hdbscan_metrics",
     .statement =
         "Under each metric and alpha, the fit and its spanning tree have the reference's bits",
     .generate =
         [](Source& source) { return complete_case(source, generate_point_case(source, 110)); },
     .check = check_fit,
     .cases = 250,
     .tiers = {"cluster.excluded_rows"}},
    {.name = "cluster.hdbscan_disconnected",
     .statement = "Infinite and absent distances connect nothing, in a matrix or an edge list",
     .generate =
         [](Source& source) { return complete_case(source, generate_distance_case(source, 80)); },
     .check = check_fit,
     .cases = 200},
    {.name = "cluster.hdbscan_cut",
     .statement = "A cut of the hierarchy labels the components of the lighter edges",
     .generate = generate_cut,
     .check = check_cut,
     .cases = 300},
    {.name = "cluster.hdbscan_centers",
     .statement = "Centroids and medoids follow from exact weighted sums",
     .generate = generate_cluster,
     .check = check_centers,
     .cases = 400},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_metric_claims
