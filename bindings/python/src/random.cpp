#include "verikern/random.hpp"

#include <chrono>
#include <cstring>
#include <mutex>
#include <vector>

#include "input.hpp"
#include "module.hpp"
#include "output.hpp"
#include "state_bytes.hpp"
#include "triangle.hpp"

namespace verikern::python::random_module {
namespace {

/// A generator that threads may share.
class Stream {
 public:
  Stream() = default;
  explicit Stream(Generator generator) : generator_(generator) {}
  Stream(Stream&& other) noexcept : generator_(other.generator_) {}

  template <class... Parameters, class... Arguments, class T>
  T draw(Call& call, Gil gil, Result<T> (Generator::*method)(Parameters...),
         Arguments... arguments) {
    const auto lock = acquire_lock();
    return call.run(
        [&](const Context& context) { return (generator_.*method)(arguments..., context); }, gil);
  }

  verikern_generator get_state() {
    const auto lock = acquire_lock();
    return generator_.state();
  }

  /// Requires that no other thread can reach this stream yet.
  void set_state(const verikern_generator& state) { generator_ = state; }

 private:
  // Waits without the GIL, which the thread that holds the lock may need.
  std::unique_lock<std::recursive_timed_mutex> acquire_lock() {
    constexpr std::chrono::milliseconds kPollInterval(50);
    std::unique_lock lock(mutex_, std::try_to_lock);
    while (!lock) {
      poll_interpreter();
      const GilRelease released;
      static_cast<void>(lock.try_lock_for(kPollInterval));
    }
    return lock;
  }

  Generator generator_{verikern_generator{}};
  std::recursive_timed_mutex mutex_;  // recursive, as a progress callback may use the generator
};

Stream create_from_seed(const nb::bytes& little_endian) {
  std::vector<std::uint32_t> words(little_endian.size() / 4 + 1);
  std::memcpy(words.data(), little_endian.c_str(), little_endian.size());
  return Stream(Generator(words));
}

template <auto kMethod>
nb::object draw_vector(Stream& stream, std::size_t size, nb::handle control) {
  constexpr std::size_t kMaxSizeWithGil = 1024;
  Call call(control);
  const Gil gil = size <= kMaxSizeWithGil ? Gil::keep : Gil::release;
  return to_numpy(stream.draw(call, gil, kMethod, size));
}

nb::object draw_permutations(Stream& stream, std::size_t n, std::size_t count, nb::handle control) {
  Call call(control);
  return to_numpy(stream.draw(call, Gil::release, &Generator::permutations, n, count), {count, n});
}

nb::object draw_multivariate_normal(Stream& stream, nb::handle mean, nb::handle cov,
                                    std::size_t count, nb::handle triangle, nb::handle control) {
  Call call(control);
  const Input mean_input = read_array(call, mean, "mean", Kind::real);
  const Input cov_input = read_array(call, cov, "cov", Kind::real);
  const VectorView<double> mean_view = mean_input.as_vector();
  const MatrixView<double> cov_view = select_triangle(call, cov_input.as_matrix(), "cov", triangle);
  Array<double> draws =
      stream.draw(call, Gil::release, &Generator::multivariate_normal, mean_view, cov_view, count);
  return to_numpy(std::move(draws), {count, mean_view.size});
}

nb::object draw_from_factor(Stream& stream, nb::handle mean, nb::handle factor, std::size_t count,
                            nb::handle control) {
  Call call(control);
  const Input mean_input = read_array(call, mean, "mean", Kind::real);
  const Input factor_input = read_array(call, factor, "factor", Kind::real);
  const VectorView<double> mean_view = mean_input.as_vector();
  return to_numpy(stream.draw(call, Gil::release, &Generator::multivariate_normal_from_factor,
                              mean_view, factor_input.as_matrix(), count),
                  {count, mean_view.size});
}

/// The caller creates the children first, so that an interrupt there leaves `parent` unchanged.
void spawn_into(Stream& parent, const nb::list& children, nb::handle control) {
  Call call(control);
  const auto states = parent.draw(call, Gil::release, &Generator::spawn, children.size());
  for (std::size_t k = 0; k < states.size(); ++k) {
    nb::cast<Stream&>(children[k]).set_state(states[k]);
  }
}

nb::object call_covariance_factor(nb::handle cov, nb::handle triangle, nb::handle control) {
  Call call(control);
  const Input input = read_array(call, cov, "cov", Kind::real);
  const MatrixView<double> matrix = select_triangle(call, input.as_matrix(), "cov", triangle);
  return to_numpy(
      call.run([&](const Context& context) { return covariance_factor(matrix, context); }),
      {matrix.rows, matrix.rows});
}

void define(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Stream>(module, "Stream")
      .def(nb::init<>())
      .def_static("from_seed", create_from_seed)
      .def_static("from_bytes",
                  [](const nb::bytes& bytes) {
                    return Stream(deserialize_state<verikern_generator>(bytes));
                  })
      .def("to_bytes", [](Stream& stream) { return serialize_state(stream.get_state()); })
      .def("random_raw", draw_vector<&Generator::random_raw>, any, any)
      .def("standard_normal", draw_vector<&Generator::standard_normal>, any, any)
      .def("permutation", draw_vector<&Generator::permutation>, any, any)
      .def("permutations", draw_permutations, any, any, any)
      .def("multivariate_normal", draw_multivariate_normal, any, any, any, any, any)
      .def("multivariate_normal_from_factor", draw_from_factor, any, any, any, any)
      .def("spawn_into", spawn_into, any, any);
  module.def("covariance_factor", call_covariance_factor, any, any, any);
}

const Submodule submodule("random", define);

}  // namespace
}  // namespace verikern::python::random_module
