#include "verikern/decision.hpp"

#include <nanobind/stl/optional.h>

#include <cmath>

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"
#include "triangle.hpp"

namespace verikern::python::decision_module {
namespace {

/// The fields of verikern.RankDecision in order, and its collinearity report unless that is empty.
nb::tuple to_tuple(RankDecision d) {
  nb::object report = nb::none();
  if (!d.droppable.empty() || !d.negligible_columns.empty()) {
    const bool has_dependencies = d.has_dependencies();
    report =
        nb::make_tuple(copy_to_numpy(d.negligible_columns),
                       has_dependencies ? to_numpy(std::move(d.dependency_starts)) : nb::none(),
                       has_dependencies ? to_numpy(std::move(d.dependency_columns)) : nb::none());
  }
  const nb::tuple fields = nb::make_tuple(
      d.certified, d.rank, d.rank_floor, d.rank_ceil, d.sigma_r, d.sigma_next, d.margin_low,
      d.margin_high, std::isnan(d.sigma_in_band) ? nb::none() : nb::cast(d.sigma_in_band), d.tol,
      d.gap, to_numpy(std::move(d.droppable)),
      d.unfinished.empty() ? nb::none() : nb::cast(d.unfinished.c_str()));
  return nb::make_tuple(fields, report);
}

/// The options of a rank decision, and the array that they borrow.
struct RankArguments {
  RankArguments(Call& call, const Input& matrix, nb::handle tol, nb::handle gap,
                nb::handle column_scales, std::optional<bool> dependencies)
      : options{.gap = read_real(gap, "gap"),
                .input_epsilon = matrix.epsilon(),
                .dependencies = dependencies} {
    if (!tol.is_none()) options.tol = read_real(tol, "tol");
    if (column_scales.is_none()) return;
    options.column_scales =
        scales.emplace(read_array(call, column_scales, "column_scales", Kind::real)).as_vector();
    // To the library, an empty vector means no scales.
    if (options.column_scales.size == 0 && matrix.as_matrix().cols != 0) {
      raise_error(Status::invalid_argument, "column_scales is empty; give one for each column");
    }
  }

  RankOptions options;
  std::optional<Input> scales;
};

nb::tuple call_equilibrate_gram(nb::handle g, bool exact, nb::handle triangle, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, g, "g", Kind::real);
  const MatrixView<double> matrix = select_triangle(call, input.as_matrix(), "g", triangle);
  auto [c, s] =
      call.run([&](const Context& context) { return equilibrate_gram(matrix, exact, context); });
  const std::size_t order = s.size();
  return nb::make_tuple(to_numpy(std::move(c), {order, order}), to_numpy(std::move(s)));
}

nb::tuple call_certified_rank(nb::handle singular_values, nb::handle tol, nb::handle gap) {
  Call call;
  const double tol_value = read_real(tol, "tol"), gap_value = read_real(gap, "gap");
  const Input input = read_array(call, singular_values, "singular_values", Kind::real);
  const VectorView<double> values = input.as_vector();
  return to_tuple(call.run([&](const Context& context) {
    return certified_rank(values, tol_value, gap_value, context);
  }));
}

nb::tuple call_matrix_rank(nb::handle x, nb::handle tol, nb::handle gap, nb::handle column_scales,
                           std::optional<bool> dependencies, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, x, "x", Kind::real);
  const RankArguments arguments(call, input, tol, gap, column_scales, dependencies);
  const MatrixView<double> matrix = input.as_matrix();
  return to_tuple(call.run(
      [&](const Context& context) { return matrix_rank(matrix, arguments.options, context); }));
}

nb::tuple call_gram_rank(nb::handle g, std::int64_t n_rows, nb::handle tol, nb::handle gap,
                         nb::handle column_scales, std::optional<bool> dependencies,
                         nb::handle triangle, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, g, "g", Kind::real);
  RankArguments arguments(call, input, tol, gap, column_scales, dependencies);
  arguments.options.n_rows = n_rows;
  const MatrixView<double> matrix = select_triangle(call, input.as_matrix(), "g", triangle);
  return to_tuple(call.run(
      [&](const Context& context) { return gram_rank(matrix, arguments.options, context); }));
}

nb::tuple call_singular_value_bounds(nb::handle x, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, x, "x", Kind::real);
  const MatrixView<double> matrix = input.as_matrix();
  auto [lower, upper] =
      call.run([&](const Context& context) { return singular_value_bounds(matrix, context); });
  return nb::make_tuple(to_numpy(std::move(lower)), to_numpy(std::move(upper)));
}

std::size_t call_exact_rank(nb::handle x, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, x, "x", Kind::real);
  const MatrixView<double> matrix = input.as_matrix();
  return call.run([&](const Context& context) { return exact_rank(matrix, context); });
}

nb::tuple call_inertia(nb::handle a, nb::handle tol, nb::handle triangle, nb::handle control) {
  Call call(control);
  const double tol_value = read_real(tol, "tol");
  const Input input = read_array(call, a, "a", Kind::real);
  const MatrixView<double> matrix = select_triangle(call, input.as_matrix(), "a", triangle);
  const auto [positive, zero, negative] =
      call.run([&](const Context& context) { return inertia(matrix, tol_value, context); });
  return nb::make_tuple(positive, zero, negative);
}

nb::object call_newton_decrement_enclosure(nb::handle g_dot_z, nb::handle r_dot_z,
                                           nb::handle r_norm_sq, nb::handle lambda_min_lower) {
  const auto result = newton_decrement_enclosure(
      read_real(g_dot_z, "g_dot_z"), read_real(r_dot_z, "r_dot_z"),
      read_real(r_norm_sq, "r_norm_sq"), read_real(lambda_min_lower, "lambda_min_lower"));
  if (result.status() == Status::not_positive_definite) return nb::none();
  const auto [lower, upper] = unwrap(Result(result));
  return nb::make_tuple(lower, upper);
}

nb::tuple call_newton_decrement(nb::handle h, nb::handle g, nb::handle z, bool return_step,
                                nb::handle triangle, nb::handle control) {
  Call call(control);
  const Input h_input = read_array(call, h, "h", Kind::real);
  const Input g_input = read_array(call, g, "g", Kind::real);
  std::optional<Input> z_input;
  std::optional<VectorView<double>> guess;
  if (!z.is_none()) guess = z_input.emplace(read_array(call, z, "z", Kind::real)).as_vector();
  const VectorView<double> gradient = g_input.as_vector();
  const MatrixView<double> hessian = select_triangle(call, h_input.as_matrix(), "h", triangle);
  if (return_step) {
    auto [decrement, step] = call.run(
        [&](const Context& context) { return newton_step(hessian, gradient, guess, context); });
    return nb::make_tuple(nb::make_tuple(decrement.lower, decrement.upper),
                          to_numpy(std::move(step)));
  }
  const auto [lower, upper] = call.run(
      [&](const Context& context) { return newton_decrement(hessian, gradient, guess, context); });
  return nb::make_tuple(lower, upper);
}

void define(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("equilibrate_gram", call_equilibrate_gram, any, any, any, any);
  module.def("certified_rank", call_certified_rank, any, any, any);
  module.def("matrix_rank", call_matrix_rank, any, any, any, any, any, any);
  module.def("gram_rank", call_gram_rank, any, any, any, any, any, any, any, any);
  module.def("singular_value_bounds", call_singular_value_bounds, any, any);
  module.def("exact_rank", call_exact_rank, any, any);
  module.def("inertia", call_inertia, any, any, any, any);
  module.def("newton_decrement_enclosure", call_newton_decrement_enclosure, any, any, any, any);
  module.def("newton_decrement", call_newton_decrement, any, any, any, any, any, any);
}

const Submodule submodule("decision", define);

}  // namespace
}  // namespace verikern::python::decision_module
