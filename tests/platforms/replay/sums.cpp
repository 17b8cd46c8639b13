#include "replay.hpp"

namespace replay {
namespace {

void replay_exact_sum(Case& input) {
  double sum = 0;
  input.call(verikern_exact_sum, input.get_vector("x"), &sum);
  print_real("sum", sum);
}

void replay_exact_dot(Case& input) {
  double dot = 0;
  input.call(verikern_exact_dot, input.get_vector("x"), input.get_vector("y"), &dot);
  print_real("dot", dot);
}

// The steps work on a stack of accumulators, as in oracle/sums/accumulator_claims.cpp.
void replay_shadow_sum(Case& input) {
  enum Step : std::int64_t { kPushOne = -1, kBeginSum = -2, kEndSum = -3, kMergeWithItself = -4 };
  std::vector<verikern_shadow_sum> stack(1);
  const auto merge_into_top = [&](verikern_shadow_sum other) {
    Case::require_success(verikern_shadow_sum_merge(&other, &stack.back(), &input.error));
  };
  const auto end_sum = [&] {
    const verikern_shadow_sum top = stack.back();
    stack.pop_back();
    merge_into_top(top);
  };
  const double* next = input.get_vector("x").data;
  for (const std::int64_t step : input.get_field("steps").integers) {
    if (step == kBeginSum) stack.emplace_back();
    if (step == kEndSum && stack.size() > 1) end_sum();
    if (step == kMergeWithItself) merge_into_top(stack.back());
    if (step < kPushOne) continue;
    const verikern_vector terms{next, step == kPushOne ? 1 : static_cast<std::size_t>(step), 1};
    input.call(verikern_shadow_sum_push, terms, &stack.back());
    next += terms.size;
  }
  while (stack.size() > 1) end_sum();
  double floor = 0;
  Case::require_success(verikern_shadow_sum_rounding_floor(stack.data(), &floor, &input.error));
  print_real("sum", stack[0].sum);
  print_real("rounding_floor", floor);
}

const Registration sums_registration{{"decision.exact_sum", replay_exact_sum},
                                     {"decision.exact_dot", replay_exact_dot},
                                     {"decision.shadow_sum", replay_shadow_sum}};

}  // namespace
}  // namespace replay
