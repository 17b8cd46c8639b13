#include "verikern/hdbscan.hpp"

#include <memory>

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"
#include "triangle.hpp"

namespace verikern::python::hdbscan_module {
namespace {

/// `fields` is a verikern._hdbscan_fit.KernelOptions.
HdbscanOptions read_options(const nb::tuple& fields) {
  return {.min_cluster_size = nb::cast<std::int64_t>(fields[0]),
          .min_samples = nb::cast<std::int64_t>(fields[1]),
          .cluster_selection_epsilon = nb::cast<double>(fields[2]),
          .max_cluster_size = nb::cast<std::int64_t>(fields[3]),
          .metric = nb::cast<std::int32_t>(fields[4]),
          .cluster_selection_method = nb::cast<std::int32_t>(fields[5]),
          .allow_single_cluster = nb::cast<std::int32_t>(fields[6]),
          .ties = nb::cast<std::int32_t>(fields[7]),
          .p = nb::cast<double>(fields[8]),
          .alpha = nb::cast<double>(fields[9]),
          .n_rows = nb::cast<std::int64_t>(fields[10]),
          .max_distance = nb::cast<double>(fields[11])};
}

Input read_reals(Call& call, nb::handle object, const char* name) {
  return read_array(call, object, name, Kind::real);
}

nb::object to_triples(Array<double>&& values) {
  const std::size_t count = values.size() / 3;
  return to_numpy(std::move(values), {count, 3});
}

/// Returns `x` as it was read, and the fields of the result.
nb::tuple call_hdbscan(nb::handle x, const nb::tuple& fields, bool with_spanning_tree,
                       nb::handle triangle, nb::handle control) {
  Call call(control);
  HdbscanOptions options = read_options(fields);
  options.with_spanning_tree = with_spanning_tree ? 1 : 0;
  const Input input = options.metric == VERIKERN_METRIC_EDGE_LIST ? read_reals(call, x, "x")
                                                                  : read_samples(call, x);
  const MatrixView<double> matrix = options.metric == VERIKERN_METRIC_PRECOMPUTED
                                        ? select_triangle(call, input.as_matrix(), "x", triangle)
                                        : input.as_matrix();
  Clustering result =
      call.run([&](const Context& context) { return hdbscan(matrix, options, context); });
  // The tree goes out as 8-byte words, which the Python side views as records.
  const std::size_t word_count = result.condensed_tree.size() * sizeof(CondensedEdge) / 8;
  return nb::make_tuple(
      input.array(), to_numpy(std::move(result.labels)), to_numpy(std::move(result.probabilities)),
      to_numpy(std::move(result.outlier_scores)), to_numpy(std::move(result.cluster_persistence)),
      adopt_array(result.condensed_tree.release(), OutputType::int64, {word_count}),
      to_triples(std::move(result.hierarchy)), result.hierarchy_exponent,
      with_spanning_tree ? to_triples(std::move(result.spanning_tree)) : nb::none(),
      result.relative_validity);
}

nb::object read_points(nb::handle x, nb::handle control) {
  Call call(control);
  return read_reals(call, x, "x").array();
}

nb::object call_cut(nb::handle hierarchy, std::int32_t exponent, double cut_distance,
                    std::int64_t min_cluster_size, nb::handle control) {
  Call call(control);
  const Input triples = read_reals(call, hierarchy, "hierarchy");
  const HierarchyView view{triples.as_matrix(), exponent};
  return to_numpy(call.run([&](const Context& context) {
    return hdbscan_cut(view, cut_distance, min_cluster_size, context);
  }));
}

constexpr const char* kPredictorName = "verikern.Predictor";

nb::capsule call_create_predictor(nb::handle x, nb::handle hierarchy, std::int32_t exponent,
                                  const nb::tuple& fields, nb::handle control) {
  Call call(control);
  const Input points = read_reals(call, x, "x"), triples = read_reals(call, hierarchy, "hierarchy");
  const MatrixView<double> matrix = points.as_matrix();
  const HierarchyView view{triples.as_matrix(), exponent};
  const HdbscanOptions options = read_options(fields);
  auto predictor = std::make_unique<Predictor>(call.run(
      [&](const Context& context) { return create_predictor(matrix, view, options, context); }));
  return {predictor.release(), kPredictorName, [](void* pointer) noexcept {
            const std::unique_ptr<Predictor> owner(static_cast<Predictor*>(pointer));
          }};
}

nb::tuple call_predict(nb::handle capsule, nb::handle x, bool with_memberships,
                       nb::handle control) {
  const auto* predictor =
      static_cast<Predictor*>(PyCapsule_GetPointer(capsule.ptr(), kPredictorName));
  if (predictor == nullptr) throw nb::python_error();
  Call call(control);
  const Input input = read_reals(call, x, "x");
  const MatrixView<double> matrix = input.as_matrix();
  Prediction result = call.run([&](const Context& context) {
    return predictor->predict(matrix, with_memberships, context);
  });
  return nb::make_tuple(
      to_numpy(std::move(result.labels)), to_numpy(std::move(result.probabilities)),
      with_memberships
          ? to_numpy(std::move(result.memberships), {matrix.rows, predictor->get_cluster_count()})
          : nb::none());
}

/// Returns the centroids, or with `fields` the rows of the medoids.
nb::object find_centers(nb::handle x, nb::handle labels, nb::handle weights,
                        std::size_t cluster_count, nb::handle fields, nb::handle control) {
  Call call(control);
  const Input points = read_reals(call, x, "x"),
              weight_input = read_reals(call, weights, "weights");
  const Input label_input = read_array(call, labels, "labels", Kind::integer);
  const MatrixView<double> matrix = points.as_matrix();
  const VectorView<std::int64_t> label_view = label_input.as_vector<std::int64_t>();
  const VectorView<double> weight_view = weight_input.as_vector();
  if (fields.is_none()) {
    return to_numpy(call.run([&](const Context& context) {
      return cluster_centroids(matrix, label_view, weight_view, cluster_count, context);
    }),
                    {cluster_count, matrix.cols});
  }
  const HdbscanOptions options = read_options(nb::cast<nb::tuple>(fields));
  return to_numpy(call.run([&](const Context& context) {
    return cluster_medoids(matrix, label_view, weight_view, cluster_count, options, context);
  }));
}

/// `edge_words` is the condensed tree as contiguous 8-byte words.
nb::str call_plot(nb::handle edge_words, nb::handle labels, const nb::bytes& title,
                  nb::handle control) {
  Call call(control);
  const Input words = read_array(call, edge_words, "condensed_tree_", Kind::integer);
  const Input label_input = read_array(call, labels, "labels_", Kind::integer);
  const VectorView<std::int64_t> word_view = words.as_vector<std::int64_t>();
  const VectorView<std::int64_t> label_view = label_input.as_vector<std::int64_t>();
  if (word_view.stride != 1)
    raise_error(Status::invalid_argument, "condensed_tree_ must be contiguous");
  const std::span edges(static_cast<const CondensedEdge*>(words.data()),
                        word_view.size * 8 / sizeof(CondensedEdge));
  const char* text = title.c_str();
  const Array<char> svg = call.run([&](const Context& context) {
    return plot_condensed_tree(edges, label_view, text, context);
  });
  return nb::str(svg.data(), svg.size());
}

const Submodule submodule("hdbscan", [](nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("fit", call_hdbscan, any, any, any, any, any);
  module.def("read_points", read_points, any, any);
  module.def("cut", call_cut, any, any, any, any, any);
  module.def("create_predictor", call_create_predictor, any, any, any, any, any);
  module.def("predict", call_predict, any, any, any, any);
  module.def("find_centers", find_centers, any, any, any, any, any, any);
  module.def("plot", call_plot, any, any, any, any);
});

}  // namespace
}  // namespace verikern::python::hdbscan_module
