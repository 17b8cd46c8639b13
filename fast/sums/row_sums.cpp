// Row sums in two tiers: sum_rows_in_lanes, then a superaccumulator for each undecided row.
#include "sums/row_sums.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/assert.hpp"
#include "core/buffer.hpp"
#include "sums/lane_sums.hpp"
#include "sums/sums.hpp"

namespace verikern::fast::sums {
namespace {

constexpr std::size_t kMaxGroupRows = 32, kRowsPerPoll = 1 << 20;

TermFlags add_integers(arith::ExactAccumulator& total, VectorView<std::int64_t> x) {
  for (std::size_t j = 0; j < x.size; ++j) {
    const auto bits = static_cast<std::uint64_t>(x[j]);
    total.add_integer(x[j] < 0 ? -bits : bits, x[j] < 0, 0);
  }
  return kHasOtherThanNegativeZero;
}

/// Sums the rows of `x` that `rows` lists. They are copied together, a tile at a time, so that each
/// cache line is read once even if the rows are interleaved in memory.
template <class T>
void sum_rows_in_superaccumulators(Call& call, MatrixView<T> x, std::span<const std::size_t> rows,
                                   double* row_sums) {
  VERIKERN_ASSERT(rows.size() <= kMaxGroupRows);
  constexpr std::size_t kTileCols = 512, kTileStride = kTileCols + 8;
  call.record_tier("sums.row_superaccumulators");
  Buffer<Term<T>> tile(rows.size() * kTileStride);
  Buffer<arith::ExactAccumulator> totals(rows.size(), arith::ExactAccumulator());
  TermFlags flags[kMaxGroupRows] = {};
  for (std::size_t first_col = 0; first_col < x.cols; first_col += kTileCols) {
    const std::size_t col_count = std::min(kTileCols, x.cols - first_col);
    for (std::size_t j = 0; j < col_count; ++j) {
      for (std::size_t k = 0; k < rows.size(); ++k) {
        tile[k * kTileStride + j] = x(rows[k], first_col + j);
      }
    }
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const VectorView<Term<T>> terms(&tile[k * kTileStride], col_count);
      if constexpr (std::is_integral_v<T>) {
        flags[k] |= add_integers(totals[k], terms);
      } else {
        flags[k] |= add_terms(call, totals[k], terms);
      }
    }
    call.poll();
  }
  for (std::size_t k = 0; k < rows.size(); ++k) {
    row_sums[rows[k]] = round_sum(totals[k], flags[k], x.cols);
  }
}

/// Calls visit(first_row, end_row) for consecutive ranges of rows, and polls between them.
template <class Visit>
void for_each_row_range(Call& call, std::size_t row_count, const Visit& visit) {
  for (std::size_t first_row = 0; first_row < row_count; first_row += kRowsPerPoll) {
    if (first_row != 0) call.poll();
    visit(first_row, std::min(row_count, first_row + kRowsPerPoll));
  }
}

}  // namespace

template <class T>
void exact_row_sums(Call& call, MatrixView<T> x, double* row_sums) {
  if (x.cols == 0) {
    return for_each_row_range(call, x.rows, [&](std::size_t first_row, std::size_t end_row) {
      std::fill(row_sums + first_row, row_sums + end_row, 0.0);
    });
  }
  sum_rows_in_lanes(call, x, row_sums);
  for_each_row_range(call, x.rows, [&](std::size_t first_row, std::size_t end_row) {
    std::size_t undecided_rows[kMaxGroupRows], undecided_count = 0;
    const auto sum_undecided_rows = [&] {
      sum_rows_in_superaccumulators(call, x, {undecided_rows, undecided_count}, row_sums);
      undecided_count = 0;
    };
    for (std::size_t i = first_row; i < end_row; ++i) {
      if (row_sums[i] != 0) continue;
      // A sum of +0 is final unless every term could be -0.
      if (!is_undecided(row_sums[i]) && !is_negative_zero(static_cast<double>(x(i, 0)))) continue;
      undecided_rows[undecided_count++] = i;
      if (undecided_count == kMaxGroupRows) sum_undecided_rows();
    }
    if (undecided_count != 0) sum_undecided_rows();
  });
}

template void exact_row_sums(Call&, MatrixView<double>, double*);
template void exact_row_sums(Call&, MatrixView<float>, double*);
template void exact_row_sums(Call&, MatrixView<std::int64_t>, double*);

}  // namespace verikern::fast::sums
