// Statistics of small samples, in rounded arithmetic, from which policy.cpp selects tiers.
#pragma once

#include "assignment/search.hpp"

namespace verikern::fast::assignment {

/// The magnitudes of the two diagonal sums of sampled 2 x 2 submatrices. A submatrix is tied if its
/// two sums are equal to rounding.
struct CandidateMinorStatistics {
  int tied_count = 0;
  double min_sum = kInfinity, min_tied_sum = kInfinity, max_sum = 0;
};

/// For a dense problem.
CandidateMinorStatistics sample_minors(const Problem& problem);

/// Whether one of the first two rows or columns of a dense problem has a duplicate.
bool sample_duplicate_lines(const Problem& problem);

/// Returns the typical difference between a sparse row's median and least costs, without sentinels.
double sample_cost_range(const Problem& problem);

/// Samples the rows that a search of a dense problem has matched.
double sample_tight_edges_per_row(Arena& scratch, const Problem& problem, const SearchState& state);

/// Returns a power of two that brings the typical costs of a dense problem into the range of
/// floats.
double sample_float_scale(const Problem& problem);

}  // namespace verikern::fast::assignment
