// The duals of the assignment with the largest product: M. Olschowka and A. Neumaier, "A new
// pivoting strategy for Gaussian elimination", Linear Algebra and its Applications 240, 1996.
#include "decision/linear_system/approx/matching_scaling.hpp"

#include <utility>

#include "arith/double_bits.hpp"
#include "assignment/assignment.hpp"
#include "core/corruption.hpp"
#include "core/polling.hpp"
#include "linalg/matrix.hpp"

namespace verikern::fast::decision::approx {

CandidateRowScaling propose_matching_scaling(Call& call, const Snapshot& a,
                                             std::span<const int> row_exponents) {
  const MatrixView<double> x = a.view();
  const std::size_t order = x.rows;
  // Below any sum of the other entries' exponents, which differ by less than 2^12.
  const double zero_bits = -0x1p12 * static_cast<double>(order + 1);
  // Transposed, since the search below reads columns.
  const linalg::Matrix bits(call, order, order);
  for_each_polled_index(call, order, order, [&](std::size_t i) {
    for (std::size_t j = 0; j < order; ++j) {
      bits(j, i) = x(i, j) != 0 ? arith::get_top_bit(x(i, j)) - row_exponents[i] : zero_bits;
    }
  });
  std::vector<assignment::Index> matched_rows(order);
  assignment::match_rows(call, bits.view(), /*maximize=*/true, matched_rows.data());

  // Bellman-Ford: raises each exponent until no entry exceeds the matched one of its column. The
  // matching is optimal, so no cycle gains.
  std::vector<int> exponents(order);
  std::vector<char> is_changed(order, 1);
  for (bool is_any_changed = true; is_any_changed;) {
    is_any_changed = false;
    for_each_polled_index(call, order, order, [&](std::size_t j) {
      const auto k = static_cast<std::size_t>(matched_rows[j]);
      if (std::exchange(is_changed[k], 0) == 0 || bits(j, k) == zero_bits) return;
      call.consume_work(static_cast<double>(order), "scaling a matrix");
      const double column_exponent = bits(j, k) - exponents[k];
      for (std::size_t i = 0; i < order; ++i) {
        if (bits(j, i) == zero_bits || bits(j, i) - column_exponent <= exponents[i]) continue;
        exponents[i] = static_cast<int>(bits(j, i) - column_exponent);
        is_changed[i] = 1;
        is_any_changed = true;
      }
    });
  }
  corrupt_candidate(std::span(exponents));
  return {std::move(exponents)};
}

}  // namespace verikern::fast::decision::approx
