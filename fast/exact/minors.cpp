#include "exact/minors.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "exact/bareiss.hpp"
#include "exact/multimodular.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::exact {
namespace {

/// The multimodular method takes time proportional to order^4, and Bareiss's to order^5. The latter
/// is faster for small matrices, and is not limited by the number of primes.
constexpr std::size_t kMaxBareissOrder = 12;
constexpr double kMaxMultimodularBits = 0x1p20;

/// Returns the bit length of the largest entry of each row.
std::vector<std::size_t> compute_row_bit_lengths(Call& call, const SymmetricMatrix& matrix) {
  std::vector<std::size_t> bit_lengths(matrix.order());
  for (std::size_t i = 0; i < matrix.order(); ++i) {
    for (std::size_t j = 0; j < matrix.order(); ++j) {
      bit_lengths[i] = std::max(bit_lengths[i], get_bit_length(matrix(i, j)));
    }
    if (i >= kMaxBareissOrder) call.poll();
  }
  return bit_lengths;
}

/// Takes ownership of the matrix, so that its memory is free during the elimination.
std::vector<linalg::Matrix> split_into_planes(Call& call, SymmetricMatrix matrix,
                                              std::size_t max_bit_length) {
  const std::size_t order = matrix.order();
  const std::size_t plane_count = max_bit_length / DigitPlanes::kDigitBits + 1;
  const auto size = static_cast<double>(order);
  call.check_budget(matrix.count_bytes() +
                        8 * size * (size + 2 * simd::kMaxLanes) * static_cast<double>(plane_count),
                    0, kEliminationJob);
  std::vector<linalg::Matrix> planes(plane_count);
  for (linalg::Matrix& plane : planes) {
    plane = linalg::Matrix(call, order, order);
    call.poll();
  }
  std::vector<std::uint32_t> digits;
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      digits.clear();
      export_bits(matrix(i, j), std::back_inserter(digits), DigitPlanes::kDigitBits,
                  /*msv_first=*/false);
      VERIKERN_ASSERT(digits.size() <= plane_count);
      for (std::size_t k = 0; k < digits.size(); ++k) {
        planes[k](i, j) = planes[k](j, i) = matrix(i, j).sign() * static_cast<double>(digits[k]);
      }
    }
    call.poll();
  }
  return planes;
}

std::vector<Integer> evaluate_minors(Call& call, const MixedRadixMinors& mixed_radix) {
  std::vector<Integer> minors(mixed_radix.rank);
  for (std::size_t k = 0; k < minors.size(); ++k) {
    for (std::size_t digit = mixed_radix.primes.size(); digit-- > 0;) {
      minors[k] *= mixed_radix.primes[digit];
      minors[k] += static_cast<std::int64_t>(mixed_radix.digits(digit, k));
    }
    VERIKERN_ASSERT(minors[k] != 0);
    call.poll();
  }
  return minors;
}

}  // namespace

std::vector<Integer> compute_leading_minors(Call& call, SymmetricMatrix matrix,
                                            std::size_t nonzero_minor_count) {
  VERIKERN_ASSERT(nonzero_minor_count <= matrix.order());
  call.record_tier("decision.exact_elimination");
  const std::vector<std::size_t> bit_lengths = compute_row_bit_lengths(call, matrix);
  const double total_bits = std::accumulate(bit_lengths.begin(), bit_lengths.end(), 0.0);
  if (matrix.order() <= kMaxBareissOrder || total_bits > kMaxMultimodularBits) {
    return compute_minors_by_bareiss(call, std::move(matrix));
  }
  DigitPlanes planes{split_into_planes(call, std::move(matrix), std::ranges::max(bit_lengths)),
                     total_bits};
  // The planes are freed at the end of this statement, and the minors take less memory than they.
  const MixedRadixMinors mixed_radix =
      compute_minors_modulo_primes(call, std::move(planes), nonzero_minor_count);
  return evaluate_minors(call, mixed_radix);
}

}  // namespace verikern::fast::exact
