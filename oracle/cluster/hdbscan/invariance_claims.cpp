// HDBSCAN against itself, on inputs too large for the reference.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "oracle/cluster/hdbscan/checker.hpp"
#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "reference/core/rational.hpp"

namespace verikern::oracle::hdbscan_invariance_claims {
namespace {

std::vector<std::int64_t> generate_permutation(Source source, std::size_t count) {
  std::vector<std::int64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  source.shuffle(order);
  return order;
}

Case generate_large_case(Source& source, std::size_t large_rows) {
  const std::size_t rows = source.draw_size(30, 3000, large_rows);
  const std::size_t cols =
      source.draw_one_in(6) ? source.draw_integer(5, 20) : source.draw_integer(1, 4);
  const std::size_t row_count = cols > 4 ? 30 + rows / 5 : rows;
  return make_hdbscan_case(generate_points(source, row_count, cols),
                           generate_hdbscan_sizes(source, row_count));
}

Case generate_transformed_case(Source& source) {
  Case c = generate_large_case(source, 40'000);
  const std::vector<std::size_t> shape = c.fields().at("x").shape;
  return c.set("row_order", generate_permutation(source.fork(), shape[0]))
      .set("column_order", generate_permutation(source.fork(), shape[1] + 1))
      .set_integer("exponent", source.draw_integer(-600, 900))
      .set_real("shift", source.pick({0.0, -3.0, 0x1p10, 0x1p30, 0x1p52}))
      .set_real("constant", draw_finite_double(source))
      .set_integer("threads", source.draw_integer(1, 3));
}

// Adds `shift` to each column in which that is exact.
void translate_exactly(Matrix<double>& x, double shift) {
  for (std::size_t j = 0; j < x.cols; ++j) {
    bool is_exact = true;
    for (std::size_t i = 0; i < x.rows && is_exact; ++i) {
      is_exact = reference::Rational(x(i, j) + shift) - shift == x(i, j);
    }
    for (std::size_t i = 0; i < x.rows && is_exact; ++i) x(i, j) += shift;
  }
}

void check_invariance(const Case& c, Trial& trial) {
  Matrix<double> x = c.get_matrix("x");
  const verikern_hdbscan_options options = read_hdbscan_options(c);
  const reference::Clustering before = run_library_hdbscan(x.view(), options, trial.make_context());

  translate_exactly(x, c.get_real("shift"));
  x = scale_by_power_of_two(x, static_cast<int>(c.get_integer("exponent")));
  const std::vector<std::int64_t>&rows = c.get_integers("row_order"),
        &cols = c.get_integers("column_order");
  Matrix<double> transformed(x.rows, x.cols + 1, c.get_real("constant"));
  for (std::size_t i = 0; i < x.rows; ++i) {
    for (std::size_t j = 0; j < x.cols; ++j) transformed(i, cols[j]) = x(rows[i], j);
  }
  Context context = trial.make_context();
  context.threads = static_cast<std::int32_t>(c.get_integer("threads"));
  const reference::Clustering after = run_library_hdbscan(transformed.view(), options, context);

  std::map<std::int64_t, std::int64_t> label_map{{-1, -1}};
  for (std::size_t i = 0; i < x.rows; ++i) {
    const std::int64_t old_label = before.labels[rows[i]], label = after.labels[i];
    require(label_map.emplace(old_label, std::ssize(label_map) - 1).first->second == label,
            "row {} changed its cluster", rows[i]);
    require(after.probabilities[i] == before.probabilities[rows[i]] &&
                after.outlier_scores[i] == before.outlier_scores[rows[i]] &&
                (label < 0 ||
                 after.cluster_persistence[label] == before.cluster_persistence[old_label]),
            "the scores of row {} changed", rows[i]);
  }
}

// Prim's algorithm examines every pair, and shares only the core distances with Boruvka's.
void check_tie_rules(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  verikern_hdbscan_options options = read_hdbscan_options(c);
  options.ties = VERIKERN_TIES_PRIM;
  const reference::Clustering prim = run_library_hdbscan(x.view(), options, trial.make_context());
  options.ties = VERIKERN_TIES_TOGETHER;
  const reference::Clustering together =
      run_library_hdbscan(x.view(), options, trial.make_context());
  for (std::size_t i = 0; i < x.rows; ++i) {
    require(together.condensed_tree[i].lambda_val == prim.condensed_tree[i].lambda_val,
            "row {} leaves at lambda {} or {}", i, together.condensed_tree[i].lambda_val,
            prim.condensed_tree[i].lambda_val);
  }
  std::set<double> split_lambdas;
  for (std::size_t i = x.rows; i < prim.condensed_tree.size(); ++i) {
    split_lambdas.insert(prim.condensed_tree[i].lambda_val);
  }
  for (std::size_t i = x.rows; i < together.condensed_tree.size(); ++i) {
    require(split_lambdas.contains(together.condensed_tree[i].lambda_val),
            "only one tie rule splits a cluster at lambda {}",
            together.condensed_tree[i].lambda_val);
  }
}

const Registration registration{
    {.name = "cluster.hdbscan_invariant",
     .statement = "Row and column order, power-of-two scale, exact translation, a constant column "
                  "and threads change neither the partition nor the scores",
     .generate = generate_transformed_case,
     .check = check_invariance,
     .cases = 300,
     .tiers = {"cluster.parallel_sort", "cluster.parallel_tree_build"}},
    {.name = "cluster.hdbscan_tie_rules",
     .statement = "Under both tie rules each row leaves the tree at the same lambda",
     .generate = [](Source& source) { return generate_large_case(source, 10'000); },
     .check = check_tie_rules,
     .cases = 150},
};

}  // namespace
}  // namespace verikern::oracle::hdbscan_invariance_claims
