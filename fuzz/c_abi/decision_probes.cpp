#include <cstdlib>

#include "fuzz/c_abi/probe.hpp"

namespace probes::decision_probes {
namespace {

verikern_matrix draw_matrix(Probe& p) {
  const std::size_t rows = p.draw_size(), cols = p.draw_size();
  return p.draw_index(3) == 2 ? p.draw_symmetric(rows) : p.draw_matrix(rows, cols);
}

void record_decision(Probe& p, const verikern_rank& rank) {
  p.hash_scalars(rank.certified, rank.rank_floor, rank.rank_ceil, rank.droppable_count);
  p.hash_array(rank.unfinished.message, std::strlen(rank.unfinished.message));
  p.hash_and_free(rank.droppable, rank.droppable_count);
  p.hash_and_free(rank.negligible_columns, rank.negligible_count);
  if (rank.dependency_starts == nullptr) return;
  // The dependencies are estimates, which may differ between builds. They are only read.
  const auto count = static_cast<std::size_t>(rank.dependency_starts[rank.droppable_count]);
  if (!std::all_of(rank.dependency_columns, rank.dependency_columns + count,
                   [](std::int64_t j) { return j >= 0; })) {
    std::abort();
  }
  verikern_free(rank.dependency_starts);
  verikern_free(rank.dependency_columns);
}

void certified_rank(Probe& p) {
  const verikern_vector values = p.draw_vector(p.draw_size());
  const double tol = p.draw_real(0.3), gap = p.draw_real(0.1);
  auto* rank = p.make_output<verikern_rank>();
  if (p.call(verikern_certified_rank, values, tol, gap, rank)) record_decision(p, *rank);
}

template <auto Decide>
void decide_rank(Probe& p, verikern_matrix x) {
  const auto* options = p.draw_optional(verikern_rank_options{
      p.draw_choice(2), p.draw_real(p.pick({1e-9, 0.0, 0.5})), p.draw_real(p.pick({1.0, 0.0})),
      p.draw_integer(1, 99), p.draw_real(p.pick({0.0, 0x1p-23, 0x1p-7})),
      p.pick({false, false, true}) ? p.draw_weights(x.cols) : verikern_vector{}, p.draw_choice(2),
      p.draw_choice(3)});
  auto* rank = p.make_output<verikern_rank>();
  if (p.call(Decide, x, options, rank)) record_decision(p, *rank);
}

void equilibrate_gram(Probe& p) {
  const verikern_matrix g = p.draw_symmetric(p.draw_size());
  auto* result = p.make_output<verikern_equilibrated>();
  if (!p.call(verikern_equilibrate_gram, g, p.draw_choice(2), result)) return;
  p.hash_and_free(result->c, result->size * result->size);
  p.hash_and_free(result->s, result->size);
}

void singular_value_bounds(Probe& p) {
  auto* bounds = p.make_output<verikern_spectrum>();
  if (!p.call(verikern_singular_value_bounds, draw_matrix(p), bounds)) return;
  p.hash_and_free(bounds->lower, bounds->size);
  p.hash_and_free(bounds->upper, bounds->size);
}

void exact_rank(Probe& p) {
  auto* rank = p.make_output<std::size_t>();
  if (p.call(verikern_exact_rank, draw_matrix(p), rank)) p.hash_scalars(*rank);
}

void inertia(Probe& p) {
  auto* signs = p.make_output<verikern_signs>();
  if (p.call(verikern_inertia, p.draw_symmetric(p.draw_size()), signs))
    p.hash_scalars(signs->positive, signs->zero, signs->negative);
}

void inertia_with_tolerance(Probe& p) {
  const verikern_matrix a = p.draw_symmetric(p.draw_size());
  const double tol = p.draw_real(p.pick({1e-9, 0.0, 1.0}));
  auto* signs = p.make_output<verikern_signs>();
  if (p.call(verikern_inertia_with_tolerance, a, tol, signs))
    p.hash_scalars(signs->positive, signs->zero, signs->negative);
}

void newton_decrement_enclosure(Probe& p) {
  const double scalars[] = {p.draw_real(0.7), p.draw_real(1e-9), p.draw_real(1e-7),
                            p.draw_real(0.3)};
  auto* result = p.make_output<verikern_enclosure>();
  if (p.call(verikern_newton_decrement_enclosure, scalars[0], scalars[1], scalars[2], scalars[3],
             result)) {
    p.hash_scalars(*result);
  }
}

void newton_decrement(Probe& p) {
  const verikern_matrix h = p.draw_symmetric(p.draw_size());
  const verikern_vector g = p.draw_vector(h.rows);
  const verikern_vector* z = p.draw_optional(p.draw_vector(h.rows));
  auto* result = p.make_output<verikern_enclosure>();
  if (p.call(verikern_newton_decrement, h, g, z, result)) p.hash_scalars(*result);
}

void newton_step(Probe& p) {
  const verikern_matrix h = p.draw_symmetric(p.draw_size());
  const verikern_vector g = p.draw_vector(h.rows);
  const verikern_vector* z = p.draw_optional(p.draw_vector(h.rows));
  auto* decrement = p.make_output<verikern_enclosure>();
  auto* step = p.make_output<double*>();
  if (!p.call(verikern_newton_step, h, g, z, decrement, step)) return;
  p.hash_scalars(*decrement);
  p.hash_and_free(*step, h.rows);
}

const Registration registration = {
    {"certified_rank", certified_rank},
    {"matrix_rank", [](Probe& p) { decide_rank<verikern_matrix_rank>(p, draw_matrix(p)); }},
    {"gram_rank",
     [](Probe& p) { decide_rank<verikern_gram_rank>(p, p.draw_symmetric(p.draw_size())); }},
    {"equilibrate_gram", equilibrate_gram},
    {"singular_value_bounds", singular_value_bounds},
    {"exact_rank", exact_rank},
    {"inertia", inertia},
    {"inertia_with_tolerance", inertia_with_tolerance},
    {"newton_step", newton_step},
    {"newton_decrement_enclosure", newton_decrement_enclosure},
    {"newton_decrement", newton_decrement}};

}  // namespace
}  // namespace probes::decision_probes
