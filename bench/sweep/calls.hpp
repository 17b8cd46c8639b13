// The functions of functions.py, by key, through the C and C++ interfaces.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "verikern/verikern.hpp"

namespace verikern::sweep {

struct Argument {
  std::size_t rows, cols;
  std::vector<double> reals;
  std::vector<std::int64_t> integers;

  MatrixView<double> matrix() const { return {reals.data(), rows, cols}; }
  std::size_t count() const { return static_cast<std::size_t>(integers[0]); }
  /// The square blocks of a tall matrix.
  std::vector<Costs> batch() const {
    std::vector<Costs> blocks;
    for (std::size_t top = 0; top < rows; top += cols) {
      blocks.emplace_back(MatrixView(&reals[top * cols], cols, cols));
    }
    return blocks;
  }
};

/// The value of `compute(arguments)`, computed once for each lambda. A process has one input.
template <class Compute>
const auto& compute_once(const Argument* arguments, Compute compute) {
  static const auto result = compute(arguments);
  if (!result) throw std::runtime_error(result.message());
  return *result;
}

inline const Clustering& get_fit(const Argument* arguments) {
  return compute_once(arguments, [](const Argument* a) { return hdbscan(a[0].matrix()); });
}

inline const Inertia& get_inertia(const Argument* arguments) {
  return compute_once(arguments, [](const Argument* a) { return inertia(a[0].matrix()); });
}

inline std::size_t get_exact_rank(const Argument* arguments) {
  return compute_once(arguments, [](const Argument* a) { return exact_rank(a[0].matrix()); });
}

inline const RankDecision& get_matrix_rank(const Argument* arguments) {
  return compute_once(arguments, [](const Argument* a) { return matrix_rank(a[0].matrix()); });
}

inline const RankDecision& get_gram_rank(const Argument* arguments) {
  return compute_once(arguments, [](const Argument* a) {
    return gram_rank(a[0].matrix(), {.tol = {}, .n_rows = 200});
  });
}

inline const Enclosure& get_decrement(const Argument* arguments) {
  return compute_once(
      arguments, [](const Argument* a) { return newton_decrement(a[0].matrix(), a[1].reals); });
}

inline std::string_view get_inertia_certificate(const Argument* arguments) {
  const auto make_certificate = [](const Argument* a) {
    return make_inertia_certificate(a[0].matrix(), get_inertia(a));
  };
  return compute_once(arguments, make_certificate).text();
}

/// Each call frees its result, and returns whether it succeeded.
using Calls = std::map<std::string, bool (*)(const Argument*)>;

const Calls& c_calls();
const Calls& cpp_calls();

}  // namespace verikern::sweep
