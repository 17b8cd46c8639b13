#include <algorithm>
#include <cmath>
#include <cstring>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/random/checker.hpp"
#include "reference/random/multivariate.hpp"
#include "verikern/random.hpp"

namespace verikern::oracle::random_multivariate_claims {
namespace {

/// B B^T in the lower triangle. The upper one, which must not be read, is NaN.
Matrix<double> compute_lower_gram(const Matrix<double>& b) {
  Matrix<double> gram(b.rows, b.rows, NAN);
  for (std::size_t i = 0; i < b.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      gram(i, j) = 0;
      for (std::size_t k = 0; k < b.cols; ++k) gram(i, j) += b(i, k) * b(j, k);
    }
  }
  return gram;
}

Matrix<double> generate_sample_covariance(Source& source, std::size_t d, std::size_t rank) {
  Source entry_source = source.fork();
  Matrix<double> b(d, rank);
  for (double& entry : b.values) entry = entry_source.draw_normal();
  return compute_lower_gram(b);
}

/// Has determinant 1 or 0 and entries near 2^40, so it is too ill-conditioned for doubles.
Matrix<double> generate_unimodular_covariance(Source& source, std::size_t d) {
  Matrix<double> b(d, d);
  for (std::size_t i = 0; i < d; ++i) {
    b(i, i) = source.draw_one_in(4 * d) ? 0 : 1;
    for (std::size_t k = i + 1; k < d; ++k)
      b(i, k) = static_cast<double>(source.draw_integer(-(1 << 20), 1 << 20));
  }
  return compute_lower_gram(b);
}

enum CovarianceStyle { kWellConditioned, kPerturbed, kRankDeficient, kUnimodular };

Case generate_covariance(Source& source) {
  const auto style = static_cast<CovarianceStyle>(source.draw_index(4));
  const std::size_t d =
      style == kWellConditioned ? source.draw_size(0, 36, 60) : source.draw_integer(1, 8);
  Matrix<double> cov =
      style == kUnimodular
          ? generate_unimodular_covariance(source, d)
          : generate_sample_covariance(source, d, style == kRankDeficient ? d - 1 : d + 2);
  if (style != kWellConditioned && source.draw_one_in(2)) {
    std::vector<int> exponents(d);
    for (int& e : exponents)
      e = source.pick({0, -535, 488, static_cast<int>(source.draw_integer(-540, 488))});
    for (std::size_t i = 0; i < d; ++i) {
      for (std::size_t j = 0; j <= i; ++j)
        cov(i, j) = std::ldexp(cov(i, j), exponents[i] + exponents[j]);
    }
  }
  if (style == kPerturbed && source.draw_one_in(2)) {
    const std::size_t i = source.draw_index(d);
    cov(i, source.draw_index(i + 1)) = draw_finite_double(source);
  }
  std::vector<double> mean(d);
  for (double& entry : mean) entry = source.draw_one_in(4) ? draw_finite_double(source) : 0;
  return Case()
      .set("mean", mean)
      .set("cov", cov)
      .set_integer("n", source.draw_integer(0, 19))
      .set_integer("seed", static_cast<std::int64_t>(source.draw_word()))
      .set_integer("layout", source.draw_index(kLayoutCount));
}

/// The draws are those of the reference for this factor, and the stream advances by n d normals.
Matrix<double> require_reference_draws(const Case& input, MatrixView<double> cov,
                                       const Array<double>& factor, Trial& trial) {
  const std::size_t d = cov.rows, n = input.get_integer("n");
  const Generator start(static_cast<std::uint64_t>(input.get_integer("seed")));
  Generator advanced = start;
  const Array<double> normals = require_success(advanced.standard_normal(n * d));
  const MatrixView l(factor.data(), d, d), z(normals.data(), n, d);
  const std::vector<double>& mean = input.get_reals("mean");
  const StridedCopy laid_out_mean(mean, input.get_integer_or("layout", 0));
  Matrix<double> expected =
      reference::multivariate_normal(mean, Matrix<double>(l), Matrix<double>(z));
  check_draws(mean, l, z, {expected.values.data(), std::min<std::size_t>(n, 2), d});
  trial.for_each_target([&](Context context) {
    context.threads = static_cast<std::int32_t>(input.get_integer_or("threads", 1));
    require_identical(require_success(covariance_factor(cov, context)), factor, "the factor");
    Generator generator = start;
    require_identical(
        require_success(generator.multivariate_normal(laid_out_mean.vector(), cov, n, context)),
        expected.values, "a draw");
    require(generator.state().state_low == advanced.state().state_low,
            "the stream did not advance by n d normals");
  });
  return expected;
}

void check_covariance(const Case& input, Trial& trial) {
  const Matrix<double> cov = input.get_matrix("cov");
  const StridedCopy laid_out(cov.view(), input.get_integer_or("layout", 0));
  const auto exact = reference::covariance_factor(cov);
  if (!exact) {
    require(!input.has("expected_draws"), "the reference finds cov not positive definite");
    require_error(random_multivariate_normal(input.get_reals("mean"), laid_out.matrix(),
                                             input.get_integer("n"), 0, trial.make_context()),
                  Status::not_positive_definite, "cov is not positive definite");
    return;
  }
  if (cov.rows <= 8) check_factor(cov.view(), exact->view());
  const Array<double> factor =
      require_success(covariance_factor(laid_out.matrix(), trial.make_context()));
  trial.record_tightness(check_factor(cov.view(), {factor.data(), cov.rows, cov.rows}));
  const Matrix<double> draws = require_reference_draws(input, laid_out.matrix(), factor, trial);
  if (!input.has("expected_draws")) return;
  const std::vector<double>& numpy_draws = input.get_reals("expected_draws");
  require(numpy_draws.size() == draws.values.size(), "the number of draws differs");
  for (std::size_t k = 0; k < numpy_draws.size(); ++k) {
    const std::size_t j = k % cov.rows;
    require(std::fabs(draws.values[k] - numpy_draws[k]) <=
                1e-12 * (std::fabs(input.get_reals("mean")[j]) + std::sqrt(cov(j, j))),
            "draw {} is not NumPy's", k / cov.rows);
  }
}

/// B is lower triangular with small integer entries, so the factorization of B B^T is exact.
Case generate_planted(Source& source) {
  const std::size_t d =
      source.draw_one_in(2) ? source.draw_integer(1, 20) : source.draw_integer(128, 150);
  Source entry_source = source.fork();
  Matrix<double> b(d, d);
  std::vector<double> mean(d);
  for (std::size_t i = 0; i < d; ++i) {
    for (std::size_t k = 0; k < i; ++k)
      b(i, k) = static_cast<double>(entry_source.draw_integer(-3, 3));
    b(i, i) = static_cast<double>(entry_source.draw_integer(30, 60));
    mean[i] = entry_source.draw_normal();
  }
  return Case()
      .set("mean", mean)
      .set("factor", b)
      .set_integer("n", source.draw_integer(0, 60000 / static_cast<std::int64_t>(d)))
      .set_integer("seed", static_cast<std::int64_t>(source.draw_word()))
      .set_integer("threads", source.draw_integer(1, 3));
}

void check_planted(const Case& input, Trial& trial) {
  const Matrix<double> planted = input.get_matrix("factor"), cov = compute_lower_gram(planted);
  const Array<double> factor = require_success(covariance_factor(cov.view(), trial.make_context()));
  require_identical(factor, planted.values, "the factor");
  require(!trial.get_tiers().contains("random.inertia"),
          "a well-conditioned cov needed an exact decision");
  require_reference_draws(input, cov.view(), factor, trial);
}

void check_rejections(const Case&, Trial&) {
  constexpr Status kInvalid = Status::invalid_argument, kOverBudget = Status::over_budget;
  constexpr Status kIndefinite = Status::not_positive_definite, kCancelled = Status::cancelled;
  const double one = 1, two = 2, nan = NAN, zero = 0, indefinite[] = {1, 0, 2, 1};
  const verikern_vector mean{&one, 1, 1}, mean_of_two{&one, 2, 0};
  const verikern_matrix identity{&one, 1, 1, 1, 1}, huge{&one, 65536, 65536, 0, 0};
  // With both strides 1, only the last diagonal entry of the matrix is not 1.
  std::vector<double> hankel_entries(2 * 2003 - 1, 1);
  hankel_entries.back() = -1;
  const Context low_memory{.max_bytes = 799}, low_work{.max_work = 99};
  struct Outputs {
    verikern_generator generator = Generator(5).state(), unseeded{}, near_child_limit = generator;
    std::uint64_t* words = nullptr;
    std::int64_t* integers = nullptr;
    double* reals = nullptr;
    verikern_generator* children = nullptr;
  } out;
  out.near_child_limit.children = UINT32_MAX - 1;
  const Outputs before = out;
  verikern_generator* const generator = &out.generator;
  const auto raw = VERIKERN_CALL(random_raw);
  const auto normal = VERIKERN_CALL(standard_normal);
  const auto permute = VERIKERN_CALL(random_permutations);
  const auto spawn = VERIKERN_CALL(generator_spawn);
  const auto draw = [&](Status status, const char* expected_text, verikern_vector mean_vector,
                        verikern_matrix cov, std::size_t n = 0, const Context* context = nullptr) {
    return make_invalid_call(status, expected_text, VERIKERN_CALL(random_multivariate_normal),
                             context, generator, mean_vector, cov, n, &out.reals);
  };
  require_errors(
      {make_invalid_call(kInvalid, "seed is a null", VERIKERN_CALL(generator_seed),
                         verikern_seed{nullptr, 1}, generator),
       make_invalid_call(kInvalid, "generator is a null", raw, nullptr, nullptr, 1U, &out.words),
       make_invalid_call(kInvalid, "words is a null", raw, nullptr, generator, 1U, nullptr),
       make_invalid_call(kInvalid, "not seeded", raw, nullptr, &out.unseeded, 1U, &out.words),
       make_invalid_call(kOverBudget, "max_bytes", raw, &low_memory, generator, 100U, &out.words),
       make_invalid_call(kCancelled, "cancelled", raw, &kCancellingContext, generator, 1U << 20,
                         &out.words),
       make_invalid_call(kOverBudget, "max_work", normal, &low_work, generator, 100U, &out.reals),
       make_invalid_call(kCancelled, "cancelled", normal, &kCancellingContext, generator, 1U << 20,
                         &out.reals),
       make_invalid_call(kOverBudget, "max_bytes", permute, nullptr, generator, 1U << 31, SIZE_MAX,
                         &out.integers),
       make_invalid_call(Status::unsupported, "2^32", permute, nullptr, generator,
                         std::size_t{1} << 32, 0U, &out.integers),
       make_invalid_call(kCancelled, "cancelled", permute, &kCancellingContext, generator, 1000U,
                         1000U, &out.integers),
       make_invalid_call(kOverBudget, "max_bytes", spawn, &low_memory, generator, 100U,
                         &out.children),
       make_invalid_call(kCancelled, "cancelled", spawn, &kCancellingContext, generator, 1U << 16,
                         &out.children),
       make_invalid_call(kCancelled, "cancelled", permute, &kCancellingContext, generator, 1U,
                         1U << 23, &out.integers),
       make_invalid_call(Status::unsupported, "children", spawn, nullptr, &out.near_child_limit, 2U,
                         &out.children),
       make_invalid_call(kOverBudget, "max_bytes", VERIKERN_CALL(covariance_factor), nullptr, huge,
                         &out.reals),
       draw(kOverBudget, "max_bytes", {&one, 65536, 0}, huge),
       draw(kOverBudget, "max_bytes", mean, identity, 99, &low_memory),
       draw(kOverBudget, "max_work", mean_of_two, {indefinite, 2, 2, 1, 2}, 23, &low_work),
       draw(kCancelled, "cancelled", mean, identity, 1U << 20, &kCancellingContext),
       draw(kInvalid, "square", mean, {&one, 1, 2, 0, 0}),
       draw(kInvalid, "mean has 2 entries", mean_of_two, identity),
       draw(kInvalid, "mean is NaN at index 0", {&nan, 1, 1}, identity),
       draw(kInvalid, "cov is NaN at row 0, column 0", mean, {&nan, 1, 1, 1, 1}),
       draw(kIndefinite, "it is 0 at row 0", mean, {&zero, 1, 1, 1, 1}),
       draw(kIndefinite, "it is -1 at row 2002", {&one, 2003, 0},
            {hankel_entries.data(), 2003, 2003, 1, 1}),
       draw(kIndefinite, "breaks down at row 1", mean_of_two, {indefinite, 2, 2, 2, 1}),
       draw(kIndefinite, "exact arithmetic", mean_of_two, {&two, 2, 2, 0, 0})},
      [&] { return std::memcmp(&out, &before, sizeof out) == 0; });
  require(spawn(nullptr, &out.near_child_limit, 1, &out.children, nullptr) == VERIKERN_OK,
          "child 2^32 - 1 was rejected");
  VERIKERN_CALL(free)(out.children);
}

const Registration registration{
    {.name = "random.multivariate",
     .statement =
         "Definiteness is decided exactly; the factor and the draws meet their error bounds",
     .generate = generate_covariance,
     .check = check_covariance,
     .cases = 800,
     .tiers = {"random.inertia", "random.fixed_point_factor", "random.doubled_precision"}},
    {.name = "random.planted_factor",
     .statement = "A planted factor is recovered, and the draws do not depend on the thread count",
     .generate = generate_planted,
     .check = check_planted,
     .cases = 12},
    {.name = "random.refusals",
     .statement =
         "Invalid, over-budget or cancelled calls leave the outputs and the generator unchanged",
     .generate = generate_empty_case,
     .check = check_rejections,
     .cases = 1,
     .exhaustive = true},
};

}  // namespace
}  // namespace verikern::oracle::random_multivariate_claims
