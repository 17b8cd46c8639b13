// Linear programming duality for the assignment problem: R. Burkard, M. Dell'Amico and S. Martello,
// "Assignment Problems", SIAM, 2009, chapter 4. Every number here is negated if the problem
// maximizes.
#include "assignment/verify/certificate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "assignment/verify/cost_reader.hpp"
#include "assignment/verify/integers.hpp"
#include "assignment/verify/rules.hpp"
#include "assignment/verify/slack_filter.hpp"
#include "core/arguments.hpp"

namespace verikern::fast::assignment::verify {
namespace {

using Indices = std::span<const std::int64_t>;

constexpr std::int64_t kUnmatched = -1;
// These accept every certificate of the solver, and bound the size of each Integer.
constexpr int kMinExponent = -1074, kMaxExponent = 1100;
constexpr std::size_t kMaxLimbs = 64;
constexpr std::size_t kIndicesPerPoll = 1 << 14;

// The state of the rows or of the columns.
template <class Integer>
struct VerifierSide : SideRules {
  explicit VerifierSide(const SideRules& rules)
      : SideRules(rules), partners(size, kUnmatched), free_capacities(size, 1) {
    for (std::size_t k = 0; capacities.size != 0 && k < size; ++k)
      free_capacities[k] = get_capacity(k);
  }

  /// For a column with several rows, the last.
  std::vector<std::int64_t> partners;
  std::vector<std::int64_t> free_capacities;
  std::vector<Integer> duals;
  /// Doubles that are not below the duals.
  std::vector<double> dual_bounds;
};

// Integers count units of 2^exponent.
template <class Integer>
class Verifier {
 public:
  using Side = VerifierSide<Integer>;

  Verifier(Call& call, const verikern_costs& cost, const Rules& rules, int exponent,
           Status failure_status)
      : call_(call),
        cost_(cost),
        rules_(rules),
        exponent_(exponent),
        status_(failure_status),
        sign_(rules.sign),
        is_tall_(rules.is_tall),
        rows_(rules.rows),
        cols_(rules.cols),
        shorter_(is_tall_ ? cols_ : rows_),
        longer_(is_tall_ ? rows_ : cols_) {
    if (exponent < kMinExponent || exponent > kMaxExponent)
      fail(status_, "verification failed: the exponent %d is out of range", exponent);
  }

  /// Requires that the pairs are an assignment, and returns its total.
  Integer load_pairs(Indices rows, Indices cols) {
    Integer total = 0;
    for (std::size_t pair = 0; pair < rows.size(); ++pair) {
      const std::int64_t row = rows[pair], col = cols[pair];
      set_partner(rows_, row, col);
      set_partner(cols_, col, row);
      total += get_pair_cost(static_cast<std::size_t>(row), static_cast<std::size_t>(col));
      poll_at(pair);
    }
    for (const Side* side : {&rows_, &cols_}) {
      for (std::size_t k = 0; k < side->size; ++k) {
        poll_at(k);
        if (side->free_capacities[k] == 0) continue;
        if (side->is_required(k)) {
          fail(status_, "verification failed: %s %zu is %s", side->name, k,
               side->partners[k] == kUnmatched ? "unmatched" : "not full");
        }
        if (side->unmatched_costs.size != 0)
          total += to_units(side->get_unmatched_cost(k)) * side->free_capacities[k];
      }
    }
    return total;
  }

  /// Returns the largest cost of a pair. Requires that load_pairs has found a pair.
  CostLimit find_max_pair_cost() const {
    std::optional<CostLimit> limit;
    visit_cost_reader(call_, cost_, [&](const auto& reader) {
      for (std::size_t row = 0; row < rows_.size; ++row) {
        poll_at(row);
        if (rows_.partners[row] == kUnmatched) continue;
        const auto entry = reader.find_entry(row, static_cast<std::size_t>(rows_.partners[row]));
        if (!entry) fail(Status::invalid_argument, "cost was modified during the call");
        if (!limit || limit->excludes(*entry, sign_)) limit = CostLimit::from_cost(*entry);
      }
    });
    return *limit;
  }

  void check_bottleneck(const verikern_exact_array& bottleneck, const CostLimit& limit) const {
    if (bottleneck.size != 1 || bottleneck.limbs != 1 || bottleneck.exponent < kMinExponent ||
        bottleneck.exponent > kMaxExponent)
      fail(status_, "verification failed: bottleneck needs one number of one limb");
    validate_view(VectorView(bottleneck.words, 1), "bottleneck");
    const Integer cost =
        cost_.type == VERIKERN_INT64 ? to_units(limit.integer) : to_units(limit.real);
    if (to_units(static_cast<std::int64_t>(bottleneck.words[0]), bottleneck.exponent) != cost)
      fail(status_, "verification failed: bottleneck is not the extreme cost of the pairs");
  }

  /// Forbids the costs that `limit` excludes.
  void set_limit(const CostLimit& limit) { rules_.limit = limit; }

  void check_shape(const verikern_exact_array& numbers, std::size_t size, const char* name) const {
    if (numbers.size != size || numbers.exponent != exponent_ || numbers.limbs == 0 ||
        numbers.limbs > kMaxLimbs) {
      fail(status_,
           "verification failed: %s needs %zu numbers of 1 to %zu limbs, with the exponent %d",
           name, size, kMaxLimbs, exponent_);
    }
    const auto stride = static_cast<std::ptrdiff_t>(numbers.limbs);
    validate_view(MatrixView(numbers.words, size, numbers.limbs, stride, 1), name);
  }

  Integer load_number(const verikern_exact_array& numbers, std::size_t index) const {
    const auto value =
        load_integer<Integer>({numbers.words + index * numbers.limbs, numbers.limbs});
    return sign_ < 0 ? -value : value;
  }

  /// Requires that load_pairs has been called.
  void check_duals(const verikern_assignment& certificate) {
    load_duals(rows_, certificate.row_duals, "row_duals");
    load_duals(cols_, certificate.col_duals, "col_duals");
    load_constraints(certificate);
    const std::optional<Integer> penalty = load_penalty(certificate.penalty_exponent);
    for (std::size_t k = fixed_count_; k < shorter_.size; ++k) {
      poll_at(k);
      const std::int64_t partner = shorter_.partners[k];
      if (is_barred(k, partner))
        fail(status_, "verification failed: %s %zu has a barred partner", shorter_.name, k);
      if (!is_barred(k, kUnmatched)) check_unmatched_dual(shorter_, k, penalty);
      if (partner != kUnmatched) check_tightness(k, static_cast<std::size_t>(partner));
    }
    for (std::size_t k = 0; k < longer_.size; ++k) {
      poll_at(k);
      if (!has_fixed_partner(k)) check_unmatched_dual(longer_, k, std::nullopt);
    }
    visit_cost_reader(call_, cost_, [&](const auto& reader) { check_feasibility(reader); });
  }

 private:
  /// What to_units does with a cost that is not a multiple of the unit.
  enum class Inexact { reject, floor };

  void poll_at(std::size_t index) const {
    if (index % kIndicesPerPoll == kIndicesPerPoll - 1) call_.poll();
  }

  // Returns sign_ * significand * 2^exponent. An integer is at most a number if and only if it is
  // at most that number's floor.
  Integer to_units(std::int64_t significand, int exponent,
                   Inexact inexact = Inexact::reject) const {
    if (significand == 0) return 0;
    const int trailing_zeros = std::countr_zero(static_cast<std::uint64_t>(significand));
    const int shift = exponent + trailing_zeros - exponent_;
    const std::int64_t odd = significand >> trailing_zeros, signed_odd = sign_ < 0 ? -odd : odd;
    if (shift >= 0) return make_shifted<Integer>(signed_odd, shift);
    if (inexact == Inexact::floor) return signed_odd >> std::min(-shift, 63);
    fail(status_, "verification failed: a cost is not a multiple of 2^%d", exponent_);
  }
  Integer to_units(std::int64_t value, Inexact inexact = Inexact::reject) const {
    return to_units(value, 0, inexact);
  }
  Integer to_units(double value, Inexact inexact = Inexact::reject) const {
    if (!std::isfinite(value)) fail(status_, "verification failed: a cost is %g", value);
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const auto field = static_cast<int>(bits >> 52 & 0x7ff);
    constexpr std::uint64_t kImplicitBit = std::uint64_t{1} << 52;
    const auto magnitude =
        static_cast<std::int64_t>((bits & (kImplicitBit - 1)) | (field != 0 ? kImplicitBit : 0));
    return to_units(value < 0 ? -magnitude : magnitude, std::max(field, 1) - 1075, inexact);
  }

  // Keeps the leading 53 bits, rounded towards +infinity.
  double bound_above(const Integer& value) const {
    if (value == 0) return 0;
    const auto [leading, shift, is_inexact] = get_leading_bits(value);
    const auto magnitude = static_cast<double>(static_cast<std::int64_t>(leading));
    const double significand = value < 0 ? -magnitude : magnitude + (is_inexact ? 1 : 0);
    const int exponent = exponent_ + shift;
    if (std::abs(exponent) < 900)
      return significand * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
    return std::max(std::ldexp(significand, exponent), std::numeric_limits<double>::lowest());
  }

  Integer get_pair_cost(std::size_t row, std::size_t col) const {
    return visit_cost_reader(call_, cost_, [&](const auto& reader) {
      const auto entry = reader.find_entry(row, col);
      if (!entry || rules_.is_forbidden(*entry))
        fail(status_, "verification failed: row %zu, column %zu is forbidden", row, col);
      return to_units(*entry);
    });
  }

  void set_partner(Side& side, std::int64_t index, std::int64_t partner) const {
    if (static_cast<std::uint64_t>(index) >= side.size || side.free_capacities[index] == 0) {
      fail(status_, "verification failed: %s %lld is out of range or in too many pairs", side.name,
           static_cast<long long>(index));
    }
    --side.free_capacities[index];
    side.partners[index] = partner;
  }

  void load_duals(Side& side, const verikern_exact_array& duals, const char* name) const {
    check_shape(duals, side.size, name);
    side.duals.reserve(side.size);
    side.dual_bounds.reserve(side.size);
    for (std::size_t k = 0; k < side.size; ++k) {
      side.dual_bounds.push_back(bound_above(side.duals.emplace_back(load_number(duals, k))));
      poll_at(k);
    }
  }

  void load_constraints(const verikern_assignment& certificate) {
    const bool has_subproblems = cols_.capacities.size == 0;
    if (certificate.fixed > (has_subproblems ? shorter_.size : 0) ||
        certificate.barred_count > (has_subproblems ? longer_.size + 1 : 0)) {
      fail(status_, "verification failed: fixed %zu or barred_count %zu is out of range",
           certificate.fixed, certificate.barred_count);
    }
    fixed_count_ = certificate.fixed;
    validate_view(VectorView(certificate.barred, certificate.barred_count), "barred");
    barred_.assign(certificate.barred, certificate.barred + certificate.barred_count);
    std::ranges::sort(barred_);
  }

  // `member` is on the shorter side.
  bool is_barred(std::size_t member, std::int64_t partner) const {
    return member == fixed_count_ && std::ranges::binary_search(barred_, partner);
  }
  // `member` is on the longer side.
  bool has_fixed_partner(std::size_t member) const {
    const std::int64_t partner = longer_.partners[member];
    return partner != kUnmatched && static_cast<std::size_t>(partner) < fixed_count_;
  }

  // Lemma (cardinality-penalty). Returns nothing without max_cardinality.
  std::optional<Integer> load_penalty(int penalty_exponent) const {
    if (!rules_.is_max_cardinality) return std::nullopt;
    const Integer max_magnitude =
        visit_cost_reader(call_, cost_, [&]<class T>(const CostReader<T>& reader) {
          T min_cost = 0, max_cost = 0;
          reader.for_each_entry([&](std::size_t, std::size_t, T value) {
            if (rules_.is_forbidden(value)) return;
            min_cost = std::min(min_cost, value);
            max_cost = std::max(max_cost, value);
          });
          const Integer a = to_units(min_cost), b = to_units(max_cost);
          return std::max<Integer>({a, -a, b, -b});
        });
    if (penalty_exponent >= exponent_ && penalty_exponent <= kMaxExponent) {
      Integer penalty = make_shifted<Integer>(1, penalty_exponent - exponent_);
      if (penalty >= max_magnitude * static_cast<std::int64_t>(shorter_.size) * 2) return penalty;
    }
    fail(status_, "verification failed: penalty_exponent %d is too small or out of range",
         penalty_exponent);
  }

  void check_unmatched_dual(const Side& side, std::size_t index,
                            const std::optional<Integer>& penalty) const {
    if (side.is_required(index)) return;
    const bool is_matched = side.free_capacities[index] == 0;
    const Integer cost = penalty ? *penalty
                                 : to_units(side.get_unmatched_cost(index),
                                            is_matched ? Inexact::floor : Inexact::reject);
    if (is_matched ? side.duals[index] <= cost : side.duals[index] == cost) return;
    fail(status_, "verification failed: the dual of %s %zu %s its unmatched cost", side.name, index,
         is_matched ? "exceeds" : "differs from");
  }

  void check_tightness(std::size_t member, std::size_t partner) const {
    const std::size_t row = is_tall_ ? partner : member, col = is_tall_ ? member : partner;
    if (rows_.duals[row] + cols_.duals[col] == get_pair_cost(row, col)) return;
    fail(status_, "verification failed: the duals of the pair (%zu, %zu) do not sum to its cost",
         row, col);
  }

  // Rounding is monotone, so a cost above the rounded sum of the bounds is above their exact sum.
  // That holds for a rounded integer cost too. An equal cost is accepted if it and the sum are
  // exact, which one of the two subtractions decides.
  template <class T>
  void check_feasibility(const CostReader<T>& reader) const {
    const double *row_bounds = rows_.dual_bounds.data(), *col_bounds = cols_.dual_bounds.data();
    const double sign = sign_;
    const auto check_entry = [=, this](std::size_t row, std::size_t col, T value) {
      const double cost = sign * static_cast<double>(value);
      const double u = row_bounds[row], v = col_bounds[col], sum = u + v;
      // The bitwise operators avoid a branch on equality, which is unpredictable among ties.
      const bool is_exact_cost = std::is_floating_point_v<T> || std::fabs(cost) < 0x1p53;
      const bool is_exact_tie = (cost == sum) & is_exact_cost & (sum - u == v) & (sum - v == u);
      if (!((cost > sum) | is_exact_tie)) check_entry_exactly(row, col, value);
    };
    const SlackFilter<T> mark_slack_costs = get_slack_filter<T>(call_);
    reader.for_each_entry(check_entry, [=](bool is_row, std::size_t line, std::size_t first,
                                           std::span<const T> values) {
      return mark_slack_costs(values, sign, (is_row ? row_bounds : col_bounds)[line],
                              (is_row ? col_bounds : row_bounds) + first);
    });
  }

  template <class T>
  [[gnu::noinline]] void check_entry_exactly(std::size_t row, std::size_t col, T value) const {
    const std::size_t member = is_tall_ ? col : row, partner = is_tall_ ? row : col;
    if (rules_.is_forbidden(value) || member < fixed_count_ || has_fixed_partner(partner) ||
        is_barred(member, static_cast<std::int64_t>(partner)))
      return;
    if (rows_.duals[row] + cols_.duals[col] <= to_units(value, Inexact::floor)) return;
    fail(status_, "verification failed: the duals exceed the cost at row %zu, column %zu", row,
         col);
  }

  Call& call_;
  const verikern_costs& cost_;
  Rules rules_;
  int exponent_;
  Status status_;
  double sign_;
  bool is_tall_;
  Side rows_, cols_;
  /// The rows count as the shorter side of a square matrix, and with capacities.
  Side &shorter_, &longer_;
  std::size_t fixed_count_ = 0;
  std::vector<std::int64_t> barred_;
};

void check_memory(const Call& call, const verikern_costs& cost, std::size_t limb_count) {
  constexpr double kBytesPerRowOrCol = 72, kBytesPerLimb = 8;
  const double member_count = static_cast<double>(cost.rows) + static_cast<double>(cost.cols);
  const auto limbs = static_cast<double>(std::min(limb_count, kMaxLimbs));
  call.check_budget(member_count * (kBytesPerRowOrCol + kBytesPerLimb * limbs), 0,
                    "the verification");
}

// Returns the set's indicator vector.
std::vector<bool> load_index_set(const std::int64_t* indices, std::size_t count, std::size_t size,
                                 Status failure_status) {
  if (count > size) fail(failure_status, "verification failed: the witness has too many indices");
  validate_view(VectorView(indices, count), "witness");
  std::vector<bool> is_member(size);
  for (const std::int64_t index : Indices(indices, count)) {
    if (static_cast<std::uint64_t>(index) >= size || is_member[index]) {
      fail(failure_status, "verification failed: the witness has the invalid index %lld",
           static_cast<long long>(index));
    }
    is_member[index] = true;
  }
  return is_member;
}

// The violator is the side of the witness with more capacity, and the other holds its neighbours.
void check_witness(Call& call, const verikern_costs& cost, const Rules& rules,
                   const verikern_assignment_witness& witness, Status failure_status) {
  const std::vector<bool> has_row =
      load_index_set(witness.rows, witness.row_count, cost.rows, failure_status);
  const std::vector<bool> has_col =
      load_index_set(witness.cols, witness.col_count, cost.cols, failure_status);
  NarrowInteger capacity = 0;
  for (std::size_t col = 0; col < cost.cols; ++col) {
    if (has_col[col]) capacity += rules.cols.get_capacity(col);
  }
  const bool is_row_violator = capacity < witness.row_count;
  const SideRules& side = is_row_violator ? rules.rows : rules.cols;
  bool is_violator = capacity != witness.row_count;
  for (std::size_t k = 0; k < side.size; ++k) {
    if ((is_row_violator ? has_row : has_col)[k] && !side.is_required(k)) is_violator = false;
  }
  if (!is_violator)
    fail(failure_status, "verification failed: the witness does not violate Hall's condition");
  visit_cost_reader(call, cost, [&](const auto& reader) {
    reader.for_each_entry([&](std::size_t row, std::size_t col, auto value) {
      const bool leaves_witness =
          is_row_violator ? has_row[row] && !has_col[col] : has_col[col] && !has_row[row];
      if (leaves_witness && !rules.is_forbidden(value)) {
        fail(failure_status, "verification failed: the witness omits row %zu, column %zu", row,
             col);
      }
    });
  });
}

// Checks the pairs and the total.
template <class Integer>
void check_pairs(Verifier<Integer>& verifier, const verikern_assignment& certificate,
                 Status failure_status) {
  verifier.check_shape(certificate.total, 1, "total");
  validate_view(VectorView(certificate.rows, certificate.pairs), "rows");
  validate_view(VectorView(certificate.cols, certificate.pairs), "cols");
  const Integer total = verifier.load_pairs({certificate.rows, certificate.pairs},
                                            {certificate.cols, certificate.pairs});
  if (total != verifier.load_number(certificate.total, 0))
    fail(failure_status, "verification failed: total is not the total of the pairs");
}

// Calls check.operator()<Integer>() with NarrowInteger, or with BigInteger if that overflows.
template <class Check>
auto run_without_overflow(std::size_t limb_count, const Check& check) {
  if (limb_count <= 2) {
    try {
      return check.template operator()<NarrowInteger>();
    } catch (const IntegerOverflow&) {  // NOLINT(bugprone-empty-catch): checked again below
    }
  }
  return check.template operator()<BigInteger>();
}

}  // namespace

void verify_certificate(Call& call, const verikern_costs& cost,
                        const verikern_assignment_options& options,
                        const verikern_assignment& certificate, Status failure_status) {
  call.record_tier("assignment.verification");
  const std::size_t limb_count = std::max(certificate.row_duals.limbs, certificate.col_duals.limbs);
  check_memory(call, cost, limb_count);
  run_without_overflow(limb_count, [&]<class Integer>() {
    Verifier<Integer> verifier(call, cost, Rules(cost, options), certificate.total.exponent,
                               failure_status);
    check_pairs(verifier, certificate, failure_status);
    verifier.check_duals(certificate);
  });
}

// Lemma (bottleneck-certificate).
void verify_bottleneck_certificate(Call& call, const verikern_costs& cost,
                                   const verikern_assignment_options& options,
                                   const verikern_bottleneck_assignment& certificate,
                                   Status failure_status) {
  call.record_tier("assignment.verification");
  const verikern_assignment& assignment = certificate.assignment;
  const std::size_t limb_count = std::max(assignment.row_duals.limbs, assignment.col_duals.limbs);
  check_memory(call, cost, limb_count);
  run_without_overflow(limb_count, [&]<class Integer>() {
    Rules rules(cost, options);
    Verifier<Integer> verifier(call, cost, rules, assignment.total.exponent, failure_status);
    check_pairs(verifier, assignment, failure_status);
    if (assignment.fixed != 0 || assignment.barred_count != 0)
      fail(failure_status, "verification failed: a bottleneck assignment has no fixed or barred");
    if (assignment.pairs == 0) {
      if (certificate.bottleneck.size == 0) return verifier.check_duals(assignment);
      fail(failure_status, "verification failed: there is a bottleneck, but no pair");
    }
    rules.limit = verifier.find_max_pair_cost();
    verifier.check_bottleneck(certificate.bottleneck, *rules.limit);
    verifier.set_limit(*rules.limit);
    verifier.check_duals(assignment);
    rules.limit->is_strict = true;
    check_witness(call, cost, rules, certificate.witness, failure_status);
  });
}

void verify_witness(Call& call, const verikern_costs& cost,
                    const verikern_assignment_options& options,
                    const verikern_assignment_witness& witness) {
  check_witness(call, cost, Rules(cost, options), witness, Status::not_converged);
}

std::vector<std::uint64_t> compute_excess(Call& call, const verikern_costs& cost,
                                          const verikern_assignment_options& options, Indices rows,
                                          Indices cols, const verikern_exact_array& optimal_total) {
  const BigInteger excess = run_without_overflow(optimal_total.limbs - 1, [&]<class Integer>() {
    Verifier<Integer> verifier(call, cost, Rules(cost, options), optimal_total.exponent,
                               Status::not_converged);
    return to_big_integer(verifier.load_pairs(rows, cols) - verifier.load_number(optimal_total, 0));
  });
  if (excess < 0) fail(Status::invalid_argument, "cost was modified during the call");
  return {excess.get_words().begin(), excess.get_words().end()};
}

}  // namespace verikern::fast::assignment::verify
