#include <algorithm>
#include <cmath>

#include "oracle/cluster/hdbscan/generators.hpp"
#include "oracle/cluster/stability/checker.hpp"
#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/harness/normal_matrix.hpp"
#include "reference/cluster/stability/dither.hpp"
#include "reference/cluster/stability/null_data.hpp"
#include "verikern/hdbscan.hpp"

namespace verikern::oracle::stability_claims {
namespace {

// Rounded Gaussians, with steps on both sides of the spacing at which a column is dithered, and
// gaps on both sides of the tolerance for a lattice.
Matrix<double> generate_ratings(Source& source, std::size_t rows, std::size_t cols) {
  Matrix<double> x = draw_normal_matrix(source, rows, cols);
  for (std::size_t j = 0; j < cols; ++j) {
    const double deviation = source.pick({0.4, 1.0, 2.0, 5.0}), step = source.pick({1.0, 0.3, 0.0});
    const double distortion = source.pick({0.0, 0.0, 0.009, 0.011});
    for (std::size_t i = 0; i < rows && step != 0; ++i) {
      const double level = std::round(deviation * x(i, j));
      x(i, j) = step * (level > 0 ? level + distortion : level);
    }
  }
  return x;
}

Case generate_test(Source& source, std::size_t rows, std::size_t cols) {
  const auto n = static_cast<std::int64_t>(rows);
  std::vector<std::int64_t> groups;
  if (source.draw_one_in(3)) {
    const auto count = source.pick<std::int64_t>({2, n / 3 + 1, 1'000'000});
    Source bulk = source.fork();
    groups = {INT64_MAX, INT64_MIN};
    while (groups.size() < rows) groups.push_back(bulk.draw_integer(-1, count));
  }
  const bool uses_default_size = rows >= 5 && source.draw_one_in(5);
  Case c;
  Matrix<double> x = generate_points(source, rows, cols);
  if (source.draw_one_in(5)) x = generate_ratings(source, rows, cols);
  const std::int64_t subsample_count = source.draw_integer(1, 5);
  return c.set("x", x)
      .set_integer("n_test_subsamples",
                   source.draw_one_in(3) ? source.draw_integer(1, subsample_count) : 0)
      .set_integer("no_dither", source.draw_one_in(4) ? 1 : 0)
      .set_integer("full_null", source.draw_one_in(4) ? 0 : 1)
      .set("groups", groups)
      .set_integer("seed", static_cast<std::int64_t>(source.draw_word()))
      .set_integer("min_cluster_size",
                   uses_default_size ? 0 : source.draw_integer(2, std::min<std::int64_t>(n, 5)))
      .set_integer("min_samples", source.draw_integer(0, std::min<std::int64_t>(n, 4)))
      .set_integer("n_subsamples", subsample_count)
      .set_real("subsample_fraction",
                source.pick({0.8, 0.8, 0.5, 0.28, 1.0, 1 - source.draw_uniform()}))
      .set_integer("matching", source.draw_index(2))
      .set_real("appearance_threshold", source.pick({0.5, 0.0, 0.75}))
      .set_integer("min_shared_rows", source.pick<std::int64_t>({10, source.draw_integer(0, n)}))
      .set_integer("n_null", source.draw_integer(0, 3))
      .set_integer("first_null", source.draw_integer(0, 2))
      .set_real("ridge", source.pick({1e-6, 0.0, 1.0}))
      .set_integer("n_components",
                   source.draw_one_in(4) ? source.draw_integer(1, std::min(rows, cols)) : 0);
}

StabilityOptions read_options(const Case& c) {
  const StabilityOptions defaults;
  return {c.get_integer_or("min_cluster_size", 0),
          c.get_integer_or("min_samples", 0),
          c.get_integer_or("n_subsamples", defaults.n_subsamples),
          c.get_real_or("subsample_fraction", defaults.subsample_fraction),
          static_cast<std::int32_t>(c.get_integer_or("matching", defaults.matching)),
          c.get_real_or("appearance_threshold", defaults.appearance_threshold),
          c.get_integer_or("min_shared_rows", defaults.min_shared_rows),
          c.get_integer_or("n_null", defaults.n_null),
          c.get_integer_or("first_null", 0),
          c.get_real_or("ridge", defaults.ridge),
          c.get_integer_or("n_components", 0),
          nullptr,
          nullptr,
          c.get_integer_or("n_test_subsamples", 0),
          static_cast<std::int32_t>(c.get_integer_or("no_dither", 0)),
          static_cast<std::int32_t>(c.get_integer_or("full_null", 1))};
}

std::uint64_t read_seed(const Case& c) { return static_cast<std::uint64_t>(c.get_integer("seed")); }

Result<Stability> run_test(const Case& c, MatrixView<double> x, const StabilityOptions& options,
                           const Context& context) {
  const StridedCopy<std::int64_t> groups(c.get_integers("groups"), c.get_integer_or("layout", 0));
  return cluster_stability(x, read_seed(c), groups.vector(), options, context);
}

// Only a clusterer receives the null data. This one stores them and returns no clusters, so it is
// called for no subsample.
std::vector<Matrix<double>> capture_data_sets(const Case& c, const Matrix<double>& x,
                                              Trial& trial) {
  std::vector<Matrix<double>> data_sets;
  StabilityOptions options = read_options(c);
  options.min_cluster_size = options.min_samples = 0;
  options.full_null = 1;
  options.clusterer_user = &data_sets;
  options.clusterer = [](void* user, verikern_matrix m, std::int64_t* labels) {
    static_cast<std::vector<Matrix<double>>*>(user)->emplace_back(
        MatrixView(m.data, m.rows, m.cols, m.row_stride, m.col_stride));
    std::fill_n(labels, m.rows, -7);
    return 0;
  };
  require_success(run_test(c, x.view(), options, trial.make_context()));
  require(std::ssize(data_sets) == options.n_null + 1, "the clusterer received {} data sets",
          data_sets.size());
  return data_sets;
}

void check_fixture_fields(const Case& c, const Stability& actual) {
  if (!c.has("expected_labels")) return;
  require(std::ranges::equal(actual.labels, c.get_integers("expected_labels")),
          "the labels changed");
  require_same_values(actual.appearance, c.get_reals("expected_appearance"), "appearance");
  require_same_values(actual.null_statistics, c.get_reals("expected_null_statistics"),
                      "null_statistics");
  require(actual.statistic == c.get_real("expected_statistic") &&
              actual.p_value == c.get_real("expected_p_value"),
          "the statistic or the p-value differs from the fixture");
}

void check_protocol(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const StabilityOptions options = read_options(c);
  const Stability actual = require_success(run_test(c, x.view(), options, trial.make_context()));
  check_fixture_fields(c, actual);
  const verikern_hdbscan_options sizes = reference::resolve_full_sizes(x.rows, options);
  require(
      actual.min_cluster_size == sizes.min_cluster_size && actual.min_samples == sizes.min_samples,
      "the sizes are {} and {}", actual.min_cluster_size, actual.min_samples);
  check_components(x, Matrix<double>(MatrixView<double>(actual.projection.data(), x.rows, 2)));

  reference::Generator generator(read_seed(c));
  const std::vector<std::int64_t> units = reference::assign_units(c.get_integers("groups"), x.rows);
  const Matrix<std::int64_t> subsamples = reference::draw_subsamples(units, options, generator);
  require(actual.subsample_size == subsamples.cols &&
              std::ranges::equal(actual.subsamples, subsamples.values),
          "the subsamples differ");

  const std::vector<Matrix<double>> data_sets = capture_data_sets(c, x, trial);
  const bool is_reduced = options.n_components != 0;
  const std::optional<Matrix<double>> dithered =
      options.no_dither == 0 ? reference::dither_rounded_columns(x, units) : std::nullopt;
  const Matrix<double>& observed = dithered ? *dithered : x;
  require(is_reduced ? data_sets[0].cols == static_cast<std::size_t>(options.n_components)
                     : data_sets[0] == observed,
          "other data were clustered");
  if (is_reduced) check_components(observed, data_sets[0]);
  require_measurement(actual, reference::measure_stability(data_sets[0], units, subsamples, options,
                                                           dithered ? &x : nullptr));

  const Matrix<double> modelled =
      is_reduced ? data_sets[0] : reference::drop_constant_columns(observed);
  for (std::int64_t k = 0; k < options.first_null; ++k) generator.spawn();
  std::vector<double> nulls;
  for (std::size_t k = 1; k < data_sets.size(); ++k) {
    trial.record_tightness(check_null_data(
        modelled, data_sets[k],
        reference::draw_null_data(modelled, units, options.ridge, generator.spawn())));
    nulls.push_back(
        reference::measure_stability(data_sets[k], units, subsamples, options).statistic);
  }
  if (actual.statistic == 0 && options.full_null == 0) nulls.clear();
  require_same_values(actual.null_statistics, nulls, "null_statistics");
  require(actual.p_value == reference::stability_p_value(actual.statistic, nulls), "p is {}",
          actual.p_value);
}

Case generate_small_test(Source& source) {
  const std::size_t rows = source.draw_one_in(6)
                               ? source.draw_integer(2, 8)
                               : source.draw_integer(9, source.is_large() ? 130 : 36);
  return generate_test(source, rows,
                       rows < 9 ? source.draw_integer(1, 10) : source.draw_size(1, 5));
}

Case generate_transformed_test(Source& source) {
  // A few have too many rows for a table of distances.
  const std::size_t rows =
      source.draw_one_in(30) ? 2001 : source.draw_integer(10, source.is_large() ? 4000 : 250);
  return generate_test(source, rows, source.draw_size(1, 6))
      .set_integer("n_null", source.draw_integer(0, rows <= 100 ? 6 : 3))
      .set_integer("layout", source.draw_index(kLayoutCount))
      .set_integer("threads", source.draw_integer(2, 4))
      .set_integer("exponent", source.draw_integer(-600, 900));
}

void require_same_test(const Stability& actual, const Stability& expected) {
  const auto to_vector = [](const auto& array) { return std::vector(array.begin(), array.end()); };
  require_measurement(
      actual, {to_vector(expected.labels), to_vector(expected.appearance),
               to_vector(expected.jaccard), to_vector(expected.agreements), expected.statistic});
  require_same_values(actual.null_statistics, expected.null_statistics, "null_statistics");
}

// HDBSCAN through its public call, which uses no table of distances, with nonconsecutive labels.
struct HdbscanCallback {
  verikern_hdbscan_options full_sizes, subsample_sizes;
  std::size_t rows;

  static int label_rows(void* user, verikern_matrix m, std::int64_t* labels) {
    const auto& self = *static_cast<const HdbscanCallback*>(user);
    const Result<Clustering> fit =
        hdbscan({m.data, m.rows, m.cols, m.row_stride, m.col_stride},
                m.rows == self.rows ? self.full_sizes : self.subsample_sizes);
    for (std::size_t i = 0; i < m.rows; ++i) labels[i] = fit ? 1000 * fit->labels[i] : -1;
    return 0;
  }
};

// Reversing the rows keeps the clusters, though not their numbers.
void check_row_order(const Case& c, const Matrix<double>& x, const Stability& expected,
                     Trial& trial) {
  StabilityOptions options = read_options(c);
  // Principal components are sums in the order of the rows.
  if (options.n_components != 0) return;
  options.n_null = 0;
  const auto stride = static_cast<std::ptrdiff_t>(x.cols);
  const MatrixView<double> reversed(&x(x.rows - 1, 0), x.rows, x.cols, -stride, 1);
  const Stability actual = require_success(run_test(c, reversed, options, trial.make_context()));
  require(actual.appearance.size() == expected.appearance.size(),
          "the row order changed the clusters");
  std::map<std::int64_t, std::int64_t> renumbering{{-1, -1}};
  for (std::size_t i = 0; i < x.rows; ++i) {
    const std::int64_t label = actual.labels[x.rows - 1 - i];
    require(renumbering.try_emplace(expected.labels[i], label).first->second == label &&
                (label < 0) == (expected.labels[i] < 0),
            "the row order changed the cluster of row {}", i);
  }
}

void check_reproducibility(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  StabilityOptions options = read_options(c);
  const Stability expected = require_success(run_test(c, x.view(), options, trial.make_context()));
  const Matrix<double> scaled =
      scale_by_power_of_two(x, static_cast<int>(c.get_integer("exponent")));
  const StridedCopy<double> laid_out(scaled.view(), c.get_integer("layout"));
  trial.for_each_target([&](Context context) {
    context.threads = static_cast<std::int32_t>(c.get_integer("threads"));
    require_same_test(require_success(run_test(c, laid_out.matrix(), options, context)), expected);
  });

  check_row_order(c, x, expected, trial);

  StabilityOptions single = options;
  single.n_null = 1;
  for (const double null_statistic : expected.null_statistics) {
    require(
        require_success(run_test(c, x.view(), single, trial.make_context())).null_statistics[0] ==
            null_statistic,
        "replicate {} differs when it is computed alone", single.first_null);
    ++single.first_null;
  }
  require(require_success(stability_p_value(expected.statistic, expected.null_statistics)) ==
              expected.p_value,
          "the separately computed p-value differs");

  // The clusterer below identifies a subsample by its row count.
  const std::vector<std::int64_t> units = reference::assign_units(c.get_integers("groups"), x.rows);
  if (std::ranges::max(units) < static_cast<std::int64_t>(expected.subsample_size)) return;
  HdbscanCallback callback{reference::resolve_full_sizes(x.rows, options),
                           reference::resolve_subsample_sizes(x.rows, options), x.rows};
  options.min_cluster_size = options.min_samples = 0;
  options.clusterer = HdbscanCallback::label_rows;
  options.clusterer_user = &callback;
  require_same_test(require_success(run_test(c, x.view(), options, trial.make_context())),
                    expected);
}

Case generate_invalid_test(Source& source) {
  const std::size_t rows = source.draw_integer(5, 30), cols = source.draw_integer(1, 3);
  Case c = generate_test(source, rows, cols).set_integer("status", VERIKERN_INVALID_ARGUMENT);
  const auto set_invalid_integer = [&](const char* name,
                                       std::initializer_list<std::int64_t> values) {
    return c.set_integer(name, source.pick(values)).set_text("mention", name);
  };
  const auto set_invalid_real = [&](const char* name, std::initializer_list<double> values) {
    return c.set_real(name, source.pick(values)).set_text("mention", name);
  };
  const auto n = static_cast<std::int64_t>(rows);
  // clang-format off
  switch (source.draw_index(16)) {
    case 0: return set_invalid_integer("min_cluster_size", {1, -1});
    case 1: return set_invalid_integer("min_samples", {-1, n + 1});
    case 2: return set_invalid_integer("n_subsamples", {0, -1, INT64_MAX});
    case 3: return set_invalid_real("subsample_fraction", {0, offset_by_ulps(1, 1), NAN});
    case 4: return set_invalid_integer("matching", {-1, 2});
    case 5: return set_invalid_real("appearance_threshold", {offset_by_ulps(0, -1), 1, NAN});
    case 6: return set_invalid_integer("min_shared_rows", {-1});
    case 7: return set_invalid_integer("n_null", {-1, INT64_MAX});
    case 8: return set_invalid_integer("first_null", {-1, INT64_MAX});
    case 9: return set_invalid_real("ridge", {offset_by_ulps(0, -1), offset_by_ulps(1, 1), NAN});
    case 10: return set_invalid_integer("n_components", {-1, static_cast<std::int64_t>(cols + 1)});
    case 11: return c.set("groups", std::vector<std::int64_t>(rows + source.draw_integer(-1, 1), 3))
                     .set_text("mention", "groups");
    case 12: return c.set_integer(source.pick({"n_subsamples", "n_null"}), INT32_MAX)
                     .set_integer("status", VERIKERN_OVER_BUDGET).set_text("mention", "max_bytes");
    case 13: return set_invalid_integer("n_test_subsamples", {-1, 6});
    default: break;
  }
  // clang-format on
  Matrix<double> x = c.get_matrix("x");
  const std::size_t row = source.draw_index(rows), col = source.draw_index(cols);
  x(row, col) = draw_non_finite_double(source);
  return c.set("x", x).set_text("mention", std::format("row {}, column {}", row, col));
}

void check_rejection(const Case& c, Trial& trial) {
  const Matrix<double> x = c.get_matrix("x");
  const StabilityOptions options = read_options(c);
  require_error(run_test(c, x.view(), options, trial.make_context()),
                static_cast<Status>(c.get_integer("status")), c.get_text("mention"));
  verikern_stability out{.n_rows = 7, .p_value = 8};
  const Generator generator(0);
  VERIKERN_CALL(cluster_stability)(nullptr, to_c(x.view()),
                                   to_c(VectorView<std::int64_t>(c.get_integers("groups"))),
                                   &generator.state(), &options, &out, nullptr);
  require(out.n_rows == 7 && out.p_value == 8 && out.labels == nullptr,
          "a rejected call wrote to the output");
}

const Registration registration{
    {.name = "cluster.stability_protocol",
     .statement = "The subsamples, matches, statistics and p-value are the reference's, and so are "
                  "the principal components and the null data, to within rounding",
     .generate = generate_small_test,
     .check = check_protocol,
     .cases = 250,
     .tiers = {"cluster.distance_table", "cluster.dither"}},
    {.name = "cluster.stability_reproducible",
     .statement = "SIMD target, threads, layout, scale, ranges of replicates and HDBSCAN as a "
                  "caller's clusterer all give the same stability test",
     .generate = generate_transformed_test,
     .check = check_reproducibility,
     .cases = 80,
     .tiers = {"cluster.parallel_null_replicates"}},
    {.name = "cluster.stability_refusals",
     .statement = "The stability test rejects invalid input, naming the cause, and writes nothing",
     .generate = generate_invalid_test,
     .check = check_rejection,
     .cases = 600},
};

}  // namespace
}  // namespace verikern::oracle::stability_claims
