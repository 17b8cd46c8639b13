// Independence is proved by Lemma (independent-columns) in docs/theory/decision.md, or else by
// Lemma (modular-rank) in docs/theory/exact.md.
#include "decision/rank/droppable.hpp"

#include <algorithm>
#include <utility>

#include "core/complement.hpp"
#include "decision/approx/dependencies.hpp"
#include "decision/approx/independent_columns.hpp"
#include "decision/rank/over_budget.hpp"
#include "decision/snapshot.hpp"
#include "exact/rank.hpp"
#include "linalg/scaling.hpp"

namespace verikern::fast::decision {
namespace {

using Indices = std::vector<std::size_t>;

/// Returns the estimate, with only ascending indices of kept columns in each list. Returns nothing
/// if the budget does not cover it, or if the input is beyond the range of floating point.
std::optional<Dependencies> find_dependencies(const RankProblem& problem, const Indices& dropped) {
  const std::size_t col_count = problem.z.input().cols;
  if (dropped.size() == col_count) return Dependencies{Indices(col_count + 1), {}};
  approx::CandidateDependencies candidate;
  if (!problem.z.is_in_safe_range() || catch_over_budget([&] {
        candidate = approx::estimate_dependencies(problem.call, problem.z, dropped,
                                                  problem.band.tol, problem.hints.gram);
      })) {
    return std::nullopt;
  }
  std::vector<char> is_kept(col_count, 1);
  for (const std::size_t j : dropped) is_kept[j] = 0;
  Dependencies lists{{0}, std::move(candidate.columns)};
  std::size_t valid_count = 0;
  for (std::size_t k = 0; k < dropped.size(); ++k) {
    std::size_t min_index = 0;
    for (std::size_t entry = candidate.starts[k]; entry < candidate.starts[k + 1]; ++entry) {
      const std::size_t j = lists.columns[entry];
      if (j < min_index || j >= col_count || is_kept[j] == 0) continue;
      lists.columns[valid_count++] = j;
      min_index = j + 1;
    }
    lists.starts.push_back(valid_count);
  }
  lists.columns.resize(valid_count);
  return lists;
}

bool depends_on_later_column(const Indices& dropped, const Dependencies& lists) {
  for (std::size_t k = 0; k < dropped.size(); ++k) {
    const std::size_t end = lists.starts[k + 1];
    if (end > lists.starts[k] && lists.columns[end - 1] > dropped[k]) return true;
  }
  return false;
}

Indices select_droppable_columns(const RankProblem& problem, const RankBounds& bounds,
                                 std::size_t kept_count) {
  const ScaledMatrix& z = problem.z;
  const MatrixView<double> x = z.input();
  problem.hints.gram.reset();  // lowers the peak memory
  // select_independent_rows does not trust the candidate.
  approx::CandidateColumns preferred;
  if (z.is_in_safe_range() && kept_count > 0) {
    preferred =
        approx::propose_independent_columns(problem.call, z, problem.band, kept_count,
                                            bounds.spectrum.intervals()[kept_count - 1].lower);
  }
  const linalg::Matrix full =
      z.is_symmetric() ? linalg::make_symmetric(problem.call, x) : linalg::Matrix();
  const Indices independent =
      exact::select_independent_rows(problem.call, z.is_symmetric() ? full.view() : x.transposed(),
                                     std::move(preferred.indices), kept_count);
  if (independent.size() != kept_count) reject_modified_input(z.input_name());
  return complement(independent, x.cols);
}

}  // namespace

void find_droppable_columns(const RankProblem& problem, const RankBounds& bounds,
                            std::size_t kept_count, bool needs_dependencies,
                            RankDecision& decision) {
  VERIKERN_ASSERT(kept_count <= problem.z.cols());
  const std::size_t dropped_count = problem.z.input().cols - kept_count;
  std::optional<Dependencies> dependencies;
  if (dropped_count == 0) {
    if (needs_dependencies) decision.dependencies = Dependencies{{0}, {}};
    return;
  }
  // A tier's own choice is kept unless a later column could go in place of one of its columns.
  bool is_chosen = bounds.removable_columns && bounds.removable_columns->size() == dropped_count;
  if (is_chosen) {
    const Indices& removable = *bounds.removable_columns;
    const bool is_trailing = removable.front() == kept_count;
    if (needs_dependencies || !is_trailing) dependencies = find_dependencies(problem, removable);
    is_chosen = !dependencies || !depends_on_later_column(removable, *dependencies);
    if (is_chosen) decision.droppable = removable;
  }
  if (!is_chosen) {
    decision.droppable = select_droppable_columns(problem, bounds, kept_count);
    if (needs_dependencies) dependencies = find_dependencies(problem, decision.droppable);
  }
  if (needs_dependencies) decision.dependencies = std::move(dependencies);
}

}  // namespace verikern::fast::decision
