#include "verikern/c/random.h"

#include <limits>
#include <utility>

#include "core/arguments.hpp"
#include "random/covariance.hpp"
#include "random/generator.hpp"
#include "random/multivariate.hpp"

using namespace verikern;
using namespace verikern::fast;
using namespace verikern::fast::random;

namespace {

constexpr std::uint32_t kMaxChildCount = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint32_t kMaxPermutationLength = std::numeric_limits<std::uint32_t>::max();

/// Runs `draw` on a copy of the generator, which replaces the original only on success.
template <class T, class Draw>
verikern_status run_draw(const Context* context, verikern_generator* generator, T** output,
                         const char* output_name, verikern_error* error, const Draw& draw) {
  return run_call(context, error, [&](Call& call) {
    T*& out = require_pointer(output, output_name);
    verikern_generator stream = require_pointer(generator, "generator");
    // Seeding always gives an odd increment.
    if (stream.increment_low % 2 == 0) fail(Status::invalid_argument, "generator was not seeded");
    Buffer<T> values = draw(call, stream);
    *generator = stream;
    out = values.release();
  });
}

template <class T>
Buffer<T> allocate_within_budget(Call& call, std::size_t rows, std::size_t cols, const char* job) {
  const double count = static_cast<double>(rows) * static_cast<double>(cols);
  call.check_budget(count * sizeof(T), count, job);
  return Buffer<T>(rows * cols);
}

}  // namespace

verikern_status verikern_generator_seed(verikern_seed seed, verikern_generator* generator,
                                        verikern_error* error) {
  return run_call(nullptr, error, [&](Call&) {
    const VectorView<std::uint32_t> words =
        validate_view(VectorView(seed.words, seed.size), "seed");
    require_pointer(generator, "generator") = seed_generator({words.data, words.size});
  });
}

verikern_status verikern_generator_spawn(const verikern_context* context,
                                         verikern_generator* generator, size_t count,
                                         verikern_generator** children, verikern_error* error) {
  const auto draw = [&](Call& call, verikern_generator& parent) {
    constexpr std::size_t kChildrenPerPoll = 1 << 14;
    if (count > kMaxChildCount - parent.children) {
      fail(Status::unsupported,
           "count is %zu and the generator has %u children, but the limit is 2^32 - 1 in total",
           count, parent.children);
    }
    auto spawned = allocate_within_budget<verikern_generator>(call, count, 1, "spawning");
    for (std::size_t i = 0; i < count; ++i) {
      if (i != 0 && i % kChildrenPerPoll == 0) {
        call.report_progress(static_cast<double>(i) / static_cast<double>(count));
      }
      spawned[i] = spawn_child(parent, parent.children++);
    }
    return spawned;
  };
  return run_draw(context, generator, children, "children", error, draw);
}

verikern_status verikern_random_raw(const verikern_context* context, verikern_generator* generator,
                                    size_t count, uint64_t** words, verikern_error* error) {
  const auto draw = [&](Call& call, verikern_generator& stream) {
    auto values = allocate_within_budget<std::uint64_t>(call, count, 1, "drawing the words");
    fill_words(call, stream, values.data(), count);
    return values;
  };
  return run_draw(context, generator, words, "words", error, draw);
}

verikern_status verikern_standard_normal(const verikern_context* context,
                                         verikern_generator* generator, size_t count,
                                         double** normals, verikern_error* error) {
  const auto draw = [&](Call& call, verikern_generator& stream) {
    auto values = allocate_within_budget<double>(call, count, 1, "drawing the normals");
    fill_normals(call, stream, values.data(), count);
    return values;
  };
  return run_draw(context, generator, normals, "normals", error, draw);
}

verikern_status verikern_random_permutations(const verikern_context* context,
                                             verikern_generator* generator, size_t n, size_t count,
                                             int64_t** permutations, verikern_error* error) {
  const auto draw = [&](Call& call, verikern_generator& stream) {
    if (std::cmp_greater(n, kMaxPermutationLength)) {
      fail(Status::unsupported, "n is %zu, over the limit of 2^32 - 1", n);
    }
    auto values = allocate_within_budget<std::int64_t>(call, count, n, "drawing the permutations");
    fill_permutations(call, stream, values.data(), static_cast<std::uint32_t>(n), count);
    return values;
  };
  return run_draw(context, generator, permutations, "permutations", error, draw);
}

verikern_status verikern_random_multivariate_normal(const verikern_context* context,
                                                    verikern_generator* generator,
                                                    verikern_vector mean, verikern_matrix cov,
                                                    size_t count, double** draws,
                                                    verikern_error* error) {
  const auto draw = [&](Call& call, verikern_generator& stream) {
    return draw_multivariate_normal(call, stream, validate_view(mean, "mean"),
                                    validate_view(cov, "cov"), count);
  };
  return run_draw(context, generator, draws, "draws", error, draw);
}

verikern_status verikern_random_multivariate_normal_from_factor(
    const verikern_context* context, verikern_generator* generator, verikern_vector mean,
    verikern_matrix factor, size_t count, double** draws, verikern_error* error) {
  const auto draw = [&](Call& call, verikern_generator& stream) {
    return draw_normal_from_factor(call, stream, validate_view(mean, "mean"),
                                   validate_view(factor, "factor"), count);
  };
  return run_draw(context, generator, draws, "draws", error, draw);
}

verikern_status verikern_covariance_factor(const verikern_context* context, verikern_matrix cov,
                                           double** factor, verikern_error* error) {
  return run_call(context, error, [&](Call& call) {
    double*& out = require_pointer(factor, "factor");
    const MatrixView<double> matrix = validate_view(cov, "cov");
    check_covariance_budget(call, matrix, matrix.rows);
    out = unpack_factor(call, factor_covariance(call, matrix)).release();
  });
}
