#include "fuzz/c_abi/probe.hpp"

namespace probes::lcd_probes {
namespace {

struct WeightedPoints {
  verikern_matrix points;
  const verikern_vector* weights;
};

WeightedPoints draw_weighted_points(Probe& p, std::size_t dim) {
  const verikern_matrix points = p.draw_matrix(p.draw_size(2, 20), dim);
  return {points, p.draw_optional(p.draw_weights(points.rows))};
}

double draw_b_max(Probe& p) { return p.draw_real(p.pick({0.0, 3.0})); }

verikern_lcd_search draw_search(Probe& p, std::size_t rows, std::size_t dim) {
  return {.b_max = draw_b_max(p),
          .restarts = p.draw_integer(0, 2),
          .max_iter = p.draw_integer(200, 300),
          .start = p.draw_index(4) == 3 ? p.draw_matrix(rows, dim) : verikern_matrix{},
          .seed = p.draw_index(256),
          .generator = p.draw_index(2) == 1 ? p.make_state(p.draw_generator()) : nullptr};
}

void probe_lcd_distance(Probe& p) {
  const WeightedPoints set = draw_weighted_points(p, p.draw_size(1, 4));
  auto* distance = p.make_output<double>();
  if (p.call(verikern_lcd_distance, set.points, set.weights, draw_b_max(p), distance)) {
    p.hash_scalars(*distance);
  }
}

void probe_lcd_distance_between(Probe& p) {
  const WeightedPoints set = draw_weighted_points(p, p.draw_size(1, 4)),
                       target = draw_weighted_points(p, set.points.cols);
  auto* distance = p.make_output<double>();
  if (p.call(verikern_lcd_distance_between, set.points, set.weights, target.points, target.weights,
             draw_b_max(p), distance)) {
    p.hash_scalars(*distance);
  }
}

void probe_lcd_objective(Probe& p) {
  const std::size_t count = p.draw_size(2, 20);
  const verikern_matrix points = p.draw_matrix(count / 2, p.draw_size(1, 4));
  auto* distance = p.make_output<double>();
  auto* gradient = p.make_output<double*>();
  if (!p.call(verikern_lcd_objective, points, count, draw_b_max(p), distance, gradient)) return;
  p.hash_scalars(*distance);
  p.hash_and_free(*gradient, points.rows * points.cols);
}

void probe_gaussian_lcd_samples(Probe& p) {
  const std::size_t dim = p.draw_size(1, 3), count = p.draw_size(4, 9);
  verikern_lcd_options options{draw_search(p, count / 2, dim), p.draw_choice(2), p.draw_choice(2)};
  if (p.draw_index(4) == 3) {
    options.mean = p.draw_vector(dim);
    options.cov = p.draw_symmetric(dim);
  } else if (p.draw_index(4) == 3) {
    options.factor = p.draw_matrix(dim, p.draw_size(1, 3));
  }
  auto* samples = p.make_output<verikern_lcd_samples>();
  if (!p.call(verikern_gaussian_lcd_samples, dim, count, p.draw_optional(options), samples)) return;
  p.hash_array(samples->points, count * dim);
  p.hash_array(samples->weights, count);
  p.hash_scalars(samples->distance, samples->iterations);
  verikern_lcd_samples_free(samples);
}

void probe_reduce_samples(Probe& p) {
  const WeightedPoints set = draw_weighted_points(p, p.draw_size(1, 3));
  const std::size_t count = p.draw_size(1, 4);
  const verikern_lcd_search* search = p.draw_optional(draw_search(p, count, set.points.cols));
  auto* reduced = p.make_output<verikern_reduced_samples>();
  if (!p.call(verikern_reduce_samples, set.points, set.weights, count, search, reduced)) return;
  p.hash_array(reduced->points, count * set.points.cols);
  p.hash_array(reduced->weights, count);
  verikern_reduced_samples_free(reduced);
}

const Registration registration = {{"lcd_distance", probe_lcd_distance},
                                   {"lcd_distance_between", probe_lcd_distance_between},
                                   {"lcd_objective", probe_lcd_objective},
                                   {"gaussian_lcd_samples", probe_gaussian_lcd_samples},
                                   {"reduce_samples", probe_reduce_samples}};

}  // namespace
}  // namespace probes::lcd_probes
