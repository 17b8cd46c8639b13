#include "fuzz/c_abi/probe.hpp"

namespace probes::linear_system_probes {
namespace {

verikern_matrix draw_square(Probe& p) {
  const std::size_t order = p.draw_size();
  return p.pick({false, true}) ? p.draw_symmetric(order) : p.draw_matrix(order, order);
}

void enclose_solution(Probe& p) {
  const verikern_matrix a = draw_square(p);
  const verikern_matrix b = p.draw_matrix(a.rows, p.draw_size(0, 3));
  auto* solution = p.make_output<verikern_solution_enclosure>();
  if (!p.call(verikern_enclose_solution, a, b, solution)) return;
  p.hash_and_free(solution->lower, solution->rows * solution->cols);
  p.hash_and_free(solution->upper, solution->rows * solution->cols);
}

void enclose_log_determinant(Probe& p) {
  auto* determinant = p.make_output<verikern_log_determinant>();
  if (p.call(verikern_enclose_log_determinant, draw_square(p), determinant)) {
    p.hash_scalars(determinant->sign, determinant->lower, determinant->upper);
  }
}

const Registration registration = {{"enclose_solution", enclose_solution},
                                   {"enclose_log_determinant", enclose_log_determinant}};

}  // namespace
}  // namespace probes::linear_system_probes
