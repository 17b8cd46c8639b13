// The memory budget, checked by measuring the heap during each call.
#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/guard_page_allocator.hpp"
#include "verikern/verikern.hpp"

namespace verikern::oracle::core_memory_claims {
namespace {

/// What a thread may use beyond max_bytes, as docs/architecture.md states.
constexpr double kFixedBytesPerThread = 16 << 10;
/// Ends the jobs that fall into exact arithmetic, which must stay within max_bytes until then.
constexpr double kMaxWork = 2e8;
constexpr std::int64_t kCapacity = 2500;

enum class Entries : std::uint8_t { normal, low_rank, nearly_low_rank, wide_exponents, count };

Matrix<double> make_matrix(std::size_t rows, std::size_t cols, Entries entries) {
  Source source = Source::from_seed(rows + cols);
  Matrix<double> x(rows, cols);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      const auto row = static_cast<double>(i), col = static_cast<double>(j);
      switch (entries) {
        case Entries::normal:
          x(i, j) = source.draw_normal();
          break;
        case Entries::low_rank:
          x(i, j) = std::fmod(row, 7) * std::fmod(col, 7) + 1;
          break;
        case Entries::nearly_low_rank:
          x(i, j) = 0.1 * row + 0.1 * col + 0.1;
          break;
        default:
          x(i, j) =
              std::ldexp(source.draw_normal(), static_cast<int>(source.draw_integer(-90, 90)));
      }
    }
  }
  return x;
}

/// Made before the measurement starts.
struct Inputs {
  Inputs(std::size_t row_count, std::size_t col_count, Entries entries)
      : rows(row_count),
        cols(col_count),
        matrix(make_matrix(rows, cols, entries)),
        symmetric(make_matrix(cols, cols, entries)),
        distances(cols, cols),
        ones(cols, 1),
        batch(rows, symmetric.view()) {
    // Low rank stays semidefinite, and the others become definite or nearly so.
    for (std::size_t i = 0; i < cols && entries == Entries::normal; ++i) {
      symmetric(i, i) += static_cast<double>(cols);
    }
    for (std::size_t i = 0; i < cols; ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        distances(i, j) = distances(j, i) = std::fabs(symmetric(i, j));
      }
    }
    for (std::size_t i = 0; i < rows; ++i) {
      row_starts.push_back(std::ssize(sparse_cols));
      for (std::size_t j = i % 3; j < cols; j += 3) {
        sparse_cols.push_back(static_cast<std::int64_t>(j));
        sparse_values.push_back(matrix(i, j));
      }
      const std::int64_t step = entries == Entries::wide_exponents ? 1'000'003 : 1;
      labels.push_back(static_cast<std::int64_t>(i % cols) * step);
      dense_labels.push_back(static_cast<std::int64_t>(i * i % cols));
    }
    row_starts.push_back(std::ssize(sparse_cols));
  }

  std::size_t count_clusters() const {
    return static_cast<std::size_t>(std::ranges::max(clustering->labels) + 1);
  }

  void fit_clusters() {
    clustering = require_success(hdbscan(matrix.view(), {2}));
    predictor = require_success(create_predictor(matrix.view(), clustering->get_hierarchy(), {2}));
  }

  Costs get_sparse_costs() const {
    return Costs(SparseView<double>{rows, cols, row_starts.data(), sparse_cols.data(),
                                    sparse_values.data(), sparse_values.size()});
  }

  std::size_t rows, cols;
  Matrix<double> matrix, symmetric, distances;
  std::vector<double> ones, sparse_values;
  std::vector<std::int64_t> row_starts, sparse_cols, labels, dense_labels;
  std::vector<Costs> batch;
  /// Only for the jobs whose names start with "fitted_".
  std::optional<Clustering> clustering;
  std::optional<Predictor> predictor;
};

struct Job {
  const char* name;
  std::int64_t max_rows, max_cols;
  Status (*run)(const Inputs&, const Context&);
};

#define VERIKERN_JOB(name, max_rows, max_cols, ...)                               \
  Job {                                                                           \
    name, max_rows, max_cols,                                                     \
        [](const Inputs& in, const Context& c) { return (__VA_ARGS__).status(); } \
  }

// Stored cases name their job, so a name never changes.
constexpr std::array kJobs = {
    VERIKERN_JOB("dense_assignment", 300, 300, solve_assignment(in.matrix.view(), {}, c)),
    VERIKERN_JOB("thin_assignment", 5000, 8, solve_assignment(in.matrix.view(), {}, c)),
    VERIKERN_JOB("sparse_assignment", 300, 300,
                 solve_assignment(in.get_sparse_costs(), {.max_cardinality = true}, c)),
    VERIKERN_JOB("assignment_batch", 150, 150,
                 solve_assignments(std::array{Costs(in.matrix.view()), Costs(in.symmetric.view()),
                                              Costs(in.matrix.view())},
                                   {}, c)),
    VERIKERN_JOB("long_batch", 2000, 2, solve_assignments(in.batch, {}, c)),
    VERIKERN_JOB("best_assignments", 40, 40, best_assignments(in.matrix.view(), 60, {}, c)),
    VERIKERN_JOB(
        "gated_assignment", 300, 300,
        solve_assignment(in.matrix.view(), {.unmatched_row_cost = {in.ones.data(), 1}}, c)),
    VERIKERN_JOB("capacity_assignment", 5000, 8,
                 solve_assignment(in.matrix.view(), {.col_capacities = {&kCapacity, 1}}, c)),
    VERIKERN_JOB("bottleneck_assignment", 300, 300,
                 solve_bottleneck_assignment(in.matrix.view(), {}, c)),
    VERIKERN_JOB("enclose_solution", 40, 70,
                 enclose_solution(in.symmetric.view(), in.matrix.view().transposed(), c)),
    VERIKERN_JOB("log_determinant", 2, 70, enclose_log_determinant(in.symmetric.view(), c)),
    VERIKERN_JOB("equilibrate_gram", 2, 200, equilibrate_gram(in.symmetric.view(), false, c)),
    VERIKERN_JOB("inertia", 2, 120, inertia(in.symmetric.view(), c)),
    VERIKERN_JOB("newton_decrement", 2, 120, newton_decrement(in.symmetric.view(), in.ones, {}, c)),
    VERIKERN_JOB("gram_rank", 2, 100, gram_rank(in.symmetric.view(), {.tol = 1e-9}, c)),
    VERIKERN_JOB("matrix_rank", 100, 100, matrix_rank(in.matrix.view(), {}, c)),
    VERIKERN_JOB("tall_rank", 5000, 10, matrix_rank(in.matrix.view(), {}, c)),
    VERIKERN_JOB("wide_rank", 5000, 10, matrix_rank(in.matrix.view().transposed(), {}, c)),
    VERIKERN_JOB("exact_rank", 400, 100, exact_rank(in.matrix.view(), c)),
    VERIKERN_JOB("singular_values", 200, 60, singular_value_bounds(in.matrix.view(), c)),
    VERIKERN_JOB("permutations", 500, 200, random_permutations(in.cols, in.rows, 0, c)),
    VERIKERN_JOB("normals", 500, 200, Generator(0).standard_normal(in.rows* in.cols, c)),
    VERIKERN_JOB("spawn", 2000, 2, Generator(0).spawn(in.rows, c)),
    VERIKERN_JOB("covariance_factor", 2, 120, covariance_factor(in.symmetric.view(), c)),
    VERIKERN_JOB("multivariate_normal", 300, 120,
                 random_multivariate_normal(in.ones, in.symmetric.view(), in.rows, 0, c)),
    VERIKERN_JOB(
        "factor_draws", 300, 120,
        random_multivariate_normal_from_factor(in.ones, in.matrix.view().transposed(), 90, 0, c)),
    VERIKERN_JOB("rand_index", 8000, 150, adjusted_rand_score(in.labels, in.dense_labels, {}, c)),
    VERIKERN_JOB("jaccard", 8000, 150,
                 cluster_jaccard_matrix(in.dense_labels, in.dense_labels, {}, c)),
    VERIKERN_JOB("hdbscan", 2000, 6, hdbscan(in.matrix.view(), {2}, c)),
    VERIKERN_JOB("wide_hdbscan", 200, 200,
                 hdbscan(in.matrix.view(), {.min_samples = 2, .ties = VERIKERN_TIES_PRIM}, c)),
    VERIKERN_JOB(
        "cosine_hdbscan", 100, 400,
        hdbscan(in.matrix.view(), {.min_samples = 2, .metric = VERIKERN_METRIC_COSINE}, c)),
    VERIKERN_JOB("filtered_hdbscan", 1500, 40, hdbscan(in.matrix.view(), {2}, c)),
    VERIKERN_JOB("many_neighbours", 600, 2,
                 hdbscan(in.matrix.view(), {.min_samples = std::ssize(in.labels)}, c)),
    VERIKERN_JOB("spanning_tree", 500, 100,
                 hdbscan(in.matrix.view(), {.min_samples = 2, .with_spanning_tree = 1}, c)),
    VERIKERN_JOB(
        "precomputed_hdbscan", 2, 400,
        hdbscan(in.distances.view(), {.min_samples = 2, .metric = VERIKERN_METRIC_PRECOMPUTED}, c)),
    VERIKERN_JOB(
        "precomputed_neighbours", 2, 300,
        hdbscan(in.distances.view(),
                {.min_samples = std::ssize(in.ones), .metric = VERIKERN_METRIC_PRECOMPUTED}, c)),
    VERIKERN_JOB("fitted_cut", 3000, 2, hdbscan_cut(in.clustering->get_hierarchy(), 1, 2, c)),
    VERIKERN_JOB("fitted_predictor", 1000, 12,
                 create_predictor(in.matrix.view(), in.clustering->get_hierarchy(), {2}, c)),
    VERIKERN_JOB("fitted_prediction", 600, 6, in.predictor->predict(in.matrix.view(), true, c)),
    VERIKERN_JOB(
        "fitted_plot", 3000, 2,
        plot_condensed_tree(in.clustering->condensed_tree, in.clustering->labels, nullptr, c)),
    VERIKERN_JOB("fitted_centroids", 3000, 4,
                 cluster_centroids(in.matrix.view(), in.clustering->labels,
                                   in.clustering->probabilities, in.count_clusters(), c)),
    VERIKERN_JOB("fitted_medoids", 600, 20,
                 cluster_medoids(in.matrix.view(), in.clustering->labels,
                                 in.clustering->probabilities, in.count_clusters(), {}, c)),
    VERIKERN_JOB("stability", 200, 20,
                 cluster_stability(in.matrix.view(), 0, {},
                                   {.min_samples = 2, .n_subsamples = 3, .n_null = 3}, c)),
    VERIKERN_JOB("lcd_distance", 300, 40, lcd_distance(in.matrix.view(), 70, c)),
    VERIKERN_JOB("lcd_objective", 200, 40, lcd_objective(in.matrix.view(), 2 * in.rows, 70, c)),
    VERIKERN_JOB("lcd_distance_between", 200, 40,
                 lcd_distance_between(in.matrix.view(), in.symmetric.view(), 0, c)),
    VERIKERN_JOB("lcd_samples", 60, 10,
                 gaussian_lcd_samples(in.cols, 2 * in.rows,
                                      {.search = {.max_iter = 12}, .no_cov_match = 1}, c)),
    VERIKERN_JOB("reduce_samples", 500, 10,
                 reduce_samples(in.matrix.view(), 20, {.restarts = 2, .max_iter = 12}, c)),
};

Case generate_job(Source& source) {
  const Job& job = kJobs.at(source.draw_index(kJobs.size()));
  const std::int64_t rows = source.draw_integer(2, job.max_rows);
  const std::int64_t cols = source.draw_integer(2, job.max_cols);
  const std::int64_t entries = source.draw_integer(0, std::to_underlying(Entries::count) - 1);
  return Case()
      .set_text("job_name", job.name)
      .set_integer("rows", rows)
      .set_integer("cols", cols)
      .set_integer("entries", entries)
      .set_integer("threads", source.draw_integer(1, 3));
}

void check_job(const Job& job, const Case& input, Trial& trial) {
  Inputs inputs(
      std::clamp<std::int64_t>(input.get_integer_or("rows", job.max_rows), 2, job.max_rows),
      std::clamp<std::int64_t>(input.get_integer_or("cols", job.max_cols), 2, job.max_cols),
      static_cast<Entries>(input.get_integer_or("entries", 0)));
  if (std::string_view(job.name).starts_with("fitted_")) inputs.fit_clusters();
  const auto threads = static_cast<std::int32_t>(input.get_integer_or("threads", 1));
  const double fixed_bytes = kFixedBytesPerThread * threads;
  Status status = Status::ok;
  const auto measure_with_budget = [&](double max_bytes) {
    const double peak_bytes = measure_peak_bytes([&] {
      status = job.run(inputs, {.max_bytes = max_bytes, .max_work = kMaxWork, .threads = threads});
    });
    require(peak_bytes <= max_bytes + fixed_bytes, "{} used {} bytes, with max_bytes = {}",
            job.name, peak_bytes, max_bytes);
    trial.record_tightness(peak_bytes / (max_bytes + fixed_bytes));
    return peak_bytes;
  };

  // Each budget is just too small for the previous run. The call must then be rejected in time, or
  // use less.
  double peak_bytes = measure_with_budget(1e9);
  for (int round = 0; round < 3 && peak_bytes > fixed_bytes + 1; ++round) {
    peak_bytes = measure_with_budget(peak_bytes - fixed_bytes - 1);
  }
  // Smaller budgets meet the earlier checks of a call.
  for (int round = 0; round < 6 && peak_bytes > fixed_bytes; ++round) {
    peak_bytes = measure_with_budget((peak_bytes - fixed_bytes) / 2);
  }
  measure_with_budget(1);
  status = job.run(inputs, {.max_work = 0.5, .threads = threads});
  require(status == Status::over_budget, "{} ignored max_work: {}", job.name, status_name(status));
}

/// A case without a name stands for every job.
void check_jobs(const Case& input, Trial& trial) {
  for (const Job& job : kJobs) {
    if (!input.has("job_name") || input.get_text("job_name") == job.name) {
      check_job(job, input, trial);
    }
  }
}

const Registration registration{
    {.name = "core.costs",
     .statement = "The measured memory of a call never exceeds its budget",
     .generate = generate_job,
     .check = check_jobs,
     .cases = 480},
};

}  // namespace
}  // namespace verikern::oracle::core_memory_claims
