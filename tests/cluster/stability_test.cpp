#include "verikern/stability.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/cluster/stability/checker.hpp"
#include "reference/cluster/stability/null_data.hpp"

namespace verikern::oracle {
namespace {

using testing::ElementsAre;

Matrix<double> make_two_blobs(std::size_t rows, std::size_t cols) {
  Source source = Source::from_seed(1);
  Matrix<double> x(rows, cols);
  for (std::size_t e = 0; e < x.values.size(); ++e)
    x.values[e] = source.draw_normal() + (e / cols % 2) * 6.0;
  return x;
}

TEST(StabilityChecker, AcceptsOnlyPrincipalComponents) {
  const Matrix<double> x = make_two_blobs(20, 2),
                       correct = reference::compute_principal_components(x).scores;
  EXPECT_NO_THROW(check_components(x, correct));
  Matrix<double> swapped = correct, stretched = correct, shuffled = correct;
  for (std::size_t i = 0; i < x.rows; ++i) {
    std::swap(swapped(i, 0), swapped(i, 1));
    stretched(i, 1) *= 1 + 1e-9;
  }
  std::swap_ranges(&shuffled(0, 0), &shuffled(1, 0), &shuffled(2, 0));
  for (const Matrix<double>& wrong : {swapped, stretched, shuffled}) {
    EXPECT_THROW(check_components(x, wrong), Refuted);
  }
}

TEST(StabilityChecker, RejectsOtherNullData) {
  const Matrix<double> x = make_two_blobs(20, 2);
  const auto draw_data = [&](double ridge, int seed) {
    return reference::draw_null_data(x, reference::assign_units({}, 20), ridge,
                                     reference::Generator(seed));
  };
  EXPECT_EQ(check_null_data(x, draw_data(0, 1), draw_data(0, 1)), 0);
  EXPECT_THROW(check_null_data(x, draw_data(0, 2), draw_data(0, 1)), Refuted);
  EXPECT_THROW(check_null_data(x, draw_data(1e-4, 1), draw_data(0, 1)), Refuted);
  EXPECT_THROW(check_null_data(x, draw_data(0, 1).transposed(), draw_data(0, 1)), Refuted);
}

TEST(StabilityChecker, RejectsAnyChangedField) {
  const Matrix<double> x = make_two_blobs(30, 2);
  const StabilityOptions options{.n_subsamples = 3, .n_null = 0};
  const auto units = reference::assign_units({}, x.rows);
  const reference::Measurement expected = reference::measure_stability(
      x, units, reference::draw_subsamples(units, options, reference::Generator(0)), options);
  Stability actual = require_success(cluster_stability(x.view(), 0, {}, options));
  EXPECT_NO_THROW(require_measurement(actual, expected));
  for (double* value :
       {&actual.statistic, &actual.appearance[1], &actual.jaccard[5], &actual.agreements[2]}) {
    const double correct = std::exchange(*value, std::nextafter(*value, -1));
    EXPECT_THROW(require_measurement(actual, expected), Refuted);
    *value = correct;
  }
  actual.labels[0] = -1;
  EXPECT_THROW(require_measurement(actual, expected), Refuted);
}

// The overlaps are [[11, 5], [5, 0]]: one to one, two values of 5/16 outweigh one of 11/21.
TEST(Stability, AssignmentCanDropAPairThatBestMatchKeeps) {
  const Matrix<double> x = make_two_blobs(21, 1);
  int calls = 0;
  StabilityOptions options{.n_subsamples = 1, .subsample_fraction = 1, .n_null = 0};
  options.clusterer_user = &calls;
  options.clusterer = [](void* user, verikern_matrix, std::int64_t* labels) {
    std::fill_n(labels, 21, 0);
    std::fill_n(labels + (++*static_cast<int*>(user) % 2 == 1 ? 16 : 11), 5, 1);
    return 0;
  };
  const auto compute_jaccard = [&] {
    const Stability actual = require_success(cluster_stability(x.view(), 0, {}, options));
    return std::vector(actual.jaccard.begin(), actual.jaccard.end());
  };
  EXPECT_THAT(compute_jaccard(), ElementsAre(5.0 / 16, 5.0 / 16));
  options.matching = VERIKERN_MATCH_BEST;
  EXPECT_THAT(compute_jaccard(), ElementsAre(11.0 / 21, 5.0 / 16));
}

TEST(Stability, ASmallBudgetGivesTheSameAnswerWithoutTheTable) {
  const Matrix<double> x = make_two_blobs(400, 2);
  const StabilityOptions options{.n_subsamples = 5, .n_null = 5};
  Trial trial;
  Context context = trial.make_context();
  context.max_bytes = 1e6;
  const Stability without_table =
      require_success(cluster_stability(x.view(), 0, {}, options, context));
  const Stability baseline = require_success(cluster_stability(x.view(), 0, {}, options));
  EXPECT_FALSE(trial.get_tiers().contains("cluster.distance_table"));
  require_same_values(without_table.jaccard, baseline.jaccard, "jaccard");
  require_same_values(without_table.null_statistics, baseline.null_statistics, "null_statistics");
}

TEST(Stability, SmallComponentOfWideDataIsOrthogonalToLargeOne) {
  for (std::size_t cols = 4; cols < 12; ++cols) {
    Matrix<double> x = make_two_blobs(3, cols);
    for (std::size_t e = 0; e < 2 * cols; ++e) x.values[e] *= 0x1p-22;
    const auto actual = cluster_stability(x.view(), 0, {}, {.min_cluster_size = 2, .n_null = 0});
    EXPECT_NO_THROW(
        check_components(x, Matrix<double>(MatrixView<double>(actual->projection.data(), 3, 2))));
  }
}

TEST(Stability, ConvergesOnVariancesThatAreEqualButForRounding) {
  Matrix<double> x(8, 8, 0);
  x(1, 7) = x(2, 1) = x(2, 3) = x(4, 6) = x(6, 1) = x(7, 5) = 0.1;
  EXPECT_TRUE(cluster_stability(x.view(), 0, {}, {.n_null = 0}));
}

TEST(Stability, TheDefaultSizeIsATwentiethRoundedUp) {
  for (const auto& [rows, size] : {std::pair(99, 5), {100, 5}, {101, 6}, {120, 6}, {121, 7}}) {
    const auto actual =
        cluster_stability(make_two_blobs(rows, 1).view(), 0, {}, {.n_subsamples = 1, .n_null = 0});
    EXPECT_EQ(actual->min_cluster_size, size);
  }
}

TEST(Stability, AcceptsExtremeScales) {
  Matrix<double> x = make_two_blobs(40, 2);
  for (double& value : x.values) value = std::round(value * 8);
  StabilityOptions options{.n_subsamples = 5, .n_null = 9};
  const Stability baseline = require_success(cluster_stability(x.view(), 0, {}, options));
  for (const int exponent : {-1074, 1017}) {
    const Stability scaled = require_success(
        cluster_stability(scale_by_power_of_two(x, exponent).view(), 0, {}, options));
    EXPECT_EQ(scaled.statistic, baseline.statistic);
    require_same_values(scaled.null_statistics, baseline.null_statistics, "null_statistics");
  }
  options.clusterer = [](void*, verikern_matrix, std::int64_t*) { return 0; };
  options.full_null = 1;
  for (double& value : x.values) value = value > 24 ? 0x1p1023 : -0x1p1023;
  require_error(cluster_stability(x.view(), 0, {}, options), Status::unsupported, "overflow");
}

TEST(Stability, ClustererCanCancelAndExcludesHdbscanSizes) {
  const Matrix<double> x = make_two_blobs(20, 2);
  StabilityOptions options = VERIKERN_CALL(stability_defaults)();
  options.clusterer = [](void*, verikern_matrix, std::int64_t*) { return 1; };
  require_error(cluster_stability(x.view(), 0, {}, options), Status::cancelled, "clusterer");
  options.min_samples = 3;
  require_error(cluster_stability(x.view(), 0, {}, options), Status::invalid_argument,
                "min_samples");
}

TEST(Stability, ThePValueCountsTiesAndRejectsNaN) {
  std::vector<double> nulls{0, 0.5, 0.25};
  EXPECT_EQ(*stability_p_value(0.5, nulls), 0.5);
  EXPECT_FALSE(stability_p_value(NAN, nulls));
  nulls[1] = NAN;
  EXPECT_FALSE(stability_p_value(0.5, nulls));
}

TEST(Stability, AcceptsNullOptionsAndFreesItsResult) {
  const Matrix<double> x = make_two_blobs(20, 2);
  const Generator seed(0);
  verikern_stability out;
  EXPECT_EQ(VERIKERN_CALL(cluster_stability)(nullptr, to_c(x.view()), {}, nullptr, nullptr, &out,
                                             nullptr),
            VERIKERN_INVALID_ARGUMENT);
  ASSERT_EQ(VERIKERN_CALL(cluster_stability)(nullptr, to_c(x.view()), {}, &seed.state(), nullptr,
                                             &out, nullptr),
            VERIKERN_OK);
  EXPECT_THAT((std::array{out.n_subsamples, out.subsample_size, out.n_null}),
              ElementsAre(50, 16, 99));
  VERIKERN_CALL(stability_free)(&out);
  EXPECT_EQ(out.labels, nullptr);
  VERIKERN_CALL(stability_free)(nullptr);
}

}  // namespace
}  // namespace verikern::oracle
