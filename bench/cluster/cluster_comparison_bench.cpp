#include "verikern/cluster_comparison.hpp"

#include <benchmark/benchmark.h>

#include <vector>

#include "verikern/random.hpp"

namespace {

using Labels = std::vector<std::int64_t>;

/// Two independent labelings of range(0) rows into range(1) clusters.
template <class Kernel>
void time_on_labelings(benchmark::State& state, Kernel kernel) {
  Labels a, b;
  for (const std::uint64_t word : *verikern::Generator(0).random_raw(state.range(0))) {
    a.push_back(static_cast<std::uint32_t>(word) % state.range(1));
    b.push_back(static_cast<std::uint32_t>(word >> 32) % state.range(1));
  }
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(kernel(a, b).ok());
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void adjusted_rand_score(benchmark::State& state) {
  time_on_labelings(
      state, [](const Labels& a, const Labels& b) { return verikern::adjusted_rand_score(a, b); });
}

void cluster_jaccard_matrix(benchmark::State& state) {
  time_on_labelings(state, [](const Labels& a, const Labels& b) {
    return verikern::cluster_jaccard_matrix(a, b);
  });
}

BENCHMARK(adjusted_rand_score)->ArgsProduct({{100, 1000, 10000000}, {3, 1000, 1000000}});
BENCHMARK(cluster_jaccard_matrix)->ArgsProduct({{100, 1000, 10000000}, {3, 100}});

}  // namespace
