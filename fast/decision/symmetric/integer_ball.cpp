#include "decision/symmetric/integer_ball.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "decision/symmetric/schur_reduction.hpp"
#include "linalg/balancing.hpp"

namespace verikern::fast::decision {
namespace {

constexpr std::size_t kMaxSmallOrder = 12;
/// Each entry keeps this many terms of this many bits.
constexpr int kTermCount = 8, kTermBits = 52;

/// Returns a ball around a diagonal congruence of `matrix`, whose entries are truncated.
PreciseBall make_balanced_ball(Call& call, const exact::SymmetricMatrix& matrix) {
  const std::size_t order = matrix.order();
  const auto size = static_cast<double>(order);
  call.check_budget(8 * size * (size + 2 * simd::kMaxLanes) * kTermCount, 0, "a Schur complement");
  const std::vector<int> exponents =
      linalg::balance_exponents(call, order, [&](std::size_t i, std::size_t j) {
        return matrix(i, j) != 0 ? static_cast<int>(exact::get_bit_length(matrix(i, j)))
                                 : linalg::kTopBitOfZero;
      });
  // The scaled entries are at most 4, and are truncated to multiples of 2^kUnitExponent.
  constexpr int kUnitExponent = 3 - kTermCount * kTermBits;
  std::vector<linalg::Matrix> terms(kTermCount);
  for (linalg::Matrix& term : terms) term = linalg::Matrix(call, order, order);
  std::vector<std::uint64_t> digits;
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const int shift = exponents[i] + exponents[j] - kUnitExponent;
      const exact::Integer magnitude = abs(matrix(i, j));
      digits.clear();
      export_bits(shift >= 0 ? magnitude << shift : magnitude >> -shift, std::back_inserter(digits),
                  kTermBits, /*msv_first=*/false);
      VERIKERN_ASSERT(digits.size() <= terms.size());
      for (std::size_t k = 0; k < digits.size(); ++k) {
        const double unit =
            arith::make_power_of_two(kUnitExponent + static_cast<int>(k) * kTermBits);
        terms[k](i, j) = terms[k](j, i) =
            matrix(i, j).sign() * static_cast<double>(digits[k]) * unit;
      }
    }
    call.poll();
  }
  PreciseBall ball{{order, order},
                   arith::UpperBound(size * arith::make_power_of_two(kUnitExponent))};
  for (linalg::Matrix& term : terms) ball.midpoint.add_term(call, std::move(term));
  return ball;
}

}  // namespace

std::optional<SignCounts> count_nonzero_signs(Call& call, const exact::SymmetricMatrix& matrix) {
  if (matrix.order() <= kMaxSmallOrder) return std::nullopt;
  const MemoryReservation integer_memory(call, matrix.count_bytes(), exact::kEliminationJob);
  SignCounts counts;
  SchurReduction reduction(call, make_balanced_ball(call, matrix));
  const bool is_decided =
      reduction.run(SchurReduction::Effort::full, [&](const SchurBounds& proved) {
        counts = proved.min_counts;
        return counts.total() == matrix.order();
      });
  return is_decided ? std::optional(counts) : std::nullopt;
}

}  // namespace verikern::fast::decision
