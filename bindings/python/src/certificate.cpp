#include "verikern/certificate.hpp"

#include <optional>
#include <string_view>
#include <vector>

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"
#include "triangle.hpp"

namespace verikern::python::certificate_module {
namespace {

nb::str to_str(const MatrixCertificate& certificate) {
  return nb::str(certificate.text().data(), certificate.text().size());
}

nb::str call_make_inertia_certificate(nb::handle a, std::size_t positive, std::size_t zero,
                                      std::size_t negative, double tol, nb::handle triangle,
                                      nb::handle control) {
  Call call(control);
  const Input input = read_array(call, a, "a", Kind::real);
  const MatrixView<double> matrix = select_triangle(call, input.as_matrix(), "a", triangle);
  return to_str(call.run([&](const Context& context) {
    return make_inertia_certificate(matrix, {positive, zero, negative}, tol, context);
  }));
}

nb::str call_make_exact_rank_certificate(nb::handle x, std::size_t rank, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, x, "x", Kind::real);
  const MatrixView<double> matrix = input.as_matrix();
  return to_str(call.run(
      [&](const Context& context) { return make_exact_rank_certificate(matrix, rank, context); }));
}

/// `decision` is a finished verikern.RankDecision.
nb::str call_make_rank_certificate(nb::handle x, bool is_gram, nb::handle decision,
                                   std::size_t rank_floor, std::size_t rank_ceil,
                                   nb::handle column_scales, nb::handle triangle,
                                   nb::handle control) {
  Call call(control);
  const char* const name = is_gram ? "g" : "x";
  const Input input = read_array(call, x, name, Kind::real);
  MatrixView<double> matrix = input.as_matrix();
  if (is_gram) matrix = select_triangle(call, matrix, name, triangle);
  std::optional<Input> scales_input;
  VectorView<double> scales;
  if (!column_scales.is_none()) {
    scales = scales_input.emplace(read_array(call, column_scales, "column_scales", Kind::real))
                 .as_vector();
  }

  const Input droppable_input =
      read_array(call, nb::getattr(decision, "droppable"), "droppable", Kind::integer);
  const VectorView<std::int64_t> indices = droppable_input.as_vector<std::int64_t>();
  std::vector<std::int64_t> droppable(indices.size);
  for (std::size_t k = 0; k < indices.size; ++k) droppable[k] = indices[k];
  const auto read_field = [&](const char* field) {
    return read_real(nb::getattr(decision, field), field);
  };
  verikern_rank rank = {};
  rank.rank_floor = rank_floor;
  rank.rank_ceil = rank_ceil;
  rank.sigma_r = read_field("sigma_r");
  rank.sigma_next = read_field("sigma_next");
  rank.margin_low = read_field("margin_low");
  rank.margin_high = read_field("margin_high");
  rank.tol = read_field("tol");
  rank.gap = read_field("gap");
  rank.droppable = droppable.data();
  rank.droppable_count = droppable.size();

  const auto make_certificate =
      is_gram ? verikern_make_gram_rank_certificate : verikern_make_matrix_rank_certificate;
  return to_str(call.run([&](const Context& context) {
    return detail::make_matrix_certificate([&](verikern_certificate* out, verikern_error* error) {
      return make_certificate(&context, to_c(matrix), &rank, to_c(scales), out, error);
    });
  }));
}

nb::str call_make_decrement_certificate(nb::handle h, nb::handle g, double lower, double upper,
                                        nb::handle triangle, nb::handle control) {
  Call call(control);
  const Input h_input = read_array(call, h, "h", Kind::real);
  const Input g_input = read_array(call, g, "g", Kind::real);
  const VectorView<double> gradient = g_input.as_vector();
  const MatrixView<double> hessian = select_triangle(call, h_input.as_matrix(), "h", triangle);
  return to_str(call.run([&](const Context& context) {
    return make_decrement_certificate(hessian, gradient, {lower, upper}, context);
  }));
}

/// Returns the verdict's two fields, and then the fields of verikern.MatrixStatement in order.
nb::tuple call_check_matrix_certificate(const nb::bytes& certificate, nb::handle x, nb::handle g,
                                        nb::handle triangle, nb::handle control) {
  Call call(control);
  const std::string_view text(certificate.c_str(), certificate.size());
  MatrixStatement s =
      call.run([&](const Context& context) { return read_matrix_certificate(text, context); });
  const Input x_input = read_array(call, x, "x", Kind::real);
  MatrixView<double> matrix = x_input.as_matrix();
  if (s.kind != CertificateKind::matrix_rank && s.kind != CertificateKind::exact_rank) {
    matrix = select_triangle(call, matrix, "x", triangle);
  }
  std::optional<Input> g_input;
  std::optional<VectorView<double>> gradient;
  if (!g.is_none()) gradient = g_input.emplace(read_array(call, g, "g", Kind::real)).as_vector();
  const CertificateVerdict verdict = call.run([&](const Context& context) {
    return check_matrix_certificate(text, matrix, gradient, context);
  });
  return nb::make_tuple(verdict.valid, verdict.reason.c_str(), s.kind_name.c_str(), s.tol, s.gap,
                        s.positive, s.zero, s.negative, s.rank_floor, s.rank_ceil, s.sigma_r,
                        s.sigma_next, s.margin_low, s.margin_high, s.lower, s.upper,
                        to_numpy(std::move(s.column_scales)), to_numpy(std::move(s.droppable)));
}

void define(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("make_inertia_certificate", call_make_inertia_certificate, any, any, any, any, any,
             any, any);
  module.def("make_exact_rank_certificate", call_make_exact_rank_certificate, any, any, any);
  module.def("make_rank_certificate", call_make_rank_certificate, any, any, any, any, any, any, any,
             any);
  module.def("make_decrement_certificate", call_make_decrement_certificate, any, any, any, any, any,
             any);
  module.def("check_matrix_certificate", call_check_matrix_certificate, any, any, any, any, any);
}

const Submodule submodule("certificate", define);

}  // namespace
}  // namespace verikern::python::certificate_module
