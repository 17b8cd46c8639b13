#pragma once

#include "assignment/capacity/search.hpp"

namespace verikern::fast::assignment::capacity {

/// Returns the prices of a sample of the rows, or none if the policy takes no sample.
CandidatePrices approx_prices_by_sampling(Call& call, Arena& scratch, const Instance& instance,
                                          double entry_count);

}  // namespace verikern::fast::assignment::capacity
