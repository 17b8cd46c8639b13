#include <benchmark/benchmark.h>

#include <random>
#include <vector>

#include "verikern/bottleneck.hpp"

namespace {

using namespace verikern;

// Squared distances between points of the unit square.
std::vector<double> make_distances(std::size_t row_count, std::size_t col_count) {
  std::mt19937_64 random(row_count);
  std::vector<double> points(2 * (row_count + col_count)), costs;
  for (double& value : points) value = static_cast<double>(random() >> 11) * 0x1p-53;
  for (std::size_t i = 0; i < row_count; ++i) {
    for (std::size_t j = row_count; j < row_count + col_count; ++j) {
      const double dx = points[2 * i] - points[2 * j], dy = points[2 * i + 1] - points[2 * j + 1];
      costs.push_back(dx * dx + dy * dy);
    }
  }
  return costs;
}

void assignment_capacities(benchmark::State& state) {
  const std::size_t row_count = state.range(0), col_count = state.range(1);
  const std::vector<double> costs = make_distances(row_count, col_count);
  const std::int64_t capacity = state.range(0) / state.range(1);
  for (auto _ : state) {
    if (!solve_assignment(MatrixView(costs.data(), row_count, col_count),
                          {.col_capacities = {&capacity, 1}}))
      state.SkipWithError("the call failed");
  }
}

void assignment_bottleneck(benchmark::State& state) {
  const std::size_t order = state.range(0);
  const std::vector<double> costs = make_distances(order, order);
  for (auto _ : state) {
    if (!solve_bottleneck_assignment(MatrixView(costs.data(), order, order)))
      state.SkipWithError("the call failed");
  }
}

BENCHMARK(assignment_capacities)->Args({2000, 10})->Args({6000, 20})->Args({100'000, 100});
BENCHMARK(assignment_bottleneck)->Arg(100)->Arg(1000);

}  // namespace
