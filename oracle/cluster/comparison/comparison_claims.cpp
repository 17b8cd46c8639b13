#include <algorithm>
#include <cmath>

#include "oracle/cluster/comparison/checker.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "oracle/harness/layout.hpp"
#include "reference/cluster/comparison/comparison.hpp"
#include "verikern/cluster_comparison.hpp"

namespace verikern::oracle::comparison_claims {
namespace {

using Labels = std::vector<std::int64_t>;

/// Labels from -2 up, on which the two labelings agree never, often or always.
Case generate_related_labelings(Source& source, std::size_t max_cluster_count) {
  const std::size_t rows = source.draw_size(0, 700, 3000);
  const std::int64_t min_label = -source.draw_integer(0, 2);
  const auto clusters_a = source.draw_size(1, max_cluster_count),
             clusters_b = source.draw_size(1, max_cluster_count);
  const double agreement = source.pick({0.0, 0.0, 0.7, 1.0});
  const std::size_t repeat_total = source.draw_one_in(40)  ? 600000
                                   : source.draw_one_in(5) ? 24000
                                                           : 0;
  Source bulk = source.fork();
  Labels a(rows), b(rows), repeats(rows);
  for (std::size_t k = 0; k < rows; ++k) {
    a[k] = min_label + static_cast<std::int64_t>(bulk.draw_index(clusters_a));
    b[k] = bulk.draw_uniform() < agreement
               ? a[k]
               : min_label + static_cast<std::int64_t>(bulk.draw_index(clusters_b));
    repeats[k] = 1 + static_cast<std::int64_t>(bulk.draw_index(1 + repeat_total / rows));
  }
  return Case()
      .set("a", a)
      .set("b", b)
      .set("repeats", repeats)
      .set_integer("layout", source.pick({0, 0, 4, 8}));
}

/// The labelings of a case, with their repeats expanded.
struct Labelings {
  explicit Labelings(const Case& input)
      : rows{input.get_integers("a"), input.get_integers("b"),
             input.has("repeats") ? input.get_integers("repeats")
                                  : Labels(input.get_integers("a").size(), 1)},
        a(expand_repeats(rows.a)),
        b(expand_repeats(rows.b)),
        view_a(a, input.get_integer_or("layout", 0)),
        view_b(b, input.get_integer_or("layout", 0) & 4) {}

  Labels expand_repeats(const Labels& labels) const {
    Labels expanded;
    for (std::size_t k = 0; k < labels.size(); ++k)
      expanded.insert(expanded.end(), rows.repeats.at(k), labels[k]);
    return expanded;
  }

  RepeatedRows rows;
  Labels a, b;
  StridedCopy<std::int64_t> view_a, view_b;
};

Case generate_rand(Source& source) {
  Case input = generate_related_labelings(source, source.pick({4, 20, 80, 1000}));
  for (const char* name : {"a", "b"}) {
    const std::uint64_t step = source.pick<std::uint64_t>(
        {1, 1, 1, 3, std::uint64_t{1} << 40, source.draw_word(), UINT64_MAX});
    const std::uint64_t origin =
        source.pick<std::uint64_t>({0, 0, 0, 1000, std::uint64_t{1} << 63});
    Labels labels = input.get_integers(name);
    for (std::int64_t& label : labels) label = static_cast<std::int64_t>(origin + step * label);
    input.set(name, labels);
  }
  return input.set_integer("ignore_unassigned", source.draw_integer(0, 1));
}

void check_rand(const Case& input, Trial& trial) {
  const Labelings labelings(input);
  const bool ignore_unassigned = input.get_integer_or("ignore_unassigned", 0) != 0;
  const double expected =
      reference::adjusted_rand_score(labelings.a, labelings.b, ignore_unassigned);
  check_adjusted_rand(labelings.rows, ignore_unassigned, expected);
  // scikit-learn rounds three times.
  require(std::fabs(input.get_real_or("expected_score", expected) - expected) <=
              0x1p-51 * std::fabs(expected),
          "the index is {}, which is not scikit-learn's", expected);
  trial.for_each_target([&](const Context& context) {
    const auto score = adjusted_rand_score(labelings.view_a.vector(), labelings.view_b.vector(),
                                           {ignore_unassigned}, context);
    require_identical(require_success(score), expected, "the adjusted Rand index");
  });
}

std::int64_t count_clusters(const Labels& labels) {
  return labels.empty() ? 0 : std::max<std::int64_t>(std::ranges::max(labels), -1) + 1;
}

Case generate_jaccard(Source& source) {
  Case input = generate_related_labelings(source, 30);
  for (const std::string name : {"a", "b"}) {
    Labels labels = input.get_integers(name);
    std::ranges::replace(labels, -2, INT64_MIN);
    if (source.draw_one_in(2))
      input.set_integer("n_clusters_" + name, count_clusters(labels) + source.draw_integer(0, 2));
    input.set(name, labels);
  }
  return input;
}

void check_jaccard_matrix(const Case& input, Trial& trial) {
  const Labelings labelings(input);
  const Matrix<double> expected = reference::cluster_jaccard_matrix(
      labelings.a, labelings.b, input.get_integer_or("n_clusters_a", count_clusters(labelings.a)),
      input.get_integer_or("n_clusters_b", count_clusters(labelings.b)));
  check_jaccard(labelings.rows, expected.view());
  if (input.has("expected_jaccard"))
    require_identical(expected.values, input.get_reals("expected_jaccard"),
                      "the reference's value");
  JaccardOptions options = VERIKERN_CALL(jaccard_defaults)();
  options.n_clusters_a = input.get_integer_or("n_clusters_a", options.n_clusters_a);
  options.n_clusters_b = input.get_integer_or("n_clusters_b", options.n_clusters_b);
  trial.for_each_target([&](const Context& context) {
    const JaccardMatrix actual = require_success(cluster_jaccard_matrix(
        labelings.view_a.vector(), labelings.view_b.vector(), options, context));
    require(actual.rows == expected.rows && actual.cols == expected.cols, "the matrix is {} x {}",
            actual.rows, actual.cols);
    require_identical(actual.values, expected.values, "a Jaccard value");
  });
}

void check_errors(const Case&, Trial&) {
  constexpr Status kInvalid = Status::invalid_argument, kOverBudget = Status::over_budget;
  const std::int64_t small[] = {0, 1, 2, 1}, scattered[] = {0, INT64_MAX, 5, 7};
  const verikern_int_vector four{small, 4, 1}, three{small, 3, 1}, null{nullptr, 4, 1};
  const verikern_int_vector wide{scattered, 4, 1}, very_long{small, 1 << 30, 0};
  const Context small_byte_budget{.max_bytes = 100}, small_work_budget{.max_work = 3};
  const JaccardOptions too_few_a{.n_clusters_a = 2}, too_few_b{.n_clusters_b = 0},
      negative{.n_clusters_b = -2};
  double score = 7;
  verikern_jaccard_matrix matrix{nullptr, 7, 7};
  const auto jaccard = VERIKERN_CALL(cluster_jaccard_matrix);
  const auto rand = VERIKERN_CALL(adjusted_rand_score);
  require_errors(
      {make_invalid_call(kInvalid, "a has 4 labels but b has 3", jaccard, nullptr, four, three,
                         nullptr, &matrix),
       make_invalid_call(kInvalid, "a is 2 at index 2", jaccard, nullptr, four, four, &too_few_a,
                         &matrix),
       make_invalid_call(kInvalid, "b is 0 at index 0", jaccard, nullptr, four, four, &too_few_b,
                         &matrix),
       make_invalid_call(kInvalid, "n_clusters_b must not", jaccard, nullptr, four, four, &negative,
                         &matrix),
       make_invalid_call(kInvalid, "b is a null", jaccard, nullptr, four, null, nullptr, &matrix),
       make_invalid_call(kInvalid, "matrix is a null", jaccard, nullptr, four, four, nullptr,
                         nullptr),
       make_invalid_call(kOverBudget, "max_bytes", jaccard, nullptr, wide, four, nullptr, &matrix),
       make_invalid_call(kOverBudget, "max_bytes", jaccard, &small_byte_budget, four, four, nullptr,
                         &matrix),
       make_invalid_call(kInvalid, "a has 3 labels but b has 4", rand, nullptr, three, four,
                         nullptr, &score),
       make_invalid_call(kInvalid, "a is a null", rand, nullptr, null, four, nullptr, &score),
       make_invalid_call(kInvalid, "score is a null", rand, nullptr, four, four, nullptr, nullptr),
       make_invalid_call(kOverBudget, "comparing", rand, &small_work_budget, four, four, nullptr,
                         &score),
       make_invalid_call(kOverBudget, "max_bytes", rand, &small_byte_budget, four, four, nullptr,
                         &score),
       make_invalid_call(kOverBudget, "max_bytes", rand, &small_byte_budget, wide, four, nullptr,
                         &score),
       make_invalid_call(Status::cancelled, "cancelled", rand, &kCancellingContext, very_long,
                         very_long, nullptr, &score)},
      [&] {
        return score == 7 && matrix.values == nullptr && matrix.rows == 7 && matrix.cols == 7;
      });
}

const Registration registration{
    {.name = "cluster.adjusted_rand",
     .statement = "The adjusted Rand index is correctly rounded, for any labels",
     .generate = generate_rand,
     .check = check_rand,
     .cases = 700,
     .tiers = {"cluster.contingency_table", "cluster.offset_labels", "cluster.hashed_labels",
               "cluster.hashed_contingency_table"}},
    {.name = "cluster.jaccard",
     .statement = "Jaccard values are correctly rounded, and NaN for two empty clusters",
     .generate = generate_jaccard,
     .check = check_jaccard_matrix,
     .cases = 500,
     .tiers = {"cluster.contingency_table", "cluster.sparse_jaccard"}},
    {.name = "cluster.comparison_refusals",
     .statement = "Comparisons reject invalid labels and jobs over budget, and write no output",
     .generate = generate_empty_case,
     .check = check_errors,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::comparison_claims
