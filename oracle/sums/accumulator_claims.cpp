#include <array>
#include <bit>
#include <cmath>

#include "oracle/harness/claim.hpp"
#include "oracle/harness/doubles.hpp"
#include "oracle/harness/identical.hpp"
#include "oracle/harness/invalid_calls.hpp"
#include "oracle/harness/layout.hpp"
#include "oracle/sums/checker.hpp"
#include "oracle/sums/generators.hpp"
#include "reference/sums/sums.hpp"
#include "verikern/sums.hpp"

namespace verikern::oracle::sums_accumulator_claims {
namespace {

// A program works on a stack of accumulators, all of which are merged at its end. A step that is
// not negative pushes that many of the terms as an array.
enum Step : std::int64_t { kPushOne = -1, kBeginSum = -2, kEndSum = -3, kMergeWithItself = -4 };

Case generate_program(Source& source) {
  std::vector<std::int64_t> steps;
  std::size_t count = 0;
  // Each round doubles a sum's pending carry count and adds one, so that it reaches its limit.
  const std::size_t rounds = source.draw_one_in(4) ? source.draw_integer(14, 45) : 0;
  for (; count < rounds; ++count) steps.insert(steps.end(), {kMergeWithItself, kPushOne});
  for (std::size_t remaining = source.draw_size(0, 40), arrays = 0; remaining > 0; --remaining) {
    const std::int64_t step =
        source.pick<std::int64_t>({kPushOne, kPushOne, kBeginSum, kEndSum, 0});
    steps.push_back(step != 0       ? step
                    : ++arrays <= 2 ? draw_term_count(source)
                                    : source.draw_index(20));
    count += step == kPushOne ? 1 : std::max<std::int64_t>(steps.back(), 0);
  }
  std::vector<double> x = draw_adversarial_terms(source, count);
  if (count != 0 && source.draw_one_in(8)) {  // every addition to the first term loses half an ulp
    std::fill(x.begin(), x.end(), 0x1p-53);
    x[0] = 1;
  }
  return Case().set("x", x).set("steps", steps).set_integer("layout", source.pick({0, 0, 4, 8}));
}

/// `push` is given an accumulator, the terms, and whether they are a single number.
template <class Sum, class Push, class Merge>
Sum run_program(const Case& input, Push push, Merge merge) {
  const StridedCopy laid_out(input.get_reals("x"), input.get_integer_or("layout", 0));
  const VectorView<double> x = laid_out.vector();
  std::vector<Sum> stack(1);
  const auto merge_top = [&] {
    merge(stack[stack.size() - 2], stack.back());
    stack.pop_back();
  };
  std::size_t next = 0;
  for (const std::int64_t step : input.get_integers("steps")) {
    if (step == kBeginSum) stack.emplace_back();
    if (step == kEndSum && stack.size() > 1) merge_top();
    if (step == kMergeWithItself) merge(stack.back(), stack.back());
    if (step < kPushOne) continue;
    const std::size_t size = step == kPushOne ? 1 : step;
    if (size > x.size - next) throw std::invalid_argument("the steps need more terms");
    push(stack.back(), VectorView(size == 0 ? nullptr : &x[next], size, x.stride),
         step == kPushOne);
    next += size;
  }
  while (stack.size() > 1) merge_top();
  return stack[0];
}

template <class Sum>
Sum run_in_library(const Case& input, const Context& context) {
  const auto push = [&](Sum& sum, VectorView<double> x, bool single) {
    require(single ? sum.push(x[0]) == Status::ok : sum.push(x, context).ok(), "a push failed");
  };
  return run_program<Sum>(input, push,
                          [](Sum& sum, const Sum& other) { require_success(sum.merge(other)); });
}

/// Each term, and its multiplicity in the sum.
struct Multiset {
  std::vector<double> terms, multiplicities;
};

Multiset collect_terms(const Case& input) {
  const auto push = [](Multiset& set, VectorView<double> x, bool) {
    for (std::size_t i = 0; i < x.size; ++i) set.terms.push_back(x[i]);
    set.multiplicities.resize(set.terms.size(), 1);
  };
  return run_program<Multiset>(input, push, [](Multiset& set, const Multiset& other) {
    if (&set == &other) {
      for (double& multiplicity : set.multiplicities) multiplicity *= 2;
    } else {
      set.terms.insert(set.terms.end(), other.terms.begin(), other.terms.end());
      set.multiplicities.insert(set.multiplicities.end(), other.multiplicities.begin(),
                                other.multiplicities.end());
    }
  });
}

void check_exact_program(const Case& input, Trial& trial) {
  const Multiset set = collect_terms(input);
  const double expected = compute_mpfr_dot(set.terms, set.multiplicities);
  const double count = reference::exact_sum(set.multiplicities);
  trial.for_each_target([&](const Context& context) {
    const auto sum = run_in_library<ExactSum>(input, context);
    require_identical(sum.sum(), expected, "the sum");
    require_identical(static_cast<double>(sum.count()), count, "the count");
  });
}

Case generate_stored(Source& source) {
  return Case()
      .set_integer("digit", source.draw_integer(35, 98))
      .set_integer("value", source.draw_integer(-0xffffffffLL, 0xffffffffLL))
      .set_real("x", draw_finite_double(source));
}

/// In version 1 of the stored state, digit i counts 2^(32 i - 2176).
void check_stored(const Case& input, Trial&) {
  const std::int64_t digit = input.get_integer("digit"), value = input.get_integer("value");
  if (digit < 35 || digit > 98) throw std::invalid_argument("the digit is not one of a double's");
  verikern_exact_accumulator state{.count = 1, .term_flags = 4, .finite = {.pending = 1}};
  state.finite.digits[digit] = static_cast<std::uint64_t>(value);
  state.finite.used = std::uint64_t{3} << (digit / 4);
  const std::vector terms = {
      std::ldexp(static_cast<double>(value), static_cast<int>(32 * digit - 2176)),
      input.get_real("x")};
  ExactSum sum(state);
  require_identical(sum.sum(), terms[0], "the stored sum");
  require(sum.push(terms[1]) == Status::ok, "a push failed");
  require_identical(sum.sum(), reference::exact_sum(terms), "the sum with one more term");

  // No terms reach the last digit, but a damaged state may, and its carries must stay inside it.
  state.finite.digits[135] = std::uint64_t{1} << 40;
  state.finite.used |= std::uint64_t{1} << 33;
  state.finite.pending = (1 << 16) - 1;
  ExactSum damaged(state);
  require(
      damaged.push(1) == Status::ok && damaged.push(1) == Status::ok && damaged.sum() == INFINITY,
      "a carry went past the last digit");
}

void check_shadow_program(const Case& input, Trial& trial) {
  using Reference = reference::ShadowSum;
  const auto expected = run_program<Reference>(
      input, [](Reference& sum, VectorView<double> x, bool) { sum.push(x); },
      [](Reference& sum, const Reference& other) { sum.merge(other); });
  trial.for_each_target([&](const Context& context) {
    const auto sum = run_in_library<ShadowSum>(input, context);
    require_identical(sum.sum(), expected.sum, "the sum");
    require_identical(sum.abs_sum(), expected.abs_sum, "abs_sum");
    require(sum.count() == expected.count && sum.depth() == expected.depth,
            "the count and depth are {} and {}, not {} and {}", sum.count(), sum.depth(),
            expected.count, expected.depth);
  });
  require_identical(expected.sum, input.get_real_or("expected_sum", expected.sum),
                    "the reference's sum");
  const double floor = run_in_library<ShadowSum>(input, trial.make_context()).rounding_floor();
  check_floor(floor, expected.abs_sum, expected.depth, 0x1p-53);
  if (!std::isfinite(expected.abs_sum)) return;
  const Multiset set = collect_terms(input);
  trial.record_tightness(check_enclosure(expected.sum, floor,
                                         reference::unrounded_dot(set.terms, set.multiplicities)));
}

/// Integers up to 2^53 or a little beyond, sometimes with one that is not a double.
Case generate_integers(Source& source) {
  std::vector<std::int64_t> x(draw_term_count(source));
  const int shift = source.pick({0, 9, 10, 11, 50});
  Source element_source = source.fork();
  for (std::int64_t& term : x) {
    term = static_cast<std::int64_t>(element_source.draw_word() & ~std::uint64_t{0x7ff}) >> shift;
  }
  if (!x.empty() && source.draw_one_in(2)) {
    constexpr std::int64_t kMaxExactInteger = std::int64_t{1} << 53;
    x[source.draw_index(x.size())] =
        source.pick({kMaxExactInteger, kMaxExactInteger + 1, -kMaxExactInteger - 1, INT64_MAX,
                     INT64_MIN, INT64_MIN + 1});
  }
  return Case().set("x", x).set_integer("layout", source.pick({0, 0, 4, 8}));
}

template <class T>
void check_as_doubles(const std::vector<T>& x, const Case& input, Trial& trial) {
  const std::vector<double> doubles(x.begin(), x.end());
  std::size_t index = 0;  // of the first term that is not a double
  while (index < x.size() && reference::Rational(doubles[index]) == reference::Rational(x[index]))
    ++index;
  ShadowSum expected;
  require_success(expected.push(doubles));
  const StridedCopy laid_out(x, input.get_integer("layout"));
  trial.for_each_target([&](const Context& context) {
    ShadowSum sum;
    const Result<Done> pushed = sum.push(laid_out.vector(), context);
    if (index < x.size()) {
      require_error(pushed, Status::unsupported, std::format("x[{}] = {} ", index, x[index]));
      return require(sum.count() == 0, "a rejected push was counted");
    }
    require_identical(sum.sum(), expected.sum(), "the sum");
    require_identical(sum.abs_sum(), expected.abs_sum(), "abs_sum");
    require(sum.count() == x.size() && sum.depth() == expected.depth(),
            "the count or depth differs");
  });
}

void check_other_types(const Case& input, Trial& trial) {
  const std::vector<std::int64_t>& x = input.get_integers("x");
  check_as_doubles(x, input, trial);
  check_as_doubles(std::vector<float>(x.begin(), x.end()), input, trial);
}

Case generate_floor(Source& source) {
  const std::uint64_t random_depth = source.draw_word() >> source.draw_index(64);
  const std::uint64_t boundary_depth =
      (std::uint64_t{1} << source.pick({24, 53, 60})) + source.draw_integer(-2, 2);
  const std::uint64_t depth =
      source.pick<std::uint64_t>({source.draw_index(30), random_depth, boundary_depth, UINT64_MAX});
  const double near_one = offset_by_ulps(1 / std::max(1.0, static_cast<double>(depth)),
                                         static_cast<int>(source.draw_integer(-2, 2)));
  const double u = source.pick({0x1p-53, 0x1p-53, 0x1p-24, 0x1p-54, 0x1p-60, near_one, 0.0,
                                std::fabs(draw_double_in_binades(source, -70, 0)),
                                std::fabs(draw_finite_double(source))});
  const double abs_sum = std::fabs(source.draw_one_in(20) ? draw_non_finite_double(source)
                                                          : draw_finite_double(source));
  return Case()
      .set_real("abs_sum", abs_sum)
      .set_integer("depth", static_cast<std::int64_t>(depth))
      .set_real("unit_roundoff", u);
}

// The expression in the Coq theorems. Random inputs would rarely detect a missing rounding step.
double compute_proved_floor(double abs_sum, std::uint64_t depth, double u) {
  const auto next_up = [](double x) { return std::nextafter(x, INFINITY); };
  const double k = reference::to_double(reference::Rational(depth), reference::Rounding::up);
  const double denominator = std::fma(-k, u, 1);
  if (!std::isfinite(abs_sum)) return INFINITY;
  if (abs_sum == 0 || k * u == 0) return 0;
  if (denominator <= 0) return INFINITY;
  const bool is_binary = u >= 0x1p-53 && u == std::ldexp(1, std::ilogb(u));
  return next_up(
      next_up(is_binary ? k * u / denominator : next_up(k * u) / std::nextafter(denominator, 0)) *
      abs_sum);
}

void check_summation_floor(const Case& input, Trial&) {
  const double abs_sum = input.get_real("abs_sum"), u = input.get_real("unit_roundoff");
  const auto depth = static_cast<std::uint64_t>(input.get_integer("depth"));
  const double floor = require_success(summation_floor(abs_sum, depth, u));
  check_floor(floor, abs_sum, depth, u);
  require_identical(floor, compute_proved_floor(abs_sum, depth, u), "the floor");
}

void check_errors(const Case&, Trial&) {
  constexpr Status kInvalid = Status::invalid_argument, kUnsupported = Status::unsupported,
                   kCancelled = Status::cancelled;
  const double one = 1;
  const verikern_vector x{&one, 1, 1}, two{&one, 2, 0}, null{nullptr, 1, 1},
      long_vector{&one, 1 << 30, 0};
  struct Outputs {
    double number = 7;
    double* array = nullptr;
    verikern_exact_accumulator exact{}, full_exact{.count = UINT64_MAX};
    verikern_exact_accumulator invalid_used_mask{.finite = {.used = std::uint64_t{1} << 34}},
        invalid_pending_count{.finite = {.pending = 1 << 16}};
    verikern_shadow_sum shadow{}, full_shadow{1, 1, UINT64_MAX, 64};
  } out;
  const auto before = std::bit_cast<std::array<char, sizeof out>>(out);
  const auto exact_push = VERIKERN_CALL(exact_accumulator_push);
  const auto exact_merge = VERIKERN_CALL(exact_accumulator_merge);
  const auto floor = VERIKERN_CALL(summation_floor);
  const auto row_sums = VERIKERN_CALL(exact_row_sums);
  require_errors(
      {make_invalid_call(kInvalid, "x is a null", VERIKERN_CALL(exact_sum), nullptr, null,
                         &out.number),
       make_invalid_call(kInvalid, "sum is a null", VERIKERN_CALL(exact_sum), nullptr, x, nullptr),
       make_invalid_call(kCancelled, "cancelled", VERIKERN_CALL(exact_sum), &kCancellingContext,
                         long_vector, &out.number),
       make_invalid_call(kInvalid, "x has 1 entries but y has 2", VERIKERN_CALL(exact_dot), nullptr,
                         x, two, &out.number),
       make_invalid_call(kInvalid, "y is a null", VERIKERN_CALL(exact_dot), nullptr, x, null,
                         &out.number),
       make_invalid_call(kInvalid, "x is a null", row_sums, nullptr,
                         verikern_matrix{nullptr, 1, 1, 1, 1}, &out.array),
       make_invalid_call(Status::over_budget, "max_bytes", row_sums, nullptr,
                         verikern_matrix{nullptr, std::size_t{1} << 33, 0, 0, 0}, &out.array),
       make_invalid_call(kCancelled, "cancelled", row_sums, &kCancellingContext,
                         verikern_matrix{&one, 1 << 12, 1 << 12, 0, 0}, &out.array),
       make_invalid_call(kCancelled, "cancelled", row_sums, &kCancellingContext,
                         verikern_matrix{&one, 1, 1 << 24, 0, 0}, &out.array),
       make_invalid_call(kCancelled, "cancelled", row_sums, &kCancellingContext,
                         verikern_matrix{&one, 1 << 19, 7, 0, 0}, &out.array),
       make_invalid_call(kCancelled, "cancelled", row_sums, &kCancellingContext,
                         verikern_matrix{nullptr, 1 << 21, 0, 0, 0}, &out.array),
       make_invalid_call(kCancelled, "cancelled", exact_push, &kCancellingContext, long_vector,
                         &out.exact),
       make_invalid_call(kUnsupported, "2^64", exact_push, nullptr, x, &out.full_exact),
       make_invalid_call(kInvalid, "not zeroed", exact_push, nullptr, x, &out.invalid_used_mask),
       make_invalid_call(kInvalid, "not zeroed", VERIKERN_CALL(exact_accumulator_add), one,
                         &out.invalid_pending_count),
       make_invalid_call(kUnsupported, "2^64", VERIKERN_CALL(exact_accumulator_add), one,
                         &out.full_exact),
       make_invalid_call(kInvalid, "accumulator is a null", VERIKERN_CALL(exact_accumulator_add),
                         one, nullptr),
       make_invalid_call(kUnsupported, "2^64", exact_merge, &out.full_exact, &out.full_exact),
       make_invalid_call(kInvalid, "other was not zeroed", exact_merge, &out.invalid_used_mask,
                         &out.exact),
       make_invalid_call(kInvalid, "not zeroed", VERIKERN_CALL(exact_accumulator_sum),
                         &out.invalid_used_mask, &out.number),
       make_invalid_call(kCancelled, "cancelled", VERIKERN_CALL(shadow_sum_push),
                         &kCancellingContext, long_vector, &out.shadow),
       make_invalid_call(kUnsupported, "2^64", VERIKERN_CALL(shadow_sum_add), one,
                         &out.full_shadow),
       make_invalid_call(kInvalid, "accumulator is a null", VERIKERN_CALL(shadow_sum_add), one,
                         nullptr),
       make_invalid_call(kInvalid, "other is a null", VERIKERN_CALL(shadow_sum_merge), nullptr,
                         &out.shadow),
       make_invalid_call(kInvalid, "abs_sum", floor, -0x1p-1074, 1U, 0x1p-53, &out.number),
       make_invalid_call(kInvalid, "unit_roundoff", floor, one, 1U, -0x1p-1074, &out.number),
       make_invalid_call(kInvalid, "unit_roundoff", floor, one, 1U, INFINITY, &out.number),
       make_invalid_call(kInvalid, "unit_roundoff", floor, one, 1U, NAN, &out.number)},
      [&] { return std::bit_cast<decltype(before)>(out) == before; });
}

const Registration registration{
    "sums",
    {
        {.name = "decision.exact_accumulator",
         .statement = "ExactSum is correctly rounded after any sequence of pushes and merges",
         .generate = generate_program,
         .check = check_exact_program,
         .cases = 800},
        {.name = "decision.exact_accumulator_stored",
         .statement = "A stored ExactSum of format version 1 keeps its value",
         .generate = generate_stored,
         .check = check_stored},
        {.name = "decision.shadow_sum",
         .statement =
             "ShadowSum adds by its fixed tree, and its error is at most its rounding floor",
         .generate = generate_program,
         .check = check_shadow_program,
         .cases = 2400},
        {.name = "decision.shadow_sum_types",
         .statement =
             "ShadowSum adds floats and integers as their doubles, and rejects inexact ones",
         .generate = generate_integers,
         .check = check_other_types,
         .cases = 200},
        {.name = "decision.summation_floor",
         .statement = "summation_floor is the exact bound rounded up by a few ulp, and never NaN",
         .generate = generate_floor,
         .check = check_summation_floor,
         .cases = 6000},
        {.name = "decision.sums_refusals",
         .statement =
             "The sums reject invalid arguments and can be cancelled, leaving outputs unchanged",
         .generate = generate_empty_case,
         .check = check_errors,
         .cases = 1,
         .exhaustive = true},
    }};

}  // namespace
}  // namespace verikern::oracle::sums_accumulator_claims
