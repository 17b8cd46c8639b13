// What a job reports while it runs: its progress, and its first failure.
#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/decision/matrix_generators.hpp"
#include "oracle/harness/claim.hpp"
#include "verikern/verikern.hpp"

namespace verikern::oracle::core_long_job_claims {
namespace {

Matrix<double> make_integer_matrix(std::size_t rows, std::size_t cols, int bound) {
  Source source = Source::from_seed(rows);
  return draw_integer_matrix(source, rows, cols, bound);
}

template <const auto& kJobs>
Case generate_job(Source& source) {
  return Case().set_integer("job", source.draw_integer(0, std::ssize(kJobs) - 1));
}

constexpr std::array<Status (*)(const Context&), 8> kLongJobs = {
    [](const Context& c) {
      const Matrix<double> cost = make_integer_matrix(20, 20, 99);
      return solve_assignments(std::vector(200, Costs(cost.view())), {}, c).status();
    },
    [](const Context& c) {
      return best_assignments(make_integer_matrix(8, 8, 99).view(), 20, {}, c).status();
    },
    [](const Context& c) {
      return hdbscan(make_integer_matrix(4000, 2, 9999).view(), {}, c).status();
    },
    [](const Context& c) {
      const StabilityOptions options{.n_subsamples = 4, .n_null = 4};
      return cluster_stability(make_integer_matrix(60, 2, 99).view(), 0, {}, options, c).status();
    },
    [](const Context& c) {
      return lcd_distance(make_integer_matrix(1800, 2, 3).view(), 70, c).status();
    },
    [](const Context& c) {
      const Matrix<double> target = make_integer_matrix(1800, 2, 3);
      return lcd_distance_between(make_integer_matrix(2, 2, 3).view(), target.view(), 0, c)
          .status();
    },
    [](const Context& c) {
      return gaussian_lcd_samples(2, 6, {.search = {.restarts = 20}}, c).status();
    },
    [](const Context& c) {
      const double one = 1;
      return random_multivariate_normal({&one, 1}, {&one, 1, 1}, 100'000, 0, c).status();
    }};

struct ProgressRecorder {
  std::size_t cancel_at = 0;  // counting from 1
  std::vector<double> fractions;

  Context context() {
    const auto report = [](void* user, double fraction) {
      auto& self = *static_cast<ProgressRecorder*>(user);
      self.fractions.push_back(fraction);
      return self.fractions.size() == self.cancel_at ? 1 : 0;
    };
    return {.progress = report, .user = this};
  }
};

void check_long_job(const Case& input, Trial&) {
  const auto job = kLongJobs.at(input.get_integer("job"));
  ProgressRecorder all;
  require(job(all.context()) == Status::ok, "the job failed");
  const std::vector<double>& fractions = all.fractions;
  require(std::ranges::is_sorted(fractions) && !fractions.empty() && fractions.front() >= 0 &&
              fractions.back() >= 0.75 && fractions.back() <= 1,
          "the fractions do not rise to near 1");
  require(std::ranges::any_of(fractions, [](double f) { return f > 0.1 && f < 0.5; }) &&
              std::ranges::any_of(fractions, [](double f) { return f > 0.5 && f < 1; }),
          "nothing was reported in one half of the job");
  ProgressRecorder some{.cancel_at = fractions.size() / 2};
  require(job(some.context()) == Status::cancelled && some.fractions.size() == some.cancel_at,
          "the job continued after it was cancelled");
}

constexpr double kOne = 1;
constexpr std::int64_t kLabel = 0;
constexpr std::size_t kHugeCount = 1 << 29, kDraws = 1 << 22;

/// Products of few values, whose optima are tied and far apart.
Matrix<double> make_long_path_costs(std::size_t n) {
  return product(make_integer_matrix(n, 1, 30), make_integer_matrix(1, n, 30));
}

/// These poll without knowing how far they are, or cost too much to run to their end.
constexpr std::array<Status (*)(const Context&), 13> kCancelledJobs = {
    [](const Context& c) {
      return solve_assignment(MatrixView(&kOne, 1024, 1024, 0, 0), {}, c).status();
    },
    [](const Context& c) {
      return solve_assignment(make_long_path_costs(700).view(), {}, c).status();
    },
    [](const Context& c) {
      return solve_assignment(make_long_path_costs(400).view(), {.max_cardinality = true}, c)
          .status();
    },
    [](const Context& c) { return exact_sum({&kOne, kHugeCount, 0}, c).status(); },
    [](const Context& c) {
      return exact_dot({&kOne, kHugeCount, 0}, {&kOne, kHugeCount, 0}, c).status();
    },
    [](const Context& c) {
      return exact_row_sums(MatrixView(&kOne, kHugeCount >> 12, 1 << 12, 0, 0), c).status();
    },
    [](const Context& c) { return ExactSum().push({&kOne, kHugeCount, 0}, c).status(); },
    [](const Context& c) { return ShadowSum().push({&kOne, kHugeCount, 0}, c).status(); },
    [](const Context& c) { return Generator(0).standard_normal(kDraws, c).status(); },
    [](const Context& c) { return random_permutations(64, kDraws / 64, 0, c).status(); },
    [](const Context& c) { return Generator(0).random_raw(kDraws, c).status(); },
    [](const Context& c) {
      return exact_rank(make_integer_matrix(200, 200, 9).view(), c).status();
    },
    [](const Context& c) {
      const VectorView<std::int64_t> labels(&kLabel, kHugeCount, 0);
      return adjusted_rand_score(labels, labels, {}, c).status();
    }};

void check_cancelled_job(const Case& input, Trial&) {
  ProgressRecorder reports{.cancel_at = 3};
  require(kCancelledJobs.at(input.get_integer("job"))(reports.context()) == Status::cancelled,
          "a long job polled only {} times", reports.fractions.size());
}

Case generate_failures(Source& source) {
  return Case()
      .set_integer("first", source.draw_integer(0, 40))
      .set_integer("threads", source.draw_integer(1, 4));
}

// Every problem from the first bad one on is bad, so that threads fail concurrently.
void check_failures(const Case& input, Trial&) {
  const Matrix<double> good = make_integer_matrix(64, 64, 99);
  Matrix<double> bad = good;
  bad.values.back() = NAN;
  std::vector batch(input.get_integer("first"), Costs(good.view()));
  batch.resize(64, Costs(bad.view()));
  const Context context{.threads = static_cast<std::int32_t>(input.get_integer("threads"))};
  require_error(solve_assignments(batch, {}, context), Status::invalid_argument,
                std::format("problem {}:", input.get_integer("first")));
}

const Registration registration{
    {.name = "core.long_jobs",
     .statement = "Each long kernel reports progress throughout, and stops when cancelled",
     .generate = generate_job<kLongJobs>,
     .check = check_long_job,
     .cases = kLongJobs.size(),
     .exhaustive = true},
    {.name = "core.cancelling",
     .statement = "The other kernels poll for cancellation",
     .generate = generate_job<kCancelledJobs>,
     .check = check_cancelled_job,
     .cases = kCancelledJobs.size(),
     .exhaustive = true},
    {.name = "core.first_failure",
     .statement = "Of several failures, any number of threads reports the one that comes first",
     .generate = generate_failures,
     .check = check_failures,
     .cases = 48},
};

}  // namespace
}  // namespace verikern::oracle::core_long_job_claims
