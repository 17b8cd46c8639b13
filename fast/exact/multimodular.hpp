// The leading minors of a symmetric integer matrix, from their residues modulo many primes. See
// Lemma (multimodular) in docs/theory/exact.md.
#pragma once

#include <cstdint>
#include <vector>

#include "core/call.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::exact {

/// The symmetric integer matrix that is the sum of planes[k] * 2^(kDigitBits * k). Both triangles
/// are stored, and the entries of the planes are below 2^kDigitBits in magnitude.
struct DigitPlanes {
  static constexpr int kDigitBits = 19;
  std::vector<linalg::Matrix> planes;
  /// The sum, over the rows, of the bit length of the largest entry.
  double total_row_bits = 0;
};

/// The minor of order k + 1 is digits(0, k) + primes[0] * (digits(1, k) + primes[1] * (...)).
struct MixedRadixMinors {
  std::size_t rank = 0;
  std::vector<std::int64_t> primes;
  linalg::Matrix digits;
};

/// Has the contract of compute_leading_minors.
MixedRadixMinors compute_minors_modulo_primes(Call& call, DigitPlanes matrix,
                                              std::size_t nonzero_minor_count);

}  // namespace verikern::fast::exact
