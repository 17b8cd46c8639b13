// Exhaustive claims whose cases are the functions of an array.
#pragma once

#include "oracle/harness/claim.hpp"

namespace verikern::oracle {

template <std::size_t kCount>
Case generate_index_case(Source& source) {
  return Case().set_integer("index", source.draw_integer(0, kCount - 1));
}

template <const auto& kChecks>
void run_indexed_check(const Case& input, Trial& trial) {
  kChecks.at(input.get_integer("index"))(trial);
}

}  // namespace verikern::oracle
