#include "verikern/linear_system.hpp"

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"

namespace verikern::python::linear_system_module {
namespace {

nb::tuple call_enclose_solution(nb::handle a, nb::handle b, nb::handle control) {
  Call call(control);
  const Input a_input = read_array(call, a, "a", Kind::real);
  const Input b_input = read_array(call, b, "b", Kind::real);
  const MatrixView<double> matrix = a_input.as_matrix();
  const auto solve = [&](auto right_side, Shape shape) {
    auto [lower, upper] = call.run(
        [&](const Context& context) { return enclose_solution(matrix, right_side, context); });
    return nb::make_tuple(to_numpy(std::move(lower), shape), to_numpy(std::move(upper), shape));
  };
  if (b_input.ndim() <= 1) return solve(b_input.as_vector(), {b_input.size()});
  const MatrixView<double> right_sides = b_input.as_matrix();
  return solve(right_sides, {right_sides.rows, right_sides.cols});
}

nb::tuple call_enclose_log_determinant(nb::handle a, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, a, "a", Kind::real);
  const MatrixView<double> matrix = input.as_matrix();
  const auto [sign, lower, upper] =
      call.run([&](const Context& context) { return enclose_log_determinant(matrix, context); });
  return nb::make_tuple(sign, lower, upper);
}

void define(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("enclose_solution", call_enclose_solution, any, any, any);
  module.def("enclose_log_determinant", call_enclose_log_determinant, any, any);
}

const Submodule submodule("linear_system", define);

}  // namespace
}  // namespace verikern::python::linear_system_module
