#include "verikern/stability.hpp"

#include <format>
#include <optional>

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"
#include "state_bytes.hpp"

namespace verikern::python::stability_module {
namespace {

/// A Python function that takes a bytearray of row-major doubles, which it may keep, and their
/// number of columns, and returns a label for each row.
struct Clusterer {
  Call& call;
  nb::handle function;
};

int call_clusterer(void* user, verikern_matrix x, std::int64_t* labels) noexcept {
  const Clusterer& clusterer = *static_cast<Clusterer*>(user);
  return clusterer.call.run_callback([&] {
    const MatrixView<double> view(x.data, x.rows, x.cols, x.row_stride, x.col_stride);
    nb::bytearray copy;
    copy.resize(x.rows * x.cols * sizeof(double));
    auto* next = static_cast<double*>(copy.data());
    for (std::size_t i = 0; i < x.rows; ++i) {
      for (std::size_t j = 0; j < x.cols; ++j) *next++ = view(i, j);
    }
    Call conversion;
    const Input input = read_array(conversion, call_python(clusterer.function, copy, x.cols),
                                   "clusterer(x)", Kind::integer);
    const VectorView<std::int64_t> returned = input.as_vector<std::int64_t>();
    if (returned.size != x.rows) {
      raise_error(Status::invalid_argument,
                  std::format("clusterer returned {} labels for {} rows", returned.size, x.rows));
    }
    for (std::size_t i = 0; i < x.rows; ++i) labels[i] = returned[i];
  });
}

StabilityOptions read_options(const nb::dict& options, Clusterer& clusterer) {
  const auto get_integer = [&](const char* name) { return nb::cast<std::int64_t>(options[name]); };
  const auto get_real = [&](const char* name) { return nb::cast<double>(options[name]); };
  return {.min_cluster_size = get_integer("min_cluster_size"),
          .min_samples = get_integer("min_samples"),
          .n_subsamples = get_integer("n_subsamples"),
          .subsample_fraction = get_real("subsample_fraction"),
          .matching = nb::cast<std::int32_t>(options["matching"]),
          .appearance_threshold = get_real("appearance_threshold"),
          .min_shared_rows = get_integer("min_shared_rows"),
          .n_null = get_integer("n_null"),
          .first_null = get_integer("first_null"),
          .ridge = get_real("ridge"),
          .n_components = get_integer("n_components"),
          .clusterer = clusterer.function.is_none() ? nullptr : call_clusterer,
          .clusterer_user = &clusterer,
          .n_test_subsamples = get_integer("n_test_subsamples"),
          .no_dither = nb::cast<bool>(options["dither"]) ? 0 : 1,
          .full_null = nb::cast<bool>(options["full_null"]) ? 1 : 0};
}

/// The fields of verikern.ClusterStability.
nb::dict to_fields(Stability result) {
  const std::size_t row_count = result.labels.size(), cluster_count = result.appearance.size();
  const std::size_t subsample_count = result.agreements.size();
  const auto zero_to_none = [](std::int64_t size) {
    return size == 0 ? nb::none() : nb::cast(size);
  };
  nb::dict fields;
  fields["labels"] = to_numpy(std::move(result.labels));
  fields["appearance"] = to_numpy(std::move(result.appearance));
  fields["p_value"] = result.p_value;
  fields["statistic"] = result.statistic;
  fields["null_statistics"] = to_numpy(std::move(result.null_statistics));
  fields["subsamples"] =
      to_numpy(std::move(result.subsamples), {subsample_count, result.subsample_size});
  fields["jaccard"] = to_numpy(std::move(result.jaccard), {subsample_count, cluster_count});
  fields["agreements"] = to_numpy(std::move(result.agreements));
  fields["projection"] = to_numpy(std::move(result.projection), {row_count, 2});
  fields["min_cluster_size"] = zero_to_none(result.min_cluster_size);
  fields["min_samples"] = zero_to_none(result.min_samples);
  return fields;
}

nb::dict call_cluster_stability(nb::handle x, nb::handle groups, const nb::bytes& generator_state,
                                const nb::dict& option_values, nb::handle control) {
  Call call(control);
  const Input samples = read_samples(call, x);
  const MatrixView<double> matrix = samples.as_matrix();
  std::optional<Input> group_input;
  VectorView<std::int64_t> group_codes;
  if (!groups.is_none()) {
    group_input.emplace(read_array(call, groups, "groups", Kind::group));
    group_codes = group_input->as_vector<std::int64_t>();
    if (group_codes.size != matrix.rows) {
      raise_error(Status::invalid_argument, std::format("groups has {} entries, but x has {} rows",
                                                        group_codes.size, matrix.rows));
    }
  }
  Clusterer clusterer{call, option_values["clusterer"]};
  const StabilityOptions options = read_options(option_values, clusterer);
  const Generator generator(deserialize_state<verikern_generator>(generator_state));
  return to_fields(call.run([&](const Context& context) {
    return cluster_stability(matrix, generator, group_codes, options, context);
  }));
}

double call_stability_p_value(double statistic, nb::handle null_statistics) {
  Call call;
  const Input input = read_array(call, null_statistics, "null_statistics", Kind::real);
  return unwrap(stability_p_value(statistic, input.as_vector()));
}

const Submodule submodule("stability", [](nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("cluster_stability", call_cluster_stability, any, any, any, any, any);
  module.def("stability_p_value", call_stability_p_value);
});

}  // namespace
}  // namespace verikern::python::stability_module
