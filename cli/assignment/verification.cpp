#include "cli/assignment/verification.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <set>
#include <stdexcept>
#include <utility>

#include "cli/core/text.hpp"

namespace verikern::cli {
namespace {

constexpr std::int64_t kNone = -1;

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void reject(std::format_string<Args...> format, Args&&... args) {
  throw Violation(std::format(format, std::forward<Args>(args)...));
}

// Whether the columns are the primary side.
bool is_tall(const CostMatrix& costs, const Objective& objective) {
  return costs.row_count > costs.column_count && objective.col_capacities.empty();
}

// The rows or the columns. Every number is negated if the objective maximises.
struct Side {
  const char* noun;
  const std::vector<std::string>* names;
  std::vector<std::int64_t> free_capacities;
  /// One for all indices, or one for each. It is empty where the index is required.
  std::vector<std::optional<Dyadic>> unmatched_costs;
  /// For a column with several rows, the last.
  std::vector<std::int64_t> partner = std::vector(free_capacities.size(), kNone);
  std::vector<Dyadic> duals;
  std::vector<double> approx_duals;

  const std::optional<Dyadic>& get_unmatched_cost(std::size_t k) const {
    return unmatched_costs[unmatched_costs.size() == 1 ? 0 : k];
  }
  std::string describe_index(std::size_t k) const {
    return std::format("{} {}", noun,
                       names->empty() ? std::to_string(k) : abbreviate_text((*names)[k]));
  }
};

// `is_optional` applies to the plain form.
std::vector<std::optional<Dyadic>> convert_unmatched_costs(const Objective& objective,
                                                           const std::vector<double>& costs,
                                                           bool is_optional) {
  std::vector<std::optional<Dyadic>> converted(std::max<std::size_t>(costs.size(), 1));
  if (costs.empty() && (is_optional || objective.max_cardinality)) converted[0] = 0;
  for (std::size_t k = 0; k < costs.size(); ++k) {
    if (std::isfinite(costs[k]))
      converted[k] = to_dyadic(objective.maximize ? -costs[k] : costs[k]);
  }
  return converted;
}

Side make_rows(const CostMatrix& costs, const Objective& objective) {
  return {
      "row", &costs.row_names, std::vector<std::int64_t>(costs.row_count, 1),
      convert_unmatched_costs(objective, objective.unmatched_row_cost, is_tall(costs, objective))};
}

Side make_columns(const CostMatrix& costs, const Objective& objective) {
  std::vector<std::int64_t> capacities(costs.column_count);
  for (std::size_t j = 0; j < costs.column_count; ++j) capacities[j] = objective.get_capacity(j);
  const bool is_optional =
      costs.column_count > costs.row_count || !objective.col_capacities.empty();
  return {"column", &costs.column_names, std::move(capacities),
          convert_unmatched_costs(objective, objective.unmatched_col_cost, is_optional)};
}

class DualVerifier {
 public:
  DualVerifier(const CostMatrix& costs, const Objective& objective,
               const CertifiedAssignment& claim)
      : costs_(costs),
        objective_(objective),
        claim_(claim),
        sign_(objective.maximize ? -1 : 1),
        is_tall_(is_tall(costs, objective)),
        rows_(make_rows(costs, objective)),
        cols_(make_columns(costs, objective)),
        shorter_(is_tall_ ? cols_ : rows_),
        longer_(is_tall_ ? rows_ : cols_) {
    load_duals(rows_, claim.row_duals);
    load_duals(cols_, claim.col_duals);
  }

  void verify_optimality() {
    check_pairs_and_total();
    if (objective_.max_cardinality) shorter_.unmatched_costs = {get_verified_penalty()};
    for (std::size_t k = 0; k < shorter_.partner.size(); ++k) {
      const auto index = static_cast<std::int64_t>(k);
      if (is_barred(index, shorter_.partner[k])) {
        reject("{} has a partner that is barred", shorter_.describe_index(k));
      }
      if (!is_fixed(index) && !is_barred(index, kNone)) check_unmatched_dual(shorter_, k);
    }
    for (std::size_t k = 0; k < longer_.partner.size(); ++k) {
      if (!is_fixed(longer_.partner[k])) check_unmatched_dual(longer_, k);
    }
    for (std::size_t row = 0; row < costs_.row_count; ++row) {
      for (std::size_t k = costs_.get_row_begin(row); k < costs_.get_row_begin(row + 1); ++k) {
        check_entry(row, costs_.get_column(k), k);
      }
    }
  }

 private:
  void load_duals(Side& side, const std::vector<Dyadic>& duals) const {
    if (duals.size() != side.partner.size()) {
      reject("there are {} duals for {} {}s", duals.size(), side.partner.size(), side.noun);
    }
    for (const Dyadic& dual : duals) {
      side.approx_duals.push_back(approximate_as_double(side.duals.emplace_back(sign_ * dual)));
    }
  }

  Dyadic get_cost(std::size_t entry) const {
    return sign_ * (costs_.integers.empty() ? to_dyadic(costs_.values[entry])
                                            : to_dyadic(costs_.integers[entry]));
  }
  bool is_fixed(std::int64_t index) const { return index != kNone && index < claim_.fixed; }
  bool is_barred(std::int64_t index, std::int64_t partner) const {
    return index == claim_.fixed && std::ranges::count(claim_.barred, partner) != 0;
  }

  static void set_partner(Side& side, std::size_t k, std::int64_t partner) {
    if (side.free_capacities[k]-- == 0) reject("{} is used too often", side.describe_index(k));
    side.partner[k] = partner;
  }

  void check_pairs_and_total() {
    const auto& [rows, cols] = claim_.pairs;
    if (rows.size() != cols.size()) {
      reject("there are {} rows but {} cols", rows.size(), cols.size());
    }
    Dyadic total = 0;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const auto row = static_cast<std::size_t>(rows[k]), col = static_cast<std::size_t>(cols[k]);
      if (row >= costs_.row_count || col >= costs_.column_count) {
        reject("pair {} lies outside the matrix", k);
      }
      set_partner(rows_, row, cols[k]);
      set_partner(cols_, col, rows[k]);
      const std::optional<std::size_t> entry = costs_.find_entry(row, col);
      if (!entry) {
        reject("{} may not take {}", rows_.describe_index(row), cols_.describe_index(col));
      }
      total += get_cost(*entry);
    }
    for (const Side* side : {&rows_, &cols_}) {
      for (std::size_t k = 0; k < side->partner.size(); ++k) {
        if (side->free_capacities[k] == 0) continue;
        if (!side->get_unmatched_cost(k)) {
          reject("{} is {}", side->describe_index(k),
                 side->partner[k] == kNone ? "unmatched" : "not full");
        }
        total += *side->get_unmatched_cost(k) * side->free_capacities[k];
      }
    }
    if (sign_ * total != claim_.total) {
      reject("the total is {}, not {}", format_exact_decimal(sign_ * total),
             format_exact_decimal(claim_.total));
    }
  }

  // The totals of two matchings differ by less than 2 * (size of the shorter side) * max |cost|.
  Dyadic get_verified_penalty() const {
    constexpr std::int64_t kMaxExponent = 1100;
    if (claim_.penalty_exponent < -kDyadicShift || claim_.penalty_exponent > kMaxExponent) {
      reject("the penalty is out of range");
    }
    double max_abs_cost = 0;
    for (const double value : costs_.values) {
      max_abs_cost = std::isinf(value) ? max_abs_cost : std::max(max_abs_cost, std::fabs(value));
    }
    Dyadic bound = to_dyadic(costs_.integers.empty() ? max_abs_cost : 0);
    for (const std::int64_t value : costs_.integers) bound = std::max(bound, abs(to_dyadic(value)));
    Dyadic penalty = Dyadic(1) << (claim_.penalty_exponent + kDyadicShift);
    if (penalty < bound * 2 * shorter_.partner.size()) {
      reject("the penalty is too small to force the most pairs");
    }
    return penalty;
  }

  static void check_unmatched_dual(const Side& side, std::size_t k) {
    const std::optional<Dyadic>& cost = side.get_unmatched_cost(k);
    if (cost && (side.free_capacities[k] != 0 ? side.duals[k] != *cost : side.duals[k] > *cost)) {
      reject("the dual of {} is inconsistent with its unmatched cost", side.describe_index(k));
    }
  }

  void check_entry(std::size_t row, std::size_t col, std::size_t entry) const {
    const double approx_cost = sign_ * costs_.values[entry], u = rows_.approx_duals[row],
                 v = cols_.approx_duals[col];
    if (std::isinf(approx_cost)) return;
    const bool is_matched = rows_.partner[row] == static_cast<std::int64_t>(col);
    // Floating-point filter. The three terms and two subtractions each err by less than 2^-52 times
    // the sum of magnitudes, plus 2^-1074. If that sum overflows, the comparison is false.
    if (!is_matched &&
        approx_cost - u - v >
            0x1p-48 * (std::fabs(approx_cost) + std::fabs(u) + std::fabs(v)) + 0x1p-1000) {
      return;
    }
    const auto index = static_cast<std::int64_t>(is_tall_ ? col : row),
               partner = static_cast<std::int64_t>(is_tall_ ? row : col);
    if (is_fixed(index) || is_fixed(longer_.partner[partner]) || is_barred(index, partner)) return;
    const Dyadic slack = get_cost(entry) - rows_.duals[row] - cols_.duals[col];
    if (is_matched && slack != 0) {
      reject("the duals of {} and {} do not add up to their pair's cost", rows_.describe_index(row),
             cols_.describe_index(col));
    }
    if (slack < 0) {
      reject("the duals of {} and {} exceed their pair's cost", rows_.describe_index(row),
             cols_.describe_index(col));
    }
  }

  const CostMatrix& costs_;
  const Objective& objective_;
  const CertifiedAssignment& claim_;
  int sign_;
  bool is_tall_;
  Side rows_, cols_;
  Side &shorter_, &longer_;
};

void check_witness(const CostMatrix& costs, const Objective& objective, const Pairs& witness) {
  const std::set<std::size_t> rows(witness.rows.begin(), witness.rows.end()),
      cols(witness.cols.begin(), witness.cols.end());
  if ((!rows.empty() && *rows.rbegin() >= costs.row_count) ||
      (!cols.empty() && *cols.rbegin() >= costs.column_count)) {
    reject("the witness lies outside the matrix");
  }
  Dyadic capacity = 0;
  for (const std::size_t column : cols) capacity += objective.get_capacity(column);
  if (capacity == rows.size()) reject("the witness does not violate Hall's condition");
  const bool is_column_violator = capacity > rows.size();
  const Side side =
      is_column_violator ? make_columns(costs, objective) : make_rows(costs, objective);
  for (const std::size_t k : is_column_violator ? cols : rows) {
    if (side.get_unmatched_cost(k))
      reject("{} of the witness may stay unmatched", side.describe_index(k));
  }
  for (std::size_t row = 0; row < costs.row_count; ++row) {
    if (rows.contains(row) == is_column_violator) continue;
    for (std::size_t k = costs.get_row_begin(row); k < costs.get_row_begin(row + 1); ++k) {
      if (std::isfinite(costs.values[k]) &&
          cols.contains(costs.get_column(k)) == is_column_violator) {
        reject("the witness omits the allowed pair of row {}, column {}",
               abbreviate_text(costs.get_row_name(row)),
               abbreviate_text(costs.get_column_name(costs.get_column(k))));
      }
    }
  }
}

void check_ranking(const CostMatrix& costs, const Certificate& certificate) {
  std::set<std::set<std::pair<std::int64_t, std::int64_t>>> seen;
  const CertifiedAssignment* previous = nullptr;
  for (const CertifiedAssignment& claim : certificate.assignments) {
    if (previous == nullptr && (claim.fixed != 0 || !claim.barred.empty())) {
      reject("the first assignment is proved optimal only in a subproblem");
    }
    const Objective& objective = certificate.objective;
    if (previous != nullptr && (objective.max_cardinality || objective.is_bottleneck ||
                                !objective.col_capacities.empty())) {
      reject("max_cardinality, col_capacities and bottleneck have one assignment");
    }
    DualVerifier(costs, objective, claim).verify_optimality();
    std::set<std::pair<std::int64_t, std::int64_t>> pairs;
    for (std::size_t k = 0; k < claim.pairs.rows.size(); ++k) {
      pairs.emplace(claim.pairs.rows[k], claim.pairs.cols[k]);
    }
    if (!seen.insert(std::move(pairs)).second) {
      reject("assignment {} repeats an earlier one", seen.size() + 1);
    }
    if (previous != nullptr &&
        (objective.maximize ? claim.total > previous->total : claim.total < previous->total)) {
      reject("assignment {} is better than its predecessor", seen.size());
    }
    previous = &claim;
  }
}

void check_bottleneck(const CostMatrix& costs, const Certificate& certificate) {
  const Objective& objective = certificate.objective;
  if (certificate.witness || objective.max_cardinality || !objective.unmatched_row_cost.empty()) {
    reject("a bottleneck excludes a witness, max_cardinality and unmatched costs");
  }
  const auto& [value, witness] = *certificate.bottleneck;
  // The value is the cost of a pair if the conditions hold. Most entries differ from it by far.
  const double approx_value = approximate_as_double(value);
  std::optional<std::size_t> entry;
  for (std::size_t k = 0; k < costs.values.size() && !entry; ++k) {
    const double cost = costs.values[k];
    if (std::isinf(cost) || std::fabs(cost - approx_value) > 0x1p-50 * std::fabs(cost) + 0x1p-1000)
      continue;
    if ((costs.integers.empty() ? to_dyadic(cost) : to_dyadic(costs.integers[k])) == value)
      entry = k;
  }
  if (!entry) reject("the bottleneck {} is not a cost", format_exact_decimal(value));
  check_ranking(limit_costs(costs, *entry, false, objective.maximize), certificate);
  check_witness(limit_costs(costs, *entry, true, objective.maximize), objective, witness);
}

}  // namespace

std::optional<std::string> find_violation(const CostMatrix& costs, const Certificate& certificate) {
  try {
    if (certificate.row_count != costs.row_count ||
        certificate.column_count != costs.column_count) {
      reject("it is for a {} x {} matrix, not {} x {}", certificate.row_count,
             certificate.column_count, costs.row_count, costs.column_count);
    }
    if (certificate.bottleneck) {
      check_bottleneck(costs, certificate);
    } else if (certificate.witness) {
      check_witness(costs, certificate.objective, *certificate.witness);
    } else {
      check_ranking(costs, certificate);
    }
    return std::nullopt;
  } catch (const Violation& violation) {
    return violation.what();
  }
}

}  // namespace verikern::cli
