// The exact search for an assignment with column capacities.
#pragma once

#include <span>

#include "assignment/problem.hpp"
#include "assignment/wide_integer.hpp"

namespace verikern::fast::assignment::capacity {

/// Some or all rows of a problem that is not transposed, with a capacity for each column.
struct Instance {
  const Problem& problem;
  std::span<const Index> rows;
  const std::int64_t* capacities;
};

/// A guess at the dual of each column, in half units, or null. Any words give the optimum.
struct CandidatePrices {
  Word* words = nullptr;
  std::size_t limb_count = 0;
};

enum class SearchGoal {
  /// The pairs and the duals, or else a witness.
  solution,
  /// Only the prices. If the instance is infeasible, the search removes what excess it can.
  prices
};

struct SearchResult {
  /// For each row of the instance: its column, or kNone.
  const Index* col_of_row = nullptr;
  /// The rows' duals, then the columns', in units of 2^unit_exponent and with the caller's sign.
  const Word* duals = nullptr;
  std::size_t limb_count = 0;
  /// If these are set, there is no assignment, and they flag the members of a witness.
  const bool *is_witness_row = nullptr, *is_witness_col = nullptr;
  /// With SearchGoal::prices. Null if a row allows no column.
  CandidatePrices prices = {};
};

SearchResult run_search(Call& call, Arena& scratch, const Instance& instance,
                        CandidatePrices candidate, SearchGoal goal);

}  // namespace verikern::fast::assignment::capacity
