#include "fuzz/c_abi/probe.hpp"

namespace probes::sums_probes {
namespace {

verikern_vector draw_terms(Probe& p) { return p.draw_vector(p.draw_size(0, 250)); }

template <class Accumulator, auto Push>
Accumulator draw_accumulator(Probe& p) {
  Accumulator accumulator{};
  const verikern_vector terms = draw_terms(p);
  if (!p.drew_huge_size()) Push(nullptr, terms, &accumulator, nullptr);
  return accumulator;
}

void record_state(Probe& p, const verikern_shadow_sum& accumulator) {
  p.hash_scalars(accumulator.sum, accumulator.abs_sum, accumulator.count, accumulator.depth);
}

void record_state(Probe& p, const verikern_exact_accumulator& accumulator) {
  double sum = 0;
  verikern_exact_accumulator_sum(&accumulator, &sum, nullptr);
  p.hash_scalars(accumulator.count, sum);
}

template <class Accumulator, auto Push>
void probe_push(Probe& p) {
  Accumulator* accumulator = p.make_state(draw_accumulator<Accumulator, Push>(p));
  if (p.call(Push, draw_terms(p), accumulator)) record_state(p, *accumulator);
}

template <class Vector, auto Draw, auto Push>
void probe_typed_push(Probe& p) {
  auto* accumulator =
      p.make_state(draw_accumulator<verikern_shadow_sum, verikern_shadow_sum_push>(p));
  const auto row = (p.*Draw)(1, p.draw_size(0, 250));
  if (p.call(Push, Vector{row.data, row.rows == 0 ? 0 : row.cols, row.col_stride}, accumulator))
    record_state(p, *accumulator);
}

template <class Accumulator, auto Push, auto Add>
void probe_add(Probe& p) {
  Accumulator* accumulator = p.make_state(draw_accumulator<Accumulator, Push>(p));
  if (p.call(Add, p.draw_real(0.1), accumulator)) record_state(p, *accumulator);
}

template <class Accumulator, auto Push, auto Merge>
void probe_merge(Probe& p) {
  Accumulator* accumulator = p.make_state(draw_accumulator<Accumulator, Push>(p));
  const Accumulator* other =
      p.draw_rare_event() ? accumulator : p.make_state(draw_accumulator<Accumulator, Push>(p));
  if (p.call(Merge, other, accumulator)) record_state(p, *accumulator);
}

template <class Accumulator, auto Push, auto Getter>
void probe_getter(Probe& p) {
  const Accumulator* accumulator = p.make_state(draw_accumulator<Accumulator, Push>(p));
  auto* result = p.make_output<double>();
  if (p.call(Getter, accumulator, result)) p.hash_scalars(*result);
}

void probe_exact_sum(Probe& p) {
  auto* sum = p.make_output<double>();
  if (p.call(verikern_exact_sum, draw_terms(p), sum)) p.hash_scalars(*sum);
}

template <auto Draw, auto Sums>
void probe_row_sums(Probe& p) {
  const std::size_t rows = p.draw_size(), cols = p.draw_size(0, 100);
  const auto x = (p.*Draw)(rows, cols);
  auto* sums = p.make_output<double*>();
  if (p.call(Sums, x, sums)) p.hash_and_free(*sums, x.rows);
}

void probe_exact_dot(Probe& p) {
  const verikern_vector x = draw_terms(p), y = p.draw_vector(x.size);
  auto* dot = p.make_output<double>();
  if (p.call(verikern_exact_dot, x, y, dot)) p.hash_scalars(*dot);
}

void probe_summation_floor(Probe& p) {
  const double abs_sum = p.draw_real(0.3), unit_roundoff = p.draw_real(0x1p-53);
  auto* floor = p.make_output<double>();
  if (p.call(verikern_summation_floor, abs_sum, p.draw_size(), unit_roundoff, floor))
    p.hash_scalars(*floor);
}

using Exact = verikern_exact_accumulator;
using Shadow = verikern_shadow_sum;
constexpr auto kPushExact = verikern_exact_accumulator_push;
constexpr auto kPushShadow = verikern_shadow_sum_push;

const Registration registration = {
    {"exact_sum", probe_exact_sum},
    {"exact_row_sums", probe_row_sums<&Probe::draw_matrix, verikern_exact_row_sums>},
    {"exact_float_row_sums",
     probe_row_sums<&Probe::draw_float_matrix, verikern_exact_float_row_sums>},
    {"exact_int_row_sums", probe_row_sums<&Probe::draw_int_matrix, verikern_exact_int_row_sums>},
    {"exact_dot", probe_exact_dot},
    {"exact_accumulator_push", probe_push<Exact, kPushExact>},
    {"exact_accumulator_add", probe_add<Exact, kPushExact, verikern_exact_accumulator_add>},
    {"exact_accumulator_merge", probe_merge<Exact, kPushExact, verikern_exact_accumulator_merge>},
    {"exact_accumulator_sum", probe_getter<Exact, kPushExact, verikern_exact_accumulator_sum>},
    {"shadow_sum_push", probe_push<Shadow, kPushShadow>},
    {"shadow_sum_push_floats", probe_typed_push<verikern_float_vector, &Probe::draw_float_matrix,
                                                verikern_shadow_sum_push_floats>},
    {"shadow_sum_push_ints",
     probe_typed_push<verikern_int_vector, &Probe::draw_int_matrix, verikern_shadow_sum_push_ints>},
    {"shadow_sum_add", probe_add<Shadow, kPushShadow, verikern_shadow_sum_add>},
    {"shadow_sum_merge", probe_merge<Shadow, kPushShadow, verikern_shadow_sum_merge>},
    {"shadow_sum_rounding_floor",
     probe_getter<Shadow, kPushShadow, verikern_shadow_sum_rounding_floor>},
    {"summation_floor", probe_summation_floor},
    {"self_test", [](Probe& p) { p.call(verikern_self_test); }}};

}  // namespace
}  // namespace probes::sums_probes
