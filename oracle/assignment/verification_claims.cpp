// The library's verifier must agree with the independent checkers, on the solver's certificates
// and on corrupted ones.
#include <algorithm>

#include "oracle/assignment/capacity_instance.hpp"
#include "oracle/assignment/generators.hpp"
#include "oracle/harness/claim.hpp"

namespace verikern::oracle::assignment_verification_claims {
namespace {

using Words = std::vector<std::uint64_t>;
using Indices = std::vector<std::int64_t>;

constexpr int kCorruptionsPerCertificate = 12;

Case generate_verification_case(Source& source) {
  const std::size_t rows = source.draw_size(0, 14), cols = source.draw_size(0, 14);
  Case c = generate_any_costs(source, rows, source.draw_one_in(2) ? rows : cols);
  c.set_integer("sparse", source.draw_one_in(4));
  const std::uint64_t form = source.draw_index(4);
  if (form == 1) add_unmatched_costs(source, c);
  return c.set_integer("max_cardinality", form == 2)
      .set_integer("k", form == 2 ? 1 : source.draw_integer(1, 4))
      .set_integer("seed", source.draw_integer(0, 1'000'000));
}

// A mutable copy of exact numbers.
struct Numbers {
  explicit Numbers(const ExactArray& array)
      : words(array.words, array.words + array.size * array.limbs), shape(array) {}

  verikern_exact_array get_view() const {
    return {words.data(), shape.size, shape.limbs, shape.exponent};
  }

  /// Adds `delta` units, wrapping around.
  void add(std::size_t index, std::int64_t delta) {
    __int128_t carry = delta;
    for (std::size_t limb = 0; limb < shape.limbs; ++limb) {
      carry += words[index * shape.limbs + limb];
      words[index * shape.limbs + limb] = static_cast<std::uint64_t>(carry);
      carry >>= 64;
    }
  }

  Words words;
  ExactArray shape;
};

struct MutableCertificate {
  explicit MutableCertificate(const Assignment& result)
      : rows(result.rows.begin(), result.rows.end()),
        cols(result.cols.begin(), result.cols.end()),
        barred(result.barred.begin(), result.barred.end()),
        total(result.total),
        row_duals(result.row_duals),
        col_duals(result.col_duals),
        penalty_exponent(result.penalty_exponent),
        fixed(result.fixed) {}

  verikern_assignment get_view() const {
    return {rows.size(),          rows.data(),          cols.data(),      total.get_view(),
            row_duals.get_view(), col_duals.get_view(), penalty_exponent, fixed,
            barred.size(),        barred.data(),        nullptr};
  }

  Indices rows, cols, barred;
  Numbers total, row_duals, col_duals;
  std::int32_t penalty_exponent;
  std::size_t fixed;
};

// Most of these change one number by one unit, and some leave the certificate valid.
void corrupt(Source& source, MutableCertificate& certificate) {
  const std::int64_t delta = source.pick({-1, 1});
  Numbers& duals = source.draw_one_in(2) ? certificate.row_duals : certificate.col_duals;
  const std::size_t pair_count = certificate.rows.size();
  const std::size_t pair = pair_count == 0 ? 0 : source.draw_index(pair_count);
  const std::uint64_t kind = source.draw_index(pair_count == 0 ? 4 : 12);
  switch (kind) {
    case 0:
      return certificate.total.add(0, delta);
    case 1:
      if (duals.shape.size != 0) duals.add(source.draw_index(duals.shape.size), delta);
      return;
    case 2:
      certificate.penalty_exponent -= static_cast<std::int32_t>(source.draw_integer(1, 3));
      return;
    case 3:
      certificate.barred.push_back(source.draw_integer(-1, 3));
      if (source.draw_one_in(2)) certificate.barred.clear();
      if (source.draw_one_in(2)) certificate.fixed = 0;
      return;
    case 4:
      return std::swap(certificate.cols[pair], certificate.cols[source.draw_index(pair_count)]);
    case 5:
      certificate.cols[pair] += delta;
      return;
    case 6:
      certificate.rows.pop_back();
      certificate.cols.pop_back();
      return;
    case 7:
      // The pairs stay tight and every sum stays the same, so only the unmatched costs can fail.
      for (std::size_t k = 0; k < certificate.row_duals.shape.size; ++k)
        certificate.row_duals.add(k, delta);
      for (std::size_t k = 0; k < certificate.col_duals.shape.size; ++k)
        certificate.col_duals.add(k, -delta);
      return;
    default: {
      // The pair stays tight and the total stays the same, so only an inequality can fail.
      const std::int64_t shift =
          kind == 8 ? delta * (std::int64_t{1} << source.draw_index(60)) : delta;
      certificate.row_duals.add(certificate.rows[pair], shift);
      certificate.col_duals.add(certificate.cols[pair], -shift);
    }
  }
}

template <class Check>
bool passes_checker(const Check& check) {
  try {
    check();
    return true;
  } catch (const Refuted&) {
    return false;
  }
}

void require_verdict(const Result<Done>& verdict, bool is_valid) {
  if (!is_valid) return require_error(verdict, Status::invalid_argument, "verification failed");
  require(verdict.ok(), "a valid certificate is rejected: {}", verdict.message());
}

// The verifier also rejects these, on which the checker's verdict does not depend.
bool is_out_of_range(const AssignmentInstance& instance, const Assignment& certificate) {
  return certificate.barred.size() > std::max(instance.costs.rows, instance.costs.cols) + 1 ||
         (instance.options.max_cardinality &&
          certificate.penalty_exponent < certificate.total.exponent);
}

void check_corruptions(const AssignmentInstance& instance, const Assignment& result, Source& source,
                       Trial& trial) {
  require_success(
      verify_assignment(instance.costs, result, instance.options, trial.make_context()));
  for (int k = 0; k < kCorruptionsPerCertificate; ++k) {
    MutableCertificate corrupted(result);
    corrupt(source, corrupted);
    const Assignment certificate(corrupted.get_view());
    const bool is_valid = passes_checker([&] {
      check_certificate(instance.problem, instance.to_answer(certificate),
                        {corrupted.penalty_exponent, corrupted.fixed, corrupted.barred});
    });
    require_verdict(verify_assignment(instance.costs, certificate, instance.options),
                    is_valid && !is_out_of_range(instance, certificate));
  }
}

void check_verification(const Case& c, Trial& trial) {
  const AssignmentInstance instance(c);
  AssignmentOptions options = instance.options;
  options.verify = true;
  const Result<Assignment> unverified = solve_assignment(instance.costs, instance.options);
  if (!unverified) {
    return require_error(solve_assignment(instance.costs, options), Status::infeasible,
                         unverified.message());
  }
  Trial verified_trial;
  const Assignment result =
      require_success(solve_assignment(instance.costs, options, verified_trial.make_context()));
  require(verified_trial.get_tiers().contains("assignment.verification"),
          "the verifier did not run");
  require(std::ranges::equal(result.cols, unverified->cols), "verify changes the pairs");
  Source source = Source::from_seed(c.get_integer("seed"));
  check_corruptions(instance, result, source, trial);

  if (const auto k = static_cast<std::size_t>(c.get_integer("k")); k > 1) {
    const AssignmentList list = require_success(best_assignments(instance.costs, k, options));
    check_corruptions(instance, list[list.size() - 1], source, trial);
  }
  options.pairs_only = true;
  const Assignment pairs = require_success(solve_assignment(instance.costs, options));
  require(std::ranges::equal(pairs.cols, result.cols) && pairs.total.size == 0,
          "pairs_only with verify gives other pairs, or a total");
}

Case generate_capacity_verification_case(Source& source) {
  const std::size_t rows = source.draw_size(0, 12), cols = source.draw_size(0, 8);
  Case c = generate_any_costs(source, rows, cols);
  const bool is_bottleneck = source.draw_one_in(2);
  if (!is_bottleneck || source.draw_one_in(3)) add_capacities(source, c);
  if (!is_bottleneck) add_capacity_form(source, c);
  return c.set_integer("sparse", source.draw_one_in(4))
      .set_integer("bottleneck", is_bottleneck)
      .set_integer("seed", source.draw_integer(0, 1'000'000));
}

void check_capacity_corruptions(const CapacityInstance& instance, const Assignment& result,
                                Source& source) {
  for (int k = 0; k < kCorruptionsPerCertificate; ++k) {
    MutableCertificate corrupted(result);
    corrupt(source, corrupted);
    const Assignment certificate(corrupted.get_view());
    require_verdict(verify_assignment(instance.base.costs, certificate, instance.options),
                    passes_checker([&] { instance.check_optimum(certificate); }) &&
                        certificate.barred.empty() && !is_out_of_range(instance.base, certificate));
  }
}

// Removes an index, or inserts one that may be repeated or out of range.
void corrupt_index_set(Source& source, Indices& indices, std::size_t size) {
  if (!indices.empty() && source.draw_one_in(2)) {
    indices.erase(indices.begin() + source.draw_integer(0, std::ssize(indices) - 1));
  } else {
    indices.push_back(source.draw_integer(0, static_cast<std::int64_t>(size)));
  }
}

void check_bottleneck_corruptions(const CapacityInstance& instance,
                                  const BottleneckAssignment& result, Source& source) {
  const Costs& costs = instance.base.costs;
  // The least total without a limit has valid duals, and is wrong only if its largest cost is.
  const Assignment unlimited = require_success(solve_assignment(costs, instance.options));
  for (int k = 0; k < kCorruptionsPerCertificate; ++k) {
    MutableCertificate corrupted(k == 0 ? unlimited : result);
    Numbers bottleneck(result.bottleneck);
    Indices rows(result.witness_rows.begin(), result.witness_rows.end());
    Indices cols(result.witness_cols.begin(), result.witness_cols.end());
    const std::uint64_t kind = source.draw_index(result.rows.empty() ? 1 : 5);
    if (k != 0 && kind <= 1) corrupt(source, corrupted);
    if (k != 0 && kind == 2) bottleneck.add(0, source.pick({-1, 1}));
    if (k != 0 && kind == 3) corrupt_index_set(source, rows, costs.rows);
    if (k != 0 && kind == 4) corrupt_index_set(source, cols, costs.cols);
    const BottleneckAssignment certificate({corrupted.get_view(),
                                            bottleneck.get_view(),
                                            {rows.size(), cols.size(), rows.data(), cols.data()}});
    require_verdict(verify_bottleneck_assignment(costs, certificate, instance.options),
                    passes_checker([&] { instance.check_bottleneck(certificate); }));
  }
}

void check_capacity_verification(const Case& c, Trial& trial) {
  const CapacityInstance instance(c);
  const Costs& costs = instance.base.costs;
  Source source = Source::from_seed(c.get_integer("seed"));
  AssignmentOptions options = instance.options;
  options.verify = options.pairs_only = true;
  const auto check_form = [&](const auto& solve, const auto& check_corruptions) {
    const auto result = solve(costs, instance.options, {}, nullptr);
    if (!result) return require_error(result, Status::infeasible);
    check_corruptions(instance, *result, source);
    const auto pairs = require_success(solve(costs, options, trial.make_context(), nullptr));
    require(trial.get_tiers().contains("assignment.verification"), "the verifier did not run");
    require(std::ranges::equal(pairs.cols, result->cols) && pairs.total.size == 0,
            "pairs_only with verify gives other pairs, or a total");
  };
  if (c.get_integer("bottleneck") != 0) {
    check_form(solve_bottleneck_assignment, check_bottleneck_corruptions);
  } else {
    check_form(solve_assignment, check_capacity_corruptions);
  }
}

const Registration registration{
    {.name = "assignment.verify_capacities",
     .statement =
         "With capacities or a bottleneck, the verifier accepts exactly the valid certificates",
     .generate = generate_capacity_verification_case,
     .check = check_capacity_verification,
     .cases = 1000},
    {.name = "assignment.verify",
     .statement = "The verifier accepts every answer, and exactly the valid corruptions of it",
     .generate = generate_verification_case,
     .check = check_verification,
     .cases = 1500,
     .tiers = {"assignment.verification"}},
};

}  // namespace
}  // namespace verikern::oracle::assignment_verification_claims
