// A Monge matrix has an optimal assignment in which no two pairs cross: if it is square, the
// diagonal. R. E. Burkard, B. Klinz and R. Rudolf, "Perspectives of Monge properties in
// optimization", Discrete Applied Mathematics 70(2), 1996.
#include "assignment/approx/monge_order.hpp"

#include <cmath>

#include "assignment/approx/minor.hpp"
#include "assignment/policy.hpp"
#include "assignment/row_scans.hpp"
#include "core/polling.hpp"

namespace verikern::fast::assignment {
namespace {

constexpr std::uint32_t kSampleCount = 40;
constexpr double kRelativeTolerance = 0x1p-44;
constexpr double kMaxPrice = 0x1p1000;

// In a Monge matrix, the difference of any two rows is monotone along the columns. So one pair of
// rows orders the columns of a permuted one, and one pair of columns orders its rows.
class SortKeys {
 public:
  explicit SortKeys(const Problem& problem)
      : problem_(problem),
        last_row_(problem.row_count - 1),
        last_col_(problem.col_count - 1),
        direction_(get_col_key(0) < get_col_key(last_col_) ? 1 : -1) {}

  double get_col_key(Index col) const {
    return problem_.get_cost(0, col) - problem_.get_cost(last_row_, col);
  }
  double get_row_key(Index row) const {
    return direction_ * (problem_.get_cost(row, 0) - problem_.get_cost(row, last_col_));
  }

 private:
  const Problem& problem_;
  Index last_row_, last_col_;
  double direction_;
};

struct KeyedIndex {
  double key;
  Index index;
};

// Returns null if a key is not finite.
template <class GetKey>
const KeyedIndex* sort_indices(Arena& scratch, Index count, const GetKey& get_key) {
  auto* indices = scratch.allocate<KeyedIndex>(count);
  for (Index k = 0; k < count; ++k) {
    indices[k] = {get_key(k), k};
    if (!std::isfinite(indices[k].key)) return nullptr;
  }
  std::sort(indices, indices + count, [](const KeyedIndex& a, const KeyedIndex& b) {
    return a.key < b.key || (a.key == b.key && a.index < b.index);
  });
  return indices;
}

// Returns each row's column in the best assignment without crossing pairs, or null if the table
// exceeds the budget. It is the dynamic program of sequence alignment. Without gates every row is
// matched, so only a band of the table is reachable.
Index* align_in_order(Call& call, Arena& scratch, const Problem& problem, const KeyedIndex* rows,
                      const KeyedIndex* cols) {
  constexpr std::uint8_t kSkipsRow = 1, kSkipsCol = 2;
  const Index row_count = problem.row_count, col_count = problem.col_count;
  const Index band_step = problem.is_gated() ? 0 : 1;
  const auto band_width = static_cast<std::size_t>(col_count - band_step * (row_count - 1));
  if (!policy::fits_budget(call, scratch, row_count, band_width)) return nullptr;
  auto* moves = scratch.allocate<std::uint8_t>(row_count * band_width);
  // totals[j] is the least total of the rows so far on the first j columns.
  auto* totals = scratch.allocate<double>(col_count + 1, 0);
  for_each_polled_index(call, row_count, band_width, [&, problem](std::size_t i) {
    const Index row = rows[i].index;
    const double row_cost = problem.is_gated() ? problem.unmatched_row_cost[row] : kInfinity;
    double* const band_totals = totals + band_step * i;
    const KeyedIndex* const band_cols = cols + band_step * i;
    std::uint8_t* const band_moves = moves + i * band_width;
    double diagonal = band_totals[0], left = band_totals[0] = diagonal + row_cost;
    for (std::size_t j = 0; j < band_width; ++j) {
      const Index col = band_cols[j].index;
      const double paired =
          diagonal + (problem.get_cost(row, col) - problem.get_unmatched_col_cost(col));
      diagonal = band_totals[j + 1];
      const double unpaired = diagonal + row_cost, total = std::min(paired, unpaired);
      band_moves[j] = static_cast<std::uint8_t>((unpaired < paired ? kSkipsRow : 0) |
                                                (left < total ? kSkipsCol : 0));
      left = band_totals[j + 1] = std::min(total, left);
    }
  });
  auto* col_of_row = scratch.allocate<Index>(row_count);
  for (Index i = row_count - 1, j = col_count - 1; i >= 0; --i) {
    const Index first = band_step * i, row = rows[i].index;
    const auto has_move = [&](std::uint8_t move) {
      return (moves[i * band_width + (j - first)] & move) != 0;
    };
    while (j >= first && has_move(kSkipsCol)) --j;
    VERIKERN_ASSERT(problem.is_gated() || (j >= first && !has_move(kSkipsRow)));
    col_of_row[row] = j < first || has_move(kSkipsRow) ? col_count + row : cols[j--].index;
  }
  return col_of_row;
}

// Returns the greatest prices under which no row prefers another column. In a Monge matrix it
// suffices to compare neighbouring pairs, in one sweep each way.
double* compute_prices(Call& call, Arena& scratch, const Problem& problem, const KeyedIndex* rows,
                       const Index* col_of_row) {
  double* prices = allocate_prices(scratch, problem.col_count);
  for (Index col = 0; col < problem.col_count; ++col)
    prices[col] = problem.get_unmatched_col_cost(col);
  PollCounter poller(call);
  for (Index row = 0; row < problem.row_count; ++row) {
    if (problem.is_real_col(col_of_row[row])) continue;
    const double dual = problem.unmatched_row_cost[row];
    for (Index col = 0; col < problem.col_count; ++col)
      prices[col] = std::min(prices[col], problem.get_cost(row, col) - dual);
    poller.add_work(problem.col_count);
  }
  for (const bool is_forward : {true, false}) {
    Index neighbour = kNone;
    for (Index k = 0; k < problem.row_count; ++k) {
      const Index row = rows[is_forward ? k : problem.row_count - 1 - k].index;
      const Index col = col_of_row[row];
      if (!problem.is_real_col(col)) continue;
      if (neighbour != kNone) {
        const Index neighbour_col = col_of_row[neighbour];
        const double step =
            problem.get_cost(neighbour, col) - problem.get_cost(neighbour, neighbour_col);
        prices[col] = std::min(prices[col], prices[neighbour_col] + step);
      }
      neighbour = row;
    }
  }
  return prices;
}

}  // namespace

bool sample_monge_property(const Problem& problem) {
  const SortKeys keys(problem);
  bool is_monge = true;
  for (std::uint32_t sample = 0; is_monge && sample < kSampleCount; ++sample) {
    const Minor minor(problem, sample);
    const double row_order = keys.get_row_key(minor.second_row) - keys.get_row_key(minor.first_row);
    const double col_order = keys.get_col_key(minor.second_col) - keys.get_col_key(minor.first_col);
    is_monge = row_order * col_order * (minor.antidiagonal_sum - minor.diagonal_sum) > 0;
  }
  corrupt_candidate(is_monge);
  return is_monge;
}

std::optional<CandidateAssignment> approx_solve_by_monge_order(Call& call, Arena& scratch,
                                                               const Problem& problem) {
  VERIKERN_ASSERT(problem.dense != nullptr && problem.has_dummy_cols == problem.is_gated());
  call.record_tier("assignment.monge_order");
  const SortKeys keys(problem);
  const KeyedIndex* rows =
      sort_indices(scratch, problem.row_count, [&](Index i) { return keys.get_row_key(i); });
  const KeyedIndex* cols =
      sort_indices(scratch, problem.col_count, [&](Index j) { return keys.get_col_key(j); });
  if (rows == nullptr || cols == nullptr) return std::nullopt;
  Index* col_of_row = align_in_order(call, scratch, problem, rows, cols);
  if (col_of_row == nullptr) return std::nullopt;
  double* prices = compute_prices(call, scratch, problem, rows, col_of_row);
  double max_magnitude = 0;
  for (Index row = 0; row < problem.row_count; ++row) {
    const Index col = col_of_row[row];
    if (!problem.is_real_col(col)) continue;
    if (!(std::fabs(prices[col]) < kMaxPrice)) return std::nullopt;
    max_magnitude =
        std::max({max_magnitude, std::fabs(prices[col]), std::fabs(problem.get_cost(row, col))});
  }
  // The prices are multiples of the unit, so the tolerance covers only their rounding errors.
  return make_candidate(problem, col_of_row, prices, kRelativeTolerance * max_magnitude);
}

}  // namespace verikern::fast::assignment
