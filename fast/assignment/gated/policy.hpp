// The thresholds of gated problems and of the k best. Only the choice among valid duals and among
// equal totals depends on them.
#pragma once

#include "assignment/problem.hpp"

namespace verikern::fast::assignment::policy {

/// With more pairs inside their gates, scans of whole rows are faster than a search over lists.
inline double get_max_edges_in_gates(const Problem& problem) {
  constexpr double kEdgesPerRowOrCol = 6;
  return kEdgesPerRowOrCol * (static_cast<double>(problem.row_count) + problem.col_count);
}

/// A gated search that scans more arcs has long paths, and yields to the general solver.
/// If no cost exceeds the gate, the plain form is likely to succeed, so the search yields sooner.
inline double get_max_gated_work(const Problem& problem, std::size_t edge_count, double max_cost) {
  constexpr double kBaseWork = 4096, kPasses = 8, kPassesIfLoose = 1;
  const bool is_loose = problem.sparse != nullptr && problem.row_count == problem.col_count &&
                        max_cost <= problem.max_gate_magnitude;
  return kBaseWork + (is_loose ? kPassesIfLoose : kPasses) *
                         (static_cast<double>(edge_count) + problem.row_count);
}

/// The number of edges among which the k best are sought first.
inline double get_initial_core_size(const Problem& problem, std::size_t k) {
  constexpr double kBaseSize = 64, kEdgesPerRow = 4, kEdgesPerResult = 0.25;
  return kBaseSize + kEdgesPerRow * problem.row_count + kEdgesPerResult * static_cast<double>(k);
}
constexpr double kCoreGrowthFactor = 4;

/// Bounding the excess of each row's change costs about as much as this many results.
constexpr std::size_t kMinResultsForRowBounds = 16;

}  // namespace verikern::fast::assignment::policy
