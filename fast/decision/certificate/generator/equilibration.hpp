// Untrusted, like all of this directory: the checker verifies each certificate.
#pragma once

#include <cstdint>
#include <vector>

#include "core/call.hpp"
#include "decision/certificate/integer_matrix.hpp"

namespace verikern::fast::decision::certificate::generator {

/// With entry (i, j) multiplied by 2^(exponents[i] + exponents[j]), the largest entry of each
/// nonzero row has `bit_length` bits, or one fewer. No exponent is negative.
struct Equilibration {
  std::vector<std::int64_t> exponents;
  std::int64_t bit_length = 0;
};

Equilibration find_equilibration(Call& call, const IntegerMatrix& form);

}  // namespace verikern::fast::decision::certificate::generator
