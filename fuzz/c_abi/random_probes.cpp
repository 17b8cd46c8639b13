#include "fuzz/c_abi/probe.hpp"

namespace probes::random_probes {
namespace {

void generator_seed(Probe& p) {
  const std::size_t count = p.draw_index(9);
  const std::vector<std::uint32_t> words(count, static_cast<std::uint32_t>(p.draw_index(256)));
  const verikern_seed seed{p.draw_fault() ? nullptr : p.copy_to_exact_block(words), words.size()};
  auto* generator = p.make_output<verikern_generator>();
  if (p.call(verikern_generator_seed, seed, generator)) p.hash_scalars(*generator);
}

template <class T, auto Draw>
void draw(Probe& p) {
  verikern_generator* generator = p.make_state(p.draw_generator());
  const std::size_t count = p.draw_size(0, 200);
  auto* values = p.make_output<T*>();
  if (p.call(Draw, generator, count, values)) p.hash_and_free(*values, count);
}

void random_permutations(Probe& p) {
  verikern_generator* generator = p.make_state(p.draw_generator());
  const std::size_t n = p.draw_size(), count = p.draw_size();
  auto* rows = p.make_output<std::int64_t*>();
  if (p.call(verikern_random_permutations, generator, n, count, rows))
    p.hash_and_free(*rows, n * count);
}

void random_multivariate_normal(Probe& p) {
  verikern_generator* generator = p.make_state(p.draw_generator());
  const verikern_vector mean = p.draw_vector(p.draw_size());
  const verikern_matrix cov = p.draw_symmetric(mean.size);
  const std::size_t count = p.draw_size();
  auto* draws = p.make_output<double*>();
  if (p.call(verikern_random_multivariate_normal, generator, mean, cov, count, draws)) {
    p.hash_and_free(*draws, count * mean.size);
  }
}

void random_multivariate_normal_from_factor(Probe& p) {
  verikern_generator* generator = p.make_state(p.draw_generator());
  const verikern_vector mean = p.draw_vector(p.draw_size());
  const verikern_matrix factor = p.draw_matrix(mean.size, p.draw_size());
  const std::size_t count = p.draw_size();
  auto* draws = p.make_output<double*>();
  if (p.call(verikern_random_multivariate_normal_from_factor, generator, mean, factor, count,
             draws)) {
    p.hash_and_free(*draws, count * mean.size);
  }
}

void covariance_factor(Probe& p) {
  const verikern_matrix cov = p.draw_symmetric(p.draw_size());
  auto* factor = p.make_output<double*>();
  if (p.call(verikern_covariance_factor, cov, factor))
    p.hash_and_free(*factor, cov.rows * cov.rows);
}

const Registration registration = {
    {"generator_seed", generator_seed},
    {"generator_spawn", draw<verikern_generator, verikern_generator_spawn>},
    {"random_raw", draw<std::uint64_t, verikern_random_raw>},
    {"standard_normal", draw<double, verikern_standard_normal>},
    {"random_permutations", random_permutations},
    {"random_multivariate_normal", random_multivariate_normal},
    {"random_multivariate_normal_from_factor", random_multivariate_normal_from_factor},
    {"covariance_factor", covariance_factor}};

}  // namespace
}  // namespace probes::random_probes
