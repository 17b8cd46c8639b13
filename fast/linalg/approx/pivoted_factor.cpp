// Rook pivoting: C. Ashcraft, R. G. Grimes and J. G. Lewis, "Accurate symmetric indefinite linear
// equation solvers", SIAM Journal on Matrix Analysis and Applications 20(2), 1998. A small
// eigenvalue that no pivot reveals is removed as in T. F. Chan, "Rank revealing QR factorizations",
// Linear Algebra and its Applications 88/89, 1987.
#include "linalg/approx/pivoted_factor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "arith/double_bits.hpp"
#include "arith/error_bounds.hpp"
#include "core/corruption.hpp"
#include "linalg/blas1.hpp"
#include "linalg/copy.hpp"
#include "linalg/norms.hpp"
#include "linalg/product.hpp"
#include "linalg/rotation.hpp"
#include "linalg/triangular.hpp"

namespace verikern::fast::linalg::approx {
namespace {

/// Rows and columns are exchanged so that the pivots come first. Updates are delayed for a panel of
/// pivots, and applied by a matrix product.
class RookFactorization {
 public:
  /// The `excluded` indices do not become pivots.
  RookFactorization(Call& call, Block a, double threshold, IndexSpan excluded)
      : call_(call),
        order_(a.rows),
        threshold_(threshold),
        a_(call, order_, order_),
        vectors_(4, order_),
        result_{std::vector<std::size_t>(order_), std::vector<double>(order_),
                std::vector<double>(order_), Matrix(call, order_, order_)} {
    copy_upper_triangle(a_, a);
    for (const std::size_t j : excluded) {
      for (std::size_t i = 0; i < order_; ++i) a_(i, j) = a_(j, i) = 0;
    }
    std::iota(result_.indices.begin(), result_.indices.end(), 0);
    for (std::size_t i = 0; i < order_; ++i) {
      diagonal()[i] = a_(i, i);
      weights()[i] = 1;
    }
  }

  CandidatePivots factor() && {
    const std::size_t panel_rows = order_ < 300 ? 16 : 32;
    while (const std::optional<std::size_t> start = choose_start()) {
      search_pivot(*start);
      if (rank_ >= panel_start_ + panel_rows) update_trailing_block();
    }
    for (std::size_t i = 0; i < rank_; ++i) {
      std::fill(&u(i, rank_), &u(i, simd::pad_count(rank_)), 0.0);
    }
    result_.indices.resize(rank_);
    result_.half_tangents.resize(rank_);
    result_.signs.resize(rank_);
    return std::move(result_);
  }

 private:
  /// A row of the current Schur complement.
  struct Row {
    double* entries;
    std::size_t position = 0, max_position = 0;
    double max_off_diagonal = 0;

    double diagonal() const { return entries[position]; }
    bool is_stable_pivot() const { return std::fabs(diagonal()) >= 0.6 * max_off_diagonal; }
  };

  double& u(std::size_t i, std::size_t j) const { return result_.factor(i, j); }
  /// The diagonal of the current Schur complement.
  double* diagonal() const { return vectors_.row(2); }
  /// 0 for a row that was found to be below the threshold, and otherwise 1.
  double* weights() const { return vectors_.row(3); }

  std::optional<std::size_t> choose_start() const {
    std::optional<std::size_t> start;
    double max_magnitude = -1;
    for (std::size_t i = rank_; i < order_; ++i) {
      if (std::fabs(diagonal()[i]) > max_magnitude && weights()[i] != 0) {
        max_magnitude = std::fabs(diagonal()[i]);
        start = i;
      }
    }
    return start;
  }

  Row compute_row(std::size_t i, double* entries) const {
    const std::size_t first = get_tile_start(rank_);
    for (std::size_t j = rank_; j < i; ++j) entries[j] = a_(j, i);
    std::copy(&a_(i, i), &a_(i, order_), entries + i);
    for (std::size_t k = panel_start_; k < rank_; ++k) {
      if (u(k, i) == 0) continue;
      axpy(call_, -result_.signs[k] * u(k, i), &u(k, first), entries + first, order_ - first);
    }
    std::fill(entries + first, entries + rank_, 0.0);
    const double diagonal_entry = std::exchange(entries[i], 0);
    const double magnitude = find_max_magnitude(call_, {entries + first, 1, order_ - first});
    std::size_t max_position = rank_;
    if (std::fabs(diagonal_entry) < magnitude && magnitude >= threshold_ / 2) {
      while (max_position + 1 < order_ && std::fabs(entries[max_position]) != magnitude) {
        ++max_position;
      }
    }
    entries[i] = diagonal_entry;
    return {entries, i, max_position, magnitude};
  }

  /// Appends one or two pivots, or marks `start` as below the threshold.
  void search_pivot(std::size_t start) {
    Row row = compute_row(start, vectors_.row(0));
    if (!(std::max(std::fabs(row.diagonal()), row.max_off_diagonal) >= threshold_)) {
      weights()[start] = 0;
      return;
    }
    double* spare = vectors_.row(1);
    // The largest entry grows by half in each iteration, so this ends.
    while (!row.is_stable_pivot() && row.max_position != row.position) {
      const Row other = compute_row(row.max_position, spare);
      if (!other.is_stable_pivot() && !(other.max_off_diagonal > 1.5 * row.max_off_diagonal)) {
        return append_pair(row, other);
      }
      spare = std::exchange(row, other).entries;
    }
    exchange_positions(rank_, row.position);
    append_pivot(row.entries);
  }

  /// A Jacobi rotation makes the two rows independent pivots.
  void append_pair(Row first, Row second) {
    exchange_positions(rank_, first.position);
    exchange_positions(rank_ + 1, second.position == rank_ ? first.position : second.position);
    const std::size_t k = rank_, start = get_tile_start(k);
    const double angle =
        std::atan(2 * first.entries[k + 1] / (second.entries[k + 1] - first.entries[k])) / 2;
    result_.half_tangents[k] = std::tan(angle / 2);
    const Rotation rotation(result_.half_tangents[k]);
    apply_rotation(call_, first.entries + start, second.entries + start, rotation.cosine,
                   rotation.sine, order_ - start);
    for (std::size_t i = 0; i < k; ++i) rotation.apply(u(i, k), u(i, k + 1));
    for (double* const entries : {first.entries, second.entries}) {
      rotation.apply(entries[k], entries[k + 1]);
      append_pivot(entries);
    }
  }

  void append_pivot(const double* entries) {
    const std::size_t k = rank_++;
    const double sign = result_.signs[k] = std::copysign(1.0, entries[k]);
    const double factor = sign / std::sqrt(std::fabs(entries[k]));
    double* __restrict const row = &u(k, 0);
    double* __restrict const diagonal_entries = diagonal();
    for (std::size_t j = k; j < order_; ++j) {
      row[j] = entries[j] * factor;
      diagonal_entries[j] -= sign * row[j] * row[j];
    }
  }

  /// Requires rank_ <= p <= q. Row p of a_ is about to be eliminated, and is not updated.
  void exchange_positions(std::size_t p, std::size_t q) {
    if (p == q) return;
    a_(q, q) = a_(p, p);
    for (std::size_t j = p + 1; j < q; ++j) a_(j, q) = a_(p, j);
    std::copy(&a_(p, q + 1), &a_(p, order_), &a_(q, q + 1));
    for (std::size_t i = 0; i < rank_; ++i) std::swap(u(i, p), u(i, q));
    for (std::size_t i = 0; i < vectors_.rows; ++i) std::swap(vectors_(i, p), vectors_(i, q));
    std::swap(result_.indices[p], result_.indices[q]);
  }

  void update_trailing_block() {
    const std::size_t first = get_tile_start(rank_), count = order_ - first;
    const Block panel = result_.factor.submatrix(panel_start_, first, rank_ - panel_start_, count);
    call_.consume_work(static_cast<double>(count * count) * static_cast<double>(panel.rows),
                       "a pivoted factorization");
    add_product(call_, a_.submatrix(first, first, count, count), panel.view().transposed(), panel,
                {.subtract = true, .signs = &result_.signs[panel_start_], .upper_result = true});
    panel_start_ = rank_;
  }

  Call& call_;
  std::size_t order_, rank_ = 0, panel_start_ = 0;
  double threshold_;
  /// The upper triangle of the Schur complement of the pivots before panel_start_.
  Matrix a_;
  /// Two rows of the Schur complement, diagonal() and weights().
  Matrix vectors_;
  CandidatePivots result_;
};

Block get_factor(const CandidatePivots& pivots) {
  return pivots.factor.submatrix(0, 0, pivots.signs.size(), pivots.signs.size());
}

/// Overwrites the padded x with B^-1 x.
void solve_vector(Call& call, const CandidatePivots& pivots, double* x) {
  rotate_entries(x, pivots.half_tangents);
  solve_upper_transposed(call, get_factor(pivots), x);
  for (std::size_t k = 0; k < pivots.signs.size(); ++k) x[k] *= pivots.signs[k];
  solve_upper(call, get_factor(pivots), x);
  rotate_entries(x, pivots.half_tangents, RotationDirection::inverse);
}

/// Sets min_magnitude by inverse iteration. Returns the index of the largest entry of its vector.
std::size_t estimate_min_magnitude(Call& call, CandidatePivots& pivots) {
  const Matrix x(1, pivots.signs.size());
  const std::span entries(x.data, x.cols);
  for (std::size_t k = 0; k < x.cols; ++k) entries[k] = arith::hash_to_unit_interval(k) - 0.5;
  for (int step = 0; step < 2; ++step) {
    const double norm = std::sqrt(dot(call, x.data, x.data, x.cols));
    for (double& entry : entries) entry /= norm;
    solve_vector(call, pivots, x.data);
  }
  pivots.min_magnitude = 1 / std::sqrt(dot(call, x.data, x.data, x.cols));
  const auto largest = std::ranges::max_element(entries, {}, [](double v) { return std::fabs(v); });
  return pivots.indices[largest - entries.begin()];
}

}  // namespace

CandidatePivots propose_pivots(Call& call, Block a, double threshold) {
  constexpr std::size_t kMaxExcludedCount = 4;
  constexpr double kMinRelativeMagnitude = 0x1p-10;
  std::vector<std::size_t> excluded;
  while (true) {
    CandidatePivots pivots = RookFactorization(call, a, threshold, excluded).factor();
    if (pivots.indices.empty()) return pivots;
    excluded.push_back(estimate_min_magnitude(call, pivots));
    if (pivots.min_magnitude < kMinRelativeMagnitude * threshold &&
        excluded.size() <= kMaxExcludedCount) {
      continue;
    }
    corrupt_candidate(std::span(pivots.indices));
    corrupt_candidate(std::span(pivots.half_tangents));
    corrupt_candidate(pivots.min_magnitude);
    return pivots;
  }
}

Matrix propose_solution(Call& call, const CandidatePivots& pivots, Block rows) {
  constexpr int kSolutionBits = 38;
  constexpr std::size_t kMaxRowsForVectorSolves = 4;
  Matrix x = copy_matrix(call, rows.view());
  if (x.rows <= kMaxRowsForVectorSolves) {
    for (std::size_t i = 0; i < x.rows; ++i) solve_vector(call, pivots, x.row(i));
  } else {
    call.consume_work(static_cast<double>(x.rows * x.cols) * static_cast<double>(2 * x.cols),
                      "a pivoted factorization");
    const Matrix columns = copy_matrix(call, x.view().transposed());
    rotate_rows(call, columns, pivots.half_tangents);
    solve_upper_transposed(call, get_factor(pivots), columns);
    copy_scaled(call, columns, columns.view(), pivots.signs.data());
    solve_upper(call, get_factor(pivots), columns);
    rotate_rows(call, columns, pivots.half_tangents, RotationDirection::inverse);
    copy_scaled(call, x, columns.view().transposed());
  }
  const double max_magnitude = find_max_magnitude(call, x);
  if (max_magnitude > 0 && std::isfinite(max_magnitude)) {
    const double offset = std::ldexp(0x1.8p52, arith::get_top_bit(max_magnitude) - kSolutionBits);
    for (double& entry : std::span(x.data, x.rows * x.stride)) entry = (entry + offset) - offset;
  }
  corrupt_candidate(x.data, x.rows, x.cols, x.stride);
  return x;
}

}  // namespace verikern::fast::linalg::approx
