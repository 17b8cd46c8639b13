#include "module.hpp"

#include <utility>
#include <vector>

#include "call.hpp"
#include "input.hpp"
#include "output.hpp"
#include "verikern/c/build_info.h"

#define VERIKERN_DEFINE_NUMPY_API
#include "numpy_api.hpp"

namespace verikern::python {
namespace {

auto& get_submodules() {
  static std::vector<std::pair<const char*, void (*)(nb::module_&)>> submodules;
  return submodules;
}

nb::dict get_build_info() {
  const verikern_build build = verikern_build_info();
  nb::list target_names;
  for (std::int64_t targets = verikern_simd_targets(); targets != 0; targets &= targets - 1) {
    target_names.append(verikern_simd_target_name(targets & -targets));
  }
  nb::dict fields;
  fields["version"] = build.version;
  fields["compiler"] = build.compiler;
  fields["flags"] = build.flags;
  fields["platform"] = build.platform;
  fields["dependencies"] = build.dependencies;
  fields["families"] = verikern_build_families();
  fields["simd_targets"] = nb::tuple(target_names);
  return fields;
}

}  // namespace

Submodule::Submodule(const char* name, void (*define)(nb::module_&)) {
  get_submodules().emplace_back(name, define);
}

}  // namespace verikern::python

NB_MODULE(_native, module) {
  using namespace verikern::python;
  using namespace nb::literals;
  if (_import_array() < 0) throw nb::python_error();
  create_allocation_type();
  // A daemon thread that is inside a call at exit keeps its references, which is not a leak.
  nb::set_leak_warnings(false);

  module.attr("version") = verikern::version();
  module.def("get_build_info", get_build_info);
  module.def("self_test", [] { unwrap(verikern::self_test()); });
  module.def("read_real", read_real, "value"_a.none(), "name"_a);
  module.def(
      "read_reals",
      [](nb::handle values, const char* name, nb::handle control) {
        Call call(control);
        return read_array(call, values, name, Kind::real).array();
      },
      "values"_a.none(), "name"_a, "control"_a.none());
  for (const auto& [name, define] : get_submodules()) {
    nb::module_ submodule = module.def_submodule(name);
    define(submodule);
  }
}
