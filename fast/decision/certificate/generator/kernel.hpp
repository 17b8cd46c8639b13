// Untrusted, like all of this directory: the checker verifies each certificate.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/call.hpp"
#include "decision/certificate/integer_matrix.hpp"

namespace verikern::fast::decision::certificate::generator {

struct CandidateKernel {
  /// The principal submatrix on these indices is nonsingular.
  std::vector<std::size_t> pivots;
  /// One vector for each other index, in echelon form.
  IntegerMatrix basis = {};
};

/// `form` is symmetric.
CandidateKernel find_kernel(Call& call, const IntegerMatrix& form);

IntegerMatrix copy_submatrix(Call& call, const IntegerMatrix& matrix,
                             std::span<const std::size_t> rows, std::span<const std::size_t> cols);

}  // namespace verikern::fast::decision::certificate::generator
