#include "verikern/bottleneck.hpp"

#include "assignment.hpp"
#include "module.hpp"
#include "output.hpp"

namespace verikern::python::bottleneck_module {
namespace {

/// Returns an instance of `type`, which is verikern.BottleneckAssignment.
nb::object call_solve_bottleneck_assignment(nb::handle type, nb::handle cost, nb::handle settings,
                                            nb::handle control) {
  Call call(control);
  CostReader reader(call);
  const Costs view = reader.read_matrix(cost);
  const AssignmentOptions options = reader.read_options(settings, {&view, 1});
  const BottleneckAssignment optimum =
      run_with_witness(call, view, [&](const Context& context, AssignmentWitness* witness) {
        return solve_bottleneck_assignment(view, options, context, witness);
      });
  const nb::object bottleneck =
      optimum.bottleneck.size != 0 ? nb::object(pack_numbers(optimum.bottleneck)) : nb::none();
  const nb::object witness_rows = copy_to_numpy(optimum.witness_rows);
  const nb::object witness_cols = copy_to_numpy(optimum.witness_cols);
  nb::object result = create_assignment(type, optimum);
  result.attr("_packed_bottleneck") = bottleneck;
  result.attr("witness_rows") = witness_rows;
  result.attr("witness_cols") = witness_cols;
  return result;
}

void define(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("solve_bottleneck_assignment", call_solve_bottleneck_assignment, any, any, any, any);
}

const Submodule submodule("bottleneck", define);

}  // namespace
}  // namespace verikern::python::bottleneck_module
