// Selection in the order of the columns, as in the QR factorization of R's lm. That compares only a
// column's distance from the earlier ones with 1e-7. Here the threshold also falls until the rank
// is reached, and allows for large coefficients, which magnify the rounding errors of the data.
#include "decision/approx/independent_columns.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/corruption.hpp"
#include "decision/approx/column_basis.hpp"
#include "linalg/copy.hpp"
#include "linalg/definite.hpp"
#include "linalg/product.hpp"

namespace verikern::fast::decision::approx {
namespace {

using Indices = std::vector<std::size_t>;

/// In most wide designs the leading columns suffice, which a Gram matrix shows faster.
bool are_well_conditioned(Call& call, const ScaledMatrix& z, linalg::IndexSpan indices,
                          double min_singular_value) {
  const linalg::Matrix gram(call, indices.size(), indices.size());
  {
    const linalg::Matrix columns = z.copy_columns(indices);
    linalg::add_product(call, gram, columns.view(),
                        linalg::copy_matrix(call, columns.view().transposed()),
                        {.upper_result = true});
  }
  return linalg::verify_positive_definite(call, linalg::Matrix(call, gram.rows, gram.rows), {gram},
                                          min_singular_value * min_singular_value);
}

struct Selection {
  Indices indices;
  double min_score = HUGE_VAL;
  /// Whether a nearly dependent column took the position of a later one that is not.
  bool omits_independent_column = false;
};

Selection select_in_order(Call& call, const ScaledMatrix& z, linalg::IndexSpan columns,
                          std::size_t count, double high_edge, ColumnSeparation threshold) {
  ColumnBasis basis(call, z, count);
  Selection selection;
  basis.scan_columns(columns, [&](const ColumnSeparation& column) {
    if (basis.selected().size() == count) {
      if (selection.min_score > 4 * high_edge || count == z.input().rows) return ColumnChoice::stop;
      selection.omits_independent_column =
          !column.is_rounding_noise && column.score > std::max(high_edge, 4 * selection.min_score);
      return selection.omits_independent_column ? ColumnChoice::stop : ColumnChoice::skip;
    }
    if (column.is_rounding_noise ||
        !(column.distance > threshold.distance && column.score > threshold.score)) {
      return ColumnChoice::skip;
    }
    selection.min_score = std::min(selection.min_score, column.score);
    return ColumnChoice::select;
  });
  selection.indices = basis.selected();
  return selection;
}

}  // namespace

CandidateColumns propose_independent_columns(Call& call, const ScaledMatrix& z, const Band& band,
                                             std::size_t count, double sigma) {
  constexpr double kToleranceOfR = 1e-7, kMaxConditionLoss = 64, kThresholdStep = 16;
  constexpr int kMaxAttempts = 6;
  const double low = band.bound_low_edge(), high = band.bound_high_edge();
  // The columns of a Gram matrix are as far apart as those of its design, and its band is squared.
  const double max_score = std::max({kToleranceOfR, high, z.is_symmetric() ? std::sqrt(high) : 0});
  ColumnSeparation threshold{
      .distance = low, .score = std::min(max_score, std::max(sigma, low) / kMaxConditionLoss)};

  Indices columns(z.input().cols), selected;
  std::iota(columns.begin(), columns.end(), 0);
  const linalg::IndexSpan leading = std::span(columns).first(count);
  if (z.is_transposed() && are_well_conditioned(call, z, leading, max_score)) {
    selected.assign(leading.begin(), leading.end());
  }
  for (int attempt = selected.empty() ? 0 : kMaxAttempts; attempt < kMaxAttempts; ++attempt) {
    Selection selection = select_in_order(call, z, columns, count, high, threshold);
    if (selection.indices.size() < selected.size()) break;
    selected = std::move(selection.indices);
    if (selected.size() < count) {
      if (threshold.distance == 0 && threshold.score == 0) break;
      const bool is_last = threshold.score < kCombinationNoise || attempt + 2 == kMaxAttempts;
      threshold.distance = is_last ? 0 : threshold.distance / kThresholdStep;
      threshold.score = is_last ? 0 : threshold.score / kThresholdStep;
    } else if (selection.omits_independent_column) {
      threshold.score = 2 * selection.min_score;
    } else {
      break;
    }
  }
  corrupt_candidate(std::span(selected));
  return {std::move(selected)};
}

}  // namespace verikern::fast::decision::approx
