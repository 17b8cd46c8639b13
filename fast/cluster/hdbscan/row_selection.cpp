#include "cluster/hdbscan/row_selection.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cluster/hdbscan/coordinate_scans.hpp"
#include "core/polling.hpp"

namespace verikern::fast::cluster::hdbscan {
namespace {

// Bit 63 of the result is set if an entry is not finite. The loop has no branch and no latency.
std::uint64_t flag_non_finite(VectorView<double> values) {
  std::uint64_t flags = 0;
  for (std::size_t i = 0; i < values.size; ++i) {
    flags |= get_magnitude_bits(values[i]) + (std::uint64_t{1} << 52);
  }
  return flags;
}

}  // namespace

int classify_point(VectorView<double> point) {
  if (flag_non_finite(point) >> 63 == 0) return 0;
  for (std::size_t i = 0; i < point.size; ++i) {
    if (std::isnan(point[i])) return VERIKERN_LABEL_MISSING;
  }
  return VERIKERN_LABEL_INFINITE;
}

bool is_finite_matrix(Call& call, MatrixView<double> x) {
  const MatrixView<double> lines = x.row_stride == 1 ? x.transposed() : x;
  if (lines.col_stride == 1 && std::cmp_equal(lines.row_stride, lines.cols))
    return are_all_finite(call, {lines.data, lines.rows * lines.cols});
  std::uint64_t flags = 0;
  for_each_polled_index(call, lines.rows, lines.cols,
                        [&](std::size_t i) { flags |= flag_non_finite(lines.row(i)); });
  return flags >> 63 == 0;
}

GatheredRows::GatheredRows(Call& call, MatrixView<double> x, std::span<const Index> rows)
    : values(rows.size() * x.cols), view(values.data(), rows.size(), x.cols) {
  for_each_polled_index(call, rows.size(), x.cols, [&](std::size_t i) {
    for (std::size_t col = 0; col < x.cols; ++col) values[i * x.cols + col] = x(rows[i], col);
  });
}

Buffer<Index> sort_rows(Call& call, MatrixView<double> x) {
  Buffer<Index> order(x.rows);
  std::iota(order.begin(), order.end(), 0);
  PollCounter poll_counter(call);
  // The strong order is total even with NaN. Adding 0 makes -0 equal to 0.
  std::ranges::sort(order, [&](Index a, Index b) {
    for (std::size_t col = 0; col < x.cols; ++col) {
      poll_counter.add_work(4);
      const auto ordering = std::strong_order(x(a, col) + 0.0, x(b, col) + 0.0);
      if (std::is_neq(ordering)) return std::is_lt(ordering);
    }
    return a < b;
  });
  return order;
}

}  // namespace verikern::fast::cluster::hdbscan
