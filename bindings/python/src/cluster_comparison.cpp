#include "verikern/cluster_comparison.hpp"

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"

namespace verikern::python::cluster_comparison_module {
namespace {

struct Labeling {
  Labeling(Call& call, nb::handle object, const char* name, Kind kind)
      : input(read_array(call, object, name, kind)), labels(input.as_vector<std::int64_t>()) {}

  Input input;
  VectorView<std::int64_t> labels;
};

nb::object call_cluster_jaccard_matrix(nb::handle a, nb::handle b, std::int64_t n_clusters_a,
                                       std::int64_t n_clusters_b, nb::handle control) {
  Call call(control);
  const Labeling first(call, a, "a", Kind::integer), second(call, b, "b", Kind::integer);
  JaccardMatrix matrix = call.run([&](const Context& context) {
    return cluster_jaccard_matrix(first.labels, second.labels, {n_clusters_a, n_clusters_b},
                                  context);
  });
  return to_numpy(std::move(matrix.values), {matrix.rows, matrix.cols});
}

double call_adjusted_rand_score(nb::handle a, nb::handle b, bool ignore_unassigned,
                                nb::handle control) {
  Call call(control);
  const Labeling first(call, a, "a", Kind::label), second(call, b, "b", Kind::label);
  return call.run([&](const Context& context) {
    return adjusted_rand_score(first.labels, second.labels, {ignore_unassigned}, context);
  });
}

const Submodule submodule("cluster_comparison", [](nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("cluster_jaccard_matrix", call_cluster_jaccard_matrix, any, any, any, any, any);
  module.def("adjusted_rand_score", call_adjusted_rand_score, any, any, any, any);
});

}  // namespace
}  // namespace verikern::python::cluster_comparison_module
