// The search with SciPy's tie rule on a dense problem without dummy columns, in SIMD vectors.
#pragma once

#include "assignment/policy.hpp"
#include "assignment/search.hpp"

namespace verikern::fast::assignment {

struct LaneSearchOptions {
  ScanLimit scan_limit = {};
  /// If false, a solved state may be left without valid duals.
  bool keep_duals = true;
  /// For floating-point costs: do not try one double first.
  bool start_with_two_doubles = false;
};

/// Resumes from `state`, exactly, in one double and then in two.
SearchStatus search_lanes(Call& call, Arena& scratch, const Problem& problem, SearchState& state,
                          const LaneSearchOptions& options);

}  // namespace verikern::fast::assignment
