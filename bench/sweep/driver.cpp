// Usage: verikern_sweep c|c++ FUNCTION [ROWS COLUMNS FILE]...
// Prints the least processor seconds that a call takes. Each file holds one argument, as doubles
// or, if its name ends in "i", as 64-bit integers.
#include <algorithm>
#include <ctime>
#include <fstream>
#include <iostream>
#include <limits>

#include "bench/sweep/calls.hpp"

namespace {

using verikern::sweep::Argument;

template <class T>
std::vector<T> read_values(const std::string& path, std::size_t count) {
  std::vector<T> values(count);
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  file.read(reinterpret_cast<char*>(values.data()), std::ssize(values) * std::streamsize{8});
  return values;
}

Argument read_argument(std::size_t rows, std::size_t cols, const std::string& path) {
  if (path.ends_with('i')) return {rows, cols, {}, read_values<std::int64_t>(path, rows * cols)};
  return {rows, cols, read_values<double>(path, rows * cols), {}};
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto& calls =
      words.at(0) == "c" ? verikern::sweep::c_calls() : verikern::sweep::cpp_calls();
  const auto call = calls.at(words.at(1));
  std::vector<Argument> arguments;
  for (std::size_t i = 2; i + 2 < words.size(); i += 3) {
    arguments.push_back(
        read_argument(std::stoul(words[i]), std::stoul(words[i + 1]), words[i + 2]));
  }
  call(arguments.data());  // The first call does the untimed preparation.
  constexpr double kSampleSeconds = 0.002, kTotalSeconds = 0.03;
  double least = std::numeric_limits<double>::infinity(), spent = 0;
  for (int sample = 0, repeats = 1; sample < 2 || spent < kTotalSeconds; ++sample) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < repeats; ++i) {
      if (!call(arguments.data())) throw std::runtime_error("the call failed");
    }
    const double elapsed = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    spent += elapsed;
    if (elapsed < kSampleSeconds) {
      repeats *= 2;
    } else {
      least = std::min(least, elapsed / repeats);
    }
  }
  std::cout << least << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
