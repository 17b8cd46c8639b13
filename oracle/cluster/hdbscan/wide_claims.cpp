// The single-precision filter, on inputs too large for the reference.
#include <algorithm>
#include <cmath>

#include "oracle/cluster/hdbscan/checker.hpp"
#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::hdbscan_wide_claims {
namespace {

// Groups whose spread is from the gaps between them down to what single precision cannot resolve.
// A group of low rank has neighbours at the distance of its projection bound.
Matrix<double> generate_groups(Source& source, std::size_t rows, std::size_t cols) {
  Matrix<double> centres(source.pick({1, 2, 3, 30}), cols), x(rows, cols);
  for (double& value : centres.values) value = source.draw_normal();
  const double spread = source.pick({1.0, 0.3, 0.1, 0.02, 0.005, 1e-4});
  const bool is_on_line = source.draw_one_in(4), is_rounded = source.draw_one_in(5);
  const std::size_t copy_count = rows >= 700 ? 31 : 0;
  for (std::size_t i = 0; i < rows; ++i) {
    const std::size_t group = source.draw_index(centres.rows);
    const double position = static_cast<double>(i % 40) + 50.0 * static_cast<double>(group);
    for (std::size_t j = 0; j < cols; ++j) {
      const double offset = is_rounded ? std::round(source.draw_normal()) : source.draw_normal();
      x(i, j) = (is_on_line ? centres(0, j) * position / 100 : centres(group, j)) +
                spread * offset * (i == 0 ? 4 : 1);
      // Copies of a far point overflow their candidates, and those of no other point.
      if (i > 0 && i < copy_count) x(i, j) = x(0, j);
    }
  }
  return x;
}

Case generate_wide_case(Source& source) {
  const std::size_t rows = source.draw_one_in(5) ? 700 : source.draw_size(135, 350, 3000),
                    cols = source.draw_size(17, 40, 400);
  verikern_hdbscan_options options{.min_samples = source.pick({1, 3, 5, 5, 20}),
                                   .metric = source.pick({0, 0, 2, 3, 4, 5}),
                                   .alpha = source.pick({0.0, 0.0, 0.7}),
                                   .with_spanning_tree = source.draw_one_in(3) ? 1 : 0};
  if (options.metric == VERIKERN_METRIC_MINKOWSKI) options.p = source.pick({3.0, 3.0, 1.5, 4.7});
  Source bulk = source.fork();
  const Matrix<double> x =
      source.draw_one_in(6) ? generate_points(bulk, rows, cols) : generate_groups(bulk, rows, cols);
  return make_hdbscan_case(randomize_scale(source, x), options)
      .set_integer("threads", source.draw_integer(1, 3));
}

// The filter runs only if its table fits the budget. It does not within a factor of 1.2 of the
// least budget, except beside the larger one of the spanning tree.
reference::Clustering fit_without_filter(const Matrix<double>& x,
                                         const verikern_hdbscan_options& options) {
  Context context{.max_bytes = 16.0 * static_cast<double>(x.values.size())};
  while (hdbscan(x.view(), options, context).status() == Status::over_budget)
    context.max_bytes *= 1.2;
  return run_library_hdbscan(x.view(), options, context);
}

void check_filter(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const verikern_hdbscan_options options = read_hdbscan_options(c);
  const reference::Clustering expected = fit_without_filter(x, options);
  trial.for_each_target([&](Context context) {
    context.threads = static_cast<std::int32_t>(c.get_integer("threads"));
    require_same_clustering(run_library_hdbscan(x.view(), options, context), expected);
  });
}

const Registration registration{
    {.name = "cluster.hdbscan_wide",
     .statement = "In many dimensions, the single-precision filter changes no output",
     .generate = generate_wide_case,
     .check = check_filter,
     .cases = 50,
     .tiers = {"cluster.float_filter", "cluster.float_filter_abandoned",
               "cluster.float_candidate_overflow", "cluster.separated_leaves"}},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_wide_claims
