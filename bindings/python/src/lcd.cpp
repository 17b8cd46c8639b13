#include "verikern/lcd.hpp"

#include <format>
#include <optional>

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"
#include "triangle.hpp"

namespace verikern::python::lcd_module {
namespace {

std::optional<Input> read_optional(Call& call, nb::handle object, const char* name) {
  if (object.is_none()) return std::nullopt;
  return read_array(call, object, name, Kind::real);
}

// The library takes an empty array as an absent one.
std::optional<Input> read_optional_nonempty(Call& call, nb::handle object, const char* name) {
  std::optional<Input> input = read_optional(call, object, name);
  if (input && input->size() == 0) {
    raise_error(Status::invalid_argument, std::format("{} is empty", name));
  }
  return input;
}

/// Keeps a caller's points and weights alive.
class PointSetInput {
 public:
  PointSetInput(Call& call, nb::handle points, nb::handle weights, const char* points_name,
                const char* weights_name)
      : points_(read_array(call, points, points_name, Kind::real)),
        weights_(read_optional(call, weights, weights_name)),
        view_(points_.as_matrix(), weights_ ? std::optional(weights_->as_vector()) : std::nullopt) {
  }

  const WeightedPoints& view() const { return view_; }

 private:
  Input points_;
  std::optional<Input> weights_;
  WeightedPoints view_;
};

/// Reads a verikern._lcd.Search.
class SearchInput {
 public:
  SearchInput(Call& call, const nb::tuple& fields)
      : call_(call), start_(read_optional_nonempty(call, fields[4], "start")), source_(fields[5]) {
    options_.b_max = nb::cast<double>(fields[0]);
    options_.restarts = nb::cast<std::int64_t>(fields[1]);
    options_.max_iter = nb::cast<std::int64_t>(fields[2]);
    options_.tolerance = nb::cast<double>(fields[3]);
    if (start_) options_.start = to_c(start_->as_matrix());
    if (nb::isinstance<nb::int_>(source_)) {
      options_.seed = nb::cast<std::uint64_t>(source_);
    } else {
      options_.draw_normals = draw_normals;
      options_.user = this;
    }
  }
  SearchInput(const SearchInput&) = delete;

  const LcdSearch& options() const { return options_; }

 private:
  static int draw_normals(void* user, double* normals, std::size_t count) noexcept {
    const SearchInput& self = *static_cast<SearchInput*>(user);
    return self.call_.run_callback([&] {
      Call conversion;
      const Input input =
          read_array(conversion, call_python(self.source_, count), "rng", Kind::real);
      const VectorView<double> values = input.as_vector();
      if (values.size != count) {
        raise_error(Status::invalid_argument,
                    std::format("rng.standard_normal({}) returned {} values", count, values.size));
      }
      for (std::size_t i = 0; i < count; ++i) normals[i] = values[i];
    });
  }

  Call& call_;
  std::optional<Input> start_;
  nb::handle source_;  // a seed, or a function that draws standard normals
  LcdSearch options_;
};

double call_lcd_distance(nb::handle points, nb::handle weights, double b_max, nb::handle control) {
  Call call(control);
  const PointSetInput input(call, points, weights, "points", "weights");
  return call.run(
      [&](const Context& context) { return lcd_distance(input.view(), b_max, context); });
}

double call_lcd_distance_between(nb::handle points, nb::handle weights, nb::handle target,
                                 nb::handle target_weights, double b_max, nb::handle control) {
  Call call(control);
  const PointSetInput input(call, points, weights, "points", "weights");
  const PointSetInput target_input(call, target, target_weights, "target", "target_weights");
  return call.run([&](const Context& context) {
    return lcd_distance_between(input.view(), target_input.view(), b_max, context);
  });
}

nb::tuple call_lcd_objective(nb::handle free_points, std::size_t count, double b_max,
                             nb::handle control) {
  Call call(control);
  const Input input = read_array(call, free_points, "free_points", Kind::real);
  const MatrixView<double> points = input.as_matrix();
  auto result = call.run(
      [&](const Context& context) { return lcd_objective(points, count, b_max, context); });
  return nb::make_tuple(result.distance,
                        to_numpy(std::move(result.gradient), {points.rows, points.cols}));
}

nb::tuple call_gaussian_lcd_samples(std::size_t dimension, std::size_t count, bool force_cov_match,
                                    bool symmetric, nb::handle mean, nb::handle cov,
                                    nb::handle factor, nb::handle triangle, const nb::tuple& search,
                                    nb::handle control) {
  Call call(control);
  const SearchInput search_input(call, search);
  const std::optional<Input> mean_input = read_optional_nonempty(call, mean, "mean");
  const std::optional<Input> cov_input = read_optional_nonempty(call, cov, "cov");
  const std::optional<Input> factor_input = read_optional_nonempty(call, factor, "factor");
  LcdOptions options{.search = search_input.options(),
                     .no_cov_match = force_cov_match ? 0 : 1,
                     .asymmetric = symmetric ? 0 : 1};
  if (mean_input) options.mean = to_c(mean_input->as_vector());
  if (factor_input) options.factor = to_c(factor_input->as_matrix());
  if (cov_input) options.cov = to_c(select_triangle(call, cov_input->as_matrix(), "cov", triangle));
  auto result = call.run([&](const Context& context) {
    return gaussian_lcd_samples(dimension, count, options, context);
  });
  return nb::make_tuple(to_numpy(std::move(result.points), {count, dimension}),
                        to_numpy(std::move(result.weights)), result.distance,
                        result.distance_before_whitening, result.gradient_norm, result.iterations);
}

nb::tuple call_reduce_samples(nb::handle points, nb::handle weights, std::size_t count,
                              const nb::tuple& search, nb::handle control) {
  Call call(control);
  const PointSetInput input(call, points, weights, "points", "weights");
  const SearchInput search_input(call, search);
  auto result = call.run([&](const Context& context) {
    return reduce_samples(input.view(), count, search_input.options(), context);
  });
  return nb::make_tuple(to_numpy(std::move(result.points), {count, input.view().points().cols}),
                        to_numpy(std::move(result.weights)), result.b_max, result.gradient_norm,
                        result.iterations);
}

const Submodule submodule("lcd", [](nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("lcd_distance", call_lcd_distance, any, any, any, any);
  module.def("lcd_distance_between", call_lcd_distance_between, any, any, any, any, any, any);
  module.def("lcd_objective", call_lcd_objective, any, any, any, any);
  module.def("gaussian_lcd_samples", call_gaussian_lcd_samples, any, any, any, any, any, any, any,
             any, any, any);
  module.def("reduce_samples", call_reduce_samples, any, any, any, any, any);
});

}  // namespace
}  // namespace verikern::python::lcd_module
