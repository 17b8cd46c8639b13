// Random streams, bit-identical to NumPy's. verikern/c/random.h states each contract.
#pragma once

#include <span>

#include "verikern/c/random.h"
#include "verikern/core.hpp"

namespace verikern {

/// A copy repeats the stream. A call that fails leaves the generator unchanged.
class Generator {
 public:
  Generator(std::uint64_t seed) {
    const std::uint32_t words[] = {static_cast<std::uint32_t>(seed),
                                   static_cast<std::uint32_t>(seed >> 32)};
    VERIKERN_CALL(generator_seed)({words, 2}, &state_, nullptr);
  }
  /// A seed of any size, the least significant word first.
  explicit Generator(std::span<const std::uint32_t> seed) {
    VERIKERN_CALL(generator_seed)({seed.data(), seed.size()}, &state_, nullptr);
  }
  Generator(const verikern_generator& state) : state_(state) {}
  const verikern_generator& state() const { return state_; }

  Result<Array<std::uint64_t>> random_raw(std::size_t count, const Context& context = {}) {
    return draw<std::uint64_t>(VERIKERN_CALL(random_raw), context, count, count);
  }
  Result<Array<double>> standard_normal(std::size_t count, const Context& context = {}) {
    return draw<double>(VERIKERN_CALL(standard_normal), context, count, count);
  }
  Result<Array<std::int64_t>> permutation(std::size_t n, const Context& context = {}) {
    return permutations(n, 1, context);
  }
  /// `count` rows of n entries.
  Result<Array<std::int64_t>> permutations(std::size_t n, std::size_t count,
                                           const Context& context = {}) {
    return draw<std::int64_t>(VERIKERN_CALL(random_permutations), context, count * n, n, count);
  }
  /// `count` rows of mean.size entries.
  Result<Array<double>> multivariate_normal(VectorView<double> mean, MatrixView<double> cov,
                                            std::size_t count, const Context& context = {}) {
    return draw<double>(VERIKERN_CALL(random_multivariate_normal), context, count * mean.size,
                        to_c(mean), to_c(cov), count);
  }
  /// The same for the covariance factor * factor^T. `factor` has mean.size rows.
  Result<Array<double>> multivariate_normal_from_factor(VectorView<double> mean,
                                                        MatrixView<double> factor,
                                                        std::size_t count,
                                                        const Context& context = {}) {
    return draw<double>(VERIKERN_CALL(random_multivariate_normal_from_factor), context,
                        count * mean.size, to_c(mean), to_c(factor), count);
  }
  /// Each of the states converts to a Generator.
  Result<Array<verikern_generator>> spawn(std::size_t count, const Context& context = {}) {
    return draw<verikern_generator>(VERIKERN_CALL(generator_spawn), context, count, count);
  }

 private:
  template <class T, class Function, class... Inputs>
  Result<Array<T>> draw(Function function, const Context& context, std::size_t size,
                        Inputs... inputs) {
    T* values = nullptr;
    return {[&](verikern_error* error) {
              return function(&context, &state_, inputs..., &values, error);
            },
            [&] { return Array<T>(values, size); }};
  }

  verikern_generator state_{};
};

/// `seed` is an integer or a generator, which is copied.
inline Result<Array<std::int64_t>> random_permutations(std::size_t n, std::size_t count,
                                                       Generator seed,
                                                       const Context& context = {}) {
  return seed.permutations(n, count, context);
}

inline Result<Array<double>> random_multivariate_normal(VectorView<double> mean,
                                                        MatrixView<double> cov, std::size_t n,
                                                        Generator seed,
                                                        const Context& context = {}) {
  return seed.multivariate_normal(mean, cov, n, context);
}

inline Result<Array<double>> random_multivariate_normal_from_factor(VectorView<double> mean,
                                                                    MatrixView<double> factor,
                                                                    std::size_t n, Generator seed,
                                                                    const Context& context = {}) {
  return seed.multivariate_normal_from_factor(mean, factor, n, context);
}

/// The lower Cholesky factor that the draws use.
inline Result<Array<double>> covariance_factor(MatrixView<double> cov,
                                               const Context& context = {}) {
  double* factor = nullptr;
  return {[&](verikern_error* error) {
            return VERIKERN_CALL(covariance_factor)(&context, to_c(cov), &factor, error);
          },
          [&] { return Array<double>(factor, cov.rows * cov.rows); }};
}

}  // namespace verikern
