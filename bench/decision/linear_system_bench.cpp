#include "verikern/linear_system.hpp"

#include <benchmark/benchmark.h>

#include "verikern/random.hpp"

namespace {

/// Times `kernel` on a matrix of normal entries, of order range(0).
template <class Kernel>
void run_on_square_matrix(benchmark::State& state, Kernel kernel) {
  const std::size_t order = state.range(0);
  const verikern::Array<double> a = *verikern::Generator(0).standard_normal(order * order);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(kernel(verikern::MatrixView<double>(a.data(), order, order)));
  }
}

void enclose_solution(benchmark::State& state) {
  run_on_square_matrix(state,
                       [](auto a) { return verikern::enclose_solution(a, a.row(0))->lower[0]; });
}

void enclose_log_determinant(benchmark::State& state) {
  run_on_square_matrix(state, [](auto a) { return verikern::enclose_log_determinant(a)->lower; });
}

BENCHMARK(enclose_solution)->Arg(5)->Arg(200)->Arg(1000);
BENCHMARK(enclose_log_determinant)->Arg(5)->Arg(200)->Arg(1000);

}  // namespace
