#include "fuzz/c_abi/probe.hpp"

namespace probes::symmetry_probes {
namespace {

void find_asymmetry(Probe& p) {
  const std::size_t order = p.draw_size(1, 40);
  const verikern_matrix a =
      p.pick({true, false}) ? p.draw_symmetric(order) : p.draw_matrix(order, order);
  auto* asymmetry = p.make_output<verikern_asymmetry>();
  if (p.call(verikern_find_asymmetry, a, asymmetry)) {
    p.hash_scalars(asymmetry->found, asymmetry->row, asymmetry->col);
  }
}

const Registration registration = {{"find_asymmetry", find_asymmetry}};

}  // namespace
}  // namespace probes::symmetry_probes
