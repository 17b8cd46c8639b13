// A subspace on which G - sD is definite bounds the number of eigenvalues beyond s: R. A. Horn and
// C. R. Johnson, "Matrix Analysis", 2nd edition, Cambridge University Press, 2013, section 4.2.
#include "decision/certificate/conditions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace verikern::fast::decision::certificate {
namespace {

enum class Endpoint { excluded, included };
using enum Endpoint;

/// Lower bounds on the numbers of eigenvalues, and of the values of a rank decision.
class Counts {
 public:
  explicit Counts(const Certificate& certificate)
      : blocks_(certificate.blocks),
        order_(certificate.statement.get_order()),
        has_squared_values_(certificate.statement.kind == Kind::matrix_rank) {}

  std::int64_t count_above(const Fraction& x, Endpoint endpoint) const {
    std::size_t count = 0;
    for (const Block& block : blocks_) {
      if (block.shift < x) continue;
      const bool is_equal_counted = endpoint == included || block.shift > x;
      count = std::max(count, block.above.rows() + (is_equal_counted ? block.equal.rows() : 0));
    }
    return static_cast<std::int64_t>(count);
  }

  std::int64_t count_below(const Fraction& x, Endpoint endpoint) const {
    std::size_t count = 0;
    for (const Block& block : blocks_) {
      if (block.shift > x) continue;
      const bool is_equal_counted = endpoint == included || block.shift < x;
      count = std::max(count, block.below.rows() + (is_equal_counted ? block.equal.rows() : 0));
    }
    return static_cast<std::int64_t>(count);
  }

  /// Requires t > 0 if the endpoint is included, so that no eigenvalue is counted twice.
  std::int64_t count_values_above(const Fraction& t, Endpoint endpoint) const {
    if (has_squared_values_) return count_above(t * t, endpoint);
    return count_above(t, endpoint) + count_below(-t, endpoint);
  }

  std::int64_t count_values_below(const Fraction& t, Endpoint endpoint) const {
    if (has_squared_values_) return count_below(t * t, endpoint);
    return std::max<std::int64_t>(count_below(t, endpoint) + count_above(-t, endpoint) - order_, 0);
  }

 private:
  const std::vector<Block>& blocks_;
  std::int64_t order_;
  bool has_squared_values_;
};

bool is_margin_high_true(const Statement& s) {
  if (s.margin_high <= 1) return s.margin_high == 1;
  if (s.tol == 0 || std::isinf(s.sigma_r)) return true;
  return std::isfinite(s.margin_high) &&
         Fraction(s.margin_high) * s.get_high_edge() <= Fraction(s.sigma_r);
}

bool is_margin_low_true(const Statement& s) {
  if (s.margin_low <= 1) return s.margin_low == 1;
  if (s.sigma_next == 0) return true;
  return std::isfinite(s.margin_low) &&
         Fraction(s.margin_low) * Fraction(s.sigma_next) <= s.get_low_edge();
}

const char* find_inconsistent_rank_field(const Statement& s) {
  if (s.rank_ceil > s.get_order()) return "rank_ceil exceeds the shorter side of the matrix";
  if ((s.tol == 0 || s.gap == 0) && s.rank_floor != s.rank_ceil) {
    return "rank_floor and rank_ceil differ, but the band is empty";
  }
  if (!is_margin_high_true(s)) return "margin_high does not follow from sigma_r";
  if (!is_margin_low_true(s)) return "margin_low does not follow from sigma_next";
  if (std::cmp_not_equal(s.droppable.size(), s.cols - s.rank_ceil)) {
    return "removing the droppable columns does not leave rank_ceil columns";
  }
  const bool is_in_range =
      s.droppable.empty() || (s.droppable.front() >= 0 && s.droppable.back() < s.cols);
  if (!is_in_range ||
      std::ranges::adjacent_find(s.droppable, std::greater_equal{}) != s.droppable.end()) {
    return "droppable is not a strictly ascending list of column indices";
  }
  return nullptr;
}

const char* find_unproved_rank_field(const Statement& s, const Counts& counts) {
  const std::int64_t order = s.get_order();
  // A value on the upper edge is kept, unless that edge is 0.
  const Fraction high = s.get_high_edge(), low = s.get_low_edge();
  if (counts.count_values_above(high, s.tol > 0 ? included : excluded) < s.rank_floor ||
      counts.count_values_below(high, s.tol > 0 ? excluded : included) < order - s.rank_floor) {
    return "rank_floor is not proved";
  }
  if (s.tol > 0 && s.gap > 0 &&
      (counts.count_values_above(low, excluded) < s.rank_ceil ||
       counts.count_values_below(low, included) < order - s.rank_ceil)) {
    return "rank_ceil is not proved";
  }
  if (s.rank_floor > 0 && s.sigma_r > 0 &&
      (std::isinf(s.sigma_r) ||
       counts.count_values_above(Fraction(s.sigma_r), included) < s.rank_floor)) {
    return "sigma_r is not proved";
  }
  if (counts.count_values_below(Fraction(s.sigma_next), included) < order - s.rank_ceil) {
    return "sigma_next is not proved";
  }
  return nullptr;
}

}  // namespace

const char* find_inconsistent_field(const Statement& s) {
  if (s.has_symmetric_input() && s.rows != s.cols) return "the matrix is not square";
  if (s.kind == Kind::inertia && s.positive + s.zero + s.negative != s.rows) {
    return "the three counts do not add up to the order of the matrix";
  }
  return s.is_rank_decision() ? find_inconsistent_rank_field(s) : nullptr;
}

const char* find_unproved_field(const Certificate& certificate) {
  const Statement& s = certificate.statement;
  const Counts counts(certificate);
  const std::int64_t order = s.get_order();
  const Fraction tol(s.tol);
  if (s.is_rank_decision()) return find_unproved_rank_field(s, counts);
  if (s.kind == Kind::inertia) {
    if (counts.count_above(tol, excluded) < s.positive ||
        counts.count_below(tol, included) < order - s.positive) {
      return "the number of positive eigenvalues is not proved";
    }
    if (counts.count_below(-tol, excluded) < s.negative ||
        counts.count_above(-tol, included) < order - s.negative) {
      return "the number of negative eigenvalues is not proved";
    }
  } else if (s.kind == Kind::exact_rank) {
    if (counts.count_above(Fraction(), excluded) < s.rank_floor ||
        counts.count_below(Fraction(), included) < order - s.rank_floor) {
      return "the rank is not proved";
    }
  } else {
    if (std::isfinite(s.upper) && counts.count_above(Fraction(-s.upper), included) < order) {
      return "the upper bound is not proved";
    }
    if (counts.count_below(Fraction(-s.lower), included) < 1) {
      return "the lower bound is not proved";
    }
  }
  return nullptr;
}

}  // namespace verikern::fast::decision::certificate
